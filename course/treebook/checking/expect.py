"""The words that checks are written in."""

import math
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeGuard

import numpy as np

from treebook.checking.drawing import Drawing, Series
from treebook.checking.plain import Opaque, is_record, parts_of, plain

# Wide enough for the small constants that people add to keep a logarithm finite.
TOLERANCE = 1e-5
_THE_RESULT = object()
_MOST_SHOWN = 24
# Whoever runs a check may ask here to be told of each comparison that it makes.
WATCHER: ContextVar[Callable[[Any, Any, str], None] | None] = ContextVar("watcher", default=None)


class Failure(Exception):
    """A check's complaint. `seen` is the fact about the answer by which a known mistake is recognised."""

    def __init__(self, problem: str, seen: Any = _THE_RESULT) -> None:
        super().__init__(problem)
        self.problem, self._seen = problem, seen

    def seen(self, result: Any) -> Any:
        return result if self._seen is _THE_RESULT else plain(self._seen)


def expect(got: Any, wanted: Any, what: str = "") -> None:
    """Fail unless the two agree. `what` names `got` when it is not the whole result, as in "Z"."""
    if watch := WATCHER.get():
        watch(got, wanted, what)
    got, wanted = plain(got), plain(wanted)
    if not close(got, wanted):
        subject = f"{what} is {show(got)}, but it" if what else "It"
        raise Failure(f"{subject} should be {show(wanted)}.{_unseen_difference(got, wanted)}", got)


def _unseen_difference(got: Any, wanted: Any) -> str:
    """Long lists are shown cut short, and may look the same."""
    if not (isinstance(got, list) and isinstance(wanted, list) and max(len(got), len(wanted)) > _MOST_SHOWN):
        return ""
    if len(got) != len(wanted):
        return f" It has {len(got)} entries and should have {len(wanted)}."
    at = next(at for at, item in enumerate(got) if not close(item, wanted[at]))
    return f" Entry {at} is {show(got[at])} and should be {show(wanted[at])}."


def rounded(value: Any, places: int) -> Any:
    if isinstance(value, dict):
        return {key: rounded(item, places) for key, item in value.items()}
    if isinstance(value, list):
        return [rounded(item, places) for item in value]
    return round(value, places) if isinstance(value, float) else value


def require(holds: Any, problem: str, seen: Any = _THE_RESULT) -> None:
    """Fail unless a property holds. `problem` is a sentence that gives no answer away.

    Where a mistake's result can vary (ties, random draws), pass as `seen` a summary that does not.
    """
    if not holds:
        raise Failure(problem, seen)


def is_number(value: Any) -> TypeGuard[float]:
    return isinstance(value, int | float)


def close(got: Any, wanted: Any) -> bool:
    """Whether two plain values agree, numbers to within TOLERANCE."""
    if is_number(got) and is_number(wanted):
        return math.isclose(got, wanted, abs_tol=TOLERANCE, rel_tol=TOLERANCE / 10)
    if isinstance(got, list) and isinstance(wanted, list):
        return len(got) == len(wanted) and all(map(close, got, wanted))
    if isinstance(got, dict) and isinstance(wanted, dict):
        return got.keys() == wanted.keys() and all(close(got[key], wanted[key]) for key in wanted)
    if is_record(got) and is_record(wanted):
        return type(got).__name__ == type(wanted).__name__ and close(parts_of(got), parts_of(wanted))
    return bool(got == wanted)


def curves(drawing: Drawing, at_least: int = 2) -> list[Series]:
    """The drawing's lines and runs of dots that have `at_least` points, each ordered from left to right."""
    long_enough = [series for series in drawing.series if len(series.x) >= at_least]
    orders = [np.argsort(series.x, kind="stable") for series in long_enough]
    return [
        Series(np.take(series.x, order).tolist(), np.take(series.y, order).tolist(), series.style)
        for series, order in zip(long_enough, orders, strict=True)
    ]


def require_labels(drawing: Drawing) -> None:
    require(drawing.x_label and drawing.y_label, "At least one axis has no label.", seen="unlabelled")


def show(value: Any, room: int = 400) -> str:
    """A value in few words, close to how it would be typed."""
    text = _text(value)
    return text if len(text) <= room else text[:room] + " ..."


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value + 0.0:.6g}"
    if isinstance(value, list | tuple):
        return (
            "[" + ", ".join([*map(_text, value[:_MOST_SHOWN]), *["..."] * (len(value) > _MOST_SHOWN)]) + "]"
        )
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, np.ndarray):
        return f"np.array({_text(value.tolist())})"
    if isinstance(value, np.generic):
        return _text(value.item())
    if isinstance(value, np.random.Generator):
        return "rng"
    if hasattr(value, "columns"):
        return f"pd.DataFrame({_text(value.to_dict('list'))})"
    if hasattr(value, "to_dict"):
        return f"pd.Series({_text(value.to_dict())})"
    if isinstance(value, Drawing):
        return "a plot" if value.series else "an empty plot"
    if is_record(value) and not isinstance(value, Opaque):
        return f"{type(value).__name__}({', '.join(map(_text, parts_of(value)))})"
    return repr(value)
