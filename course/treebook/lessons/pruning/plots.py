"""The figures and the explorer of 10_pruning. Trees are made of the notebook's Tips and Forks."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from treebook.explorers.frame import explore, slider
from treebook.plots.style import BLUE, GREY, INK, MARKERS, ORANGE, RED, new_axes, new_panels
from treebook.plots.trees import LEAF_BOX, QUESTION_BOX, draw_tree
from treebook.records import Cut, Leaf

# By the turns taken from the root: the name, and the (late, on time) counts of training and validation parcels.
PARCELS = {
    "": ("A", (22, 28), (9, 15)),
    "l": ("B", (6, 25), (3, 12)),
    "ll": ("", (1, 19), (1, 7)),
    "lr": ("D", (5, 6), (2, 5)),
    "lrl": ("", (4, 1), (1, 3)),
    "lrr": ("", (1, 5), (1, 2)),
    "r": ("C", (16, 3), (6, 3)),
    "rl": ("", (16, 1), (6, 1)),
    "rr": ("", (0, 2), (0, 2)),
}
PARCEL_PLACES = {"": 2.4, "l": 0.8, "ll": 0, "lr": 1.6, "lrl": 0.9, "lrr": 2.3, "r": 4, "rl": 3.3, "rr": 4.7}


def draw_parcels(validation: bool = True) -> None:
    """The small tree that is pruned by hand."""
    ax = new_axes(9, 4.6)
    for path, (name, training, held_out) in PARCELS.items():
        x, y = PARCEL_PLACES[path], -len(path)
        label = "late" if training[0] > training[1] else "on time"
        lines = [f"{name} (as a leaf: “{label}”)" if name else f"says “{label}”"]
        lines.append("training: {} late, {} on time".format(*training))
        if validation:
            lines.append("validation: {} late, {} on time".format(*held_out))
        ax.text(
            x, y, "\n".join(lines), ha="center", va="center", size=9, bbox=QUESTION_BOX if name else LEAF_BOX
        )
        if path:
            ax.plot([x, PARCEL_PLACES[path[:-1]]], [y, y + 1], "-", color=GREY, lw=1, zorder=1)
    ax.set(xlim=(-0.7, 5.4), ylim=(-3.4, 0.4))
    ax.axis("off")


def draw_overfitting(trees: Sequence[Any], rows: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> None:
    """Each tree's error against its size, on each named pair (X, y)."""
    ax = new_axes()
    for (name, (X, y)), marker in zip(rows.items(), MARKERS, strict=False):
        ax.plot(_sizes(trees), [np.mean(tree.predict(X) != y) for tree in trees], marker=marker, label=name)
    _label_errors(ax, "lower left")


def draw_prices(trees: Mapping[str, tuple[int, int]]) -> None:
    """Cost-complexity against alpha, for each named pair (cost, leaves)."""
    ax, alphas = new_axes(), np.linspace(0, 4, 161)
    lines = [cost + alphas * leaves for cost, leaves in trees.values()]
    ax.plot(alphas, np.min(lines, axis=0), "-", color=ORANGE, lw=9, alpha=0.35, label="the least")
    for name, line in zip(trees, lines, strict=True):
        ax.plot(alphas, line, label=name)
    ax.set(xlabel="alpha, the price of a leaf", ylabel="cost-complexity", xlim=(0, 4))
    ax.legend(frameon=False)


def draw_folds(n: int, k: int) -> None:
    """Which of n rows validate in each of k rounds."""
    ax = new_axes(7.2, 2.6)
    rows, folds = np.meshgrid(np.arange(n), np.arange(k))
    held_out = rows % k == folds
    ax.scatter(rows[~held_out], folds[~held_out], s=70, facecolors="none", edgecolors=BLUE, label="trains")
    ax.scatter(rows[held_out], folds[held_out], s=90, marker="s", color=RED, label="validates")
    ax.set(xlabel="row", ylabel="fold", xticks=range(n), yticks=range(k), ylim=(k - 0.5, -0.5))
    ax.legend(frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))


def draw_cross_validation(trees: Sequence[Any], errors: np.ndarray) -> None:
    """`errors` has a row for each fold and a column for each tree of the path."""
    ax, sizes, means = new_axes(), _sizes(trees), errors.mean(axis=0)
    for fold, row in enumerate(errors):
        ax.plot(sizes, row, "-", color=GREY, lw=0.8, label=None if fold else "one fold")
    ax.plot(sizes, means, "s--", color=RED, lw=2, label="mean of the folds")
    least = np.isclose(means, means.min())
    ax.scatter(
        np.array(sizes)[least], means[least], s=170, facecolors="none", edgecolors=INK, label="the least"
    )
    _label_errors(ax)


def explore_pruning(
    alphas: Sequence[float], trees: Sequence[Any], errors: np.ndarray, X: np.ndarray, y: np.ndarray
) -> None:
    """Step along a pruning path. `errors` is as in draw_cross_validation, and (X, y) are the training rows."""
    places, sizes, means = _places(trees[0]), _sizes(trees), errors.mean(axis=0)
    training = [np.mean(tree.predict(X) != y) for tree in trees]

    def draw(step: int) -> None:
        outline, curves = new_panels(2, width=10.4, height=4.2)
        kept = _places(trees[step])
        for paths, colour, width in ((places, "#CCCCCC", 0.7), (kept, BLUE, 1.8)):
            ends = [(end, path) for path in paths if path for end in (path[:-1], path, None)]
            across = [np.nan if end is None else places[end] for end, _ in ends]
            down = [np.nan if end is None else -len(end) for end, _ in ends]
            outline.plot(across, down, "-", color=colour, lw=width)
        tips = [path for path in kept if path + "l" not in kept]
        outline.plot(
            [places[path] for path in tips], [-len(path) for path in tips], "o", color=INK, ms=3.5, ls=""
        )
        outline.set_title(f"alpha = {alphas[step]:.2f}: {sizes[step]} of {sizes[0]} leaves (dots)", size=11)
        outline.axis("off")
        curves.plot(sizes, training, marker="o", ms=4, label=f"training: {training[step]:.1%}")
        curves.plot(sizes, means, marker="s", ms=4, label=f"cross-validation: {means[step]:.1%}")
        curves.axvline(sizes[step], ymax=0.8, color=INK, lw=1, ls="-")
        _label_errors(curves)

    explore(draw, slider("step along the path", 0, len(trees) - 1, len(trees) // 2))


def draw_pruned(tree: Any, columns: Sequence[str], labels: Sequence[str]) -> None:
    def named(node: Any) -> Leaf | Cut:
        if hasattr(node, "left"):
            return Cut(node.feature, node.threshold, named(node.left), named(node.right))
        return Leaf(labels[node.label])

    draw_tree(named(tree), feature_names=columns)


def draw_scores(scores: Mapping[str, Mapping[str, float]]) -> None:
    """A panel for each named score, with a bar for each column."""
    for ax, (title, by_column) in zip(new_panels(len(scores), height=2.4), scores.items(), strict=True):
        ax.bar_label(ax.barh(list(by_column), list(by_column.values()), color=BLUE), fmt="%.2f", padding=3)
        ax.set(xlabel=title)
        ax.margins(x=0.12)
        ax.invert_yaxis()


def _places(tree: Any) -> dict[str, float]:
    """How far across each node stands, by the turns taken from the root."""
    places: dict[str, float] = {}
    columns = count()

    def place(node: Any, path: str) -> float:
        if hasattr(node, "left"):
            places[path] = (place(node.left, path + "l") + place(node.right, path + "r")) / 2
        else:
            places[path] = next(columns)
        return places[path]

    place(tree, "")
    return places


def _sizes(trees: Sequence[Any]) -> list[int]:
    return [(len(_places(tree)) + 1) // 2 for tree in trees]


def _label_errors(ax: Axes, legend_place: Any = "upper center") -> None:
    ax.set(xscale="log", xlabel="leaves (log scale)", ylabel="share of houses wrong")
    ticks = [1, 2, 5, 10, 20, 50, 100]
    ax.set_xticks(ticks, [str(tick) for tick in ticks])
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.legend(frameon=False, loc=legend_place)
