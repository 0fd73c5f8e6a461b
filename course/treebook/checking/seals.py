"""Telling whether a by-hand answer is right without holding it in readable form.

A seal stops an answer being seen by accident. Like any check that runs on the student's own computer,
it cannot stop someone from trying every value.
"""

import base64
import hashlib
import math
from typing import Any


def seal_number(salt: str, value: float, tolerance: float) -> dict[str, Any]:
    """Cut the number line into bands, one of them centred on `value`, and keep that band's hash."""
    width = 2 * tolerance
    offset = round((value - tolerance) % width, 9) % width
    bands = [_band(salt, value, width, offset)]
    if abs(value) >= 0.1:
        # Two decimals still show that a number this large was worked out rightly.
        bands += [
            _digest(salt, rounded) for rounded in sorted({_hundredths(value, -1), _hundredths(value, 1)})
        ]
    return {"width": width, "offset": offset, "hashes": bands}


def fits(salt: str, value: float, seal: dict[str, Any]) -> bool:
    if not abs(value) < 1e15:
        return False
    forms = {_band(salt, value, seal["width"], seal["offset"]), _digest(salt, f"{value:.9f}")}
    return not forms.isdisjoint(seal["hashes"])


def seal_text(salt: str, text: str) -> str:
    return base64.b64encode(_mask(salt, text.encode())).decode()


def open_text(salt: str, sealed: str) -> str:
    return _mask(salt, base64.b64decode(sealed)).decode()


def _hundredths(value: float, nudge: int) -> str:
    # The nudge lets 0.125 be rounded either way.
    return f"{round(value + nudge * 1e-9, 2):.9f}"


def _band(salt: str, value: float, width: float, offset: float) -> str:
    return _digest(salt, str(math.floor((value - offset) / width)))


def _digest(salt: str, text: str) -> str:
    return hashlib.sha256(f"{salt}/{text}".encode()).hexdigest()[:16]


def _mask(salt: str, data: bytes) -> bytes:
    return bytes(a ^ b for a, b in zip(data, hashlib.shake_256(salt.encode()).digest(len(data)), strict=True))
