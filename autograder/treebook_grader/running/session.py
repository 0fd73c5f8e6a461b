"""One submission's answers, kept callable through any number of dead workers."""

from __future__ import annotations

import copy
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple, Self, TypeVar

from treebook.checking.calls import Crash, Stopped
from treebook.checking.experiments import experiment_in
from treebook.checking.sizes import size
from treebook.kinds import kinds
from treebook.tutor.examination import SearchRequest
from treebook_grader.limits import Limits
from treebook_grader.running import replies, wire
from treebook_grader.running.cell_records import CellToRun, OverBudget, RunReport
from treebook_grader.running.launching import CannotStart, Launcher, MachineFault
from treebook_grader.running.preloading import libraries_for
from treebook_grader.running.watching import (
    Allowance,
    Budget,
    Died,
    Killed,
    Overfull,
    WatchedWorker,
    garbled,
    out_of_memory,
    pickled,
)
from treebook_grader.running.wire import Tag

T = TypeVar("T")

_MOST_STOPPED_STATEMENTS = 25
_SECONDS_TO_START = 120
# Backstops, far beyond what a search's budget of work allows.
_SEARCH_SECONDS, _LEAST_SEARCH_STRETCH, _MOST_OFFERS = 60, 2, 500
# How long to wait before each new try, when the machine has failed a worker.
_PAUSES = (0, 0.1, 0.5)


class PackedArguments(NamedTuple):
    """The arguments of a call, ready to be sent."""

    pickled: bytes
    # How large they are. A whole number may be a count of steps or rows, so it counts by its value.
    magnitude: int
    is_experiment: bool

    @classmethod
    def of(cls, arguments: tuple[Any, ...]) -> PackedArguments:
        magnitude = sum(abs(int(each)) if isinstance(each, Integral) else size(each) for each in arguments)
        return cls(pickled(arguments), magnitude, bool(experiment_in(arguments)))


def start_worker(launcher: Launcher, modules: Sequence[str], limits: Limits) -> WatchedWorker:
    """Give a worker that is ready for orders. Raises CannotStart or Killed."""
    try:
        process = launcher.start(modules)
    except CannotStart:
        # A launcher whose server has just died starts another when it is next asked.
        process = launcher.start(modules)
    with ExitStack() as on_failure:
        worker = WatchedWorker(process, limits)
        on_failure.callback(worker.end)
        try:
            tag, _ = worker.receive(Allowance(_SECONDS_TO_START, _SECONDS_TO_START, Budget(float("inf"))))
        except Stopped:
            raise CannotStart(launcher.last_words()) from None
        if tag is not Tag.READY:
            raise CannotStart(launcher.last_words())
        on_failure.pop_all()
    worker.forgive()
    return worker


class Session:
    """A notebook that has been run. A worker that ends is replaced by one that has run it again."""

    def __init__(
        self,
        launcher: Launcher,
        cells: Sequence[CellToRun],
        wanted: Mapping[str, str],
        records: Mapping[str, type] | None = None,
        files: Mapping[str, bytes] | None = None,
    ) -> None:
        self._launcher, self.limits = launcher, launcher.limits
        # A worker can unpickle none of our classes.
        self._cells: list[tuple[Any, ...]] = [tuple(cell) for cell in cells]
        self._wanted = dict(wanted)
        self._libraries = libraries_for([CellToRun(*cell) for cell in self._cells])
        self._libraries += {name for kind in wanted.values() for name in kinds()[kind].slow_libraries}
        self._records, self._files = records or {}, files or {}
        self._budget = Budget(self.limits.submission_cpu_seconds)
        # The steps that have ended a worker, and why. A new worker leaves them out.
        self._stopped: dict[str, str] = {}
        self.ran_out_of_memory = False
        # The functions in whose calls a library warned that other versions of it behave otherwise.
        self.version_bound: set[str] = set()
        # For some functions, how many times the usual time one call may take.
        self.slowness: Mapping[str, float] = {}
        self._begin("")

    def _begin(self, last_step: str) -> None:
        self._last_step = last_step
        self._worker: WatchedWorker | None = None
        self._calls = self._calls_to_this_worker = self._loans = 0
        self._last_called = ""
        self._borrowed: list[str] = []
        self._lender: Session | None = None
        # The borrowed functions whose results the present worker has seen.
        self._seen: set[str] = set()
        # A later worker may have been started because of a hidden input, so only the first one's report is kept.
        self.answers, self.problems, self.shown = self._open(self._budget)

    def until(self, step: str) -> Session:
        """The same notebook as it stood after `step`, in a worker of its own and on the same budget."""
        earlier = copy.copy(self)
        # Other steps than statements come after the last of those, and may go otherwise now.
        earlier._stopped = {key: cause for key, cause in self._stopped.items() if key[:1].isdigit()}
        earlier._begin(step)
        return earlier

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.restart()

    def restart(self) -> None:
        """End the worker, so that the next call gets one that has seen no earlier call."""
        worker, self._worker = self._worker, None
        self._calls_to_this_worker = 0
        self._seen.clear()
        if worker:
            worker.end()

    def borrow(self, names: Collection[str], lender: Session | None) -> None:
        """Have `lender` answer the student's calls to `names` from now on. No names ends that."""
        self._borrowed, self._lender = sorted(names), lender

    def call(self, name: str, *arguments: Any) -> Any:
        """Call the student's function, and return its plain result."""
        packed = PackedArguments.of(arguments)
        return self.result(name, packed, self.ask(name, packed))

    def result(self, name: str, arguments: PackedArguments, reply: bytes) -> Any:
        """Read the plain result in a reply."""
        sort = list if arguments.is_experiment else kinds()[self._wanted[name]].result_type
        return self._read(replies.result, reply, sort, self._records)

    def ask(
        self,
        name: str,
        arguments: PackedArguments,
        shields: Mapping[str, Any] | None = None,
        patience: float = 1,
    ) -> bytes:
        """Call the student's function, and return the reply unread. Raises Crash, OverBudget or MachineFault.

        `shields` has, for each of the student's functions that is to be `shielded`, the other arguments of that.
        `patience` multiplies the time that the call may take.
        """
        borrowed = self._borrowed_for(name)
        self._calls, self._last_called = self._calls + 1, name
        order = ("call", name, arguments.pickled, borrowed, dict(shields or {}))

        def call() -> bytes:
            self._ready_worker(self._budget)
            self._calls_to_this_worker += 1
            return self._exchange(order, borrowed, self._budget, patience * self.slowness.get(name, 1))

        has_died = False
        while True:
            had_history = self._calls_to_this_worker > 0
            try:
                return self._persist(call)
            except Overfull as error:
                # Earlier calls may have left the worker too full for this one.
                if not had_history:
                    self._note(error)
                    raise
            except Died:
                if has_died:
                    raise
                has_died = True

    def _persist(self, work: Callable[[], T]) -> T:
        """Do `work`, in a new worker each time that the machine fails one."""
        pauses = iter(_PAUSES)
        while True:
            try:
                return work()
            except Killed as fault:
                self.restart()
                if (pause := next(pauses, None)) is None:
                    raise MachineFault(f"{fault}, {len(_PAUSES) + 1} times running") from None
                time.sleep(pause)

    def _note(self, stop: Stopped) -> None:
        self.ran_out_of_memory |= stop.error == "MemoryError"

    def _borrowed_for(self, name: str) -> list[str]:
        """Name what a function may borrow. None earns its own points with the lender's results, even remembered."""
        borrowed = [other for other in self._borrowed if other != name]
        if not self._seen.issubset(borrowed):
            self.restart()
        return borrowed

    def investigate(
        self,
        name: str,
        request: SearchRequest,
        shields: Mapping[str, Any],
        is_right: Callable[[Callable[..., Any]], bool] | None,
    ) -> Any:
        """Have the worker search for the faulty line, and return what it claims to have found, or None.

        `is_right` is given each edited version that it offers.

        The search has an allowance of its own, so that it can never cost a submission its grade.
        """
        borrowed, budget = self._borrowed_for(name), Budget(_SEARCH_SECONDS)
        verdicts: list[bool] = []

        def version(*arguments: Any) -> Any:
            if self._worker is None:
                raise garbled()
            packed = PackedArguments.of(arguments)
            return self.result(name, packed, self._exchange(arguments, borrowed, budget))

        def tell(order: Any) -> Any:
            return self._read(wire.decode, self._exchange(order, borrowed, budget, is_search=True))

        def search() -> Any:
            self._ready_worker(budget)
            self._calls_to_this_worker += 1
            order = ("investigate", name, request, is_right is not None, borrowed, dict(shields))
            reply = tell(order)
            for number in range(_MOST_OFFERS):
                if reply is not True:
                    return reply
                # After an edit has ended a worker, the next worker offers the same ones again.
                if number == len(verdicts):
                    verdicts.append(bool(is_right and is_right(version)))
                if self._worker is None:
                    return True
                reply = tell(verdicts[number])
            self.restart()
            return None

        try:
            return next((reply for _ in range(2) if (reply := self._persist(search)) is not True), None)
        except (Crash, OverBudget):
            self.restart()
            return None

    def _exchange(
        self, order: Any, borrowed: list[str], budget: Budget, slowness: float = 1, is_search: bool = False
    ) -> bytes:
        """Send an order and return the reply. A search gives signs of life, each of which renews its time."""
        worker = self._worker
        assert worker
        cpu, wall = slowness * self.limits.call_cpu_seconds, slowness * self.limits.wall_seconds
        allow = partial(Allowance, max(cpu, _LEAST_SEARCH_STRETCH) if is_search else cpu, wall, budget)
        allowance = allow()
        try:
            worker.send(order)
            tag, payload = worker.receive(allowance)
            while tag is Tag.BORROW or (tag is Tag.STEP and is_search):
                if tag is Tag.BORROW:
                    worker.send(self._relay(payload, borrowed, allowance))
                else:
                    worker.look(allowance)
                    allowance = allow()
                tag, payload = worker.receive(allowance)
            if tag is Tag.LACK:
                self.version_bound.add(self._last_called)
                tag, payload = worker.receive(allowance)
            if tag is Tag.RESULT:
                return payload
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
        self._loans += 1
        return self._lender._lend(name, borrowed, arguments, self._loans, allowance)

    def _lend(self, name: str, lent: list[str], arguments: bytes, seed: int, allowance: Allowance) -> bytes:
        """Pass a call on, unread. The borrower pays and seeds it, so one lender can serve a class."""
        worker = self._ready_worker(Budget(self.limits.submission_cpu_seconds))
        try:
            worker.send(("lend", name, lent, arguments, seed))
            tag, payload = worker.receive(allowance)
            if tag is not Tag.RESULT:
                raise out_of_memory(self.limits)
        except BaseException:
            self.restart()
            raise
        return payload

    def _ready_worker(self, budget: Budget) -> WatchedWorker:
        budget.charge(0)
        if self._worker is None:
            self._open(budget)
        assert self._worker
        return self._worker

    def _open(self, budget: Budget) -> RunReport:
        """Run the notebook, again and again if need be, each time without what ended the last worker."""
        stepwise = False
        died_at: set[str] = set()
        while len(self._stopped) <= _MOST_STOPPED_STATEMENTS:
            steps: list[str] = []
            try:
                return self._persist(partial(self._run_notebook, budget, steps, stepwise))
            except BaseException as error:
                self.restart()
                if not isinstance(error, Stopped):
                    raise
                if isinstance(error, Overfull) and not stepwise:
                    # Go again with a look after every step, to find which one is to blame.
                    stepwise = True
                elif isinstance(error, Died) and "".join(steps) not in died_at:
                    died_at.add("".join(steps))
                elif not steps or steps[-1] in self._stopped:
                    raise OverBudget(f"the notebook cannot be run. {error.message}") from None
                else:
                    self._note(error)
                    self._stopped[steps[-1]] = f"{error.error}: {error.message}"
        raise OverBudget(f"more than {_MOST_STOPPED_STATEMENTS} of its statements had to be stopped")

    def _run_notebook(self, budget: Budget, steps: list[str], stepwise: bool) -> RunReport:
        steps.clear()
        worker = self._worker = start_worker(self._launcher, self._libraries, self.limits)
        worker.send(("place", self._files))
        worker.send(
            ("open", self._cells, self._wanted, self._stopped, self._last_step, stepwise, self._calls + 1)
        )
        while True:
            allowance = Allowance(self.limits.cell_cpu_seconds, self.limits.wall_seconds, budget)
            tag, payload = worker.receive(allowance)
            if stepwise or tag is Tag.ANSWERS:
                worker.look(allowance)
            if tag is Tag.ANSWERS:
                return self._read(replies.report, payload, self._wanted)
            if tag is not Tag.STEP:
                self._crash(tag, payload)
                raise garbled()
            steps[:] = [payload[:200].decode(errors="replace")]
            if stepwise:
                worker.send(None)

    def _crash(self, tag: Tag, payload: bytes) -> Crash:
        if tag is not Tag.CRASH:
            raise garbled()
        crash = self._read(replies.crash, payload, self._records)
        if crash.error in ("MemoryError", "_ArrayMemoryError"):
            raise out_of_memory(self.limits)
        return crash

    def _read(self, reader: Callable[..., T], *arguments: Any) -> T:
        """The time that it takes the grader to read a reply is the submission's too."""
        began = time.thread_time()
        try:
            return reader(*arguments)
        except wire.Garbled:
            self.restart()
            raise garbled() from None
        finally:
            self._budget.charge(time.thread_time() - began)
