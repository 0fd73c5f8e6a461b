"""The hidden tests of 03_conditional_entropy."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from treebook.authoring import HiddenTests
from treebook.checking.expect import expect, require
from treebook_solutions.extremes import (
    FAINT_TARGET,
    FINE_DIFFERENCE,
    LOOKALIKES,
    MANY,
    ODD_INTEGERS,
    Cases,
    close_rivals,
    many_labels,
    nearly_pure,
    twin_columns,
)

tests = HiddenTests()

Columns = tuple[np.ndarray, np.ndarray]

BINARY = np.array([0, 1])
BIRDS = np.array(["crow", "finch", "gull", "heron", "owl", "robin", "swift", "wren"])
PLACES = np.array(["coast", "farm", "marsh", "moor", "park", "wood"])
NAMES = ["beak", "call", "diet", "eggs", "flight", "nest", "plumage", "tail"]


def joint_bits(*columns: np.ndarray) -> float:
    """The entropy of whole rows. The chain rule makes every answer of it, far faster than scipy would."""
    counts = Counter(zip(*(column.tolist() for column in columns), strict=True))
    return sum(count / counts.total() * math.log2(counts.total() / count) for count in counts.values())


def bits_left(y: np.ndarray, x: np.ndarray) -> float:
    return joint_bits(y, x) - joint_bits(x)


def bits_gained(y: np.ndarray, x: np.ndarray) -> float:
    return joint_bits(y) - bits_left(y, x)


def related(rng: Generator, labels: np.ndarray, values: np.ndarray) -> Columns:
    """Every group has every label. Groups differ in size and entropy, and y differs from x in entropy."""
    while True:
        counts = rng.integers(1, 7, (len(values), len(labels)))
        groups, kinds = np.divmod(
            rng.permutation(np.repeat(np.arange(counts.size), counts.ravel())), len(labels)
        )
        y, x = labels[kinds], values[groups]
        entropies = sorted(joint_bits(y[x == value]) for value in values)
        if (
            len(set(counts.sum(axis=1))) == len(values)
            and min(np.diff(entropies)) > 0.01
            and abs(joint_bits(y) - joint_bits(x)) > 0.01
        ):
            return y, x


def tied(rng: Generator, labels: np.ndarray, values: np.ndarray) -> Columns:
    """What `related` avoids, for three labels and three values.

    Two groups have the same size and entropy, and each lacks a label. Two labels are equally common, both in the
    last group and overall.
    """
    few, many = rng.integers(1, 3), rng.integers(3, 6)
    counts = np.array([[few, 0, many], [0, few, many], [many, many, few]])
    groups, kinds = np.divmod(rng.permutation(np.repeat(np.arange(9), counts.ravel())), 3)
    return labels[kinds], np.sort(values)[groups]


def integers(rng: Generator, count: int) -> np.ndarray:
    return np.append(-rng.integers(1, 9), rng.choice(np.arange(2, 40), count - 1, replace=False))


@tests.inputs("conditional_entropy")
@tests.inputs("mutual_information")
def binary_columns(rng: Generator) -> Iterator[Columns]:
    """With columns of 0s and 1s, the two groups count in proportion to their sizes."""
    for _ in range(2):
        yield related(rng, BINARY, BINARY)
    # The groups mirror one another, so their sizes and entropies tie, and so do the labels' counts.
    y = (np.arange(7) < rng.integers(1, 4)).astype(int)
    rows = rng.permutation(14)
    yield np.append(y, 1 - y)[rows], np.repeat(BINARY, 7)[rows]


@tests.inputs("conditional_entropy")
@tests.inputs("mutual_information")
def wider_columns(rng: Generator) -> Iterator[Columns]:
    """Every group and every label counts, whether they are words or integers."""
    yield related(rng, rng.permutation(BIRDS)[:3], rng.permutation(PLACES)[:2])
    yield related(rng, integers(rng, 4), integers(rng, 3))
    yield tied(rng, rng.permutation(BIRDS)[:3], rng.permutation(PLACES)[:3])


@tests.inputs("conditional_entropy")
@tests.inputs("mutual_information")
def extreme_columns(rng: Generator) -> Iterator[Columns]:
    """A column may never vary, a group may be pure or a single row, and even one odd row tells a little."""
    y, x = related(rng, BINARY, BINARY)
    yield y[:1], x[:1]
    yield y, np.ones_like(x)
    yield np.zeros_like(y), x
    yield y, (np.arange(len(y)) == rng.integers(len(y))).astype(int)
    yield np.array([0, 1, 1]), integers(rng, 3)


@tests.inputs("conditional_entropy", tolerance=FINE_DIFFERENCE)
@tests.inputs("mutual_information", tolerance=FINE_DIFFERENCE)
def large_columns(rng: Generator) -> Iterator[Columns]:
    """Values that look alike stay apart, and every row and value counts, also among thousands of rows."""
    yield from twin_columns(rng)
    values = np.append(LOOKALIKES, [f"plot {number}" for number in range(38)])
    yield rng.choice(LOOKALIKES, 210), rng.permutation(np.resize(values, 210))
    # Joined into one string, the pairs (1, 11) and (11, 1) would be the same.
    yield rng.choice(ODD_INTEGERS, 200), rng.choice([1, 11, -1, 257], 200)
    yield many_labels(rng, 310), rng.integers(3, size=310)
    # These two are all but independent.
    yield FAINT_TARGET, close_rivals(rng)[0][1]
    # The last two rows make a mixed group of their own.
    yield np.append(rng.integers(3, size=MANY), [0, 1]), np.append(rng.integers(4, size=MANY), [9, 9])


@tests.inputs("group_entropy")
def binary_groups(rng: Generator) -> Cases:
    """With columns of 0s and 1s, each value of x gives the entropy of y in its own rows."""
    y, x = related(rng, BINARY, BINARY)
    yield from ((y, x, value) for value in (0, 1))


@tests.inputs("group_entropy")
def any_groups(rng: Generator) -> Cases:
    """The columns can hold words or any integers, and many different ones."""
    yield from ((y, x, value) for y, x in wider_columns(rng) for value in np.unique(x).tolist())


@tests.inputs("group_entropy")
def extreme_groups(rng: Generator) -> Cases:
    """A group can be a single row, or all the rows, or pure."""
    yield from ((y, x, max(x.tolist())) for y, x in extreme_columns(rng))


@tests.inputs("group_entropy", tolerance=FINE_DIFFERENCE)
def large_groups(rng: Generator) -> Cases:
    """Values that look alike stay apart, and every row counts in a group of thousands."""
    yield from ((y, x, np.unique(x)[1].item()) for y, x in twin_columns(rng))
    for classes, places in ((LOOKALIKES, [0, 5, 10, 7]), (ODD_INTEGERS, [1])):
        for value in classes[places].tolist():
            # The group holds every label, and each other value has one row, which must stay out of it.
            x = np.append([value] * (len(classes) + int(rng.integers(1, 5))), classes)
            rows = rng.permutation(len(x))
            yield np.resize(rng.permutation(classes), len(x))[rows], x[rows], value
    for y in (many_labels(rng), nearly_pure(rng)):
        yield y, (np.arange(len(y)) < 9).astype(int), 0


# Six rows of each label. Spoiling more of the first six makes a copy tell strictly less.
TARGET = np.repeat([0, 1], 6)


def spoiled_copies(rng: Generator, count: int) -> list[np.ndarray]:
    return [(np.arange(12) >= kept).astype(int) for kept in 1 + rng.choice(6, count, replace=False)]


def is_ranked(gains: Sequence[float]) -> bool:
    return all(first >= second - 1e-9 for first, second in pairwise(gains))


def require_ranking(rank_columns: Callable, rng: Generator, y: np.ndarray, arrays: list[np.ndarray]) -> None:
    """The columns are named and laid out so that no order that ignores their contents is right."""
    rows, scores = rng.permutation(len(y)), [bits_gained(y, x) for x in arrays]
    while True:
        place = dict(zip(rng.permutation(NAMES).tolist(), rng.permutation(len(arrays)), strict=False))
        lazy = [[scores[place[name]] for name in order] for order in (place, sorted(place))]
        if not any(is_ranked(gains) or is_ranked(gains[::-1]) for gains in lazy):
            break
    names = rank_columns(y[rows], {name: arrays[index][rows] for name, index in place.items()})
    complete = isinstance(names, list) and sorted(names) == sorted(place)
    require(complete, "It should be a list that holds each column's name once.")
    ranked = is_ranked([scores[place[name]] for name in names])
    require(ranked, "Some column comes before one that tells more about y.")


@tests.of("rank_columns")
def clear_order(rank_columns: Callable, rng: Generator) -> None:
    """Columns are ordered by their mutual information with y, the largest first."""
    require_ranking(rank_columns, rng, TARGET, spoiled_copies(rng, 4))
    # Three labels of unequal shares, and a column with more values than y has.
    y = np.repeat([0, 1, 2], [6, 4, 2])
    arrays = [np.arange(12) // 2, *((y == label).astype(int) for label in range(3))]
    require_ranking(rank_columns, rng, integers(rng, 3)[y], arrays)


@tests.of("rank_columns")
def useless_columns(rank_columns: Callable, rng: Generator) -> None:
    """A varied column that is unrelated to y comes after a plain one that tells a little."""
    birds, places = rng.permutation(BIRDS), rng.permutation(PLACES)
    arrays = [places[np.arange(12) % 3], *(places[x] for x in spoiled_copies(rng, 2))]
    require_ranking(rank_columns, rng, birds[TARGET], arrays)


@tests.of("rank_columns")
def ties(rank_columns: Callable, rng: Generator) -> None:
    """Tied columns all appear, a column that never varies comes last, and there may be only one column."""
    twin, other = spoiled_copies(rng, 2)
    require_ranking(rank_columns, rng, TARGET, [twin, twin, other, np.zeros(12, dtype=int)])
    name = str(rng.choice(NAMES))
    expect(rank_columns(TARGET, {name: np.ones(12, dtype=int)}), [name])


@tests.of("rank_columns")
def close_contests(rank_columns: Callable, rng: Generator) -> None:
    """The slightest lead decides, and every column and every row counts, however many there are."""
    for worse, better in close_rivals(rng):
        expect(rank_columns(FAINT_TARGET, {"gill": worse, "gill-size": better}), ["gill-size", "gill"])
        expect(rank_columns(FAINT_TARGET, {"gill": better, "gill-size": worse}), ["gill", "gill-size"])
    # Only the last of twelve varies. With more, a sort that works out each gain again and again is too slow.
    # Some have a name that y might be given in a table.
    useless = ["y", "x", "target", "label", "", *(f"trait {number}" for number in range(6))]
    columns = {name: np.zeros(12, dtype=int) for name in useless} | {"odor": np.roll(TARGET, 1)}
    names = rank_columns(TARGET, columns)
    require(sorted(names) == sorted(columns), "It should be a list that holds each column's name once.")
    require(names[0] == "odor", "Some column comes before one that tells more about y.")
    # One column copies y in the first 500 rows, and the other tells more by marking all that come later.
    y = np.append(np.arange(500) < rng.integers(2, 9), [2] * 40)
    expect(rank_columns(y, {"early": y % 2, "late": y // 2}), ["late", "early"])
