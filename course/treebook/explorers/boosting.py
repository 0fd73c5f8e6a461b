"""AdaBoost round by round."""

from collections.abc import Callable, Sequence
from string import ascii_uppercase
from typing import Any

import numpy as np

from treebook.checking.calls import local
from treebook.explorers.frame import explore, slider
from treebook.plots.boosting import SIDE, add_legend, in_order, rule, scatter, shade
from treebook.plots.style import GREY, INK, draw_bars, new_panels
from treebook.records import Stump

ROUNDS = 20


def slope() -> tuple[np.ndarray, np.ndarray]:
    """Points spread as the seeds of a sunflower are, on either side of a narrow gap along the diagonal."""
    seeds = np.arange(60)
    radius, angle = 5.1 * np.sqrt((seeds + 0.5) / len(seeds)), seeds * np.pi * (3 - np.sqrt(5))
    X = SIDE / 2 + radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    X = X[abs(X[:, 1] - X[:, 0]) > 0.5]
    return X, np.where(X[:, 1] > X[:, 0], 1, -1)


def explore_boosting(adaboost: Callable, update_weights: Callable, boosted_predict: Callable) -> None:
    """The three functions are the student's own."""
    X, y = slope()
    update, vote = local(update_weights), local(boosted_predict)
    ensemble = local(adaboost)(X, y, ROUNDS)
    weights = [np.full(len(y), 1 / len(y))]
    for alpha, stump in ensemble:
        weights.append(np.array(update(weights[-1], y, stump.predict(X), alpha)[0]))
    wrong = [vote(ensemble[: t + 1], X) != y for t in range(len(ensemble))]

    def draw(t: int) -> None:
        single, together, history = new_panels(3, width=10.8, height=4.6)
        alpha, stump = ensemble[t]
        shade(single, [stump], stump.predict)
        scatter(single, X, y, weights[t], area=42)
        single.set_title(f"Round {t}: points sized by weight\n{rule(stump)}, alpha = {alpha:.2f}", size=11)
        so_far = ensemble[: t + 1]
        shade(together, [stump for _, stump in so_far], lambda rows: vote(so_far, rows))
        scatter(together, X, y, area=30)
        together.scatter(X[wrong[t], 0], X[wrong[t], 1], s=130, facecolors="none", edgecolors=INK, zorder=4)
        together.set_title(f"The vote so far\n{wrong[t].sum()} of {len(y)} wrong (ringed)", size=11)
        history.plot(np.sum(wrong, axis=1), color=INK, linewidth=1)
        history.plot([t], [wrong[t].sum()], "o", color=INK, markersize=9)
        history.set(xlabel="round", ylabel="points that the vote gets wrong", box_aspect=1)
        history.locator_params(integer=True)
        add_legend(single)

    explore(draw, slider("round", 0, len(ensemble) - 1, min(4, len(ensemble) - 1)))


def explore_rounds(X: np.ndarray, y: np.ndarray, stumps: Sequence[Stump], tables: Sequence[Any]) -> None:
    """Rounds that were worked by hand, in two steps each. `tables` are the student's weights between them."""
    weights = [np.full(len(y), 1 / len(y)), *(np.array(in_order(table)) for table in tables)]

    def draw(step: int) -> None:
        t, has_stump = divmod(step - 1, 2)
        points, bars = new_panels(2, width=8.6, height=4.4)
        scatter(points, X, y, weights[t], lettered=True)
        points.set_title(f"Round {t}: {rule(stumps[t]) if has_stump else 'the weights'}")
        drawn = draw_bars(bars, list(ascii_uppercase[: len(y)]), weights[t], "%.3f", GREY)
        bars.set(xlabel="weight", xlim=(0, 1.2 * np.max(weights)), ylim=(len(y) - 0.5, -0.5))
        bars.set_title("The last stump's mistakes have grown" if t else "All points start equal")
        if has_stump:
            shade(points, [stumps[t]], stumps[t].predict)
            bars.set_title("The hatched bars add up to the error")
            for missed in np.flatnonzero(stumps[t].predict(X) != y):
                drawn[missed].set(facecolor="white", edgecolor=INK, hatch="///")
                points.plot(*X[missed], "o", color=INK, markersize=30, markerfacecolor="none")
        add_legend(points)

    explore(draw, slider("step", 1, 2 * len(stumps), 1))
