"""The hidden tests of 11_gradient_boosting."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from treebook import Cut, Leaf
from treebook.authoring import HiddenTests
from treebook_solutions.extremes import FINE

from .answers import Ensemble

tests = HiddenTests()


def _tree(rng: Generator, depth: int) -> Leaf | Cut:
    if depth == 0:
        return Leaf(int(rng.integers(-40, 41)) / 4)
    below = _tree(rng, depth - 1), _tree(rng, int(rng.integers(depth)))
    return Cut(int(rng.integers(2)), float(rng.integers(2, 7)), *below)


def _model(rng: Generator, trees: int, depth: int = 1) -> Ensemble:
    start, rate = int(rng.integers(5, 40)) + 0.5, float(rng.choice([0.1, 0.2, 0.4, 0.8]))
    return Ensemble(start, rate, [_tree(rng, depth) for _ in range(trees)])


def _rows(rng: Generator, count: int) -> np.ndarray:
    return rng.integers(0, 10, (count, 2)).astype(float)


@tests.inputs("ensemble_predict", sizes=(2, 3, 12))
def models(rng: Generator, size: int) -> tuple[Ensemble, np.ndarray]:
    return _model(rng, size, 1 + size // 6), _rows(rng, size + 1)


def _odd_models(rng: Generator) -> Iterator[tuple[Ensemble, np.ndarray]]:
    yield _model(rng, 0), _rows(rng, 3)
    yield _model(rng, 1), _rows(rng, 1)
    # Tiny values, one tree twice, and rows on a threshold and just beside it.
    start, low, high = (rng.random(3) / 1e4).tolist()
    twice = Cut(0, 0.3, Leaf(low), Leaf(-high))
    yield Ensemble(start, 0.5, [twice, Leaf(0.0), twice]), 0.3 + np.array([[-4e-9], [0], [4e-9]])
    # The first tree takes back nearly all of a huge start.
    yield Ensemble(1.5e5 + 20 + rng.random(), 0.5, [Leaf(-3e5), _tree(rng, 1)]), _rows(rng, 3)
    yield Ensemble(-rng.random(), 1 + rng.random(), [Leaf(rng.normal()), _tree(rng, 3)]), _rows(rng, 4)
    # These trees are small, since an answer may ask each of them once for every row or every stage.
    many = [*_model(rng, 125, depth=0).trees, *_model(rng, 5).trees]
    yield Ensemble(1e4 * rng.random(), 0.003, many), _rows(rng, 5)
    yield Ensemble(rng.normal(), 0.5, [Cut(0, 4.0, Leaf(-1.0), Leaf(2.0))]), _rows(rng, 1200)


@tests.inputs("ensemble_predict", tolerance=FINE)
def any_model(rng: Generator) -> Iterator[tuple[Ensemble, np.ndarray]]:
    """There may be no trees or many, one row or many, and any start and rate."""
    yield from _odd_models(rng)


@tests.inputs("staged_errors", sizes=(2, 3, 12))
def models_and_prices(rng: Generator, size: int) -> tuple[Ensemble, np.ndarray, np.ndarray]:
    model, X = models(rng, size)
    return model, X, np.round(model.start + rng.normal(0, 5, len(X)))


@tests.inputs("staged_errors", tolerance=FINE)
def any_stages(rng: Generator) -> Iterator[tuple[Ensemble, np.ndarray, np.ndarray]]:
    """There may be no trees or many, one row or many, and any start and rate."""
    for model, X in _odd_models(rng):
        y = model.start + rng.normal(0, min(5, abs(model.start)), len(X))
        # The first case, which has no trees, may become a visible check.
        yield model, X, y if model.trees else y.round(1)


def _sales(rng: Generator, rows: int, columns: int = 3) -> tuple[np.ndarray, np.ndarray]:
    X = rng.integers(0, 40, (rows, columns)).astype(float)
    return X, np.round(X[:, 0] * X[:, -1] / 20 + rng.normal(0, 9, rows), 2)


def _classes(
    rng: Generator, rows: int, columns: int = 3, share: float = 0.3
) -> tuple[np.ndarray, np.ndarray]:
    X, prices = _sales(rng, rows, columns)
    return X, (np.argsort(np.argsort(-prices)) < max(1, int(share * rows))).astype(int)


Call = tuple[np.ndarray, np.ndarray, int, int, float]


@tests.inputs("gradient_boost")
def stumps(rng: Generator) -> Iterator[Call]:
    """Each stump is fitted to what the earlier ones have left."""
    for rows, rounds, rate in [(4, 2, 0.5), (6, 3, 0.2), (30, 8, 0.35)]:
        yield *_sales(rng, rows, 1), rounds, 1, rate


@tests.inputs("gradient_boost")
def deeper_trees(rng: Generator) -> Iterator[Call]:
    """It works with several columns, deeper trees and any rate, and on values far above or below 0."""
    for rows, rounds, depth, rate in [(8, 2, 2, 1.0), (20, 3, 3, 1.5), (60, 2, 7, 0.3), (1200, 3, 2, 0.004)]:
        X, y = _sales(rng, rows)
        yield X, y + {20: 1e5, 60: -500}.get(rows, 0), rounds, depth, rate


@tests.inputs("gradient_boost")
def every_round(rng: Generator) -> Iterator[Call]:
    """It runs just the rounds asked for: none, many, or more than a perfect fit needs."""
    yield *_sales(rng, 3), 0, 1, 0.5
    yield *_sales(rng, 1), 2, 1, 0.5
    yield *_sales(rng, 3), 3, 2, 1.0
    yield *_sales(rng, 12), 105, 1, 0.05


@tests.inputs("boost_classifier")
def stumps_for_classes(rng: Generator) -> Iterator[Call]:
    """Each stump is fitted to the labels minus the probabilities so far."""
    for rows, rounds, rate in [(5, 2, 0.5), (7, 3, 2.0), (30, 8, 0.8)]:
        yield *_classes(rng, rows, 1), rounds, 1, rate


@tests.inputs("boost_classifier")
def rare_classes(rng: Generator) -> Iterator[Call]:
    """It works with several columns and deeper trees, and either label may be rare."""
    for rows, depth, share in [(8, 2, 0.5), (20, 3, 0.9), (60, 7, 0.6), (400, 2, 0.005)]:
        yield *_classes(rng, rows, share=share), 3, depth, round(rng.uniform(0.3, 3), 2)


@tests.inputs("boost_classifier")
def every_round_for_classes(rng: Generator) -> Iterator[Call]:
    """It runs just the rounds asked for: none, many, or more than it takes to get every row right."""
    yield *_classes(rng, 3), 0, 1, 0.5
    yield *_classes(rng, 4), 4, 3, 9.0
    yield *_classes(rng, 12), 105, 1, 0.1


@tests.inputs("trees_to_keep")
def bumpy_curves(rng: Generator) -> Iterator[tuple[list[float], int]]:
    """It waits through a bump only if its patience is longer than the bump."""
    for length in (6, 9, 14, 30, 60):
        errors = np.round(90 + np.cumsum(rng.normal(-0.4, 1, length)), 2).tolist()
        for patience in (1, 2, 3, 5):
            yield errors, patience
    for patience in (2, 25):
        for bump in (patience - 1, patience):
            errors = [9.0, 8.0, *np.linspace(8.9, 8.1, bump).tolist(), round(7 * rng.random(), 2), 8.5]
            yield errors, patience
            # The bump follows the very first error.
            yield errors[1:], patience


@tests.inputs("trees_to_keep")
def equal_errors(rng: Generator) -> Iterator[tuple[list[float], int]]:
    """An equal error is no better, but one that is lower by very little is."""
    for length in (4, 6, 8, 12, 20):
        steps = np.cumsum(rng.integers(-1, 2, length))
        for unit, patience in [(1.0, 2), (1.0, 4), (1e-9, 3)]:
            yield (30 + unit * steps).tolist(), patience
    level = float(rng.integers(3, 90))
    yield [level + 1, level, level, level, level - 1], 2
    yield [level, level - 1e-9, level - 2e-9, level], 1


@tests.inputs("trees_to_keep")
def either_end(rng: Generator) -> Iterator[tuple[list[float], int]]:
    """The first error or the last may be the lowest, it may be 0 or huge, and the list may end at any time."""
    rising = np.cumsum(rng.integers(1, 9000, 400)).astype(float).tolist()
    yield rising[:1], 1
    yield rising[:4], 2
    yield [*rising[3::-1], 0.0], 1
    yield [rising[2], rising[0], rising[1]], 10
    yield rising[::-1], 3
    yield [rising[0], 0.0, rising[1], 0.0], 3
    yield [0.0, *rising[1::-1]], 4
    yield [1e20 * rising[place] for place in (2, 0, 1)], 2
    yield [*rising[1:150], rising[0]], 149
