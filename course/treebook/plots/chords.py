"""Pictures of splits: a chord under a curve, gains along a measurement, and two cuts through a cloud."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from treebook.plots.style import BLUE, GREY, INK, RED, add_key, new_axes, new_panels, titled_panels

Point = tuple[float, float]
CRITERIA = ("entropy", "gini", "misclassification")


def draw_chord(ax: Axes, left: Point, right: Point, parent: Point, gain: float) -> None:
    """The line between two children's points, and a bar that drops by `gain` from the parent's."""
    share, height = parent
    ax.plot(*zip(left, right, strict=True), "s--", color=INK, lw=1.2, label="children", clip_on=False)
    ax.plot([share, share], [height - gain, height], "-", color=RED, lw=3, label="gain")
    ax.plot(share, height, "^", color=RED, ms=9, label="parent", clip_on=False)
    ax.plot(share, height - gain, "o", color=INK, ms=6, label="weighted children", clip_on=False)


def draw_chord_panels(plot_curves: Callable, plot_chord: Callable, left: Any, right: Any) -> None:
    """A panel for each criterion: the student's curves, and their chord for that criterion in black."""
    for ax, criterion in zip(new_panels(3, 10.5, 3.9), CRITERIA, strict=True):
        plt.sca(ax)  # For functions that draw with plt.plot.
        plot_curves(ax)
        curves = list(ax.lines)
        if legend := ax.get_legend():
            legend.remove()
        before = len(ax.collections)
        plot_chord(ax, left.copy(), right.copy(), criterion)
        # A chord in the next colour of the cycle would seem to belong to another criterion's curve.
        plt.setp([*ax.lines[len(curves) :], *ax.collections[before:]], color=INK)
        ax.set_title(f"the chord for {criterion}")
    if named := [curve for curve in curves if not str(curve.get_label()).startswith("_")]:
        add_key(ax, handles=named)


def sketch_chord() -> None:
    """The idea of the chord, under an arch that is none of the three impurities."""
    ax = new_axes(6.8, 3.6)
    shares = np.linspace(0, 1, 101)
    arch = np.sin(np.pi * shares)
    ax.plot(shares, arch)
    left, right, parent = ((shares[place], arch[place]) for place in (15, 75, 55))
    on_chord = np.interp(parent[0], [left[0], right[0]], [left[1], right[1]])
    draw_chord(ax, left, right, parent, parent[1] - on_chord)
    for text, point, offset, side in (
        ("smaller child", left, (8, -12), "left"),
        ("larger child", right, (10, 2), "left"),
        ("parent", parent, (8, 8), "left"),
        ("weighted children", (parent[0], on_chord), (0, -20), "center"),
        ("gain", (parent[0], (parent[1] + on_chord) / 2), (-7, 0), "right"),
    ):
        ax.annotate(text, point, offset, textcoords="offset points", ha=side)
    ax.set(xlabel="share of positive rows", ylabel="impurity", yticks=[0], ylim=(0, 1.15))


def draw_gains(thresholds: np.ndarray, gains: Mapping[str, Sequence[float]], measurement: str) -> None:
    """A panel for each criterion, with its gain at every threshold."""
    highest = max(max(values) for values in gains.values())
    for ax, values in titled_panels(gains, "gain", height=2.9):
        ax.plot(thresholds, values, "o-", ms=3)
        ax.set(xlabel=f"threshold on {measurement}", ylim=(-0.05 * highest, 1.1 * highest))


def draw_two_cuts(bills: np.ndarray, chinstrap: np.ndarray, depth: float, length: float) -> None:
    """Rows of (length, depth), cut at one depth, and then above that at one length."""
    ax = new_axes(7, 4)
    x, y = bills.T
    ax.scatter(x[chinstrap], y[chinstrap], s=24, color=BLUE, label="Chinstrap")
    ax.scatter(x[~chinstrap], y[~chinstrap], s=18, color=GREY, marker="x", linewidths=1, label="other")
    ax.set_ylim(ax.get_ylim())
    ax.axhline(depth, color=INK, linestyle="-", label="first split")
    ax.plot([length, length], [depth, ax.get_ylim()[1]], "--", color=RED, label="second split")
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    ax.set(xlabel="bill length (mm)", ylabel="bill depth (mm)")
