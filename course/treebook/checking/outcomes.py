"""Running one check, and keeping what it saw."""

import json
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from treebook.checking.calls import Crash
from treebook.checking.comparison import Rule, rule_of
from treebook.checking.expect import RESULT, WATCHER, Failure
from treebook.checking.experiments import experiment_in
from treebook.checking.helpers import promises_labels
from treebook.checking.literals import as_code, replayable, show, to_paste
from treebook.checking.plain import is_set, plain, sort_key
from treebook.checking.sizes import size
from treebook.exercises import Exercise, label

_LONGEST_CALL, _MOST_ENTRIES = 4000, 6000
UNKNOWN: Any = object()


@dataclass(frozen=True)
class Comparison:
    """One `expect`. `what` is empty when `got` is the whole result."""

    arguments: tuple[Any, ...]
    got: Any
    wanted: Any
    what: str
    rule: Rule


@dataclass(frozen=True)
class Outcome:
    """A failed outcome describes the last call that the check made. Once passed, `problem` is any text that it gave."""

    label: str
    passed: bool
    exercise: Exercise | None = None
    arguments: tuple[Any, ...] | None = None
    result: Any = None
    crash: Crash | None = None
    problem: str = ""
    # The fact by which a known mistake is recognised.
    fact: Any = None
    comparisons: tuple[Comparison, ...] = ()
    # A right result of that call, where one is known.
    wanted: Any = UNKNOWN

    @property
    def seen(self) -> Any:
        """`fact` as JSON data."""
        return _as_json(self.fact)

    @cached_property
    def call(self) -> str:
        """Code that makes the call again. Empty if there was none, or if it is too long to print."""
        return (
            describe_call(self.exercise, self.arguments)
            if self.exercise and self.arguments is not None
            else ""
        )

    @property
    def has_wanted(self) -> bool:
        return self.wanted is not UNKNOWN


def run_check(
    exercise: Exercise,
    check: Callable[..., object],
    function: Callable[..., Any],
    *extra: Any,
    prepare: Callable[[Any], Any] | None = None,
) -> Outcome:
    """Run `check(function, *extra)`. `function` returns plain values or raises Crash.

    Whatever the check raises once it has a result is a failure.
    `prepare` may put something else in the place of each argument.
    """
    arguments: tuple[Any, ...] | None = None
    result: Any = None
    right: Any = UNKNOWN
    form, is_calling = exercise.sealed.get("form"), False
    has_labels = promises_labels(form)
    comparisons: list[Comparison] = []

    def watched(*given: Any) -> Any:
        nonlocal arguments, result, right, is_calling
        arguments, result, right = tuple(map(prepare, given)) if prepare else given, None, UNKNOWN
        is_calling = True
        result, is_calling = function(*arguments), False
        RESULT.set((result if form else None, has_labels))
        return result

    def compared(got: Any, wanted: Any, what: str, rule: Rule) -> None:
        nonlocal right
        is_whole = got is result and not what
        right = wanted if is_whole else right
        comparisons.append(Comparison(arguments or (), got, wanted, "" if is_whole else what or "It", rule))

    def failed(problem: str, fact: Any, crash: Crash | None = None) -> Outcome:
        wanted = right if right is UNKNOWN else plain(right)
        return Outcome(
            label(check), False, exercise, arguments, result, crash, problem, fact, (*comparisons,), wanted
        )

    watching = WATCHER.set(compared)
    try:
        with rule_of(exercise), warnings.catch_warnings(action="ignore"):
            remark = check(watched, *extra)
    except Crash as crash:
        return failed("", {"raised": crash.gist}, crash)
    except Failure as failure:
        return failed(failure.problem, failure.seen(result))
    except Exception as error:
        # Before any call the fault is the author's, and during one it is the grader's.
        if arguments is None or is_calling:
            raise
        if isinstance(error, AssertionError):
            return failed(str(error).strip().partition("\n")[0][:300] or "That is not right.", result)
        return failed("That is not the form of result that the docstring describes.", result)
    finally:
        WATCHER.reset(watching)
        RESULT.set((None, False))
    said = remark if isinstance(remark, str) and remark is not result else ""
    return Outcome(label(check), True, exercise, arguments, result, None, said, comparisons=(*comparisons,))


@dataclass(frozen=True)
class Test:
    """A visible check, or a hidden test with the seed of its inputs. It makes the same calls given the same results."""

    __test__ = False
    exercise: Exercise = field(compare=False)
    check: Callable[..., object]
    seed: tuple[int, ...] = ()

    def __call__(self, function: Callable[..., Any]) -> Outcome:
        if self.seed:
            return run_check(self.exercise, self.check, function, np.random.default_rng(list(self.seed)))
        return run_check(self.exercise, self.check, function, prepare=replayable)


def run_visible(exercise: Exercise, function: Callable[..., Any]) -> list[Outcome]:
    return [Test(exercise, check)(function) for check in exercise.checks]


def clearest(outcomes: Sequence[Outcome]) -> Outcome | None:
    """The first failure, unless a later one is far smaller."""
    failed = [each for each in outcomes if not each.passed]
    return min(failed, key=lambda each: len(each.call) // 300 if each.call else 100, default=None)


def describe_call(exercise: Exercise, arguments: tuple[Any, ...]) -> str:
    if experiment := experiment_in(arguments):
        return code if len(code := to_paste(experiment.to_paste(exercise.name))) <= _LONGEST_CALL else ""
    if size(arguments, _MOST_ENTRIES) > _MOST_ENTRIES:
        return ""
    call = to_paste(exercise.kind.call_text(exercise.name, [*map(as_code, arguments)]))
    return call if len(call) <= _LONGEST_CALL else ""


def _as_json(seen: Any) -> Any:
    if isinstance(seen, float):
        # Rounded so that the generated files are the same on every machine.
        return json.loads(json.dumps(round(seen, 7) + 0.0), parse_constant=str)
    if isinstance(seen, list):
        return [*map(_as_json, sorted(seen, key=sort_key) if is_set(seen) else seen)]
    if isinstance(seen, dict):
        return {
            as_code(key) if isinstance(key, frozenset) else str(key): _as_json(item)
            for key, item in seen.items()
        }
    return seen if seen is None or isinstance(seen, int | str) else show(seen)
