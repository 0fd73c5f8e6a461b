"""Calling a student's function: what can go wrong, and the call as it is made in a notebook."""

import contextlib
import copy
import io
import traceback
import warnings
from collections.abc import Callable
from typing import Any

from treebook.checking.drawing import capture
from treebook.checking.plain import plain


class Crash(Exception):
    """The student's code raised. `error` is the exception's class name and `line` the code that raised it."""

    def __init__(self, error: str, message: str = "", line: str = "") -> None:
        super().__init__(error, message, line)
        self.error, self.message, self.line = error, message, line


def invoke(function: Callable[..., Any], arguments: tuple[Any, ...], draws: bool) -> Any:
    """The plain result of one call; for a plot exercise, the Drawing. Raises Crash."""
    try:
        return plain(capture(function, *arguments) if draws else function(*arguments))
    except (Exception, SystemExit) as error:
        raise Crash(type(error).__name__, str(error)[:300], _own_line(error, function)) from None


def local(function: Callable[..., Any], draws: bool = False) -> Callable[..., Any]:
    """`function` as a check meets it in the grader: on copies of its arguments, and silent."""

    def call(*arguments: Any) -> Any:
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            return invoke(function, copy.deepcopy(arguments), draws)

    return call


def _own_line(error: BaseException, function: Callable[..., Any]) -> str:
    """The deepest line of the traceback that is the student's, not a library's."""
    namespace = getattr(function, "__globals__", None)
    own = [place for place in traceback.walk_tb(error.__traceback__) if place[0].f_globals is namespace]
    return (traceback.StackSummary.extract(iter(own[-1:]))[0].line or "") if own else ""
