"""The hidden tests of 08_random_forest.

With the bounds given here and in the kit, a right answer fails one with probability under 1e-7.
"""

import math
from collections.abc import Callable
from itertools import combinations, cycle
from typing import Any

import numpy as np
from numpy.random import Generator

from treebook import Cut, Leaf
from treebook.authoring import HiddenTests
from treebook.checking.expect import expect, require
from treebook.forest_checks import (
    all_at_once,
    indices,
    leaf_labels,
    nodes,
    one_by_one,
    require_every_index,
    require_new_subsets,
    require_own_samples,
    require_varied_roots,
)
from treebook_solutions.chance import (
    require_even_spread,
    require_fair,
    require_fair_ends,
    require_own_columns,
    require_variety,
)
from treebook_solutions.extremes import (
    CLOSE_IDS,
    LOOKALIKES,
    NUMERALS,
    ODD_INTEGERS,
    Cases,
    narrow_wins,
)
from treebook_solutions.forest_cases import (
    CENTRES,
    WORDS,
    column,
    crowded,
    integers,
    needles,
    require_best,
    require_parted,
    spaced,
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
    for classes, places in (
        (LOOKALIKES, (1, 2, 6, 7, 8)),
        (ODD_INTEGERS, (2, 5)),
        (NUMERALS, (1,)),
    ):
        yield from (rng.permutation(np.append(classes, classes[place])) for place in places)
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


def _search(best_cut: Callable, X: np.ndarray, y: np.ndarray, features: list[int]) -> None:
    require_best(best_cut(X, y, np.array(features)), X, y, features)


# Labels in order of x. The best cut is the first gap, the last gap, and then inner ones. On the final
# pattern, entropy, the error rate and sides without weights would each choose another gap.
PATTERNS = ("10000", "000001", "0100101", "00100110111", "0120220", "00010201121", "000221001")
# The two best cuts are 8e-6 apart.
NEAR_TIE = "1011111110111011001101010111110001111"


@tests.of("best_cut")
def best_gap(best_cut: Callable, rng: Generator) -> None:
    """In one column, it finds the gap with the lowest weighted Gini impurity."""
    for pattern, centre in zip((*PATTERNS, NEAR_TIE, NEAR_TIE[::-1]), cycle(CENTRES)):
        order, x = rng.permutation(len(pattern)), centre + spaced(rng, len(pattern))
        _search(best_cut, x[order, None], np.array([*map(int, pattern)])[order], [0])


@tests.of("best_cut")
def best_listed_column(best_cut: Callable, rng: Generator) -> None:
    """It picks the best of the listed columns, even when one that is not listed is better."""
    for place, labels in enumerate((words(rng, 2), CLOSE_IDS[:2], NUMERALS[:2])):
        # Column 0 parts the labels perfectly, and the winner does with one row astray.
        ranks = np.tile([0, 2, 4, 6, 1, 3, 5, 7], (6, 1))
        features = (3 + rng.permutation(3)).tolist()
        ranks[0], ranks[features[place]] = range(8), [0, 1, 2, 5, 3, 4, 6, 7]
        X, order = np.column_stack([spaced(rng, 8)[rank] for rank in ranks]), rng.permutation(8)
        _search(best_cut, X[order], np.repeat(labels, 4)[order], features)


@tests.of("best_cut")
def repeated_values(best_cut: Callable, rng: Generator) -> None:
    """Equal values stay together, a cut that gains nothing counts, and only single-valued columns give None."""
    values = spaced(rng, 3)
    X = values[[[1, 0, 0], [1, 1, 0], [1, 1, 0], [1, 1, 2], [1, 1, 2], [1, 2, 2]]]
    _search(best_cut, X, np.array([0, 0, 0, 1, 1, 1]), [0, 1])
    _search(best_cut, X[1:5], np.array([0, 1, 0, 1]), [1, 2])
    _search(best_cut, X[1:5], np.array([0, 0, 1, 1]), [0, 1])
    _search(best_cut, X[2:4], np.array([0, 1]), [2])
    _search(best_cut, X[2:4], np.array([1, 1]), [2])


@tests.of("best_cut")
def close_values(best_cut: Callable, rng: Generator) -> None:
    """It can cut between values that differ only in a late decimal."""
    for X, low in crowded(rng):
        _search(best_cut, X, low.astype(int), [0])


@tests.of("best_cut")
def large_tables(best_cut: Callable, rng: Generator) -> None:
    """It tries every gap among hundreds of values and every one of dozens of columns, with any number of labels."""
    # Only the two labels that look alike are common enough to decide the cut.
    for twins in ([0, 1], [5, 6]):
        y = np.concatenate([rng.permutation(LOOKALIKES), np.repeat(LOOKALIKES[twins], 9)])
        _search(best_cut, spaced(rng, len(y))[:, None], y, [0])
    # No two rows share a label, so even the best cut leaves an impurity above 0.9.
    _search(best_cut, spaced(rng, 22)[:, None], rng.permutation(22), [0])
    for X, low in needles(rng, 260):
        require_parted(best_cut(X, low.astype(int), np.arange(X.shape[1])), X, low)


@tests.of("bootstrap_sample")
def sample_size(bootstrap_sample: Callable, rng: Generator) -> None:
    """A table of any size gives as many draws as it has rows, with repeats."""
    for n in (1, 2, int(rng.integers(5, 20)), int(rng.integers(101, 200))):
        sample = indices(bootstrap_sample(n, rng.spawn(1)[0]), n)
        require(set(sample) <= set(range(n)), "Some number is not a row of the table.")
    # Over 100 draws are all different, or all among a fifth of the rows, with probability under 1e-40.
    require(n / 5 < len(set(sample)) < n, "The number of distinct rows is not that of independent draws.")


@tests.of("bootstrap_sample")
def first_to_last(bootstrap_sample: Callable, rng: Generator) -> None:
    """From call to call the sample changes, and the first and last rows are as likely as any other."""
    n, samples = int(rng.integers(5, 8)), []

    def draw() -> list[int]:
        samples.append(indices(bootstrap_sample(n, rng.spawn(1)[0]), n))
        require(set(samples[-1]) <= set(range(n)), "Some number is not a row of the table.")
        return samples[-1]

    require_fair_ends(draw, n)
    # Some row is missed with probability 7 / e^25 < 1e-10.
    known = iter(list(samples))
    require_every_index(lambda: next(known, None) or draw(), n, least=1, most=25)
    # A sample of two rows is 00, 01 or 11. One is missing from 80 with probability 2 * 0.75^80 < 1e-9.
    problem = "A table of two rows should sometimes give both, and sometimes either one twice."
    require_variety(lambda: sum(indices(bootstrap_sample(2, rng.spawn(1)[0]), 2)), 3, 80, problem)


@tests.of("bootstrap_sample")
def even_chances(bootstrap_sample: Callable, rng: Generator) -> None:
    """A large sample holds about 63% of the rows, spread evenly over the table."""
    # By McDiarmid's inequality, the share is 0.06 away with probability under 1e-9.
    n = int(rng.integers(3000, 3100))
    sample = indices(bootstrap_sample(n, rng.spawn(1)[0]), n)
    require(abs(len(set(sample)) / n - 0.632) < 0.06, "The share of distinct rows is far from 63%.")
    require(set(sample) <= set(range(n)), "Some number is not a row of the table.")
    require_even_spread(sample, n)


@tests.of("feature_subset")
def subset_size(feature_subset: Callable, rng: Generator) -> None:
    """It picks the square root of the number of columns, rounded down, from all over the table."""
    root = int(rng.integers(20, 30))
    for n in (1, 2, 3, 4, 8, root**2 - 1, root**2):
        chosen = indices(feature_subset(n, rng.spawn(1)[0]), math.isqrt(n))
        require(set(chosen) <= set(range(n)), "Some number is not a column of the table.")
    # Twenty of 400 columns lie within a fifth of the table with probability under 1e-11.
    require(max(chosen) - min(chosen) > n / 5, "The columns are all close together.")


def _distinct_columns(feature_subset: Callable, rng: Generator, n: int) -> list[int]:
    chosen = feature_subset(n, rng.spawn(1)[0])
    require(len(set(indices(chosen, len(chosen)))) == len(chosen) > 1, "The columns should be different.")
    require(set(chosen) < set(range(n)), "It should hold some of the table's columns, but not all.")
    return chosen


@tests.of("feature_subset")
def no_repeats(feature_subset: Callable, rng: Generator) -> None:
    """A subset never holds a column twice, and changes from call to call."""
    # Draws with replacement would show a repeat in about two calls out of five.
    n = int(rng.integers(25, 30)) ** 2
    subsets = [_distinct_columns(feature_subset, rng, n) for _ in range(12)]
    require(len(set(map(frozenset, subsets))) > 1, "Every call gave the same columns.")
    require_even_spread([feature for subset in subsets for feature in subset], n)


@tests.of("feature_subset")
def any_column(feature_subset: Callable, rng: Generator) -> None:
    """Every column can be chosen, and every pair of four columns is as likely as any other."""
    # Some column is missed with probability at most 5 * 0.6^45 < 1e-9.
    require_every_index(lambda: _distinct_columns(feature_subset, rng, 5), 5, least=1, most=45)
    met = []

    def draw() -> list[tuple[int, ...]]:
        met.append(tuple(sorted(indices(_distinct_columns(feature_subset, rng, 4), 2))))
        return met[-1:]

    # Rounding halves the chances of the first column and the last.
    pairs = list(combinations(range(4), 2))
    rounded = dict.fromkeys(pairs, 0.15) | {(0, 3): 1 / 15, (1, 2): 1 / 3}
    require_fair(draw, dict.fromkeys(pairs, 1 / 6), [rounded], "The middle columns are favoured.")
    # Some pair is missed with probability at most 6 * (5/6)^125 < 1e-9.
    known = iter(list(met))
    require_variety(lambda: next(known, None) or draw()[0], 6, 125, "Some pair of columns never comes up.")


def _require_grown(tree: Any, X: np.ndarray, y: np.ndarray) -> None:
    for node, rows, labels in nodes(tree, X, y):
        pure = len(set(labels.tolist())) == 1
        if isinstance(node, Cut):
            require(not pure, "A node whose rows have one label is cut again.")
            require_best([node.feature, node.threshold], rows, labels, [node.feature])
        else:
            require(pure or (rows == rows[0]).all(), "A leaf holds mixed rows that could have been parted.")
            require(node.label in winners(labels.tolist()), "A leaf lacks its most common label.")


@tests.of("grow_tree")
def one_column_tree(grow_tree: Callable, rng: Generator) -> None:
    """On one column, each mixed node makes its best cut and each pure node is a leaf, however deep it lies."""
    x, labels = np.sort(column(rng, 8)), integers(rng, 3)
    for pattern in ([1], [0, 1], [1, 1, 0, 2, 2, 2, 0, 0], [1, 0, 1]):
        X, y = x[: len(pattern), None], labels[pattern]
        _require_grown(grow_tree(X, y, rng.spawn(1)[0]), X, y)
    # One threshold is 0, whether it is put at a value or halfway between two.
    X, y = np.array([[0.0], [1]]), labels[:2]
    for table in (X, 2 * X - 1):
        _require_grown(grow_tree(table, y, rng.spawn(1)[0]), table, y)
    # Labels that alternate are cut off one at a time.
    X, y = spaced(rng, 53)[:, None], np.resize(labels[:2], 53)
    expect(grow_tree(X, y, rng.spawn(1)[0]).predict(X), y, "The tree's prediction")


@tests.of("grow_tree")
def several_columns(grow_tree: Callable, rng: Generator) -> None:
    """On several columns, one of them useless, the tree fits every row."""
    # Any two of the four columns include one that can be cut.
    X = np.column_stack([column(rng, 15) for _ in range(4)])
    X[:, rng.integers(4)] = 1
    y = rng.permutation(np.repeat(words(rng, 5), 3))
    _require_grown(grow_tree(X, y, rng.spawn(1)[0]), X, y)


@tests.of("grow_tree")
def conflicting_rows(grow_tree: Callable, rng: Generator) -> None:
    """Equal rows with different labels end in a leaf with the most common of them."""
    X = np.repeat(column(rng, 2), [4, 3])[:, None]
    y = np.sort(words(rng, 3))[[0, 1, 1, 2, 0, 2, 2]]
    _require_grown(grow_tree(X, y, rng.spawn(1)[0]), X, y)
    # The only cut gains nothing, and is made all the same.
    X, y = X[2:6], y[[0, 1, 0, 1]]
    _require_grown(grow_tree(X, y, rng.spawn(1)[0]), X, y)


@tests.of("grow_tree")
def new_subset_each_node(grow_tree: Callable, rng: Generator) -> None:
    """The columns on offer change from node to node of one tree."""
    require_new_subsets(one_by_one(grow_tree, rng), integers(rng, 4))


@tests.of("grow_tree")
def only_some_columns(grow_tree: Callable, rng: Generator) -> None:
    """A node sees only some of the columns, however many rows it has."""
    require_varied_roots(one_by_one(grow_tree, rng), words(rng, 2), int(rng.integers(4)), copies=5)
    # Of three columns a node sees one. The worst of them is the root once in three, and 55 miss that by 2e-10.
    X, y = np.array([[0.0, 0, 0], [0, 0, 1], [1, 1, 0], [1, 1, 1]]), np.array([0, 0, 1, 1])
    trees = one_by_one(grow_tree, rng)(X, y, 55)
    require(any(tree.feature == 2 for tree in trees), "A node sees more than one of three columns.")
    # Eight of 64 columns lack the ten good ones with probability 0.23, so 80 roots agree with under 1e-9.
    X = X[:, [2] * 54 + [0] * 10]
    problem = "Of 64 columns, a node should sometimes see one of the last ten, and sometimes none."
    require_variety(lambda: grow_tree(X, y, rng.spawn(1)[0]).feature >= 54, 2, 80, problem)


@tests.of("grow_tree")
def large_tree(grow_tree: Callable, rng: Generator) -> None:
    """It parts values and labels that are nearly the same, and finds one odd row among hundreds."""
    # The rows share a few values, since each value costs a slow search a pass over them all.
    values = rng.permutation(np.append(rng.choice([0, 1, 3, 4], 519), 2))
    for x, y in (
        (1 + 4e-9 * rng.permutation(len(LOOKALIKES)), LOOKALIKES),
        (spaced(rng, 5)[values], NUMERALS[(values == 2).astype(int)]),
    ):
        expect(grow_tree(x[:, None], y, rng.spawn(1)[0]).predict(x[:, None]), y, "The tree's prediction")


@tests.of("random_forest")
def learns_the_labels(random_forest: Callable, rng: Generator) -> None:
    """It returns as many trees as were asked for, whose leaves agree with the rows that reach them."""
    # Whichever column a node is offered can part any two labels, so rules for giving up play no part.
    groups, grow = rng.permutation(np.repeat(range(3), 20)), all_at_once(random_forest, rng)
    X, y = np.column_stack([column(rng, 3)[groups] for _ in range(3)]), words(rng, 3)[groups]
    for tree in [*grow(X, y, 1), *grow(X, y, 2)]:
        # A sample of these 60 rows lacks a label with probability under 1e-10.
        require(len(leaf_labels(tree, X, y)) == 3, "Some label has no leaf.")


@tests.of("random_forest")
def own_samples(random_forest: Callable, rng: Generator) -> None:
    """Every tree has a new sample of the original rows, as large as the table and drawn with replacement."""
    require_own_samples(all_at_once(random_forest, rng), rng.permutation(3))


@tests.of("random_forest")
def not_once_per_tree(random_forest: Callable, rng: Generator) -> None:
    """Columns are drawn at each node, not once for each tree."""
    require_new_subsets(all_at_once(random_forest, rng), rng.permutation(4))


@tests.of("random_forest")
def not_only_bagging(random_forest: Callable, rng: Generator) -> None:
    """The trees differ in their columns as well as in their rows."""
    grow = all_at_once(random_forest, rng)
    require_varied_roots(grow, rng.permutation(2), int(rng.integers(4)), copies=15)


@tests.of("random_forest")
def follows_the_generator(random_forest: Callable, rng: Generator) -> None:
    """Another generator gives another forest, with other rows and other columns."""
    grow, X, y = all_at_once(random_forest, rng), np.arange(5.0)[:, None], rng.permutation(5)
    # No set of rows has a chance above 0.08, so ten trees agree with probability under 1e-9.
    problem = "Different generators gave the first tree the same rows."
    require_variety(lambda: leaf_labels(next(iter(grow(X, y, 1))), X, y), 2, 10, problem)
    require_own_columns(lambda X, y: [tree.feature for tree in grow(X, y, 4)])


@tests.of("random_forest")
def large_forest(random_forest: Callable, rng: Generator) -> None:
    """There can be over a hundred trees, and a table of hundreds of rows gives samples as large as itself."""
    grow, label = all_at_once(random_forest, rng), int(rng.integers(2, 9))
    expect(grow(np.zeros((1, 1)), np.array([label]), 105), [Leaf(label)] * 105)
    # A tree has a cut just if its sample holds the last row, which differs only in a late decimal.
    y = np.arange(420) // 419
    X, missed = 1 + 4e-9 * y[:, None], (1 - 1 / 420) ** 420
    require_fair(
        lambda: [isinstance(tree, Cut) for tree in grow(X, y, 6)],
        {True: 1 - missed, False: missed},
        [{True: 0.35, False: 0.65}],
        "One row in hundreds is in far fewer than 63% of the samples.",
    )
