"""Judging an answer, as it stands at the end of the notebook and, if it loses points there, at its check."""

from contextlib import nullcontext
from dataclasses import replace

from treebook.exercises import Exercise
from treebook.judging.answers import Answer, Answers
from treebook.judging.tests import Tests
from treebook.judging.trials import run_trials
from treebook.verdict import Advice, Examination, Verdict

_LONGEST_CODE = 20_000


def judge(exercise: Exercise, answers: Answers, tests: Tests) -> Verdict:
    """Run an exercise's tests, rule out its helpers, find the faulty line, score it and explain.

    `answers` says where the student's work lives, and `tests` how much is known of the right answer.
    A notebook's `check` is `judge(exercise, KernelAnswers(globals()), Tests(lesson, globals()))`.
    """
    answer, at_end = answers.answer(exercise), examine(exercise, answers, tests)
    with nullcontext() if _is_right_unaided(at_end) else answers.at_check(exercise) as earlier:
        if earlier is None:
            return _finished(at_end, answer, _changed_below(answer) if answer.redone else "")
        then, at_check = earlier.answer(exercise), examine(exercise, earlier, tests)
        if at_check.share > at_end.share or _is_right_unaided(at_check):
            return _finished(at_check, then, _changed_since(answer))
        is_changed = answer.redone or at_check.share < at_end.share
        verdicts = [_finished(at_end, answer, _changed_below(answer) if is_changed else "")]
        # The tests may see no difference between a slip at the check and a wreck at the end.
        if then.source != answer.source:
            verdicts.append(_finished(at_check, then, _changed_since(answer)))
        return max(verdicts, key=lambda verdict: verdict.score(exercise.points))


def judge_all(answers: Answers, tests: Tests) -> dict[str, Verdict]:
    """Judge each exercise of a lesson that no person marks, by name."""
    run_trials(answers, tests)
    return {name: judge(exercise, answers, tests) for name, exercise in tests.lesson.automatic.items()}


def examine(exercise: Exercise, answers: Answers, tests: Tests) -> Examination:
    """Work out an answer's share as it stands, without yet explaining it."""
    if exercise.kind.is_manual:
        return exercise.kind.examine(exercise, answers, tests)
    answer = answers.answer(exercise)
    if answer.problem is not None:
        cause = exercise.kind.likely_cause(exercise, answer.problem.cause, answer.problem.line)
        advice = (
            f"{cause or 'Fix the line that did not run.'} "
            "Then restart the kernel and run all cells to see what the grader sees."
        )
        return Verdict(
            observation=f"Your answer could not be run. {answer.problem}", advice=Advice("", advice)
        )
    if answer.state == "absent":
        return Verdict(
            observation=f"Not attempted: nothing in the notebook is called `{exercise.name}`.",
            advice=Advice("", "Answers are found by name, so keep the name that the exercise gave."),
            attempted=False,
        )
    if answer.state == "not_attempted" or exercise.kind.is_blank(answer.value):
        way_in = f'For a way in, run `hint("{exercise.name}")`.' if exercise.hints else ""
        return Verdict(observation="Not attempted.", advice=Advice("", way_in), attempted=False)
    return exercise.kind.examine(exercise, answers, tests)


def _is_right_unaided(examination: Examination) -> bool:
    """Say whether it passes with no reference or shield standing in for a helper."""
    return examination.share == 1 and not examination.verdict().notes


def _finished(examination: Examination, answer: Answer, note: str) -> Verdict:
    verdict = examination.verdict()
    code = answer.source[:_LONGEST_CODE] if verdict.attempted else ""
    return replace(verdict, notes=(*verdict.notes, note) if note else verdict.notes, code=code)


def _changed_below(at_end: Answer) -> str:
    where = f" in {at_end.changed_in}" if at_end.changed_in else ""
    return f"This was graded as it stands at the end of the notebook: it was changed{where}, below its check."


def _changed_since(at_end: Answer) -> str:
    cause = (
        f"{at_end.changed_in.capitalize()} changes it or something that it uses"
        if at_end.changed_in
        else "Another cell changes something that it relies on"
    )
    return f"This was graded as it stood at its check. {cause}, so at the end of the notebook it would earn less."
