"""Loading data: the files in a lesson's own data folders, and those that all lessons share."""

import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from treebook.catalogue import folder_of
from treebook.exercises import DATA_FOLDERS
from treebook_data import FOLDER


def load(name: str) -> pd.DataFrame:
    """Give a fresh copy of the table in the file `name`.csv, as in `load("penguins")`."""
    return _read(_find(name, ".csv", sys._getframe(1).f_globals)).copy()


def load_text(name: str) -> str:
    """Give the passage in the file `name`.txt, as one line."""
    return " ".join(_find(name, ".txt", sys._getframe(1).f_globals).read_text(encoding="utf-8-sig").split())


def data_file(name: str) -> Path:
    """Find a data file of any other kind, as in `data_file("map.json")`."""
    return _find(Path(name).stem, Path(name).suffix, sys._getframe(1).f_globals)


def _find(name: str, suffix: str, caller: Mapping[str, Any]) -> Path:
    """Find a data file for the caller, which is a notebook or a module in a lesson's folder."""
    lesson = folder_of(caller) or Path(caller.get("__file__") or FOLDER).parent
    folders = [FOLDER, *(lesson / name for name in DATA_FOLDERS)]
    known = {path.stem: path for folder in folders for path in folder.glob(f"*{suffix}")}
    if name not in known:
        raise ValueError(f"There is no data set called {name!r}. Choose from: {', '.join(sorted(known))}.")
    return known[name]


@cache
def _read(path: Path) -> pd.DataFrame:
    # Left to itself, pandas would read the category "None" as a gap.
    return pd.read_csv(path, keep_default_na=False, na_values=["", "NA"])
