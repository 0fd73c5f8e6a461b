"""The hidden tests of 01_entropy."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from treebook.authoring import HiddenTests
from treebook.checking.drawing import Series
from treebook.checking.expect import curves, require
from treebook_solutions.extremes import (
    FINE,
    FINE_DIFFERENCE,
    MANY,
    Cases,
    expect_logarithm,
    lookalike_labels,
    many_labels,
    nearly_pure,
    rare_chances,
    require_one_curve,
    require_whole_range,
    shares,
)

from . import answers as reference

tests = HiddenTests()

TREES = np.array(["ash", "aspen", "beech", "birch", "fir", "larch", "pine", "yew"])


def distribution(rng: Generator, outcomes: int) -> np.ndarray:
    """Positive probabilities in whole thousandths, so that an example reads easily."""
    return (rng.multinomial(1000 - outcomes, rng.dirichlet(np.ones(outcomes))) + 1) / 1000


def uneven_labels(rng: Generator, classes: np.ndarray) -> np.ndarray:
    """Every class occurs, and no two equally often."""
    return rng.permutation(np.repeat(classes, rng.choice(np.arange(1, 10), len(classes), replace=False)))


def tied_labels(rng: Generator, classes: np.ndarray) -> np.ndarray:
    """The first two classes are equally common, and any others are commoner."""
    counts = np.append([rng.integers(2, 5)] * 2, rng.integers(5, 9, len(classes) - 2))
    return rng.permutation(np.repeat(classes, counts))


def with_tie(rng: Generator, outcomes: int) -> np.ndarray:
    """One outcome is cut into two that are equally likely."""
    first, *others = distribution(rng, outcomes - 1)
    return rng.permutation([first / 2, first / 2, *others])


@tests.inputs("information_content")
def everyday_events(rng: Generator) -> Cases:
    """The result is log2(1/p) for likely and for unlikely events, and 0 for a certain one."""
    yield from [*(rng.choice(np.arange(1, 1000), 6, replace=False) / 1000).tolist(), 1.0]


@tests.inputs("information_content", tolerance=FINE)
def nearly_certain_events(rng: Generator) -> Cases:
    """An event that is all but certain still carries a little information."""
    yield from (1 - rng.integers(2, 10, 3) / [100, 1e4, 1e7]).tolist()


@tests.of("information_content")
def rare_events(information_content: Callable, rng: Generator) -> None:
    """The formula holds for events as rare as one in a billion."""
    for p in rare_chances(rng):
        expect_logarithm(information_content(p), reference.information_content(p), p)


@tests.inputs("entropy")
def coins(rng: Generator) -> Cases:
    """A coin's entropy is the average information of its two sides, in bits."""
    for _ in range(5):
        yield distribution(rng, 2)
    yield np.array([0.5, 0.5])


@tests.inputs("entropy")
def many_outcomes(rng: Generator) -> Cases:
    """Every outcome counts, however many there are and whether or not some are equally likely."""
    sides = rng.integers(5, 30)
    uneven = [distribution(rng, outcomes) for outcomes in (3, 4, 7, 12)]
    yield from [*uneven, with_tie(rng, 5), np.full(sides, 1 / sides)]


@tests.inputs("entropy")
def zeros(rng: Generator) -> Cases:
    """Outcomes of probability 0 change nothing wherever they stand, and a certain outcome has entropy 0."""
    for outcomes in (2, 3, 4, 1):
        possible = distribution(rng, outcomes)
        yield np.append(0, possible)
        yield rng.permutation(np.append(possible, [0, 0]))
    yield np.array([1.0])


@tests.inputs("entropy", tolerance=FINE)
def rare_outcomes(rng: Generator) -> Cases:
    """An outcome adds its part even if it has one chance in a billion, or is one of thousands."""
    for p in (*rare_chances(rng)[:2], rng.integers(3, 9) / 1e9):
        yield rng.permutation([p, 1 - p])
    yield shares(rng.integers(1, 99, MANY))


def _is_coin_curve(curve: Series) -> bool:
    heads = np.array(curve.x)
    if heads.min() < 0 or heads.max() > 1 + 1e-9:
        return False
    sides = np.maximum([heads, 1 - heads], 1e-300)
    return np.allclose(curve.y, -np.sum(sides * np.log2(sides), axis=0), atol=1e-3)


@tests.of("plot_coin_entropy")
def right_heights(plot: Callable, rng: Generator) -> None:
    """Every point of the curve has the entropy of its coin as its height."""
    drawing = plot()
    require(any(map(_is_coin_curve, curves(drawing, at_least=20))), "Some point is at the wrong height.")
    require_one_curve(drawing, _is_coin_curve)


@tests.of("plot_coin_entropy")
def whole_range(plot: Callable, rng: Generator) -> None:
    """The coin's curve runs from probability 0 to 1 in small steps."""
    require_whole_range([curve for curve in curves(plot(), at_least=20) if _is_coin_curve(curve)])


@tests.inputs("label_entropy")
def two_labels(rng: Generator) -> Cases:
    """Two labels behave like a coin whose bias is their share of the rows."""
    for draw in (uneven_labels, uneven_labels, uneven_labels, tied_labels):
        yield draw(rng, np.array([0, 1]))


@tests.inputs("label_entropy")
def any_integers(rng: Generator) -> Cases:
    """Any integers can be labels, and there can be one or many of them."""
    for count in (3, 1, 2, 4, 7):
        yield uneven_labels(rng, np.append(-rng.integers(1, 9), rng.choice(40, count - 1, replace=False)))
    size = rng.integers(1, 9)
    yield tied_labels(rng, np.array([-size, size, 0]))


@tests.inputs("label_entropy")
def strings(rng: Generator) -> Cases:
    """Strings can be labels, they can be equally common, and a single row has entropy 0."""
    yield from [
        *(uneven_labels(rng, rng.permutation(TREES)[:n]) for n in (2, 3, 6)),
        tied_labels(rng, TREES[:4]),
        rng.permutation(TREES)[:5],
        rng.choice(TREES, 1),
    ]


@tests.inputs("label_entropy", tolerance=FINE_DIFFERENCE)
def large_columns(rng: Generator) -> Cases:
    """Labels that look alike stay apart, and every row counts among thousands, with hundreds of labels."""
    yield from [*lookalike_labels(rng), nearly_pure(rng), many_labels(rng)]
