"""Doing once, for all later workers, what libraries put off until their first use."""

import contextlib
import pickle
import pkgutil
from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

import treebook
from treebook import explorers, plots
from treebook.checking.calls import invoke
from treebook.checking.drawing import capture
from treebook.checking.plain import plain
from treebook_data import FOLDER
from treebook_grader.running import wire
from treebook_grader.running.worker.kernel import preload
from treebook_grader.running.worker.statements import steps_in


def load(modules: Sequence[str]) -> None:
    """Import these modules, and what scikit-learn imports only when it is given a table."""
    preload(modules)
    if "sklearn.tree" in modules:
        _fit()


@cache
def rehearse() -> None:
    for package in (plots, explorers):
        preload(module.name for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."))
    for path in FOLDER.glob("*.csv"):
        with contextlib.suppress(ValueError):
            treebook.load(path.stem)
    table = pd.DataFrame({"x": ["a", "b", "a"], "y": [1, 2, 2]})
    table["y"].to_string()
    # Python tunes a function to its types only after several calls.
    for column, other in [("x", "y"), ("y", "x")] * 6:
        _count(pickle.loads(pickle.dumps(table)), column, other)
    steps_in("%matplotlib inline\nx = (")
    invoke(capture, (_draw,))
    wire.encode(plain({"a": (np.ones(2), {1}, table["y"]), "b": frozenset()}))


def _count(table: pd.DataFrame, column: str, other: str) -> None:
    for value, group in table.groupby(column):
        shares = group[other].value_counts(normalize=True)
        (shares * np.log2(shares)).sum()
        table[table[column] == value][other].mode()
    table.groupby(column)[other].apply(len).idxmax()
    np.unique(table[column].to_numpy(), return_counts=True)


@cache
def _fit() -> None:
    with contextlib.suppress(ImportError):
        from sklearn.tree import DecisionTreeClassifier

        table = pd.DataFrame({"x": [0.5, 1.5]})
        DecisionTreeClassifier().fit(table, pd.Series([0, 1])).predict(table)


def _draw(ax: Axes) -> None:
    ax.plot([0, 1], [0, 1], label="line")
    ax.scatter([0], [1])
    pd.Series([0, 1]).plot(ax=ax)
    ax.legend()
    ax.figure.canvas.draw()
