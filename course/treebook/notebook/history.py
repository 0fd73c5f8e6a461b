"""What has been run in this kernel. A kernel cannot see its notebook, so this is all that is known of it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from treebook.checking.statements import Statement, bound_by, reach, statements_in
from treebook.panels import Panel

# In the notebook's globals.
HISTORY = "_treebook_history"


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


def statements_behind(name: str, namespace: Mapping[str, Any]) -> list[Statement]:
    """List the statement that last bound `name`, those that bound what it reads, and so on."""
    statements = [each for source in namespace.get("_ih", ()) for each in statements_in(source)]
    latest = {bound: each for each in statements for bound in each.binds}
    return reach(latest[name], latest.get)[1] if name in latest else []


def steps_run(namespace: Mapping[str, Any]) -> list[Statement]:
    """List every statement that has been run."""
    cells = enumerate(map(statements_in, namespace.get("_ih", ())))
    return [one.placed(position, at) for position, cell in cells for at, one in enumerate(cell)]


def cells_behind(names: Collection[str], namespace: Mapping[str, Any]) -> dict[str, str]:
    """Find the source of the cell that last bound each of these names."""
    raw = getattr(getattr(namespace.get("get_ipython"), "__self__", None), "history_manager", None)
    sources = raw.input_hist_raw if raw else ()
    bound = {name: source for source in sources for name in bound_by(source)}
    return {name: bound[name] for name in names if name in bound}
