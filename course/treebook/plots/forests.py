"""Pictures of votes, cuts and samples."""

from collections.abc import Mapping, Sequence

import numpy as np

from treebook.plots.style import (
    BLUE,
    COLOURS,
    GREY,
    INK,
    MARKERS,
    RED,
    add_key,
    new_axes,
    new_panels,
    titled_panels,
)


def draw_juries(juries: Mapping[str, Sequence[str]]) -> None:
    """Each jury is a string per tree, with "x" for each case that the tree gets wrong."""
    for ax, trees in titled_panels(juries, height=3.1):
        wrong = np.array([[mark == "x" for mark in tree] for tree in trees])
        lost = wrong.mean(axis=0) > 0.5
        heights = np.append(np.arange(len(trees)), len(trees) + 0.5)
        for height, row in zip(heights, [*wrong, lost], strict=True):
            right, missed = np.flatnonzero(~row) + 1, np.flatnonzero(row) + 1
            ax.plot(right, np.full(len(right), height), "o", color=BLUE, ms=6, label="right")
            ax.plot(missed, np.full(len(missed), height), "X", color=RED, ms=11, label="wrong")
        ax.axhline(len(trees) - 0.25, color=GREY, lw=1, linestyle="-")
        ax.set_yticks(heights, [*(f"tree {number + 1}" for number in range(len(trees))), "the vote"])
        ax.set(xlabel="case", xticks=range(1, len(lost) + 1), ylim=(heights[-1] + 0.6, -0.6))
        ax.spines[:].set_visible(False)
        ax.tick_params(length=0)
    add_key(ax, "right center")


def draw_gaps(x: Sequence[float], labels: Sequence[str]) -> None:
    """Labelled points on a line, with a dashed threshold in each gap."""
    ax = new_axes(7, 1.7)
    for name, colour, marker in zip(sorted(set(labels)), COLOURS, MARKERS, strict=False):
        places = [value for value, label in zip(x, labels, strict=True) if label == name]
        ax.scatter(places, np.zeros(len(places)), s=140, color=colour, marker=marker, label=name)
    values = sorted(set(x))
    for threshold in np.convolve(values, [0.5, 0.5], mode="valid"):
        ax.plot([threshold] * 2, [-1, 0.6], "--", color=GREY)
        ax.text(threshold, 0.7, f"{threshold:g}", ha="center", color=INK)
    ax.set(xlabel="x", yticks=[], ylim=(-1, 1.2))
    ax.spines["left"].set_visible(False)
    add_key(ax, "right center", labelspacing=1)


def draw_samples(samples: Sequence[Sequence[int]]) -> None:
    """For each sample, a stack of dots over each row that it drew, and a cross under each that it missed."""
    panels = new_panels(len(samples), width=10, height=2.5)
    all_counts = [np.bincount(sample, minlength=len(sample)) for sample in samples]
    for ax, counts in zip(panels, all_counts, strict=True):
        for row, count in enumerate(counts):
            ax.plot([row] * count, range(1, count + 1), "o", color=BLUE, ms=10)
        missed = np.flatnonzero(counts == 0)
        ax.plot(missed, np.zeros(len(missed)), "x", color=RED, ms=8, mew=2)
        ax.set(title=f"{len(missed)} of {len(counts)} rows left out", xlabel="row", xticks=range(len(counts)))
        ax.set(yticks=range(np.max(all_counts) + 1), ylim=(-0.5, np.max(all_counts) + 0.5))
    panels[0].set_ylabel("times drawn")
