"""Inputs for the hidden tests of 09_forest_regression, and plain definitions to judge the results by."""

from statistics import fmean
from typing import Any

import numpy as np
from numpy.random import Generator

from treebook import Cut, Leaf
from treebook.checking.expect import require
from treebook.checking.tolerances import expect_closely
from treebook.forest_checks import outline
from treebook_solutions.extremes import FINE
from treebook_solutions.forest_cases import column
from treebook_solutions.forest_cases import require_best as require_lowest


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


def good_and_poor(rng: Generator, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Column 0 puts y in order and column 1 does not, so a node that sees both has no need of column 1."""
    y = np.sort(column(rng, rows)) + np.repeat([0, 50], rows // 2)
    return np.column_stack([range(rows), np.arange(rows).reshape(-1, 2).T.ravel()]).astype(float), y


def root_columns(trees: list[Any]) -> set[int]:
    return {tree.feature for tree in trees if isinstance(tree, Cut)}


def squared_error(x: list[float], y: list[float], threshold: float) -> float:
    sides: tuple[list[float], list[float]] = ([], [])
    for value, target in zip(x, y, strict=True):
        sides[value > threshold].append(target)
    return sum(sum(target**2 for target in side) - sum(side) ** 2 / len(side) for side in sides)


def require_best(cut: Any, X: np.ndarray, y: np.ndarray, features: list[int]) -> None:
    # In units of its own spread, so that one tolerance suits values of any size.
    y = (y - y.mean()) / (np.ptp(y) or 1)
    require_lowest(cut, X, y, features, squared_error, "Another cut reduces the variance more.")


def require_grown(tree: Any, X: np.ndarray, y: np.ndarray, depth: int, all_tried: bool) -> None:
    outline(tree)
    finished = depth == 0 or len(set(y.tolist())) == 1 or (X[0] == X).all()
    if isinstance(tree, Leaf):
        require(finished, "A leaf stands where there should be another cut.")
        expect_closely(tree.label, fmean(y), FINE, "A leaf's value")
        return
    require(not finished, "A cut stands where there should be a leaf.")
    require_best([tree.feature, tree.threshold], X, y, [*range(X.shape[1])] if all_tried else [tree.feature])
    left = X[:, tree.feature] <= tree.threshold
    require_grown(tree.left, X[left], y[left], depth - 1, all_tried)
    require_grown(tree.right, X[~left], y[~left], depth - 1, all_tried)
