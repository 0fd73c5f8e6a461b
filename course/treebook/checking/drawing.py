"""Reading back what a plotting function drew, as data."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D


@dataclass(frozen=True)
class Series:
    """One run of points. `style` is "line", "points", "bars" or "steps"."""

    x: list[float]
    y: list[float]
    style: str


@dataclass(frozen=True)
class Drawing:
    series: list[Series]
    x_label: str
    y_label: str


def capture(plot: Callable[..., Any], *arguments: Any) -> Drawing:
    """Call `plot(ax, *arguments)` and report what it drew, on `ax` or on a figure of its own."""
    import matplotlib.pyplot as plt

    before = set(plt.get_fignums())
    # Either call would throw the figure away before it has been read.
    paused = {"show": plt.show, "close": plt.close}
    vars(plt).update(dict.fromkeys(paused, lambda *_, **__: None))
    try:
        with plt.ioff():
            plot(plt.figure().add_subplot(), *arguments)
        axes = [ax for number in plt.get_fignums() if number not in before for ax in plt.figure(number).axes]
        return Drawing(
            series=[series for ax in axes for series in _series(ax)],
            x_label=" ".join(ax.get_xlabel() for ax in axes).strip(),
            y_label=" ".join(ax.get_ylabel() for ax in axes).strip(),
        )
    finally:
        vars(plt).update(paused)
        for number in set(plt.get_fignums()) - before:
            plt.close(number)


def _series(ax: Axes) -> Iterator[Series]:
    from matplotlib.collections import LineCollection, PathCollection
    from matplotlib.container import BarContainer

    for line in ax.lines:
        # axhline and axvline are guides, placed in the axes' own coordinates.
        if line.get_transform() is ax.transData and _shows(line):
            joined = "line" if line.get_drawstyle() == "default" else "steps"
            yield _from_pairs(line.get_xydata(), "points" if line.get_linestyle() == "None" else joined)
    for collection in ax.collections:
        if isinstance(collection, PathCollection):
            yield _from_pairs(collection.get_offsets(), "points")
        elif isinstance(collection, LineCollection):
            yield from (_from_pairs(segment, "line") for segment in collection.get_segments())
    for bars in ax.containers:
        if isinstance(bars, BarContainer) and bars.datavalues is not None:
            across = 1 if bars.orientation == "horizontal" else 0
            places = [bar.get_center()[across] for bar in bars.patches]
            yield _from_pairs(np.column_stack([places, bars.datavalues]), "bars")


def _shows(line: Line2D) -> bool:
    """One point without a marker leaves no ink."""
    has_line = line.get_linestyle() != "None" and np.size(line.get_xydata()) > 2
    return has_line or line.get_marker() not in ("None", "none", "", " ", None)


def _from_pairs(pairs: Any, style: str) -> Series:
    points: np.ndarray = np.ma.filled(np.ma.asarray(pairs, dtype=float), np.nan).reshape(-1, 2)
    # matplotlib leaves out points that are not finite, so they were not drawn.
    x, y = points[np.isfinite(points).all(axis=1)].T
    return Series(x.tolist(), y.tolist(), style)
