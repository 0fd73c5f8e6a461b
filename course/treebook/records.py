"""The immutable records that trees and ensembles are built from."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Leaf:
    """The end of a path through a tree: it gives every row the same label."""

    label: Any

    def predict(self, X: np.ndarray) -> np.ndarray:
        """The label, once for each row of X."""
        return np.full(len(X), self.label)


@dataclass(frozen=True)
class Split:
    """A question about a categorical attribute.

    `branches` maps each value seen at this node to a subtree.
    `default` is the node's majority label, for a value that has no branch.
    """

    attribute: str
    branches: dict[Any, Leaf | Split]
    default: Any


@dataclass(frozen=True)
class Cut:
    """A question about a numeric column: rows with `X[:, feature] <= threshold` go left, the rest right."""

    feature: int
    threshold: float
    left: Leaf | Cut
    right: Leaf | Cut

    def predict(self, X: np.ndarray) -> np.ndarray:
        """The label of the leaf that each row of X reaches."""
        goes_left = X[:, self.feature] <= self.threshold
        left, right = self.left.predict(X[goes_left]), self.right.predict(X[~goes_left])
        labels = np.empty(len(X), dtype=np.result_type(left, right))
        labels[goes_left], labels[~goes_left] = left, right
        return labels


@dataclass(frozen=True)
class Stump:
    """A tree of one question, for labels -1 and +1."""

    feature: int
    threshold: float
    sign: int

    def predict(self, X: np.ndarray) -> np.ndarray:
        """`sign` where `X[:, feature] <= threshold`, and `-sign` elsewhere."""
        return np.where(X[:, self.feature] <= self.threshold, self.sign, -self.sign)
