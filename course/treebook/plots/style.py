"""One look for every figure. Colour never carries a meaning alone: a marker, dash or label goes with it."""

import matplotlib.pyplot as plt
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
