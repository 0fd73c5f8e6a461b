"""The hidden tests of a forest's errors and importances in 09_forest_regression."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from treebook import Cut, Leaf
from treebook.authoring import HiddenTests
from treebook.checking.drawing import Drawing, Series
from treebook.checking.expect import close, curves, require
from treebook.checking.tolerances import expect_closely
from treebook.forest_checks import (
    require_same_values,
)
from treebook_solutions.chance import (
    require_variety,
)
from treebook_solutions.extremes import (
    Cases,
    require_one_curve,
)
from treebook_solutions.forest_cases import column

from . import answers as reference
from .tests_cases import stumps, table

tests = HiddenTests()


def _growth(plot: Callable, forest: list, X: np.ndarray, y: np.ndarray) -> tuple[Drawing, list[float]]:
    totals = np.cumsum([tree.predict(X) for tree in forest], axis=0)
    return plot(forest, X, y), [reference.rmse(y, total / k) for k, total in enumerate(totals, start=1)]


@tests.of("plot_forest_growth")
def right_heights(plot: Callable, rng: Generator) -> None:
    """The heights of the one curve are the errors of the first tree, of the first two averaged, and so on."""
    X = table(rng, 6, 2)
    drawing, errors = _growth(plot, stumps(rng, X, 5), X, column(rng, 6) + 4)

    def is_right(curve: Series) -> bool:
        return close(curve.y[:4], errors[:4])

    require(any(map(is_right, curves(drawing))), "Some point is at the wrong height.")
    require_one_curve(drawing, is_right)


@tests.of("plot_forest_growth")
def every_size(plot: Callable, rng: Generator) -> None:
    """There is a point for each number of trees, from one to the whole of a large forest, on all of the rows."""
    forest = [Leaf(value) for value in column(rng, int(rng.integers(52, 56))).tolist()]
    drawing, errors = _growth(plot, forest, np.zeros((310, 1)), rng.normal(size=310))
    wanted = [list(range(1, len(errors) + 1)), errors]
    require(
        any(close([curve.x, curve.y], wanted) for curve in curves(drawing)), "No curve is right all the way."
    )


def _out_of_bag(rng: Generator, *bags: str) -> tuple[Any, ...]:
    """Each bag lists a sample's rows, which are then renumbered at random."""
    size = len(bags[0])
    X, y, numbering = table(rng, size, 2), column(rng, size) + 9, rng.permutation(size)
    forest, samples = stumps(rng, X, len(bags)), [numbering[[*map(int, bag)]] for bag in bags]
    return forest, samples, X, y


@tests.inputs("out_of_bag_error")
def one_judge_each(rng: Generator) -> Cases:
    """A row that only one tree missed gets that tree's prediction."""
    yield _out_of_bag(rng, "0101", "2332")
    yield _out_of_bag(rng, "012301", "234555", "014540")


@tests.inputs("out_of_bag_error")
def several_judges(rng: Generator) -> Cases:
    """The trees that missed a row are averaged before the error is measured."""
    yield _out_of_bag(rng, "00112", "03303", "44441", "02240")
    yield _out_of_bag(rng, "000111", "012012", "334455", "555550", "123412")
    # Equal trees can have different samples, and a prediction of 0 is a prediction.
    forest: list[Leaf | Cut] = [Leaf(6.0), Leaf(0.0), Leaf(6.0)]
    for first in ([0, 0, 1], [0, 0, 2]):
        yield (
            forest,
            [np.array(bag) for bag in (first, [1, 1, 1], [2, 1, 2])],
            table(rng, 3, 1),
            column(rng, 3),
        )


@tests.inputs("out_of_bag_error")
def no_judge(rng: Generator) -> Cases:
    """Rows that are in every sample count for nothing."""
    yield _out_of_bag(rng, "0120")
    yield _out_of_bag(rng, "01123", "01441", "10001")


@tests.inputs("out_of_bag_error", tolerance=1e-9)
def large_bags(rng: Generator) -> Cases:
    """Errors can be tiny or huge, and every one of a hundred trees and of a thousand rows counts."""
    for count, rows, scale in ((4, 6, 1e-3), (4, 6, 1e6), (110, 4, 1), (3, 1100, 1)):
        leaves = [Leaf(value) for value in (scale * rng.normal(size=count + 1)).tolist()]
        # Only the first tree lacks row 1.
        others = np.insert(rng.integers(rows, size=(count - 1, rows - 1)), 0, 1, axis=1)
        samples = [np.zeros(rows, dtype=int), *others]
        yield (
            [*leaves[2:], Cut(0, 0.0, *leaves[:2])],
            samples,
            rng.normal(size=(rows, 1)),
            scale * rng.normal(size=rows),
        )


def _shuffled(permutation_importances: Callable, rng: Generator, jumps: list[int]) -> None:
    """Each column is a flag that adds its jump to the forest's prediction, which is always `miss` too low."""
    miss, flag = int(rng.integers(2, 5)), np.repeat([0.0, 1.0], 500)
    used = [feature for feature, jump in enumerate(jumps) if jump]
    forest = [
        Cut(feature, 2 * feature - 2.5, Leaf(0.0), Leaf(float(len(used) * jumps[feature])))
        for feature in used
    ]
    # Each column has values of its own, so that no other can stand in for it.
    X = flag[:, None] + 2 * np.arange(len(jumps)) - 3
    rises = permutation_importances(forest, X, sum(jumps) * flag + miss, rng.spawn(1)[0])
    require(isinstance(rises, list) and len(rises) == len(jumps), "It should have an entry for each column.")
    for rise, jump in zip(rises, jumps, strict=True):
        # A shuffle changes under 39% or over 61% of the flags with probability under 1e-10.
        low, high = (math.sqrt(miss**2 + share * jump**2) - miss for share in (0.39, 0.61))
        require(low - 1e-5 <= rise <= high + 1e-5, "No shuffle is likely to give one of these entries.")


@tests.of("permutation_importances")
def one_used_column(permutation_importances: Callable, rng: Generator) -> None:
    """The one column that a forest uses gets the rise in rmse, and the columns before it get 0."""
    _shuffled(permutation_importances, rng, [int(rng.integers(8, 12))])
    _shuffled(permutation_importances, rng, [0, 0, int(rng.integers(20, 30))])


@tests.of("permutation_importances")
def one_at_a_time(permutation_importances: Callable, rng: Generator) -> None:
    """Each column is shuffled alone, with the others as they were."""
    _shuffled(permutation_importances, rng, [int(rng.integers(20, 30)), 0, int(rng.integers(5, 9)), 0])


@tests.of("permutation_importances")
def falling_error(permutation_importances: Callable, rng: Generator) -> None:
    """When a shuffle lowers the error, the entry is negative."""
    # As above, from 39% to 61% of the flags change, and each that does puts a prediction right.
    jump, flag = float(rng.integers(20, 30)), np.repeat([0.0, 1.0], 500)
    [rise] = permutation_importances([Cut(0, 0.5, Leaf(jump), Leaf(0.0))], flag[:, None], jump * flag, rng)
    require(math.sqrt(0.39) <= rise / jump + 1 <= math.sqrt(0.61), "No shuffle is likely to give that entry.")


@tests.of("permutation_importances")
def true_shuffle(permutation_importances: Callable, rng: Generator) -> None:
    """A shuffle only moves a column's values about, and its effect is given in full."""
    require_same_values(permutation_importances, rng)
    # The one raised flag either stays or moves, which spoils two rows. It stays four times with probability 2e-9.
    flag, rises = np.eye(150, 1), []
    for jump in rng.integers(20, 90, size=4).tolist():
        forest = [Cut(0, 0.5, Leaf(0.0), Leaf(float(jump)))]
        [rise] = permutation_importances(forest, flag, jump * flag[:, 0], rng.spawn(1)[0])
        require(close(rise, 0) or close(rise, jump * math.sqrt(2 / 150)), "No shuffle gives that entry.")
        rises.append(rise)
    require(any(rises), "Nothing was shuffled.")


@tests.of("permutation_importances")
def one_new_shuffle(permutation_importances: Callable, rng: Generator) -> None:
    """Each call shuffles once, and anew. The last of many columns and trees counts, and so does a tiny rise."""
    # Two rows either stay or swap. Thirty calls all do the same with probability 2e-9.
    jump = int(rng.integers(1000, 9000)) / 1e7
    forest = [*[Leaf(0.0)] * 52, Cut(11, 0.5, Leaf(0.0), Leaf(53 * jump))]
    X, y = np.repeat([[0.2], [0.7]], 12, axis=1), np.array([0, jump])

    def has_swapped() -> bool:
        rises = permutation_importances(forest, X, y, rng.spawn(1)[0])
        swapped = rises[-1] > jump / 2
        expect_closely(rises, [0] * 11 + [jump * swapped], 1e-9)
        return swapped

    require_variety(has_swapped, 2, 30, "Different generators always gave the same shuffle.")
