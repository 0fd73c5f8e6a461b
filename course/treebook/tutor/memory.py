"""Remembering what a slow helper returned, since most edits of its caller ask it the same things again."""

import copy
import pickle
from collections.abc import Callable
from typing import Any

from treebook.tutor.meter import Meter

# A quicker call is not worth keeping, and nor is one with more bytes in its arguments.
_WORTH_KEEPING, _MOST_BYTES = 120, 20_000
_MOST_KEPT = 3000


class Memory:
    def __init__(self, meter: Meter) -> None:
        self._meter = meter
        self._results: dict[tuple[str, bytes], Any] = {}

    def around(self, name: str, helper: Callable[..., Any]) -> Callable[..., Any]:
        def recalled(*arguments: Any, **keywords: Any) -> Any:
            given = self._frozen((arguments, keywords))
            if (name, given) in self._results:
                return copy.deepcopy(self._results[name, given])
            began = self._meter.work
            result = helper(*arguments, **keywords)
            is_worth_it = self._meter.work - began > _WORTH_KEEPING and len(self._results) < _MOST_KEPT
            # A helper that changes an argument, if only by drawing from it, has to be called every time.
            if given and is_worth_it and given == self._frozen((arguments, keywords)):
                self._results[name, given] = copy.deepcopy(result)
            return result

        return recalled

    def _frozen(self, value: Any) -> bytes:
        self._meter.work += 15 * self._meter.stride**0.6
        try:
            frozen = pickle.dumps(value)
        except Exception:  # Each kind of object refuses in its own way.
            return b""
        return frozen if len(frozen) < _MOST_BYTES else b""
