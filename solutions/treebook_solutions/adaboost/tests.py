"""The hidden tests of 07_adaboost. Those of one round and of the stump search have modules of their own."""

import numpy as np
from numpy.random import Generator

from treebook import Stump
from treebook.authoring import HiddenTests
from treebook_solutions.extremes import (
    MANY,
    Cases,
)

from . import tests_round, tests_search

tests = HiddenTests(tests_round.tests, tests_search.tests)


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
