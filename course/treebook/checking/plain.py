"""Plain values: what a check gets in place of whatever a student's code returned.

Every sequence is a list. One that was a tuple, a set, a Series or a table remembers that, with its labels.
"""

import datetime
import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, KeysView, Mapping, ValuesView
from dataclasses import dataclass, fields, is_dataclass
from decimal import Decimal
from functools import cache
from itertools import islice
from numbers import Integral, Real
from typing import Any, Literal, TypeGuard

import numpy as np
import pandas as pd

LONGEST_ITERATOR = 1_000_000
SCALARS = {type(None), type(...), bool, int, float, str}
# The commonest values, for which the search below would be slow.
_NUMPY_SCALARS = {np.float64, np.int64, np.bool_, np.str_}
TIMES_AND_BINS = (pd.Timestamp, pd.Timedelta, pd.Period, pd.Interval)

Origin = Literal["tuple", "set", "frozenset", "Series", "DataFrame"]
# None stands for pandas' default labels, which only number the entries.
Labels = list[Any] | None


@dataclass(frozen=True)
class Opaque:
    """Stands for an object that cannot be compared. Only the name of its type is known."""

    type_name: str

    def __repr__(self) -> str:
        return f"<{self.type_name} object>"


class Entries(list[Any]):
    """The entries of a tuple, a set or a Series, or the rows of a table."""

    def __init__(
        self, items: Iterable[Any], origin: Origin, labels: Labels = None, columns: Labels = None
    ) -> None:
        super().__init__(items)
        self.origin, self.labels, self.columns = origin, labels, columns


class NamedEntries(dict[Any, Any]):
    """A Series whose labels are distinct texts."""

    origin = "Series"


# A check may quote the type of what it got.
Entries.__name__, NamedEntries.__name__ = "list", "dict"


def plain(value: Any) -> Any:
    """`value` as None, Ellipsis, a number, a text, a time, a bin, a list, a dict or a record, all the way down."""
    if type(value) in SCALARS:
        return value
    if type(value) in _NUMPY_SCALARS:
        return value.item()
    if value is pd.NA or value is pd.NaT:
        return math.nan
    match value:
        case Entries() if value.labels is not None and len(value.labels) != len(value):
            # A check has added or removed entries.
            return _each(value)
        case Entries():
            return Entries(_each(value), value.origin, value.labels, value.columns)
        case list() | deque() | KeysView() | ValuesView():
            return _each(value)
        case tuple():
            return Entries(_each(value), "tuple")
        case set() | frozenset():
            return Entries(_each(value), "set" if isinstance(value, set) else "frozenset")
        case _ if is_record(value) and not isinstance(value, Mapping):
            return make_record(record_type(value), _each(parts_of(value)))
        case np.ndarray() if type(value) is np.ndarray and value.dtype.char in "?bBhHiIlLqQefdU":
            return value.tolist()
        case np.ndarray() if value.dtype.kind in "Mm":
            return _each(value) if value.ndim else plain(value[()])
        case datetime.date() | np.datetime64():
            return math.nan if pd.isna(value) else pd.Timestamp(value)
        case datetime.timedelta() | np.timedelta64():
            return math.nan if pd.isna(value) else pd.Timedelta(value)
        case Integral():
            return int(value)
        case Real() | Decimal():
            return float(value)
        case np.ndarray() | np.generic() | pd.Index() | pd.api.extensions.ExtensionArray():
            return plain(value.tolist())
        case pd.Series():
            labels, items = _labels(value.index), _each(value.tolist())
            if labels and set(map(type, labels)) == {str} and value.index.is_unique:
                return NamedEntries(zip(labels, items, strict=True))
            return Entries(items, "Series", labels)
        case pd.DataFrame():
            rows = _each(value.to_numpy(dtype=object).tolist())
            return Entries(rows, "DataFrame", _labels(value.index), _labels(value.columns))
        case pd.Period() | pd.Interval():
            return value
        case str():
            return "".join(value)
        case Mapping():
            named = {_label(plain(key)): plain(item) for key, item in value.items()}
            return NamedEntries(named) if isinstance(value, NamedEntries) else named
        case _ if is_sparse(value):
            return plain(value.toarray())
        case Iterator() | range():
            return _each(islice(value, LONGEST_ITERATOR))
    return Opaque(type(value).__name__)


def origin_of(value: Any) -> str:
    """The name of the container that a plain list or dict stands for."""
    return value.origin if isinstance(value, Entries | NamedEntries) else type(value).__name__


def is_sparse(value: Any) -> bool:
    return type(value).__module__.startswith("scipy.sparse") and hasattr(value, "toarray")


def is_set(value: Any) -> bool:
    return origin_of(value) in ("set", "frozenset")


def is_pandas(value: Any) -> bool:
    return isinstance(value, Entries | NamedEntries) and value.origin in ("Series", "DataFrame")


def labels_of(value: Any) -> Labels:
    return list(value) if isinstance(value, dict) else value.labels if isinstance(value, Entries) else None


def entries_of(value: Any) -> list[Any]:
    return list(value.values() if isinstance(value, dict) else value)


def with_entries(container: Any, items: Iterable[Any]) -> Any:
    """A plain list or dict like `container`, with its labels, that holds `items` instead."""
    if isinstance(container, dict):
        return type(container)(zip(container, items, strict=True))
    if isinstance(container, Entries):
        return Entries(items, container.origin, container.labels, container.columns)
    return list(items)


def leaves(value: Any) -> list[Any]:
    """All that nested lists and dicts hold."""
    if not isinstance(value, list | dict):
        return [value]
    return [leaf for item in entries_of(value) for leaf in leaves(item)]


def with_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    """Change each of the `leaves` of a plain value."""
    if isinstance(value, list | dict):
        return with_entries(value, (with_leaves(item, change) for item in entries_of(value)))
    return change(value)


def with_floats(value: Any, change: Callable[[float], Any]) -> Any:
    return with_leaves(value, lambda leaf: change(leaf) if isinstance(leaf, float) else leaf)


def is_number(value: Any) -> TypeGuard[float]:
    return isinstance(value, int | float)


def sort_key(value: Any) -> tuple[Any, ...]:
    """Puts any plain values in one order, which is the same on every machine."""
    if isinstance(value, list | dict):
        keys = [*map(sort_key, entries_of(value))]
        return 1, sorted(keys) if is_set(value) or labels_of(value) else keys
    return (0, value) if is_number(value) and value == value else (2, repr(value))


def is_record(value: Any) -> bool:
    """A record is an instance of any dataclass."""
    return hasattr(type(value), "__dataclass_fields__")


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


def _each(items: Iterable[Any]) -> list[Any]:
    return [item if type(item) in SCALARS else plain(item) for item in items]


def _labels(index: pd.Index) -> Labels:
    is_default = isinstance(index, pd.RangeIndex) and (index.start, index.step, index.name) == (0, 1, None)
    return None if is_default else [*map(_label, _each(index.tolist()))]


def _label(value: Any) -> Any:
    """A plain value in a form that can be hashed."""
    if isinstance(value, list):
        return (frozenset if is_set(value) else tuple)(map(_label, value))
    return value
