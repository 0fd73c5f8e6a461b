"""The work to grade among one student's uploaded files, chosen as `treebook grade` would choose it."""

from pathlib import Path

from treebook_grader.course.loading import Course
from treebook_grader.intake import student_work
from treebook_grader.intake.notebooks import Unreadable
from treebook_grader.limits import Limits
from treebook_grader.work import Work


def find_work(folder: Path, stem: str, limits: Limits, course: Course) -> tuple[Work, list[str]]:
    """The work, and notes on which file it is. Raises Unreadable when there is none for this lesson."""
    found = student_work.find_work(folder, stem, course, limits)
    if found.work is None:
        raise Unreadable(f"{found.file}: {found.problem}" if found.file else found.problem)
    return found.work, [f"File: {found.file}", *found.notes]
