"""The hidden tests of 07_adaboost."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from treebook import Stump
from treebook.authoring import HiddenTests
from treebook.checking.expect import TOLERANCE, expect, require
from treebook.checking.tolerances import expect_closely
from treebook_solutions.extremes import (
    FINE,
    MANY,
    SMOOTHING,
    VERY_MANY,
    Cases,
    expect_logarithm,
    nearly_pure,
    rare_chances,
    shares,
)
from treebook_solutions.forest_cases import crowded, needles

from . import answers as reference
from .exercises import require_pairs, require_stump
from .exercises_round import expect_update, require_large_and_finite

tests = HiddenTests()


def uneven_weights(rng: Generator, rows: int) -> np.ndarray:
    """Whole thousandths, none of them an equal share."""
    while True:
        weights = (rng.multinomial(1000 - 20 * rows, rng.dirichlet(np.ones(rows))) + 20) / 1000
        if np.all(abs(weights - 1 / rows) > 0.005):
            return weights


def predicted(rng: Generator, rows: int, wrong: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Weights, labels and predictions, in which the mistakes alternate between the two labels."""
    y = np.resize(rng.permutation([-1, 1]), rows)
    order = rng.permutation(rows)
    return uneven_weights(rng, rows), y[order], np.where(np.arange(rows) < wrong, -y, y)[order]


@tests.inputs("weighted_error")
def some_wrong(rng: Generator) -> Cases:
    """The error is the sum of the wrong rows' weights, whichever label they have."""
    for rows, wrong in [(3, 1), (5, 2), (8, 5), (12, 4)]:
        yield predicted(rng, rows, wrong)


@tests.inputs("weighted_error")
def all_or_none_wrong(rng: Generator) -> Cases:
    """The error runs from 0, with no row wrong, to 1, with every row wrong, and is not rounded."""
    for wrong in range(5):
        yield predicted(rng, 4, wrong)
    yield np.full(7, 1 / 7), *predicted(rng, 7, 3)[1:]
    yield np.array([1.0]), np.array([1]), np.array([-1])


def light_and_many(rng: Generator, rows: int) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Predictions that miss only a row of tiny weight, and then many rows."""
    for light in rng.integers(2, 10, 2) / [1e6, 1e9]:
        yield np.array([0.25, light, 0.75 - light]), np.array([1, -1, -1]), np.array([1, 1, -1])
    yield shares(rng.integers(1, 10, rows)), rng.choice([-1, 1], rows), rng.choice([-1, 1], rows)


@tests.inputs("weighted_error", tolerance=3 * SMOOTHING)
def light_rows(rng: Generator) -> Cases:
    """A weight of one in a billion counts, and so does each of thousands of rows."""
    yield from light_and_many(rng, VERY_MANY)


def expect_importances(importance: Callable, rng: Generator, low: int, high: int) -> None:
    for error in (rng.choice(np.arange(low, high), 4, replace=False) / 1000).tolist():
        expect(importance(error), reference.importance(error))


@tests.of("importance")
def useful_stumps(importance: Callable, rng: Generator) -> None:
    """Alpha is half the natural logarithm of the odds of being right."""
    expect_importances(importance, rng, 60, 490)


@tests.of("importance")
def poor_stumps(importance: Callable, rng: Generator) -> None:
    """The same formula holds for an error of one half or more."""
    expect_importances(importance, rng, 510, 940)
    for error in (0.5, 0.5 + int(rng.integers(2, 10)) / 1e6, 0.5 - int(rng.integers(2, 10)) / 1e6):
        expect_closely(importance(error), reference.importance(error), FINE)


@tests.of("importance")
def extreme_errors(importance: Callable, rng: Generator) -> None:
    """The formula holds for errors that are very close to 0 or to 1."""
    for small in (int(rng.integers(2, 10)) / 1000, *rare_chances(rng)):
        for error in (small, 1 - small):
            expect_logarithm(importance(error), reference.importance(error), small, 1 / 2)


@tests.of("importance")
def nearly_perfect_stumps(importance: Callable, rng: Generator) -> None:
    """Alpha grows as the error shrinks, but stays finite at 0."""
    expect_importances(importance, rng, 60, 150)
    require_large_and_finite(importance(0.0))


def usual_rounds(rng: Generator) -> Iterator[tuple[Any, Any, Any, float]]:
    """Arguments in which alpha is the importance of the predictions, as it is in boosting."""
    for rows, wrong in [(3, 1), (6, 2), (9, 3)]:
        case = predicted(rng, rows, wrong)
        yield *case, float(reference.importance(reference.weighted_error(*case)))


@tests.of("update_weights")
def new_weights(update_weights: Callable, rng: Generator) -> None:
    """Wrong rows gain weight and right rows lose it, in proportion to what they had, and the sum is 1."""
    for case in usual_rounds(rng):
        weights, _ = update_weights(*case)
        expect(weights, reference.update_weights(*case)[0], "The array of new weights")


@tests.of("update_weights")
def normaliser(update_weights: Callable, rng: Generator) -> None:
    """z is the sum of the multiplied weights, before they are divided."""
    for case in usual_rounds(rng):
        _, z = update_weights(*case)
        expect(z, reference.update_weights(*case)[1], "z")


@tests.of("update_weights")
def any_alpha(update_weights: Callable, rng: Generator) -> None:
    """Any alpha is used as it is given, also when every prediction is right or every one is wrong."""
    for wrong, scale in [(1, 1), (2, -1), (0, 1), (4, 1), (2, 0), (1, 6)]:
        case = *predicted(rng, 4, wrong), scale * int(rng.integers(20, 200)) / 100
        expect_update(update_weights(*case), *reference.update_weights(*case))


@tests.inputs("update_weights", tolerance=3 * SMOOTHING)
def extreme_updates(rng: Generator) -> Cases:
    """Alpha can be tiny or huge, a weight can be one in a billion, and there can be over a thousand rows."""
    for alpha in (2e-6, 30.5, -120.5):
        yield *predicted(rng, 4, 2), alpha
    yield from ((*case, 0.4) for case in light_and_many(rng, 1100))


def cuts(X: np.ndarray) -> np.ndarray:
    """The predictions of every stump that parts the rows, a stump to a row."""
    below = np.concatenate([column <= np.unique(column)[:-1, None] for column in X.T])
    return np.where(np.concatenate([below, ~below]), 1, -1)


def require_best(stump: Any, X: np.ndarray, y: np.ndarray, weights: np.ndarray) -> None:
    _best_error(stump, X, y, weights, cuts(X) != y, 2 * SMOOTHING)


def _best_error(
    stump: Any,
    X: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    misses: np.ndarray,
    slack: float,
    when: str = "",
) -> float:
    """A stump that predicts a single label may beat every cut, and is right too."""
    require_stump(stump)
    error, least = weights @ (stump.predict(X) != y), np.min(misses @ weights)
    if not error <= least + slack:
        require(
            False, f"{when}{stump} has a weighted error of {error:.9g}, but another stump has {least:.9g}."
        )
    return error


def columns(rng: Generator, rows: int, features: int) -> np.ndarray:
    """Each column has a range of its own, and some are negative. Only `close_values` has gaps under 1."""
    steps = np.column_stack([rng.choice(np.arange(1, 100), rows, replace=False) for _ in range(features)])
    return 1.25 * (steps + 100 * rng.choice([-7, -4, 3, 6, 9], features, replace=False))


def planted(rng: Generator, rows: int, features: int, feature: int, below: int, sign: int) -> tuple[Any, Any]:
    """Rows that one stump, on that feature and no other, labels perfectly."""
    while True:
        X = columns(rng, rows, features)
        y = Stump(feature, np.sort(X[:, feature])[below - 1], sign).predict(X)
        if np.all(cuts(X) == y, axis=1).sum() == 1:
            return X, y


def expect_planted(best_stump: Callable, rng: Generator, cases: Sequence[tuple[int, ...]]) -> None:
    for case in cases:
        X, y = planted(rng, *case)
        weights = uneven_weights(rng, len(y))
        require_best(best_stump(X, y, weights), X, y, weights)


@tests.of("best_stump")
def every_cut(best_stump: Callable, rng: Generator) -> None:
    """It finds a perfect stump of either sign, wherever in the column the cut lies."""
    cases = [(2, 1, 0, 1, -1), *((5, 1, 0, below, sign) for below in (1, 3, 4) for sign in (1, -1))]
    expect_planted(best_stump, rng, cases)


@tests.of("best_stump")
def every_feature(best_stump: Callable, rng: Generator) -> None:
    """It looks at every feature, even when there are more features than rows."""
    expect_planted(best_stump, rng, [(6, 2, 1, 3, 1), (7, 3, 0, 4, 1), (7, 3, 1, 2, 1), (4, 5, 4, 2, 1)])


@tests.of("best_stump")
def follows_the_weights(best_stump: Callable, rng: Generator) -> None:
    """The same rows with other weights can have another best stump."""
    for pattern in ([1, -1, -1, 1, -1], [-1, -1, 1, -1, -1, 1, 1]):
        X = columns(rng, len(pattern), 1)
        y = np.array(pattern)[X[:, 0].argsort().argsort()]
        for heavy in range(len(y)):
            # The heavy row outweighs all the others, so the best stump has to get it right.
            weights = uneven_weights(rng, len(y)) * 0.4 + 0.6 * (np.arange(len(y)) == heavy)
            require_best(best_stump(X, y, weights), X, y, weights)
    # Both sides of every cut lean the same way, and the side that leans less has to give way.
    X, y = np.sort(columns(rng, 2, 1), axis=0)[[0, 1, 1]], np.array([1, 1, -1])
    for weights in (np.array([0.2, 0.7, 0.1]), np.array([0.6, 0.3, 0.1])):
        require_best(best_stump(X, y, weights), X, y, weights)
    # The first gap and the last each miss one row, and those two rows weigh nearly the same.
    X, y = np.sort(columns(rng, 3, 1), axis=0), np.array([1, -1, 1])
    for lead in (2.5e-10, -2.5e-10):
        weights = np.array([0.2 + lead, 0.6, 0.2 - lead])
        require_best(best_stump(X, y, weights), X, y, weights)
    # The first gap and the last miss only a row that weighs next to nothing, and the middle one is perfect.
    X, y = np.sort(columns(rng, 4, 1), axis=0), np.array([1, 1, -1, -1])
    weights = np.array([0.5 - 8e-9, 8e-9, 8e-9, 0.5 - 8e-9])
    require_best(best_stump(X, y, weights), X, y, weights)


@tests.of("best_stump")
def repeated_values(best_stump: Callable, rng: Generator) -> None:
    """Rows with equal values stay on the same side, a column may hold one value only, and no stump may help."""
    low, middle, high = np.sort(columns(rng, 3, 1)[:, 0])
    X, y = np.array([[low], [middle], [middle], [high]]), np.array([1, 1, -1, -1])
    for weights in (np.array([0.3, 0.1, 0.35, 0.25]), np.array([0.3, 0.35, 0.1, 0.25])):
        require_best(best_stump(X, y, weights), X, y, weights)
    for rows in (8, 12):
        X = np.column_stack([np.full(rows, low), *(rng.permutation(rows) % 3 for _ in range(2))])
        weights, y, _ = predicted(rng, rows, 0)
        require_best(best_stump(X, y, weights), X, y, weights)
    X, y, weights = *hopeless(rng), np.full(4, 0.25)
    require_best(best_stump(X, y, weights), X, y, weights)


@tests.of("best_stump")
def close_values(best_stump: Callable, rng: Generator) -> None:
    """It can cut between values that differ only in a late decimal, even beside one that is far away."""
    for X, low in crowded(rng):
        y, weights = np.where(low, 1, -1), uneven_weights(rng, 5)
        require_best(best_stump(X, y, weights), X, y, weights)


@tests.of("best_stump")
def large_tables(best_stump: Callable, rng: Generator) -> None:
    """It tries every gap among hundreds of values, and every one of dozens of columns."""
    for X, low in needles(rng, 260):
        y, weights = np.where(low, 1, -1), np.full(len(low), 1 / len(low))
        stump = best_stump(X, y, weights)
        require_stump(stump)
        require(np.all(stump.predict(X) == y), f"{stump} makes mistakes, but another stump makes none.")


def hopeless(rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """Four rows, of which every stump gets two wrong."""
    return np.repeat(columns(rng, 2, 1), 2, axis=0), np.array([1, -1, -1, 1])


def tangled(rng: Generator, rows: int, features: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows that the best stump gets mostly right, but not all."""
    while True:
        X, y = columns(rng, rows, features), rng.permutation(np.resize([-1, 1], rows))
        if 0.1 < np.min(np.mean(cuts(X) != y, axis=1)) < 0.35:
            return X, y


def expect_boosted(adaboost: Callable, X: np.ndarray, y: np.ndarray, rounds: int) -> None:
    """Follows the student's own stumps, since any of several tied ones is right."""
    ensemble = adaboost(X, y, rounds)
    require_pairs(ensemble, rounds, rounds)
    weights, misses = np.ones(len(y)) / len(y), cuts(X) != y
    for t, (alpha, stump) in enumerate(ensemble):
        error = _best_error(stump, X, y, weights, misses, TOLERANCE, f"In round {t}, ")
        wanted = reference.importance(error)
        # Smoothing shifts a large alpha by more than `expect` allows, and adds up over the rounds.
        slack = 3e-5 + 10 * SMOOTHING / error
        require(abs(alpha - wanted) < slack, f"In round {t}, alpha should be {wanted:.6g}.")
        weights, _ = reference.update_weights(weights, y, stump.predict(X), alpha)


@tests.of("adaboost")
def two_rounds(adaboost: Callable, rng: Generator) -> None:
    """The first round has equal weights, and the second follows its mistakes."""
    for rows, features in [(5, 1), (8, 2)]:
        expect_boosted(adaboost, *tangled(rng, rows, features), rounds=2)


@tests.of("adaboost")
def many_rounds(adaboost: Callable, rng: Generator) -> None:
    """In every round, the stump is a best one for the current weights and alpha is its importance."""
    # Three stumps are enough to vote a band right, and the rounds have to go on after that.
    band = np.sort(columns(rng, 6, 1), axis=0), rng.choice([-1, 1]) * np.array([1, 1, 1, -1, 1, 1])
    expect_boosted(adaboost, *tangled(rng, 9, 2), rounds=4)
    expect_boosted(adaboost, np.column_stack([band[0], band[0][[0, 5, 4, 3, 2, 1]]]), band[1], rounds=7)
    expect_boosted(adaboost, *hopeless(rng), rounds=2)


@tests.of("adaboost")
def perfect_stump(adaboost: Callable, rng: Generator) -> None:
    """Boosting goes on while the stumps make mistakes, and a stump that makes none gets a finite alpha."""
    X, y = planted(rng, 5, 2, 1, 2, -1)
    ensemble = adaboost(X, y, 3)
    require_pairs(ensemble, 1, 3)
    for alpha, stump in ensemble:
        require_large_and_finite(alpha)
        expect(stump.predict(X), y, "What a stump predicts")
    expect_boosted(adaboost, *tangled(rng, 6, 1), rounds=3)


@tests.of("adaboost")
def long_runs(adaboost: Callable, rng: Generator) -> None:
    """It runs all the rounds, however many they are and however small the errors become, on any number of rows."""
    # Each column misses one row of its own, whose weight halves in every round until that column is used.
    y = rng.permutation(np.resize([-1, 1], 18))
    expect_boosted(adaboost, y[:, None] * (1 - 2 * np.eye(18, 15)), y, rounds=15)
    expect_boosted(adaboost, np.sort(columns(rng, 3, 1), axis=0), np.array([1, -1, 1]), rounds=105)
    x = rng.integers(3, size=310)
    expect_boosted(adaboost, x[:, None] * 1.0, np.where(nearly_pure(rng, 310) != (x > 0), 1, -1), rounds=2)


def vote(rng: Generator, alphas: np.ndarray, rows: int = 0) -> tuple[list, np.ndarray]:
    """Stump i looks at feature i. The rows hold every combination of votes, or the first `rows` of them."""
    stumps = [Stump(i, int(rng.integers(-5, 6)) + 0.5, int(rng.choice([-1, 1]))) for i in range(len(alphas))]
    sides = rng.permutation(2 ** len(alphas))[: rows or None, None] >> np.arange(len(alphas)) & 1
    X = np.array([stump.threshold for stump in stumps]) + sides
    ensemble = [(float(alpha), stump) for alpha, stump in zip(alphas, stumps, strict=True)]
    return ensemble, X


def without_ties(rng: Generator, *tenths: int) -> np.ndarray:
    """An odd sum of tenths stays odd under any signs, so no total comes near 0."""
    return rng.permutation(tenths) / 10 * int(rng.integers(1, 4))


@tests.inputs("boosted_predict")
def weighted_vote(rng: Generator) -> Cases:
    """Each stump's vote counts alpha times, and the result is a label."""
    for tenths in [(2, 3), (2, 3, 8), (4, 5, 6), (1, 2, 4, 6)]:
        yield vote(rng, without_ties(rng, *tenths))


@tests.inputs("boosted_predict")
def small_cases(rng: Generator) -> Cases:
    """There may be one stump or one row, an alpha may be negative, and a stump may come twice."""
    for tenths, rows in [((7,), 0), ((2, 5), 1), ((-6, 2, 3), 0), ((3, -4, 2), 0)]:
        yield vote(rng, without_ties(rng, *tenths), rows)
    X, sign = np.array([[1.0], [2.0]]), int(rng.choice([-1, 1]))
    twice, once = (0.4, Stump(0, 1.5, sign)), (0.7, Stump(0, 1.5, -sign))
    yield [twice, once, twice], X


@tests.inputs("boosted_predict")
def ties(rng: Generator) -> Cases:
    """A row whose votes cancel exactly gets +1, but the narrowest of wins is still a win."""
    for quarters in [(2, 2), (1, 1, 2)]:
        yield vote(rng, rng.permutation(quarters) / 4)
    for alphas in ([0.5, 0.5 + 4e-9], [4e-9, 7e-9], [400, 400.5]):
        yield vote(rng, rng.permutation(alphas))


@tests.inputs("boosted_predict")
def large_votes(rng: Generator) -> Cases:
    """There can be hundreds of stumps or thousands of rows, and a row can lie on a threshold or just beside it."""
    yield [(0.5, Stump(0, 0.3, -1))], 0.3 + np.array([[-4e-9], [0], [4e-9]])
    # The light stumps outvote the heavy one only if every one of them is counted.
    ensemble, X = vote(rng, np.array([259.5 / 256, 1 / 256]))
    yield [ensemble[0], *[ensemble[1]] * 260], X
    ensemble, X = vote(rng, without_ties(rng, 4, 5, 6))
    yield ensemble, rng.choice(X, MANY)
