"""Beginning a lesson, and what the kit then does between cells."""

import ast
import os
import sys
import traceback
from functools import cache, partial
from pathlib import Path
from typing import Any

from IPython.display import display

from treebook import lessons
from treebook.catalogue import STEM, candidates, folder_of
from treebook.checking.parsing import defined_in, parsed
from treebook.exercises import Lesson, topic_of
from treebook.notebook.history import HISTORY, History, history_in, worked_for
from treebook.notebook.originals import cells_of, not_run
from treebook.own_numbers import ID, NEW_ID, clean_id
from treebook.panels import Panel


def begin(stem: str) -> None:
    """Say which lesson this notebook is."""
    begin_in(sys._getframe(1).f_globals, stem)


def begin_in(namespace: dict[str, Any], stem: str) -> None:
    """Begin a lesson in a notebook's globals. The lessons in the nearest `treebook` folder come first."""
    places = (folder / "treebook" / "lessons" for folder in (Path.cwd(), *Path.cwd().parents))
    nearest = next((str(place) for place in places if os.path.isdir(place / topic_of(stem))), None)  # noqa: PTH112
    if nearest and nearest not in lessons.__path__:
        lessons.__path__.insert(0, nearest)
    if not folder_of({STEM: stem}):
        raise LookupError(
            f"This notebook is {stem}, which the `treebook` folder here does not hold. "
            "Use the folder that was handed out with the notebook."
        )
    namespace[STEM] = stem
    namespace.setdefault(HISTORY, History())
    if get_ipython := namespace.get("get_ipython"):
        _watch(get_ipython())


@cache
def _watch(shell: Any) -> None:
    shell.events.register("pre_run_cell", partial(_before_cell, shell))
    shell.events.register("post_run_cell", partial(_after_cell, shell))
    shell.display_formatter.mimebundle_formatter.for_type_by_name("matplotlib.figure", "Figure", _in_words)


def _before_cell(shell: Any, run: Any) -> None:
    cells, request = (
        history_in(shell.user_ns).cells,
        getattr(shell, "parent_header", {}).get("metadata") or {},
    )
    for id in request.get("deletedCells", ()):
        cells.pop(id, None)
    cells[request.get("cellId") or request.get("colab", {}).get("cell_id") or run.raw_cell] = run.raw_cell


def _after_cell(shell: Any, result: Any) -> None:
    if result and result.info:
        namespace, lesson = shell.user_ns, candidates(shell.user_ns)[0]
        cause = _note_errors(result, lesson, namespace) or _unrun_cause(result, lesson, namespace)
        display(*filter(None, [cause, _note_id(namespace)]))


def _note_errors(result: Any, lesson: Lesson, namespace: dict[str, Any]) -> Panel | None:
    """Record which answers a cell failed to give. Return advice, if there is some that Python's error lacks."""
    source, error = result.info.raw_cell, result.error_before_exec or result.error_in_exec
    errors, shown = history_in(namespace).errors, None
    for name in defined_in(source):
        errors.pop(name, None)
    if result.error_in_exec:
        places = traceback.walk_tb(error.__traceback__)
        reached = next((line for frame, line in places if frame.f_globals is namespace), 0)
        source = "\n".join(ast.unparse(node) for node in parsed(source) if (node.end_lineno or 0) >= reached)
    for exercise in filter(None, map(lesson.exercises.get, defined_in(source) if error else ())):
        name = exercise.name
        cause = exercise.kind.likely_cause(exercise, f"{type(error).__name__}: {error}", source)
        panel = Panel(
            "waiting",
            f"`{name}`: its cell ended in {type(error).__name__}, so Python has not taken in your answer.",
            advice=f"{cause or 'Fix the line that the error shows.'} Then run that cell again, and check.",
        )
        errors[name], shown = (namespace.get(name), panel), panel if cause else shown
    return shown


def _unrun_cause(result: Any, lesson: Lesson, namespace: dict[str, Any]) -> Panel | None:
    """Explain a NameError about a name that one of the lesson's cells would have set."""
    if type(error := result.error_in_exec) is not NameError or not (name := error.name):
        return None
    cells = cells_of(lesson)
    # In the student's own code, a display's variable is more likely a name that they forgot to set.
    is_given = any(cell.source == result.info.raw_cell.strip() for cell in cells)
    is_unrun = any(name in (cell.binds if is_given else cell.defines) for cell in cells)
    return not_run("This cell", [name], namespace) if is_unrun else None


def _note_id(namespace: dict[str, Any]) -> Panel | None:
    """Warn under the very cell that changes the id, once a problem has been shown."""
    history = history_in(namespace)
    last, history.id = history.id, clean_id(namespace.get(ID))
    old = {worked_for(name, namespace) for name in history.shown_for} - {history.id}
    if history.id in ("", last) or not old:
        return None
    return Panel("wrong", "A new id means a new problem.", advice=NEW_ID.format(old=min(old), new=history.id))


def _in_words(figure: Any) -> dict[str, str]:
    from treebook.plots.wording import describe

    return {"text/plain": describe(figure)}
