"""An experiment: code that uses an answer where it lives, and yields what it sees.

To the judge it is the one argument of an ordinary call, whose result is the list of observations.
"""

import contextlib
import io
import re
from collections.abc import Callable
from contextvars import ContextVar
from functools import lru_cache, partial
from types import CodeType
from typing import Any, Literal

import numpy as np

from treebook.checking.drawing import capture
from treebook.checking.plain import plain

# What an experiment is given: the answer itself, a variable's value, or a function that reports what a plot drew.
Subject = Literal["answer", "value", "drawing"]
# The draws of one that takes `rng`.
RUNS = 5
_RAISES = re.compile(r"<raises ([\w, ]+)>")
_is_listening = ContextVar("is_listening", default=False)


class Experiment:
    """`code` stands alone, and ends with the `def` of a generator that takes the answer, and `rng` if it has a seed.

    The code of one that `is_hidden` is never written out.
    """

    def __init__(self, code: str, seed: int | None, subject: Subject, is_hidden: bool = False) -> None:
        self.code, self.seed, self.subject, self.is_hidden = code, seed, subject, is_hidden

    def __repr__(self) -> str:
        if self.is_hidden:
            return f"<hidden experiment {hash((self.code, self.seed))}>"
        return f"Experiment({self.code!r}, {self.seed}, {self.subject!r})"

    def subject_of(self, answer: Any) -> Any:
        if self.subject == "value":
            return answer()
        return partial(capture, answer) if self.subject == "drawing" else answer

    def start(self, answer: Any) -> Any:
        """Give the generator of its observations."""
        names: dict[str, Any] = {"__name__": "experiment"}
        exec(_compiled(self.code), names)
        return names[self._name](answer, *([] if self.seed is None else [np.random.default_rng(self.seed)]))

    def run(self, answer: Any, observed: list[Any]) -> list[Any]:
        """Fill `observed` with plain values, and return it. An exception is noted there too, and then passed on."""
        try:
            for value in self.start(self.subject_of(answer)):
                observed.append(as_observation(value) if was_raised(value) else plain(value))
        except Exception as error:
            observed.append(as_observation(error))
            raise
        return observed

    def to_paste(self, name: str) -> str:
        """Write the cell that runs it on the answer called `name`, or "" if it is hidden."""
        rng = "" if self.seed is None else f", np.random.default_rng({self.seed})"
        imports = ""
        if self.subject == "drawing":
            imports = "from functools import partial\nfrom treebook.checking.drawing import capture\n"
            name = f"partial(capture, {name})"
        return "" if self.is_hidden else f"{imports}{self.code}\n\n\nlist({self._name}({name}{rng}))"

    def names_of(self, count: int) -> list[str]:
        """Name its observations for a message: by their code, where that is short and may be shown."""
        codes = re.findall(r"^    yield (?!from )([^`\n]{1,50})$", self.code, re.MULTILINE)
        if len(codes) == count == self.code.count("yield") and not self.is_hidden:
            return [f"`{code}`" for code in codes]
        return [f"Result {number}" for number in range(1, count + 1)] if count > 1 else ["The result"]

    @property
    def _name(self) -> str:
        return str(re.findall(r"^def (\w+)", self.code, re.MULTILINE)[-1])


def experiment_in(arguments: tuple[Any, ...] | None) -> Experiment | None:
    """Give the experiment that is a call's argument, if it is one."""
    return arguments[0] if arguments and isinstance(arguments[0], Experiment) else None


def was_raised(value: Any) -> bool:
    """Say whether it is an exception that the experiment caught, and not one that the answer returned."""
    trace = value.__traceback__ if isinstance(value, Exception) else None
    return trace is not None and trace.tb_frame.f_globals.get("__name__") in ("experiment", __name__)


def as_observation(error: Exception) -> str:
    """Name an exception's class and its bases. An unfinished stub is no kind of RuntimeError."""
    classes = type(error).__mro__[: 1 if isinstance(error, NotImplementedError) else -3] or [Exception]
    return f"<raises {', '.join(each.__name__ for each in classes)}>"


def classes_raised(observation: Any) -> list[str]:
    """Read `as_observation` back. Any other observation gives no classes."""
    found = _RAISES.fullmatch(observation) if isinstance(observation, str) else None
    return found[1].split(", ") if found else []


def raised(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Exception | None:
    """Make a call, and give the exception that it raised, or None."""
    try:
        function(*arguments, **keywords)
    except MemoryError:
        raise
    except Exception as error:
        return error
    return None


def printed(function: Callable[..., Any], *arguments: Any, **keywords: Any) -> list[str]:
    """Make a call, and give the lines that it printed, without blank lines or spaces at their ends."""
    listening = _is_listening.set(True)
    try:
        with contextlib.redirect_stdout(io.StringIO()) as output:
            function(*arguments, **keywords)
    finally:
        _is_listening.reset(listening)
    return [line.rstrip() for line in output.getvalue().splitlines() if line.strip()]


def print_if_observed(*values: Any, **options: Any) -> None:
    """Stand in for `print` in the tutor's trial runs, which are silent unless an experiment listens."""
    if _is_listening.get() and "file" not in options:
        print(*values, **options)


@lru_cache(maxsize=64)
def _compiled(code: str) -> CodeType:
    imports = "from __future__ import annotations\nimport numpy as np, pandas as pd"
    return compile(f"{imports}\n{code}", "", "exec")
