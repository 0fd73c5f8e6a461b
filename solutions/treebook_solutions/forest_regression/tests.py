"""The hidden tests of 09_forest_regression."""

import math
from collections.abc import Callable
from itertools import cycle
from statistics import fmean
from typing import Any

import numpy as np
from numpy.random import Generator

from treebook import Cut, Leaf
from treebook.authoring import HiddenTests
from treebook.checking.drawing import Drawing, Series
from treebook.checking.expect import close, curves, expect, require
from treebook.checking.tolerances import expect_closely
from treebook.forest_checks import (
    columns_used,
    require_any_depth,
    require_different_columns,
    require_same_values,
    trees_and_samples,
)
from treebook_solutions.chance import (
    require_even_spread,
    require_fair_ends,
    require_own_columns,
    require_variety,
)
from treebook_solutions.extremes import (
    MANY,
    SMOOTHING,
    Cases,
    nearly_pure,
    require_one_curve,
)
from treebook_solutions.forest_cases import CENTRES, column, crowded, needles, require_parted, spaced

from . import answers as reference
from .tests_cases import require_best, require_grown, stumps, table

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
        # Column 0 parts the low values from the high ones, and the winner does with one row astray.
        ranks, features = np.tile([0, 2, 4, 6, 1, 3, 5, 7], (6, 1)), (3 + rng.permutation(3)).tolist()
        ranks[0], ranks[features[place]] = range(8), [0, 1, 2, 5, 3, 4, 6, 7]
        X, order = np.column_stack([spaced(rng, 8)[rank] for rank in ranks]), rng.permutation(8)
        _search(variance_cut, X[order], (np.repeat([0, 50], 4) + column(rng, 8))[order], features)


@tests.of("variance_cut")
def repeated_values(variance_cut: Callable, rng: Generator) -> None:
    """Equal values stay together, a cut that reduces nothing counts, and only single-valued columns give None."""
    X = spaced(rng, 3)[[[1, 0, 0], [1, 1, 0], [1, 1, 0], [1, 1, 2], [1, 1, 2], [1, 2, 2]]]
    _search(variance_cut, X, [1, 0, 0, 9, 9, 7], [0, 1])
    _search(variance_cut, X[1:5], [2, 6, 2, 6], [1, 2])
    _search(variance_cut, X[1:5], [2, 3, 6, 7], [0, 1])
    _search(variance_cut, X[2:4], [0, 1], [2])
    _search(variance_cut, X[2:4], [3, 3], [2])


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
        # The only cut reduces nothing, and is made all the same.
        ([0, 0, 1, 1], [2, 6, 2, 6]),
    ]
    for rows, values in cases:
        X, y = x[rows], np.array(values) / 2 + offset
        require_grown(regression_tree(X, y, 1, 5, rng.spawn(1)[0]), X, y, 5, all_tried=True)
    # Rounding leaves these equal values a variance just above 0.
    X, y = x[:3], np.full(3, 0.1)
    require_grown(regression_tree(X, y, 1, 5, rng.spawn(1)[0]), X, y, 5, all_tried=True)


def _good_and_poor(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Column 0 puts y in order and column 1 does not, so a node that sees both has no need of column 1."""
    y = np.sort(column(rng, rows)) + np.repeat([0, 50], rows // 2)
    return np.column_stack([range(rows), np.arange(rows).reshape(-1, 2).T.ravel()]).astype(float), y


def _root_columns(trees: list[Any]) -> set[int]:
    return {tree.feature for tree in trees if isinstance(tree, Cut)}


@tests.of("regression_tree")
def random_columns(regression_tree: Callable, rng: Generator) -> None:
    """Each node tries only n_tried columns, and draws them anew."""
    # Each loop goes on until it has seen both columns; 30 fair draws fail to show both with probability 2e-9.
    X, y = _good_and_poor(rng, 6)
    trees = []
    for _ in range(30):
        trees.append(regression_tree(X, y, 1, 3, rng.spawn(1)[0]))
        require_grown(trees[-1], X, y, 3, all_tried=False)
        if len(_root_columns(trees)) == 2 and any(len(columns_used(tree)) == 2 for tree in trees):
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
    # Each value dwarfs those before it, so they are cut off one by one, and the first five share a leaf.
    X, y = spaced(rng, 60)[:, None], 4.0 ** np.arange(60)
    tree = regression_tree(X, y, 1, 55, rng.spawn(1)[0])
    expect(tree.predict(X), [*[y[:5].mean()] * 5, *y[5:]], "The tree's prediction")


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
    X, y = _good_and_poor(rng, 4)
    for tree, rows in trees_and_samples(regression_forest(X, y, 12, 2, rng.spawn(1)[0]), 12, 4):
        require_grown(tree, X[rows], y[rows], 4, all_tried=True)
    # Column 0 parts the two values and column 1 cannot. Both can be cut in all but 1e-10 of samples,
    # so 30 trees agree on their first column with probability 2e-9.
    X, y = np.repeat([[0.0, 0], [0, 1], [0, 1], [1, 0], [1, 1], [1, 1]], 20, axis=0), np.repeat(y[1:3], 60)
    grown = trees_and_samples(regression_forest(X, y, 30, 1, rng.spawn(1)[0]), 30, 120)
    require(
        _root_columns([tree for tree, _ in grown]) == {0, 1}, "The trees should start with either column."
    )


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
    forest = [Cut(feature, 0.5, Leaf(0.0), Leaf(float(len(used) * jumps[feature]))) for feature in used]
    X = np.column_stack([flag] * len(jumps))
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
