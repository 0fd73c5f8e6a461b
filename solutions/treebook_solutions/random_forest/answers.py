"""Answers to 08_random_forest."""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np

from treebook import Cut, Leaf

three_voters = {
    "independent, each right with probability 0.7": 0.7**3 + 3 * 0.7**2 * 0.3,
    "independent, each right with probability 0.4": 0.4**3 + 3 * 0.4**2 * 0.6,
    "copies of one tree, right with probability 0.7": 0.7,
}


def majority_vote(votes: np.ndarray) -> Any:
    """The label that occurs most often. If several tie, any one of them is
    right.

    votes is a 1-D numpy array of strings or of integers (which may be
    negative). It is never empty, and may hold any number of different labels.
    """
    labels, counts = np.unique(votes, return_counts=True)
    return labels[np.argmax(counts)]


def forest_predict(forest: list[Leaf | Cut], X: np.ndarray) -> np.ndarray:
    """For each row of X, the label that the most trees give it. If several tie,
    any one of them is right.

    forest is a list of one or more trees, whose labels are strings or integers.
    X is a 2-D float array with at least one row. Return a 1-D array with one
    label for each row.
    """
    votes = np.array([tree.predict(X) for tree in forest])
    return np.array([majority_vote(votes[:, row]) for row in range(len(X))])


def cut_impurity(x: np.ndarray, y: np.ndarray, threshold: float) -> float:
    """The Gini impurity of the two sides of a cut, each weighted by its share
    of the rows.

    x is a column of numbers, and y holds the labels. Rows with x <= threshold
    go left.
    """
    purity = 0.0
    for side in (y[x <= threshold], y[x > threshold]):
        for count in Counter(side.tolist()).values():
            purity += count / len(y) * count / len(side)
    return 1 - purity


def best_cut(X: np.ndarray, y: np.ndarray, features: np.ndarray) -> tuple[int, float] | None:
    """The pair (feature, threshold) with the lowest cut_impurity, among the
    columns listed in features.

    X is a 2-D float array, y holds its rows' labels, and features is a 1-D
    array of one or more column numbers. Only a cut that leaves rows on both
    sides counts, and it counts even if it gains nothing. Return None if there
    is no such cut, because each listed column holds a single value. Any of the
    tied best cuts is right, and so is any threshold that divides the rows in
    the same way.
    """
    columns = X[:, list(features)]
    values = np.sort(columns, axis=0)
    no_gap = values[:-1] == values[1:]
    if no_gap.all():
        return None
    # counts[label, i, j] is how often the label occurs among the i + 1 lowest rows of column j.
    counts = np.cumsum(np.equal.outer(np.unique(y), y[np.argsort(columns, axis=0)]), axis=1)
    impurity = np.where(no_gap, np.inf, 0)
    for side in (counts[:, :-1], counts[:, -1:] - counts[:, :-1]):
        size = side.sum(axis=0)
        impurity += size * (1 - ((side / size) ** 2).sum(axis=0))
    gap, column = np.unravel_index(impurity.argmin(), impurity.shape)
    below, above = values[gap, column], values[gap + 1, column]
    # Halfway between two floats that almost touch can round up to the higher one.
    return int(list(features)[column]), float(min((below + above) / 2, np.nextafter(above, below)))


bootstrap_by_hand = {
    "chance that the first row is never drawn": (4 / 5) ** 5,
    "expected number of distinct rows": 5 * (1 - (4 / 5) ** 5),
}


def bootstrap_sample(n: int, rng: np.random.Generator) -> np.ndarray:
    """The row numbers of a bootstrap sample of a table with n rows, as a 1-D
    array of integers.

    Make n independent draws, each equally likely to be any of 0, 1, ..., n - 1.
    n is at least 1.
    """
    return rng.integers(n, size=n)


def feature_subset(n_features: int, rng: np.random.Generator) -> np.ndarray:
    """A random choice of column numbers from 0, 1, ..., n_features - 1, as a
    1-D array of integers.

    Choose the square root of n_features of them, rounded down. n_features is at
    least 1. No column is chosen twice, every choice is equally likely, and the
    order does not matter.
    """
    return rng.permutation(n_features)[: int(np.sqrt(n_features))]


def grow_tree(X: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Leaf | Cut:
    """A tree grown on all the given rows, with no limit on its depth.

    A node whose rows have one label is a Leaf. Any other node draws a new
    feature_subset of X's columns, and makes the best_cut among them. If there
    is none, it becomes a Leaf with its most common label (any, in a tie);
    trying further columns before giving up is right too. X is a 2-D float array
    with at least one row, and y holds its labels: strings or integers.
    """
    # 1. A Leaf, if y has only one distinct label.
    ### BEGIN SOLUTION
    if (y == y[0]).all():
        return Leaf(y[0])
    ### END SOLUTION
    # 2. Find `cut`, the best on a new feature_subset. If there is none, a Leaf.
    ### BEGIN SOLUTION
    cut = best_cut(X, y, feature_subset(X.shape[1], rng))
    if cut is None:
        return Leaf(majority_vote(y))
    ### END SOLUTION
    feature, threshold = cut
    # 3. A Cut, whose subtrees are grown on the two parts of X and y.
    ### BEGIN SOLUTION
    left = X[:, feature] <= threshold
    return Cut(feature, threshold, grow_tree(X[left], y[left], rng), grow_tree(X[~left], y[~left], rng))
    ### END SOLUTION


def random_forest(X: np.ndarray, y: np.ndarray, n_trees: int, rng: np.random.Generator) -> list[Leaf | Cut]:
    """A list of n_trees trees, each grown as in grow_tree on its own bootstrap
    sample of the rows.

    X is a 2-D float array with at least one row, and y holds its labels:
    strings or integers.
    """
    forest = []
    for _ in range(n_trees):
        rows = bootstrap_sample(len(y), rng)
        forest.append(grow_tree(X[rows], y[rows], rng))
    return forest


one_useful_column = "c"
