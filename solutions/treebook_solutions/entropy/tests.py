"""The hidden tests of 01_entropy."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from treebook.authoring import HiddenTests
from treebook.checking.drawing import Series
from treebook.checking.expect import curves, expect, require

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


@tests.of("information_content")
def everyday_events(information_content: Callable, rng: Generator) -> None:
    """The result is log2(1/p) for likely and for unlikely events, and 0 for a certain one."""
    for p in [*(rng.choice(np.arange(1, 1000), 6, replace=False) / 1000).tolist(), 1.0]:
        expect(information_content(p), reference.information_content(p))


@tests.of("information_content")
def rare_events(information_content: Callable, rng: Generator) -> None:
    """Each time an event gets half as likely, it carries one more bit."""
    p = rng.integers(150, 450) / 1000
    for halvings in range(1, 5):
        expect(information_content(float(p / 2**halvings)), reference.information_content(p) + halvings)


@tests.of("entropy")
def coins(entropy: Callable, rng: Generator) -> None:
    """A coin's entropy is the average information of its two sides, in bits."""
    for _ in range(5):
        coin = distribution(rng, 2)
        expect(entropy(coin), reference.entropy(coin))
    expect(entropy(np.array([0.5, 0.5])), 1)


@tests.of("entropy")
def many_outcomes(entropy: Callable, rng: Generator) -> None:
    """Every outcome counts, however many there are and whether or not some are equally likely."""
    sides = rng.integers(5, 30)
    uneven = [distribution(rng, outcomes) for outcomes in (3, 4, 7, 12)]
    for probabilities in [*uneven, with_tie(rng, 5), np.full(sides, 1 / sides)]:
        expect(entropy(probabilities), reference.entropy(probabilities))


@tests.of("entropy")
def zeros(entropy: Callable, rng: Generator) -> None:
    """Outcomes of probability 0 change nothing wherever they stand, and a certain outcome has entropy 0."""
    for outcomes in (2, 3, 4, 1):
        possible = distribution(rng, outcomes)
        for padded in (np.append(0, possible), rng.permutation(np.append(possible, [0, 0]))):
            expect(entropy(padded), reference.entropy(possible))
    expect(entropy(np.array([1.0])), 0)


def _is_coin_curve(curve: Series) -> bool:
    heads = np.array(curve.x)
    if heads.min() < 0 or heads.max() > 1 + 1e-9:
        return False
    heights = [reference.entropy(np.array([p, 1 - p])) for p in heads]
    return np.allclose(curve.y, heights, atol=1e-3)


@tests.of("plot_coin_entropy")
def right_heights(plot: Callable, rng: Generator) -> None:
    """Every point of the curve has the entropy of its coin as its height."""
    require(any(map(_is_coin_curve, curves(plot(), at_least=20))), "Some point is at the wrong height.")


@tests.of("plot_coin_entropy")
def whole_range(plot: Callable, rng: Generator) -> None:
    """The coin's curve runs from probability 0 to 1 in small steps."""
    steps = [np.diff([0, *curve.x, 1]) for curve in curves(plot(), at_least=20) if _is_coin_curve(curve)]
    require(any(step.max() <= 0.051 for step in steps), "Part of the curve is missing.")


@tests.of("label_entropy")
def two_labels(label_entropy: Callable, rng: Generator) -> None:
    """Two labels behave like a coin whose bias is their share of the rows."""
    for draw in (uneven_labels, uneven_labels, uneven_labels, tied_labels):
        labels = draw(rng, np.array([0, 1]))
        expect(label_entropy(labels), reference.label_entropy(labels))


@tests.of("label_entropy")
def any_integers(label_entropy: Callable, rng: Generator) -> None:
    """Any integers can be labels, and there can be one or many of them."""
    for count in (3, 1, 2, 4, 7):
        labels = uneven_labels(rng, np.append(-rng.integers(1, 9), rng.choice(40, count - 1, replace=False)))
        expect(label_entropy(labels), reference.label_entropy(labels))
    size = rng.integers(1, 9)
    labels = tied_labels(rng, np.array([-size, size, 0]))
    expect(label_entropy(labels), reference.label_entropy(labels))


@tests.of("label_entropy")
def strings(label_entropy: Callable, rng: Generator) -> None:
    """Strings can be labels, they can be equally common, and a single row has entropy 0."""
    for labels in [
        *(uneven_labels(rng, rng.permutation(TREES)[:n]) for n in (2, 3, 6)),
        tied_labels(rng, TREES[:4]),
        rng.permutation(TREES)[:5],
        rng.choice(TREES, 1),
    ]:
        expect(label_entropy(labels), reference.label_entropy(labels))
