"""Answers to 11_gradient_boosting."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from treebook import Cut, Leaf

two_rounds_by_hand = {
    "start": 5.5,
    "left leaf of tree 1": -3.0,
    "prediction for A after round 1": 4.0,
    "left leaf of tree 2": -1.0,
    "prediction for C after round 2": 6.5,
    "prediction for D after round 2": 8.5,
}


def fit_tree(X: np.ndarray, targets: np.ndarray, depth: int) -> Leaf | Cut:
    """A regression tree of at most this depth. Each Leaf holds the mean target
    of its rows.
    """
    targets = np.asarray(targets, dtype=float)
    # Whole numbers add up exactly, so noise in the last decimal cannot decide between two equal cuts.
    fitted = DecisionTreeRegressor(max_depth=depth, random_state=0).fit(X, np.round(targets * 2**20))
    nodes, leaf_of_row = fitted.tree_, fitted.tree_.apply(np.asarray(X, dtype=np.float32))

    def record(node: int) -> Leaf | Cut:
        left, right = nodes.children_left[node], nodes.children_right[node]
        if left == -1:
            return Leaf(float(targets[leaf_of_row == node].mean()))
        return Cut(int(nodes.feature[node]), float(nodes.threshold[node]), record(left), record(right))

    return record(0)


@dataclass(frozen=True)
class Ensemble:
    """A boosted model: a first guess, a learning rate, and a list of trees in
    the order of their rounds.
    """

    start: float
    rate: float
    trees: list[Leaf | Cut]


def ensemble_predict(model: Ensemble, X: np.ndarray) -> np.ndarray:
    """For each row of X, the model's start plus its rate times the sum of its
    trees' predictions.

    X is a 2-D float array with at least one row. Return a 1-D array with a
    number for each row, even if the model has no trees.
    """
    predictions = np.full(len(X), model.start)
    for tree in model.trees:
        predictions = predictions + model.rate * tree.predict(X)
    return predictions


def gradient_boost(X: np.ndarray, y: np.ndarray, rounds: int, depth: int, rate: float) -> Ensemble:
    """The Ensemble that starts at the mean of y, and gains one tree in each
    round.

    Each tree is what fit_tree makes of the residuals at this depth. Store it
    unchanged, and run every round. X is a 2-D float array with at least one
    row, and y is a 1-D float array. rounds may be 0, depth is at least 1, and
    rate is positive.
    """
    start = np.mean(y)
    predictions, trees = np.full(len(y), start), []
    for _ in range(rounds):
        tree = fit_tree(X, y - predictions, depth)
        predictions = predictions + rate * tree.predict(X)
        trees.append(tree)
    return Ensemble(start, rate, trees)


def rmse(y: np.ndarray, predictions: np.ndarray) -> float:
    """The root of the mean squared error: the size of a typical miss, in the
    units of y.
    """
    return np.linalg.norm(np.subtract(y, predictions)) / np.sqrt(len(y))


def staged_errors(model: Ensemble, X: np.ndarray, y: np.ndarray) -> list[float]:
    """A list whose entry k is the rmse on X and y of the model with only its
    first k trees.

    Entry 0 is for the start alone, so there is one more entry than there are
    trees. There may be no trees. X is a 2-D float array with at least one row,
    and y is a 1-D float array.
    """
    predictions = np.full(len(y), model.start)
    errors = [rmse(y, predictions)]
    for tree in model.trees:
        predictions = predictions + model.rate * tree.predict(X)
        errors.append(rmse(y, predictions))
    return errors


def trees_to_keep(errors: list[float], patience: int) -> int:
    """The number of trees that early stopping keeps: the place of the lowest
    error that it reads.

    Read the errors in order. Stop at the end, or once `patience` of them in a
    row have failed to beat the lowest so far. An equal error does not beat it,
    so the earlier of the two is kept. errors is a list of one or more numbers,
    with entry k for k trees. patience is at least 1.
    """
    best = 0
    for k, error in enumerate(errors):
        if error < errors[best]:
            best = k
        if k - best >= patience:
            break
    return best


def sigmoid(score: np.ndarray) -> np.ndarray:
    """The probability of label 1, for one score or for an array of them."""
    return 1 / (1 + np.exp(-np.asarray(score)))


def boost_classifier(X: np.ndarray, y: np.ndarray, rounds: int, depth: int, rate: float) -> Ensemble:
    """The Ensemble whose predictions are scores, boosted on the log loss.

    It starts at the natural logarithm of the odds of label 1. Each tree is what
    fit_tree makes of the labels minus their current probabilities. Store it
    unchanged, and run every round. y is a 1-D array of the integers 0 and 1,
    and holds both. The other arguments are as in gradient_boost.
    """
    share = np.mean(y)
    start = np.log(share / (1 - share))
    scores, trees = np.full(len(y), start), []
    for _ in range(rounds):
        tree = fit_tree(X, y - sigmoid(scores), depth)
        scores = scores + rate * tree.predict(X)
        trees.append(tree)
    return Ensemble(start, rate, trees)


step_by_hand = {
    "loss after a step of 0.5": 0.1 * np.exp(0.5) + 0.9 * np.exp(-0.5),
    "best step": np.log(0.9 / 0.1) / 2,
    "loss after the best step": 0.1 * 3 + 0.9 / 3,
}
