"""Reading back what a plotting function drew, as data."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

# Blank axes, each with the settings that it was made under.
_spares: list[tuple[Axes, list[Any]]] = []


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
    # The values of each `imshow`, `matshow` or `pcolormesh`, row by row. A gap is nan.
    images: list[list[Any]] = field(default_factory=list)
    # The texts under the bars or beside them, in the order of `bars`, where they are not just numbers on a scale.
    bar_labels: list[str] = field(default_factory=list)

    @property
    def points(self) -> set[tuple[float, float]]:
        """The dots, however many calls drew them."""
        return set(self._pairs("points"))

    @property
    def bars(self) -> list[float]:
        """The lengths of the bars, in their order along the axis."""
        return [length for _, length in sorted(self._pairs("bars"), key=lambda pair: pair[0])]

    def _pairs(self, style: str) -> list[tuple[float, float]]:
        return [xy for each in self.series if each.style == style for xy in zip(each.x, each.y, strict=True)]


def capture(plot: Callable[..., Any], *arguments: Any, **keywords: Any) -> Drawing:
    """Call `plot(ax, *arguments)` and report what it drew, on `ax` or on a figure of its own."""
    with ReusedFigure() as reused:
        return reused.capture(lambda *given: plot(*given, **keywords), *arguments)


class ReusedFigure:
    """One figure for any number of plots, since making a figure takes far longer than drawing on it."""

    def __enter__(self) -> ReusedFigure:
        self._plt = plt = import_module("matplotlib.pyplot")
        self._before = set(plt.get_fignums())
        self._current = plt.gcf() if self._before else None
        self._ax: Axes | None = None
        return self

    def __exit__(self, *_: object) -> None:
        self._close_figures()
        if self._current:
            self._plt.figure(self._current)

    def capture(self, plot: Callable[..., Any], *arguments: Any) -> Drawing:
        plt = self._plt
        # Either call would throw the figure away before it has been read.
        paused = {"show": plt.show, "close": plt.close}
        try:
            with plt.ioff():
                self._ax = self._blank_axes()
                vars(plt).update(dict.fromkeys(paused, lambda *_, **__: None))
                plot(self._ax, *arguments)
            axes = [ax for n in plt.get_fignums() if n not in self._before for ax in plt.figure(n).axes]
            return Drawing(
                series=[series for ax in axes for series in _series(ax)],
                x_label=" ".join(ax.get_xlabel() for ax in axes).strip(),
                y_label=" ".join(ax.get_ylabel() for ax in axes).strip(),
                images=[image for ax in axes for image in _images(ax)],
                bar_labels=[text for ax in axes for text in _bar_labels(ax)],
            )
        finally:
            vars(plt).update(paused)

    def _blank_axes(self) -> Any:
        plt, ax = self._plt, self._ax
        if ax and _can_be_wiped(ax):
            self._close_figures(but=getattr(ax.figure, "number", None))
            for artist in [*ax.lines, *ax.collections, *ax.patches, *ax.texts]:
                artist.remove()
            ax.containers.clear()
            ax.set_xlabel("")
            ax.set_ylabel("")
            plt.sca(ax)
            return ax
        self._close_figures()
        spare, style = _spares.pop() if _spares else (None, None)
        if spare and style == list(dict.values(plt.rcParams)):
            plt.figure(FigureClass=lambda *_, **__: spare.figure)
            return spare
        return plt.figure().add_subplot()

    def _close_figures(self, but: int | None = None) -> None:
        for number in set(self._plt.get_fignums()) - self._before - {but}:
            self._plt.close(number)


def _can_be_wiped(ax: Axes) -> bool:
    """Say whether removing what was drawn leaves blank axes. Tick texts and `ax.set_xlabel = "p"` would stay."""
    is_patched = any(hasattr(type(ax), name) for name in vars(ax) if name.startswith("set_"))
    has_text = ax.xaxis.have_units() or ax.yaxis.have_units()
    return ax.figure.axes == [ax] and not (ax.images or has_text or is_patched)


def keep_spares(count: int) -> None:
    """Have `count` blank axes ready before a fork, so that each child has its first figures for nothing."""
    from matplotlib import rcParams
    from matplotlib.figure import Figure

    while len(_spares) < count:
        _spares.append((Figure().add_subplot(), list(dict.values(rcParams))))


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


def _images(ax: Axes) -> Iterator[list[Any]]:
    from matplotlib.collections import QuadMesh

    # A colour bar is a mesh too.
    meshes = [each for each in ax.collections if isinstance(each, QuadMesh) and not hasattr(ax, "_colorbar")]
    for each in [*ax.images, *meshes]:
        yield np.ma.filled(np.ma.asarray(each.get_array(), dtype=float), np.nan).tolist()


def _bar_labels(ax: Axes) -> Iterator[str]:
    from matplotlib.ticker import ScalarFormatter

    is_flat = any(getattr(each, "orientation", "") == "horizontal" for each in ax.containers)
    axis = ax.yaxis if is_flat else ax.xaxis
    if ax.containers and not isinstance(axis.get_major_formatter(), ScalarFormatter):
        ticks = zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=True)
        yield from (text.get_text() for _, text in sorted(ticks, key=lambda tick: tick[0]))


def _shows(line: Line2D) -> bool:
    """Say whether a line can be seen. One point without a marker cannot."""
    has_line = line.get_linestyle() != "None" and np.size(line.get_xydata()) > 2
    return has_line or line.get_marker() not in ("None", "none", "", " ", None)


def _from_pairs(pairs: Any, style: str) -> Series:
    points: np.ndarray = np.ma.filled(np.ma.asarray(pairs, dtype=float), np.nan).reshape(-1, 2)
    # matplotlib leaves out points that are not finite, so they were not drawn.
    x, y = points[np.isfinite(points).all(axis=1)].T
    return Series(x.tolist(), y.tolist(), style)
