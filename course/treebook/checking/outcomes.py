"""Running one check, and keeping what it saw."""

import json
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from treebook.checking.calls import Crash
from treebook.checking.drawing import Drawing
from treebook.checking.expect import Failure, Rounded, show
from treebook.exercises import Exercise, label

# What a check raises when it unpacks, indexes or does sums with a result of the wrong form.
_WRONG_FORM = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, RecursionError)


@dataclass(frozen=True)
class Outcome:
    """A failed outcome describes the last call that the check made."""

    label: str
    passed: bool
    call: str = ""
    result: Any = None
    crash: Crash | None = None
    problem: str = ""
    # JSON data, to be compared with what known mistakes give.
    seen: Any = None
    only_rounded: bool = False

    @property
    def event(self) -> str:
        """The call and what came of it."""
        if self.crash is None:
            verb = "drew" if isinstance(self.result, Drawing) else "returned"
            return f"`{self.call}` {verb} {show(self.result)}." if self.call else ""
        message = f": {self.crash.message.rstrip('.')}" if self.crash.message else ""
        line = f", at the line `{self.crash.line}`" if self.crash.line else ""
        return f"`{self.call}` ended in {self.crash.error}{message}{line}."

    @property
    def observation(self) -> str:
        # After a table or a tree, the complaint would be lost at the end of a long line.
        if len(self.event) > 200 and not self.problem.startswith(("It should", "That is")):
            return f"{self.problem}\n{self.event}".strip()
        return f"{self.event} {self.problem}".strip()


def run_check(
    exercise: Exercise, check: Callable[..., None], function: Callable[..., Any], *extra: Any
) -> Outcome:
    """Run `check(function, *extra)`. `function` returns plain values or raises Crash."""
    arguments: tuple[Any, ...] | None = None
    result: Any = None

    def watched(*given: Any) -> Any:
        nonlocal arguments, result
        arguments, result = given, None
        result = function(*given)
        return result

    def failed(problem: str, seen: Any, crash: Crash | None = None) -> Outcome:
        call = "" if arguments is None else describe_call(exercise, arguments)
        return Outcome(label(check), False, call, result, crash, problem, _as_json(seen))

    try:
        with warnings.catch_warnings(action="ignore"):
            check(watched, *extra)
    except Crash as crash:
        return failed("", {"raised": crash.error}, crash)
    except Failure as failure:
        return replace(
            failed(failure.problem, failure.seen(result)), only_rounded=isinstance(failure, Rounded)
        )
    except _WRONG_FORM:
        if arguments is None:
            raise
        return failed("That is not the form of result that the docstring describes.", result)
    return Outcome(label(check), True)


def describe_call(exercise: Exercise, arguments: tuple[Any, ...]) -> str:
    shown = [*["ax"] * (exercise.kind == "plot"), *(show(argument, room=900) for argument in arguments)]
    return f"{exercise.name}({', '.join(shown)})"


def _as_json(seen: Any) -> Any:
    if isinstance(seen, float):
        # Rounded so that the generated files are the same on every machine.
        return json.loads(json.dumps(round(seen, 7) + 0.0), parse_constant=str)
    if isinstance(seen, list):
        return [_as_json(item) for item in seen]
    if isinstance(seen, dict):
        return {str(key): _as_json(item) for key, item in seen.items()}
    return seen if seen is None or isinstance(seen, int | str) else show(seen)
