"""The exercises of 11_gradient_boosting."""

from collections.abc import Callable
from typing import Any

import numpy as np

from treebook.authoring import Exercises, expect, require

exercises = Exercises(written_points=2)

exercises.add(
    "two_rounds_by_hand",
    points=1.2,
    hints=(
        "Make the table of the worked example, and carry it on for a second round.",
        "Residual = price - prediction. A leaf is the mean residual of its houses. "
        "New prediction = prediction + 0.5 × leaf.",
        "After round 1, work out all four residuals again, from the new predictions. The left leaf of tree 2 is "
        "the mean of those of A, B and C. Half of each leaf is added to the predictions of round 1.",
    ),
)

exercises.add(
    "ensemble_predict",
    points=2,
    hints=(
        "Every row begins at the start, and each tree moves it a little.",
        "Prediction = start + rate × (tree 1 + tree 2 + ...). The start is not multiplied by the rate.",
        "Make an array that holds `model.start` once for each row. Loop over `model.trees`, and add the rate "
        "times each tree's predictions for X. Return the array.",
    ),
)

gradient_boost = exercises.add(
    "gradient_boost",
    points=3.5,
    allowed=("sklearn.tree",),
    hints=(
        "Keep two things from round to round: the current predictions, and the list of trees.",
        "The residuals are `y - predictions`. Give them to `fit_tree` in the place of y.",
        "Fill the predictions with the mean of y. In each round, fit a tree to the residuals, append it, and add "
        "the rate times its predictions to yours. After the loop, put the mean, the rate and the list in an Ensemble.",
    ),
)

# No two cuts tie on these, so every version of scikit-learn grows the same trees.
AREAS, PRICES = np.array([[1000.0], [1400], [2000], [2800], [3000]]), np.array([1.0, 2, 8, 9, 15])
MASSES, LABELS = np.array([[3.0], [3.5], [4], [4.5], [5]]), np.array([0, 0, 1, 1, 1])


def expect_model(model: Any, rounds: int, start: float, rate: float) -> None:
    require(type(model).__name__ == "Ensemble", "It should be an Ensemble.", seen="no Ensemble")
    expect(model.start, start, "The start")
    expect(model.rate, rate, "The rate")
    expect(len(model.trees), rounds, "The number of trees")


@gradient_boost.check
def one_round(gradient_boost: Callable) -> None:
    """It starts at the mean, and its first tree holds the mean residuals."""
    model = gradient_boost(AREAS, PRICES, 1, 1, 0.4)
    expect_model(model, 1, 7, 0.4)
    expect(model.trees[0].predict(AREAS), [-5.5] * 2 + [11 / 3] * 3, "What tree 1 predicts")


@gradient_boost.check
def three_rounds(gradient_boost: Callable) -> None:
    """Each later tree learns what all the earlier ones have left."""
    model = gradient_boost(AREAS, PRICES, 3, 1, 0.4)
    expect_model(model, 3, 7, 0.4)
    expect(model.trees[1].predict(AREAS), [-49 / 30] * 4 + [98 / 15], "What tree 2 predicts")
    expect(model.trees[2].predict(AREAS), [-397 / 150] * 2 + [397 / 225] * 3, "What tree 3 predicts")


@gradient_boost.check
def deeper(gradient_boost: Callable) -> None:
    """A tree of depth 2 can have four leaves."""
    model = gradient_boost(AREAS, PRICES, 1, 2, 1.0)
    expect_model(model, 1, 7, 1)
    expect(model.trees[0].predict(AREAS), [-6, -5, 1.5, 1.5, 8], "What tree 1 predicts")


exercises.add(
    "staged_errors",
    points=2,
    hints=(
        "This is the loop of `ensemble_predict`, with a measurement at each stage.",
        "`rmse(y, predictions)` scores the predictions so far. The first score is taken before any tree is added.",
        "Fill the predictions with the start, and begin a list with their rmse. For each tree, add the rate times "
        "its predictions, and append the new rmse. Return the list.",
    ),
)

trees_to_keep = exercises.add(
    "trees_to_keep",
    points=2.5,
    hints=(
        "Walk along the list, and remember the place of the lowest error so far.",
        "If the best place is `best` and you are at `k`, then `k - best` errors in a row have failed to beat it.",
        "Begin with place 0 as the best. At each place, make it the best if its error is strictly lower. Then "
        "leave the loop if you are `patience` places past the best. Return the best place.",
    ),
)


@trees_to_keep.check
def out_of_patience(trees_to_keep: Callable) -> None:
    """With a patience of 2, it never reads the 5 of the worked example."""
    expect(trees_to_keep([9.0, 7.0, 8.0, 6.0, 6.5, 7.0, 5.0, 5.5], 2), 3)


@trees_to_keep.check
def patient_enough(trees_to_keep: Callable) -> None:
    """With a patience of 3, it does."""
    expect(trees_to_keep([9.0, 7.0, 8.0, 6.0, 6.5, 7.0, 5.0, 5.5], 3), 6)


@trees_to_keep.check
def no_new_record(trees_to_keep: Callable) -> None:
    """An error must beat the lowest so far, and not just equal it or beat the one before."""
    expect(trees_to_keep([9.0, 4.0, 8.0, 7.0, 4.0, 3.0], 3), 1)


boost_classifier = exercises.add(
    "boost_classifier",
    points=2.5,
    allowed=("sklearn.tree", "scipy.special"),
    hints=(
        "Copy your `gradient_boost`. Only the start and the residuals change.",
        "If p is the mean of y, the start is ln(p / (1 - p)). The residuals are `y - sigmoid(scores)`.",
        "Fill the scores with the start. In each round, fit a tree to the labels minus the probabilities, append "
        "it, and add the rate times its predictions to the scores. The running total stays a score throughout.",
    ),
)


@boost_classifier.check
def first_round(boost_classifier: Callable) -> None:
    """It starts at the log of the odds, and its first tree holds labels minus probabilities."""
    model = boost_classifier(MASSES, LABELS, 1, 1, 2.0)
    expect_model(model, 1, np.log(3 / 2), 2)
    expect(model.trees[0].predict(MASSES), [-0.6] * 2 + [0.4] * 3, "What tree 1 predicts")


@boost_classifier.check
def second_round(boost_classifier: Callable) -> None:
    """The first tree moves the scores, and the second learns from the new probabilities."""
    model = boost_classifier(MASSES, LABELS, 2, 1, 2.0)
    expect_model(model, 2, np.log(3 / 2), 2)
    expect(model.trees[1].predict(MASSES), [-0.311195] * 2 + [0.230506] * 3, "What tree 2 predicts")


exercises.add(
    "step_by_hand",
    points=0.6,
    hints=(
        "The wrong rows hold 0.1 of the weight, and the right rows hold the rest.",
        "After a step α, the loss is 0.1 × exp(α) + 0.9 × exp(-α).",
        "The best step is half the natural logarithm of the odds that the stump is right. Put it into the same "
        "formula as you did 0.5. The result should be lower.",
    ),
)

exercises.add(
    "own_boosting",
    points=3.7,
    hints=(
        "Make a table with a line for each row: its target, its prediction and its residual.",
        "A leaf is the mean residual of its rows, and a prediction moves by the rate times its leaf. "
        "The squared loss is half the mean of the squared residuals.",
        "For classes, the start is ln(ones / zeros), and a residual is the label minus the probability. The tree "
        "moves the score, and the probability is 1 / (1 + exp(-score)).",
    ),
)
