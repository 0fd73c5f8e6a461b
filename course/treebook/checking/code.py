"""Reviewing a function or a plot with its visible checks."""

import dis
import inspect
from collections.abc import Callable, Sequence
from types import CodeType
from typing import Any

from treebook.checking.calls import local
from treebook.checking.diagnosis import diagnose
from treebook.checking.outcomes import Outcome, run_check
from treebook.checking.plain import plain
from treebook.checking.review import Line, Review
from treebook.exercises import Exercise


def run_visible(exercise: Exercise, function: Callable[..., Any]) -> list[Outcome]:
    return [run_check(exercise, check, function) for check in exercise.checks]


def review_code(exercise: Exercise, outcomes: Sequence[Outcome], known: Sequence[dict[str, Any]]) -> Review:
    lines = tuple(Line(outcome.label, outcome.passed, outcome.observation) for outcome in outcomes)
    advice = diagnose(exercise, outcomes, known)
    return Review(lines, advice.mistake, advice.text) if advice else Review(lines)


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


def is_stub(function: Callable[..., Any]) -> bool:
    """Whether the function does nothing but raise NotImplementedError."""
    if not inspect.isfunction(function):
        return False
    steps = {step.opname for step in dis.get_instructions(function)}
    only_raises = function.__code__.co_names == ("NotImplementedError",)
    return only_raises and not any("FAST" in step for step in steps)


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
