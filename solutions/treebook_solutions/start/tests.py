"""The hidden tests of 00_start."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from treebook.authoring import HiddenTests
from treebook_solutions.extremes import (
    FINE,
    LOOKALIKES,
    NUMERALS,
    VERY_MANY,
    Cases,
    lookalike_labels,
    nearly_pure,
    require_one_curve,
)

from .exercises import require_curve

tests = HiddenTests()

BIRDS = np.array(["crow", "dove", "finch", "gull", "lark", "owl", "robin", "wren"])


@tests.inputs("share_of")
def every_label(rng: Generator) -> Cases:
    """Each label's share is its count over the number of entries."""
    # A prime total gives shares that rounding would spoil.
    total = int(rng.choice([11, 13, 17]))
    rare, middling = int(rng.integers(1, 3)), int(rng.integers(3, 5))
    birds, counts = rng.permutation(BIRDS)[:3].tolist(), [rare, middling, total - rare - middling]
    labels = rng.permutation(np.repeat(birds, counts))
    for bird in birds:
        yield labels, bird
    # Two labels are equally common, and the name of one is part of the other's.
    labels = rng.permutation(np.repeat(["owl", "owlet", "wren"], [middling, middling, 13 - 2 * middling]))
    for bird in ("owl", "owlet"):
        yield labels, bird


@tests.inputs("share_of")
def none_or_all(rng: Generator) -> Cases:
    """A label can fill none of the array, some of it, or all of it."""
    bird, other = rng.permutation(BIRDS)[:2].tolist()
    yield np.array([bird]), other
    yield np.array([bird] * 3), bird
    yield np.array([other, other, other, bird]), bird


@tests.inputs("share_of", tolerance=FINE)
def long_arrays(rng: Generator) -> Cases:
    """A label matches only itself, letter for letter, and one entry in thousands counts."""
    labels = next(lookalike_labels(rng))
    for label in [*LOOKALIKES.tolist(), "oa"]:
        yield labels, label
    # The last is longer than any entry, and begins like one.
    yield from ((rng.permutation(NUMERALS), label) for label in ("1", "1.00"))
    birds = rng.permutation(BIRDS)
    for bird in birds[:2].tolist():
        yield birds[nearly_pure(rng, VERY_MANY)], bird


@tests.of("plot_squares")
def positive_numbers(plot: Callable, rng: Generator) -> None:
    """The curve passes through the square of every x that it is given."""
    x = np.cumsum(rng.integers(1, 9, 6)) / 2
    require_curve(plot(x), x, (x * x).tolist())


@tests.of("plot_squares")
def both_signs(plot: Callable, rng: Generator) -> None:
    """The one curve is right on both sides of 0, for any number of small and large values."""
    x = np.sort(rng.choice([-1, 1], 1100) * 10 ** rng.uniform(-2, 4, 1100))
    drawing, squares = plot(x), (x * x).tolist()
    require_curve(drawing, x, squares)
    require_one_curve(drawing, lambda curve: np.allclose(curve.y, np.square(curve.x)))
