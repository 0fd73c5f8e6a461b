"""Running an nbgrader or Otter notebook a cell at a time, as a Jupyter kernel would."""

import builtins
import contextlib
import copy
import doctest
import inspect
import json
import linecache
import os
import re
import signal
import sqlite3
import sys
import time
import warnings
from base64 import b64encode
from collections import Counter
from collections.abc import Collection, Iterator
from importlib.machinery import PathFinder
from pathlib import Path
from traceback import walk_stack, walk_tb
from types import CodeType, FrameType, ModuleType, SimpleNamespace
from typing import Any, NoReturn

import IPython.display
import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.core.display_functions import display
from IPython.core.error import StdinNotImplementedError

from treebook.tutor.syntax import NUMPY
from treebook_grader.running.wire import Tag
from treebook_grader.running.worker import kernel, missing_dependencies, seeding
from treebook_grader.running.worker.kernel import SCREEN, nothing, patch

_MOST_LEFT_BYTES = 4 << 20
# The timer looks this many times within a cell's limit. Code that has twice run out of time gets only one look.
_TICKS = 10
# Since numpy 2, a right number or truth value is spelt otherwise if it came from an array.
_NUMPY_SCALAR = re.compile(r"np\.(?:(True|False)_|(?:u?int\d+|float\d+|str_)\(([^()]*)\))")
# These floating-point faults give an infinity or 0.
_MAKES_NO_NAN = re.compile("divide by zero|overflow|underflow")
_LACKS = {"ModuleNotFoundError": "library", "FileNotFoundError": "file"}


class TimeLimit(BaseException):
    """A cell ran out of time. Like nbgrader's interrupt, it passes through `except Exception`."""


class Cells:
    """Runs a notebook's cells. Its public methods are the grader's orders, and `CellResult` is their report."""

    def __init__(self, worker: Any, tool: str) -> None:
        self._worker, self._shell = worker, kernel.shell()
        # The cell that is running: its name as a file, its limit, the ticks that it has had, and its report.
        self._file, self._seconds, self._ticks = "", 0.0, 0
        self._report: dict[str, Any] = {}
        # The numbers of the student's cells by file name, and the variables as they were before each.
        self._own: dict[str, int] = {}
        self._before: dict[int, dict[str, Any]] = {}
        self._stuck = Counter[CodeType]()
        self._checked: set[str] = set()
        self._streams = SCREEN, kernel.Screen()
        self._is_inline, self._home = True, Path.cwd()
        self._placed = self._files()
        self._adapt_shell()
        if tool == "Otter":
            self._stand_in_for_otter()
        else:
            os.environ["NBGRADER_EXECUTION"] = "autograde"
        seeding.reseed(0)

    def serve(self) -> NoReturn:
        while True:
            order, *details = self._worker.receive()
            reply = json.dumps(getattr(self, order)(*details), ensure_ascii=False)
            self._worker.send(Tag.RESULT, reply.encode(errors="replace"))

    def run(self, number: int, source: str, is_own: bool, shows: bool, seeds: str, seconds: float) -> Any:
        self._file, self._seconds, self._report = f"<cell {number}>", seconds, {"checks": {}}
        shell, began = self._shell, time.thread_time()
        if is_own:
            self._own[self._file] = number
            self._before.setdefault(number, dict(shell.user_ns))
        with kernel.students_turn():
            sys.stdout, sys.stderr = self._streams
            SCREEN.where = "cell" if shows else ""
            try:
                with self._limited():
                    exec("" if source.startswith("%%") else seeds, shell.user_ns)
                    result = shell.run_cell(source, store_history=True)
                    shell.error = shell.error or result.error_before_exec or result.error_in_exec
                    SCREEN.display(result.result)
                    self._show_figures()
            except (TimeLimit, Exception) as error:
                shell.error = shell.error or error
            self._streams = sys.stdout, sys.stderr
        if shell.error:
            self._note(shell.error)
        text, figures = SCREEN.take("cell")
        seconds = time.thread_time() - began
        return self._report | {"text": text, "figures": figures, "command": shell.command, "seconds": seconds}

    def rewind(self, number: int, names: Collection[str]) -> None:
        """Put the variables back as they were before one of the student's cells, with copies of those named."""
        before, namespace = self._before[number], self._shell.user_ns
        namespace.clear()
        namespace.update(before, **{NUMPY: np})
        for name in names:
            if isinstance(before.get(name), list | dict | set | np.ndarray | pd.DataFrame | pd.Series):
                with contextlib.suppress(Exception):
                    namespace[name] = copy.deepcopy(before[name])
        self._stuck.clear()
        seeding.reseed(0)

    def written_files(self) -> dict[str, str]:
        """Give the files that the notebook wrote, for the assignment's next notebook."""
        files, room = {}, _MOST_LEFT_BYTES
        for size, _, path in sorted(self._files() - self._placed):
            if (room := room - size) >= 0:
                files[path.relative_to(self._home).as_posix()] = b64encode(path.read_bytes()).decode()
        return files

    def _files(self) -> set[tuple[int, int, Path]]:
        paths = [path for path in self._home.rglob("*") if path.is_file() and path.suffix != ".pyc"]
        return {(path.stat().st_size, path.stat().st_mtime_ns, path) for path in paths}

    def _own_frames(self) -> list[FrameType]:
        """List the frames of the student's code that are running, the innermost first."""
        return [frame for frame, _ in walk_stack(sys._getframe()) if frame.f_code.co_filename in self._own]

    @contextlib.contextmanager
    def _limited(self) -> Iterator[None]:
        """Interrupt what computes for too long, and keep the variables. The grader ends whatever goes on."""
        if not hasattr(signal, "setitimer"):
            yield
            return
        self._ticks = 0
        signal.signal(signal.SIGPROF, self._tick)
        signal.setitimer(signal.ITIMER_PROF, self._seconds / _TICKS, self._seconds / _TICKS)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    def _tick(self, *_: Any) -> None:
        self._ticks += 1
        running = [frame.f_code for frame in self._own_frames()[:1]]
        if self._ticks >= _TICKS or any(self._stuck[code] >= 2 for code in running):
            self._stuck.update(running)
            self._report["timed_out"] = True
            raise TimeLimit(f"It was stopped after {self._seconds:g} s of computing")

    def _note(self, error: BaseException) -> None:
        if missing_dependencies.is_machines_fault(error):
            self._worker.send(Tag.UNFIT, str(error).encode())
        places = [(frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__)]
        places += [(error.filename or "", error.lineno or 0)] if isinstance(error, SyntaxError) else []
        self._report |= {
            "error": "MemoryError" if isinstance(error, MemoryError) else type(error).__name__,
            "line": next((line for file, line in places if file == self._file), 0),
            "origin": next(
                ((self._own[file], line) for file, line in places[::-1] if file in self._own), None
            ),
        }
        with contextlib.suppress(Exception):
            self._report["message"] = str(error)[:300]
            self._report["lack"] = "" if kernel.excuses(error) else missing_dependencies.lack_behind(error)

    def _write_to_stderr(self, text: str) -> int:
        """A test may fail by writing here. What the student's code or a library's log writes is no failure."""
        is_logged = any(
            each.f_globals.get("__name__") == "logging" for each, _ in walk_stack(sys._getframe())
        )
        if text and not is_logged and not self._own_frames():
            self._report["complained"] = True
        return len(text)

    def _warn(self, message: Any, category: type, filename: str, line: int, *_: Any) -> None:
        """A warning counts if the test itself gives it, or if the NaN that it tells of reaches the test.

        No comparison with a NaN holds, so many tests let one pass, and nbgrader fails it only by its warning.
        """
        if filename == self._file and "warn(" in linecache.getline(filename, line):
            self._write_to_stderr("warning")
        elif not issubclass(category, RuntimeWarning) or _MAKES_NO_NAN.match(str(message)):
            return
        elif own := self._own_frames():
            # A NaN is warned of in many wordings, so the result decides. Tracing follows a running call to its return.
            own[-1].f_trace, own[-1].f_trace_lines = self._see_return, False
            sys.settrace(nothing)
        elif "invalid value encountered" in str(message):
            self._report["met_nan"] = True

    def _see_return(self, frame: FrameType, event: str, value: Any) -> None:
        if event == "return":
            sys.settrace(None)
            # A call that returns nothing has left its result in what it was given.
            given = [
                frame.f_locals.get(name) for name in frame.f_code.co_varnames[: frame.f_code.co_argcount]
            ]
            with contextlib.suppress(Exception):
                if _holds_nan(given if value is None else value):
                    self._report["met_nan"] = True

    def _show_figures(self) -> None:
        """Jupyter's inline backend closes them, at the end of each cell as well."""
        if SCREEN.where or (self._is_inline and self._shell.config.InlineBackend.get("close_figures", True)):
            SCREEN.show_figures()

    def _choose_backend(self, name: str, *_: Any, **__: Any) -> None:
        self._is_inline = "inline" in (name.strip() or "inline")

    def _adapt_shell(self) -> None:
        """Give the shell its magics back, and take what it would show."""
        shell: Any = self._shell
        timeit = shell.find_line_magic("timeit")

        def time_once(line: str, cell: str | None = None) -> Any:
            return timeit(line if line.lstrip().startswith("-") else f"-n1 -r1 {line}", cell, shell.user_ns)

        def take_value(data: dict[str, str], _: Any) -> None:
            self._report["value"] = data["text/plain"][:100]

        shell.register_magic_function(time_once, "line_cell", "timeit")
        shell.register_magic_function(self._choose_backend, "line", "matplotlib")
        shell.set_hook("show_in_pager", nothing)
        shell.display_formatter.active_types = ["text/plain"]
        # IPython 9 would keep all that is printed, and format each traceback, for its history.
        patch(shell, _tee=lambda channel: contextlib.nullcontext(), _format_exception_for_storage=nothing)
        patch(shell, runs_magics=True)
        patch(shell.compile, get_code_name=lambda *_: self._file)
        patch(shell.displayhook, write_output_prompt=nothing, write_format_data=take_value)
        patch(shell.display_pub, publish=nothing, clear_output=nothing)
        patch(builtins, input=_no_input, display=_display)
        patch(IPython.display, display=_display)
        patch(plt, show=lambda *_, **__: self._show_figures())
        patch(matplotlib, use=self._choose_backend)
        patch(self._streams[1], write=self._write_to_stderr)
        patch(warnings, showwarning=self._warn)
        warnings.simplefilter("default")
        for module in (sqlite3, sqlite3.dbapi2):
            patch(module, connect=_connect)
        # As in Jupyter, the notebook's folder comes before the installed packages.
        sys.path.insert(next((at for at, place in enumerate(sys.path) if place.endswith("-packages")), 0), "")

    def _stand_in_for_otter(self) -> None:
        """`import otter` gives Otter's own test classes, and a Notebook that does nothing but check."""

        class Notebook(SimpleNamespace):
            def __getattr__(self, name: str) -> Any:
                return nothing

        otter = sys.modules["otter"] = ModuleType("otter")
        spec = PathFinder.find_spec("otter", [place for place in sys.path if place.endswith("-packages")])
        assert spec
        patch(otter, __path__=spec.submodule_search_locations, check=self._check, checked=self._checked)
        patch(otter, Notebook=lambda *_, **__: Notebook(check=self._check))
        from otter import test_files

        self._test_files, is_same = test_files, doctest.OutputChecker.check_output
        doctest.OutputChecker.check_output = lambda checker, want, got, flags: is_same(  # type: ignore[method-assign, assignment]
            checker, _NUMPY_SCALAR.sub(r"\1\2", want), _NUMPY_SCALAR.sub(r"\1\2", got), flags
        )

    def _check(self, question: str, global_env: dict[str, Any] | None = None) -> Any:
        """Ask the grader for a test only now, and run it. Each case has a time limit of its own."""
        self._worker.send(Tag.BORROW, str(question).encode(errors="replace"))
        if not (text := self._worker.receive()):
            raise FileNotFoundError(f"Test {question} does not exist")
        exec(text, names := dict[str, Any]())
        if names["OK_FORMAT"]:
            test = self._test_files.OKTestFile.from_spec(names["test"])
        else:
            test = self._test_files.ExceptionTestFile.from_string(text)
        cases, results = test.test_cases, []
        for case in cases:
            self._ticks, test.test_cases = 0, [case]
            self._worker.send(Tag.STEP)
            try:
                test.run(self._shell.user_ns if global_env is None else global_env)
                results += test.test_case_results
            except TimeLimit:
                results.append(SimpleNamespace(test_case=case, passed=False, message="TimeLimit"))
        self._ticks, test.test_cases, test.test_case_results = 0, cases, results
        failures = [
            "" if one.passed else one.message.rpartition("Failed example:")[2][-600:] for one in results
        ]
        # Otter keeps only the text of an error.
        lack = next((lack for error, lack in _LACKS.items() if error in "".join(failures)), "")
        share = test.score / test.possible if test.possible else float(test.passed_all)
        self._report["checks"][question] = {"share": share, "failures": failures, "lack": lack}
        self._checked.add(question)
        return SimpleNamespace(passed_all=test.passed_all)


def _holds_nan(value: Any, depth: int = 4) -> bool:
    if isinstance(value, float | complex | np.number | np.ndarray | pd.Series | pd.DataFrame):
        return bool(np.any(np.asarray(pd.isna(value))))
    if not depth or isinstance(value, type | ModuleType):
        return False
    # A fitted model is often something to call, such as a Polynomial or a closure.
    value = inspect.getclosurevars(value).nonlocals if inspect.isfunction(value) else value
    members = value if isinstance(value, dict) else getattr(value, "__dict__", {})
    parts = value if isinstance(value, list | tuple | set) else members.values()
    return any(_holds_nan(part, depth - 1) for part in parts)


def _no_input(*_: Any) -> NoReturn:
    raise StdinNotImplementedError("nobody is there to answer input()")


def _display(*values: Any, **options: Any) -> Any:
    """IPython's own `display` gives handles, and is what a test captures."""
    SCREEN.display(*values)
    return display(*values, **options)


def _connect(database: Any, *details: Any, connect: Any = sqlite3.connect, **options: Any) -> Any:
    """Open a database without the file locks that the sandbox refuses. No other worker can reach it."""
    if str(database) not in ("", ":memory:") and not options.get("uri") and sys.platform == "linux":
        database, options["uri"] = f"{Path(database).absolute().as_uri()}?vfs=unix-none", True
    return connect(database, *details, **options)
