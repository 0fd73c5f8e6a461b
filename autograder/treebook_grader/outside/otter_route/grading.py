"""Grading one upload from inside a zip, in stages, each of which leaves a whole report in case the next never ends."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

import psutil
from pydantic import BaseModel

from treebook.judging.judge import judge_all
from treebook.judging.tests import Tests
from treebook_grader import files
from treebook_grader.errors import UserError
from treebook_grader.grading.notebook import grade_work
from treebook_grader.grading.own_numbers import ShownProblems
from treebook_grader.grading.sources import open_answers
from treebook_grader.intake.collect import find_work
from treebook_grader.intake.recognise import Signature
from treebook_grader.lessons.loading import Course, copied_course
from treebook_grader.limits import Limits
from treebook_grader.outside.otter_route.report import UNFINISHED, Json, Report
from treebook_grader.policy.own_numbers_in_class import ClassNumbers
from treebook_grader.results import Grade, LessonResult, Receipt, Student
from treebook_grader.running.cell_records import OverBudget
from treebook_grader.running.launching import MachineFault
from treebook_grader.running.runner import CannotConfine, Runner
from treebook_grader.settings import Settings

# In the zip: what it is for, and the instructor's own lesson and recorded editions.
ASSIGNMENT, COURSE = "assignment.json", "staff/course"
# Gradescope puts this beside the submission, to say who handed it in.
_METADATA = "submission_metadata.json"

DEFAULT_MB, _LEAST_MB = 768, 64
# For the grader, the fork server's libraries, and what a worker can take between two measurements.
_RESERVED_MB = 500
MEMORY_FILES = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))
# A group with no limit of its own reports a huge one, and may still lie in a group that has.
_MOST_BELIEVABLE_MB = 1 << 16


class Assignment(BaseModel):
    """What a zip is for: one lesson, under the course's settings."""

    format: Literal[2] = 2
    lesson: str
    settings: Settings
    # Of every lesson, so that another one is not mistaken for this.
    signatures: list[Signature]


def grade_upload(source: Path, submission: Path, results: Path, on_gradescope: bool) -> None:
    """Write Gradescope's `results` for the zip that is unpacked in `source`. Raises UserError if it cannot confine."""
    assignment = Assignment.model_validate_json((source / ASSIGNMENT).read_bytes())
    limits = fitted(assignment.settings.limits) if on_gradescope else assignment.settings.limits
    private = [source / "staff", submission, results, submission.parent / _METADATA]
    with Runner(limits, "user" if on_gradescope else "sandbox", private) as runner:
        # Have the kernel kill a worker, and not the grader, if memory runs out between two measurements.
        for server in psutil.Process().children():
            with suppress(OSError):
                Path(f"/proc/{server.pid}/oom_score_adj").write_text("1000")
        course = copied_course(source / COURSE, assignment.settings)
        for report in reports(assignment, course, submission, runner):
            files.write(results, json.dumps(report, indent=1, allow_nan=False))


def fitted(limits: Limits) -> Limits:
    """Fit the memory limit to the container, so that too large an array costs only one statement."""
    stated = []
    for file in MEMORY_FILES:
        with suppress(OSError, ValueError):
            stated.append(int(file.read_text()) >> 20)
    container = next((each for each in stated if each <= _MOST_BELIEVABLE_MB), DEFAULT_MB)
    room = max(_LEAST_MB, container - _RESERVED_MB)
    return limits.model_copy(update={"memory_mb": min(limits.memory_mb, room)})


def reports(assignment: Assignment, course: Course, submission: Path, runner: Runner) -> Iterator[Json]:
    """Yield Gradescope's results as they improve. The last counts."""
    report = Report(course[assignment.lesson].lesson)
    found = find_work(submission, assignment.lesson, course, lessons=assignment.signatures)
    if (work := found.work) is None:
        yield report.held(f"{found.file}: {found.problem}" if found.file else found.problem)
        return
    try:
        runner.self_check()
    except CannotConfine as refusal:
        yield report.held("The autograder is not set up safely, so it ran nothing. It is not your fault.")
        raise UserError(f"{refusal.finding} Nothing was run.") from None
    report.notes, key = [f"File: {found.file}", *found.notes], course[work.lesson].for_notebook(work.cells)
    try:
        # What students see at once comes from a run of its own, so that none of it can depend on a hidden input.
        with open_answers(work, key, runner, ShownProblems(key, work.cells).id) as answers:
            report.verdicts = judge_all(answers, Tests(key.lesson, key.records))
            report.problems = list(map(str, answers.session.problems))
        yield report.held(UNFINISHED)
        result = grade_work(work, runner, course)
        cause = "" if result.exercises else result.reason
        cause = "the autograder's disk is full" if runner.launcher.disk_filled else cause
    except OverBudget as error:
        cause = str(error)
    except MachineFault as error:
        cause = f"{str(error).rstrip('.')}. It is not your fault"
    if cause:
        yield report.held(f"Grading was stopped: {cause.rstrip('.')}.")
    else:
        yield report.of(_with_id_checked(result, submission.parent / _METADATA))


def _with_id_checked(result: LessonResult, metadata: Path) -> LessonResult:
    """Flag own numbers that were drawn for someone else's id. Under `otter run`, which names nobody, any id will do."""
    users = json.loads(metadata.read_bytes()).get("users") if metadata.exists() else None
    first, *partners = [
        Student(user.get("email") or "", user.get("name") or "", aliases=(str(user.get("sid") or ""),))
        for user in users or [{"email": result.own_numbers and result.own_numbers.typed_id}]
    ]
    grade = Grade(Receipt(first), result, partners=tuple(partners))
    return ClassNumbers([grade]).checked(grade).result
