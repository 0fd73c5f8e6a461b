"""A split's chord under the three impurity curves."""

from collections.abc import Callable

import numpy as np

from treebook.explorers.frame import explore, slider
from treebook.plots.chords import CRITERIA, draw_chord
from treebook.plots.style import add_key, new_panels

# With this many rows, every position of the sliders makes whole numbers of them.
ROWS = 200
STOPS = (0, 0.15, 0.3, 0.55, 0.8, 0.95, 1)


def explore_chord(node_impurity: Callable[..., float], split_gain: Callable[..., float]) -> None:
    """Both functions are the student's own."""
    shares = np.linspace(0, 1, 101)
    curves = {name: [node_impurity(_node(100, share), name) for share in shares] for name in CRITERIA}

    def draw(left_share: float, right_share: float, going_left: float) -> None:
        size = round(ROWS * going_left)
        left, right = _node(size, left_share), _node(ROWS - size, right_share)
        nodes = (left, right, np.append(left, right))
        panels = new_panels(3, height=3.7)
        for ax, name in zip(panels, CRITERIA, strict=True):
            ax.plot(shares, curves[name])
            first, second, parent = ((float(node.mean()), node_impurity(node, name)) for node in nodes)
            gain = split_gain(left, right, name)
            draw_chord(ax, first, second, parent, gain)
            ax.set(title=f"{name}: gain {abs(gain):.3f}", xlabel="share of positive rows")
            ax.set_ylim(0, 1.08 * max(curves[name]))
        panels[0].set_ylabel("impurity")
        add_key(panels[0])

    explore(
        draw,
        slider("positive share, left child", 0, 1, 0.15, step=0.05, stops=STOPS),
        slider("positive share, right child", 0, 1, 0.8, step=0.05, stops=STOPS),
        slider("share of rows going left", 0.1, 0.9, 0.4, step=0.1, stops=(0.1, 0.8)),
    )


def _node(rows: int, positive_share: float) -> np.ndarray:
    return (np.arange(rows) < round(rows * positive_share)).astype(int)
