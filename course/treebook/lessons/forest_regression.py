"""The exercises of 09_forest_regression."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import default_rng

from treebook.checking.expect import close, curves, expect, is_number, require, require_labels, show
from treebook.exercises import Lesson
from treebook.records import Cut, Leaf

lesson = Lesson("09_forest_regression", "Forests for numbers: what is this house worth?")

AREAS, PRICES = np.array([[1.0], [2], [3], [4]]), np.array([1.0, 3, 5, 11])
STEPS = [Cut(0, 1.5, Leaf(2.0), Leaf(6.0)), Cut(0, 3.5, Leaf(3.0), Leaf(12.0)), Leaf(1.5)]


def outline(tree: Any) -> Any:
    """A leaf's number, or a cut's two outlines. Thresholds may rightly differ, so they are left out."""
    require(isinstance(tree, Leaf | Cut), "A tree is made of `Leaf` and `Cut` records.", seen="no record")
    return tree.label if isinstance(tree, Leaf) else [outline(tree.left), outline(tree.right)]


def columns_used(tree: Leaf | Cut) -> set[int]:
    return (
        set()
        if isinstance(tree, Leaf)
        else {tree.feature} | columns_used(tree.left) | columns_used(tree.right)
    )


def trees_and_samples(result: Any, n_trees: int, n_rows: int) -> list[tuple[Any, list[int]]]:
    pair = isinstance(result, list) and len(result) == 2 and all(isinstance(part, list) for part in result)
    require(pair, "It should be a pair of lists: the trees, then their samples.", seen="no pair")
    require([*map(len, result)] == [n_trees] * 2, f"Both lists should have {n_trees} entries.", seen="count")
    for tree, rows in zip(*result, strict=True):
        outline(tree)
        require(len(rows) == n_rows, f"Each sample should hold {n_rows} row numbers.", seen="sample size")
        require(set(rows) <= set(range(n_rows)), "A sample holds something that is no row number.", "no rows")
    return list(zip(*result, strict=True))


lesson.add(
    "table",
    "price_cut_by_hand",
    points=2,
    entries=(
        "variance of all five",
        "variance of the left side",
        "weighted variance of the two sides",
        "reduction",
    ),
    hints=(
        "Each group is measured from its own mean, because that is what its leaf would predict.",
        "Variance = the sum of (price - mean)², divided by the number of houses in the group.",
        "Find the mean and the variance of all five, of the left three and of the right two. Weight the sides "
        "by 3/5 and 2/5 and add them. Take that from the first variance.",
    ),
)

variance_reduction = lesson.add(
    "function",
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


variance_cut = lesson.add(
    "function",
    "variance_cut",
    points=3,
    hints=(
        "This is last lesson's search with a new score. Mind its direction: a reduction should be large.",
        "Score the threshold t on a column x by the `variance_reduction` of the mask x <= t.",
        "Start from your own `best_cut`. Change the score, turn the comparison round, and start the best score "
        "below 0, so that a cut which reduces nothing still counts.",
    ),
)


def _cut_is(variance_cut: Callable, columns: list, y: list, features: list, wanted: list | None) -> None:
    """`wanted` is the column and the number of rows that go left."""
    X = np.array(columns, dtype=float).T
    cut = variance_cut(X, np.array(y, dtype=float), np.array(features))
    if cut is not None:
        pair = isinstance(cut, list) and len(cut) == 2 and type(cut[0]) is int and is_number(cut[1])
        require(pair, "It should be a pair: a column number, then a threshold.", seen="no pair")
        cut = [cut[0], int(np.sum(X[:, cut[0]] <= cut[1]))]
    advice = f"The best cut is on column {wanted[0]}, and sends {wanted[1]} rows left." if wanted else ""
    require(cut == wanted, advice or "It should be None.", seen=cut)


@variance_cut.check
def one_column(variance_cut: Callable) -> None:
    """It finds the best gap in one column."""
    _cut_is(variance_cut, [[3, 1, 6, 2, 5, 4]], [7, 1, 8, 2, 9, 10], [0], [0, 2])


@variance_cut.check
def listed_columns(variance_cut: Callable) -> None:
    """It compares all the listed columns and no others, and gives the winner's number in X."""
    columns = [[1, 2, 3, 4, 5, 6], [1, 3, 5, 2, 4, 5], [1, 2, 4, 3, 4, 4], [1, 2, 2, 2, 2, 2]]
    _cut_is(variance_cut, columns, [1, 2, 3, 8, 9, 10], [3, 2, 1], [2, 2])


@variance_cut.check
def nothing_to_gain(variance_cut: Callable) -> None:
    """A cut that reduces nothing still counts, but a column with one value has no cut."""
    _cut_is(variance_cut, [[1, 1, 2, 2]], [3, 5, 3, 5], [0], [0, 2])
    _cut_is(variance_cut, [[4, 4, 4]], [1, 2, 6], [0], None)


regression_tree = lesson.add(
    "function",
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


lesson.add(
    "table",
    "variance_of_average",
    points=2,
    entries=("10 independent trees", "10 trees with correlation 0.3", "endless trees with correlation 0.3"),
    hints=(
        "Averaging shrinks only the part of the variance that the trees do not share.",
        "Variance of the average = ρσ² + (1 - ρ)σ² / B. Independent trees have ρ = 0.",
        "Split the 400 into its shared part and the rest. Divide only the rest by the number of trees. What "
        "becomes of that term as the number grows without end?",
    ),
)

average_prediction = lesson.add(
    "function",
    "average_prediction",
    points=2,
    hints=(
        "Each tree gives an array with a number for every row. Average across the trees, not across the rows.",
        "Prediction = (the first tree's array + ... + the last tree's array) / the number of trees.",
        "Start a total at 0. Add each tree's predictions to it; numpy adds arrays entry by entry. Then divide.",
    ),
)


@average_prediction.check
def three_trees(average_prediction: Callable) -> None:
    """Each row gets the mean of three trees."""
    expect(average_prediction(STEPS, AREAS), [2.166667, 3.5, 3.5, 6.5])


@average_prediction.check
def lone_tree(average_prediction: Callable) -> None:
    """A forest of one tree predicts what that tree does."""
    expect(average_prediction(STEPS[:1], AREAS), [2, 6, 6, 6])


regression_forest = lesson.add(
    "function",
    "regression_forest",
    points=3,
    hints=(
        "It is your `random_forest` with a new kind of tree, and with a record kept of each tree's rows.",
        "No path can ask more questions than there are rows, so a `max_depth` of `len(y)` is no limit at all.",
        "Keep two lists. For each tree, draw a bootstrap sample as you did last lesson, and append it to one. "
        "Grow a tree on those rows, and append it to the other. Return both, the trees first.",
    ),
)


@regression_forest.check
def bootstrap_samples(regression_forest: Callable) -> None:
    """Each tree has a sample of its own, with repeats."""
    # Twenty draws are all different with probability 3e-8, so three such samples all but never occur.
    y = np.arange(20.0)
    grown = trees_and_samples(regression_forest(y[:, None], y, 3, 1, default_rng(1)), 3, 20)
    require(any(len(set(rows)) < 20 for _, rows in grown), "No sample repeats a row.", seen="no repeats")
    require(len({frozenset(rows) for _, rows in grown}) > 1, "The samples are all the same.", seen="same")


@regression_forest.check
def grown_on_its_sample(regression_forest: Callable) -> None:
    """Each tree fits the rows of its own sample exactly, and has learnt no others."""
    X, y = np.arange(12.0)[:, None], 2.0 ** np.arange(12)
    for tree, rows in trees_and_samples(regression_forest(X, y, 3, 1, default_rng(2)), 3, 12):
        learnt = set(np.round(tree.predict(X), 5))
        require(learnt <= set(y), "Some leaf mixes different rows.", seen="shallow")
        fits = learnt == set(y[rows]) and close(tree.predict(X[rows]).tolist(), y[rows].tolist())
        require(fits, "A tree does not match the sample that is listed for it.", seen="other rows")


plot_forest_growth = lesson.add(
    "plot",
    "plot_forest_growth",
    points=2,
    hints=(
        "The first k trees of a forest are a forest too.",
        "The height at k is the `rmse` between y and the `average_prediction` of those k trees.",
        "Let k run from 1 up to and including the number of trees. Slice the list, score the slice, and keep "
        "the score. Plot the scores against the values of k, and label the axes.",
    ),
)


@plot_forest_growth.check
def three_points(plot: Callable) -> None:
    """Three trees give three points, each for the average of the trees so far."""
    drawn = [[curve.x, curve.y] for curve in curves(plot(STEPS, AREAS, PRICES))]
    require(drawn, "It has no curve.", seen="no curve")
    problem = f"Its x and y values are {show(drawn[0])}, but should be [[1, 2, 3], [3, 1.47902, 2.45515]]."
    require(any(close(curve, [[1, 2, 3], [3, 1.479020, 2.455153]]) for curve in drawn), problem, drawn[0])


@plot_forest_growth.check
def labelled(plot: Callable) -> None:
    """Both axes are labelled."""
    require_labels(plot(STEPS, AREAS, PRICES))


lesson.add(
    "choice",
    "mansion_price",
    points=1,
    entries=("a", "b", "c", "d"),
    hints=(
        "Follow the mansion down one tree. Where does it end up, and what is stored there?",
        "Every threshold lies among the training values, and every leaf holds a mean of training prices.",
        "Ask whether any question in any tree can tell the mansion from the largest training house. Then try "
        "it: give `average_prediction` a row of your own.",
    ),
)

out_of_bag_error = lesson.add(
    "function",
    "out_of_bag_error",
    points=3,
    hints=(
        "Each row has a smaller forest of its own: the trees that never saw it.",
        "Average those trees' predictions first, which gives one prediction per row. Then take one `rmse`.",
        "Get every tree's predictions for all of X, once. For each row, collect those of the trees whose sample "
        "lacks it. If there are any, keep their mean and the row's true value. Compare the two lists that you kept.",
    ),
)


@out_of_bag_error.check
def own_jury(out_of_bag_error: Callable) -> None:
    """Each row is predicted by the trees that did not see it."""
    samples = [np.array(rows) for rows in ([0, 0, 1, 1], [1, 2, 2, 1], [3, 0, 3, 3])]
    expect(out_of_bag_error(STEPS, samples, AREAS, PRICES), 1.718466)


@out_of_bag_error.check
def seen_by_all(out_of_bag_error: Callable) -> None:
    """A row that every tree saw is left out."""
    samples = [np.array(rows) for rows in ([0, 2, 1, 1], [1, 2, 2, 1], [3, 0, 2, 3])]
    expect(out_of_bag_error(STEPS, samples, AREAS, PRICES), 1.848423)


permutation_importances = lesson.add(
    "function",
    "permutation_importances",
    points=3,
    hints=(
        "Spoil one column at a time, always starting from the unspoilt table. No tree is grown again.",
        "Importance of a column = `rmse` with that column shuffled - `rmse` with nothing shuffled.",
        "Score the forest on X once. Then, for each column: copy X, replace that column of the copy with a "
        "shuffled version, score the forest on the copy, and keep the difference.",
    ),
)


def _middle_column_matters(permutation_importances: Callable) -> list[float]:
    """The forest asks only about column 1, and its rmse is 3."""
    flag = np.repeat([0.0, 1.0], 500)
    forest = [Cut(1, 0.5, Leaf(0.0), Leaf(10.0))]
    rises = permutation_importances(forest, np.column_stack([flag] * 3), 10 * flag + 3, default_rng(1))
    require(isinstance(rises, list) and len(rises) == 3, "It should have an entry for each column.", "length")
    return rises


@permutation_importances.check
def unused_columns(permutation_importances: Callable) -> None:
    """Columns that no tree asks about have importance 0."""
    unused = _middle_column_matters(permutation_importances)[::2]
    steady = [round(rise) if close(rise, round(rise)) and rise < 4 else "other" for rise in unused]
    require(close(unused, [0, 0]), "The first and last entries should be 0.", seen=steady)


@permutation_importances.check
def used_column(permutation_importances: Callable) -> None:
    """Shuffling the one column that matters raises the rmse from 3 to about 7.7."""
    # The shuffle would have to change under 39% or over 61% of the flags: less likely than 1e-10.
    rise = _middle_column_matters(permutation_importances)[1]
    require(
        3.9 < rise < 5.4,
        "The middle entry should be about 4.7.",
        seen=[rise > mark for mark in (-1, 1, 6, 20)],
    )
