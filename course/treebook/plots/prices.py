"""Pictures of models that predict house prices, in thousands of dollars."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from treebook.plots.style import BLUE, GREY, MARKERS, draw_bars, new_axes, titled_panels

AREA, PRICE = "area (square feet)", "price ($1000)"


def draw_fits(areas: np.ndarray, prices: np.ndarray, models: Mapping[str, Callable]) -> None:
    """A panel of the houses for each model, which is a function from a one-column table of areas to prices."""
    grid = np.linspace(areas.min(), areas.max(), 1500)[:, None]
    for ax, predict in titled_panels(models, PRICE, width=max(6, 3.4 * len(models))):
        ax.scatter(areas, prices, s=7, color=GREY, alpha=0.5, linewidths=0)
        ax.plot(grid, predict(grid), color=BLUE, lw=1.4)
        ax.set_xlabel(AREA)


def draw_depth_errors(depths: Sequence[int], errors: Mapping[str, Sequence[float]]) -> None:
    """A line for each kind of error, against the depth that the tree was allowed."""
    ax = new_axes()
    for (name, values), marker in zip(errors.items(), MARKERS, strict=False):
        ax.plot(depths, values, marker=marker, label=name)
    ax.set(xlabel="greatest depth allowed", ylabel="RMSE ($1000)", xticks=depths, ylim=(0, None))
    ax.legend(frameon=False)


def draw_spread(areas: np.ndarray, curves: Mapping[str, Sequence[np.ndarray]]) -> None:
    """A panel for each kind of model, with the prices that each of its fits gives at `areas`."""
    top = 1.05 * max(np.max(fits) for fits in curves.values())
    titled = {f"{name}: variance {np.var(fits, axis=0).mean():.0f}": fits for name, fits in curves.items()}
    for ax, fits in titled_panels(titled, PRICE, height=3.6):
        ax.plot(areas, np.transpose(fits), "-", color=BLUE, lw=0.9, alpha=0.6)
        ax.set(xlabel=AREA, ylim=(0, top))


def draw_importances(names: Sequence[str], rises: Sequence[float]) -> None:
    """A bar for each column's importance, with the largest on top."""
    ax = new_axes(6.4, 2.8)
    order = np.argsort(rises)
    draw_bars(ax, np.take(names, order), np.take(rises, order), "%.1f")
    ax.set(xlabel="rise in RMSE when the column is shuffled ($1000)")
    ax.margins(x=0.08)
