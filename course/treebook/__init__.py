"""The student's kit: checks, hints, data and the records that trees are made of."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from treebook.catalogue import begin
    from treebook.datasets import data_file, load
    from treebook.finishing import check_all
    from treebook.notebook import check, hint, ready
    from treebook.originals import show_original
    from treebook.own_numbers import show_problem
    from treebook.records import Cut, Leaf, Split, Stump

__all__ = [
    "Cut",
    "Leaf",
    "Split",
    "Stump",
    "begin",
    "check",
    "check_all",
    "data_file",
    "hint",
    "load",
    "ready",
    "show_original",
    "show_problem",
]
HOMES = {
    "show_problem": "own_numbers",
    "begin": "catalogue",
    "check_all": "finishing",
    "show_original": "originals",
    **dict.fromkeys(["data_file", "load"], "datasets"),
    **dict.fromkeys(["check", "hint", "ready"], "notebook"),
    **dict.fromkeys(["Cut", "Leaf", "Split", "Stump"], "records"),
}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that the grader can start its workers before it loads pandas and IPython."""
    if name not in __all__:
        raise AttributeError(f"module 'treebook' has no attribute {name!r}")
    return getattr(import_module(f"treebook.{HOMES[name]}"), name)
