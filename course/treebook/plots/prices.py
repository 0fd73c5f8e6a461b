"""Pictures of models that predict house prices, in thousands of dollars."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from treebook.plots.style import BLUE, GREY, INK, MARKERS, new_axes, new_panels

AREA, PRICE = "area (square feet)", "price ($1000)"


def draw_fits(areas: np.ndarray, prices: np.ndarray, models: Mapping[str, Callable]) -> None:
    """A panel of the houses for each model, which is a function from a one-column table of areas to prices."""
    grid = np.linspace(areas.min(), areas.max(), 1500)[:, None]
    panels = new_panels(len(models), width=max(6, 3.4 * len(models)))
    for ax, (title, predict) in zip(panels, models.items(), strict=True):
        ax.scatter(areas, prices, s=7, color=GREY, alpha=0.5, linewidths=0)
        ax.plot(grid, predict(grid), color=BLUE, lw=1.4)
        ax.set(title=title, xlabel=AREA)
    panels[0].set_ylabel(PRICE)


def draw_depth_errors(depths: Sequence[int], errors: Mapping[str, Sequence[float]]) -> None:
    ax = new_axes()
    for (name, values), marker in zip(errors.items(), MARKERS, strict=False):
        ax.plot(depths, values, marker=marker, label=name)
    ax.set(xlabel="greatest depth allowed", ylabel="RMSE ($1000)", xticks=depths, ylim=(0, None))
    ax.legend(frameon=False)


def draw_spread(areas: np.ndarray, curves: Mapping[str, Sequence[np.ndarray]]) -> None:
    """A panel for each kind of model, with the prices that each of its fits gives at `areas`."""
    panels = new_panels(len(curves), height=3.6)
    top = 1.05 * max(np.max(fits) for fits in curves.values())
    for ax, (title, fits) in zip(panels, curves.items(), strict=True):
        ax.plot(areas, np.transpose(fits), "-", color=BLUE, lw=0.9, alpha=0.6)
        ax.set(title=f"{title}: variance {np.var(fits, axis=0).mean():.0f}", xlabel=AREA, ylim=(0, top))
    panels[0].set_ylabel(PRICE)


def draw_importances(names: Sequence[str], rises: Sequence[float]) -> None:
    ax = new_axes(6.4, 2.8)
    order = np.argsort(rises)
    bars = ax.barh(np.take(names, order), np.take(rises, order), color=BLUE)
    ax.bar_label(bars, fmt="%.1f", padding=3, color=INK)
    ax.set(xlabel="rise in RMSE when the column is shuffled ($1000)")
    ax.margins(x=0.08)
