"""Measuring how large a value is."""

from collections import deque
from typing import Any

import numpy as np
import pandas as pd

MOST_ENTRIES, MOST_BITS = 2_000_000, 10_000
SCALARS = {bool, float, type(None), np.float64, np.int64, np.bool_, np.str_, slice}
CONTAINERS = (list, tuple, set, frozenset, deque)
TABLES = (pd.DataFrame, pd.Series, pd.Index)
_ARRAYS, _FLAT = (np.ndarray, *TABLES), {*SCALARS, int, str}


def size(value: Any, room: int = MOST_ENTRIES) -> int:
    """Roughly how many entries `value` holds, however it nests. The count stops soon after `room`."""
    kind = type(value)
    if kind is np.ndarray:
        return int(value.size)
    if kind in SCALARS:
        return 1
    if kind is int:
        return 1 if value.bit_length() < MOST_BITS else MOST_ENTRIES + 1
    if isinstance(value, dict):
        value = value.values()
    elif not isinstance(value, CONTAINERS):
        if isinstance(value, _ARRAYS):
            return int(value.size)
        if isinstance(value, (str, bytes)):
            return len(value) + 1
        if not hasattr(kind, "__dataclass_fields__"):
            return 1
        value = getattr(value, "__dict__", {}).values()
    if len(value) > 30 and type(next(iter(value))) in _FLAT:
        return len(value)
    total = 1
    for item in value:
        # Walking is slow, so nested values count for more and have less room.
        total += 1 if type(item) in SCALARS else 10 + size(item, room - total)
        if total > room:
            break
    return total
