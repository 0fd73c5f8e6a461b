"""nbgrader autograde: for a lesson, our confined grader takes the place of the kernel."""

import glob
import json
import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from nbgrader.converters import Autograde, NbGraderException
from nbgrader.exchange.default import Exchange
from nbgrader.preprocessors import AssignLatePenalties
from traitlets import Bool

from treebook_grader.batch.jobs import Grader, Job
from treebook_grader.errors import UserError
from treebook_grader.files import write
from treebook_grader.intake.collect import find_work
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.outside.nbgrader_route.assignments import our_assignment
from treebook_grader.outside.nbgrader_route.converter import Conversion, LessonConverter
from treebook_grader.outside.nbgrader_route.feedback import marking_sheet
from treebook_grader.outside.nbgrader_route.gradebook import record, set_points
from treebook_grader.policy.own_numbers_in_class import ClassNumbers
from treebook_grader.results import ExerciseResult, Grade, LessonResult, Receipt, Student
from treebook_grader.running.runner import CannotConfine
from treebook_grader.work import Work

# What release_feedback needs. The student's other files stay behind, since formgrader would serve them.
_RECEIPTS = ("timestamp.txt", "submission_secret.txt")


class TreebookAutograde(LessonConverter, Autograde):
    unconfined = Bool(False, help="Run lessons with your own rights. Only for code you trust.", config=True)

    def init_notebooks(self) -> None:
        """Find the submissions. A lesson's folder is graded whatever the files in it are called."""
        pattern = self._format_source("(?P<assignment>.*)", "(?P<student>.*)", escape=True)
        places = glob.glob(self._format_source(self.coursedir.assignment_id, self.coursedir.student_id))  # noqa: PTH207
        lesson_of, self.assignments = cache(lambda name: our_assignment(self.coursedir, name)), {}
        matches = [re.fullmatch(pattern, place) for place in places if Path(place).is_dir()]
        found = {match[0]: lesson_of(match["assignment"]) for match in matches if match}
        if not (found and all(found.values())):
            super().init_notebooks()
        for folder, ours in found.items():
            if ours:
                self.assignments[folder] = [str(Path(folder, f"{ours.notebook}.ipynb"))]

    def prepare(self) -> None:
        exchange = Exchange(coursedir=self.coursedir, parent=self)
        places = self.coursedir.root, self.coursedir.db_url.removeprefix("sqlite:///")
        private = filter(Path.exists, map(Path, [*places, exchange.root, exchange.cache]))
        self._grader = Grader(self.course, "none" if self.unconfined else "sandbox", tuple(private))
        self.closing.enter_context(self._grader)
        try:
            self._grader.proven_runner()
        except CannotConfine as error:
            raise UserError(error.offering("--TreebookAutograde.unconfined=True")) from None
        # Each submission is graded alone, so only the class's ids are compared.
        self._students = {each.id: _student(each) for each in self.gradebook.students}
        nothing = LessonResult("", "missing")
        self._numbers = ClassNumbers(Grade(Receipt(each), nothing) for each in self._students.values())
        # These are logged at the end, where they are seen.
        self._to_review: list[str] = []
        self.closing.callback(lambda: self._to_review and self.log.warning("\n".join(self._to_review)))
        self._keys: dict[str, AnswerKey] = {}
        for name, assignment in self.ours.items():
            notebook, self._keys[name] = self.as_released(assignment)
            if notebook is None:
                raise UserError(f"Run `nbgrader generate_assignment {name}` first.")
            set_points(self.gradebook, notebook, self._keys[name])

    def init_assignment(self, assignment_id: str, student_id: str) -> None:
        if assignment_id not in self.ours:
            super().init_assignment(assignment_id, student_id)
            return
        if re.search(r'[<>"]', student_id):
            raise NbGraderException(f"Formgrader would take {student_id!r} for markup. Rename its folder.")
        if self.create_student:
            self.gradebook.update_or_create_student(student_id)
        source = Path(self._format_source(assignment_id, student_id))
        when = {"timestamp": time} if (time := self.coursedir.get_existing_timestamp(source)) else {}
        # Otherwise nbgrader sets off several of SQLAlchemy's warnings for each new one.
        with self.gradebook.db.no_autoflush:
            self.gradebook.update_or_create_submission(assignment_id, student_id, **when)
        for path in map(source.joinpath, _RECEIPTS):
            if path.is_file() and not path.is_symlink():
                write(Path(self._format_dest(assignment_id, student_id), path.name), path.read_bytes())

    def convert_lesson(self, job: Conversion) -> None:
        key, who = self._keys[job.assignment], job.student
        found = find_work(job.source.parent, key.stem, self.course)
        unread = LessonResult(key.stem, "needs_review", key.lesson.max_score, found.problem)
        result = self._grade(found.work, who, key) if found.work else unread
        submitted = self.gradebook.find_submission_notebook(job.source.stem, job.assignment, who)
        to_confirm = record(self.gradebook, submitted, result)
        if result.status != "graded":
            self._to_review.append(f"{who} needs review in {job.assignment}. {result.reason}")
        if to_confirm:
            self._to_review.append(f"{who} changed {', '.join(to_confirm)} after it was marked.")
        sheet = marking_sheet(key, result, found.notes, to_confirm)
        AssignLatePenalties(parent=self).preprocess(sheet, job.resources)
        write(job.target, json.dumps(sheet))

    def _grade(self, work: Work, student: str, released: AnswerKey) -> LessonResult:
        result = self._grader.do(Job("", work)).result
        numbers = result.own_numbers
        if numbers and not numbers.batch and result.edition == released.edition.digest:
            # It is from before own numbers, but it is what this class was given.
            result = replace(result, own_numbers=replace(numbers, handed_out=(numbers.batch,)))
        grade = Grade(Receipt(self._students.get(student, Student(student))), result)
        return _with_points_of(released, self._numbers.checked(grade).result)


def _student(row: Any) -> Student:
    name = ", ".join(filter(None, [row.last_name, row.first_name]))
    return Student(row.id, name, aliases=tuple(filter(None, [row.email, row.lms_user_id])))


def _with_points_of(released: AnswerKey, result: LessonResult) -> LessonResult:
    """Fit a result to the gradebook, which has one set of exercises and points whichever edition was handed in."""
    if not (theirs := {each.name: each for each in result.automatic}):
        return result
    lacking = " and ".join(name for name in released.lesson.automatic if name not in theirs)
    doubt = f"The notebook is another edition than the one released, and lacks {lacking}."
    exercises = []
    for name, exercise in released.lesson.automatic.items():
        each = theirs.get(name, ExerciseResult(name, 0, 0, attempted=False, doubt=doubt))
        score = round(exercise.points * each.score / (each.max_score or 1), 2)
        exercises.append(replace(each, max_score=exercise.points, score=score))
    if lacking:
        result = replace(result, status="needs_review", reason=f"{doubt} {result.reason}".strip())
    return replace(result, exercises=(*exercises, *result.manual), max_score=released.lesson.max_score)
