"""Values with their real types, for calls between a student's worker and a lender's.

This is JSON too: a pickle from the student would run code beside the reference answers.
"""

import base64
import json
import sys
from collections import Counter, deque
from collections.abc import Iterable, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from treebook.checking.plain import is_record, make_record, parts_of, record_type

_SCALARS = {type(None), bool, int, float, str}
_COLLECTIONS: dict[str, Any] = {kind.__name__: kind for kind in (tuple, set, frozenset, deque)}
_BIT_GENERATORS = {kind.__name__: kind for kind in np.random.BitGenerator.__subclasses__()}
_FLAT_KINDS = "biufcUSMm"


class Codec:
    """Remembers the generators that pass through it, so that their advanced states can be sent back."""

    def __init__(self, functions: Mapping[str, Any]) -> None:
        self.functions = functions
        self.generators: list[np.random.Generator] = []

    def encode(self, value: Any) -> bytes:
        return json.dumps(self._pack(value)).encode()

    def decode(self, payload: bytes) -> Any:
        return json.loads(payload, object_hook=self._unpack)

    def _pack(self, value: Any) -> Any:
        if type(value) in _SCALARS:
            return value
        if isinstance(value, list):
            return value if set(map(type, value)) <= _SCALARS else [self._pack(item) for item in value]
        kind, *parts = self._take_apart(value)
        return {kind: [self._pack(part) for part in parts]}

    def _take_apart(self, value: Any) -> tuple[Any, ...]:
        match value:
            case np.ndarray() if value.dtype.kind in _FLAT_KINDS:
                return "array", value.dtype.str, list(value.shape), base64.b64encode(value.tobytes()).decode()
            case np.ndarray():
                return "objects", list(value.shape), value.ravel().tolist()
            case np.generic():
                return "scalar", np.asarray(value)
            case pd.DataFrame():
                return "frame", value.columns, value.index, [_values(column) for _, column in value.items()]
            case pd.Series():
                return "series", _values(value), value.index, value.name
            case pd.RangeIndex():
                return "index", range(value.start, value.stop, value.step), value.name
            case pd.MultiIndex():
                return "levels", value.tolist(), list(value.names)
            case pd.Index():
                return "index", _values(value), value.name
            case pd.Categorical():
                return "categorical", value.codes, value.categories, bool(value.ordered)
            case pd.api.extensions.ExtensionArray():
                return "extension", np.asarray(value, dtype=object).tolist(), str(value.dtype)
            case np.random.Generator():
                if not any(value is seen for seen in self.generators):
                    self.generators.append(value)
                return "generator", self.generators.index(value), value.bit_generator.state
            case range():
                return "range", value.start, value.stop, value.step
            case Mapping():
                return "counter" if isinstance(value, Counter) else "dict", list(value), list(value.values())
            case str():
                return "same", "".join(value)
            case Real() | Decimal():
                return "same", float(value)
        if value is pd.NA:
            return ("missing",)
        if is_record(value):
            return "record", record_type(value).__module__, record_type(value).__name__, parts_of(value)
        for name, function in self.functions.items():
            if value is function:
                return "function", name
        for name, collection in _COLLECTIONS.items():
            if isinstance(value, collection):
                return name, list(value)
        if isinstance(value, Iterable):
            return "same", list(value)
        raise TypeError(f"a {type(value).__name__} cannot be passed to another exercise's function")

    def _unpack(self, packed: dict[Any, Any]) -> Any:
        [(kind, parts)] = packed.items()
        match kind, *parts:
            case "array", dtype, shape, data if np.dtype(dtype).kind in _FLAT_KINDS:
                return np.frombuffer(base64.b64decode(data), dtype).reshape(shape).copy()
            case "objects", shape, items:
                return np.fromiter(items, object, len(items)).reshape(shape)
            case "scalar", array:
                return array[()]
            case "frame", columns, index, values:
                kept = [pd.Series(one, index, object) if one.dtype == object else one for one in values]
                return pd.DataFrame(dict(enumerate(kept)), index, copy=False).set_axis(columns, axis=1)
            case "series", values, index, name:
                return pd.Series(values, index, values.dtype, name)
            case "index", values, name:
                return pd.Index(values, getattr(values, "dtype", None), name=name)
            case "levels", rows, names:
                return pd.MultiIndex.from_tuples(rows, names=names)
            case "categorical", codes, categories, ordered:
                return pd.Categorical.from_codes(codes, categories, ordered)
            case "extension", items, dtype:
                return pd.array(items, dtype)
            case "generator", number, state:
                if number == len(self.generators):
                    self.generators.append(np.random.Generator(_BIT_GENERATORS[state["bit_generator"]](0)))
                self.generators[number].bit_generator.state = state
                return self.generators[number]
            case "range", start, stop, step:
                return range(start, stop, step)
            case "dict", keys, values:
                return dict(zip(keys, values, strict=True))
            case "counter", keys, values:
                return Counter(dict(zip(keys, values, strict=True)))
            case "same", value:
                return value
            case ("missing",):
                return pd.NA
            case "function", name:
                return self.functions[name]
            case "record", module, name, fields if module.partition(".")[0] in ("treebook", "__main__"):
                return make_record(vars(sys.modules[module])[name], fields)
        return _COLLECTIONS[kind](*parts)


def _values(column: pd.Series | pd.Index) -> Any:
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array
