"""Standing in for Jupyter: a shell in which nothing waits or installs, and a screen that keeps what a marker needs."""

import builtins
import contextlib
import getpass
import importlib
import io
import os
import pdb
import signal
import sys
import warnings
from base64 import b64encode
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NoReturn

import IPython.display
import matplotlib.pyplot as plt
from IPython.core.interactiveshell import InteractiveShell
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from traitlets.config import Config

import treebook
import treebook.notebook.commands
import treebook.notebook.start
from treebook_grader.running.cell_records import LONGEST_OUTPUT, MOST_FIGURES

# Modules of the place where the notebook was written. Importing otter would also take two seconds.
_ELSEWHERE = ("google", "kaggle_secrets", "kagglehub", "otter", "pip", "piplite", "micropip")
# After so many empty answers, a loop round input() is ended.
_MOST_PROMPTS = 100
_RECURSION_LIMIT = 3000
# Along a picture's longer side.
_PIXELS = 900


class Screen(io.TextIOBase):
    """Standard output and the display. It takes any amount, cannot be closed, and keeps only what it is told to."""

    encoding = "utf-8"

    def __init__(self) -> None:
        # The cell whose output is being kept, or "", and each such cell's text and its PNG files in base64.
        self.where = self._latest = ""
        self._texts: dict[str, str] = {}
        self._figures: dict[str, list[str]] = {}

    @contextlib.contextmanager
    def keeping(self, where: str, is_end: bool) -> Iterator[None]:
        """Keep a cell's output, unless `where` is "". As in Jupyter, its own figures alone are shown at its end."""
        if where and where != self._latest:
            plt.close("all")
        self.where = self._latest = where
        with contextlib.ExitStack() as afterwards:
            afterwards.callback(setattr, self, "where", "")
            if is_end:
                afterwards.callback(self.show_figures)
            yield

    def take(self, where: str) -> tuple[str, list[str]]:
        return self._texts.pop(where, ""), self._figures.pop(where, [])

    def write(self, text: str) -> int:
        if self.where:
            self._texts[self.where] = (self._texts.get(self.where, "") + text)[:LONGEST_OUTPUT]
        return len(text)

    def close(self) -> None:
        pass

    def display(self, *values: Any, **_: Any) -> None:
        for value in values if self.where else ():
            parts = value if isinstance(value, list) else [value]
            if isinstance(value, Figure):
                self._keep(value)
            elif not (value is None or any(isinstance(part, Artist) for part in parts)):
                self.write(f"{value!r}\n")

    def show_figures(self) -> None:
        try:
            self.display(*map(plt.figure, plt.get_fignums()))
        finally:
            plt.close("all")

    def _keep(self, figure: Figure) -> None:
        if len(figures := self._figures.setdefault(self.where, [])) < MOST_FIGURES:
            png, dpi = io.BytesIO(), min(100, _PIXELS / max(figure.get_size_inches()))
            figure.savefig(png, format="png", dpi=dpi, bbox_inches="tight", metadata={"Software": None})
            if (encoded := b64encode(png.getvalue()).decode()) not in figures:
                figures.append(encoded)


SCREEN = Screen()


class Shell(InteractiveShell):
    """IPython without shell commands. Unless it `runs_magics`, only those that define something do anything."""

    runs_magics = False
    # Of the present turn: how often it has asked for input, and a shell command that was left out.
    prompts, command = 0, ""
    # The first error that IPython would have shown and gone on from, as it does under `%run` and `%%capture`.
    error: BaseException | None = None

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if magic_name == "pylab":
            return exec("from pylab import *", self.user_ns)
        if magic_name == "run":
            # The path may be one of Windows.
            line = line.replace("\\", "/")
        if magic_name == "run" or (self.runs_magics and magic_name not in ("pip", "conda", "debug", "pdb")):
            return super().run_line_magic(magic_name, line, _stack_depth + 1)
        return None

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name in ("bash", "sh", "script"):
            return self.system(cell)
        if magic_name == "writefile" or self.runs_magics:
            return super().run_cell_magic(magic_name, line, cell)
        # This is how a notebook that was exported as a script spells the magics that wrap ordinary code.
        if magic_name in ("time", "timeit", "capture", "prun"):
            exec(self.transform_cell(cell), self.user_ns)
        return None

    def system(self, cmd: str) -> None:
        self.command = str(cmd).strip()[:100]

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> list[str]:
        self.system(cmd)
        return []

    def showtraceback(self, *_: Any, **__: Any) -> None:
        self.error = self.error or sys.exception()

    showsyntaxerror = showtraceback

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def ask_exit(self) -> NoReturn:
        raise SystemExit

    def init_virtualenv(self) -> None:
        pass

    def answer_prompt(self, *_: Any, **__: Any) -> str:
        self.prompts += 1
        if self.prompts > _MOST_PROMPTS:
            raise EOFError("nobody is there to answer input()")
        return ""


@cache
def shell() -> Shell:
    """Return the IPython shell, which is made once, before any fork."""
    made = Shell.instance(config=Config({"HistoryManager": {"enabled": False}}))
    made.user_ns.update(exit=sys.exit, quit=sys.exit)
    # Where `begin` finds this, it sets about explaining errors to a student. The builtin serves all else.
    del made.user_ns["get_ipython"]
    patch(builtins, input=made.answer_prompt, display=SCREEN.display, get_ipython=made.get_ipython)
    patch(getpass, getpass=made.answer_prompt)
    patch(IPython.display, display=SCREEN.display, clear_output=nothing)
    patch(pdb, set_trace=nothing)
    patch(sys, breakpointhook=nothing)
    patch(os, system=lambda command: made.system(command) or 0, kill=_kill)  # type: ignore[func-returns-value]
    # As KeyboardInterrupt, a signal from outside would look like the student's error.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    for module in (treebook, treebook.notebook.commands):
        patch(module, check=nothing, hint=nothing, show_problem=nothing, ready=lambda *_, **__: False)
    patch(treebook, check_all=nothing, show_original=nothing)
    # The instructor's own matplotlibrc must not affect a grade.
    plt.rcdefaults()
    # Matplotlib sets attributes on `show`, so it cannot be a method.
    patch(plt, show=lambda *_, **__: SCREEN.show_figures())
    patch(plt, pause=nothing, waitforbuttonpress=nothing, ginput=lambda *_, **__: [])
    sys.modules.update(dict.fromkeys(_ELSEWHERE))  # type: ignore[arg-type]
    sys.setrecursionlimit(_RECURSION_LIMIT)
    warnings.simplefilter("ignore")
    return made


def preload(modules: Iterable[str]) -> None:
    for name in modules:
        # Whoever needs a module that does not load will be told so when they import it.
        with contextlib.suppress(Exception):
            importlib.import_module(name)


@contextlib.contextmanager
def students_turn() -> Iterator[None]:
    """Wrap one piece of the student's code, so that what it upsets does not carry over."""
    process = os.getpid()
    sys.stdout = sys.stderr = SCREEN
    patch(shell(), prompts=0, command="", error=None)
    try:
        yield
    finally:
        if os.getpid() != process:
            # The student forked. Only one process may carry on as the worker.
            os._exit(0)
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))


def excuses(error: BaseException) -> bool:
    """Say whether the latest turn failed only because this is not the student's own Jupyter."""
    missing = (error.name or "") if isinstance(error, ModuleNotFoundError) else ""
    return shell().prompts > 0 or missing.partition(".")[0] in _ELSEWHERE


def _kill(pid: int, number: int, kill: Any = os.kill) -> None:
    """Notebooks restart Colab by killing themselves, which must not look like a kill from outside."""
    if pid == os.getpid() and number in (9, signal.SIGTERM, signal.SIGINT):
        os._exit(1)
    kill(pid, number)


def patch(owner: Any, **replacements: Any) -> None:
    vars(owner).update(replacements)


def nothing(*_: Any, **__: Any) -> None:
    pass
