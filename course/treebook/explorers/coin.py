"""A coin's bias against its entropy."""

from collections.abc import Callable

import numpy as np

from treebook.explorers.frame import explore, slider
from treebook.plots.style import BLUE, INK, RED, new_panels


def explore_coin(entropy: Callable[[np.ndarray], float]) -> None:
    """`entropy` is the student's own function."""
    biases = np.linspace(0, 1, 101)
    curve = [entropy(np.array([p, 1 - p])) for p in biases]
    luck = np.random.default_rng(1).permutation(np.linspace(0.005, 0.995, 100))
    rows, columns = np.divmod(np.arange(100), 10)

    def draw(heads: float) -> None:
        tosses, graph = new_panels(2, width=8.4)
        shows_heads = luck < heads
        tosses.scatter(columns[shows_heads], rows[shows_heads], s=150, color=BLUE, label="heads")
        tosses.scatter(columns[~shows_heads], rows[~shows_heads], s=70, color=RED, marker="x", label="tails")
        tosses.legend(loc="center right", bbox_to_anchor=(0, 0.5), frameon=False)
        tosses.set(title="100 typical tosses", aspect="equal")
        tosses.axis("off")
        bits = abs(entropy(np.array([heads, 1 - heads])))
        graph.plot(biases, curve)
        graph.plot([heads], [bits], "o", color=INK, ms=9)
        graph.set(xlabel="probability of heads", ylabel="entropy (bits)", title=f"{bits:.3f} bits a toss")

    explore(draw, slider("probability of heads", 0, 1, 0.8, step=0.01))
