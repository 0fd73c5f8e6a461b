"""The words in which a lesson's problems.py is written. docs/own-numbers.md has an example.

A form is one function that draws its numbers, asks its question and solves it. Run again on a student's
answers, the same function says what follows from their own earlier ones.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from string import ascii_lowercase
from typing import Any, NamedTuple, TypeVar

__all__ = ["Dice", "Entry", "Problems", "Sheet", "Slip", "figures", "table"]

# How far a part may be off. It allows for rounding each step to three decimals.
TOLERANCE = 0.005

Item = TypeVar("Item")


class Slip(NamedTuple):
    id: str
    advice: str


class Redraw(Exception):
    """These numbers do not make a good problem."""


class Dice:
    """Built on `random()` alone, which is all that Python promises to keep the same between versions."""

    def __init__(self, seed: str) -> None:
        self._random = random.Random(seed).random

    def integer(self, low: int, high: int) -> int:
        """Both ends are included."""
        return low + int(self._random() * (high - low + 1))

    def choice(self, items: Sequence[Item]) -> Item:
        return items[self.integer(0, len(items) - 1)]

    def shuffled(self, items: Iterable[Item]) -> list[Item]:
        return sorted(items, key=lambda _: self._random())

    def split(self, total: int, count: int, least: int = 1) -> list[int]:
        """`count` whole numbers, each `least` or more, that add up to `total`."""
        spare = total - count * least
        cuts = sorted(self.integer(0, spare) for _ in range(count - 1))
        return [least + end - start for start, end in pairwise([0, *cuts, spare])]


@dataclass(frozen=True)
class Part:
    name: str
    asks: str
    value: float
    working: str
    tolerance: float
    slips: list[tuple[Slip, float]]


@dataclass
class Sheet:
    """What a form writes on. All text is Markdown without TeX, so that it also reads as plain text."""

    # A student's numbers by part, when the form is run to see what follows from them.
    given: Mapping[str, float] | None = None
    question: list[str] = field(default_factory=list)
    parts: list[Part] = field(default_factory=list)
    # For a practice problem: makes one pyplot figure.
    figure: Callable[[], object] | None = None

    def say(self, *paragraphs: str) -> None:
        self.question += paragraphs

    def require(self, *conditions: object) -> None:
        """Draw other numbers unless all of these hold."""
        if self.given is None and not all(conditions):
            raise Redraw

    def part(
        self,
        asks: str,
        value: float,
        working: str = "",
        slips: Mapping[Slip, float | list[float]] | None = None,
        tolerance: float = TOLERANCE,
        name: str = "",
    ) -> float:
        """Ask for one number. Work later parts from what this returns, which may be the student's own.

        `working` is followed by "= value". `slips` gives what each slip makes of this part.
        """
        if not all(isinstance(slip, Slip) for slip in slips or ()):
            raise TypeError('Each key of slips must be a Slip("name", "advice")')
        name = name or ascii_lowercase[len(self.parts)]
        ways = [
            (slip, float(wrong))
            for slip, values in (slips or {}).items()
            for wrong in (values if isinstance(values, list) else [values])
        ]
        self.parts.append(Part(name, asks, float(value), working, tolerance, ways))
        return (self.given or {}).get(name, value)


Form = Callable[[Dice, Sheet], None]
# `entry(exercise, key, value, *other_values)` returns the student's number if they slipped, and else `value`.
Entry = Callable[..., float]
Chain = Callable[[Entry], None]


class Problems:
    """A lesson's problems with drawn numbers, and how its fixed by-hand entries follow from each other."""

    def __init__(self) -> None:
        self.forms: dict[str, list[Form]] = defaultdict(list)
        self.chains: list[Chain] = []
        self.rounded: dict[str, Mapping[str, float]] = {}

    def form(self, name: str) -> Callable[[Form], Form]:
        """Add a form of the exercise `name`. If lesson.md does not place it, it is for `practice` alone."""

        def add(form: Form) -> Form:
            self.forms[name].append(form)
            return form

        return add

    def chain(self, chain: Chain) -> Chain:
        """Add the working of fixed by-hand exercises, so that a slip which is carried forward costs once."""
        self.chains.append(chain)
        return chain

    def rounds_to(self, exercise: str, entries: Mapping[str, float]) -> None:
        """Also accept these for a fixed table: what honest rounding makes of entries that are very small."""
        self.rounded[exercise] = entries


def figures(number: float) -> str:
    """To four decimals, without zeros at the end."""
    return f"{round(float(number), 4) + 0.0:.4f}".rstrip("0").rstrip(".")


def table(heading: Sequence[Any], rows: Iterable[Sequence[Any]]) -> str:
    """A Markdown table whose columns also line up as plain text."""
    cells = [[str(cell) for cell in row] for row in [heading, *rows]]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in cells)
