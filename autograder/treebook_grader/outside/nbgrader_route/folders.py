"""Grading what one student submitted for one assignment, by the same rules as `treebook grade`."""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from treebook_grader.batch.grading import signatures
from treebook_grader.batch.jobs import Conditions, Grader, Job
from treebook_grader.course.loading import Course
from treebook_grader.intake.choice import choose
from treebook_grader.intake.entries import DiskEntry
from treebook_grader.intake.handins import Handin
from treebook_grader.intake.inspection import Inspector
from treebook_grader.intake.notebooks import Unreadable, parse
from treebook_grader.results import LessonResult, Student
from treebook_grader.work import Work


class FolderGrader:
    def __init__(self, course: Course, unconfined: bool, private: Sequence[Path]) -> None:
        self._course = course
        self._grader = Grader(Conditions(course, "none" if unconfined else "sandbox", tuple(private)))

    def prove_confinement(self) -> None:
        """Raises UserError where students' code cannot be confined."""
        self._grader.do(Job("", Work(self._course.stems[0], ())))

    def grade(self, folder: Path, stem: str) -> tuple[LessonResult, list[str]]:
        """The result, and notes on the files that were passed over."""
        notes: list[str] = []
        with tempfile.TemporaryDirectory() as scratch, ExitStack() as archives:
            inspector = Inspector(
                signatures(self._course), self._course.settings.limits, Path(scratch), archives
            )
            handin = Handin(Student(""), DiskEntry(folder.resolve(), "", frozenset()))
            choices = choose(inspector.candidates(handin))
            try:
                if not (choice := choices.get(stem) or choices.get("")):
                    raise Unreadable(f"What was handed in is {' and '.join(choices)}, not {stem}.")
                notes = choice.notes
                if choice.problem:
                    raise Unreadable(choice.problem)
                work = Work(stem, parse(choice.candidate.entry.read()).cells)
            except Unreadable as error:
                max_score = self._course[stem].lesson.max_score
                return LessonResult(stem, "needs_review", max_score, str(error)), notes
        return self._grader.do(Job("", work)).result, notes

    def close(self) -> None:
        self._grader.close()
