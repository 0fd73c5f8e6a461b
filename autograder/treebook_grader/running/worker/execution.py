"""Running a notebook's statements, so that each failure costs as little as it can."""

import ast
import asyncio
import importlib
import inspect
import linecache
import re
import traceback
from collections.abc import Callable, Mapping, Sequence, Set
from typing import NamedTuple

import treebook
from treebook.exercises import Kind
from treebook.judging.answers import RunProblem
from treebook_grader.running.cell_records import CellToRun
from treebook_grader.running.worker import choosing, kernel
from treebook_grader.running.worker.bindings import Bindings
from treebook_grader.running.worker.kernel import SCREEN
from treebook_grader.running.worker.missing_dependencies import is_machines_fault, lack_behind
from treebook_grader.running.worker.statements import Step

# What the student's kernel still held after the cell of imports was deleted.
_USUAL_MODULES = {"np": "numpy", "pd": "pandas", "plt": "matplotlib.pyplot", "math": "math"}


class FailedStatement(NamedTuple):
    statement: Step
    problem: RunProblem
    # The names that were undefined, or still stubs, when it failed.
    lacked: Set[str] = frozenset()
    # No mistake of the student's: it waited for input, or for Colab.
    excused: bool = False


class Execution:
    """One run of a notebook's statements.

    `stopped` maps each step that ended an earlier worker to the cause. `announce` precedes each step.
    With `last_step`, the notebook is run only so far, as the student saw it then.
    """

    def __init__(
        self,
        wanted: Mapping[str, Kind],
        stopped: Mapping[str, str],
        last_step: str,
        announce: Callable[[str], None],
    ) -> None:
        self.wanted, self.stopped, self._last_step, self.announce = wanted, stopped, last_step, announce
        self.namespace = kernel.shell().user_ns
        self.bindings = Bindings(self.namespace, wanted, as_seen=bool(last_step))
        self.statements: list[Step] = []
        # Those that were run or tried, and the names that were put back at the end.
        self.attempted: list[Step] = []
        self.restored: set[str] = set()
        self.failures: dict[Step, FailedStatement] = {}
        # The functions that a stopped statement reached. No other experiment that calls one is waited for.
        self._suspects: dict[str, RunProblem] = {}

    def run(self, cells: Sequence[CellToRun]) -> None:
        self.cells = cells
        read = [one for position, cell in enumerate(cells) for one in choosing.statements_of(position, cell)]
        for statement in choosing.without_text(read, self.wanted):
            self.statements.append(statement)
            if self._last_step and statement.key == self._last_step:
                break
        runnable = [one for one in self.statements if one.checks not in self.wanted]
        # The last statement of each marked cell, which shows its value and the cell's figures.
        self._showing = {one.cell: one for one in runnable if one.cell.shows and one.code}
        self._supply_usual_imports()
        needed, unused = choosing.needed(runnable, self.wanted), choosing.unused_setup(runnable, self.wanted)
        for statement in runnable:
            is_needed = statement in needed or statement.cell.shows
            if is_needed or not (statement in unused or statement.guard or self._reaches_suspect(statement)):
                self.attempted.append(statement)
                self._attempt(statement)
        self._retry()
        self.announce("end")
        definitions = [one for one in self.statements if one.has_code]
        self.restored = self.bindings.put_back_answers() | self.bindings.put_back_called(definitions)

    def _supply_usual_imports(self) -> None:
        read = {name for one in self.statements for name in one.reads}
        bound = {name for one in self.statements if one.code for name in one.binds}
        for name in read - bound - self.wanted.keys():
            if name in _USUAL_MODULES:
                self.namespace[name] = importlib.import_module(_USUAL_MODULES[name])
            elif name in treebook.__all__:
                self.namespace[name] = getattr(treebook, name)

    def _reaches_suspect(self, statement: Step) -> bool:
        if not self._suspects or statement.key in self.stopped or statement.has_code:
            return False
        if suspects := self._suspects.keys() & self.bindings.reach(statement)[0]:
            self.failures[statement] = FailedStatement(statement, self._suspects[min(suspects)])
        return bool(suspects)

    def _attempt(self, statement: Step) -> set[str]:
        """Run `statement`, and return the names that it bound."""
        if statement.error:
            self._fail(statement, statement.error)
            return set()
        if cause := self.stopped.get(statement.key):
            problem = RunProblem(statement.cell.where, cause, statement.first_line)
            self.failures[statement] = FailedStatement(statement, problem)
            reached = self.bindings.reach(statement)[0] & self.wanted.keys()
            self._suspects |= {name: problem for name in reached if self.wanted[name].is_code}
            return set()
        self.announce(statement.key)
        bound, error = self._execute(statement)
        if isinstance(error, TypeError):
            # It may have called a function whose name has been reused. Later cells may still want the data.
            as_it_was = dict(self.namespace)
            if self.bindings.put_back_called(self.bindings.reach(statement)[1]):
                again, error = self._execute(statement)
                self.namespace.update({name: as_it_was[name] for name in as_it_was.keys() - again})
                bound |= again
        if error is None:
            self.failures.pop(statement, None)
        else:
            self._fail(statement, error)
        self.bindings.hide_stubs(bound)
        return bound

    def _execute(self, statement: Step) -> tuple[set[str], BaseException | None]:
        assert statement.code
        before, error, cell = dict(self.namespace), None, statement.cell
        is_last = self._showing.get(cell) is statement
        try:
            with kernel.students_turn(), SCREEN.keeping(cell.where if cell.shows else "", is_last):
                value = eval(statement.code, self.namespace)
                if statement.code.co_flags & inspect.CO_COROUTINE:
                    value = asyncio.run(value)
                if is_last and isinstance(statement.node, ast.Expr):
                    SCREEN.display(value)
                error = kernel.shell().error
        except SystemExit:
            pass
        except BaseException as raised:
            # The names that filled the memory would starve every later statement.
            if isinstance(raised, MemoryError) or is_machines_fault(raised):
                raise
            error = raised
        return self.bindings.record(statement, before, finished=error is None), error

    def _fail(self, statement: Step, error: BaseException) -> None:
        """Record the failure at the innermost line of the notebook that it passed through."""
        where, line = statement.cell.where, statement.first_line
        if statement.error:
            line = (statement.error.text or line).strip().partition("\n")[0]
        cell_of = {one.code.co_filename: one.cell.where for one in [*self.statements, statement] if one.code}
        for frame, number in traceback.walk_tb(error.__traceback__):
            if (filename := frame.f_code.co_filename) in cell_of:
                where, line = cell_of[filename], linecache.getline(filename, number or 0).strip()
        lacked = set(filter(self.bindings.holds_stub, self.bindings.reach(statement)[0]))
        if isinstance(error, NameError) and isinstance(error.name, str):
            lacked = {error.name}
        problem = RunProblem(where, describe(error), line, lack_behind(error))
        excused = not statement.error and kernel.excuses(error)
        self.failures[statement] = FailedStatement(statement, problem, lacked, excused)

    def _retry(self) -> None:
        """Cells out of order: run again, as if in its place, what failed for want of a name that has come since."""
        tried, count = set[tuple[Step, str]](), -1
        while count < (count := len(tried)):
            for statement, failure in list(self.failures.items()):
                arrived = self.namespace.keys() & failure.lacked
                if (
                    chances := {(statement, name) for name in arrived if not self.bindings.holds_stub(name)}
                    - tried
                ):
                    tried |= chances
                    latest = dict(self.namespace)
                    self.bindings.rewind(statement)
                    bound = self._attempt(statement)
                    self.namespace.update(
                        latest | {name: self.bindings.history[name][-1].value for name in bound}
                    )
                    self.bindings.hide_stubs(bound)


def describe(error: BaseException) -> str:
    """Give an error's type and message. A syntax error's line numbers are those of a piece, and would mislead."""
    try:
        message = str(error)
    except Exception:
        message = ""
    if isinstance(error, SyntaxError):
        message = re.sub(r" \(detected at line \d+\)| on line \d+", "", str(error.msg))
    return f"{type(error).__name__}: {message[:300]}" if message else type(error).__name__
