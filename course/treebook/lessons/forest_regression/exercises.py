"""The exercises of 09_forest_regression, from averaging on. The earlier ones are in forest_regression_tree."""

from collections.abc import Callable

import numpy as np
from numpy.random import default_rng

from treebook.checking.expect import close, curves, expect, require, require_labels, show
from treebook.forest_checks import require_any_depth, require_same_values, trees_and_samples
from treebook.records import Cut, Leaf

from .exercises_tree import AREAS, PRICES, exercises

STEPS = [Cut(0, 1.5, Leaf(2.0), Leaf(6.0)), Cut(0, 3.5, Leaf(3.0), Leaf(12.0)), Leaf(1.5)]

exercises.add(
    "variance_of_average",
    points=0.7,
    hints=(
        "Averaging shrinks only the part of the variance that the trees do not share.",
        "Variance of the average = ρσ² + (1 - ρ)σ² / B. Independent trees have ρ = 0.",
        "Split the 400 into its shared part and the rest. Divide only the rest by the number of trees. What "
        "becomes of that term as the number grows without end?",
    ),
)

average_prediction = exercises.add(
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


regression_forest = exercises.add(
    "regression_forest",
    points=3,
    hints=(
        "It is your `random_forest` with a new kind of tree, and with a record kept of each tree's rows.",
        "No path can ask more questions than there are rows, so a `max_depth` of `len(y)` is no limit at all.",
        "Keep two lists. For each tree, draw a bootstrap sample, and append it to one. "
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


@regression_forest.check
def very_deep(regression_forest: Callable) -> None:
    """A tree goes as deep as its rows need."""
    require_any_depth(regression_forest, default_rng(3))


plot_forest_growth = exercises.add(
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


exercises.add(
    "mansion_price",
    points=0.25,
    hints=(
        "Follow the mansion down one tree. Where does it end up, and what is stored there?",
        "Every threshold lies among the training values, and every leaf holds a mean of training prices.",
        "Ask whether any question in any tree can tell the mansion from the largest training house. Then try "
        "it: give `average_prediction` a row of your own.",
    ),
)

out_of_bag_error = exercises.add(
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


permutation_importances = exercises.add(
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


@permutation_importances.check
def misleading_column(permutation_importances: Callable) -> None:
    """A column that only misleads the forest has a negative importance."""
    # As above, from 39% to 61% of the flags change, and each that does puts a prediction right.
    flag, forest = np.repeat([0.0, 1.0], 500), [Cut(0, 0.5, Leaf(10.0), Leaf(0.0))]
    [rise] = permutation_importances(forest, flag[:, None], 10 * flag, default_rng(2))
    require(-3.8 < rise < -2.1, "Its entry should be about -2.9.", seen="other")


@permutation_importances.check
def same_values(permutation_importances: Callable) -> None:
    """A shuffled column holds the same values as before, each as often."""
    require_same_values(permutation_importances, default_rng(3))


exercises.add(
    "own_prices",
    points=3.25,
    hints=(
        "A variance and an RMSE both begin with squared distances: from the mean, or from the true price.",
        "Variance is the mean squared distance from the mean. An average of B trees has the variance correlation ×"
        " variance + (1 - correlation) × variance / B.",
        "Each part repeats a worked example above: the four prices, the five trees with variance 100, or the table"
        " of out-of-bag houses. A house is out of bag for the trees whose sample lacks it.",
    ),
)
