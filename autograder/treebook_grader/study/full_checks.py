"""Running an exercise's hidden tests on the answer in the learner's own kernel."""

import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from IPython.display import display

from treebook.checking.calls import local
from treebook.checking.code import names_used, run_visible
from treebook.checking.outcomes import Outcome
from treebook.checking.review import Line
from treebook.exercises import Exercise
from treebook.notebook import find, lesson_of, review, verdict
from treebook.panels import Panel
from treebook_grader.judging.scoring import run_hidden, share_earned
from treebook_grader.study.learner import learners_course
from treebook_grader.study.own_problems import by_hand_verdict


def full_check(name: str, seed: int = 0) -> None:
    """Score your answer with its visible checks and its hidden tests. Another `seed` gives other inputs."""
    if not isinstance(seed, int) or seed < 0:
        raise ValueError("The seed is a whole number, 0 or more.")
    namespace = sys._getframe(1).f_globals
    display(full_verdict(find(name, namespace), namespace, seed))


def full_verdict(exercise: Exercise, namespace: Mapping[str, Any], seed: int = 0) -> Panel:
    seen = review(exercise, namespace)
    stuck = f'Stuck? Run `hint("{exercise.name}")`, or as a last resort `solution("{exercise.name}")`.'
    if not exercise.is_code:
        share, panel = by_hand_verdict(learners_course()[exercise.lesson], exercise, namespace)
        return replace(panel, footer=f"{_score(exercise, share)}." + f" {stuck}" * (share < 1))
    if not (seen.lines and callable(namespace[exercise.name])):
        return replace(verdict(exercise, namespace), footer=f"{_score(exercise, 0)}. {stuck}")

    visible, hidden = _outcomes(exercise, namespace, seed)
    share = share_earned(visible, hidden)
    heading = f"`{exercise.name}`: {_score(exercise, share)}."
    lines = (*_lines("Visible", visible), *_lines("Hidden", hidden))
    if all(line.passed for line in lines):
        return Panel("right", heading, lines)
    advice = (
        seen.advice or "Try the failing call in a cell of your own, and compare each step with the docstring."
    )
    if helpers := _faulty_helpers(exercise, namespace, seed):
        advice = (
            f"It calls {helpers}, whose own `full_check` does not pass yet. Mend that first. The grader would "
            "put a correct one in its place, so `progress()` may give this exercise more points."
        )
    if not share and any(outcome.passed for outcome in visible):
        stuck = f"Visible checks count only once a hidden test passes. {stuck}"
    return Panel("wrong", heading, lines, advice, stuck)


def _outcomes(
    exercise: Exercise, namespace: Mapping[str, Any], seed: int
) -> tuple[list[Outcome], list[Outcome]]:
    function = local(namespace[exercise.name], draws=exercise.kind == "plot")
    return run_visible(exercise, function), run_hidden(
        learners_course()[exercise.lesson], exercise, function, seed
    )


def _lines(kind: str, outcomes: list[Outcome]) -> list[Line]:
    return [Line(f"{kind}: {outcome.label}", outcome.passed, outcome.observation) for outcome in outcomes]


def _score(exercise: Exercise, share: float) -> str:
    return f"{round(exercise.points * share, 2):g} of {exercise.points:g} point{'s' * (exercise.points != 1)}"


def _faulty_helpers(exercise: Exercise, namespace: Mapping[str, Any], seed: int) -> str:
    used = names_used(namespace[exercise.name]) - {exercise.name}
    return " and ".join(
        f"`{name}`"
        for name, other in lesson_of(exercise, namespace).exercises.items()
        if other.kind == "function"
        and name in used
        and (not callable(namespace.get(name)) or share_earned(*_outcomes(other, namespace, seed)) < 1)
    )
