"""The work to grade among one student's uploaded files, chosen as `treebook grade` would choose it."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

from treebook_grader.batch.grading import signatures
from treebook_grader.course.loading import Course
from treebook_grader.intake.choice import choose
from treebook_grader.intake.entries import DiskEntry
from treebook_grader.intake.handins import Handin
from treebook_grader.intake.inspection import Inspector
from treebook_grader.intake.notebooks import Unreadable, parse
from treebook_grader.limits import Limits
from treebook_grader.results import Student
from treebook_grader.work import Work


def find_work(folder: Path, stem: str, limits: Limits, course: Course) -> tuple[Work, list[str]]:
    """The work, and notes on which file it is. Raises Unreadable when there is none for this lesson."""
    upload = DiskEntry(folder, "")
    upload.where = ""
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as archives:
        inspector = Inspector(signatures(course), limits, Path(scratch), archives)
        choices = choose(inspector.candidates(Handin(Student(""), upload)))
        choice = choices.get(stem) or choices.get("")
        if choice is None:
            raise Unreadable(f"This assignment is {stem}, but what was handed in is {', '.join(choices)}.")
        entry = choice.candidate.entry
        if choice.problem:
            raise Unreadable(f"{entry.where}: {choice.problem}" if entry.where else choice.problem)
        return Work(stem, parse(entry.read()).cells), [f"File: {entry.where}", *choice.notes]
