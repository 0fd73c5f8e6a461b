"""One look for every figure. Colour never carries a meaning alone: a marker, dash or label goes with it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from cycler import cycler
from matplotlib.axes import Axes

# Okabe and Ito's palette, chosen to stay distinct without full colour vision.
BLUE, RED, GREEN, ORANGE, PURPLE, SKY = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"
GREY, INK = "#888888", "#222222"
COLOURS = (BLUE, RED, GREEN, PURPLE, ORANGE)
DASHES = ("-", "--", ":", "-.", (0, (6, 2, 1, 2, 1, 2)))
MARKERS = ("o", "s", "^", "D", "v")


def new_axes(width: float = 6.4, height: float = 3.8) -> Axes:
    """A figure with one set of axes."""
    return new_panels(1, width, height)[0]


def new_panels(count: int, width: float = 9.6, height: float = 3.4) -> list[Axes]:
    """A figure with `count` sets of axes that would have this size side by side.

    Four or more are set in rows of two, since a longer row cannot be read on a phone.
    """
    columns = count if count < 4 else 2
    rows = -(-count // columns)
    figure = plt.figure(figsize=(width * columns / count, height * rows), layout="constrained")
    panels = [figure.add_subplot(rows, columns, place + 1) for place in range(count)]
    for ax in panels:
        ax.spines[["top", "right"]].set_visible(False)
        ax.set_prop_cycle(cycler(color=COLOURS) + cycler(linestyle=DASHES))
    return panels


def titled_panels(contents: Mapping[str, Any], ylabel: str = "", **size: float) -> Iterator[tuple[Axes, Any]]:
    """A figure with a panel under each title, each paired with its content. Only the first has the `ylabel`."""
    for place, (ax, title) in enumerate(zip(new_panels(len(contents), **size), contents, strict=True)):
        ax.set(title=title, ylabel="" if place else ylabel)
        yield ax, contents[title]


def add_key(ax: Axes, place: str = "lower center", handles: Sequence[Any] = (), **options: Any) -> None:
    """A legend outside the panels, with each label of `handles`, or else of `ax`, once."""
    shown = list({each.get_label(): each for each in handles or ax.get_legend_handles_labels()[0]}.values())
    options |= {"loc": f"outside {place}", "ncols": 1 if place == "right center" else len(shown)}
    ax.figure.legend(handles=shown, frameon=False, **options)


def draw_bars(ax: Axes, names: Any, values: Any, fmt: str = "%g", color: str = BLUE, **text: Any) -> Any:
    """A level bar for each name, from the bottom up, with its value at its end. Returns the bars."""
    bars = ax.barh(names, values, color=color)
    ax.bar_label(bars, fmt=fmt, padding=3, **text)
    return bars


def draw_blocks(ax: Axes, names: Any, widths: Any, heights: Any, at_foot: bool = False) -> None:
    """Blocks laid end to end from 0 to 1, each labelled with its name and its two sides."""
    centres = np.cumsum(widths) - np.divide(widths, 2)
    ax.bar(centres, heights, widths, color=BLUE, alpha=0.3, edgecolor=INK)
    for name, centre, width, height in zip(names, centres, widths, heights, strict=True):
        y, anchor = (0.03, "bottom") if at_foot else (height / 2, "center")
        ax.text(centre, y, f"{name}\n{width:g} × {height:g}", ha="center", va=anchor, size=9)
    ax.set_xlim(0, 1)
