"""nbgrader generate_assignment: a lesson's stubs as they are, with the course's points and the kit."""

import json
import shutil
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import utils
from nbgrader.api import Gradebook
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.preprocessors import ComputeChecksums, LockCells, SaveCells

from treebook_grader.errors import UserError
from treebook_grader.outside.nbgrader_route.assignments import (
    Assignment,
    lessons_of,
    our_assignment,
    settings_path,
)

# nbgrader autogrades with the kernel that its database names. Should it ever run without our hook,
# it then stops with this name in its error, and does not run students' code unconfined.
NO_KERNEL = {"name": "treebook-is-not-loaded", "display_name": "None", "language": "python"}


class TreebookAssignment(GenerateAssignment):
    def convert_notebooks(self) -> None:
        """Anything that would stop a lesson is found before --force removes the earlier release."""
        self._released: dict[str, Any] = {}
        for folder, notebooks in self.assignments.items():
            name = self.init_single_notebook_resources(notebooks[0])["nbgrader"]["assignment"]
            if ours := our_assignment(self.coursedir, name):
                try:
                    self._released[notebooks[0]] = self._prepare(ours, Path(folder))
                except UserError as error:
                    self.log.error("%s", error)
                    raise NbGraderException(str(error)) from None
        super().convert_notebooks()

    def convert_single_notebook(self, notebook_filename: str) -> None:
        if notebook_filename not in self._released:
            super().convert_single_notebook(notebook_filename)
            return
        from treebook_grader.building.handout import write_kit

        notebook, settings = self._released[notebook_filename]
        resources = self.init_single_notebook_resources(notebook_filename)
        name, notebook_name = (resources["nbgrader"][part] for part in ("assignment", "notebook"))
        for step in (LockCells, ComputeChecksums, *(() if self.no_database else (SaveCells,))):
            step(parent=self).preprocess(notebook, resources)
        if not self.no_database:
            with Gradebook(self.coursedir.db_url, self.coursedir.course_id) as gradebook:
                gradebook.update_or_create_notebook(notebook_name, name, kernelspec=json.dumps(NO_KERNEL))

        release = Path(self._format_dest(name, "."))
        write_kit(release, settings)
        shutil.copyfile(Path(__file__).parent / "validating.py", release / "treebook" / "validating.py")
        with (release / "treebook" / "__init__.py").open("a", encoding="utf-8") as file:
            file.write("\nfrom treebook.validating import check\n")
        nbformat.write(notebook, release / f"{notebook_name}.ipynb")

    def _prepare(self, assignment: Assignment, source: Path) -> tuple[Any, Any]:
        """The instructor's prose and own cells, around today's exercise cells."""
        from treebook_grader.building.notebooks import student_notebook

        settings_file, stem = settings_path(Path(self.coursedir.root)), assignment.lesson
        course = lessons_of(Path(self.coursedir.root), [assignment])
        if len(list(source.glob("*.ipynb"))) > 1:
            raise UserError(f"{source} must hold one notebook, the lesson. Give others their own assignment.")
        notebook = nbformat.read(source / f"{assignment.notebook}.ipynb", as_version=4)
        fresh = student_notebook(course[stem]).cells
        ours = {_name(cell): cell for cell in fresh if _name(cell)}
        if sorted(filter(None, map(_name, notebook.cells))) != sorted(ours):
            raise UserError(
                f"The answer and test cells in {source} are not those of {stem}. "
                "Move that folder away, and run `treebook nbgrader` again."
            )
        question = {cell.id: cell for cell in fresh if cell.id == f"{course[stem].written_name}_question"}
        for place, cell in enumerate(notebook.cells):
            # This also takes out any answers that the instructor typed in while trying the lesson.
            new = notebook.cells[place] = ours.get(_name(cell)) or question.get(cell.get("id")) or cell
            if utils.is_grade(cell) and cell.metadata.nbgrader.points != new.metadata.nbgrader.get("points"):
                self.log.warning("The points of %s are taken from %s.", _name(cell), settings_file)
            if new.cell_type == "code":
                new.update(outputs=[], execution_count=None)
        notebook.metadata.pop("widgets", None)
        return notebook, course.with_settings(lessons=(stem,))


def _name(cell: Any) -> str:
    is_marked = utils.is_grade(cell) or utils.is_solution(cell) or utils.is_task(cell)
    return cell.metadata.nbgrader.get("grade_id", "?") if is_marked else ""
