"""Answers to 10_pruning."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.special import entr

reduced_error_by_hand = {
    "mistakes if D is kept": 3 + 1,
    "mistakes if D is a leaf": 1 + 1,
    "mistakes if B is kept": 1 + 2,
    "leaves at the end": 3,
}

links_by_hand = {
    "strength of D": (5 - 2) / (2 - 1),
    "strength of B": (6 - 3) / (3 - 1),
    "strength of A": (22 - 4) / (5 - 1),
    "strength of A after the first cut": (22 - 7) / (3 - 1),
}


@dataclass(frozen=True)
class Tip:
    """A leaf. It answers label, and so gets cost of its training rows wrong."""

    cost: float
    label: int

    def predict(self, X: np.ndarray) -> np.ndarray:
        return np.full(len(X), self.label)


@dataclass(frozen=True)
class Fork:
    """A question: rows with X[:, feature] <= threshold go left. cost and label
    are what it would have as a Tip.
    """

    cost: float
    label: int
    feature: int
    threshold: float
    left: "Tip | Fork"
    right: "Tip | Fork"

    def with_children(self, left: "Tip | Fork", right: "Tip | Fork") -> "Fork":
        """A copy of this Fork that has these two subtrees."""
        return Fork(self.cost, self.label, self.feature, self.threshold, left, right)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return np.where(X[:, self.feature] <= self.threshold, self.left.predict(X), self.right.predict(X))


def grow(X: np.ndarray, y: np.ndarray, most_leaves: int | None = None) -> Tip | Fork:
    """scikit-learn's tree for the labels 0 and 1, copied into Tips and Forks.
    It stops only when it must.
    """
    from sklearn.tree import DecisionTreeClassifier

    grown = DecisionTreeClassifier(max_leaf_nodes=most_leaves, random_state=0).fit(X, y).tree_

    def copy(node: int) -> Tip | Fork:
        shares, left, right = grown.value[node, 0], grown.children_left[node], grown.children_right[node]
        cost, label = round(grown.n_node_samples[node] * (1 - shares.max())), int(shares.argmax())
        if left < 0:
            return Tip(cost, label)
        return Fork(
            cost, label, int(grown.feature[node]), float(grown.threshold[node]), copy(left), copy(right)
        )

    return copy(0)


def leaf_costs(tree: Tip | Fork) -> list[float]:
    """A list with the cost of each leaf of the tree."""
    if isinstance(tree, Tip):
        return [tree.cost]
    return leaf_costs(tree.left) + leaf_costs(tree.right)


def link_strength(fork: Fork) -> float:
    """The cost that the branch from this Fork down saves, for each leaf that it
    adds.

    fork is a Fork of any depth, never a Tip. Costs need not be whole numbers. A
    Fork never costs less than its two children together, so the strength is 0
    or more.
    """
    costs = leaf_costs(fork)
    return (fork.cost - sum(costs)) / (len(costs) - 1)


def weakest_link(tree: Tip | Fork) -> float:
    """The least link strength of all the tree's Forks, the root among them: a
    number, not a Fork.

    If the tree is a lone Tip, there is no link to break, and the answer is
    np.inf.
    """
    if isinstance(tree, Tip):
        return np.inf
    return min(link_strength(tree), weakest_link(tree.left), weakest_link(tree.right))


def prune(tree: Tip | Fork, alpha: float) -> Tip | Fork:
    """The pruned tree with the least cost-complexity. In an exact tie, the one
    with fewer leaves.

    tree is a Fork or a lone Tip. alpha is the price of a leaf, 0 or more. A
    Fork that is cut becomes a Tip with that Fork's own cost and label. If
    nothing is worth cutting, the result equals tree.
    """
    if isinstance(tree, Tip):
        return tree
    kept = tree.with_children(prune(tree.left, alpha), prune(tree.right, alpha))
    if link_strength(kept) <= alpha:
        return Tip(tree.cost, tree.label)
    return kept


def pruning_path(tree: Tip | Fork) -> tuple[list[float], list[Tip | Fork]]:
    """The alphas at which the best tree changes, and the tree that is best from
    each one on.
    """
    alphas, trees = [0.0], [prune(tree, 0)]
    for _ in leaf_costs(tree):  # every step removes a leaf or more
        if isinstance(trees[-1], Tip):
            break
        alphas.append(weakest_link(trees[-1]) + 1e-9)  # a hair more, so that rounding cannot spare the link
        trees.append(prune(trees[-1], alphas[-1]))
    return alphas, trees


def split_fold(n: int, k: int, fold: int) -> tuple[np.ndarray, np.ndarray]:
    """The pair (training, validation) for one fold: two arrays or lists of row
    numbers, in any order.

    The rows are numbered 0 to n - 1, and are dealt like cards into the folds 0
    to k - 1: row 0 to fold 0, row 1 to fold 1, and row k to fold 0 again. The
    rows of this fold validate, and all the others train. The three arguments
    are integers, with 2 <= k <= n and 0 <= fold < k. k need not divide n.
    """
    rows = np.arange(n)
    return rows[rows % k != fold], rows[rows % k == fold]


def gain_and_split(y: np.ndarray, x: np.ndarray) -> tuple[float, float]:
    """The gain about the labels y of asking for the value of x, and the split
    information of x. Both are in bits.
    """
    labels, values = np.asarray(y).tolist(), np.asarray(x).tolist()
    pairs = list(zip(labels, values, strict=True))
    counts = [np.array(list(Counter(rows).values())) for rows in (labels, values, pairs)]
    of_labels, of_values, of_pairs = (entr(each / len(pairs)).sum() / np.log(2) for each in counts)
    return max(0.0, of_labels + of_values - of_pairs), of_values


def gain_ratio(y: np.ndarray, x: np.ndarray) -> float:
    """The gain about y of asking for x, divided by the split information of x:
    a number from 0 to 1.

    y and x are 1-D numpy arrays of the same length, with at least one row and
    no gaps. Each holds strings or integers. If x has only one value, it splits
    nothing, and the answer is 0.
    """
    if len(set(x)) == 1:
        return 0.0
    gain, split_information = gain_and_split(y, x)
    return gain / split_information


unknown_outlook = 5 / 14 * 0 + 4 / 14 * 1 + 5 / 14 * 0
