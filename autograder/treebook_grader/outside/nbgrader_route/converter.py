"""The base of our subclasses of nbgrader's converters."""

from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook, MissingEntry
from nbgrader.converters import BaseConverter, NbGraderException

from treebook_grader.errors import UserError
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.lessons.loading import Course, load_course
from treebook_grader.outside.nbgrader_route.assignments import LessonAssignment, our_assignment, settings_path


class LessonConverter(BaseConverter):
    """A converter that handles lessons itself, and leaves other assignments to nbgrader."""

    def prepare(self) -> None:
        """Do what may be refused, before --force removes anything."""

    def convert_lesson(self, assignment: LessonAssignment, student: str, path: Path, resources: Any) -> None:
        raise NotImplementedError

    def convert_notebooks(self) -> None:
        named = (
            self.init_single_notebook_resources(first)["nbgrader"] for first, *_ in self.assignments.values()
        )
        found = (our_assignment(self.coursedir, name) for name in {each["assignment"] for each in named})
        self.ours = {each.name: each for each in found if each}
        # These come at the end, where they are seen.
        self.warnings: list[str] = []
        try:
            with ExitStack() as self.closing:
                if self.ours:
                    self.prepare()
                super().convert_notebooks()
        except UserError as error:
            self.log.error("%s", error)
            raise NbGraderException(str(error)) from None
        finally:
            for line in self.warnings:
                self.log.warning("%s", line)

    def convert_single_notebook(self, notebook_filename: str) -> None:
        resources = self.init_single_notebook_resources(notebook_filename)
        if assignment := self.ours.get(resources["nbgrader"]["assignment"]):
            self.log.info("Converting %s with treebook", notebook_filename)
            self.convert_lesson(
                assignment, resources["nbgrader"]["student"], Path(notebook_filename), resources
            )
        else:
            super().convert_single_notebook(notebook_filename)

    @cached_property
    def course(self) -> Course:
        path = settings_path(Path(self.coursedir.root))
        if not path.is_file():
            raise UserError(
                f"{path} is missing. Put it back, or run `treebook nbgrader` on this course again."
            )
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
        released = {cell.name for cell in notebook.grade_cells} - key.questions.keys()
        same = (
            one
            for one in key.editions.values()
            if one.edition.points.keys() - key.questions.keys() == released
        )
        return notebook, next(same, key)
