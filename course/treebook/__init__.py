"""The student's kit: checks, hints, data and the records that trees are made of."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from treebook.datasets import data_file, load
    from treebook.notebook.commands import check, check_all, hint, ready, show_problem
    from treebook.notebook.originals import show_original
    from treebook.notebook.start import begin
    from treebook.records import Cut, Leaf, Split, Stump

# The module that holds each name.
HOMES = {
    "begin": "notebook.start",
    "show_original": "notebook.originals",
    **dict.fromkeys(["check", "check_all", "hint", "ready", "show_problem"], "notebook.commands"),
    **dict.fromkeys(["data_file", "load"], "datasets"),
    **dict.fromkeys(["Cut", "Leaf", "Split", "Stump"], "records"),
}
__all__ = ["Cut", "Leaf", "Split", "Stump", "data_file", "load"]
__all__ += ["begin", "check", "check_all", "hint", "ready", "show_original", "show_problem"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that the grader can start its workers before it loads pandas and IPython."""
    if name not in HOMES:
        raise AttributeError(f"module 'treebook' has no attribute {name!r}")
    return getattr(import_module(f"treebook.{HOMES[name]}"), name)
