"""Reducing whatever a student's code returns to plain values, so that checks compare values and not types."""

from collections import deque
from collections.abc import Iterable, Iterator, KeysView, Mapping, ValuesView
from dataclasses import dataclass, fields, is_dataclass
from decimal import Decimal
from functools import cache
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

LONGEST_ITERATOR = 1_000_000


@dataclass(frozen=True)
class Opaque:
    """Stands for an object that no exercise asks for. It equals no right answer."""

    type_name: str

    def __repr__(self) -> str:
        return f"<{self.type_name} object>"


_SCALARS = {type(None), type(...), bool, int, float, str}
_SEQUENCES = (list, tuple, set, frozenset, deque, KeysView, ValuesView)
_ARRAYS = (np.ndarray, np.generic, pd.Index, pd.api.extensions.ExtensionArray)


def plain(value: Any) -> Any:
    """`value` as None, Ellipsis, bool, int, float, str, list, dict or a record, all the way down.

    Every kind of sequence becomes a list; a pandas Series does too, unless its index is text.
    """
    if type(value) in _SCALARS:
        return value
    if type(value) is list:
        return [item if type(item) in _SCALARS else plain(item) for item in value]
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
    if is_record(value):
        return make_record(record_type(value), map(plain, parts_of(value)))
    if isinstance(value, _SEQUENCES):
        return [plain(item) for item in value]
    if isinstance(value, Iterator | range):
        return [plain(item) for item in islice(value, LONGEST_ITERATOR)]
    return Opaque(type(value).__name__)


def is_record(value: Any) -> bool:
    """A record is an instance of any dataclass."""
    return is_dataclass(value) and not isinstance(value, type)


def record_type(record: Any) -> type:
    """A student's subclass counts as the dataclass that it extends."""
    return _first_dataclass(record.__class__)[0]


def parts_of(record: Any) -> list[Any]:
    return [getattr(record, name) for name in _first_dataclass(record.__class__)[1]]


def make_record(kind: type, parts: Iterable[Any]) -> Any:
    """Runs none of the class's own code."""
    record: Any = object.__new__(kind)
    for name, part in zip(_first_dataclass(kind)[1], parts, strict=True):
        object.__setattr__(record, name, part)
    return record


@cache
def _first_dataclass(kind: Any) -> tuple[Any, list[str]]:
    first = next((base for base in reversed(kind.__mro__) if is_dataclass(base) and fields(base)), kind)
    return first, [field.name for field in fields(first)]


def _key(key: Any) -> Any:
    return tuple(_key(part) for part in key) if isinstance(key, list) else key
