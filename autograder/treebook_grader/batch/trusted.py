"""Grading notebooks that the user wrote or that we generated, which need no confinement."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from treebook_grader.batch.jobs import Grader, Job
from treebook_grader.intake.collect import collect, waiting_work
from treebook_grader.intake.recognise import signatures
from treebook_grader.results import Grade, LessonResult


def grade_trusted(paths: Sequence[Path], grader: Grader) -> list[Grade]:
    """Grade each submission in the paths, and store nothing."""
    course = grader.course
    with tempfile.TemporaryDirectory() as scratch:
        submissions, _ = collect(paths, signatures(course), course.settings.limits, Path(scratch))
        return [
            Grade(
                each.receipt,
                LessonResult(each.lesson, "needs_review", reason=each.problem)
                if each.problem
                else grader.do(Job("", waiting_work(each, Path(scratch)))).result,
            )
            for each in submissions
        ]
