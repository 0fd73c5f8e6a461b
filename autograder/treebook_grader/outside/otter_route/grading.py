"""Grading one upload in stages, each of which leaves a whole report in case the next never ends."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from treebook_grader.errors import UserError
from treebook_grader.intake.notebooks import Unreadable
from treebook_grader.judging.judge import judge
from treebook_grader.limits import Limits
from treebook_grader.outside.otter_route.assignment import Assignment
from treebook_grader.outside.otter_route.preview import Preview, preview
from treebook_grader.outside.otter_route.report import UNFINISHED, Json, report
from treebook_grader.outside.otter_route.submission import find_work
from treebook_grader.results import LessonResult
from treebook_grader.running.answers import OverBudget
from treebook_grader.running.runner import Runner
from treebook_grader.running.watching import out_of_memory

_NOTHING = Preview()


def reports(assignment: Assignment, submission: Path, runner: Runner, limits: Limits) -> Iterator[Json]:
    """The last one counts. `limits` are the runner's. Raises UserError where it cannot confine."""
    try:
        work, notes = find_work(submission, assignment.lesson, limits, assignment.course)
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
        seen = preview(work, runner, assignment.course[work.lesson].for_notebook(work.cells))
    except OverBudget as error:
        yield held(assignment, _stopped(str(error)), notes=notes)
        return
    yield held(assignment, UNFINISHED, seen, notes)
    result = judge(work, runner, assignment.course)
    if result.status == "graded":
        yield report(result, seen, notes, _doubts(result, limits, assignment.settings.limits))
    else:
        yield held(assignment, _stopped(result.reason), seen, notes)


def held(assignment: Assignment, reason: str, seen: Preview = _NOTHING, notes: Sequence[str] = ()) -> Json:
    max_score = assignment.course[assignment.lesson].lesson.max_score
    return report(LessonResult(assignment.lesson, "needs_review", max_score, reason), seen, notes)


def _doubts(result: LessonResult, used: Limits, chosen: Limits) -> list[str]:
    """Points may have been lost to a limit that is the container's and not the course's."""
    lost = [each.observation for each in result.exercises if each.score < each.max_score]
    stop = out_of_memory(used).message.rstrip(".")
    if used.memory_mb < chosen.memory_mb and lost and any(stop in text for text in [*lost, *result.problems]):
        return [
            f"It ran out of memory. This container has room for {used.memory_mb} MB of the {chosen.memory_mb} MB "
            "that the course allows, so a regrade with more memory may score higher."
        ]
    return []


def _stopped(cause: str) -> str:
    return f"Grading was stopped: {cause.rstrip('.')}."
