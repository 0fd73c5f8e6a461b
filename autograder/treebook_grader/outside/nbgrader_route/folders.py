"""Grading what one student submitted for one assignment, by the same rules as `treebook grade`."""

from collections.abc import Sequence
from pathlib import Path

from treebook_grader.batch.jobs import Conditions, Grader, Job
from treebook_grader.course.loading import Course
from treebook_grader.intake.student_work import find_work
from treebook_grader.results import LessonResult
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
        found = find_work(folder, stem, self._course)
        if found.work is None:
            max_score = self._course[stem].lesson.max_score
            return LessonResult(stem, "needs_review", max_score, found.problem), list(found.notes)
        return self._grader.do(Job("", found.work)).result, list(found.notes)

    def close(self) -> None:
        self._grader.close()
