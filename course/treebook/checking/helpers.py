"""Standing in for an exercise's helpers: the earlier exercises that it calls, whose faults are not its own.

Checks accept a list for an array, or a Series for a dict, so a helper that passes may still trip up its caller.
A form says which types it was meant to give. It is JSON data: None for anything, "int", "float", "series",
"table", "set", or a container's name with what it holds.
"""

import contextlib
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import fields
from functools import partial, reduce, wraps
from types import FunctionType
from typing import Any

import numpy as np
import pandas as pd

from treebook.checking.plain import is_record, leaves, make_record, parts_of, plain, record_type

_DTYPES = {"b": bool, "i": int, "f": float}
# The types of each form that says nothing of what it holds.
_SIMPLE: dict[str, Any] = {
    "int": int | np.integer,
    "float": float | np.floating,
    "series": pd.Series,
    "table": pd.DataFrame,
    "set": set | frozenset,
}
# Inside a helper that works as it is, the functions that it calls are left as they are too.
_shields_are_up = ContextVar("shields_are_up", default=True)


def shielded(
    function: Callable[..., Any], form: Mapping[str, Any] | None, copies: bool, needs_shields: bool = False
) -> Callable[..., Any]:
    """Wrap a helper to run as in its checks: on `copies` of its arguments, and with its result read in `form`.

    `needs_shields` says that it passes only when its own helpers are shielded.
    """
    is_running = ContextVar("is_running", default=False)

    def copied(value: Any) -> Any:
        # Only containers have a copy method. A generator of random numbers is passed on, as it must be.
        return value.copy() if copies and hasattr(value, "copy") else value

    @wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        if is_running.get() or not _shields_are_up.get():
            return function(*arguments, **keywords)
        running, shields = is_running.set(True), _shields_are_up.set(needs_shields)
        try:
            result = function(*map(copied, arguments), **{key: copied(keywords[key]) for key in keywords})
            return conform(result, form) if form else result
        finally:
            is_running.reset(running)
            _shields_are_up.reset(shields)

    return call


@contextlib.contextmanager
def replacing(namespace: dict[str, Any], functions: Mapping[str, Any]) -> Iterator[None]:
    """Put `functions` wherever the student keeps their own: names, aliases, tables, default arguments."""
    swaps = {id(namespace[name]): new for name, new in functions.items() if callable(namespace.get(name))}
    with contextlib.ExitStack() as undo:

        def swap_in(table: dict[Any, Any]) -> None:
            for key, old in list(table.items()):
                if id(old) in swaps:
                    undo.callback(table.__setitem__, key, old)
                    table[key] = swaps[id(old)]

        for value in list(namespace.values()):
            if type(value) is dict and len(value) < 100:
                swap_in(value)
            elif isinstance(value, FunctionType) and value.__globals__ is namespace:
                swap_in(value.__kwdefaults__ or {})
                if defaults := value.__defaults__:
                    undo.callback(setattr, value, "__defaults__", defaults)
                    value.__defaults__ = tuple(swaps.get(id(old), old) for old in defaults)
        for name, function in functions.items():
            kept = partial(namespace.__setitem__, name, namespace[name]) if name in namespace else None
            undo.callback(kept or partial(namespace.pop, name, None))
            namespace[name] = function
        swap_in(namespace)
        yield


def taking_any_sequence(reference: Callable[..., Any]) -> Callable[..., Any]:
    """Have a reference take a list or a Series for an array, as the student's own helper may have."""
    signature = inspect.signature(reference)

    def call(*arguments: Any, **keywords: Any) -> Any:
        bound = signature.bind(*arguments, **keywords)
        given = bound.arguments
        for name in given:
            if signature.parameters[name].annotation in ("np.ndarray", np.ndarray):
                given[name] = np.asarray(given[name])
        return reference(*bound.args, **bound.kwargs)

    return call


def form_of(results: Iterable[Any]) -> dict[str, Any]:
    """Give what these results have in common: "result" is their form, and "records" that of each record's fields."""
    records: dict[str, Any] = {}
    return {"result": _common([_form(result, records) for result in results]), "records": records}


def conform(value: Any, form: Mapping[str, Any]) -> Any:
    """Give the same values in the types of `form`. A result that has those already is returned itself."""
    return _conform(value, form["result"], form["records"])


def promises_labels(form: Mapping[str, Any] | None) -> bool:
    """Say whether results of this form are, or hold, a dict, a Series or a table."""
    return not {"series", "table", "dict"}.isdisjoint(leaves(form and form["result"]))


def _form(value: Any, records: dict[str, Any]) -> Any:
    if is_record(value):
        name, own = record_type(value).__name__, ["tuple", [_form(part, records) for part in parts_of(value)]]
        records[name] = _common([records.get(name, own), own])
        return None
    match value:
        case None:
            return ""
        case np.ndarray():
            return ["array", value.dtype.kind]
        case tuple():
            return ["tuple", [_form(item, records) for item in value]]
        case list():
            return ["list", _common([_form(item, records) for item in value])]
        case dict():
            return ["dict", _common([_form(item, records) for item in value.values()])]
    names = (name for name, types in _SIMPLE.items() if isinstance(value, types))
    return None if isinstance(value, bool) else next(names, None)


def _common(forms: list[Any]) -> Any:
    """Give the form that fits all of these. "" says nothing: it is None, or what an empty container holds."""

    def shared(one: Any, other: Any) -> Any:
        match one, other:
            case ("", form) | (form, ""):
                return form
            case ["tuple", list(these)], ["tuple", list(those)] if len(these) == len(those):
                return ["tuple", list(map(shared, these, those))]
            case [kind, this], [other_kind, that] if kind == other_kind:
                return [kind, None if kind == "tuple" else shared(this, that)]
        return one if one == other else None

    return reduce(shared, forms, "")


def _conform(value: Any, form: Any, records: Mapping[str, Any]) -> Any:
    if value is None:
        return None
    if is_record(value):
        kind = record_type(value)
        if kind.__name__ not in records or len(records[kind.__name__][1]) != len(fields(kind)):
            return value
        parts = tuple(parts_of(value))
        fitted = _conform(parts, records[kind.__name__], records)
        return value if fitted is parts else make_record(kind, fitted)
    # Whatever cannot be given the form is left for the caller to meet as it is.
    with contextlib.suppress(TypeError, ValueError, AttributeError, OverflowError):
        match form:
            case "float" if not isinstance(value, float | int | np.number):
                return float(value)
            case "int" if not isinstance(value, int | np.integer) and int(value) == value:
                return int(value)
            case "series" if not isinstance(value, pd.Series):
                return pd.Series(plain(value))
            case "set" if not isinstance(value, set | frozenset):
                return set(value)
            case ["array", kind]:
                return _as_array(value, kind)
            case ["dict", inner]:
                items = {key: _conform(item, inner, records) for key, item in value.items()}
                same = isinstance(value, dict) and _are_same(items.values(), value.values())
                return value if same else items
            case ["list" | "tuple" as name, inner] if not isinstance(value, str):
                wanted, given = list if name == "list" else tuple, list(value)
                forms = inner if name == "tuple" and inner else [inner] * len(given)
                made = wanted(_conform(*pair, records) for pair in zip(given, forms, strict=True))
                return value if isinstance(value, wanted) and _are_same(made, given) else made
    return value


def _as_array(value: Any, kind: str | None) -> Any:
    array = np.asarray(value if hasattr(value, "__array__") else plain(value))
    if kind in _DTYPES and array.dtype.kind != kind and np.array_equal(array.astype(_DTYPES[kind]), array):
        return array.astype(_DTYPES[kind])
    return array


def _are_same(these: Iterable[Any], those: Iterable[Any]) -> bool:
    return all(this is that for this, that in zip(these, those, strict=True))
