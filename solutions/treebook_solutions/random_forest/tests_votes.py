"""The hidden tests of voting in 08_random_forest."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from treebook import Cut, Leaf
from treebook.authoring import HiddenTests
from treebook.checking.expect import expect, require
from treebook_solutions.extremes import (
    CLOSE_IDS,
    LOOKALIKES,
    NUMERALS,
    ODD_INTEGERS,
    Cases,
    every_ranking,
    lookalike_wins,
    narrow_wins,
)
from treebook_solutions.forest_cases import (
    WORDS,
    column,
    integers,
    winners,
    words,
)

tests = HiddenTests()


def _elections(majority_vote: Callable, rng: Generator, labels: np.ndarray) -> None:
    """Each label wins in turn, with under half of the votes if there are three, and never votes first or last."""
    for turn in range(len(labels)):
        winner, *others = np.roll(labels, turn)
        middle = rng.permutation([winner] * 3 + others[1:] * 2)
        expect(majority_vote(np.array([others[0], *middle, others[0]])), winner)


@tests.of("majority_vote")
def small_integers(majority_vote: Callable, rng: Generator) -> None:
    """The most common of the labels 0, 1, 2... wins, wherever it stands."""
    _elections(majority_vote, rng, np.arange(3))
    for votes, winner in every_ranking(rng, np.arange(3)):
        expect(majority_vote(votes), winner)


@tests.of("majority_vote")
def any_integers(majority_vote: Callable, rng: Generator) -> None:
    """Any integers can be labels, and a tie goes to one of the tied."""
    first, second, third = labels = integers(rng, 3)
    _elections(majority_vote, rng, labels[:2])
    tied = np.array([third, first, second, second, first])
    require(majority_vote(tied) in winners(tied.tolist()), "That is not one of the most common labels.")


@tests.of("majority_vote")
def strings(majority_vote: Callable, rng: Generator) -> None:
    """Strings can be labels, and a single vote wins."""
    labels = words(rng, 3)
    _elections(majority_vote, rng, labels)
    expect(majority_vote(labels[:1]), labels[0])


@tests.inputs("majority_vote")
def narrow_majorities(rng: Generator) -> Cases:
    """One vote decides, between labels that look alike, or among thousands of votes for hundreds of labels."""
    yield from (votes for votes, _ in lookalike_wins(rng))
    yield from narrow_wins(rng)


def _forest_votes(forest_predict: Callable, rng: Generator, labels: np.ndarray, ballots: list[str]) -> None:
    """Builds a tree for each ballot, whose three digits say which label it gives to each of three rows."""
    X = np.column_stack([column(rng, 3), np.sort(column(rng, 3))])
    low, middle, _ = X[:, 1].tolist()
    votes = [[labels[int(digit)].item() for digit in ballot] for ballot in ballots]
    forest = [Cut(1, low, Leaf(a), Cut(1, middle, Leaf(b), Leaf(c))) for a, b, c in votes]
    for rows in (rng.permutation([0, 1, 2, 2]), rng.integers(3, size=1)):
        got = forest_predict(forest, X[rows])
        require(isinstance(got, list) and len(got) == len(rows), "It should hold one label for each row.")
        for label, row in zip(got, rows, strict=True):
            require(label in winners(vote[row] for vote in votes), "Some row's label lost the vote.")


@tests.of("forest_predict")
def two_classes(forest_predict: Callable, rng: Generator) -> None:
    """With labels 0 and 1, each row gets the majority's label, though no single tree gives them all."""
    _forest_votes(forest_predict, rng, rng.permutation(2), ["110", "000", "011"])


@tests.of("forest_predict")
def many_classes(forest_predict: Callable, rng: Generator) -> None:
    """Any integers can be labels, equal trees all vote, and a tie goes to one of the tied."""
    _forest_votes(forest_predict, rng, integers(rng, 4), ["102", "010", "021", "213", "332"])
    _forest_votes(forest_predict, rng, rng.permutation(CLOSE_IDS), ["010", "010", "010", "100", "101", "111"])


@tests.of("forest_predict")
def word_classes(forest_predict: Callable, rng: Generator) -> None:
    """Strings of any length can be labels, and a forest can be a single tree."""
    _forest_votes(forest_predict, rng, words(rng, 3), ["112", "002", "010"])
    _forest_votes(forest_predict, rng, NUMERALS, ["012"])
    label = str(rng.choice(WORDS))
    expect(forest_predict([Leaf(label)], np.zeros((2, 1))), [label, label])


@tests.inputs("forest_predict")
def large_forests(rng: Generator) -> Cases:
    """Labels can look alike, a tree can be deep, and every one of hundreds of trees and of rows counts."""
    for classes in (LOOKALIKES, ODD_INTEGERS):
        # Each row leaves the chain at a depth of its own. The first tree has the shortest label, and is outvoted.
        labels = np.resize(rng.permutation(classes), 3 * len(classes) // 2).tolist()
        chain: Leaf | Cut = Leaf(labels[0])
        for depth, label in enumerate(labels):
            chain = Cut(0, float(depth), chain, Leaf(label))
        yield [Leaf(classes[-1].item()), chain, chain], np.arange(-1.0, len(labels) + 1)[:, None]
    a, b = rng.permutation(2).tolist()
    stump = Cut(0, 0.3, Leaf(a), Leaf(b))
    yield [*[Leaf(a)] * 130, *[Leaf(b)] * 130, stump], 0.3 + np.array([[-4e-9], [0], [4e-9]])
    yield [stump], rng.normal(size=(300, 1))
