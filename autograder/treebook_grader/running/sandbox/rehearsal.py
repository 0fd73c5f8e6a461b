"""Doing once, for all later workers, what libraries put off until their first use."""

import contextlib
from functools import cache

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

import treebook
from treebook.checking.calls import invoke
from treebook.checking.drawing import make_spare
from treebook_data import FOLDER
from treebook_grader.running.worker.statements import statements_of


@cache
def rehearse() -> None:
    for path in FOLDER.glob("*.csv"):
        with contextlib.suppress(ValueError):
            treebook.load(path.stem)
    table = pd.DataFrame({"x": ["a", "b", "a"], "y": [1, 2, 2]})
    for _, group in table.groupby("x"):
        group["y"].value_counts(normalize=True).to_string()
    np.unique(table["x"].to_numpy(), return_counts=True)
    np.unique(np.arange(3))
    statements_of(0, "rehearsal", "%matplotlib inline\nx = (")
    invoke(_draw, (), draws=True)
    make_spare()


def _draw(ax: Axes) -> None:
    ax.plot([0, 1], [0, 1], label="line")
    ax.scatter([0], [1])
    pd.Series([0, 1]).plot(ax=ax)
    ax.legend()
    ax.figure.canvas.draw()
