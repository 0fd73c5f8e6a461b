"""Trying ways of building an ensemble on the same splits of the same data."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from treebook.plots.style import BLUE, GREY, INK, add_key, new_axes


def compare_recipes(recipes: Mapping[str, Any], X: np.ndarray, y: np.ndarray, test_sets: Sequence) -> None:
    """Print and draw how each of scikit-learn's `BaggingClassifier`s does when each test set is held out."""
    ax = new_axes(7.6, 0.55 * len(recipes) + 1.2)
    print(f"{'':24}{'error of':>10}{'correlation':>14}{'error of':>11}")
    print(f"{'':24}{'one tree':>10}{'of mistakes':>14}{'the vote':>11}")
    for place, (name, model) in enumerate(recipes.items()):
        trees_wrong, errors = _trial(model, X, y, test_sets)
        pairs = np.triu_indices(len(trees_wrong), k=1)
        correlation = f"{np.corrcoef(trees_wrong)[pairs].mean():.2f}" if len(trees_wrong) > 1 else "-"
        print(f"{name:24}{trees_wrong.mean():10.1%}{correlation:>14}{errors.mean():11.1%}")
        heights = place + np.linspace(-0.22, 0.22, len(errors))
        ax.plot(100 * errors, heights, "o", color=GREY, mfc="none", ms=5, label="one test set")
        ax.plot(100 * errors.mean(), place, "D", color=BLUE, mec=INK, ms=10, label="average")
    add_key(ax, "upper right")
    ax.set_yticks(range(len(recipes)), list(recipes))
    ax.set(xlabel="test error (%)", ylim=(len(recipes) - 0.5, -0.5))


def _trial(model: Any, X: np.ndarray, y: np.ndarray, test_sets: Sequence) -> tuple[np.ndarray, np.ndarray]:
    """Whether each tree (down) was wrong on each test row (across), and the vote's error on each test set."""
    trees_wrong, errors = [], []
    for seed, test in enumerate(test_sets):
        model.set_params(random_state=seed).fit(np.delete(X, test, axis=0), np.delete(y, test))
        errors.append(np.mean(model.predict(X[test]) != y[test]))
        members = zip(model.estimators_, model.estimators_features_, strict=True)
        # Each member sees only its own columns, and answers with the number of a class.
        answers = [tree.predict(X[test][:, columns]) for tree, columns in members]
        trees_wrong.append(model.classes_[answers] != y[test])
    return np.hstack(trees_wrong), np.array(errors)
