"""The hidden tests of a round's error, alpha and new weights in 07_adaboost."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from treebook.authoring import HiddenTests
from treebook.checking.expect import expect
from treebook.checking.tolerances import expect_closely
from treebook_solutions.extremes import (
    FINE,
    SMOOTHING,
    VERY_MANY,
    Cases,
    expect_logarithm,
    rare_chances,
    shares,
)

from . import answers as reference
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
