"""The kinds of exercise. Each file here lists its `KINDS`, so a new one takes one file: see `exercises.Kind`."""

import pkgutil
from functools import cache
from importlib import import_module

from treebook.exercises import Kind, Reference


@cache
def kinds() -> dict[str, Kind]:
    """Give every kind, by name."""
    modules = [import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__)]
    return {kind.name: kind for module in modules for kind in getattr(module, "KINDS", ())}


def kind_of(reference: Reference) -> Kind | None:
    """Find the kind that an author's answer makes."""
    fitting = [kind for kind in kinds().values() if kind.recognises(reference)]
    return max(fitting, key=lambda kind: kind.precedence, default=None)
