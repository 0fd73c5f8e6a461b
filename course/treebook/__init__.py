"""The student's kit: checks, hints, data and the records that trees are made of."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from treebook.datasets import data_file, load
    from treebook.notebook.commands import check, hint, ready, show_problem
    from treebook.notebook.finishing import check_all
    from treebook.notebook.originals import show_original
    from treebook.notebook.start import begin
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
    "begin": "notebook.start",
    "check_all": "notebook.finishing",
    "show_original": "notebook.originals",
    **dict.fromkeys(["data_file", "load"], "datasets"),
    **dict.fromkeys(["check", "hint", "ready", "show_problem"], "notebook.commands"),
    **dict.fromkeys(["Cut", "Leaf", "Split", "Stump"], "records"),
}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that the grader can start its workers before it loads pandas and IPython."""
    if name not in __all__:
        raise AttributeError(f"module 'treebook' has no attribute {name!r}")
    return getattr(import_module(f"treebook.{HOMES[name]}"), name)
