"""The exercises of 07_adaboost, from the stump search on. The earlier ones are in adaboost_round."""

from collections.abc import Callable
from typing import Any

import numpy as np

from treebook.checking.expect import expect, require
from treebook.records import Stump

from .exercises_round import exercises, require_large_and_finite

best_stump = exercises.add(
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
    _best_predicts(best_stump, [[9, 1, 4, 7, 2]], y, [0.11, 0.13, 0.17, 0.27, 0.32], y)


@best_stump.check
def second_feature(best_stump: Callable) -> None:
    """Every feature is tried."""
    y = [1, -1, 1, -1]
    _best_predicts(best_stump, [[1, 2, 3, 4], [5, 7, 6, 8], [1, 2, 4, 3]], y, [0.14, 0.2, 0.25, 0.41], y)


@best_stump.check
def heavy_row(best_stump: Callable) -> None:
    """One heavy row matters more than two light ones."""
    y, weights = [1, -1, -1, 1, -1, -1], [0.2, 0.05, 0.08, 0.43, 0.14, 0.1]
    _best_predicts(best_stump, [[1, 2, 3, 4, 5, 6]], y, weights, [1, 1, 1, 1, -1, -1])


@best_stump.check
def equal_values(best_stump: Callable) -> None:
    """No threshold can part rows that have the same value."""
    _best_predicts(best_stump, [[1, 2, 2, 3]], [1, 1, -1, -1], [0.27, 0.1, 0.4, 0.23], [1, -1, -1, -1])


def _parts_the_labels(best_stump: Callable, x: list[float], y: list[int]) -> None:
    X = np.array(x, dtype=float)[:, None]
    stump = best_stump(X, np.array(y), np.array([0.13, 0.19, 0.27, 0.41]))
    require_stump(stump)
    require(stump.predict(X).tolist() == y, "Another stump gets every row right.", seen="missed")


@best_stump.check
def outer_gaps(best_stump: Callable) -> None:
    """The best cut can be in the first gap or in the last."""
    _parts_the_labels(best_stump, [1, 2, 3, 4], [1, -1, -1, -1])
    _parts_the_labels(best_stump, [1, 2, 3, 4], [1, 1, 1, -1])


@best_stump.check
def close_values(best_stump: Callable) -> None:
    """It can cut between two values that are very close."""
    _parts_the_labels(best_stump, [0.02, 0.03712, 0.03714, 0.3], [1, 1, -1, -1])


@best_stump.check
def no_stump_helps(best_stump: Callable) -> None:
    """When all stumps are equally poor, it still returns one."""
    X, weights = np.array([[1.0], [1], [2], [2], [3], [3]]), np.array([2, 2, 1, 1, 1, 1]) / 8
    require_stump(best_stump(X, np.array([1, -1, 1, -1, 1, -1]), weights))


adaboost = exercises.add(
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


boosted_predict = exercises.add(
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


exercises.add(
    "three_round_bound",
    points=0.25,
    tolerance=0.008,
    hints=(
        "Each of the three rounds shrinks the bound by its own factor.",
        "The bound is Z0 × Z1 × Z2, and Z = 2 × sqrt(error × (1 - error)).",
        "You have Z for rounds 0 and 1. Get the third from your error for round 2, and multiply.",
    ),
)


exercises.add(
    "own_round",
    points=8.5,
    hints=(
        "Compare a stump's prediction with each label, and mark the points where the two differ.",
        "The error adds up the wrong points' weights, and alpha = ln((1 - error) / error) / 2.",
        "Multiply wrong points by exp(alpha) and right ones by exp(-alpha). Z is the sum of all six results, and "
        "each is divided by it. As a test, the wrong points then hold half of the weight.",
    ),
)
