"""The first exercises of 07_adaboost: a round of boosting, by hand and in code."""

from collections.abc import Callable
from typing import Any

import numpy as np

from treebook.authoring import Exercises
from treebook.checking.expect import expect, is_number, require

exercises = Exercises()

exercises.add(
    "weak_learner_rule",
    points=0.25,
    hints=(
        "A rule is worth having if it beats what you could do without looking at the point at all.",
        "Guessing at random gets each point wrong with some probability p. Its expected error is p × the total weight.",
        "Work out the weighted error that you expect from tossing a fair coin for each point. Then ask which "
        "option separates the rules that beat the coin from those that do not.",
    ),
)
exercises.add(
    "poor_stumps",
    points=0.25,
    hints=(
        "Would you ignore an adviser who is wrong nine times in ten, or is there a use for them?",
        "alpha = ln((1 - error) / error) / 2, and a stump's vote is multiplied by its alpha.",
        "Work out the odds (1 - error) / error for both stumps, and then their logarithms.",
    ),
)


def _number_hints(weights: str) -> tuple[str, ...]:
    return (
        f"The error adds up weights, not points. {weights}",
        "error = the wrong points' total weight, and alpha = ln((1 - error) / error) / 2. Where Z is asked "
        "for, it is the sum of all ten weights after they have been multiplied.",
        "List the circles on the hatched side and the squares on the plain side, and add their weights. Take "
        "half the natural logarithm of the odds. For Z, fill in a table like the example's.",
    )


def _weight_hints(groups: str) -> tuple[str, ...]:
    return (
        "Points that this round's stump gets wrong gain weight, and the others lose it.",
        "new weight = old weight × exp(alpha) / Z for a wrong point, and old weight × exp(-alpha) / Z for a right one.",
        f"{groups} Multiply, and divide by Z. As a test, the ten new weights should add up to 1.",
    )


# The tolerances grow with the rounds, because three-decimal rounding in one round is carried into the next.
for _name, _points, _tolerance, _hints in [
    ("round_0_numbers", 0.3, 0.004, _number_hints("The ten points share a weight of 1 equally.")),
    (
        "round_0_weights",
        0.4,
        0.002,
        _weight_hints("Calculate once for a wrong point and once for a right one."),
    ),
    ("round_1_numbers", 0.3, 0.007, _number_hints("Use the weights that round 0 ended with.")),
    (
        "round_1_weights",
        0.5,
        0.002,
        _weight_hints("Group the points by old weight, and by right or wrong."),
    ),
    ("round_2_numbers", 0.25, 0.008, _number_hints("Use the weights that round 1 ended with.")),
]:
    exercises.add(_name, points=_points, tolerance=_tolerance, hints=_hints)

weighted_error = exercises.add(
    "weighted_error",
    points=2,
    hints=(
        "Find the rows where the prediction and the label differ. Only their weights count.",
        "error = the sum of w over the wrong rows. The weights already sum to 1, so there is nothing to divide by.",
        "Start a total at 0, and add a row's weight when its prediction is not its label. Without a loop: make "
        "a mask of the wrong rows, select their weights with it, and sum.",
    ),
)


def _four_rows(*predictions: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return np.array([0.12, 0.2, 0.28, 0.4]), np.array([1, 1, -1, -1]), np.array(predictions)


@weighted_error.check
def one_wrong(weighted_error: Callable) -> None:
    """One wrong row costs its own weight."""
    expect(weighted_error(*_four_rows(1, 1, -1, 1)), 0.4)


@weighted_error.check
def several_wrong(weighted_error: Callable) -> None:
    """Mistakes in either direction add up."""
    expect(weighted_error(*_four_rows(-1, -1, 1, -1)), 0.6)


@weighted_error.check
def equal_weights(weighted_error: Callable) -> None:
    """With equal weights, it is the share of the rows that are wrong."""
    expect(weighted_error(np.full(3, 1 / 3), np.array([1, -1, 1]), np.array([-1, 1, 1])), 2 / 3)


@weighted_error.check
def none_wrong(weighted_error: Callable) -> None:
    """Perfect predictions have no error."""
    expect(weighted_error(*_four_rows(1, 1, -1, -1)), 0)


importance = exercises.add(
    "importance",
    points=2,
    hints=(
        "It is the formula that you used by hand, with one guard in front of it.",
        "alpha = ln((1 - error) / error) / 2, where ln is `np.log`.",
        "If the error is 0, replace it by a tiny number. Work out the odds, minding the brackets, and return "
        "half of their natural logarithm.",
    ),
)


@importance.check
def the_example(importance: Callable) -> None:
    """An error of 0.2 earns the say of the worked example."""
    expect(importance(0.2), 0.693147)


@importance.check
def good_stump(importance: Callable) -> None:
    """A smaller error earns a larger say."""
    expect(importance(0.08), 1.221174)


@importance.check
def large_error(importance: Callable) -> None:
    """The formula holds for large errors too."""
    expect(np.exp(2.0 * importance(0.8)), 0.25, "The odds, exp(2 × alpha),")


@importance.check
def nearly_perfect_stump(importance: Callable) -> None:
    """A very small error is not yet an error of 0."""
    alpha = importance(0.0004)
    require(abs(alpha - 3.912) < 0.005, "It should be about 3.912.", seen=alpha > 3.912)


def require_large_and_finite(alpha: Any) -> None:
    require(is_number(alpha) and 5 <= alpha <= 500, "A perfect stump's alpha should be from 5 to 500.", alpha)


@importance.check
def perfect_stump(importance: Callable) -> None:
    """An error of 0 earns a large but finite say."""
    require_large_and_finite(importance(0.0))


update_weights = exercises.add(
    "update_weights",
    points=3,
    hints=(
        "Follow the columns of the example's table: multiply every weight, add up, and divide.",
        "Each weight is multiplied by exp(-alpha × label × prediction). z is the sum of the products.",
        "Make an array of the multiplied weights. Store its sum as z before you divide. Return the divided "
        "array and z, in that order.",
    ),
)


def expect_update(result: Any, weights: Any, z: float) -> None:
    require(isinstance(result, list) and len(result) == 2, "That is not a pair (new_weights, z).")
    require(isinstance(result[0], list), "The first of the pair should be the array of new weights.")
    expect(result, [weights, z])


@update_weights.check
def five_equal_rows(update_weights: Callable) -> None:
    """It repeats the worked example."""
    result = update_weights(
        np.full(5, 0.2), np.array([1, 1, 1, -1, -1]), np.array([1, -1, 1, -1, -1]), 0.693147
    )
    expect_update(result, [0.125, 0.5, 0.125, 0.125, 0.125], 0.8)


@update_weights.check
def unequal_rows(update_weights: Callable) -> None:
    """Each new weight builds on the row's old one."""
    result = update_weights(*_four_rows(1, 1, 1, -1), 0.472231)
    expect_update(result, [0.083333, 0.138889, 0.5, 0.277778], 0.897998)


@update_weights.check
def any_alpha(update_weights: Callable) -> None:
    """The alpha that is given is the one that is used."""
    result = update_weights(*_four_rows(1, -1, -1, -1), 1.0)
    expect_update(result, [0.052682, 0.648786, 0.122925, 0.175607], 0.837960)
