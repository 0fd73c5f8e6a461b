"""What X tells about Y in five observations, as the values of Y change."""

from collections.abc import Callable

import numpy as np

from treebook.explorers.frame import explore, slider
from treebook.plots.groups import draw_entropy_left, draw_sorting
from treebook.plots.style import new_panels


def explore_observations(
    group_entropy: Callable, conditional_entropy: Callable, mutual_information: Callable
) -> None:
    """The three functions are the student's own."""

    def draw(first: int, second: int) -> None:
        x, y = np.array([0, 0, 1, 1, 1]), np.append(np.arange(2) < first, np.arange(3) < second).astype(int)
        boxes, blocks = new_panels(2, width=8.8, height=3.5)
        counts = {"X = 0": (first, 2 - first), "X = 1": (second, 3 - second)}
        draw_sorting("all five", counts, ("Y = 1", "Y = 0"), boxes)
        left, gain = abs(conditional_entropy(y, x)), abs(mutual_information(y, x))
        groups = {f"X = {at}": (np.mean(x == at), round(abs(group_entropy(y, x, at)), 3)) for at in (0, 1)}
        draw_entropy_left(groups, round(left + gain, 3), round(left, 3), blocks)
        boxes.set(xlim=(-7, 8), title=f"X tells {gain:.3f} bits about Y")
        blocks.set_ylim(-0.02, 1.05)

    explore(
        draw,
        slider("ones among the two with X = 0", 0, 2, 1),
        slider("ones among the three with X = 1", 0, 3, 2),
    )
