"""The grader's end of the line to a worker. It holds the worker to the limits, and nothing can make it block."""

import io
import math
import pickle
import pkgutil
import selectors
import signal
import sys
import time
from dataclasses import dataclass
from typing import Any, NoReturn

from treebook.checking.calls import Stopped
from treebook_grader.lessons.folders import PACKAGE_PREFIX
from treebook_grader.limits import Limits
from treebook_grader.running import usage, wire
from treebook_grader.running.cell_records import OverBudget
from treebook_grader.running.launching import CannotStart, Process
from treebook_grader.running.wire import Tag

# A quick call is never measured. A slow one is looked at this often.
_TICK_SECONDS = 0.05
_THREADS_PER_PROCESS = 4
# How long a worker that has hung up may take to be gone.
_TICKS_TO_DIE = 40
# No accident in a notebook raises these.
_SENT_FROM_OUTSIDE = {
    -number
    for number in signal.Signals
    if number.name in ("SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT")
}
_TAGS = {tag.value: tag for tag in Tag}
# poll needs no descriptor of its own and takes any; Windows has only select.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


class Overfull(Stopped):
    """Too much of something that piles up, so that an earlier step may be the one to blame."""


class Died(Stopped):
    """The worker ended of itself. Only if that happens again is it the student's doing."""


class Killed(Exception):
    """Something other than the student's code ended the worker."""


@dataclass
class Budget:
    """The seconds, of computing and of waiting, that a whole submission may take."""

    seconds: float
    spent: float = 0

    def charge(self, seconds: float) -> None:
        self.spent += seconds
        if self.spent > self.seconds:
            raise OverBudget(f"the submission needs more than its {self.seconds:g} seconds in all")


@dataclass
class Allowance:
    """What one statement or one call may take, and has taken."""

    cpu_limit: float
    wait_limit: float
    budget: Budget
    cpu: float = 0
    waited: float = 0
    looked_at: bool = False

    def charge(self, cpu: float, waited: float) -> None:
        self.budget.charge(cpu + waited)
        # Some of what the first look finds was used before this step began.
        if self.looked_at:
            self.cpu += cpu
            self.waited += waited
        self.looked_at = True
        if self.cpu > self.cpu_limit:
            limit = f"{self.cpu_limit:g} s of computing"
            raise Stopped("TimeLimit", f"It was stopped after {limit}. Is there an endless loop?")
        if self.waited > self.wait_limit:
            raise Stopped("TimeLimit", f"It was stopped after {self.wait_limit:g} s of sleeping or waiting.")


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Pickle a class of the lesson's by its name in the notebook.

        A worker cannot read the answers. It has the lesson's records from the notebook's given cells.
        """
        if isinstance(value, type) and value.__module__.startswith(PACKAGE_PREFIX):
            return pkgutil.resolve_name, (f"__main__:{value.__name__}",)
        return NotImplemented


def pickled(order: Any) -> bytes:
    """Pickle a value for a worker."""
    file = io.BytesIO()
    # Protocol 5 would carry over an array's read-only flag.
    _Pickler(file, protocol=4).dump(order)
    return file.getvalue()


class WatchedWorker:
    """A worker that is held to the limits. After it has raised anything, it is fit only to be ended."""

    def __init__(self, process: Process, limits: Limits) -> None:
        self._process, self._limits = process, limits
        self._line, self._unsent, self._unread = process.line, bytearray(), bytearray()
        self._line.setblocking(False)
        self._selector = _Selector()
        self._selector.register(self._line, selectors.EVENT_READ)
        self._last_look, self._cpu_seconds, self._most_bytes = time.monotonic(), 0.0, math.inf
        self._paused_for = 0.0
        self._ended = False

    def send(self, order: Any) -> None:
        self._unsent += wire.frame(Tag.ORDER, pickled(order))
        self._flush()

    def receive(self, allowance: Allowance) -> tuple[Tag, bytes]:
        """Wait for the worker's next frame. Raises Stopped, Killed or OverBudget."""
        while True:
            next_look = self._last_look + _TICK_SECONDS
            received = self._take() or self._read(max(0, next_look - time.monotonic()))
            is_due = time.monotonic() >= next_look
            # Its children may hold the line open after it has died.
            if is_due and not self.look(allowance, silent=not received) and not received:
                received = self._read(0) or self._died()
            if received and received[0] is Tag.UNFIT:
                raise Killed(f"this machine failed a worker ({received[1][:200].decode(errors='replace')})")
            if received:
                return received

    def look(self, allowance: Allowance, silent: bool = False) -> bool:
        """Enforce the limits, and say whether the worker is alive. One that has spoken is waiting for us."""
        limits, members = self._limits, usage.family(self._process.pid)
        now = usage.measure(self._process.pid, members)
        cpu = max(0, now.cpu_seconds - self._cpu_seconds)
        self._cpu_seconds = now.cpu_seconds
        # A long gap between looks means that the grader was held up, and says nothing of the worker.
        elapsed = min(time.monotonic() - self._last_look, 2 * _TICK_SECONDS)
        self._last_look = time.monotonic()
        working = now.runnable if sys.platform == "linux" else cpu > 0
        self._paused_for = self._paused_for + elapsed if now.paused else 0
        if self._paused_for > limits.wall_seconds:
            raise Killed("its worker was suspended from outside")
        allowance.charge(cpu, waited=max(0, elapsed - cpu) if silent and not (working or now.paused) else 0)

        if now.processes > limits.processes or now.threads > limits.processes * _THREADS_PER_PROCESS:
            raise Overfull("ProcessLimit", f"It started more than {limits.processes} processes or threads.")
        if now.resident_bytes > self._most_bytes and usage.unshared_bytes(members) > self._most_bytes:
            raise out_of_memory(limits)
        if usage.overfills(self._process.folder, members, limits.disk_mb << 20):
            raise Overfull("DiskLimit", f"It wrote more than {limits.disk_mb} MB of files.")
        return now.alive

    def forgive(self) -> None:
        """Leave what the worker has used so far uncharged: it was the price of starting."""
        self._cpu_seconds, resident_bytes = usage.so_far(self._process.pid)
        self._most_bytes = resident_bytes + (self._limits.memory_mb << 20)

    def end(self, wants_status: bool = False) -> int | None:
        if self._ended:
            return None
        self._ended = True
        try:
            return self._process.end(wants_status)
        finally:
            self._selector.close()
            self._line.close()

    def _flush(self) -> None:
        try:
            del self._unsent[: self._line.send(self._unsent)]
        except BlockingIOError:
            pass
        except OSError:
            # The worker has gone, which the next read will show.
            self._unsent.clear()
        self._selector.modify(
            self._line, selectors.EVENT_READ | (selectors.EVENT_WRITE if self._unsent else 0)
        )

    def _read(self, timeout: float) -> tuple[Tag, bytes] | None:
        """Wait for more bytes, and return a frame if one is now whole."""
        if not self._selector.select(timeout):
            return None
        if self._unsent:
            self._flush()
        try:
            self._unread += self._line.recv(1 << 16) or self._died()
        except BlockingIOError:
            return None
        except ConnectionError:
            self._died()
        return self._take()

    def _take(self) -> tuple[Tag, bytes] | None:
        if len(self._unread) < wire.HEADER.size:
            return None
        size, tag = wire.HEADER.unpack_from(self._unread)
        if tag not in _TAGS:
            raise garbled()
        if size > self._limits.output_mb * 2**20:
            raise Stopped(
                "OutputLimit", f"Its result is larger than the limit of {self._limits.output_mb:g} MB."
            )
        if len(self._unread) < (end := wire.HEADER.size + size):
            return None
        payload = bytes(self._unread[wire.HEADER.size : end])
        del self._unread[:end]
        return _TAGS[tag], payload

    def _died(self) -> NoReturn:
        pid = self._process.pid
        # Ending one that still lives would look like a kill from outside.
        for _ in range(_TICKS_TO_DIE):
            if not usage.measure(pid, usage.family(pid)).alive:
                break
            time.sleep(_TICK_SECONDS)
        else:
            raise garbled()
        try:
            status = self.end(wants_status=True) or 0
        except CannotStart:
            raise Killed("the process that starts workers was ended") from None
        if status in _SENT_FROM_OUTSIDE:
            raise Killed(f"its worker was killed from outside, by {signal.Signals(-status).name}")
        if status == -signal.SIGSEGV:
            raise Died("Crash", "It crashed Python itself, with a segmentation fault.")
        raise Died("Crash", "It made Python quit abruptly, as os._exit() or a crash in a library does.")


def out_of_memory(limits: Limits) -> Stopped:
    return Overfull("MemoryError", f"It asked for more than the {limits.memory_mb} MB of memory allowed.")


def garbled() -> Stopped:
    return Stopped("Crash", "It interfered with the grader's connection to it.")
