"""The first exercises of 09_forest_regression: a single regression tree."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import default_rng

from treebook.authoring import Exercises
from treebook.checking.expect import expect, require
from treebook.forest_checks import (
    FIVE_COLUMNS,
    LISTED_COLUMNS,
    columns_used,
    outline,
    require_cut,
    require_different_columns,
)

exercises = Exercises()

AREAS, PRICES = np.array([[1.0], [2], [3], [4]]), np.array([1.0, 3, 5, 11])


exercises.add(
    "price_cut_by_hand",
    points=0.8,
    hints=(
        "Each group is measured from its own mean, because that is what its leaf would predict.",
        "Variance = the sum of (price - mean)², divided by the number of houses in the group.",
        "Find the mean and the variance of all five, of the left three and of the right two. Weight the sides "
        "by 3/5 and 2/5 and add them. Take that from the first variance.",
    ),
)

variance_reduction = exercises.add(
    "variance_reduction",
    points=2,
    hints=(
        "It is the gain of a split once more, with variance as the impurity.",
        "Reduction = Var(all) - left share × Var(left) - right share × Var(right).",
        "Pick out each side's values with the mask and its opposite. A side's share is its length over the "
        "length of y. `np.var` does the rest.",
    ),
)


@variance_reduction.check
def worked_example(variance_reduction: Callable) -> None:
    """It agrees with the worked example."""
    expect(variance_reduction(PRICES, np.array([True, True, True, False])), 12)


@variance_reduction.check
def uneven_sides(variance_reduction: Callable) -> None:
    """Each side counts in proportion to its size, wherever its rows stand."""
    expect(variance_reduction(np.array([2.0, 9, 4, 14, 7, 1, 5]), np.array([0, 1, 0, 1, 0, 0, 0]) == 1), 12.1)


variance_cut = exercises.add(
    "variance_cut",
    points=3,
    hints=(
        "Try every cut, and keep the best. Mind the direction: a reduction should be large.",
        "Score the threshold t on a column x by the `variance_reduction` of the mask x <= t.",
        "Start from your own `best_cut`. Change the score, turn the comparison round, and start the best score "
        "below 0, so that a cut which reduces nothing still counts.",
    ),
)


@variance_cut.check
def one_column(variance_cut: Callable) -> None:
    """It finds the best gap in one column."""
    require_cut(variance_cut, [[3, 1, 6, 2, 5, 4]], [7.0, 1, 8, 2, 9, 10], [0], [0, 2])


@variance_cut.check
def listed_columns(variance_cut: Callable) -> None:
    """It compares all the listed columns and no others, and gives the winner's number in X."""
    require_cut(variance_cut, FIVE_COLUMNS, [1.0, 2, 3, 8, 9, 10], LISTED_COLUMNS, [3, 2])


@variance_cut.check
def outer_gaps(variance_cut: Callable) -> None:
    """The best cut can be in the first gap or in the last."""
    require_cut(variance_cut, [[1, 2, 3, 4]], [2.0, 7.0, 7.0, 7.0], [0], [0, 1], steady=True)
    require_cut(variance_cut, [[1, 2, 3, 4]], [2.0, 2.0, 2.0, 7.0], [0], [0, 3], steady=True)


@variance_cut.check
def close_values(variance_cut: Callable) -> None:
    """It can cut between two values that are very close."""
    require_cut(variance_cut, [[0.02, 0.03712, 0.03714, 0.3]], [2.0, 2.0, 7.0, 7.0], [0], [0, 2], steady=True)


@variance_cut.check
def nothing_to_gain(variance_cut: Callable) -> None:
    """A cut that reduces nothing still counts, but a column with one value has no cut."""
    require_cut(variance_cut, [[1, 1, 2, 2]], [3.0, 5, 3, 5], [0], [0, 2])
    require_cut(variance_cut, [[4, 4, 4]], [1.0, 2, 6], [0], None)


regression_tree = exercises.add(
    "regression_tree",
    points=3,
    hints=(
        "Start from your own `grow_tree`. The leaves, the search and the number of columns change.",
        "`max_depth` is a budget of questions. A cut spends one, so each of its subtrees gets one less.",
        "Return a leaf with the mean if the budget is 0 or the values are all equal. Draw `n_tried` columns "
        "and ask `variance_cut`. If it finds nothing, return that same leaf. Otherwise recurse on both sides.",
    ),
)


def _leaves_are(regression_tree: Callable, X: np.ndarray, y: np.ndarray, depth: int, wanted: Any) -> None:
    expect(outline(regression_tree(X, y, 1, depth, default_rng(1))), wanted, "The pattern of its leaves")


@regression_tree.check
def one_question(regression_tree: Callable) -> None:
    """At depth 1 it asks one question, and each leaf holds its rows' mean."""
    _leaves_are(regression_tree, AREAS, np.array([1.0, 2, 6, 20]), 1, [3, 20])


@regression_tree.check
def two_questions(regression_tree: Callable) -> None:
    """At depth 2 it cuts again, except where the values are already equal."""
    _leaves_are(regression_tree, AREAS, np.array([2.0, 2, 7, 9]), 2, [2, [7, 9]])


@regression_tree.check
def equal_rows(regression_tree: Callable) -> None:
    """Rows that no cut can part share a leaf."""
    _leaves_are(regression_tree, np.ones((4, 1)), PRICES, 3, 5)


@regression_tree.check
def columns_per_node(regression_tree: Callable) -> None:
    """Each node draws its own columns, so a tree that tries one at a time still uses several."""
    # Of two equal columns, 31 cuts all draw the same one with probability 1e-9.
    y = np.arange(32.0)
    used = columns_used(regression_tree(np.column_stack([y, y]), y, 1, 9, default_rng(2)))
    require(used == {0, 1}, "It never uses one of two equally good columns.", seen="one column")


@regression_tree.check
def different_columns(regression_tree: Callable) -> None:
    """The columns on offer are all different, so a node that tries every one finds the best."""
    require_different_columns(regression_tree, default_rng(3), np.array([1.0, 2, 8, 9]))
