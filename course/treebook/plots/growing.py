"""Pictures of choosing a question, and of what depth does to a tree's errors."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter

from treebook.plots.style import COLOURS, GREY, MARKERS, add_key, draw_bars, new_axes, titled_panels


def draw_splits(table: pd.DataFrame, attributes: Sequence[str], target: str) -> None:
    """For each attribute, the table's rows as markers, above the groups that it sorts them into."""
    names = sorted(set(table[target]))

    def draw_group(ax: Axes, labels: pd.Series, middle: float, y: float) -> None:
        ordered = np.sort(labels.to_numpy())
        x = middle + np.arange(len(ordered)) - (len(ordered) - 1) / 2
        ax.add_patch(Rectangle((x[0] - 0.7, y - 0.12), len(x) + 0.4, 0.24, facecolor="white", edgecolor=GREY))
        for name, colour, marker in zip(names, COLOURS, MARKERS, strict=False):
            here = x[ordered == name]
            ax.plot(here, np.full(len(here), y), marker, color=colour, ms=8, label=f"{target} = {name}")

    for ax, attribute in titled_panels({f"{name}?": name for name in attributes}, height=2.7):
        draw_group(ax, table[target], 0, 1)
        gap = 2
        width = len(table) + gap * table[attribute].nunique()
        left = -width / 2
        for value, rows in table.groupby(attribute):
            middle = left + (len(rows) + gap) / 2
            ax.plot([0, middle], [0.88, 0.12], "-", color=GREY, lw=1)
            ax.text(middle, -0.2, str(value), ha="center", va="top", style="italic")
            draw_group(ax, rows[target], middle, 0)
            left += len(rows) + gap
        ax.set(xlim=(-width / 2 - 1, width / 2 + 1), ylim=(-0.4, 1.2))
        ax.axis("off")
    add_key(ax)


def draw_gains(gains: Mapping[str, float], ax: Axes | None = None) -> None:
    """A bar for each attribute's gain, with the largest on top."""
    ax = ax or new_axes(6.4, 0.8 + 0.21 * max(len(gains), 6))
    ranked = sorted(gains, key=gains.__getitem__)
    # Rounding can leave a gain of nothing just below 0.
    draw_bars(ax, ranked, [max(gains[name], 0) for name in ranked], "%.4f", size=9)
    ax.set(xlabel="information gain (bits)", xlim=(0, 1.2 * max([0.1, *gains.values()])))
    ax.margins(y=0.02)


def draw_errors_by_depth(experiments: Mapping[str, tuple[Sequence[float], Sequence[float]]]) -> None:
    """A panel for each experiment's training and test errors, which are listed from depth 0."""
    for ax, (training, test) in titled_panels(experiments, "share of rows wrong"):
        ax.plot(training, marker="o", label="training error", clip_on=False)
        ax.plot(test, marker="s", label="test error", clip_on=False)
        ax.set(xlabel="depth (questions allowed)", xticks=range(len(test)), ylim=(0, 0.55))
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        ax.grid(axis="y", alpha=0.3)
        ax.legend(frameon=False)
