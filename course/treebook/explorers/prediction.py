"""A prediction against its cross-entropy."""

from collections.abc import Callable

import numpy as np

from treebook.explorers.frame import explore, slider
from treebook.plots.style import BLUE, GREY, INK, RED, new_panels

Measure = Callable[[np.ndarray, np.ndarray], float]


def explore_prediction(cross_entropy: Measure, kl_divergence: Measure) -> None:
    """Both are the student's own functions."""
    forecasts = np.linspace(0.01, 0.99, 99)

    def measured(measure: Measure, rain: float, forecast: float) -> float:
        return abs(float(measure(np.array([rain, 1 - rain]), np.array([forecast, 1 - forecast]))))

    def draw(rain: float, forecast: float) -> None:
        bars, graph = new_panels(2, width=9.2, height=3.6)
        bars.bar([-0.2, 0.8], [rain, 1 - rain], 0.38, color=BLUE, label="true")
        predicted = [forecast, 1 - forecast]
        bars.bar([0.2, 1.2], predicted, 0.38, fc="white", ec=RED, hatch="//", label="predicted")
        bars.set_xticks([0, 1], ["rain", "dry"])
        bars.set(ylabel="probability", ylim=(0, 1.2), yticks=np.linspace(0, 1, 6))
        bars.legend(loc="upper center", ncols=2, frameon=False)

        paid, excess = measured(cross_entropy, rain, forecast), measured(kl_divergence, rain, forecast)
        floor = abs(paid - excess)
        curve = [measured(cross_entropy, rain, each) for each in forecasts]
        graph.plot(forecasts, curve, label="cross-entropy")
        graph.axhline(floor, color=GREY, linestyle="--", label="entropy of the truth")
        graph.vlines(forecast, floor, paid, color=RED, lw=4, label="KL divergence")
        graph.plot([forecast], [paid], "o", color=INK, ms=8)
        graph.set(xlabel="predicted probability of rain", ylabel="bits", xlim=(0, 1))
        graph.set_ylim(-0.1, max(4, paid + 0.3))
        graph.set_title(f"{paid:.2f} bits = entropy {floor:.2f} + KL {excess:.2f}")
        graph.legend(loc="upper center", frameon=False)

    rain = slider("true probability of rain", 0, 1, 0.75, step=0.05, stops=(0, 0.1, 0.25, 0.5, 0.9, 1))
    stops = (0.01, *np.arange(1, 20) / 20, 0.99)
    explore(draw, rain, slider("predicted probability of rain", 0.01, 0.99, 0.2, step=0.01, stops=stops))
