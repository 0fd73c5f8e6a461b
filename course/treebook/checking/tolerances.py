"""Comparing results that are too small for the usual tolerance to tell apart."""

import math
from collections.abc import Iterator
from typing import Any

from treebook.checking.expect import TOLERANCE, expect, is_number, require
from treebook.checking.plain import is_record, parts_of, plain

# A result in single precision is right too.
_RELATIVE = 1e-6


def expect_closely(got: Any, wanted: Any, tolerance: float, what: str = "") -> None:
    """Like `expect`, but each number must also be within `tolerance`, or within a millionth of its size."""
    expect(got, wanted, what)
    for one, right in _numbers(plain(got), plain(wanted)) if tolerance < TOLERANCE else ():
        if not math.isclose(one, right, abs_tol=tolerance, rel_tol=_RELATIVE):
            require(False, f"{what or 'It'} has {one:.8g} where it should have {right:.8g}.", got)


def _numbers(got: Any, wanted: Any) -> Iterator[tuple[float, float]]:
    """The two are known to have the same form."""
    if is_number(wanted):
        yield got, wanted
    elif isinstance(wanted, list):
        for pair in zip(got, wanted, strict=True):
            yield from _numbers(*pair)
    elif isinstance(wanted, dict):
        yield from _numbers([got[key] for key in wanted], list(wanted.values()))
    elif is_record(wanted):
        yield from _numbers(parts_of(got), parts_of(wanted))
