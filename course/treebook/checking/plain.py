"""Reducing whatever a student's code returns to plain values, so that checks compare values and not types."""

from collections import deque
from collections.abc import Iterator, KeysView, Mapping, ValuesView
from dataclasses import dataclass, fields
from decimal import Decimal
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from treebook.checking.drawing import Drawing, Series
from treebook.records import Cut, Leaf, Split, Stump

LONGEST_ITERATOR = 1_000_000


@dataclass(frozen=True)
class Opaque:
    """Stands for an object that no exercise asks for. It equals no right answer."""

    type_name: str

    def __repr__(self) -> str:
        return f"<{self.type_name} object>"


RECORDS = (Leaf, Split, Cut, Stump, Drawing, Series, Opaque)
_SEQUENCES = (list, tuple, set, frozenset, deque, KeysView, ValuesView)
_ARRAYS = (np.ndarray, np.generic, pd.Index, pd.api.extensions.ExtensionArray)


def plain(value: Any) -> Any:
    """`value` as None, Ellipsis, bool, int, float, str, list, dict or one of RECORDS, all the way down.

    Every kind of sequence becomes a list; a pandas Series does too, unless its index is text.
    """
    if value is None or value is ... or type(value) in (bool, int, float, str):
        return value
    if isinstance(value, pd.Series):
        named = len(value) > 0 and value.index.is_unique and all(isinstance(key, str) for key in value.index)
        return plain(value.to_dict() if named else value.tolist())
    if isinstance(value, pd.DataFrame):
        return plain(value.to_numpy())
    if type(value) is np.ndarray and value.dtype.kind in "biufU" and value.dtype != np.longdouble:
        return value.tolist()
    if isinstance(value, np.floating):
        return float(value)
    if isinstance(value, _ARRAYS):
        return plain(value.tolist())
    if isinstance(value, str):
        return "".join(value)
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real | Decimal):
        return float(value)
    if isinstance(value, Mapping):
        return {_key(plain(key)): plain(item) for key, item in value.items()}
    for record in RECORDS:
        if isinstance(value, record):
            return record(*(plain(getattr(value, field.name)) for field in fields(record)))
    if isinstance(value, _SEQUENCES):
        return [plain(item) for item in value]
    if isinstance(value, Iterator | range):
        return [plain(item) for item in islice(value, LONGEST_ITERATOR)]
    return Opaque(type(value).__name__)


def _key(key: Any) -> Any:
    return tuple(_key(part) for part in key) if isinstance(key, list) else key
