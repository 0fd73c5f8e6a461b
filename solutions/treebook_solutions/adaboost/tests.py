"""The hidden tests of 07_adaboost."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from treebook import Stump
from treebook.authoring import HiddenTests
from treebook.checking.expect import TOLERANCE, expect, require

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


@tests.of("weighted_error")
def some_wrong(weighted_error: Callable, rng: Generator) -> None:
    """The error is the sum of the wrong rows' weights, whichever label they have."""
    for rows, wrong in [(3, 1), (5, 2), (8, 5), (12, 4)]:
        case = predicted(rng, rows, wrong)
        expect(weighted_error(*case), reference.weighted_error(*case))


@tests.of("weighted_error")
def all_or_none_wrong(weighted_error: Callable, rng: Generator) -> None:
    """The error runs from 0, with no row wrong, to 1, with every row wrong, and is not rounded."""
    for wrong in range(5):
        case = predicted(rng, 4, wrong)
        expect(weighted_error(*case), reference.weighted_error(*case))
    expect(weighted_error(np.full(7, 1 / 7), *predicted(rng, 7, 3)[1:]), 3 / 7)
    expect(weighted_error(np.array([1.0]), np.array([1]), np.array([-1])), 1)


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
    expect(importance(0.5), 0)


@tests.of("importance")
def extreme_errors(importance: Callable, rng: Generator) -> None:
    """The formula holds for errors that are very close to 0 or to 1."""
    for small in (rng.integers(2, 10, size=2) / [1000, 10_000]).tolist():
        for error in (small, 1 - small):
            # A constant added to keep the logarithm finite shifts these by more than `expect` allows.
            wanted = reference.importance(error)
            require(abs(importance(error) - wanted) < 0.005, f"It should be about {wanted:.3f}.")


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


def cuts(X: np.ndarray) -> np.ndarray:
    """The predictions of every stump that parts the rows, a stump to a row."""
    below = np.concatenate([column <= np.unique(column)[:-1, None] for column in X.T])
    return np.where(np.concatenate([below, ~below]), 1, -1)


def require_best(stump: Any, X: np.ndarray, y: np.ndarray, weights: np.ndarray, when: str = "") -> float:
    """The stump's error. One that predicts a single label may beat every cut, and is right too."""
    require_stump(stump)
    error, least = weights @ (stump.predict(X) != y), np.min((cuts(X) != y) @ weights)
    problem = f"{when}{stump} has a weighted error of {error:.4g}, but another stump has {least:.4g}."
    require(error <= least + TOLERANCE, problem)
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
    # The first gap and the last each miss one row, and those two rows weigh nearly the same.
    X, y = np.sort(columns(rng, 3, 1), axis=0), np.array([1, -1, 1])
    for lead in (0.0001, -0.0001):
        weights = np.array([0.2 + lead, 0.6, 0.2 - lead])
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
    for centre, step in [(3, 0.1), (-7, 0.01), (0.2, 0.00001), (-0.4, 0.00001)]:
        x, order = centre + np.append(step * np.arange(1, 5), 2), rng.permutation(5)
        X, y = x[order, None], np.where(order <= rng.integers(3), 1, -1)
        weights = uneven_weights(rng, 5)
        require_best(best_stump(X, y, weights), X, y, weights)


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
    weights = np.ones(len(y)) / len(y)
    for t, (alpha, stump) in enumerate(ensemble):
        wanted = reference.importance(require_best(stump, X, y, weights, f"In round {t}, "))
        # A constant added to keep the logarithm finite shifts a large alpha by more than `expect` allows.
        require(abs(alpha - wanted) < 1e-4, f"In round {t}, alpha should be {wanted:.6g}.")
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


def expect_vote(boosted_predict: Callable, rng: Generator, alphas: np.ndarray, rows: int = 0) -> None:
    """Stump i looks at feature i. The rows hold every combination of votes, or the first `rows` of them."""
    stumps = [Stump(i, int(rng.integers(-5, 6)) + 0.5, int(rng.choice([-1, 1]))) for i in range(len(alphas))]
    sides = rng.permutation(2 ** len(alphas))[: rows or None, None] >> np.arange(len(alphas)) & 1
    X = np.array([stump.threshold for stump in stumps]) + sides
    ensemble = [(float(alpha), stump) for alpha, stump in zip(alphas, stumps, strict=True)]
    expect(boosted_predict(ensemble, X), reference.boosted_predict(ensemble, X))


def without_ties(rng: Generator, *tenths: int) -> np.ndarray:
    """An odd sum of tenths stays odd under any signs, so no total comes near 0."""
    return rng.permutation(tenths) / 10 * int(rng.integers(1, 4))


@tests.of("boosted_predict")
def weighted_vote(boosted_predict: Callable, rng: Generator) -> None:
    """Each stump's vote counts alpha times, and the result is a label."""
    for tenths in [(2, 3), (2, 3, 8), (4, 5, 6), (1, 2, 4, 6)]:
        expect_vote(boosted_predict, rng, without_ties(rng, *tenths))


@tests.of("boosted_predict")
def small_cases(boosted_predict: Callable, rng: Generator) -> None:
    """There may be one stump or one row, an alpha may be negative, and a stump may come twice."""
    for tenths, rows in [((7,), 0), ((2, 5), 1), ((-6, 2, 3), 0), ((3, -4, 2), 0)]:
        expect_vote(boosted_predict, rng, without_ties(rng, *tenths), rows)
    X, sign = np.array([[1.0], [2.0]]), int(rng.choice([-1, 1]))
    twice, once = (0.4, Stump(0, 1.5, sign)), (0.7, Stump(0, 1.5, -sign))
    expect(boosted_predict([twice, once, twice], X), [sign, -sign])


@tests.of("boosted_predict")
def ties(boosted_predict: Callable, rng: Generator) -> None:
    """A row whose votes cancel exactly gets +1, but the narrowest of wins is still a win."""
    for quarters in [(2, 2), (1, 2, 3)]:
        expect_vote(boosted_predict, rng, rng.permutation(quarters) / 4)
    expect_vote(boosted_predict, rng, rng.permutation([0.5, 0.50002]))
