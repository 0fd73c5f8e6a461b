"""Pictures of gradient descent, and of the models that it fits."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from treebook.plots.style import BLUE, COLOURS, GREY, INK, MARKERS, RED, new_axes, new_panels


def draw_descent(loss: Callable[[float], float], visited: Sequence[float], span: tuple[float, float]) -> None:
    """The loss of a model with one weight, and the weights that were visited on the way down."""
    ax = new_axes(6.4, 3.4)
    weights = np.linspace(*span, 100)
    ax.plot(weights, [loss(weight) for weight in weights])
    points = [(weight, loss(weight)) for weight in visited]
    ax.plot(*zip(*points, strict=True), "o", color=INK)
    arrow = {"arrowstyle": "->", "color": RED, "lw": 1.5, "connectionstyle": "arc3,rad=-0.35", "shrinkB": 4}
    for step, point in enumerate(points):
        name = str(step) if step else "start"
        ax.annotate(name, point, (-6, -9), textcoords="offset points", ha="center", va="top", size=9)
        if step:
            ax.annotate("", point, points[step - 1], arrowprops=arrow)
    ax.set(xlabel="weight w", ylabel="loss", title="Each step goes downhill")
    ax.margins(y=0.12)


def draw_price_fit(losses: Sequence[float], prices: np.ndarray, predictions: np.ndarray) -> None:
    """The loss at each step, and each house's predicted price against its real one."""
    history, fit = new_panels(2, height=3.8)
    _draw_history(history, losses, "squared loss")
    fit.scatter(prices, predictions, s=9, color=BLUE, alpha=0.45, linewidths=0)
    fit.plot([0, prices.max()], [0, prices.max()], "--", color=INK, lw=1, label="a perfect prediction")
    fit.set(xlabel="real price (thousand dollars)", ylabel="predicted price (thousand dollars)")
    fit.legend(frameon=False, loc="upper left")


def draw_classifier(
    losses: Sequence[float],
    X: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    classes: Sequence[str],
    features: Sequence[str],
) -> None:
    """The loss at each step, and the rows on a map of the class with the highest score.

    X has a column of ones and two features. `weights` has a row for each class, or is 1-D and scores class 1.
    """
    history, plane = new_panels(2, width=10.4, height=3.9)
    _draw_history(history, losses, "cross-entropy (bits)")
    by_class = weights if weights.ndim == 2 else np.array([np.zeros_like(weights), weights])
    across, up = np.meshgrid(*(np.linspace(x.min() - 0.3, x.max() + 0.3, 250) for x in X[:, 1:].T))
    scores = np.stack([np.ones_like(across), across, up], axis=-1) @ by_class.T
    shades = ListedColormap(COLOURS[: len(classes)])
    edges = np.arange(len(classes) + 1) - 0.5
    plane.contourf(across, up, scores.argmax(axis=-1), edges, cmap=shades, alpha=0.12)
    for label, name in enumerate(classes):
        lead = scores[..., label] - np.delete(scores, label, axis=-1).max(axis=-1)
        plane.contour(across, up, lead, [0], colors=GREY, linewidths=1)
        fill = "none" if label == 1 else COLOURS[label]
        xs, ys = X[y == label, 1:].T
        plane.scatter(xs, ys, s=16, marker=MARKERS[label], fc=fill, ec=COLOURS[label], label=name)
    plane.set(xlabel=f"{features[0]} (standardised)", ylabel=f"{features[1]} (standardised)")
    plane.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, handletextpad=0.1)


def _draw_history(ax: Axes, losses: Sequence[float], name: str) -> None:
    ax.plot(losses)
    ax.set(xlabel="steps taken", ylabel=name, ylim=(0, None))
