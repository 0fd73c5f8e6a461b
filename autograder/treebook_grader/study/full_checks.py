"""Running an exercise's hidden tests on the answer in the learner's own kernel."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from IPython.display import display

from treebook.checking.calls import local
from treebook.checking.code import clearest, lines_of, names_used, run_visible
from treebook.checking.helpers import blame
from treebook.checking.outcomes import Outcome
from treebook.checking.review import Line
from treebook.checking.stubs import is_stub
from treebook.exercises import Exercise
from treebook.notebook import find, lesson_of, review, standing, verdict
from treebook.panels import Panel
from treebook.reviewing import helpers_fault
from treebook.tutor.advice import Findings
from treebook.tutor.examination import Brief, bounded, investigate
from treebook.tutor.probes import with_wanted
from treebook.tutor.program import Program
from treebook.unrun import NOT_RUN
from treebook_grader.course.answer_key import AnswerKey
from treebook_grader.judging.examples import made_clear
from treebook_grader.judging.scoring import run_hidden, share_earned
from treebook_grader.judging.tutoring import NEAR_MISS, Inquiry
from treebook_grader.study.learner import learners_course
from treebook_grader.study.own_problems import by_hand_verdict

# For one call of an edited answer by a hidden test. The grader would allow it a few seconds.
_WORK_OF_A_CALL = 10_000_000


def full_check(name: str, seed: int = 0) -> None:
    """Score your answer with its visible checks and its hidden tests. Another `seed` gives other inputs."""
    if not isinstance(seed, int) or seed < 0:
        raise ValueError("The seed is a whole number, 0 or more.")
    namespace = sys._getframe(1).f_globals
    display(full_verdict(find(name, namespace), namespace, seed))


def full_verdict(exercise: Exercise, namespace: Mapping[str, Any], seed: int = 0) -> Panel:
    name, answer = exercise.name, namespace.get(exercise.name)
    hint = f'Run `hint("{name}")`, or as a last resort' if exercise.hints else "As a last resort, run"
    stuck = f'Stuck? {hint} `solution("{name}")`.'
    key = learners_course()[exercise.lesson]
    if not exercise.is_code:
        share, panel = by_hand_verdict(key, exercise, namespace)
        score = round(exercise.points * share, 2)
        return replace(panel, footer=f"{_points(exercise, score)}." + f" {stuck}" * (share < 1))
    if not callable(answer) or is_stub(answer) or standing(exercise, namespace) == NOT_RUN:
        return replace(verdict(exercise, namespace), footer=f"{_points(exercise, 0)}. {stuck}")

    visible, hidden = _outcomes(key, exercise, namespace, seed)
    if (share := share_earned(visible, hidden)) == 1:
        return Panel("right", f"`{name}`: {_points(exercise, exercise.points)}.", _lines(visible, hidden))
    function, score = local(answer, draws=exercise.kind == "plot"), round(exercise.points * share, 2)
    visible, example = [with_wanted(each, namespace) for each in visible], clearest(hidden)
    if not (advice := _helpers_fault(key, exercise, namespace, seed)):
        inquiry = _inquiry(key, exercise, answer, visible, hidden, seed)
        clear = made_clear(key, example, function, seed) if example and not clearest(visible) else example
        hidden = [clear if clear and each is example else each for each in hidden]
        advice, score = (
            inquiry.advice(None if clearest(visible) else clear).text,
            inquiry.score(exercise.points, share),
        )
        stuck = f"{NEAR_MISS} {stuck}" if score > round(exercise.points * share, 2) else stuck
    if not score and any(outcome.passed for outcome in visible):
        stuck = f"Visible checks count only once a hidden test passes. {stuck}"
    return Panel("wrong", f"`{name}`: {_points(exercise, score)}.", _lines(visible, hidden), advice, stuck)


def _inquiry(
    key: AnswerKey, exercise: Exercise, answer: Any, visible: list[Outcome], hidden: list[Outcome], seed: int
) -> Inquiry:
    draws = exercise.kind == "plot"

    def investigator(brief: Brief, is_right: Callable[[Callable[..., Any]], bool]) -> Findings:
        with Program(answer, draws) as program:
            return investigate(
                exercise, program, brief, lambda each: is_right(bounded(program, each, _WORK_OF_A_CALL))
            )

    return Inquiry(
        key, exercise, seed, visible, hidden, local(answer, draws), Program(answer).text, investigator
    )


def _outcomes(
    key: AnswerKey, exercise: Exercise, namespace: Mapping[str, Any], seed: int
) -> tuple[list[Outcome], list[Outcome]]:
    function = local(namespace[exercise.name], draws=exercise.kind == "plot")
    return run_visible(exercise, function), run_hidden(key, exercise, function, seed)


def _lines(visible: list[Outcome], hidden: list[Outcome]) -> tuple[Line, ...]:
    return (*lines_of(visible, "Visible: "), *lines_of(hidden, "Hidden: ", in_full=not clearest(visible)))


def _points(exercise: Exercise, score: float) -> str:
    return f"{score:g} of {exercise.points:g} point{'s' * (exercise.points != 1)}"


def _helpers_fault(key: AnswerKey, exercise: Exercise, namespace: Mapping[str, Any], seed: int) -> str:
    def passes(other: Exercise) -> bool:
        return (
            callable(namespace.get(other.name)) and share_earned(*_outcomes(key, other, namespace, seed)) == 1
        )

    lesson, used = lesson_of(exercise, namespace), names_used(namespace[exercise.name])
    advice = blame(exercise, lesson, used, passes, "`full_check`")
    if not advice and not review(exercise, namespace).passed:
        advice = helpers_fault(exercise, namespace, lesson)
    return (
        advice and f"{advice} The grader allows for that, so `progress()` may give this exercise more points."
    )
