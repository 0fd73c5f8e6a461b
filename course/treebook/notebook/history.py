"""What has been run in this kernel. A kernel cannot see its notebook, so this is all that is known of it."""

import ast
import textwrap
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from treebook.checking.names import Names, names_in
from treebook.checking.variables import RunStatement
from treebook.panels import Panel

# In the notebook's globals.
HISTORY = "_treebook_history"
_UNPARSABLE = (SyntaxError, ValueError, RecursionError)


@dataclass
class History:
    """What the kit notes between cells, beyond IPython's own list of inputs."""

    # The source with which each cell was last run, by the cell's id. Where the editor sends no ids, by that source.
    cells: dict[str, str] = field(default_factory=dict)
    # For each answer whose cell ended in an error: the old value that Python kept, and what to say.
    errors: dict[str, tuple[Any, Panel]] = field(default_factory=dict)
    # The id as the last cell left it, and that for which each problem on own numbers was last shown.
    id: str = ""
    shown_for: dict[str, str] = field(default_factory=dict)
    # For each of those: the answer as it was last seen, and the id whose problem was on show when it became so.
    worked: dict[str, tuple[str, str]] = field(default_factory=dict)


def history_in(namespace: Mapping[str, Any]) -> History:
    return namespace.get(HISTORY) or History()


def worked_for(name: str, namespace: Mapping[str, Any]) -> str:
    """Give the id whose problem was on show when the answer last changed, or "" if none has been shown."""
    history, answer = history_in(namespace), repr(namespace.get(name))
    if name in history.shown_for and history.worked.get(name, ("",))[0] != answer:
        history.worked[name] = answer, history.shown_for[name]
    return history.worked.get(name, ("", ""))[1]


def error_panel(name: str, namespace: Mapping[str, Any]) -> Panel | None:
    """Say that the last try at giving this answer ended in an error, if it did. Its old value is not to be judged."""
    value, panel = history_in(namespace).errors.get(name, (None, None))
    return panel if value is namespace.get(name) else None


@cache
def parsed(source: str) -> list[ast.stmt]:
    """Parse a cell, keeping its line numbers. The list is empty for a cell that cannot be run."""
    with suppress(*_UNPARSABLE):
        return ast.parse(source).body
    # Only magics need IPython, which is slow to import.
    from IPython.core.inputtransformer2 import TransformerManager

    blank = "\n" * (len(source) - len(source.lstrip("\n")))
    with suppress(*_UNPARSABLE):
        return ast.parse(blank + TransformerManager().transform_cell(source)).body
    return []


@cache
def statements_in(source: str) -> list[Names]:
    """Give the names of each statement of a cell, with those under an `if` taken one by one."""
    return [names_in(node, ast.unparse(node)) for node in _flat(parsed(source))]


def statements_behind(name: str, namespace: Mapping[str, Any]) -> list[Names]:
    """List the statement that last bound `name`, those that bound what it reads, and so on."""
    statements = [each for source in namespace.get("_ih", ()) for each in statements_in(source)]
    latest = {bound: each for each in statements for bound in each.binds}
    reached = [name] if name in latest else []
    for each in reached:
        reached += sorted((latest[each].reads & latest.keys()).difference(reached))
    return [latest[each] for each in reached]


def steps_run(namespace: Mapping[str, Any]) -> list[RunStatement]:
    """List every statement that has been run, as it was typed."""
    return [
        RunStatement(cell, textwrap.dedent(ast.get_source_segment(text, one.node, padded=True) or ""), one)
        for cell, text in enumerate(namespace.get("_ih", ()))
        for one in statements_in(text)
    ]


def cells_behind(names: Collection[str], namespace: Mapping[str, Any]) -> dict[str, str]:
    """Find the source of the cell that last bound each of these names."""
    raw = getattr(getattr(namespace.get("get_ipython"), "__self__", None), "history_manager", None)
    sources = raw.input_hist_raw if raw else ()
    bound = {name: source for source in sources for each in statements_in(source) for name in each.binds}
    return {name: bound[name] for name in names if name in bound}


def _flat(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for node in body:
        yield from _flat([*node.body, *node.orelse]) if isinstance(node, ast.If) else [node]
