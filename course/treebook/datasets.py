"""Loading the course's data."""

from functools import cache

import pandas as pd

from treebook_data import FOLDER


def load(name: str) -> pd.DataFrame:
    """A fresh copy of "penguins", "mushroom", "sonar", "sacramento" or "play_tennis"."""
    return _read(name).copy()


def load_text(name: str) -> str:
    """The passage called "darwin", as one line."""
    known = sorted(path.stem for path in FOLDER.glob("*.txt"))
    if name not in known:
        raise ValueError(f"There is no text called {name!r}. Choose from: {', '.join(known)}.")
    return " ".join((FOLDER / f"{name}.txt").read_text(encoding="utf-8").split())


@cache
def _read(name: str) -> pd.DataFrame:
    known = sorted(path.stem for path in FOLDER.glob("*.csv"))
    if name not in known:
        raise ValueError(f"There is no data set called {name!r}. Choose from: {', '.join(known)}.")
    # Left to itself, pandas would read the category "None" as a gap.
    return pd.read_csv(FOLDER / f"{name}.csv", keep_default_na=False, na_values=["", "NA"])
