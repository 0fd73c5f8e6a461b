"""Pictures of stumps, weighted points and votes. The negative side is hatched as well as red."""

from collections.abc import Callable, Sequence
from itertools import pairwise, product
from string import ascii_uppercase
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from treebook.checking.plain import plain
from treebook.judging.by_hand import as_number
from treebook.plots.style import BLUE, GREY, INK, RED, add_key, new_axes, new_panels
from treebook.records import Stump

Ensemble = Sequence[tuple[float, Stump]]

# Every picture shows the square from 0 to this.
SIDE = 11
_SIDES: dict[int, dict[str, Any]] = {
    1: {"facecolor": to_rgba(BLUE, 0.16), "linewidth": 0},
    -1: {"facecolor": to_rgba(RED, 0.1), "edgecolor": to_rgba(RED, 0.3), "hatch": "//", "linewidth": 0},
}
_POINTS = {1: (BLUE, "o"), -1: (RED, "s")}
_SMALLEST_AREA = 5


def draw_round(
    X: np.ndarray, y: np.ndarray, stump: Stump | None = None, weights: Any = None, title: str = ""
) -> Axes:
    """Lettered points, and the stump if there is one. `weights` is a list, or a table by letter."""
    ax = new_axes(6.2, 4.4)
    if stump:
        shade(ax, [stump], stump.predict)
    scatter(ax, X, y, None if weights is None else in_order(weights), lettered=True)
    ax.set_title(": ".join(filter(None, [title, rule(stump) if stump else ""])))
    add_legend(ax, sides=stump is not None, place="right center")
    return ax


def draw_vote(X: np.ndarray, y: np.ndarray, ensemble: Ensemble, vote: Callable[..., Any]) -> None:
    """Each stump, and then the regions that `vote(ensemble, X)` makes of them."""
    *singles, together = new_panels(len(ensemble) + 1, width=11.6, height=3.3)
    for ax, (alpha, stump) in zip(singles, ensemble, strict=True):
        shade(ax, [stump], stump.predict)
        scatter(ax, X, y, area=170, lettered=True)
        ax.set_title(f"{rule(stump)}\nalpha = {alpha:.2f}", size=11)
    shade(together, [stump for _, stump in ensemble], lambda rows: vote(ensemble, rows))
    scatter(together, X, y, area=170, lettered=True)
    together.set_title("their weighted vote", size=11, weight="bold")
    add_legend(together)


def draw_error_curves(training: Sequence[float], test: Sequence[float], bound: np.ndarray) -> None:
    """The two errors after each round, beside the bound."""
    ax = new_axes(7, 4)
    rounds = np.arange(1, len(training) + 1)
    ax.plot(rounds, training, label="training error")
    ax.plot(rounds, test, label="test error")
    ax.plot(rounds, bound, color=INK, label="bound on the training error")
    ax.axhline(0, color=GREY, linewidth=0.5, linestyle="-", zorder=0)
    ax.set(xlabel="rounds", ylabel="share of rows wrong")
    ax.locator_params(axis="x", integer=True, steps=[1, 2, 5, 10], nbins=10)
    ax.legend(frameon=False)


def rule(stump: Stump) -> str:
    """A stump in words, with the features counted from 1 as on the axes."""
    return f"+1 where x{int(stump.feature) + 1} {'≤' if stump.sign > 0 else '>'} {stump.threshold:.3g}"


def shade(ax: Axes, stumps: Sequence[Stump], predict: Callable[[np.ndarray], Any]) -> None:
    """Shade by `predict`, which can only change where one of `stumps` cuts, and dash the boundary."""
    across, up = (
        sorted({0, SIDE, *(s.threshold for s in stumps if s.feature == feature and 0 < s.threshold < SIDE)})
        for feature in (0, 1)
    )
    cells = list(product(pairwise(across), pairwise(up)))
    labels = plain(predict(np.mean(cells, axis=2)))
    corners = {(xs[0], ys[0]): label for (xs, ys), label in zip(cells, labels, strict=True)}
    for (left, right), (low, high) in cells:
        label = corners[left, low]
        ax.add_patch(Rectangle((left, low), right - left, high - low, **_SIDES[1 if label > 0 else -1]))
        if corners.get((right, low), label) != label:
            ax.plot([right, right], [low, high], color=INK, linestyle="--", linewidth=1.2)
        if corners.get((left, high), label) != label:
            ax.plot([left, right], [high, high], color=INK, linestyle="--", linewidth=1.2)


def scatter(
    ax: Axes, X: np.ndarray, y: np.ndarray, weights: Any = None, area: float = 300, lettered: bool = False
) -> None:
    """Points by their labels, sized by weight. `area` is that of a point of average weight."""
    areas = area * (np.ones(len(y)) if weights is None else np.divide(weights, np.mean(weights)))
    for label, (colour, marker) in _POINTS.items():
        # A square covers more than a circle of the same nominal size.
        sizes = np.maximum(areas[y == label], _SMALLEST_AREA) * (np.pi / 4 if marker == "s" else 1)
        x1, x2 = X[y == label].T
        ax.scatter(x1, x2, s=sizes, color=colour, marker=marker, linewidths=0, zorder=3)
    for letter, (x1, x2) in zip(ascii_uppercase if lettered else "", X, strict=False):
        ax.text(x1, x2, letter, color="white", weight="bold", size=9, ha="center", va="center_baseline")
    ticks = range(0, SIDE, 1 if lettered else 2)
    ax.set(xlim=(0, SIDE), ylim=(0, SIDE), xticks=ticks, yticks=ticks, xlabel="x1", ylabel="x2", aspect=1)


def add_legend(ax: Axes, sides: bool = True, place: str = "lower center") -> None:
    """A key to the two kinds of point and, with `sides`, to the two shades."""
    handles: list[Any] = [
        Line2D([], [], color=colour, marker=marker, linestyle="", markersize=8, label=f"label {label:+d}")
        for label, (colour, marker) in _POINTS.items()
    ]
    handles += [Patch(**style, label=f"predicts {label:+d}") for label, style in _SIDES.items() if sides]
    add_key(ax, place, handles, columnspacing=1)


def in_order(weights: Any) -> list[float]:
    """A by-hand table's numbers, in whichever of the forms that `check` accepts it was written."""
    weights = plain(weights)
    if isinstance(weights, dict):
        by_letter = {str(letter).strip().upper(): weight for letter, weight in weights.items()}
        weights = [by_letter[letter] for letter in ascii_uppercase if letter in by_letter]
    return [as_number(weight) or 0 for weight in weights]
