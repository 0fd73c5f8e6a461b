"""The hidden tests of the stump search in 07_adaboost, and of the loop that calls it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from treebook import Stump
from treebook.authoring import HiddenTests
from treebook.checking.expect import TOLERANCE, expect, require
from treebook_solutions.extremes import (
    SMOOTHING,
    nearly_pure,
)
from treebook_solutions.forest_cases import crowded, needles

from . import answers as reference
from .exercises import require_pairs, require_stump
from .exercises_round import require_large_and_finite
from .tests_round import predicted, uneven_weights

tests = HiddenTests()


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
    # Of the searches for a cut, only this one is told that values may lie very close together.
    for X, low in crowded(rng, (0.5, 4 * SMOOTHING)):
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
