"""The base of our subclasses of nbgrader's converters."""

from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from nbgrader.api import Gradebook, MissingEntry
from nbgrader.converters import BaseConverter, NbGraderException

from treebook_grader.errors import UserError
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.lessons.loading import Course, load_course
from treebook_grader.outside.nbgrader_route.assignments import LessonAssignment, our_assignment, settings_path


class Conversion(NamedTuple):
    """One notebook of a lesson, on its way from one of nbgrader's folders to the next."""

    assignment: str
    student: str
    lesson: str
    source: Path
    target: Path
    resources: Any


class LessonConverter(BaseConverter):
    """A converter that handles lessons itself, and leaves other assignments to nbgrader."""

    def prepare(self) -> None:
        """Do what may be refused, before --force removes anything."""

    def convert_lesson(self, job: Conversion) -> None:
        raise NotImplementedError

    def convert_notebooks(self) -> None:
        resources = (self.init_single_notebook_resources(first) for first, *_ in self.assignments.values())
        names = {each["nbgrader"]["assignment"] for each in resources}
        self.ours = {name: ours for name in names if (ours := our_assignment(self.coursedir, name))}
        try:
            with ExitStack() as self.closing:
                if self.ours:
                    self.prepare()
                super().convert_notebooks()
        except UserError as error:
            self.log.error("%s", error)
            raise NbGraderException(str(error)) from None

    def convert_single_notebook(self, notebook_filename: str) -> None:
        resources = self.init_single_notebook_resources(notebook_filename)
        name, student = resources["nbgrader"]["assignment"], resources["nbgrader"]["student"]
        if name in self.ours:
            self.log.info("Converting %s with treebook", source := Path(notebook_filename))
            target = Path(self._format_dest(name, student), source.name)
            self.convert_lesson(Conversion(name, student, self.ours[name].lesson, source, target, resources))
        else:
            super().convert_single_notebook(notebook_filename)

    @cached_property
    def course(self) -> Course:
        path = settings_path(Path(self.coursedir.root))
        if not path.is_file():
            raise UserError(f"{path} is missing. Put it back, or run `treebook nbgrader` here again.")
        course = load_course(path)
        for each in self.ours.values():
            if each.lesson not in course.stems:
                raise UserError(f"The assignment {each.name} is {each.lesson}, which {path} does not list.")
        return course

    @cached_property
    def gradebook(self) -> Any:
        return self.closing.enter_context(Gradebook(self.coursedir.db_url, self.coursedir.course_id))

    def as_released(self, assignment: LessonAssignment) -> tuple[Any, AnswerKey]:
        """Return the gradebook's notebook, or None, and the key to the edition that has the same exercises."""
        key = self.course[assignment.lesson]
        try:
            notebook = self.gradebook.find_notebook(assignment.notebook, assignment.name)
        except MissingEntry:
            return None, key
        # Questions that a person marks can be switched on and off within an edition.
        released = {cell.name for cell in notebook.grade_cells}.union(key.questions)
        same = (one for one in key.editions.values() if {*one.edition.points, *key.questions} == released)
        return notebook, next(same, key)
