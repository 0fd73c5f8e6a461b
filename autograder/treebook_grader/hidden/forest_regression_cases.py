"""Inputs for the hidden tests of 09_forest_regression, and plain definitions to judge the results by."""

from itertools import pairwise
from statistics import fmean
from typing import Any

import numpy as np
from numpy.random import Generator

from treebook import Cut, Leaf
from treebook.checking.expect import expect, is_number, require
from treebook.checking.forests import outline
from treebook_grader.hidden.random_forest_cases import column


def table(rng: Generator, rows: int, columns: int) -> np.ndarray:
    return np.column_stack([column(rng, rows) for _ in range(columns)])


def stumps(rng: Generator, X: np.ndarray, count: int) -> list[Leaf | Cut]:
    """Trees that each part the rows of X, and whose leaves are all different."""
    leaves = (3 * column(rng, 2 * count)).round(2).reshape(count, 2).tolist()
    features = rng.integers(X.shape[1], size=count).tolist()
    return [
        Cut(feature, float(rng.choice(np.sort(X[:, feature])[:-1])), Leaf(low), Leaf(high))
        for feature, (low, high) in zip(features, leaves, strict=True)
    ]


def squared_error(x: list[float], y: list[float], threshold: float) -> float:
    sides: tuple[list[float], list[float]] = ([], [])
    for value, target in zip(x, y, strict=True):
        sides[value > threshold].append(target)
    return sum(sum(target**2 for target in side) - sum(side) ** 2 / len(side) for side in sides)


def require_best(cut: Any, X: np.ndarray, y: np.ndarray, features: list[int]) -> None:
    columns, targets = {feature: X[:, feature].tolist() for feature in features}, y.tolist()
    scores = [squared_error(x, targets, low) for x in columns.values() for low, _ in pairwise(sorted(set(x)))]
    if not scores:
        require(cut is None, "No listed column can be cut, so it should be None.")
        return
    require(cut is not None, "There is a cut that leaves rows on both sides.")
    feature, threshold = cut
    require(type(feature) is int and feature in features, "The column is not one of those listed.")
    x = columns[feature]
    require(is_number(threshold) and min(x) <= threshold < max(x), "One side of the cut has no rows.")
    require(
        squared_error(x, targets, threshold) < min(scores) + 1e-5, "Another cut reduces the variance more."
    )


def require_grown(tree: Any, X: np.ndarray, y: np.ndarray, depth: int, all_tried: bool) -> None:
    outline(tree)
    finished = depth == 0 or len(set(y.tolist())) == 1 or (X[0] == X).all()
    if isinstance(tree, Leaf):
        require(finished, "A leaf stands where there should be another cut.")
        expect(tree.label, fmean(y), "A leaf's value")
        return
    require(not finished, "A cut stands where there should be a leaf.")
    require_best([tree.feature, tree.threshold], X, y, [*range(X.shape[1])] if all_tried else [tree.feature])
    left = X[:, tree.feature] <= tree.threshold
    require_grown(tree.left, X[left], y[left], depth - 1, all_tried)
    require_grown(tree.right, X[~left], y[~left], depth - 1, all_tried)
