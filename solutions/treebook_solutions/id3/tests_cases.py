"""Tables and trees for the hidden tests of 06_id3, and a judge of trees that allows every tie.

The judge works on plain lists, because pandas would cost more than the answers that it judges.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import log2
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from treebook.checking.expect import require
from treebook.records import Leaf, Split

Row = dict[str, Any]

NAMES = ("bark", "bud", "cone", "flower", "fruit", "leaf", "root", "seed", "stem", "twig")
WORDS = ("amber", "blue", "cream", "green", "grey", "olive", "pink", "red", "tan", "white")
NO_GAIN = 1e-12
Columns = tuple[tuple[str, tuple[Any, ...]], ...]
# Gains this close are a tie that rounding may settle either way.
TIE = 1e-9


def shuffled(rng: Generator, items: Sequence[Any]) -> list[Any]:
    return [items[place] for place in rng.permutation(len(items))]


def symbols(rng: Generator, integers: bool) -> list[Any]:
    """What the digits 0 to 9 of a pattern stand for. 0 stays, to catch code that takes it for "nothing"."""
    return [0, *shuffled(rng, range(1, 10))] if integers else shuffled(rng, WORDS)


# A whole class meets the same cases, so their tables and gains are kept.
@lru_cache(maxsize=100)
def _frame(columns: Columns, index: range | None = None) -> pd.DataFrame:
    return pd.DataFrame({name: list(values) for name, values in columns}, index=index)


@dataclass(frozen=True)
class Case:
    rows: list[Row]
    attributes: list[str]
    target: str

    def table(self) -> pd.DataFrame:
        return _frame(self._columns(self.rows[0]))

    def excerpt(self, **extra_columns: list[Any]) -> pd.DataFrame:
        """As if cut from a larger table: other row numbers, and more columns and the target in front."""
        extra = tuple((name, tuple(values)) for name, values in extra_columns.items())
        return _frame(
            extra + self._columns([self.target, *self.attributes]), range(3 * len(self.rows), 0, -3)
        )

    def _columns(self, names: Iterable[str]) -> Columns:
        return tuple((name, tuple(map(itemgetter(name), self.rows))) for name in names)

    def with_gaps(self) -> pd.DataFrame:
        """An excerpt with one more column, which has gaps in all the rows of the commonest label."""
        commonest = majorities(self)[0]
        return self.excerpt(note=[None if label == commonest else "seen" for label in self.giveaway()])

    def giveaway(self) -> list[Any]:
        """A column that would be the best attribute, if it were on offer."""
        return [row[self.target] for row in self.rows]


def dress(rng: Generator, pattern: str, integers: bool = False) -> Case:
    """A table from words of digits, one word a row and the label last, under fresh names and values."""
    words = pattern.split()
    names = shuffled(rng, NAMES)[: len(words[0])]
    meanings = {name: symbols(rng, integers) for name in names}
    rows = [
        {name: meanings[name][int(digit)] for name, digit in zip(names, word, strict=True)} for word in words
    ]
    return Case(rows, names[:-1], names[-1])


def from_columns(columns: Sequence[Any]) -> Case:
    """The label comes last. The names hold one another, and signs like those of the mushrooms' columns."""
    names = ["cap-color", "cap", "Cap?", *(f"cap-{number}" for number in range(len(columns)))][: len(columns)]
    rows = zip(*(np.asarray(column).tolist() for column in columns), strict=True)
    return Case([dict(zip(names, row, strict=True)) for row in rows], names[:-1], names[-1])


def counted(*cells: int) -> list[np.ndarray]:
    """Two columns of 0s and 1s, with so many rows of 00, 01, 10 and 11."""
    return list(np.divmod(np.repeat(range(4), cells), 2))


def groups(rows: list[Row], attribute: str) -> dict[Any, list[Row]]:
    by_value = defaultdict(list)
    for row in rows:
        by_value[row[attribute]].append(row)
    return by_value


def gain(rows: list[Row], attribute: str, target: str) -> float:
    return _gain(tuple(map(itemgetter(attribute, target), rows)))


@lru_cache(maxsize=1000)
def _gain(pairs: tuple[tuple[Any, Any], ...]) -> float:
    def total_bits(labels: list[Any]) -> float:
        return sum(count * log2(len(labels) / count) for count in Counter(labels).values())

    by_value = defaultdict(list)
    for value, label in pairs:
        by_value[value].append(label)
    return (total_bits([label for _, label in pairs]) - sum(map(total_bits, by_value.values()))) / len(pairs)


def best_attributes(case: Case) -> list[str]:
    gains = {attribute: gain(case.rows, attribute, case.target) for attribute in case.attributes}
    return [attribute for attribute in gains if gains[attribute] >= max(gains.values()) - TIE]


def majorities(case: Case) -> list[Any]:
    counts = Counter(row[case.target] for row in case.rows)
    return [label for label in counts if counts[label] == max(counts.values())]


def judge(tree: Any, case: Case, defaults: bool = False, path: str = "") -> None:
    """Fail unless ID3 could have grown `tree`. Defaults are judged on request, so that they cost once."""
    place = f"The node after {path}" if path else "The root"
    require(isinstance(tree, Leaf | Split), f"{place} is not a Leaf or a Split.")
    best = best_attributes(case)
    if not best or gain(case.rows, best[0], case.target) <= NO_GAIN:
        require(isinstance(tree, Leaf), f"{place} is a Split, although no attribute gains more than 1e-12.")
        require(tree.label in majorities(case), f"{place} does not have the commonest label of its rows.")
        return
    require(isinstance(tree, Split), f"{place} is a Leaf, although there is still something to gain.")
    require(tree.attribute in best, f"{place} does not ask about the best attribute for its rows.")
    parts = groups(case.rows, tree.attribute)
    require(
        tree.branches.keys() == parts.keys(), f"{place} should have one branch for each value in its rows."
    )
    if defaults:
        require(tree.default in majorities(case), f"{place} has a default that is not its commonest label.")
    others = [attribute for attribute in case.attributes if attribute != tree.attribute]
    for value, rows in parts.items():
        step = f"{path}{', ' * bool(path)}{tree.attribute} = {value!r}"
        judge(tree.branches[value], Case(rows, others, case.target), defaults, step)


@dataclass(frozen=True)
class Ladder:
    """A tree with a leaf and a further question under each Split. No two labels or defaults are the same.

    `row` reaches the deepest leaf. `labels[n]` is the leaf beside rung n, and the last is the deepest.
    """

    row: Row
    exits: list[Any]
    labels: list[Any]
    defaults: list[Any]

    def tree(self, rung: int = 0) -> Leaf | Split:
        if rung == len(self.row):
            return Leaf(self.labels[rung])
        attribute, onward = list(self.row.items())[rung]
        branches = [(self.exits[rung], Leaf(self.labels[rung])), (onward, self.tree(rung + 1))]
        return Split(attribute, dict(branches[:: 1 if rung % 2 else -1]), self.defaults[rung])

    def row_with(self, rung: int, value: Any) -> Row:
        """`row` with another answer at one rung, its keys in another order than the tree asks."""
        return dict(reversed((self.row | {list(self.row)[rung]: value}).items()))


def ladder(rng: Generator, rungs: int, integers: bool = False) -> Ladder:
    values, labels = symbols(rng, integers), symbols(rng, integers)
    row = dict(zip(shuffled(rng, NAMES)[:rungs], values, strict=False))
    return Ladder(row, values[rungs : 2 * rungs], labels[: rungs + 1], labels[rungs + 1 :])
