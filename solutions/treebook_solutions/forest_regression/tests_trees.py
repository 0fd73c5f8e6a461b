"""The hidden tests of the best cut and of a single tree in 09_forest_regression."""

from collections.abc import Callable
from itertools import cycle
from typing import Any

import numpy as np
from numpy.random import Generator

from treebook import Cut
from treebook.authoring import HiddenTests
from treebook.checking.expect import expect, require
from treebook.forest_checks import (
    columns_used,
    require_different_columns,
)
from treebook_solutions.chance import (
    require_own_draws,
    require_variety,
)
from treebook_solutions.extremes import (
    MANY,
    SMOOTHING,
    Cases,
    nearly_pure,
)
from treebook_solutions.forest_cases import (
    CENTRES,
    column,
    crowded,
    listed_columns,
    needles,
    repeats,
    require_parted,
    spaced,
)

from .tests_cases import good_and_poor, require_best, require_grown, root_columns, table

tests = HiddenTests()


def _reductions(rng: Generator, *sizes: tuple[int, int]) -> Cases:
    for size in sizes:
        left = rng.permutation(np.repeat([True, False], size))
        y = column(rng, len(left)) + 12 * left
        yield y, left


@tests.inputs("variance_reduction")
def any_sides(rng: Generator) -> Cases:
    """Two sides of any sizes are weighted by their shares of the rows, and equal values all count."""
    yield from _reductions(rng, (2, 3), (4, 4), (7, 3))
    y, left = np.array([1, 1, 4, 1, 4, 4, 4]) / 10 - rng.integers(9), np.arange(7) < 3
    yield y, left


@tests.inputs("variance_reduction")
def lone_rows(rng: Generator) -> Cases:
    """A side with one row has no variance."""
    yield from _reductions(rng, (1, 1), (1, 4), (5, 1))


@tests.inputs("variance_reduction", tolerance=3 * SMOOTHING)
def any_scale(rng: Generator) -> Cases:
    """The values can be tiny, huge, or close together and far from 0, and one row counts among thousands."""
    for rows, scale, offset in ((5, 1e-4, 0), (5, 1e6, 0), (7, 1, 3e7), (MANY, 1, 0)):
        left = rng.permutation(rows) < rows // 3
        yield offset + scale * (rng.random(rows) + 2 * left), left
    lone = nearly_pure(rng) == 1
    yield rng.random(MANY) + 90 * lone, lone


def _search(variance_cut: Callable, X: np.ndarray, y: Any, features: list[int]) -> None:
    y = np.array(y, dtype=float)
    require_best(variance_cut(X, y, np.array(features)), X, y, features)


# Values in order of x. The best cut is the first gap, the last gap, and then inner ones. On the final
# pattern, standard deviations, sample variances and sides without weights would each choose another gap.
PATTERNS = ("90102", "10209", "0336669", "9666330", "00014559", "0446667789", "3071958", "789652")


@tests.of("variance_cut")
def best_gap(variance_cut: Callable, rng: Generator) -> None:
    """In one column, it finds the gap that reduces the variance most."""
    for pattern, centre in zip(PATTERNS, cycle(CENTRES)):
        order, y = rng.permutation(len(pattern)), np.array([*map(int, pattern)]) / 4 + rng.integers(-9, 9)
        x = centre + spaced(rng, len(y))
        _search(variance_cut, x[order, None], y[order], [0])


@tests.of("variance_cut")
def best_listed_column(variance_cut: Callable, rng: Generator) -> None:
    """It picks the best of the listed columns, even when one that is not listed is better."""
    for place in range(3):
        X, high, features = listed_columns(rng, place)
        _search(variance_cut, X, 50 * high + column(rng, 8), features)


@tests.of("variance_cut")
def repeated_values(variance_cut: Callable, rng: Generator) -> None:
    """Equal values stay together, a cut that reduces nothing counts, and only single-valued columns give None."""
    for X, high, features in repeats(rng):
        _search(variance_cut, X, 2 + 7 * high, features)


@tests.of("variance_cut")
def close_values(variance_cut: Callable, rng: Generator) -> None:
    """It can cut between values that differ only in a late decimal, and tell small reductions apart."""
    for X, low in crowded(rng):
        _search(variance_cut, X, low / 50 - 1, [0])
    x = spaced(rng, 4)[:, None]
    # In the third, the best cut wins by 5e-10: more than an allowance for rounding would hide.
    for y in ([1 + 1e-6, 0, 0, 1], [1, 0, 0, 1 + 1e-6], [0, 0, 5.5e-5, 5.5e-5], [3e12, 0, 9e12, 7e12]):
        _search(variance_cut, x, y, [0])


@tests.of("variance_cut")
def large_tables(variance_cut: Callable, rng: Generator) -> None:
    """It tries every gap among hundreds of values, and every one of dozens of columns."""
    for X, low in needles(rng, 310):
        require_parted(variance_cut(X, 2.5 * low, np.arange(X.shape[1])), X, low)


@tests.of("regression_tree")
def depth_limits(regression_tree: Callable, rng: Generator) -> None:
    """With every column tried, it makes the best cuts down to the depth allowed, and its leaves hold means."""
    X, y = table(rng, 10, 5), rng.permutation(np.arange(10.0) ** 2 + rng.integers(9))
    for depth in (0, 1, 2, 3):
        require_grown(regression_tree(X, y, 5, depth, rng.spawn(1)[0]), X, y, depth, all_tried=True)


@tests.of("regression_tree")
def nothing_left_to_cut(regression_tree: Callable, rng: Generator) -> None:
    """It stops early only where the values are all equal, or the rows are."""
    x, offset = np.sort(column(rng, 4))[:, None], rng.integers(1, 9)
    cases: list[tuple[list[int], list[float]]] = [
        ([0], [4]),
        ([0, 1, 2, 3], [1, 1, 9, 6]),
        ([0, 0, 0, 1, 1], [0, 1, 5, 20, 21]),
        ([0, 1, 2], [-30, -30, -30.0002]),
        ([0, 1, 2], [0, 0, 0.0002]),
        # A variance is a square, so a small one can hide a real difference. Only 1e-12 is left for rounding.
        ([0, 1], [0, 0.00002]),
        # The only cut reduces nothing, and is made all the same.
        ([0, 0, 1, 1], [2, 6, 2, 6]),
    ]
    for rows, values in cases:
        X, y = x[rows], np.array(values) / 2 + offset
        require_grown(regression_tree(X, y, 1, 5, rng.spawn(1)[0]), X, y, 5, all_tried=True)
    # Rounding leaves these equal values a variance just above 0.
    X, y = x[:3], np.full(3, 0.1)
    require_grown(regression_tree(X, y, 1, 5, rng.spawn(1)[0]), X, y, 5, all_tried=True)


@tests.of("regression_tree")
def random_columns(regression_tree: Callable, rng: Generator) -> None:
    """Each node tries only n_tried columns, and draws them anew."""
    require_own_draws(lambda X, y: regression_tree(X, y * 1.0, 1, 2, rng.spawn(1)[0]))
    # Each loop goes on until it has seen both columns; 30 fair draws fail to show both with probability 2e-9.
    X, y = good_and_poor(rng, 6)
    trees = []
    for _ in range(30):
        trees.append(regression_tree(X, y, 1, 3, rng.spawn(1)[0]))
        require_grown(trees[-1], X, y, 3, all_tried=False)
        if len(root_columns(trees)) == 2 and any(len(columns_used(tree)) == 2 for tree in trees):
            return
    require(False, "The trees should start with either column, and some tree should use both.")


@tests.of("regression_tree")
def no_column_twice(regression_tree: Callable, rng: Generator) -> None:
    """A node's n_tried columns are all different."""
    require_different_columns(regression_tree, rng, column(rng, 4) + np.repeat([0, 20], 2))
    # Two of three columns lack the best one once in three, so 55 roots agree with probability 2e-10.
    X, y = np.array([[0.0, 0, 0], [0, 1, 1], [1, 1, 0], [1, 1, 1]]), np.array([0.0, 0, 1, 1])

    def root() -> int:
        feature = regression_tree(X, y, 2, 1, rng.spawn(1)[0]).feature
        require(feature != 2, "The worst of three columns won, so it was the only one tried.")
        return feature

    require_variety(root, 2, 55, "With two of three columns tried, the best should sometimes be missed.")


@tests.of("regression_tree")
def large_trees(regression_tree: Callable, rng: Generator) -> None:
    """The depth allowed and the columns tried can run to dozens, and one odd row among hundreds is cut off."""
    for X, low in [*crowded(rng), *needles(rng, 310)][5:9]:
        tree = regression_tree(X, low / 7, X.shape[1], 1, rng.spawn(1)[0])
        require(isinstance(tree, Cut), "A leaf stands where there should be another cut.")
        require_parted([tree.feature, tree.threshold], X, low)
    X, y = np.arange(520.0)[:, None] // 519, np.append(np.full(519, 5.0), 5 + int(rng.integers(1, 9)) / 100)
    require_grown(regression_tree(X, y, 1, 1, rng.spawn(1)[0]), X, y, 1, all_tried=True)
    # Each value dwarfs those before it, so they are cut off one by one, and the first three share a leaf.
    X, y = spaced(rng, 54)[:, None], 4.0 ** np.arange(54)
    tree = regression_tree(X, y, 1, 51, rng.spawn(1)[0])
    expect(tree.predict(X), [*[y[:3].mean()] * 3, *y[3:]], "The tree's prediction")
