"""The hidden tests of 00_start."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from treebook.authoring import HiddenTests
from treebook.checking.expect import expect

from .exercises import require_curve

tests = HiddenTests()

BIRDS = np.array(["crow", "dove", "finch", "gull", "lark", "owl", "robin", "wren"])


@tests.of("share_of")
def every_label(share_of: Callable, rng: Generator) -> None:
    """Each label's share is its count over the number of entries."""
    # A prime total gives shares that rounding would spoil.
    total = int(rng.choice([11, 13, 17]))
    rare, middling = int(rng.integers(1, 3)), int(rng.integers(3, 5))
    birds, counts = rng.permutation(BIRDS)[:3].tolist(), [rare, middling, total - rare - middling]
    labels = rng.permutation(np.repeat(birds, counts))
    for bird, count in zip(birds, counts, strict=True):
        expect(share_of(labels, bird), count / total)
    # Two labels are equally common, and the name of one is part of the other's.
    labels = rng.permutation(np.repeat(["owl", "owlet", "wren"], [middling, middling, 13 - 2 * middling]))
    for bird in ("owl", "owlet"):
        expect(share_of(labels, bird), middling / 13)


@tests.of("share_of")
def none_or_all(share_of: Callable, rng: Generator) -> None:
    """A label can fill none of the array, some of it, or all of it."""
    bird, other = rng.permutation(BIRDS)[:2].tolist()
    expect(share_of(np.array([bird]), other), 0)
    expect(share_of(np.array([bird] * 3), bird), 1)
    expect(share_of(np.array([other, other, other, bird]), bird), 0.25)


@tests.of("plot_squares")
def positive_numbers(plot: Callable, rng: Generator) -> None:
    """The curve passes through the square of every x that it is given."""
    x = np.cumsum(rng.integers(1, 9, 6)) / 2
    require_curve(plot(x), x, (x * x).tolist())


@tests.of("plot_squares")
def both_signs(plot: Callable, rng: Generator) -> None:
    """The curve is right on both sides of 0."""
    x = np.linspace(-rng.integers(1, 5), rng.integers(5, 9), 21)
    require_curve(plot(x), x, (x * x).tolist())
