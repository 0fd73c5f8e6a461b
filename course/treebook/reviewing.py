"""Reviewing a function or a plot in the notebook where it was written."""

from collections.abc import Mapping
from dataclasses import replace
from time import perf_counter
from typing import Any

from treebook.checking.calls import local
from treebook.checking.code import changes_its_input, names_used, review_code, run_visible
from treebook.checking.helpers import blame, helpers_of, quirks, replacing, shielded
from treebook.checking.outcomes import Outcome
from treebook.checking.review import Line, Review
from treebook.checking.stubs import is_stub
from treebook.exercises import Exercise, Lesson
from treebook.tutor.advice import Findings
from treebook.tutor.examination import SECONDS, examine


def review_answer(exercise: Exercise, namespace: Mapping[str, Any], lesson: Lesson | None = None) -> Review:
    """Given its `lesson`, it also asks whether a helper is to blame and, if none is, looks for the faulty line."""
    answer, began = namespace.get(exercise.name), perf_counter()
    if answer is None or is_stub(answer):
        return Review()
    if not callable(answer):
        line = Line(f"`{exercise.name}` is a function.", False, f"It is now of type {type(answer).__name__}.")
        return Review(
            (line,), "name_reused", "Give that variable another name, and run the `def` cell again."
        )
    outcomes = visible_outcomes(exercise, namespace)
    # If the fault may be a helper's, advice about this function would mislead.
    is_right = all(outcome.passed for outcome in outcomes)
    blamed = helpers_fault(exercise, namespace, lesson) if lesson and not is_right else ""
    if is_right or blamed:
        return replace(review_code(exercise, outcomes, Findings(), namespace), mistake="", advice=blamed)
    seconds = max(SECONDS - (perf_counter() - began), SECONDS / 2) if lesson else None
    return review_code(exercise, outcomes, examine(exercise, answer, outcomes, namespace, seconds), namespace)


def visible_outcomes(exercise: Exercise, namespace: Mapping[str, Any]) -> list[Outcome]:
    return run_visible(exercise, local(namespace[exercise.name], draws=exercise.kind == "plot"))


def helpers_fault(exercise: Exercise, namespace: Mapping[str, Any], lesson: Lesson) -> str:
    """Advice about an earlier exercise that this one calls, or "" if none of those is at fault."""

    def passes(each: Exercise) -> bool:
        answer = namespace.get(each.name)
        return callable(answer) and all(outcome.passed for outcome in visible_outcomes(each, namespace))

    used = names_used(namespace[exercise.name])
    if blamed := blame(exercise, lesson, used, passes):
        return blamed
    home = getattr(namespace[exercise.name], "__globals__", {})
    helpers = helpers_of(exercise, lesson, used)

    def passes_with(forms: Mapping[str, Any], copies: bool) -> bool:
        with replacing(home, {name: shielded(namespace[name], form, copies) for name, form in forms.items()}):
            return passes(exercise)

    forms = {each.name: each.sealed.get("form") for each in helpers}
    if not helpers or not passes_with(forms, copies=True):
        return ""
    if passes_with(dict.fromkeys(forms), copies=True):
        return quirks([each.name for each in helpers if changes_its_input(each, namespace[each.name])], [])
    others = {name: {other: form for other, form in forms.items() if other != name} for name in forms}
    return quirks([], [name for name in forms if not passes_with(others[name], copies=True)])
