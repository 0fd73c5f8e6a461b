"""Values as text: in full, as code that makes them again, or in few words for a message."""

import math
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from treebook.checking.drawing import Drawing
from treebook.checking.experiments import Experiment
from treebook.checking.plain import (
    TIMES_AND_BINS,
    Opaque,
    entries_of,
    is_pandas,
    is_record,
    is_set,
    is_sparse,
    labels_of,
    origin_of,
    plain,
    sort_key,
)

# The types that pandas gives a column by itself.
_EVIDENT = ("object", "str", "bool", "int64", "float64")
_MOST_SHOWN = 24
_SPARSE = '__import__("scipy").sparse.'


def as_code(value: Any) -> str:
    """Write code that makes `value` again. It needs only `np`, `pd` and the names of any records."""
    return _Writer().text(value)


def show(value: Any, room: int = 400, digits: int = 6) -> str:
    """Write a value in few words, close to how it would be typed."""
    text = _Writer(digits).text(value)
    return text if len(text) <= room else text[:room] + " ..."


def to_paste(code: str) -> str:
    """Give code of `as_code`'s the import that a person would write."""
    return f"from scipy import sparse\n{code.replace(_SPARSE, 'sparse.')}" if _SPARSE in code else code


def from_code(code: str, names: Mapping[str, Any]) -> Any:
    """Make a value again. This is only for code that `as_code` wrote of our own values."""
    return eval(code, {**names, "np": np, "pd": pd, "Experiment": Experiment})


def is_writable(value: Any, names: Mapping[str, Any] | None = None) -> bool:
    """Say whether `as_code` can make it again from `names`. It cannot make a function or a model."""
    try:
        from_code(as_code(value), names or {})
    except (NameError, SyntaxError, TypeError):
        return False
    return True


def replayable(value: Any) -> Any:
    """Replace a generator that has been drawn from with a new one, which `as_code` can make again."""
    if isinstance(value, np.random.Generator):
        state = value.bit_generator.state
        seeds: Any = value.bit_generator.seed_seq
        if state != type(value.bit_generator)(seeds).state:
            return np.random.default_rng(zlib.crc32(repr(state).encode()))
    return value


@dataclass(frozen=True)
class _Writer:
    # With these, floats are rounded, long containers are cut short and dtypes are left out.
    digits: int | None = None

    def text(self, value: Any) -> str:
        match value:
            case np.datetime64() | np.timedelta64():
                return f"np.{type(value).__name__}{repr(value).partition('64')[2]}"
            case np.generic():
                return self.text(value.item())
            case float() if self.digits:
                return f"{value + 0.0:.{self.digits}g}"
            case float() if not math.isfinite(value):
                return "np.nan" if math.isnan(value) else "np.inf" if value > 0 else "-np.inf"
            case int() | float() | str() | None | Opaque():
                return repr(value)
            case np.ndarray():
                return self._array(value)
            case pd.Series() | pd.DataFrame():
                return self.text(plain(value)) if self.digits else self._pandas(value)
            case _ if is_pandas(value):
                return self._labelled(value)
            case _ if is_set(value):
                members = self._listed(sorted(value, key=lambda member: sort_key(plain(member))))
                braced = f"{{{members}}}" if value else ""
                return braced if braced and origin_of(value) == "set" else f"{origin_of(value)}({braced})"
            case tuple() | list() if origin_of(value) == "tuple" or isinstance(value, tuple):
                return f"({self._listed(value)}{',' if len(value) == 1 else ''})"
            case list():
                return f"[{self._listed(value)}]"
            case Mapping():
                return (
                    f"{{{', '.join(f'{self.text(key)}: {self.text(item)}' for key, item in value.items())}}}"
                )
            case np.random.Generator():
                return "rng" if self.digits else _generator(value)
            case _ if is_sparse(value):
                return f"{'sparse.' if self.digits else _SPARSE}{type(value).__name__}({self._array(value.toarray())})"
            case Drawing() if self.digits:
                return "a plot" if value.series or value.images else "an empty plot"
            case pd.Timestamp() if value.tz is None:
                return f"pd.Timestamp({str(value).removesuffix(' 00:00:00')!r})"
            case pd.Interval():
                return f"pd.Interval({self._listed([value.left, value.right, value.closed])})"
            case _ if is_record(value):
                return f"{type(value).__name__}({self._listed(getattr(value, one.name) for one in fields(value))})"
        if value is pd.NA or value is pd.NaT:
            return "pd.NA" if value is pd.NA else "pd.NaT"
        return f"pd.{value!r}" if isinstance(value, TIMES_AND_BINS) else repr(value)

    def _listed(self, items: Iterable[Any]) -> str:
        texts = [*map(self.text, islice(items, _MOST_SHOWN + 1) if self.digits else items)]
        return ", ".join([*texts[:-1], "..."] if self.digits and len(texts) > _MOST_SHOWN else texts)

    def _array(self, array: np.ndarray) -> str:
        items = array.astype(str).tolist() if array.dtype.kind == "M" else array.tolist()
        if array.size == 0 and array.ndim > 1:
            return f"np.empty({array.shape})"
        usual = {"object": "object", "bool": "bool", "float64": "float", "int64": "int"}
        dtype = "str" if array.dtype.kind == "U" else usual.get(array.dtype.name, repr(array.dtype.name))
        is_evident = self.digits or (
            dtype not in ("object", repr(array.dtype.name)) and np.array(items).dtype.kind == array.dtype.kind
        )
        return f"np.array({self.text(items)}{'' if is_evident else f', dtype={dtype}'})"

    def _labelled(self, value: Any) -> str:
        """Write a plain Series or table."""
        options = {"index": labels_of(value), "columns": getattr(value, "columns", None)}
        given = "".join(
            f", {name}={self.text(labels)}" for name, labels in options.items() if labels is not None
        )
        return f"pd.{value.origin}({self.text(entries_of(value))}{given})"

    def _pandas(self, value: pd.Series | pd.DataFrame) -> str:
        is_default = value.index.name is None and value.index.tolist() == list(range(len(value)))
        index = "" if is_default else f", index={self._index(value.index)}"
        if isinstance(value, pd.Series):
            name = "" if value.name is None else f", name={self.text(value.name)}"
            return f"pd.Series({self.text(value.tolist())}{index}{self._dtype_option(value)}{name})"
        is_simple = value.columns.is_unique and value.columns.names == [None]
        columns = (value if is_simple else value.set_axis(range(value.shape[1]), axis=1)).items()
        entries, kinds = {}, []
        for label, column in columns:
            entries[label] = column.tolist()
            kinds += [f"{self.text(label)}: {kind}" for kind in [self._dtype(column)] if kind]
        code = f"pd.DataFrame({self.text(entries)}{index})" + (
            f".astype({{{', '.join(kinds)}}})" if kinds else ""
        )
        return code if is_simple else f"{code}.set_axis({self._index(value.columns)}, axis=1)"

    def _index(self, index: pd.Index) -> str:
        labels, dtype = self.text(index.tolist()), self._dtype_option(index)
        if isinstance(index, pd.MultiIndex):
            return f"pd.MultiIndex.from_tuples({labels}, names={self.text(list(index.names))})"
        return (
            labels if index.name is None and not dtype else f"pd.Index({labels}{dtype}, name={index.name!r})"
        )

    def _dtype_option(self, column: pd.Series | pd.Index) -> str:
        return f", dtype={kind}" if (kind := self._dtype(column)) else ""

    def _dtype(self, column: pd.Series | pd.Index) -> str:
        """Write its dtype, or nothing if that goes without saying."""
        kind = column.dtype
        if isinstance(kind, pd.CategoricalDtype):
            categories = kind.categories.tolist()
            if kind.ordered or categories != pd.Categorical(column.tolist()).categories.tolist():
                return f"pd.CategoricalDtype({self.text(categories)}, {bool(kind.ordered)})"
        return "" if str(kind) in _EVIDENT else repr(str(kind))


def _generator(rng: np.random.Generator) -> str:
    """Write a generator as it was before its first draw."""
    seeds: Any = rng.bit_generator.seed_seq
    if seeds.spawn_key:
        sequence = f"np.random.SeedSequence({as_code(seeds.entropy)}, spawn_key={seeds.spawn_key})"
        return f"np.random.default_rng({sequence})"
    return f"np.random.default_rng({as_code(seeds.entropy)})"
