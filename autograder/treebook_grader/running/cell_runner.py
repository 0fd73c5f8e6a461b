"""The grader's side of a worker that runs an nbgrader or Otter notebook. It sends each cell when its turn comes."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

from pydantic import Base64Bytes, BaseModel, Field, TypeAdapter, ValidationError

from treebook.checking.calls import Stopped
from treebook.judging.answers import Lack
from treebook_grader.imported.assignment import Master, Question
from treebook_grader.running.cell_records import OverBudget
from treebook_grader.running.launching import Launcher, MachineFault
from treebook_grader.running.session import start_worker
from treebook_grader.running.watching import Allowance, Budget, Killed, WatchedWorker, garbled, out_of_memory
from treebook_grader.running.wire import Tag

_MOST_ENDED_WORKERS = 25
_FILES = TypeAdapter(dict[str, Base64Bytes])


class CellStep(NamedTuple):
    """Code to run, and the position among the notebook's cells of the cell that it is, or follows."""

    source: str
    place: int
    is_own: bool = False
    is_hidden: bool = False
    # Whether to keep what it shows, and the question that it is there to test.
    shows: bool = False
    tests: str = ""


class OtterTestResult(BaseModel, allow_inf_nan=False):
    """One run of an Otter test: the share of its points, and what Otter says of each case, or "" if it passed."""

    share: float = 0
    failures: list[str] = []
    lack: Lack = ""


class CellResult(BaseModel, allow_inf_nan=False):
    """What a cell did. The student's code could have written any of it."""

    # The type of the error that ended it, and what a machine might have that would have prevented that.
    error: str = ""
    message: str = ""
    lack: Lack = ""
    # Where that was: the line of this cell, and the innermost cell and line of the student's.
    line: int = 0
    origin: tuple[int, int] | None = None
    timed_out: bool = False
    # Whether the author's code wrote to stderr, or got a NaN that numpy had warned of. The last expression's value.
    complained: bool = False
    met_nan: bool = False
    value: str = ""
    # A shell command that was left out.
    command: str = ""
    checks: dict[str, OtterTestResult] = {}
    # For a marker: what it printed, and its figures as PNG in base64.
    text: str = ""
    figures: list[Annotated[str, Field(pattern=r"^[A-Za-z0-9+/=]+$")]] = []
    seconds: float = 0
    # The grader sets these: whether the worker had been sent anything hidden, and whether the cell ended a worker.
    is_tainted: bool = False
    is_fatal: bool = False

    def check(self, question: Question) -> OtterTestResult:
        return self.checks.get(question.name, OtterTestResult())

    def share(self, question: Question) -> float | None:
        """Give the share of its points that a test gave here, or None where nbgrader would stop at too many."""
        if question.test_file:
            return min(max(self.check(question).share, 0), 1)
        if self.error or self.complained or self.met_nan:
            return 0
        # Importing nbgrader takes a second, and it gives full marks for all that is not a number.
        if not question.points or not re.match(r"[\d.+-]|inf|nan", self.value):
            return 1
        from nbgrader.utils import get_partial_grade

        with suppress(ValueError):
            return get_partial_grade({"data": {"text/plain": self.value}}, question.points) / question.points
        return None

    def passes(self, question: Question) -> bool:
        # One of Otter's cases may fail that has no points.
        return self.share(question) == 1 and not any(self.check(question).failures)


@dataclass
class CellRunner:
    """Runs an nbgrader or Otter notebook's cells in one worker. Use it with `contextlib.closing`."""

    launcher: Launcher
    master: Master
    libraries: Sequence[str]
    files: Mapping[str, bytes]
    # What one cell, or one of Otter's cases, may compute for.
    seconds: float
    budget: Budget
    is_tainted: bool = False
    _worker: WatchedWorker | None = field(default=None, init=False)

    def run_all(self, steps: Sequence[CellStep]) -> list[CellResult]:
        """Run the steps. One that ends the worker fails, and a new worker runs the others.

        Raises OverBudget or MachineFault.
        """
        fatal, was_tainted = dict[int, CellResult](), self.is_tainted
        # The assignment's own files are not the student's to answer for.
        room = self.launcher.limits.disk_mb + (sum(map(len, self.files.values())) >> 20)
        limits = self.launcher.limits.model_copy(update={"disk_mb": room})
        while len(fatal) <= _MOST_ENDED_WORKERS:
            self.is_tainted, done = was_tainted, list[CellResult]()
            try:
                self._worker = start_worker(self.launcher, self.libraries, limits)
                self._worker.send(("place", self.files))
                self._worker.send(("run_cells", self.master.tool))
                for number, step in enumerate(steps):
                    done.append(fatal.get(number) or self.run(number, step, self.seconds))
                return done
            except Killed as fault:
                raise MachineFault(str(fault)) from None
            except Stopped as stop:
                self.close()
                fatal[len(done)] = CellResult(
                    error=stop.error, message=stop.message, timed_out=stop.error == "TimeLimit", is_fatal=True
                )
        raise OverBudget(f"more than {_MOST_ENDED_WORKERS} of its cells had to be stopped")

    def run(self, number: int, step: CellStep, seconds: float) -> CellResult:
        """Run one cell and return what it did. Raises Stopped or Killed if the worker is no longer fit for use."""
        self.is_tainted |= step.is_hidden
        order = ("run", number, step.source, step.is_own, step.shows, self.master.seeding, seconds)
        try:
            ran = CellResult.model_validate_json(self.ask(order, seconds))
        except ValidationError:
            raise garbled() from None
        if ran.error == "MemoryError":
            # What filled the memory may still be in a variable, and would fail every later cell.
            raise out_of_memory(self.launcher.limits)
        ran.is_tainted, ran.is_fatal = self.is_tainted, False
        return ran

    def written_files(self) -> dict[str, bytes]:
        try:
            return _FILES.validate_json(self.ask(("written_files",), self.seconds))
        except Killed as fault:
            raise MachineFault(str(fault)) from None
        except (Stopped, ValidationError):
            return {}

    def ask(self, order: tuple[Any, ...], seconds: float) -> bytes:
        """The worker interrupts a cell at its limit. This ends one that does not stop then, or that only waits."""
        worker, limits = self._worker, self.launcher.limits
        assert worker
        worker.send(order)
        while True:
            allowance = Allowance(1.2 * seconds + 1, max(seconds, limits.wall_seconds), self.budget)
            tag, payload = worker.receive(allowance)
            if tag is Tag.RESULT:
                return payload
            if tag is Tag.BORROW:
                asked = [each for each in self.master.questions if each.name.encode() == payload]
                self.is_tainted |= any(each.has_hidden_tests for each in asked)
                worker.send(asked[0].test_file if asked else "")
            elif tag is not Tag.STEP:
                raise out_of_memory(limits) if tag is Tag.CRASH else garbled()

    def close(self) -> None:
        if self._worker:
            self._worker.end()
