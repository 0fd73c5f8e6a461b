"""A regression forest's error as its trees are cut short and as more of them are averaged."""

from collections.abc import Sequence

import numpy as np

from treebook.explorers.frame import explore, slider
from treebook.plots.style import BLUE, GREY, INK, RED, add_key, new_panels
from treebook.records import Cut, Leaf

DEEPEST = 16


def explore_averaging(forest: Sequence[Leaf | Cut], samples: Sequence, training: tuple, test: tuple) -> None:
    """`forest` is the student's own, grown on `samples` of the training houses. Each pair is X and y."""
    (X, y), (new_X, prices) = training, test
    grown = zip(forest, samples, strict=True)
    trees = np.array([by_depth(tree, X[rows], y[rows], new_X) for tree, rows in grown])
    depths, top = np.arange(1, DEEPEST + 1), 1.05 * max(prices.max(), trees.max())

    def rmse(predictions: np.ndarray) -> np.ndarray:
        return np.sqrt(np.mean((predictions - prices) ** 2, axis=-1))

    alone = rmse(trees)[:, depths]
    # Fixed limits keep the axes still while the sliders move.
    limits = 0.9 * rmse(trees.mean(axis=0)).min(), 1.02 * max(alone[0].max(), alone.mean(axis=0).max())

    def draw(count: int, depth: int) -> None:
        houses, errors = new_panels(2, width=8.6, height=3.9)
        average = trees[:count].mean(axis=0)
        curve, name = rmse(average), "one tree" if count == 1 else f"average of {count} trees"
        houses.plot([0, top], [0, top], "--", color=GREY, lw=1)
        houses.scatter(prices, average[depth], s=12, color=BLUE, alpha=0.7, linewidths=0)
        houses.set(title="The test houses", xlabel="true price ($1000)", ylabel="predicted price ($1000)")
        houses.set(xlim=(0, top), ylim=(0, top))
        errors.plot(depths, alone.mean(axis=0), "--", color=RED, label="a typical tree alone")
        errors.plot(depths, curve[depths], "-", color=BLUE, label=name)
        errors.plot([depth], [curve[depth]], "o", color=INK, ms=8)
        errors.set(title=f"Test RMSE {curve[depth]:.1f} at depth {depth}", ylim=limits, xticks=depths[1::2])
        errors.set(xlabel="greatest depth allowed", ylabel="test RMSE ($1000)")
        add_key(errors, "lower right")

    count = slider("trees", 1, len(forest), min(3, len(forest)), stops=(1, 2, 5, 10, 20, len(forest)))
    explore(draw, count, slider("depth", 1, DEEPEST, 12))


def by_depth(tree: Leaf | Cut, X: np.ndarray, y: np.ndarray, new_X: np.ndarray) -> np.ndarray:
    """Row d holds the predictions for `new_X` if the tree, grown on X and y, had stopped after d questions."""
    predictions = np.empty((DEEPEST + 1, len(new_X)))

    def descend(node: Leaf | Cut, depth: int, rows: np.ndarray, new_rows: np.ndarray) -> None:
        if not (len(rows) and len(new_rows)):
            return
        predictions[depth:, new_rows] = y[rows].mean()
        if isinstance(node, Cut) and depth < DEEPEST:
            left = X[rows, node.feature] <= node.threshold
            new_left = new_X[new_rows, node.feature] <= node.threshold
            descend(node.left, depth + 1, rows[left], new_rows[new_left])
            descend(node.right, depth + 1, rows[~left], new_rows[~new_left])

    descend(tree, 0, np.arange(len(y)), np.arange(len(new_X)))
    return predictions
