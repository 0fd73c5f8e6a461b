"""A learner's problem on their own numbers, judged at once."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from treebook.checking.plain import plain
from treebook.exercises import Exercise
from treebook.notebook import verdict
from treebook.own_numbers import ID, clean_id, form_verdict, questions
from treebook.panels import Panel
from treebook_grader.course.answer_key import AnswerKey
from treebook_grader.course.drawn import WORKED_ID, Drawn, problem_for
from treebook_grader.judging.carrying import mark_drawn, review_carried


def shown_problem(key: AnswerKey, exercise: Exercise, namespace: Mapping[str, Any]) -> Drawn:
    """The one that the learner's kit shows. Without an id, the worked notebook's."""
    id = clean_id(namespace.get(ID)) or WORKED_ID
    return problem_for(key, exercise.name, id, questions(exercise)["draw"])


def by_hand_verdict(key: AnswerKey, exercise: Exercise, namespace: Mapping[str, Any]) -> tuple[float, Panel]:
    """The share that the grader would give, and the panel that says why."""
    if not exercise.is_drawn:
        values = {
            name: plain(namespace.get(name))
            for name, each in key.lesson.exercises.items()
            if not each.is_code
        }
        carried, panel = review_carried(key, exercise, values), verdict(exercise, namespace)
        notes = [
            f"`{line.label}`: {line.observation}"
            for line in carried.lines
            if line.passed and line.observation
        ]
        return carried.share_passed, replace(panel, advice="\n".join([panel.advice, *notes]).strip())
    value = plain(namespace.get(exercise.name))
    result = mark_drawn(shown_problem(key, exercise, namespace), exercise, value).review
    if not (result.lines and clean_id(namespace.get(ID))):
        return 0, form_verdict(exercise, namespace)
    heading = (
        f"`{exercise.name}`: {sum(line.passed for line in result.lines)} of {len(result.lines)} parts count."
    )
    return result.share_passed, Panel(
        "right" if result.passed else "wrong", heading, result.lines, result.advice
    )
