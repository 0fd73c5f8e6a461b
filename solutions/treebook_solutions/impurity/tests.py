"""The hidden tests of 05_impurity."""

import math
from collections import Counter
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from treebook.authoring import HiddenTests
from treebook.checking.expect import curves, expect, require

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


def gain(left: np.ndarray, right: np.ndarray, criterion: str) -> float:
    return impurity(np.append(left, right), criterion) - weighted_children(left, right, criterion)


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


def add_measure_tests(name: str, criterion: str) -> None:
    @tests.of(name)
    def two_labels(measure: Callable, rng: Generator) -> None:
        """It is right for two labels, whichever of them is the commoner."""
        for classes in (BINARY, BINARY[::-1], BINARY, BINARY[::-1]):
            labels = led_by(rng, classes)
            expect(measure(labels), impurity(labels, criterion))

    @tests.of(name)
    def many_labels(measure: Callable, rng: Generator) -> None:
        """Every label counts, whether the labels are words or integers."""
        for labels in many_classes(rng):
            expect(measure(labels), impurity(labels, criterion))

    @tests.of(name)
    def even_and_pure(measure: Callable, rng: Generator) -> None:
        """Labels may be equally common, and a node may be pure or have a single row."""
        fruit = rng.permutation(FRUIT)
        for classes, each in ((2, 3), (rng.integers(3, 7), 2), (1, 1), (1, rng.integers(2, 9))):
            expect(measure(np.tile(fruit[:classes], each)), 1 - 1 / classes)
        for labels in with_ties(rng):
            expect(measure(labels), impurity(labels, criterion))

    @tests.of(name)
    def down_to_nothing(measure: Callable, rng: Generator) -> None:
        """An empty node has impurity 0, unlike a mixed one."""
        labels = led_by(rng, BINARY)
        for node in (labels[:0], FRUIT[:0], labels, led_by(rng, rng.permutation(3))):
            expect(measure(node), impurity(node, criterion))


add_measure_tests("misclassification_error", "misclassification")
add_measure_tests("gini", "gini")


@tests.of("node_impurity")
def entropy_by_name(node_impurity: Callable, rng: Generator) -> None:
    """The criterion "entropy" gives the entropy of the labels' counts, in bits, also when counts tie."""
    for labels in (led_by(rng, BINARY), *many_classes(rng), *with_ties(rng)):
        expect(node_impurity(labels, fresh("entropy")), impurity(labels, "entropy"))


@tests.of("node_impurity")
def others_by_name(node_impurity: Callable, rng: Generator) -> None:
    """The criteria "gini" and "misclassification" each give their own measure, also when counts tie."""
    for labels in (*many_classes(rng)[:2], *with_ties(rng)):
        for criterion in ("gini", "misclassification"):
            expect(node_impurity(labels, fresh(criterion)), impurity(labels, criterion))


@tests.of("node_impurity")
def small_nodes(node_impurity: Callable, rng: Generator) -> None:
    """By all three criteria, an empty node and a pure one have impurity 0, and a mixed one does not."""
    labels = led_by(rng, BINARY)
    for node in (labels[:0], labels[:1], labels):
        for criterion in MEASURES:
            expect(node_impurity(node, fresh(criterion)), impurity(node, criterion))


def require_curve(plot: Callable, criterion: str) -> None:
    right = [
        curve
        for curve in curves(plot(), at_least=20)
        if np.allclose(curve.y, [MEASURES[criterion]([p, 1 - p]) for p in curve.x], atol=1e-3)
    ]
    require(right, "No curve has the right height at all of its points.")
    steps = [np.diff([0, *curve.x, 1]) for curve in right]
    whole = any(step.min() > -1e-9 and step.max() <= 0.051 for step in steps)
    require(whole, "The curve should run from 0 to 1 in small steps.")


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


@tests.of("split_gain")
def two_class_splits(split_gain: Callable, rng: Generator) -> None:
    """By each criterion, the gain is the parent's impurity less the size-weighted children's."""
    for criterion in MEASURES:
        left, right = children(rng, BINARY)
        expect(split_gain(left, right, criterion), gain(left, right, criterion))


@tests.of("split_gain")
def many_class_splits(split_gain: Callable, rng: Generator) -> None:
    """There can be many labels, and they can be words."""
    for criterion in MEASURES:
        left, right = children(rng, rng.permutation(FRUIT)[:3])
        expect(split_gain(left, right, criterion), gain(left, right, criterion))


@tests.of("split_gain")
def pure_children(split_gain: Callable, rng: Generator) -> None:
    """Splitting off a few rows of the majority gains in Gini but not in error; pure children gain it all."""
    mixed, few = led_by(rng, BINARY), np.zeros(rng.integers(1, 6), dtype=int)
    for criterion in ("gini", "misclassification"):
        for left, right in ((mixed, few), (few + 1, np.zeros_like(mixed))):
            expect(split_gain(left, right, criterion), gain(left, right, criterion))


@tests.of("split_gain")
def like_and_unlike_children(split_gain: Callable, rng: Generator) -> None:
    """Children may be equal in size or in mix, share a majority or a tie, or hold different labels."""
    mixed, (tied, other) = led_by(rng, BINARY), with_ties(rng)
    for left, right, criterion in (
        (mixed, 1 - mixed, "gini"),
        (mixed, mixed.copy(), "entropy"),
        (mixed, np.tile(mixed, 2), "gini"),
        (mixed, np.append(mixed, [0] * 9), "entropy"),
        (tied, other, "misclassification"),
        (np.array(["fig", "fig", "pea"]), np.array(["pear", "peach", "fig", "pear"]), "gini"),
    ):
        expect(split_gain(left, right, criterion), gain(left, right, criterion))


@tests.of("split_gain")
def empty_children(split_gain: Callable, rng: Generator) -> None:
    """The gain is 0 when either child is empty, but not when it has one row."""
    labels = led_by(rng, BINARY)
    expect(split_gain(labels, labels[:0], "misclassification"), 0)
    expect(split_gain(labels[:0], labels, "entropy"), 0)
    for one in (BINARY[:1], BINARY[1:]):
        expect(split_gain(labels, one, "gini"), gain(labels, one, "gini"))


@tests.of("plot_split_chord")
def chords(plot: Callable, rng: Generator) -> None:
    """The chord joins the children's points, by whichever criterion is named."""
    for criterion, classes in (("gini", BINARY), ("misclassification", BINARY[::-1])):
        pair = children(rng, classes)
        require_chord(plot(*pair, criterion), *((child.mean(), impurity(child, criterion)) for child in pair))


@tests.of("plot_split_chord")
def dots(plot: Callable, rng: Generator) -> None:
    """The dot is at the parent's share and the weighted children's impurity, whichever child is larger."""
    for criterion, larger_first in (("entropy", True), ("gini", False)):
        left, right = sorted(children(rng, BINARY), key=len, reverse=larger_first)
        wanted = np.append(left, right).mean(), weighted_children(left, right, criterion)
        require_dot(plot(left, right, criterion), wanted)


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
