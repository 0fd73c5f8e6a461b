"""Tables as tables and trees as outlines, in the fenced blocks that `panels.with_code` shows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields
from typing import Any

from treebook.checking.drawing import Drawing
from treebook.checking.expect import close, show
from treebook.checking.plain import (
    TIMES_AND_BINS,
    Opaque,
    entries_of,
    is_record,
    origin_of,
    parts_of,
    plain,
    record_type,
)

MOST_ROWS, _MOST_COLUMNS, _MOST_LINES = 16, 10, 24
_MARK = "   ◀ differs"
_ALONE: Any = object()


def fenced(kind: str, text: str) -> str:
    """Make a fenced block that a student's text cannot end."""
    return f"```{kind}\n{text.replace('```', '` ` `')}\n```"


def table(index: Sequence[Any], columns: Sequence[tuple[Any, Sequence[Any]]]) -> str:
    """Lay out the first rows of a table. `columns` are each a label and its entries."""
    shown = [("", index), *columns[:_MOST_COLUMNS]]
    more = ["…"] if len(index) > MOST_ROWS else []
    cells = [[_cell(name), *(_cell(item) for item in values[:MOST_ROWS]), *more] for name, values in shown]
    if len(columns) > _MOST_COLUMNS:
        cells.append(["…"] * len(cells[0]))
    return grid("table", [*zip(*cells, strict=True)])


def grid(kind: str, rows: Sequence[Sequence[str]], pad: Callable[[str, int], str] = str.rjust) -> str:
    """Lay out cells of text as a fenced block. The first row is the heading."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    cells = [[" ".join(cell.replace("|", "¦").split("\n")) for cell in row] for row in rows]
    return fenced(kind, "\n".join(" | ".join(map(pad, row, widths)).rstrip() for row in cells))


def _cell(item: Any) -> str:
    if isinstance(item, TIMES_AND_BINS):
        return str(item).removesuffix(" 00:00:00")
    return " ".join(item.split()) if isinstance(item, str) else show(item, 30)


def is_table(value: Any) -> bool:
    return origin_of(value) == "DataFrame"


def picture(value: Any, other: Any = _ALONE) -> str:
    """Show a table as a table, and anything else as an outline that marks where it differs from `other`."""
    if not is_table(value):
        return outline(value, other)
    rows = plain(value)
    columns = [*zip(*rows, strict=False)] or [()] * len(rows.columns or ())
    labels = rows.columns or range(len(columns))
    return table(rows.labels or range(len(rows)), [*zip(labels, columns, strict=False)])


def is_tree(value: Any) -> bool:
    """Say whether it holds a record within a record, or several records."""
    if _is_node(value):
        return any(map(_holds_records, parts_of(value)))
    return any(map(is_tree, _first_items(value))) or sum(map(_holds_records, _first_items(value))) > 2


def outline(tree: Any, other: Any = _ALONE) -> str:
    """Write one line for each node. Those that differ from `other`, in the same place, are marked."""
    lines = list(_lines(plain(tree), other if other is _ALONE else plain(other), "", ""))
    marked = next((at for at, line in enumerate(lines) if line.endswith(_MARK)), 0)
    start = max(0, min(marked - _MOST_LINES // 2, len(lines) - _MOST_LINES))
    before, after = ["…"] if start else [], ["…"] if start + _MOST_LINES < len(lines) else []
    return fenced("tree", "\n".join([*before, *lines[start : start + _MOST_LINES], *after]))


def _lines(node: Any, other: Any, first: str, later: str) -> Iterator[str]:
    """Write a node and its children. `first` begins its own line, and `later` those below it."""
    heading, own, children = _split(node)
    _, theirs, twins = ("", own, dict.fromkeys(children, _ALONE)) if other is _ALONE else _split(other)
    is_alike = other is _ALONE or (close(own, theirs) and children.keys() == twins.keys())
    yield f"{first}{heading}{'' if is_alike else _MARK}"
    # Below a node that asks another question, nothing can be compared.
    twins = twins if close(own[:2], theirs[:2]) else {}
    for number, (key, child) in enumerate(children.items(), start=1):
        corner, rail = ("└─ ", "   ") if number == len(children) else ("├─ ", "│  ")
        yield from _lines(child, twins.get(key, _ALONE), f"{later}{corner}{key}: ", later + rail)


def _split(node: Any) -> tuple[str, list[Any], dict[str, Any]]:
    """Give a node's heading, what it says apart from its children, and those by name."""
    if _is_node(node):
        parts = {field.name: getattr(node, field.name) for field in fields(record_type(node))}
        own = {name: part for name, part in parts.items() if not _holds_records(part)}
        children = {name: part for name, part in parts.items() if name not in own}
        if len(children) == 1 and not _is_node(only := next(iter(children.values()))):
            children = dict(sorted(_split(only)[2].items())) if isinstance(only, dict) else _split(only)[2]
        shown = ", ".join(f"{name}={show(part, 60)}" for name, part in own.items())
        return f"{type(node).__name__}({shown})", [type(node).__name__, *own.values()], children
    # Such as a weight and a record with no children, which read best on one line.
    is_pair = isinstance(node, list) and len(node) < 4 and not all(map(_holds_records, node))
    if not _holds_records(node) or (is_pair and not any(map(is_tree, node))):
        return show(node, 80), ["value", node], {}
    names = map(show, node) if isinstance(node, dict) else (f"[{at}]" for at in range(len(node)))
    return f"{len(node)} entries", ["group"], dict(zip(names, entries_of(node), strict=True))


def _is_node(value: Any) -> bool:
    return is_record(value) and not isinstance(value, Drawing | Opaque)


def _holds_records(value: Any) -> bool:
    return _is_node(value) or any(map(_holds_records, _first_items(value)))


def _first_items(value: Any) -> list[Any]:
    return entries_of(value)[:50] if isinstance(value, dict | list | tuple) else []
