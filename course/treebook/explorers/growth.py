"""ID3 growing node by node."""

from collections.abc import Callable, Iterator

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes

from treebook.explorers.frame import explore, slider
from treebook.plots.growing import draw_gains
from treebook.plots.style import INK
from treebook.plots.trees import NEWEST, draw_tree
from treebook.records import Leaf, Split


def explore_growth(tree: Leaf | Split, table: pd.DataFrame, target: str, information_gain: Callable) -> None:
    """Replay a tree that was grown from `table`. `information_gain` is the student's own function."""
    visits = list(_visits(tree, table, [name for name in table.columns if name != target]))

    def draw(step: int) -> None:
        node, rows, unasked = visits[step - 1]
        figure = plt.figure(figsize=(10, 5.2))
        # Fixed margins keep the tree still while the slider moves.
        figure.subplots_adjust(left=0.135, right=0.99, top=0.93, bottom=0.1, wspace=0.08, hspace=0.25)
        grid = figure.add_gridspec(2, 2, width_ratios=(5, 4), height_ratios=(2, 1))
        draw_tree(tree, figure.add_subplot(grid[0, 0]), grown=step, title=f"Node {step} of {len(visits)}")
        _draw_rows(figure.add_subplot(grid[:, 1]), table, rows, target)
        reason = figure.add_subplot(grid[1, 0])
        if isinstance(node, Split):
            draw_gains({name: information_gain(rows.copy(), name, target) for name in unasked}, reason)
            reason.set_title(f"{node.attribute} gains the most on these rows", size=11)
            reason.spines[["top", "right"]].set_visible(False)
        else:
            why = "These rows are pure" if rows[target].nunique() == 1 else "Nothing is left to gain"
            reason.text(0.5, 0.5, f"{why},\nso the node is a leaf: {node.label}", ha="center", size=12)
            reason.axis("off")

    explore(draw, slider("nodes grown", 1, len(visits), 1))


def _visits(node: Leaf | Split, rows: pd.DataFrame, unasked: list[str]) -> Iterator[tuple]:
    """Each node in the order of growing, with the rows that reach it and the attributes that are left."""
    yield node, rows, unasked
    if isinstance(node, Split):
        left = [name for name in unasked if name != node.attribute]
        for answer, child in node.branches.items():
            yield from _visits(child, rows[rows[node.attribute] == answer], left)


def _draw_rows(ax: Axes, table: pd.DataFrame, reached: pd.DataFrame, target: str) -> None:
    for x, name in enumerate(table.columns):
        ax.text(x, -1, name, ha="center", va="center", size=8, weight="bold")
    for y, (number, *values) in enumerate(table.itertuples()):
        here = number in reached.index
        if here:
            ax.axhspan(y - 0.46, y + 0.46, color=NEWEST["facecolor"], lw=0)
        for x, value in enumerate(values):
            ax.text(x, y, str(value), ha="center", va="center", size=9, color=INK, alpha=1 if here else 0.25)
    counts = ", ".join(f"{count} {label}" for label, count in reached[target].value_counts().items())
    ax.set(title=f"Rows at this node: {counts}", xlim=(-0.5, table.shape[1] - 0.5), ylim=(len(table), -1.6))
    ax.axis("off")
