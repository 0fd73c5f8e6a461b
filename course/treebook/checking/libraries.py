"""Naming what an answer takes from scipy and scikit-learn, however it was imported."""

import ast
import sys
from collections.abc import Iterable, Mapping
from types import ModuleType
from typing import Any

import numpy as np

from treebook.checking.names import Names
from treebook.exercises import Exercise

_WATCHED = ("scipy.", "sklearn.")


def libraries_in(statements: Iterable[Names], namespace: Mapping[str, Any]) -> list[str]:
    found: set[str] = set()
    for names in statements:
        known = {name for name in names.reads if name in namespace}
        found.update(_name_of(namespace[root], rest) for root, *rest in names.paths if root in known)
        if names.has_code and (imports := _imports(names.parts)):
            found.update(".".join([imports[root], *rest]) for root, *rest in names.paths if root in imports)
    watched = {_public(name) for name in found if name.startswith(_WATCHED)}
    # A module is worth naming only if nothing in it is.
    return sorted(watched - {name.rpartition(".")[0] for name in watched})


def imported_name(value: Any) -> list[str]:
    """For an answer that is itself a library's function."""
    name = _name_of(value, [])
    return [_public(name)] if name.startswith(_WATCHED) else []


def uninvited(names: Iterable[str], exercise: Exercise) -> list[str]:
    return [name for name in names if not any(f"{name}.".startswith(f"{each}.") for each in exercise.allowed)]


def _imports(parts: Iterable[ast.AST]) -> dict[str, str]:
    """What each name that these import stands for."""
    found: dict[str, str] = {}
    for part in parts:
        if isinstance(part, ast.ImportFrom):
            found |= {alias.asname or alias.name: f"{part.module}.{alias.name}" for alias in part.names}
        elif isinstance(part, ast.Import):
            packages = {alias.name.partition(".")[0] for alias in part.names if not alias.asname}
            found |= {name: name for name in packages} | {
                one.asname: one.name for one in part.names if one.asname
            }
    return found


def _name_of(value: Any, attributes: list[str]) -> str:
    if isinstance(value, ModuleType):
        for position, attribute in enumerate(attributes):
            inner = vars(value).get(attribute)
            if not isinstance(inner, ModuleType):
                # A submodule that has not been loaded yet is not there to be looked at.
                rest = attributes[position:] if inner is None else [attribute]
                return ".".join([value.__name__, *rest])
            value = inner
        return value.__name__
    if isinstance(value, np.ufunc):
        # A ufunc does not say where it comes from.
        special = vars(sys.modules.get("scipy.special", sys))
        return next((f"scipy.special.{name}" for name, one in special.items() if one is value), "")
    named = value if callable(value) and hasattr(value, "__name__") else type(value)
    return f"{getattr(named, '__module__', '')}.{named.__name__}"


def _public(name: str) -> str:
    """`sklearn.tree._classes.DecisionTreeClassifier` without its private module."""
    *modules, last = name.split(".")
    while any(part.startswith("_") for part in modules):
        modules.pop()
    return ".".join([*modules, last])
