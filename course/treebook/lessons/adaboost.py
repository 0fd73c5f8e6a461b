"""The exercises of 07_adaboost."""

from collections.abc import Callable
from typing import Any

import numpy as np

from treebook.checking.expect import curves, expect, is_number, require, require_labels
from treebook.exercises import Hints, Lesson
from treebook.records import Stump

lesson = Lesson("07_adaboost", "AdaBoost: can weak rules make a strong one?")

lesson.add(
    "choice",
    "weak_learner_rule",
    points=1,
    entries=tuple("abcd"),
    hints=(
        "A rule is worth having if it beats what you could do without looking at the point at all.",
        "Guessing at random gets each point wrong with some probability p. Its expected error is p × the total weight.",
        "Work out the weighted error that you expect from tossing a fair coin for each point. Then ask which "
        "option separates the rules that beat the coin from those that do not.",
    ),
)
lesson.add(
    "choice",
    "poor_stumps",
    points=1,
    entries=tuple("abcd"),
    hints=(
        "Would you ignore an adviser who is wrong nine times in ten, or is there a use for them?",
        "alpha = ln((1 - error) / error) / 2, and a stump's vote is multiplied by its alpha.",
        "Work out the odds (1 - error) / error for both stumps, and then their logarithms.",
    ),
)


def _number_hints(weights: str) -> Hints:
    return (
        f"The error adds up weights, not points. {weights}",
        "error = the wrong points' total weight, and alpha = ln((1 - error) / error) / 2. Where Z is asked "
        "for, it is the sum of all ten weights after they have been multiplied.",
        "List the circles on the hatched side and the squares on the plain side, and add their weights. Take "
        "half the natural logarithm of the odds. For Z, fill in a table like the example's.",
    )


def _weight_hints(groups: str) -> Hints:
    return (
        "Points that this round's stump gets wrong gain weight, and the others lose it.",
        "new weight = old weight × exp(alpha) / Z for a wrong point, and old weight × exp(-alpha) / Z for a right one.",
        f"{groups} Multiply, and divide by Z. As a test, the ten new weights should add up to 1.",
    )


# The tolerances grow with the rounds, because three-decimal rounding in one round is carried into the next.
_NUMBERS, _LETTERS = ("error", "alpha", "Z"), tuple("ABCDEFGHIJ")
for _name, _points, _entries, _tolerance, _hints in [
    ("round_0_numbers", 2, _NUMBERS, 0.004, _number_hints("The ten points share a weight of 1 equally.")),
    (
        "round_0_weights",
        1,
        _LETTERS,
        0.002,
        _weight_hints("Calculate once for a wrong point and once for a right one."),
    ),
    ("round_1_numbers", 2, _NUMBERS, 0.007, _number_hints("Use the weights that round 0 ended with.")),
    (
        "round_1_weights",
        2,
        _LETTERS,
        0.002,
        _weight_hints("Group the points by old weight, and by right or wrong."),
    ),
    ("round_2_numbers", 1, _NUMBERS[:2], 0.008, _number_hints("Use the weights that round 1 ended with.")),
]:
    lesson.add("table", _name, points=_points, entries=_entries, tolerance=_tolerance, hints=_hints)

weighted_error = lesson.add(
    "function",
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
def none_wrong(weighted_error: Callable) -> None:
    """Perfect predictions have no error."""
    expect(weighted_error(*_four_rows(1, 1, -1, -1)), 0)


importance = lesson.add(
    "function",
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


def require_large_and_finite(alpha: Any) -> None:
    require(is_number(alpha) and 5 <= alpha <= 500, "A perfect stump's alpha should be from 5 to 500.", alpha)


@importance.check
def perfect_stump(importance: Callable) -> None:
    """An error of 0 earns a large but finite say."""
    require_large_and_finite(importance(0.0))


update_weights = lesson.add(
    "function",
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


best_stump = lesson.add(
    "function",
    "best_stump",
    points=4,
    hints=(
        "Try every stump that there is, and keep the one that your `weighted_error` likes best.",
        "A candidate is a feature, a threshold between two neighbouring values of it, and a sign of +1 or -1.",
        "Write three nested loops: features, thresholds, signs. In the innermost, build the `Stump`, call its "
        "`predict`, and measure the error. If that beats the least so far, remember both the error and the "
        "stump. Return the stump after the loops.",
    ),
)


def require_stump(stump: Any, what: str = "The result") -> None:
    require(isinstance(stump, Stump), f"{what} should be a Stump.", seen=f"{what}: {type(stump).__name__}")
    require(stump.sign in (-1, 1), "A stump's sign should be +1 or -1.", seen="sign")


def _best_predicts(best_stump: Callable, columns: list, y: list, weights: list, wanted: list) -> None:
    X = np.array(columns, dtype=float).T
    stump = best_stump(X, np.array(y), np.array(weights))
    require_stump(stump)
    expect(stump.predict(X), wanted, "What that stump predicts")


@best_stump.check
def positive_on_the_left(best_stump: Callable) -> None:
    """It finds a perfect cut."""
    y = [1, 1, -1, -1]
    _best_predicts(best_stump, [[1, 2, 3, 4]], y, [0.1, 0.2, 0.3, 0.4], y)


@best_stump.check
def positive_on_the_right(best_stump: Callable) -> None:
    """The positive side can be the upper one, and the rows can come in any order."""
    y = [1, -1, -1, 1, -1]
    _best_predicts(best_stump, [[0.9, 0.1, 0.4, 0.7, 0.2]], y, [0.11, 0.13, 0.17, 0.27, 0.32], y)


@best_stump.check
def second_feature(best_stump: Callable) -> None:
    """Every feature is tried."""
    y = [1, -1, 1, -1]
    _best_predicts(best_stump, [[1, 2, 3, 4], [5, 7, 6, 8], [1, 2, 4, 3]], y, [0.14, 0.2, 0.25, 0.41], y)


@best_stump.check
def heavy_row(best_stump: Callable) -> None:
    """One heavy row matters more than two light ones."""
    weights = [0.24, 0.05, 0.08, 0.43, 0.2]
    _best_predicts(best_stump, [[1, 2, 3, 4, 5]], [1, -1, -1, 1, -1], weights, [1, 1, 1, 1, -1])


@best_stump.check
def equal_values(best_stump: Callable) -> None:
    """No threshold can part rows that have the same value."""
    _best_predicts(best_stump, [[1, 2, 2, 3]], [1, 1, -1, -1], [0.27, 0.1, 0.4, 0.23], [1, -1, -1, -1])


adaboost = lesson.add(
    "function",
    "adaboost",
    points=4,
    hints=(
        "You have written every step already. The loop only has to pass the weights from round to round.",
        "Each round goes: weights → stump → predictions → error → alpha → new weights. They start at 1/N each.",
        "Before the loop, make the equal weights and an empty list. Inside it, call your four functions in "
        "turn and append the pair. `update_weights` returns two things: keep the first as the new weights.",
    ),
)

_SEVEN_ROWS = np.array([[1, 6], [2, 3], [3, 4], [4, 2], [5, 1], [6, 5], [7, 7]], dtype=float)
_SEVEN_LABELS = np.array([1, 1, -1, 1, 1, 1, -1])


def require_pairs(ensemble: Any, fewest: int, most: int) -> None:
    is_pairs = isinstance(ensemble, list) and all(
        isinstance(pair, list) and len(pair) == 2 for pair in ensemble
    )
    require(is_pairs, "That is not a list of pairs (alpha, stump).", seen="not pairs")
    count = len(ensemble)
    require(fewest <= count <= most, f"The list's length is {count}, but rounds is {most}.", seen=count)
    for _, stump in ensemble:
        require_stump(stump, "The second of each pair")


@adaboost.check
def first_round(adaboost: Callable) -> None:
    """The first round weighs all rows equally."""
    ensemble = adaboost(_SEVEN_ROWS, _SEVEN_LABELS, 1)
    require_pairs(ensemble, 1, 1)
    expect(ensemble[0][0], 0.895880, "Its alpha")


@adaboost.check
def later_rounds(adaboost: Callable) -> None:
    """Each later round chooses and scores its stump with the weights that the last one left."""
    ensemble = adaboost(_SEVEN_ROWS, _SEVEN_LABELS, 3)
    require_pairs(ensemble, 3, 3)
    expect([alpha for alpha, _ in ensemble], [0.895880, 0.804719, 0.693147], "The list of alphas")
    expect(ensemble[2][1].predict(_SEVEN_ROWS), [1, -1, -1, -1, -1, 1, 1], "What the last stump predicts")


@adaboost.check
def all_rounds(adaboost: Callable) -> None:
    """It runs every round, even when the vote is already right."""
    require_pairs(adaboost(_SEVEN_ROWS, _SEVEN_LABELS, 5), 5, 5)


@adaboost.check
def separable(adaboost: Callable) -> None:
    """A stump that gets every row right is kept, with a finite alpha."""
    ensemble = adaboost(np.array([[1.0], [2.0], [3.0]]), np.array([1, 1, -1]), 2)
    require_pairs(ensemble, 1, 2)
    require_large_and_finite(ensemble[0][0])


boosted_predict = lesson.add(
    "function",
    "boosted_predict",
    points=2,
    hints=(
        "Keep a running total for each row. Every stump pushes it up or down by its own alpha.",
        "total = the sum over the stumps of alpha × prediction. The label is +1 if the total is 0 or more, else -1.",
        "Start from `np.zeros`, with one entry for each row. For each pair, add the stump's predictions times "
        "its alpha. After the loop, turn the totals into labels.",
    ),
)


def _vote_is(boosted_predict: Callable, alphas: tuple[float, ...], wanted: list[int]) -> None:
    stumps = [Stump(0, 1.5, 1), Stump(0, 2.5, -1), Stump(0, 3.5, 1)]
    expect(boosted_predict(list(zip(alphas, stumps, strict=True)), np.array([[1.0], [2], [3], [4]])), wanted)


@boosted_predict.check
def majority(boosted_predict: Callable) -> None:
    """Two stumps outvote one of about their own importance."""
    _vote_is(boosted_predict, (0.6, 0.7, 0.8), [1, -1, 1, -1])


@boosted_predict.check
def strong_voice(boosted_predict: Callable) -> None:
    """One important stump outvotes two unimportant ones."""
    _vote_is(boosted_predict, (0.5, 1.2, 0.3), [-1, -1, 1, 1])


@boosted_predict.check
def tie(boosted_predict: Callable) -> None:
    """An exact tie goes to +1."""
    _vote_is(boosted_predict, (0.25, 0.5, 0.25), [1, -1, 1, 1])


lesson.add(
    "number",
    "three_round_bound",
    points=1,
    tolerance=0.008,
    hints=(
        "Each of the three rounds shrinks the bound by its own factor.",
        "The bound is Z0 × Z1 × Z2, and Z = 2 × sqrt(error × (1 - error)).",
        "You have Z for rounds 0 and 1. Get the third from your error for round 2, and multiply.",
    ),
)

plot_error_bound = lesson.add(
    "plot",
    "plot_error_bound",
    points=2,
    hints=(
        "The height after each round is the height before it, times that round's Z.",
        "Z = 2 × sqrt(error × (1 - error)). After n rounds, the bound is the product of the first n of them.",
        "Turn the errors into Z's, and those into running products. Make x values from 1 to the number of "
        "rounds. Give both to `ax.plot`, and label the axes.",
    ),
)


def expect_heights(drawing: Any, heights: Any) -> None:
    """Some curve has these heights at x = 1, 2, 3, ..."""
    drawn = curves(drawing, at_least=len(heights))
    require(drawn, "It has no curve with a point for each round.", seen="no curve")
    found = [[[x, y] for x, y in zip(each.x, each.y, strict=True) if (x, y) != (0, 1)] for each in drawn]
    wanted = np.column_stack([np.arange(1, len(heights) + 1), heights])
    if not any(np.shape(each) == wanted.shape and np.allclose(each, wanted, atol=1e-5) for each in found):
        expect(found[0], wanted, "Its list of points")


@plot_error_bound.check
def running_product(plot: Callable) -> None:
    """After each round, the height is the product of the Z's so far."""
    expect_heights(plot(np.array([0.2, 0.1, 0.36])), [0.8, 0.48, 0.4608])


@plot_error_bound.check
def labelled(plot: Callable) -> None:
    """Both axes are labelled."""
    require_labels(plot(np.array([0.2, 0.2, 0.2])))
