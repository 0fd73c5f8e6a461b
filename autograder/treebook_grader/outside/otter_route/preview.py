"""What a student may see before grades are published: what `check` shows in their notebook, and no more.

It comes from a run of its own, before any hidden test. Nothing in it can then depend on a hidden input or
outcome, as the judge's words do: they say, for one, whether an earlier function had to be replaced.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from treebook.checking.code import review_code
from treebook.checking.helpers import blame
from treebook.panels import as_text
from treebook_grader.course.answer_key import AnswerKey
from treebook_grader.judging import verdicts
from treebook_grader.judging.attempts import without_hidden_tests
from treebook_grader.judging.looks import Look
from treebook_grader.judging.own_numbers import Paper
from treebook_grader.judging.sources import open_work
from treebook_grader.outside.otter_route.own_numbers import form_of
from treebook_grader.running.runner import Runner
from treebook_grader.work import Work


@dataclass(frozen=True)
class Checked:
    name: str
    passed: bool
    lines: tuple[str, ...]


@dataclass(frozen=True)
class Preview:
    problems: tuple[str, ...] = ()
    exercises: tuple[Checked, ...] = ()


def preview(work: Work, runner: Runner, key: AnswerKey) -> Preview:
    """Raises OverBudget or MachineFault."""
    checked: dict[str, Checked] = {}
    has_id = bool(Paper(key, work.cells).ids)
    with open_work(work, key, runner) as session:
        for name, exercise in key.lesson.exercises.items():
            at_end = Look(key, exercise, session, seed=0)
            checked[name] = _checked(at_end, checked, has_id)
            if not checked[name].passed and (at_check := at_end.at_check()):
                with at_check.session:
                    if (then := _checked(at_check, checked, has_id)).passed:
                        checked[name] = then
        return Preview(tuple(map(verdicts.describe, session.problems)), tuple(checked.values()))


def tick(passed: bool) -> str:
    return "✓" if passed else "✗"


def _checked(look: Look, earlier: Mapping[str, Checked], has_id: bool) -> Checked:
    exercise = look.exercise
    if exercise.is_drawn:
        return Checked(exercise.name, *form_of(look, has_id))
    if look.attempt is None:
        return Checked(exercise.name, look.share == 1, (look.result().message or "Right.",))
    look.attempt.run_visible()
    review = review_code(exercise, look.attempt.visible, without_hidden_tests(look.attempt), look.key.records)
    lines = [f"{tick(line.passed)} {line.label}" for line in review.lines]
    if failure := review.first_failure:
        lines += ["", f"What went wrong: {as_text(failure.observation)}"]
        blamed = blame(exercise, look.key.lesson, look.answer.uses, lambda each: earlier[each.name].passed)
        if advice := blamed or review.advice:
            lines.append(f"What to try: {as_text(advice)}")
    return Checked(exercise.name, review.passed, tuple(lines))
