"""The hidden tests of 09_forest_regression. Those of single trees and of scoring have modules of their own."""

from collections.abc import Callable
from statistics import fmean
from typing import Any

import numpy as np
from numpy.random import Generator

from treebook import Cut, Leaf
from treebook.authoring import HiddenTests
from treebook.checking.expect import require
from treebook.forest_checks import (
    require_any_depth,
    trees_and_samples,
)
from treebook_solutions.chance import (
    require_even_spread,
    require_fair_ends,
    require_own_columns,
    require_variety,
)
from treebook_solutions.extremes import (
    SMOOTHING,
    Cases,
)
from treebook_solutions.forest_cases import column

from . import tests_scores, tests_trees
from .tests_cases import good_and_poor, require_grown, root_columns, stumps, table

tests = HiddenTests(tests_scores.tests, tests_trees.tests)


def _averages(rng: Generator, *shapes: tuple[int, int]) -> Cases:
    for n_trees, rows in shapes:
        X = table(rng, 6, 2)
        yield stumps(rng, X, n_trees), X[:rows]


@tests.inputs("average_prediction")
def several_trees(rng: Generator) -> Cases:
    """Every tree counts equally, on every row."""
    yield from _averages(rng, (2, 3), (3, 6), (6, 6))


@tests.inputs("average_prediction")
def one_tree_or_row(rng: Generator) -> Cases:
    """There may be a single tree or a single row, and two trees may be equal."""
    yield from _averages(rng, (1, 4), (5, 1))
    twice, once = Leaf(float(rng.integers(1, 9))), Leaf(0.0)
    yield [twice, once, twice], np.ones((1, 1))


@tests.inputs("average_prediction", tolerance=3 * SMOOTHING)
def large_forests(rng: Generator) -> Cases:
    """Predictions can be tiny or huge, and every one of hundreds of trees and of rows counts."""
    for count, rows, scale in ((3, 3, 1e-6), (3, 3, 1e7), (260, 3, 1), (2, 1100, 1)):
        leaves = [Leaf(value) for value in (scale * rng.random(count + 1)).tolist()]
        yield [*leaves[2:], Cut(0, 0.3, *leaves[:2])], 0.3 + 4e-9 * (rng.permutation(rows)[:, None] % 3 - 1)


@tests.of("regression_forest")
def trees_match_samples(regression_forest: Callable, rng: Generator) -> None:
    """Each tree is grown on the rows that are listed for it."""
    for n_trees, n_rows in ((1, 1), (4, 3), (3, 14)):
        order = rng.permutation(n_rows)
        X, y = np.sort(column(rng, n_rows))[order, None], 3.0**order / 1000
        for tree, rows in trees_and_samples(
            regression_forest(X, y, n_trees, 1, rng.spawn(1)[0]), n_trees, n_rows
        ):
            require_grown(tree, X[rows], y[rows], n_rows, all_tried=True)


@tests.of("regression_forest")
def no_depth_limit(regression_forest: Callable, rng: Generator) -> None:
    """No limit on the depth stops a tree."""
    require_any_depth(regression_forest, rng, n_trees=1, n_rows=98)


@tests.of("regression_forest")
def true_bootstraps(regression_forest: Callable, rng: Generator) -> None:
    """Each sample is a new draw with replacement from all of the rows."""
    # By McDiarmid's inequality, 3600 draws put the share 0.06 away with probability under 1e-10.
    # Some row is in none of 30 samples with probability 120 / e^30 < 1e-10.
    X, y = np.ones((120, 1)), np.full(120, float(rng.integers(9)))
    samples = [
        set(rows) for _, rows in trees_and_samples(regression_forest(X, y, 30, 1, rng.spawn(1)[0]), 30, 120)
    ]
    require(abs(fmean(map(len, samples)) / 120 - 0.634) < 0.06, "The share of distinct rows is far from 63%.")
    require(len(set().union(*samples)) == 120, "Some row is never drawn.")


@tests.of("regression_forest")
def passes_on_n_tried(regression_forest: Callable, rng: Generator) -> None:
    """The trees try as many columns as n_tried says."""
    X, y = good_and_poor(rng, 4)
    for tree, rows in trees_and_samples(regression_forest(X, y, 12, 2, rng.spawn(1)[0]), 12, 4):
        require_grown(tree, X[rows], y[rows], 4, all_tried=True)
    # Column 0 parts the two values and column 1 cannot. Both can be cut in all but 1e-10 of samples,
    # so 30 trees agree on their first column with probability 2e-9.
    X, y = np.repeat([[0.0, 0], [0, 1], [0, 1], [1, 0], [1, 1], [1, 1]], 20, axis=0), np.repeat(y[1:3], 60)
    forests = (trees_and_samples(regression_forest(X, y, n, 1, rng.spawn(1)[0]), n, 120) for n in (5, 30))
    roots = (root_columns([tree for tree, _ in grown]) for grown in forests)
    require({0, 1} in roots, "The trees should start with either column.")


@tests.of("regression_forest")
def follows_the_generator(regression_forest: Callable, rng: Generator) -> None:
    """Another generator gives other rows and other columns, and the first and last rows have their fair chance."""

    def grow(X: np.ndarray, y: np.ndarray, n_trees: int) -> list[tuple[Any, list[int]]]:
        return trees_and_samples(regression_forest(X, y * 1.0, n_trees, 1, rng.spawn(1)[0]), n_trees, len(y))

    X, y = np.ones((8, 1)), np.ones(8)
    # No sample has a chance above 0.003, even when sorted, so five agree with probability under 1e-10.
    require_variety(lambda: tuple(grow(X, y, 1)[0][1]), 2, 5, "Different generators gave the same sample.")
    require_own_columns(lambda X, y: [tree.feature for tree, _ in grow(X, y, 4)])
    require_fair_ends(lambda: [row for _, rows in grow(X, y, 20) for row in rows], 8)


@tests.of("regression_forest")
def large_forest(regression_forest: Callable, rng: Generator) -> None:
    """There can be over a hundred trees or over a thousand rows, and values can be nearly the same."""
    trees_and_samples(regression_forest(np.ones((1, 1)), np.ones(1), 130, 1, rng.spawn(1)[0]), 130, 1)
    for X in (1 + 4e-9 * rng.integers(2, size=(12, 1)), np.ones((1100, 1))):
        y = rng.random(len(X))
        [(tree, rows)] = trees_and_samples(regression_forest(X, y, 1, 1, rng.spawn(1)[0]), 1, len(y))
        require_grown(tree, X[rows], y[rows], 1, all_tried=True)
    require_even_spread(rows, 1100)
