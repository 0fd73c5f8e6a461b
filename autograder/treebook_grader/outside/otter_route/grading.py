"""Grading one upload in stages, each of which leaves a whole report in case the next never ends."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from treebook.lessons import lesson
from treebook_grader.errors import UserError
from treebook_grader.intake.notebooks import Unreadable
from treebook_grader.judging.judge import judge
from treebook_grader.outside.otter_route.assignment import Assignment
from treebook_grader.outside.otter_route.preview import Preview, preview
from treebook_grader.outside.otter_route.report import UNFINISHED, Json, report
from treebook_grader.outside.otter_route.submission import find_work
from treebook_grader.results import LessonResult
from treebook_grader.running.answers import OverBudget
from treebook_grader.running.runner import Runner

_NOTHING = Preview()


def reports(assignment: Assignment, submission: Path, runner: Runner) -> Iterator[Json]:
    """The last one counts. Raises UserError, having run nothing, where the runner cannot confine."""
    try:
        work, notes = find_work(submission, assignment.lesson, assignment.settings.limits)
    except Unreadable as error:
        yield held(assignment, str(error))
        return
    try:
        runner.self_check()
    except UserError as refusal:
        yield held(
            assignment, "The autograder is not set up safely, so it ran nothing. It is not your fault."
        )
        # The last sentence offers --unconfined, which this route does not have.
        raise UserError(f"{str(refusal).rpartition('. ')[0]}. Nothing was run.") from None
    try:
        seen = preview(work, runner)
    except OverBudget as error:
        yield held(assignment, _stopped(str(error)), notes=notes)
        return
    yield held(assignment, UNFINISHED, seen, notes)
    result = judge(work, runner, assignment.settings)
    if result.status == "graded":
        yield report(result, seen, notes)
    else:
        yield held(assignment, _stopped(result.reason), seen, notes)


def held(assignment: Assignment, reason: str, seen: Preview = _NOTHING, notes: Sequence[str] = ()) -> Json:
    max_score = assignment.settings.max_score(lesson(assignment.lesson))
    return report(LessonResult(assignment.lesson, "needs_review", max_score, reason), seen, notes)


def _stopped(cause: str) -> str:
    return f"Grading was stopped: {cause.rstrip('.')}."
