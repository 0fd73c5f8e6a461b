"""The hidden tests of the best cut and of a single tree in 08_random_forest."""

from collections.abc import Callable
from itertools import cycle
from typing import Any

import numpy as np
from numpy.random import Generator

from treebook import Cut
from treebook.authoring import HiddenTests
from treebook.checking.expect import expect, require
from treebook.forest_checks import (
    nodes,
    one_by_one,
    require_new_subsets,
    require_varied_roots,
)
from treebook_solutions.chance import (
    require_own_draws,
    require_variety,
)
from treebook_solutions.extremes import (
    CLOSE_IDS,
    LOOKALIKES,
    NUMERALS,
)
from treebook_solutions.forest_cases import (
    CENTRES,
    column,
    crowded,
    integers,
    listed_columns,
    needles,
    repeats,
    require_best,
    require_parted,
    spaced,
    winners,
    words,
)

tests = HiddenTests()


def _search(best_cut: Callable, X: np.ndarray, y: np.ndarray, features: list[int]) -> None:
    require_best(best_cut(X, y, np.array(features)), X, y, features)


# Labels in order of x. The best cut is the first gap, the last gap, and then inner ones. On the final
# pattern, entropy, the error rate and sides without weights would each choose another gap.
PATTERNS = ("10000", "000001", "0100101", "00100110111", "0120220", "00010201121", "000221001")
# The two best cuts are 8e-6 apart.
NEAR_TIE = "1011111110111011001101010111110001111"


@tests.of("best_cut")
def best_gap(best_cut: Callable, rng: Generator) -> None:
    """In one column, it finds the gap with the lowest weighted Gini impurity."""
    for pattern, centre in zip((*PATTERNS, NEAR_TIE, NEAR_TIE[::-1]), cycle(CENTRES)):
        order, x = rng.permutation(len(pattern)), centre + spaced(rng, len(pattern))
        _search(best_cut, x[order, None], np.array([*map(int, pattern)])[order], [0])


@tests.of("best_cut")
def best_listed_column(best_cut: Callable, rng: Generator) -> None:
    """It picks the best of the listed columns, even when one that is not listed is better."""
    for place, labels in enumerate((words(rng, 2), CLOSE_IDS[:2], NUMERALS[:2])):
        X, high, features = listed_columns(rng, place)
        _search(best_cut, X, labels[high], features)


@tests.of("best_cut")
def repeated_values(best_cut: Callable, rng: Generator) -> None:
    """Equal values stay together, a cut that gains nothing counts, and only single-valued columns give None."""
    for case in repeats(rng):
        _search(best_cut, *case)


@tests.of("best_cut")
def close_values(best_cut: Callable, rng: Generator) -> None:
    """It can cut between values that differ only in a late decimal."""
    for X, low in crowded(rng):
        _search(best_cut, X, low.astype(int), [0])


@tests.of("best_cut")
def large_tables(best_cut: Callable, rng: Generator) -> None:
    """It tries every gap among hundreds of values and every one of dozens of columns, with any number of labels."""
    # Only the two labels that look alike are common enough to decide the cut.
    for twins in ([0, 1], [5, 6]):
        y = np.concatenate([rng.permutation(LOOKALIKES), np.repeat(LOOKALIKES[twins], 9)])
        _search(best_cut, spaced(rng, len(y))[:, None], y, [0])
    # No two rows share a label, so even the best cut leaves an impurity above 0.9.
    _search(best_cut, spaced(rng, 22)[:, None], rng.permutation(22), [0])
    for X, low in needles(rng, 260):
        require_parted(best_cut(X, low.astype(int), np.arange(X.shape[1])), X, low)


def _require_grown(tree: Any, X: np.ndarray, y: np.ndarray) -> None:
    for node, rows, labels in nodes(tree, X, y):
        pure = len(set(labels.tolist())) == 1
        if isinstance(node, Cut):
            require(not pure, "A node whose rows have one label is cut again.")
            require_best([node.feature, node.threshold], rows, labels, [node.feature])
        else:
            require(pure or (rows == rows[0]).all(), "A leaf holds mixed rows that could have been parted.")
            require(node.label in winners(labels.tolist()), "A leaf lacks its most common label.")


@tests.of("grow_tree")
def one_column_tree(grow_tree: Callable, rng: Generator) -> None:
    """On one column, each mixed node makes its best cut and each pure node is a leaf, however deep it lies."""
    x, labels = np.sort(column(rng, 8)), integers(rng, 3)
    for pattern in ([1], [0, 1], [1, 1, 0, 2, 2, 2, 0, 0], [1, 0, 1]):
        X, y = x[: len(pattern), None], labels[pattern]
        _require_grown(grow_tree(X, y, rng.spawn(1)[0]), X, y)
    # One threshold is 0, whether it is put at a value or halfway between two.
    X, y = np.array([[0.0], [1]]), labels[:2]
    for table in (X, 2 * X - 1):
        _require_grown(grow_tree(table, y, rng.spawn(1)[0]), table, y)
    # Labels that alternate are cut off one at a time.
    X, y = spaced(rng, 53)[:, None], np.resize(labels[:2], 53)
    expect(grow_tree(X, y, rng.spawn(1)[0]).predict(X), y, "The tree's prediction")


@tests.of("grow_tree")
def several_columns(grow_tree: Callable, rng: Generator) -> None:
    """On several columns, one of them useless, the tree fits every row."""
    # Any two of the four columns include one that can be cut.
    X = np.column_stack([column(rng, 15) for _ in range(4)])
    X[:, rng.integers(4)] = 1
    y = rng.permutation(np.repeat(words(rng, 5), 3))
    _require_grown(grow_tree(X, y, rng.spawn(1)[0]), X, y)


@tests.of("grow_tree")
def conflicting_rows(grow_tree: Callable, rng: Generator) -> None:
    """Equal rows with different labels end in a leaf with the most common of them."""
    X = np.repeat(column(rng, 2), [6, 3])[:, None]
    # No place that a slip might read holds the first leaf's label: not the first row, the second or the last.
    y = np.sort(words(rng, 3))[[2, 0, 1, 1, 1, 2, 0, 2, 2]]
    _require_grown(grow_tree(X, y, rng.spawn(1)[0]), X, y)
    # The only cut gains nothing, and is made all the same.
    X, y = X[4:8], y[[0, 1, 0, 1]]
    _require_grown(grow_tree(X, y, rng.spawn(1)[0]), X, y)


@tests.of("grow_tree")
def new_subset_each_node(grow_tree: Callable, rng: Generator) -> None:
    """The columns on offer change from node to node of one tree, also between a node's two children."""
    require_new_subsets(one_by_one(grow_tree, rng), integers(rng, 4))
    require_own_draws(lambda X, y: grow_tree(X, y, rng.spawn(1)[0]))


@tests.of("grow_tree")
def only_some_columns(grow_tree: Callable, rng: Generator) -> None:
    """A node sees only some of the columns, however many rows it has."""
    require_varied_roots(one_by_one(grow_tree, rng), words(rng, 2), int(rng.integers(4)), copies=5)
    # Of three columns a node sees one. The worst of them is the root once in three, and 55 miss that by 2e-10.
    X, y = np.array([[0.0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]]), np.array([0, 0, 1, 1])
    trees = one_by_one(grow_tree, rng)(X, y, 55)
    require(any(tree.feature == 2 for tree in trees), "A node sees more than one of three columns.")
    # Eight of 64 columns lack the ten good ones with probability 0.23, so 80 roots agree with under 1e-9.
    X = X[:, [2] * 54 + [0] * 10]
    problem = "Of 64 columns, a node should sometimes see one of the last ten, and sometimes none."
    require_variety(lambda: grow_tree(X, y, rng.spawn(1)[0]).feature >= 54, 2, 80, problem)


@tests.of("grow_tree")
def large_tree(grow_tree: Callable, rng: Generator) -> None:
    """It parts values and labels that are nearly the same, and finds one odd row among hundreds."""
    # The rows share a few values, since each value costs a slow search a pass over them all.
    values = rng.permutation(np.append(rng.choice([0, 1, 3, 4], 519), 2))
    for x, y in (
        (1 + 4e-9 * rng.permutation(len(LOOKALIKES)), LOOKALIKES),
        (spaced(rng, 5)[values], NUMERALS[(values == 2).astype(int)]),
    ):
        expect(grow_tree(x[:, None], y, rng.spawn(1)[0]).predict(x[:, None]), y, "The tree's prediction")
