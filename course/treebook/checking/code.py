"""Reviewing a function or a plot with its visible checks."""

import dis
import inspect
from collections.abc import Callable, Mapping, Sequence
from types import CodeType
from typing import Any

from treebook.checking.calls import local
from treebook.checking.literals import replayable
from treebook.checking.outcomes import Outcome, run_check
from treebook.checking.plain import plain
from treebook.checking.review import Line, Review
from treebook.exercises import Exercise
from treebook.tutor.advice import Findings, advise
from treebook.tutor.probes import with_wanted


def run_visible(exercise: Exercise, function: Callable[..., Any]) -> list[Outcome]:
    return [run_check(exercise, check, function, prepare=replayable) for check in exercise.checks]


def review_code(
    exercise: Exercise, outcomes: Sequence[Outcome], findings: Findings, names: Mapping[str, Any]
) -> Review:
    """`names` holds the lesson's records."""
    lines = lines_of([with_wanted(outcome, names) for outcome in outcomes])
    if all(line.passed for line in lines):
        return Review(lines)
    advice = advise(exercise, outcomes, findings)
    return Review(lines, advice.mistake, advice.text, findings.fault.line if findings.fault else "")


def lines_of(outcomes: Sequence[Outcome], prefix: str = "", in_full: bool = True) -> tuple[Line, ...]:
    """Only one failure is shown with its tables and trees."""
    fullest = clearest(outcomes) if in_full else None
    return tuple(
        Line(prefix + each.label, each.passed, each.observation if each is fullest else each.summary)
        for each in outcomes
    )


def clearest(outcomes: Sequence[Outcome]) -> Outcome | None:
    """The first failure, unless a later one is far smaller."""
    failed = [each for each in outcomes if not each.passed]
    return min(failed, key=lambda each: len(each.call) // 300 if each.call else 100, default=None)


def changes_its_input(exercise: Exercise, function: Callable[..., Any]) -> bool:
    """Checks pass copies, so this goes unseen until another function calls it."""
    changed = []

    def watched(*arguments: Any) -> Any:
        before = plain(arguments)
        result = function(*arguments)
        changed.append(repr(plain(arguments)) != repr(before))
        return result

    run_visible(exercise, local(watched))
    return any(changed)


def names_used(function: Callable[..., Any]) -> set[str]:
    """The global names that a function mentions, itself or through other functions of its notebook."""
    function = inspect.unwrap(function)
    if not inspect.isfunction(function):
        return set()
    names: set[str] = set()
    waiting = [function.__code__]
    while waiting:
        code = waiting.pop()
        waiting += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        for name in {
            step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"
        } - names:
            names.add(name)
            helper = function.__globals__.get(name)
            if inspect.isfunction(helper) and helper.__globals__ is function.__globals__:
                waiting.append(helper.__code__)
    return names
