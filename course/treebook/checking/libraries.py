"""Naming what an answer takes from scipy and scikit-learn, however it was imported."""

import ast
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile
from types import ModuleType
from typing import Any

from treebook.checking.statements import Statement
from treebook.exercises import Exercise

_WATCHED = ("scipy.", "sklearn.")


def libraries_in(statements: Iterable[Statement], namespace: Mapping[str, Any]) -> list[str]:
    """Give the public name of each part of those libraries that the statements mention."""
    found: set[str] = set()
    for statement in statements:
        # A function may import for itself.
        imports = dict(_imports(statement.parts)) if statement.has_code else {}
        for root, *attributes in statement.paths:
            if root in imports:
                found.add(".".join([imports[root], *attributes]))
            elif root in statement.reads and root in namespace:
                found.add(_name_of(namespace[root], attributes))
    watched = {_public(name) for name in found if name.startswith(_WATCHED)}
    # A module is worth naming only if nothing in it is.
    return sorted(watched - {name.rpartition(".")[0] for name in watched})


def imported_name(value: Any) -> list[str]:
    """Name an answer that is itself a function of those libraries."""
    name = _name_of(value, [])
    return [_public(name)] if name.startswith(_WATCHED) else []


def uninvited(names: Iterable[str], exercise: Exercise) -> list[str]:
    """Pick the names that the exercise does not allow."""
    return [name for name in names if not any(f"{name}.".startswith(f"{each}.") for each in exercise.allowed)]


def _imports(parts: Iterable[ast.AST]) -> Iterator[tuple[str, str]]:
    """Give each name that these import, with what it stands for."""
    for part in parts:
        for alias in part.names if isinstance(part, ast.Import | ast.ImportFrom) else ():
            if isinstance(part, ast.ImportFrom):
                yield alias.asname or alias.name, f"{part.module}.{alias.name}"
            else:
                package = alias.name.partition(".")[0]
                yield (alias.asname, alias.name) if alias.asname else (package, package)


def _name_of(value: Any, attributes: list[str]) -> str:
    if isinstance(value, ModuleType):
        return ".".join([value.__name__, *attributes])
    if type(value).__name__ == "ufunc":
        # A ufunc does not say where it comes from.
        special = vars(sys.modules.get("scipy.special", sys))
        return next((f"scipy.special.{name}" for name, one in special.items() if one is value), "")
    named = value if callable(value) and hasattr(value, "__name__") else type(value)
    return f"{getattr(named, '__module__', '')}.{named.__name__}"


def _public(name: str) -> str:
    """Give `sklearn.tree._classes.DecisionTreeClassifier` without its private module."""
    *modules, last = name.split(".")
    return ".".join([*takewhile(lambda part: not part.startswith("_"), modules), last])
