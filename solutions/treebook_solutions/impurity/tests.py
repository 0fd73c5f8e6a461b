"""The hidden tests of 05_impurity."""

import math
from collections import Counter
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from treebook.authoring import HiddenTests
from treebook.checking.drawing import Drawing
from treebook.checking.expect import curves, require
from treebook_solutions.extremes import (
    CLOSE_IDS,
    FINE_DIFFERENCE,
    LOOKALIKES,
    NUMERALS,
    Cases,
    lookalike_labels,
    many_labels,
    nearly_pure,
    require_whole_range,
)

from .exercises import fresh, require_chord, require_dot

tests = HiddenTests()

BINARY = np.array([0, 1])
FRUIT = np.array(["apple", "cherry", "fig", "lime", "mango", "pear", "plum", "quince"])
MEASURES: dict[str, Callable[[list[float]], float]] = {
    "entropy": lambda shares: -sum(p * math.log2(p) for p in shares if p > 0),
    "gini": lambda shares: 1 - sum(p * p for p in shares),
    "misclassification": lambda shares: 1 - max(shares),
}


def impurity(labels: np.ndarray, criterion: str) -> float:
    shares = [count / len(labels) for count in Counter(labels.tolist()).values()]
    return MEASURES[criterion](shares) if shares else 0


def weighted_children(left: np.ndarray, right: np.ndarray, criterion: str) -> float:
    return sum(len(child) * impurity(child, criterion) for child in (left, right)) / (len(left) + len(right))


def led_by(rng: Generator, classes: np.ndarray) -> np.ndarray:
    """The first class is the commonest, and no two are equally common.

    The total is a prime above 10, so no share is a round number and rounding shows.
    """
    while True:
        counts = np.sort(rng.choice(np.arange(1, 13), len(classes), replace=False))[::-1]
        if counts.sum() in (11, 13, 17, 19, 23, 29, 31, 37):
            return rng.permutation(np.repeat(classes, counts))


def many_classes(rng: Generator) -> list[np.ndarray]:
    integers = np.append(-rng.integers(1, 9), rng.choice(np.arange(2, 40), 3, replace=False))
    return [led_by(rng, rng.permutation(FRUIT)[:3]), led_by(rng, integers), led_by(rng, rng.permutation(5))]


def with_ties(rng: Generator) -> list[np.ndarray]:
    """Two labels tie for commonest in the first node, and for rarest in the second."""
    few, many = rng.integers(1, 4), rng.integers(4, 8)
    return [
        rng.permutation(np.repeat(rng.permutation(FRUIT)[:3], counts))
        for counts in ((many, many, few), (many, few, few))
    ]


def children(rng: Generator, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """They differ in size, in majority and in impurity, so every criterion gains and the weights matter."""
    while True:
        left, right = led_by(rng, classes), led_by(rng, classes[::-1])
        gaps = [abs(impurity(left, criterion) - impurity(right, criterion)) for criterion in MEASURES]
        if abs(len(left) - len(right)) >= 4 and min(gaps) > 0.05:
            return left, right


@tests.inputs("misclassification_error")
@tests.inputs("gini")
def two_labels(rng: Generator) -> Cases:
    """It is right for two labels, whichever of them is the commoner."""
    yield from (led_by(rng, classes) for classes in (BINARY, BINARY[::-1], BINARY, BINARY[::-1]))


@tests.inputs("misclassification_error")
@tests.inputs("gini")
def several_labels(rng: Generator) -> Cases:
    """Every label counts, whether the labels are words or integers."""
    yield from many_classes(rng)


@tests.inputs("misclassification_error")
@tests.inputs("gini")
def even_and_pure(rng: Generator) -> Cases:
    """Labels may be equally common, and a node may be pure or have a single row."""
    fruit = rng.permutation(FRUIT)
    for classes, each in ((2, 1), (2, 3), (rng.integers(3, 7), 2), (1, 1), (1, rng.integers(2, 9))):
        yield np.tile(fruit[:classes], each)
    yield from with_ties(rng)


@tests.inputs("misclassification_error")
@tests.inputs("gini")
def down_to_nothing(rng: Generator) -> Cases:
    """An empty node has impurity 0, unlike a mixed one."""
    yield from (BINARY[:0], FRUIT[:0], led_by(rng, BINARY), led_by(rng, rng.permutation(3)))


@tests.inputs("misclassification_error", tolerance=FINE_DIFFERENCE)
@tests.inputs("gini", tolerance=FINE_DIFFERENCE)
def large_nodes(rng: Generator) -> Cases:
    """Labels that look alike stay apart, and every row counts among thousands, with hundreds of labels."""
    # Each of these lookalikes is the commonest once, so that joining it to a twin changes the error.
    for winner in (0, 5, 7, 8, 10):
        yield np.append(LOOKALIKES, [LOOKALIKES[winner]] * 3)
    yield from [*lookalike_labels(rng), nearly_pure(rng), many_labels(rng)]


@tests.inputs("node_impurity")
def entropy_by_name(rng: Generator) -> Cases:
    """The criterion "entropy" gives the entropy of the labels' counts, in bits, also when counts tie."""
    for labels in (led_by(rng, BINARY), *many_classes(rng), *with_ties(rng)):
        yield labels, fresh("entropy")


@tests.inputs("node_impurity")
def others_by_name(rng: Generator) -> Cases:
    """The criteria "gini" and "misclassification" each give their own measure, also when counts tie."""
    for labels in (*many_classes(rng)[:2], *with_ties(rng)):
        for criterion in ("gini", "misclassification"):
            yield labels, fresh(criterion)


@tests.inputs("node_impurity")
def small_nodes(rng: Generator) -> Cases:
    """By all three criteria, an empty node and a pure one have impurity 0, and a mixed one does not."""
    labels = led_by(rng, BINARY)
    for node in (labels[:0], labels[:1], labels):
        for criterion in MEASURES:
            yield node, fresh(criterion)


@tests.inputs("node_impurity", tolerance=FINE_DIFFERENCE)
def large_nodes_by_name(rng: Generator) -> Cases:
    """By all three criteria, every label and every row counts, also among thousands."""
    for labels in (*lookalike_labels(rng), nearly_pure(rng), many_labels(rng)):
        yield from ((labels, fresh(criterion)) for criterion in MEASURES)


def require_curve(plot: Callable, criterion: str) -> None:
    right = [
        curve
        for curve in curves(plot(), at_least=20)
        if np.allclose(curve.y, [MEASURES[criterion]([p, 1 - p]) for p in curve.x], atol=1e-3)
    ]
    require(right, "No curve has the right height at all of its points.")
    require_whole_range(right)


@tests.of("plot_impurity_curves")
def entropy_curve(plot: Callable, rng: Generator) -> None:
    """One curve is the entropy in bits, all the way from share 0 to share 1."""
    require_curve(plot, "entropy")


@tests.of("plot_impurity_curves")
def gini_curve(plot: Callable, rng: Generator) -> None:
    """One curve is the Gini impurity, all the way from share 0 to share 1."""
    require_curve(plot, "gini")


@tests.of("plot_impurity_curves")
def error_curve(plot: Callable, rng: Generator) -> None:
    """One curve is the misclassification error, all the way from share 0 to share 1."""
    require_curve(plot, "misclassification")


@tests.inputs("split_gain")
def two_class_splits(rng: Generator) -> Cases:
    """By each criterion, the gain is the parent's impurity less the size-weighted children's."""
    for criterion in MEASURES:
        yield *children(rng, BINARY), criterion


@tests.inputs("split_gain")
def many_class_splits(rng: Generator) -> Cases:
    """There can be many labels, and they can be words."""
    for criterion in MEASURES:
        yield *children(rng, rng.permutation(FRUIT)[:3]), criterion


@tests.inputs("split_gain")
def pure_children(rng: Generator) -> Cases:
    """Splitting off a few rows of the majority gains in Gini but not in error; pure children gain it all."""
    mixed, few = led_by(rng, BINARY), np.zeros(rng.integers(1, 6), dtype=int)
    for criterion in ("gini", "misclassification"):
        for left, right in ((mixed, few), (few + 1, np.zeros_like(mixed))):
            yield left, right, criterion


@tests.inputs("split_gain")
def like_and_unlike_children(rng: Generator) -> Cases:
    """Children may be equal in size or in mix, share a majority or a tie, or hold different labels."""
    mixed, (tied, other) = led_by(rng, BINARY), with_ties(rng)
    yield from (
        (mixed, 1 - mixed, "gini"),
        (mixed, mixed.copy(), "entropy"),
        (mixed, np.tile(mixed, 2), "gini"),
        (mixed, np.append(mixed, [0] * 9), "entropy"),
        (tied, other, "misclassification"),
        (np.array(["fig", "fig", "pea"]), np.array(["pear", "peach", "fig", "pear"]), "gini"),
    )


@tests.inputs("split_gain")
def empty_children(rng: Generator) -> Cases:
    """The gain is 0 when either child is empty, but not when it has one row."""
    labels = led_by(rng, BINARY)
    yield labels, labels[:0], "misclassification"
    yield labels[:0], labels, "entropy"
    for one in (BINARY[:1], BINARY[1:]):
        yield labels, one, "gini"


@tests.inputs("split_gain", tolerance=FINE_DIFFERENCE)
def large_splits(rng: Generator) -> Cases:
    """The slightest gain counts, and so does a child of one row beside thousands."""
    yield LOOKALIKES[[0, 0, 1, 5]].astype(str), rng.permutation(LOOKALIKES), "gini"
    for twins in (NUMERALS, CLOSE_IDS, np.array([-2, 0, 2])):
        yield twins[[0, 2]], twins[[1, 1, 1, 0, 2]], "entropy"
    half = int(rng.integers(150, 200))
    for criterion in MEASURES:
        yield np.repeat(BINARY, [half + 1, half]), np.repeat(BINARY, [half, half + 1]), criterion
        yield nearly_pure(rng), BINARY[1:], criterion
    yield many_labels(rng, 330), many_labels(rng), "entropy"
    yield BINARY[1:], nearly_pure(rng, 1300), "entropy"


def require_nothing_else(drawing: Drawing, left: np.ndarray, right: np.ndarray, criterion: str) -> None:
    """Guides may be added, and points on the impurity curves or the axis, but no rival to the chord or its dot."""
    ends = sorted((child.mean(), impurity(child, criterion)) for child in (left, right))
    dot = np.append(left, right).mean(), weighted_children(left, right, criterion)
    for series in curves(drawing, at_least=1):
        points = list(zip(series.x, series.y, strict=True))
        if series.style == "points" or len(points) == 1:
            for x, y in points:
                heights = [0, *(measure([x, 1 - x]) for measure in MEASURES.values())]
                is_known = (
                    math.dist((x, y), dot) < 0.002 or min(abs(y - height) for height in heights) < 0.002
                )
                require(is_known, f"It has a second dot, at ({x:.3f}, {y:.3f}).")
        elif len(points) == 2 and np.allclose(series.x, [x for x, _ in ends]) and series.y[0] != series.y[1]:
            require(np.allclose(points, ends, atol=0.001), "It has a second chord.")


@tests.of("plot_split_chord")
def chords(plot: Callable, rng: Generator) -> None:
    """The chord joins the children's points, by whichever criterion is named."""
    for criterion, classes in (("gini", BINARY), ("misclassification", BINARY[::-1])):
        pair = children(rng, classes)
        require_chord(plot(*pair, criterion), *((child.mean(), impurity(child, criterion)) for child in pair))


@tests.of("plot_split_chord")
def dots(plot: Callable, rng: Generator) -> None:
    """The one dot is at the parent's share and the weighted children's impurity, whichever child is larger."""
    larger, smaller = sorted(children(rng, BINARY), key=len, reverse=True)
    for left, right, criterion in ((larger, smaller, "entropy"), (smaller, np.tile(larger, 100), "gini")):
        # Sorted, so that no first part of a child has the share of the whole.
        drawing = plot(left, np.sort(right), criterion)
        require_dot(drawing, (np.append(left, right).mean(), weighted_children(left, right, criterion)))
        require_nothing_else(drawing, left, right, criterion)


@tests.of("plot_split_chord")
def special_chords(plot: Callable, rng: Generator) -> None:
    """The chord and its dot are right when a child is pure, the chord is level, or nothing is gained."""
    mixed = led_by(rng, BINARY)
    for left, right, criterion in (
        (mixed, np.zeros(3, dtype=int), "misclassification"),
        (mixed, 1 - mixed, "entropy"),
    ):
        drawing = plot(left, right, criterion)
        require_chord(drawing, *((child.mean(), impurity(child, criterion)) for child in (left, right)))
        require_dot(drawing, (np.append(left, right).mean(), weighted_children(left, right, criterion)))
