"""Calling a student's function: what can go wrong, and the call as it is made in a notebook."""

import contextlib
import copy
import io
import re
import traceback
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from treebook.checking.experiments import experiment_in
from treebook.checking.names import globals_of
from treebook.checking.plain import plain
from treebook.exercises import Kind


class Crash(Exception):
    """The student's code raised. `error` is the exception's class name and `line` the code that raised it."""

    # What an experiment had observed, with this exception last.
    observed: Sequence[Any] = ()

    def __init__(self, error: str, message: str = "", line: str = "") -> None:
        super().__init__(error, message, line)
        self.error, self.message, self.line = error, message, line

    @property
    def gist(self) -> str:
        """Enough to tell one cause from another, without the numbers that differ from call to call."""
        return f"{self.error}: {re.sub(r'[0-9]+', '0', self.message)[:50]}"


class Stopped(Crash):
    """A limit, or the death of the worker, ended a call. `message` is our own sentence, not the student's."""


class TooSlow(Stopped):
    """A function that finishes on small inputs ran out of time on a large one."""


class CannotLend(TypeError):
    """A call of a borrowed helper needs a live object, such as a callback or a model, and only values are sent."""


class Kept(dict[Any, Any]):
    """An argument that the exercise says to leave unchanged. Any other may be used up."""


def invoke(
    function: Callable[..., Any], arguments: tuple[Any, ...], kind: Kind | None = None, home: Any = None
) -> Any:
    """The plain result of one call; for a plot, the Drawing; for an experiment, its observations. Raises Crash.

    `home` is the globals of the student's code, where `function` only leads to that code.
    """
    kept = [(each, dict(each)) for each in arguments if isinstance(each, Kept)]
    observed: list[Any] = []
    try:
        if experiment := experiment_in(arguments):
            return experiment.run(function, observed)
        result = plain(kind.call(function, *arguments) if kind else function(*arguments))
    except (Exception, SystemExit) as error:
        crash = Crash(type(error).__name__, str(error)[:300], _own_line(error, home or globals_of(function)))
        crash.observed = observed
        raise crash from None
    if any(now != before for now, before in kept):
        raise Crash("ChangedInput", "it changed the dict that it was given, which it should leave as it is")
    return result


def local(function: Callable[..., Any], kind: Kind | None = None) -> Callable[..., Any]:
    """`function` as a check meets it in the grader: on copies of its arguments, and silent."""

    def call(*arguments: Any) -> Any:
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            return invoke(function, copy.deepcopy(arguments), kind)

    return call


def _own_line(error: BaseException, namespace: Any) -> str:
    """The deepest line of the traceback that is the student's, not a library's."""
    own = [place for place in traceback.walk_tb(error.__traceback__) if place[0].f_globals is namespace]
    return (traceback.StackSummary.extract(iter(own[-1:]))[0].line or "") if own else ""
