"""Answer cells that ended in an error. Python then keeps the old answer, which must not be judged as the new one."""

import ast
import re
import traceback
from collections.abc import Mapping
from typing import Any

from treebook.exercises import Lesson
from treebook.notebook.history import parsed
from treebook.panels import Panel

# In the notebook's globals: by an exercise's name, the value that it was left with and what to say.
_ERRORS = "_treebook_errors"
# A cell with a syntax error has only its text to go by.
_ASSIGNED = re.compile(r"^(?:def +(?=\w)|(?=\w+ *=[^=]))(\w+)", re.MULTILINE)


def note_result(result: Any, lesson: Lesson, namespace: dict[str, Any]) -> Panel | None:
    """Record which answers a cell failed to give. Return advice, if there is some that Python's error lacks."""
    source, error = result.info.raw_cell, result.error_before_exec or result.error_in_exec
    errors = namespace.setdefault(_ERRORS, {})
    for name in _ASSIGNED.findall(source):
        errors.pop(name, None)
    if not error:
        return None
    if result.error_in_exec:
        lines = (
            line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_globals is namespace
        )
        reached = next(lines, 0)
        source = "\n".join(ast.unparse(node) for node in parsed(source) if (node.end_lineno or 0) >= reached)
    shown = None
    for name in filter(lesson.exercises.__contains__, _ASSIGNED.findall(source)):
        cause = lesson.exercises[name].kind.likely_cause(lesson.exercises[name], error, source)
        panel = Panel(
            "waiting",
            f"`{name}`: its cell ended in {type(error).__name__}, so Python has not taken in your answer.",
            advice=f"{cause or 'Fix the line that the error shows.'} Then run that cell again, and check.",
        )
        errors[name], shown = (namespace.get(name), panel), panel if cause else shown
    return shown


def error_panel(name: str, namespace: Mapping[str, Any]) -> Panel | None:
    """Say that the last try at giving this answer ended in an error, if it did."""
    value, panel = namespace.get(_ERRORS, {}).get(name, (None, None))
    return panel if value is namespace.get(name) else None
