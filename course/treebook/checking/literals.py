"""Values as code that makes them again."""

import math
import zlib
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import pandas as pd

# The types that pandas gives a column by itself.
_EVIDENT = ("object", "str", "bool", "int64", "float64")


def as_code(value: Any) -> str:
    """Needs only `np`, `pd` and the names of any records. Nothing is rounded or cut short."""
    if isinstance(value, np.generic):
        return as_code(value.item())
    if value is pd.NA:
        return "pd.NA"
    if isinstance(value, float) and not math.isfinite(value):
        return "np.nan" if math.isnan(value) else f"{'-' * (value < 0)}np.inf"
    if isinstance(value, list):
        return f"[{', '.join(map(as_code, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(as_code, value))}{',' * (len(value) == 1)})"
    if isinstance(value, set | frozenset):
        return f"{type(value).__name__}([{', '.join(sorted(map(as_code, value)))}])"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{as_code(key)}: {as_code(item)}" for key, item in value.items()) + "}"
    if isinstance(value, np.ndarray):
        return _array(value)
    if isinstance(value, pd.DataFrame):
        kinds = {name: str(kind) for name, kind in value.dtypes.items() if str(kind) not in _EVIDENT}
        return f"pd.DataFrame({as_code(value.to_dict('list'))}{_index(value)})" + f".astype({kinds})" * bool(
            kinds
        )
    if isinstance(value, pd.Series):
        more = f", dtype={str(value.dtype)!r}" * (str(value.dtype) not in _EVIDENT)
        more += f", name={as_code(value.name)}" * (value.name is not None)
        return f"pd.Series({as_code(value.tolist())}{_index(value)}{more})"
    if isinstance(value, np.random.Generator):
        return _generator(value)
    if is_dataclass(value) and not isinstance(value, type):
        parts = (as_code(getattr(value, field.name)) for field in fields(value))
        return f"{type(value).__name__}({', '.join(parts)})"
    return repr(value)


def replayable(value: Any) -> Any:
    """In place of a generator that has been drawn from, a new one, which `as_code` can make again."""
    if isinstance(value, np.random.Generator):
        state = value.bit_generator.state
        seeds: Any = value.bit_generator.seed_seq
        if state != type(value.bit_generator)(seeds).state:
            return np.random.default_rng(zlib.crc32(repr(state).encode()))
    return value


def from_code(code: str, names: Mapping[str, Any]) -> Any:
    """Only for code that `as_code` made of our own values."""
    return eval(code, {**names, "np": np, "pd": pd})


def _array(array: np.ndarray) -> str:
    items = array.tolist()
    if array.size == 0 and array.ndim > 1:
        return f"np.empty({array.shape})"
    usual = {"object": "object", "bool": "bool", "float64": "float", "int64": "int"}
    dtype = "str" if array.dtype.kind == "U" else usual.get(array.dtype.name, repr(array.dtype.name))
    is_evident = (
        dtype not in ("object", repr(array.dtype.name)) and np.array(items).dtype.kind == array.dtype.kind
    )
    return f"np.array({as_code(items)}{'' if is_evident else f', dtype={dtype}'})"


def _index(table: pd.DataFrame | pd.Series) -> str:
    rows = table.index.tolist()
    return "" if rows == list(range(len(rows))) else f", index={as_code(rows)}"


def _generator(rng: np.random.Generator) -> str:
    """As it was before its first draw."""
    seeds: Any = rng.bit_generator.seed_seq
    if seeds.spawn_key:
        sequence = f"np.random.SeedSequence({as_code(seeds.entropy)}, spawn_key={seeds.spawn_key})"
        return f"np.random.default_rng({sequence})"
    return f"np.random.default_rng({as_code(seeds.entropy)})"
