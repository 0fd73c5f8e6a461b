"""A worker's life: run one notebook, then answer calls until the grader hangs up."""

import contextlib
import os
import pickle
import sys
import tempfile
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from treebook.checking.calls import Crash, invoke
from treebook.checking.helpers import replacing, shielded
from treebook.kinds import kinds
from treebook.tutor.examination import SearchRequest
from treebook_grader.running import wire
from treebook_grader.running.cell_records import CellToRun
from treebook_grader.running.wire import Tag
from treebook_grader.running.worker import borrowing, kernel, missing_dependencies, pools, seeding, tutoring
from treebook_grader.running.worker.execution import Execution
from treebook_grader.running.worker.findings import findings, steps_of, why_undefined
from treebook_grader.running.worker.imported_cells import Cells

# Made in advance, since there may be no memory left to make it with.
_OUT_OF_MEMORY = wire.frame(Tag.CRASH, wire.encode(["MemoryError", "", "", ""]))
# Listed in advance, since a worker that went through every module's name would copy a thousand shared pages.
_our_modules: list[str] = []


def prepare() -> None:
    """Set up all that is the same for every worker, so that a fork server need do it only once."""
    kernel.shell()
    kinds()
    seeding.install()
    pools.report_two_processors()
    _our_modules.extend(name for name in sys.modules if name.startswith("treebook_grader"))


def serve(reading: int, writing: int, folder: str) -> NoReturn:
    os.chdir(folder)
    os.environ.update(dict.fromkeys(["HOME", "TMPDIR", "TEMP", "TMP"], folder))
    tempfile.tempdir = folder
    sys.path.append(folder)
    for name in _our_modules:
        del sys.modules[name]
    worker = Worker(reading, writing)
    try:
        worker.send(Tag.READY)
        while True:
            order, *details = worker.receive()
            getattr(worker, order)(*details)
    except MemoryError:
        os.write(writing, _OUT_OF_MEMORY)
    except OSError as error:
        if missing_dependencies.is_machines_fault(error):
            worker.send(Tag.UNFIT, wire.encode(error.strerror))
    finally:
        os._exit(1)


class Worker:
    def __init__(self, reading: int, writing: int) -> None:
        self._reading, self._writing = reading, writing
        self._functions: dict[str, Any] = {}

    def send(self, tag: Tag, payload: bytes = b"") -> None:
        rest = memoryview(wire.frame(tag, payload))
        while rest:
            rest = rest[os.write(self._writing, rest) :]

    def receive(self) -> Any:
        size, _ = wire.HEADER.unpack(self._read(wire.HEADER.size))
        return pickle.loads(self._read(size))

    def _read(self, size: int) -> bytearray:
        data = bytearray()
        while len(data) < size:
            data += os.read(self._reading, min(size - len(data), 1 << 18)) or os._exit(0)
        return data

    def place(self, files: Mapping[str, bytes]) -> None:
        for name, content in files.items():
            try:
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_bytes(content)
            except OSError as error:
                # A file that cannot have its name here is one more that is missing.
                if missing_dependencies.is_machines_fault(error):
                    raise

    def open(
        self,
        cells: Sequence[tuple[Any, ...]],
        wanted: Mapping[str, str],
        stopped: Mapping[str, str],
        last_step: str,
        stepwise: bool,
        seed: int,
    ) -> None:
        def announce(step: str) -> None:
            self.send(Tag.STEP, step.encode())
            if stepwise:
                self.receive()

        seeding.reseed(0)
        self._run = Execution(
            {name: kinds()[kind] for name, kind in wanted.items()}, stopped, last_step, announce
        )
        self._run.run([CellToRun(*cell) for cell in cells])
        report = findings(self._run)
        defined = [name for name, kind in self._run.wanted.items() if kind.is_definition]
        self._functions = {name: self._run.namespace.get(name) for name in defined}
        seeding.reseed(seed)
        self.send(Tag.ANSWERS, wire.encode(report))

    def call(self, name: str, pickled: bytes, borrowed: Sequence[str], shields: Mapping[str, Any]) -> None:
        arguments, warned = pickle.loads(pickled), list[Any]()
        try:
            with (
                self._standing_in(borrowed, shields),
                kernel.students_turn(),
                # As in `check`. Nor does what one call sets reach the next.
                missing_dependencies.version_warnings() as warned,
                np.errstate(),
            ):
                result = invoke(self._answer(name, borrowed, shields), arguments, self._run.wanted[name])
            reply = Tag.RESULT, wire.encode(result)
        except Crash as crash:
            if (cause := crash.__context__) and missing_dependencies.is_machines_fault(cause):
                raise cause from None
            details = [
                crash.error,
                self._explain(crash),
                crash.line[:300],
                missing_dependencies.lack_behind(cause),
            ]
            reply = Tag.CRASH, wire.encode([*details, *crash.observed])
        except BaseException as error:
            message = str(error) if isinstance(error, RecursionError | ValueError) else ""
            reply = Tag.CRASH, wire.encode([type(error).__name__, message, "", ""])
        # A function with `global entropy` in it can overwrite an answer as it runs.
        self._run.namespace.update({key: one for key, one in self._functions.items() if callable(one)})
        if any(each.category is missing_dependencies.VERSION_WARNING for each in warned):
            self.send(Tag.LACK)
        self.send(*reply)

    def investigate(
        self,
        name: str,
        request: SearchRequest,
        offers: bool,
        borrowed: Sequence[str],
        shields: Mapping[str, Any],
    ) -> None:
        try:
            with self._standing_in(borrowed, shields), kernel.students_turn():
                found = tutoring.search(
                    self, name, self._answer(name, borrowed, shields), self._run.namespace, request, offers
                )
        except Exception as error:
            if isinstance(error, MemoryError) or missing_dependencies.is_machines_fault(error):
                raise
            # The student's code can break whatever the search relies on. That costs it only the search.
            found = None
        self.send(Tag.RESULT, wire.encode(found))

    def run_cells(self, tool: str) -> NoReturn:
        Cells(self, tool).serve()

    def lend(self, name: str, lent: Sequence[str], request: bytes, seed: int) -> None:
        self.send(Tag.RESULT, borrowing.lend(self._run.namespace, name, lent, request, seed))

    def _answer(self, name: str, borrowed: Sequence[str], shields: Mapping[str, Any]) -> Any:
        if name in self._functions:
            return self._functions[name]
        run = self._run
        return run.wanted[name].tested(
            name, run.namespace, steps_of(run, name), run.wanted, borrowed, shields
        )

    def _standing_in(
        self, borrowed: Sequence[str], shields: Mapping[str, Any]
    ) -> contextlib.AbstractContextManager[None]:
        if not borrowed and not shields:
            return contextlib.nullcontext()
        own = {
            name: shielded(self._functions[name], *how)
            for name, how in shields.items()
            if callable(self._functions.get(name))
        }
        lent = self._borrower.stand_ins(borrowed) if borrowed else {}
        lent |= {name: lent[name]() for name in lent if name not in self._functions}
        return replacing(self._run.namespace, own | lent)

    @cached_property
    def _borrower(self) -> borrowing.Borrower:
        def relay(request: bytes) -> bytes:
            self.send(Tag.BORROW, request)
            return self.receive()

        return borrowing.Borrower(relay)

    def _explain(self, crash: Crash) -> str:
        error = crash.__context__
        if isinstance(error, NameError) and error.name and (cause := why_undefined(self._run, error.name)):
            return f"{crash.message}, because {cause.where} failed with {cause.cause}"
        return crash.message
