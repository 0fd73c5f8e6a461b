"""Stepping through one call of the student's function: the lines that run, and the values that they change."""

import ast
import sys
from collections.abc import Iterator, Sequence
from itertools import pairwise
from types import FrameType, ModuleType
from typing import Any

import pandas as pd

from treebook.checking.calls import Crash, Stopped
from treebook.checking.experiments import experiment_in
from treebook.checking.literals import show
from treebook.checking.outcomes import Outcome
from treebook.checking.pictures import grid
from treebook.checking.variables import ADDED
from treebook.tutor.probes import digest
from treebook.tutor.program import UNFINISHED, Program, StudentFunction
from treebook.tutor.syntax import is_remark

MOST_ROWS = 16
_MOST_STEPS, _WORK, _ROOM = 200, 300_000, 60
_GAP = ("…", "")
# Each is a line and what it did.
Rows = Sequence[tuple[str, str]]


def step_through(program: Program, part: StudentFunction, arguments: tuple[Any, ...]) -> tuple[Rows, str]:
    """Record the outermost call of the answer, under the meter. Its helpers and its recursion count as single steps.

    Gives the rows, and the name of the error or a digest of the result.
    """
    statements = {
        line: each
        for each in ast.walk(part.node)
        if isinstance(each, ast.stmt | ast.ExceptHandler) and each is not part.node
        for line in range(each.lineno, (each.end_lineno or 0) + 1)
    }
    # Each statement that began, with the variables as they then stood. The last has only those at the end.
    seen: list[tuple[Any, dict[str, str]]] = []
    outermost: list[FrameType] = []

    def trace(frame: FrameType, event: str, _detail: Any) -> Any:
        code = frame.f_code
        is_answer = (code.co_filename, code.co_firstlineno) == (part.filename, part.node.lineno)
        if not outermost and is_answer and code.co_name != "<module>":
            outermost.append(frame)
        if frame not in outermost or len(seen) > _MOST_STEPS:
            return None
        statement = statements.get(frame.f_lineno)
        is_next = event == "line" and statement and (not seen or seen[-1][0] is not statement)
        if is_next or event == "return":
            values = {name: _shown(value) for name, value in frame.f_locals.items()}
            seen.append((statement if event == "line" else None, values))
        return trace

    version, before = program.version({}), sys.gettrace()
    program.meter.allow(_WORK)
    sys.settrace(trace)
    try:
        ending = digest(version(*arguments))
    except Crash as crash:
        ending = crash.error
    finally:
        sys.settrace(before)
    rows = list(_rows(part, seen))
    if ending == UNFINISHED or len(seen) > _MOST_STEPS:
        return [*rows[: MOST_ROWS - 1], _GAP], ending
    half = MOST_ROWS // 2
    return [*rows[:half], _GAP, *rows[1 - half :]] if len(rows) > MOST_ROWS else rows, ending


def steps_table(steps: Rows, ending: str, outcome: Outcome) -> str:
    """Lay out a run, provided that it ended as the failed call did."""
    crash, is_stopped = outcome.crash, isinstance(outcome.crash, Stopped)
    if experiment_in(outcome.arguments) and crash and not (crash.line or is_stopped):
        return ""  # The error arose after the answer's own lines had run.
    expected = UNFINISHED if is_stopped else crash.error if crash else digest(outcome.result)
    if len(steps) < 2 or ending != expected:
        return ""
    result = f"returns {show(outcome.result, _ROOM)}"
    rows, last = list(steps), "goes on and on" if is_stopped else crash.error if crash else result
    if rows[-1] != _GAP and (crash or rows[-1][0].lstrip().startswith("return")):
        rows[-1] = (rows[-1][0], last)
    elif not outcome.exercise or outcome.exercise.kind.is_definition:
        rows.append(("" if crash else "(the end)", last))
    return grid("steps", [("Line", "What happens"), *rows], str.ljust)


def _rows(part: StudentFunction, seen: list[tuple[Any, dict[str, str]]]) -> Iterator[tuple[str, str]]:
    for (statement, before), (following, after) in pairwise(seen):
        targets, outcome = getattr(statement, "targets", []), ""
        has_block = isinstance(statement, ast.If | ast.While | ast.For)
        if has_block and statement.body[0].lineno > statement.lineno:
            block = range(statement.body[0].lineno, (statement.body[-1].end_lineno or 0) + 1)
            is_entered = following is not None and following.lineno in block
            if isinstance(statement, ast.For):
                targets, outcome = ([statement.target], "") if is_entered else ([], "no more items")
            else:
                outcome = "true" if is_entered else "false"
        names = [each for one in targets for each in ast.walk(one) if isinstance(each, ast.Name)]
        assigned = {each.id for each in names if isinstance(each.ctx, ast.Store)}
        new = [name for name, text in after.items() if text != before.get(name) or name in assigned]
        said = [f"{name} = {after[name]}" for name in new if after[name]]
        if statement and not (is_remark(statement) or part.line(statement.lineno).endswith(ADDED)):
            indent = " " * ((statement.col_offset - part.node.col_offset - 4) // 2)
            yield indent + part.line(statement.lineno), ", ".join(filter(None, [outcome, *said]))


def _shown(value: Any) -> str:
    """Write a value briefly, and without using it up. One that says nothing to a reader is left out."""
    if isinstance(value, pd.DataFrame):
        return f"a table of {len(value)} by {len(value.columns)}"
    try:
        return "" if callable(value) or isinstance(value, Iterator | ModuleType) else show(value, _ROOM)
    except Exception:  # The student's own class may fail in any way.
        return ""
