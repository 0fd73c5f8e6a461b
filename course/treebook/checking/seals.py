"""Telling whether an answer is right without holding it in readable form.

A seal stops an answer being seen by accident. Like any check that runs on the student's own computer,
it cannot stop someone from trying every value.
"""

import base64
import hashlib
import math
from collections.abc import Collection
from functools import lru_cache
from typing import Any

from treebook.checking.comparison import RELATIVE, Mismatch, Rule, close, paired
from treebook.checking.literals import as_code, from_code
from treebook.checking.plain import (
    SCALARS,
    entries_of,
    is_number,
    labels_of,
    leaves,
    origin_of,
    plain,
    with_leaves,
)

# Rounding a result to three decimals is always allowed for.
_LEAST_ALLOWANCE = 0.00051
_MOST_ENTRIES, _SALT = 1000, "value"


def allowance(value: float, tolerance: float) -> float:
    """Give how far an answer may be from `value`. For a small value it is less, so that 0.004 is not 0.005."""
    # Halved and not scaled, because a seal shows its width.
    while tolerance > max(abs(value) / 5, _LEAST_ALLOWANCE):
        tolerance = max(tolerance / 2, _LEAST_ALLOWANCE)
    return tolerance


def is_close(number: float, value: float, tolerance: float) -> bool:
    """Say whether a seal of `value` would accept `number`."""
    is_hundredths = abs(value) >= 0.1 and round(number, 2) == round(number, 9)
    return abs(number - value) <= max(allowance(value, tolerance), 0.005 * is_hundredths) + 1e-9


def accepted_ranges(value: float, tolerance: float, rounded: float | None = None) -> list[list[float]]:
    """List the numbers that a seal accepts, as pairs of the least and the greatest."""
    room, ends = allowance(value, tolerance), [value, value if rounded is None else rounded]
    band = [round(float(min(ends) - room), 9), round(float(max(ends) + room), 9)]
    return [band, *([number, number] for number in _hundredths(value))]


def seal_number(salt: str, value: float, tolerance: float, rounded: float | None = None) -> dict[str, Any]:
    """Cut the number line into bands, one of them around `value` and `rounded`, and keep that band's hash."""
    room, other = allowance(value, tolerance), value if rounded is None else rounded
    width = round(2 * room + abs(other - value), 9)
    offset = round((min(value, other) - room) % width, 9) % width
    rounded_too = sorted(f"{each:.9f}" for each in _hundredths(value))
    bands = [_band(salt, value, width, offset), *(_digest(salt, each) for each in rounded_too)]
    return {"width": width, "offset": offset, "hashes": bands}


def fits(salt: str, value: float, seal: dict[str, Any]) -> bool:
    """Say whether a number is one that `seal_number` sealed as right."""
    if not abs(value) < 1e15:
        return False
    forms = {_band(salt, value, seal["width"], seal["offset"]), _digest(salt, f"{value:.9f}")}
    return not forms.isdisjoint(seal["hashes"])


def seal_text(salt: str, text: str) -> str:
    return base64.b64encode(_mask(salt, text.encode())).decode()


def open_text(salt: str, sealed: str) -> str:
    return _mask(salt, base64.b64decode(sealed)).decode()


def _hundredths(value: float) -> list[float]:
    """Round to two decimals, which still show that a number of 0.1 or more was worked out rightly."""
    # The nudges let 0.125 be rounded either way.
    return sorted({round(value + nudge, 2) for nudge in (-1e-9, 1e-9)}) if abs(value) >= 0.1 else []


def _band(salt: str, value: float, width: float, offset: float) -> str:
    return _digest(salt, str(math.floor((value - offset) / width)))


def _digest(salt: str, text: str) -> str:
    return hashlib.sha256(f"{salt}/{text}".encode(errors="replace")).hexdigest()[:16]


def _mask(salt: str, data: bytes) -> bytes:
    return bytes(a ^ b for a, b in zip(data, hashlib.shake_256(salt.encode()).digest(len(data)), strict=True))


class _SealedEntry(str):
    """Equals whatever is right in its place. It is a hash, after the width and offset of a number's band."""

    __hash__ = str.__hash__

    def __eq__(self, got: Any) -> bool:
        *band, digest = self.split()
        if band and is_number(got) and abs(got) < 1e100:
            got = math.floor((got - float(band[1])) / float(band[0]))
        return not isinstance(got, list | dict) and _entry_digest(band, got) == digest


def seal_value(value: Any, tolerance: float) -> str | None:
    """Seal each entry of a variable's plain value, unless it is too large or holds more than numbers and texts."""

    def sealed(entry: Any) -> Any:
        if entry is None or (is_number(entry) and not abs(entry) < 1e100):
            return entry
        if not is_number(entry):
            return _entry_digest([], entry)
        # A seal shows its width, which must not give a large number away.
        room = max(tolerance * 1.0001, float(f"{abs(entry) * RELATIVE * 1.05:.2g}"))
        band = [f"{2 * room:.6g}", f"{(entry - room) % float(f'{2 * room:.6g}'):.6g}"]
        return " ".join([*band, _entry_digest(band, math.floor((entry - float(band[1])) / float(band[0])))])

    if len(entries := leaves(value)) > _MOST_ENTRIES or not SCALARS.issuperset(map(type, entries)):
        return None
    return seal_text(_SALT, as_code(with_leaves(value, sealed)))


@lru_cache(maxsize=64)
def open_value(seal: str) -> Any:
    """Give a value that is `close` to just what the sealed one is close to."""
    value = plain(from_code(open_text(_SALT, seal), {}))
    return with_leaves(value, lambda entry: _SealedEntry(entry) if isinstance(entry, str) else entry)


def what_differs(got: Any, wanted: Any, rule: Rule, roundings: Collection[str] = ()) -> str:
    """Say how a value is wrong, quoting nothing of it or of the right one."""
    items, columns = paired(got, wanted, rule), getattr(wanted, "columns", None)
    is_table = origin_of(wanted) == "DataFrame"
    if origin_of(got) == "DataFrame" and (labels := labels_of(wanted)):
        cells = ([*map(repr, column)] for column in zip(*got, strict=True))
        if sorted(map(repr, labels)) in map(sorted, cells) and len(got[0]) > len(columns or ()):
            return "One of its columns should be its index, which labels the rows."
    if isinstance(wanted, list | dict) and not isinstance(items, list):
        if isinstance(items, Mismatch) and items.cause == "order":
            return f"It {items.sentence}."
        if isinstance(items, Mismatch) and len(got) != len(wanted):
            return f"It has too {'many' if len(got) > len(wanted) else 'few'} {'rows' if is_table else 'entries'}."
        if items and is_table and {*(getattr(got, "columns", None) or ())} != {*(columns or ())}:
            return "It does not have the right columns."
        sort = "a table" if is_table else "a Series or a dict" if labels_of(wanted) else "a list or an array"
        return "It does not have the right labels." if items else f"It should be {sort}."
    if len(leaves(got)) != len(leaves(wanted)) or _depth(got) != _depth(wanted):
        return "It has the wrong shape: look at how many dimensions and columns it has."
    if close(leaves(got), leaves(wanted), rule.but(ordered=False)):
        return "It holds the right values, but under the wrong labels or in the wrong places."
    is_rounded = _entry_digest([], _rounded(got, 9)) in roundings and _rounded(got, 9)
    return "It is right, but rounded. Keep all its decimals." if is_rounded else "That is not right."


def roundings_of(value: Any) -> list[str]:
    """Give a hash of the value as it is when rounded to 0 to 5 decimals."""
    return [_entry_digest([], _rounded(value, places)) for places in range(6)]


def _rounded(value: Any, places: int) -> list[str]:
    return sorted(repr(round(each, places) + 0.0) for each in leaves(value) if isinstance(each, float))


def _depth(value: Any) -> int:
    return 1 + max(map(_depth, entries_of(value)), default=0) if isinstance(value, list | dict) else 0


def _entry_digest(band: list[str], value: Any) -> str:
    return _digest(str(band), repr(value))[:10]
