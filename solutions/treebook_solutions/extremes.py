"""The sizes and extremes that the hidden tests of several lessons share."""

from collections.abc import Callable, Iterator
from itertools import permutations
from typing import Any

import numpy as np
from numpy.random import Generator

from treebook.checking.drawing import Drawing, Series
from treebook.checking.expect import TOLERANCE, curves, require

Cases = Iterator[Any]

# Rows for an exercise that a beginner may solve in quadratic time, and for one that takes a single pass.
MANY, VERY_MANY = 2203, 5303
# The largest constant that a right answer may add or clip to, to keep a logarithm or a quotient finite.
SMOOTHING = 1e-10
# Tolerances that leave room for it: in a sum of a few terms, and in a difference of single-precision results.
FINE, FINE_DIFFERENCE = 3e-8, 2e-7

_LONG = "northern red oak, grown from an acorn in the old wood by the river, plot "
# Each is another's part, or its twin but for case, spaces or a late letter, or could pass for a gap or a number.
LOOKALIKES = np.array(
    ["oak", "Oak", "oak ", "oaks", "cork oak", _LONG + "1", _LONG + "2", "", "?", "nan", "1", "01", "11", "é"]
)
# The same for integers, which may be taken for gaps, or lose their sign or their high bits.
ODD_INTEGERS = np.array([0, 1, -1, -2, 11, 257, -255, -999])
# Twins that stay apart in mixed company, but not where a whole column is taken for numbers, or compared roughly.
NUMERALS, CLOSE_IDS = np.array(["1", "01", "1.0"]), 1_000_000 + np.arange(3)


def lookalike_labels(rng: Generator) -> Iterator[np.ndarray]:
    """A column for each kind of lookalike, no two equally often. In the last, all differ and their sum is 0."""
    for classes in (LOOKALIKES, ODD_INTEGERS, NUMERALS, CLOSE_IDS):
        yield rng.permutation(np.repeat(classes, 1 + rng.permutation(len(classes))))
    yield rng.permutation(25) - 12


def twin_columns(rng: Generator) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Related columns: numerals beside close numbers, each way round, and then pairs that are alike once joined."""
    one, other = np.divmod(np.repeat([0, 1, 4, 5, 8], 1 + rng.permutation(5)), 3)
    yield NUMERALS[one], CLOSE_IDS[other]
    yield CLOSE_IDS[one], NUMERALS[other]
    joined = [f"a{separator}a" for separator in ("", *"_- ,|:/")]
    words = np.array([*joined, *["a"] * len(joined)])
    yield words, np.roll(words, len(joined))


def many_labels(rng: Generator, rows: int = 420) -> np.ndarray:
    """Over 256 labels. Many occur once or twice, and one is far commoner.

    An answer may pass over the rows once for each label, so thousands of rows are left to `nearly_pure`.
    """
    rest = rng.integers(300, size=rows - 300) * rng.integers(2, size=rows - 300)
    return rng.permutation(np.append(np.arange(300), rest)) - 7


def nearly_pure(rng: Generator, rows: int = MANY) -> np.ndarray:
    """0s, but for a 1 near the end."""
    return (np.arange(rows) == rows - rng.integers(1, 50)).astype(int)


def every_ranking(rng: Generator, labels: np.ndarray) -> Iterator[tuple[np.ndarray, Any]]:
    """Polls of three labels with their winners: one for each order of the counts, by sorted label or by first vote."""
    labels = np.sort(labels)
    for counts in permutations((1, 2, 3)):
        yield np.append(labels, rng.permutation(np.repeat(labels, counts))), labels[np.argmax(counts)]


def lookalike_wins(rng: Generator) -> Iterator[tuple[np.ndarray, Any]]:
    """Short polls, each with its winner: a label that has one vote more than its twins."""
    for classes, places in ((LOOKALIKES, [1, 2, 6, 7, 8]), (ODD_INTEGERS, [0, 2, 5]), (NUMERALS, [1])):
        yield from ((rng.permutation(np.append(classes, winner)), winner) for winner in classes[places])


def narrow_wins(rng: Generator) -> Iterator[np.ndarray]:
    """Long polls won by one vote. The winner's votes come last in one, and first in the other."""
    lead = int(rng.integers(950, 990))
    for winner, loser, step in ((301, 302, 1), (302, 301, -1)):
        yield np.append(rng.permutation(300), np.repeat([loser, winner], [lead - 1, lead]))[::step]


# Labels with which a column can share next to no information.
FAINT_TARGET = np.repeat([1, 0], [37, 48])


def close_rivals(rng: Generator) -> list[tuple[np.ndarray, np.ndarray]]:
    """Pairs of columns, of which the second tells under 1e-6 bits more about FAINT_TARGET. The very first tells 0."""

    def marking(ones: int, zeros: int) -> np.ndarray:
        return np.append(rng.permutation(37) < ones, rng.permutation(48) < zeros).astype(int)

    return [(marking(0, 0), marking(10, 13)), (marking(2, 7), LOOKALIKES[5 + marking(10, 20)])]


def shares(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=-1, keepdims=True)


def rare_chances(rng: Generator) -> list[float]:
    """Down to under one in a billion."""
    return (rng.integers(25, 60, 3) / [1e6, 1e9, 1e11]).tolist()


def expect_logarithm(got: Any, wanted: float, rarest: float, weight: float = 1) -> None:
    """For a result that holds `weight` times the logarithm of `rarest`, which smoothing shifts."""
    slack = TOLERANCE + 1.5 * weight * SMOOTHING / rarest
    require(abs(got - wanted) <= slack, f"It should be {wanted:.6g}.")


def require_one_curve(drawing: Drawing, is_right: Callable[[Series], bool]) -> None:
    """Dots and straight guides may stand beside it."""
    for curve in curves(drawing, at_least=5):
        straight = np.interp(curve.x, [curve.x[0], curve.x[-1]], [curve.y[0], curve.y[-1]])
        is_guide = curve.style == "points" or np.allclose(curve.y, straight)
        require(is_guide or is_right(curve), "It has a second curve, which was not asked for.")


def require_whole_range(drawn: list[Series]) -> None:
    """Fifty evenly spaced points from 0 to 1 are 1/49 apart."""
    steps = [np.diff([0, *curve.x, 1]) for curve in drawn]
    whole = any(step.min() > -1e-9 and step.max() <= 0.0205 for step in steps)
    require(whole, "The curve should run from 0 to 1 through at least 50 evenly spaced points.")
