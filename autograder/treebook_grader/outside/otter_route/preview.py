"""What a student may see before grades are published: what `check` shows in their notebook, and no more.

It comes from a run of its own, before any hidden test. Nothing in it can then depend on a hidden input or
outcome, as the judge's words do: they say, for one, whether an earlier function had to be replaced.
"""

from dataclasses import dataclass

from treebook.checking.code import review_code
from treebook.exercises import Exercise
from treebook_grader.course.answer_key import AnswerKey
from treebook_grader.judging import verdicts
from treebook_grader.judging.attempts import Attempt
from treebook_grader.judging.judge import cells_to_run
from treebook_grader.running.runner import Runner
from treebook_grader.running.session import Session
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
    """Raises OverBudget."""
    exercises = key.lesson.exercises
    with runner.open(
        cells_to_run(work, key.edition),
        {name: each.kind for name, each in exercises.items()},
        key.records,
        key.kit_files,
    ) as session:
        problems = tuple(map(verdicts.describe, session.problems))
        checked: dict[str, Checked] = {}
        for name, exercise in exercises.items():
            answer = session.answers[name]
            if answer.state == "found" and exercise.is_code:
                failing = [other for other in answer.uses if other in checked and not checked[other].passed]
                checked[name] = _of_code(key, exercise, session, sorted(failing))
            else:
                verdict = verdicts.by_hand if answer.state == "found" else verdicts.unanswered
                result = verdict(exercise, 1, answer)
                checked[name] = Checked(name, result.score == 1, (result.message or "Right.",))
    return Preview(problems, tuple(checked.values()))


def tick(passed: bool) -> str:
    return "✓" if passed else "✗"


def _of_code(key: AnswerKey, exercise: Exercise, session: Session, failing_helpers: list[str]) -> Checked:
    attempt = Attempt(key, exercise, session, seed=0)
    attempt.run_visible()
    review = review_code(exercise, attempt.visible, exercise.sealed["mistakes"])
    lines = [f"{tick(line.passed)} {line.label}" for line in review.lines]
    if failure := review.first_failure:
        lines += ["", f"What went wrong: {failure.observation}"]
        if helpers := " and ".join(f"`{name}`" for name in failing_helpers):
            lines.append(f"What to try: It uses {helpers}, whose own check does not pass. Mend that first.")
        elif review.advice:
            lines.append(f"What to try: {review.advice}")
    return Checked(exercise.name, review.passed, tuple(lines))
