"""A lesson's cells as they were handed out: to show one that is lost, and to tell which have not been run."""

import builtins
import difflib
import html
import json
import re
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby, takewhile
from types import FrameType, FunctionType
from typing import Any

from IPython.display import display

from treebook.catalogue import CELLS, candidates, folders, lesson_of
from treebook.checking.names import names_used, steps_in
from treebook.checking.statements import bound_by, statements_in
from treebook.exercises import Exercise, Lesson
from treebook.own_numbers import ID
from treebook.panels import Panel

NOT_RUN = "not run yet"
_HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)
_HOW = "Click on a box to select it. Copy it, and paste it into the emptied cell or a new one."
_BOX = (
    "margin:.2em 0 .6em;padding:.5em;border:1px solid #8886;white-space:pre-wrap;overflow-wrap:anywhere;"
    "-webkit-user-select:all;user-select:all"
)


@dataclass(frozen=True)
class Original:
    is_code: bool
    id: str
    source: str
    # The heading that it stands under, or the last one that it holds.
    section: str = ""

    @cached_property
    def binds(self) -> set[str]:
        return bound_by(self.source) if self.is_code else set()

    @cached_property
    def defines(self) -> set[str]:
        """Of the names that it binds, those that are not merely a loop's or a display's own."""
        return {name for each in statements_in(self.source) if self.is_code for name in each.defines}

    @property
    def title(self) -> str:
        return "Code cell" if self.is_code else "Markdown cell"


@cache
def cells_of(lesson: Lesson) -> list[Original]:
    """Read a lesson's cells as they were handed out."""
    path = folders().get(lesson.topic)
    stored = json.loads((path / CELLS).read_bytes()) if path and (path / CELLS).exists() else []
    cells, section = [], lesson.title
    for kind, id, source in stored:
        section = [section, *(_HEADING.findall(source) if kind == "markdown" else [])][-1]
        cells.append(Original(kind == "code", id, source, section))
    return cells


def show_original(name: Any = "") -> None:
    """Show a cell as it was handed out. Give a name that it defines or words from it, or nothing to see all."""
    name = str(getattr(name, "__name__", name)).strip()
    lessons = candidates(sys._getframe(1).f_globals)
    for lesson in lessons if name else lessons[:1]:
        if found := _matching(name, cells_of(lesson)):
            display(_listing(found, is_open=bool(name)), raw=True)
            return
    known = sorted({each for cell in cells_of(lessons[0]) for each in cell.binds})
    guess = "".join(f"Did you mean `{each}`? " for each in difflib.get_close_matches(name, known, 1))
    advice = f"{guess}`show_original()` lists every cell, section by section."
    display(Panel("waiting", f"No cell of this lesson defines or mentions `{name}`.", advice=advice))


def _matching(name: str, cells: Sequence[Original]) -> list[Original]:
    ids = [name + ending for ending in ("", "_answer", "_problem", "_question")]
    if any(cell.id == f"{name}_problem" for cell in cells):
        ids.append(ID)
    return (
        [cell for cell in cells if cell.id in ids]
        or [cell for cell in cells if name in cell.defines]
        or [cell for cell in cells if name in cell.binds]
        or [cell for cell in cells if name.casefold() in f"{cell.section}\n{cell.source}".casefold()]
    )


def _listing(cells: Sequence[Original], is_open: bool) -> dict[str, str]:
    sections = "".join(
        f"<details{' open' if is_open else ''}><summary>{html.escape(section)}</summary>"
        + "".join(f'{cell.title}:<pre style="{_BOX}">{html.escape(cell.source)}</pre>' for cell in within)
        + "</details>"
        for section, within in groupby(cells, lambda cell: cell.section)
    )
    text = "\n\n".join(f"--- {cell.title}, under “{cell.section}” ---\n{cell.source}" for cell in cells)
    page = f'<div class="tex2jax_ignore mathjax_ignore"><p>{_HOW}</p>{sections}</div>'
    return {"text/plain": text, "text/html": page}


def lacked_by_answer(exercise: Exercise, namespace: Mapping[str, Any]) -> list[str]:
    """Give its own name if that has no value, or else the names without one that it takes from the cells above."""
    if (name := exercise.name) not in namespace:
        return [name]
    above = takewhile(lambda cell: cell.id != f"{name}_answer", cells_of(lesson_of(exercise, namespace)))
    used = names_used(namespace[name]) if callable(namespace[name]) else set()
    return _unset(used, (each for cell in above for each in cell.defines), namespace)


def lacked_by_cell(frame: FrameType, lesson: Lesson) -> list[str]:
    """List the lesson's names without a value that the code after this call of `ready` will need."""
    namespace, needed, bound = frame.f_globals, set[str](), set[str]()
    # A later call speaks for the code that it guards.
    for step in takewhile(lambda step: step.argval != "ready", steps_in(frame.f_code, frame.f_lasti)):
        if step.opname in ("STORE_NAME", "STORE_GLOBAL"):
            bound.add(step.argval)
        elif step.opname in ("LOAD_NAME", "LOAD_GLOBAL") and step.argval not in bound:
            value = namespace.get(step.argval)
            is_own = isinstance(value, FunctionType) and value.__globals__ is namespace
            needed |= {step.argval, *(names_used(value) - bound if is_own and value else ())}
    return _unset(needed, (name for cell in cells_of(lesson) for name in cell.binds), namespace)


def not_run(subject: str, names: Collection[str], namespace: Mapping[str, Any]) -> Panel:
    """Say that `subject` is one of these names, or needs them, and that their cells have not been run."""
    listed = ", ".join(f"`{name}`" for name in names)
    needs = f" needs {listed}, whose cell{' is' if len(names) == 1 else 's are'}"
    # A notebook of format 1 does not import the command.
    importing = "" if "show_original" in namespace else "from treebook import show_original; "
    call = f'`{importing}show_original("{min(names)}")`'
    return Panel(
        "waiting",
        f"{subject}{' is' if subject == listed else needs} {NOT_RUN}: run the cells above.",
        advice="Python forgets everything when it restarts. Choose Run > Run All Above Selected Cell (on Colab, "
        "Runtime > Run before), see to any cell that shows an error or still waits, and run this one again.",
        footer=f"If the cell is empty or gone, {call} shows it as it was handed out.",
    )


def _unset(names: set[str], given: Iterable[str], namespace: Mapping[str, Any]) -> list[str]:
    """Pick the names that have no value and are among those `given`, which are read only if need be."""
    unset = names - namespace.keys() - vars(builtins).keys()
    return sorted(unset.intersection(given)) if unset else []
