"""Pictures of rows sorted into groups, and of the entropy that is left in them."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from treebook.plots.style import BLUE, GREY, INK, RED, draw_bars, draw_blocks, new_axes

_ROW_LENGTH = 10


def draw_sorting(
    title: str, groups: Mapping[str, tuple[int, int]], labels: tuple[str, str], ax: Axes | None = None
) -> None:
    """All the rows in one box, above a box for each group. A group is its count of each of the two labels."""
    ax = ax or new_axes(7.6, 3.1)
    first, second = np.sum(list(groups.values()), axis=0)
    _draw_box(ax, 0, 0, first, second, min(first + second, _ROW_LENGTH))
    ax.text(0, 0.95, title, ha="center", va="bottom")
    for place, (name, counts) in enumerate(groups.items()):
        centre = 9 * (place - (len(groups) - 1) / 2)
        _draw_box(ax, centre, -5, *counts, columns=-(-sum(counts) // 2))
        ax.annotate("", (centre, -4.2), (centre / 3, -1.8), arrowprops={"arrowstyle": "->", "color": GREY})
        ax.text(centre, -7, name, ha="center", va="top")
    ax.legend(ax.collections[:2], labels, loc="upper right", frameon=False)
    ax.set(xlim=(-13, 13), ylim=(-8, 2), aspect="equal")
    ax.axis("off")


def _draw_box(ax: Axes, centre: float, top: float, first: int, second: int, columns: int) -> None:
    across, down = np.divmod(np.arange(first + second), -(-(first + second) // columns))
    x, y = centre + across - (columns - 1) / 2, top - down
    ax.scatter(x[:first], y[:first], s=90, color=BLUE)
    ax.scatter(x[first:], y[first:], s=60, color=RED, marker="x")
    left, right, low, high = x.min() - 0.7, x.max() + 0.7, y.min() - 0.7, top + 0.7
    ax.fill([left, right, right, left], [low, low, high, high], fill=False, edgecolor=GREY, linestyle="-")


def draw_entropy_left(
    groups: Mapping[str, tuple[float, float]], before: float, after: float, ax: Axes | None = None
) -> None:
    """A block for each group, given as (share of the rows, entropy), under lines at the two heights given."""
    ax = ax or new_axes(7.2, 3.4)
    shares, bits = np.transpose(list(groups.values()))
    draw_blocks(ax, groups, shares, bits, at_foot=True)
    ax.axhline(before, color=RED, linestyle="-", label=f"before: {before:g} bits")
    ax.axhline(after, color=RED, linestyle="--", label=f"after, on average: {after:g} bits")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False, columnspacing=1)
    # A smaller gap has no room for the words.
    if before - after > 0.1:
        ax.annotate("", (0.38, after), (0.38, before), arrowprops={"arrowstyle": "<->", "color": INK})
        ax.text(0.37, (before + after) / 2, "what we learn", ha="right", va="center")
    ax.set(xlabel="share of the rows, laid end to end", ylabel="entropy (bits)")


def draw_ranking(names: Sequence[str], bits: Sequence[float], ceiling: float) -> None:
    """A bar for each name, from the top down, beside a line at the most that any could reach."""
    ax = new_axes(7.2, 1.1 + 0.32 * len(names))
    draw_bars(ax, names, np.abs(bits), "%.2f")
    ax.axvline(ceiling, color=RED, linestyle="--")
    note = f"all there is to know:\n{ceiling:.2f} bits"
    ax.text(ceiling * 0.99, len(names) - 1, note, ha="right", va="bottom")
    ax.invert_yaxis()
    ax.set(xlabel="mutual information (bits)", xlim=(0, ceiling * 1.05))
