"""A forest's boundary as trees are added."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from treebook.explorers.frame import explore, slider
from treebook.plots.style import BLUE, INK, RED, add_key, new_panels
from treebook.records import Cut, Leaf

SHADES = LinearSegmentedColormap.from_list("votes", ["#9CC8E2", "white", "#EFC09C"])


def two_moons(n: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """X and y for n made-up points in two noisy crescents, labelled 0 and 1."""
    rng = np.random.default_rng(seed)
    y, angle = np.arange(n) % 2, rng.uniform(0, np.pi, n)
    arc = np.column_stack([np.cos(angle) - 0.5, np.sin(angle) - 0.25])
    return np.where(y[:, None], -arc, arc) + rng.normal(0, 0.2, (n, 2)), y


def explore_forest(forest: Sequence[Leaf | Cut], X: np.ndarray, y: np.ndarray) -> None:
    """`forest` is the student's own, grown on X and y from `two_moons`."""
    low, high = X.min(axis=0) - 0.2, X.max(axis=0) + 0.2
    across, up = np.meshgrid(np.linspace(low[0], high[0], 200), np.linspace(low[1], high[1], 130))
    grid = np.column_stack([across.ravel(), up.ravel()])
    new_X, new_y = two_moons(2000, seed=1)
    maps = np.array([tree.predict(grid).reshape(across.shape) == 1 for tree in forest])
    says_one = np.array([tree.predict(new_X) == 1 for tree in forest])

    def panel(ax: Axes, title: str, trees: slice) -> None:
        share = maps[trees].mean(axis=0)
        error = np.mean((says_one[trees].mean(axis=0) > 0.5) != new_y)
        ax.pcolormesh(across, up, share, cmap=SHADES, vmin=0, vmax=1)
        if share.min() < 0.5 < share.max():
            ax.contour(across, up, share, levels=[0.5], colors=INK, linewidths=1.3)
        for label, colour, marker in ((0, BLUE, "o"), (1, RED, "^")):
            x0, x1 = X[y == label].T
            ax.scatter(x0, x1, s=20, color=colour, marker=marker, label=f"class {label}")
        ax.set(title=f"{title}: {error:.1%} wrong on new points", xlabel="column 0", aspect="equal")

    def draw(count: int) -> None:
        newest, together = new_panels(2, width=9.6, height=3.5)
        panel(newest, f"Tree {count} alone", slice(count - 1, count))
        panel(together, f"Vote of {count}", slice(count))
        newest.set_ylabel("column 1")
        add_key(newest)

    # Odd numbers of trees cannot tie.
    explore(draw, slider("trees", 1, len(forest), min(25, len(forest)), step=2))
