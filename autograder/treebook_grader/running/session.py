"""One submission's answers, kept callable through any number of dead workers."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, Self, TypeVar

from treebook.checking.calls import Crash
from treebook_grader.running import replies, wire
from treebook_grader.running.answers import Answer, Kind, OverBudget, Problem, Stopped
from treebook_grader.running.launching import CannotStart, Launcher, worth_preloading
from treebook_grader.running.watching import Allowance, Budget, Overfull, Watched, garbled, out_of_memory
from treebook_grader.running.wire import Tag

T = TypeVar("T")

_MOST_STOPPED_STATEMENTS = 25
_SECONDS_TO_START = 120


class Session:
    def __init__(
        self,
        launcher: Launcher,
        cells: Sequence[tuple[str, str]],
        wanted: Mapping[str, Kind],
        records: Mapping[str, type] | None = None,
        files: Mapping[str, bytes] | None = None,
    ) -> None:
        self._launcher, self._limits = launcher, launcher.limits
        self._cells, self._wanted = list(cells), dict(wanted)
        self._records, self._files = records or {}, files or {}
        self._budget = Budget(self._limits.submission_cpu_seconds)
        self._worker: Watched | None = None
        # The steps that have ended a worker, and why. A new worker leaves them out.
        self._stopped: dict[str, str] = {}
        self._calls = self._calls_to_this_worker = 0
        self._borrowed: list[str] = []
        self._lender: Session | None = None
        # The borrowed functions whose results the present worker has seen.
        self._seen: set[str] = set()
        self.answers: dict[str, Answer]
        self.problems: list[Problem]
        self.answers, self.problems = self._open(self._budget)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.restart()

    def restart(self) -> None:
        """The next call gets a worker that has seen no earlier call."""
        worker, self._worker = self._worker, None
        self._calls_to_this_worker = 0
        self._seen.clear()
        if worker:
            worker.end()

    def borrow(self, names: Collection[str], lender: Session) -> None:
        """From now on, the student's calls to `names` are answered by `lender`. No names ends that."""
        self._borrowed, self._lender = sorted(names), lender

    def call(self, name: str, *arguments: Any) -> Any:
        """The plain result of the student's function. Raises Crash, Stopped or OverBudget."""
        # No function earns its own points with the lender's results, whether fresh or remembered.
        borrowed = [other for other in self._borrowed if other != name]
        if not self._seen.issubset(borrowed):
            self.restart()
        self._calls += 1
        had_history = self._calls_to_this_worker > 0
        try:
            return self._call(name, arguments, borrowed)
        except Overfull:
            if not had_history:
                raise
        # Earlier calls may have left the worker too full for this one.
        return self._call(name, arguments, borrowed)

    def _call(self, name: str, arguments: tuple[Any, ...], borrowed: list[str]) -> Any:
        kind, worker = self._wanted[name], self._ready_worker(self._budget)
        self._calls_to_this_worker += 1
        allowance = Allowance(self._limits.call_cpu_seconds, self._limits.wall_seconds, self._budget)
        try:
            worker.send(("call", name, arguments, borrowed))
            tag, payload = worker.receive(allowance)
            while tag is Tag.BORROW:
                worker.send(self._relay(payload, borrowed, allowance))
                tag, payload = worker.receive(allowance)
            if tag is Tag.RESULT:
                return self._read(replies.result, payload, kind, self._records)
            crash = self._crash(tag, payload)
        except BaseException:
            self.restart()
            raise
        raise crash

    def _relay(self, request: bytes, borrowed: list[str], allowance: Allowance) -> bytes:
        head, _, arguments = request.partition(b"\n")
        name = head.decode(errors="replace")
        if name not in borrowed or self._lender is None:
            raise garbled()
        self._seen.add(name)
        return self._lender._lend(name, borrowed, arguments, allowance)

    def _lend(self, name: str, lent: list[str], arguments: bytes, allowance: Allowance) -> bytes:
        """The bytes pass through the grader unread. The borrower pays, so one lender can serve a class."""
        worker = self._ready_worker(Budget(self._limits.submission_cpu_seconds))
        try:
            worker.send(("lend", name, lent, arguments))
            tag, payload = worker.receive(allowance)
            if tag is not Tag.RESULT:
                raise out_of_memory(self._limits)
        except BaseException:
            self.restart()
            raise
        return payload

    def _ready_worker(self, budget: Budget) -> Watched:
        budget.charge(0)
        if self._worker is None:
            self._open(budget)
        assert self._worker
        return self._worker

    def _open(self, budget: Budget) -> tuple[dict[str, Answer], list[Problem]]:
        """Run the notebook, again and again if need be, each time without what ended the last worker."""
        stepwise = False
        while len(self._stopped) <= _MOST_STOPPED_STATEMENTS:
            steps: list[str] = []
            try:
                return self._run_notebook(budget, steps, stepwise)
            except BaseException as error:
                self.restart()
                if not isinstance(error, Stopped):
                    raise
                if isinstance(error, Overfull) and not stepwise:
                    # Go again with a look after every step, to find which one is to blame.
                    stepwise = True
                elif not steps or steps[-1] in self._stopped:
                    raise OverBudget(f"the notebook cannot be run. {error.message}") from None
                else:
                    self._stopped[steps[-1]] = f"{error.error}: {error.message}"
        raise OverBudget(f"more than {_MOST_STOPPED_STATEMENTS} of its statements had to be stopped")

    def _run_notebook(
        self, budget: Budget, steps: list[str], stepwise: bool
    ) -> tuple[dict[str, Answer], list[Problem]]:
        worker = self._start_worker()
        worker.send(("place", self._files))
        worker.send(("open", self._cells, self._wanted, self._stopped, stepwise, self._calls + 1))
        while True:
            allowance = Allowance(self._limits.cell_cpu_seconds, self._limits.wall_seconds, budget)
            tag, payload = worker.receive(allowance)
            if stepwise or tag is Tag.ANSWERS:
                worker.look(allowance)
            if tag is Tag.ANSWERS:
                return self._read(replies.findings, payload, self._wanted)
            if tag is not Tag.STEP:
                self._crash(tag, payload)
                raise garbled()
            steps[:] = [payload[:200].decode(errors="replace")]
            if stepwise:
                worker.send(None)

    def _start_worker(self) -> Watched:
        modules = worth_preloading([source for _, source in self._cells])
        worker = self._worker = Watched(self._launcher.start(modules), self._limits)
        try:
            tag, payload = worker.receive(
                Allowance(_SECONDS_TO_START, _SECONDS_TO_START, Budget(float("inf")))
            )
        except Stopped:
            raise CannotStart(self._launcher.last_words()) from None
        if tag is not Tag.READY:
            raise CannotStart(wire.decode(payload))
        worker.forgive()
        return worker

    def _crash(self, tag: Tag, payload: bytes) -> Crash:
        if tag is not Tag.CRASH:
            raise garbled()
        crash = self._read(replies.crash, payload)
        if crash.error in ("MemoryError", "_ArrayMemoryError"):
            raise out_of_memory(self._limits)
        return crash

    def _read(self, reader: Callable[..., T], *arguments: Any) -> T:
        """The time that it takes the grader to read a reply is the submission's too."""
        began = time.thread_time()
        try:
            return reader(*arguments)
        except wire.Garbled:
            raise garbled() from None
        finally:
            self._budget.charge(time.thread_time() - began)
