"""nbgrader generate_assignment and generate_solution: a lesson's notebook, with the course's points and the kit."""

import json
from collections.abc import Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.converters import GenerateAssignment, GenerateSolution
from nbgrader.preprocessors import ComputeChecksums, LockCells, SaveCells

from treebook_grader.building.handout import chosen_lessons, record
from treebook_grader.building.kit import data_files, imports_in, kit_files
from treebook_grader.building.notebooks import as_text, student_notebook
from treebook_grader.errors import UserError
from treebook_grader.files import write_all
from treebook_grader.imported.assignment import cell_of
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.outside.nbgrader_route.assignments import LessonAssignment, source_folder
from treebook_grader.outside.nbgrader_route.converter import Conversion, LessonConverter
from treebook_grader.work import Cell

# nbgrader autogrades with the kernel that its database names. Should it ever run without our hook,
# it then stops with this name in its error, and does not run students' code unconfined.
_NO_KERNEL = json.dumps({"name": "treebook-is-not-loaded", "display_name": "None", "language": "python"})


class TreebookAssignment(LessonConverter, GenerateAssignment):
    def prepare(self) -> None:
        self._releases = {name: self._release(each) for name, each in self.ours.items()}

    def convert_lesson(self, job: Conversion) -> None:
        notebook, key = self._releases[job.assignment]
        for step in (LockCells, ComputeChecksums):
            step(parent=self).preprocess(notebook, job.resources)
        if not self.no_database:
            SaveCells(parent=self).preprocess(notebook, job.resources)
            # SaveCells has written the notebook's own kernel, through another connection.
            self.gradebook.db.expire_all()
            self.gradebook.update_or_create_notebook(job.source.stem, job.assignment, kernelspec=_NO_KERNEL)
        record(self.course, key.edition)
        validating = Path(__file__).with_name("validating.py").read_bytes()
        files = kit_files([key], imports_in(validating)) | data_files()
        files |= {"treebook/validating.py": validating, job.target.name: as_text(notebook).encode()}
        files["treebook/__init__.py"] += b"\nfrom treebook.validating import check\n"
        write_all(job.target.parent, files)

    def _release(self, assignment: LessonAssignment) -> tuple[NotebookNode, AnswerKey]:
        """Return the lesson's notebook, with the instructor's own changes to its source, and its key."""
        [today] = chosen_lessons(self.course, [assignment.lesson])
        folder = source_folder(self.coursedir, assignment.name)
        if len(list(folder.glob("*.ipynb"))) > 1:
            raise UserError(f"{folder} must hold one notebook, the lesson. Give others their own assignment.")
        notebook = nbformat.read(folder / f"{assignment.notebook}.ipynb", as_version=4)
        began_as = today.for_notebook(list(map(cell_of, notebook.cells)))
        key = self._key_to_release(assignment, began_as)
        fresh, typed = student_notebook(key).cells, {_grade_id(cell): cell for cell in notebook.cells}
        notebook.cells = _merged(notebook.cells, began_as.edition.cells, fresh)
        graded = [sorted(filter(None, map(_grade_id, cells))) for cells in (notebook.cells, fresh)]
        if graded[0] != graded[1]:
            raise UserError(
                f"The answer and test cells in {folder} are not those of {key.stem}. "
                "Move that folder away, and run `treebook nbgrader` again."
            )
        for cell in notebook.cells:
            old = typed.get(_grade_id(cell), cell)
            if utils.is_grade(cell) and cell.metadata.nbgrader.points != old.metadata.nbgrader.get("points"):
                self.log.warning("The points of %s are taken from treebook.toml.", _grade_id(cell))
            if cell.cell_type == "code":
                cell.update(outputs=[], execution_count=None)
        notebook.metadata.pop("widgets", None)
        notebook.metadata.treebook.format = key.edition.format
        return notebook, key

    def _key_to_release(self, assignment: LessonAssignment, began_as: AnswerKey) -> AnswerKey:
        """Choose today's, unless work has come in on other exercises, or only an upgrade has changed the lesson."""
        today = self.course[assignment.lesson]
        notebook, released = (None, today) if self.no_database else self.as_released(assignment)
        if notebook and notebook.submissions and released is not today:
            return released
        skips = any(today.settings.skips(today.stem, name) for name in today.own_points)
        is_as_supplied = not (today.stem in self.course.own or today.settings.header or skips)
        return began_as if is_as_supplied and began_as.edition.is_outdated else today


class TreebookSolution(LessonConverter, GenerateSolution):
    """Writes the worked notebook, where nbgrader would copy the source with its stubs."""

    def convert_lesson(self, job: Conversion) -> None:
        # Only now, since no other command of nbgrader runs a lesson.
        from treebook_grader.building.trial_runs import run_worked

        key = self.course[job.lesson]
        worked = {job.target.name: as_text(run_worked(key)).encode()}
        write_all(job.target.parent, kit_files([key]) | data_files() | worked)


def _grade_id(node: NotebookNode) -> str:
    is_marked = utils.is_grade(node) or utils.is_solution(node) or utils.is_task(node)
    return node.metadata.nbgrader.get("grade_id", "?") if is_marked else ""


def _merged(
    source: Sequence[NotebookNode], began_as: Sequence[Cell], fresh: list[NotebookNode]
) -> list[NotebookNode]:
    """Return the `fresh` cells, with whatever the instructor has added to `source`, reworded or deleted.

    Answer cells, test cells and questions' cells are always fresh. That takes out any answers
    that the instructor typed in while trying the lesson.
    """
    if [cell_of(node).digest for node in source] == [cell.digest for cell in began_as]:
        return fresh
    original, today = {cell.id: cell.digest for cell in began_as}, {node.id: node for node in fresh}
    # A cell that has lost its id is known by its text. A copy of one that still has it is the instructor's.
    present = {node.get("id") for node in source}
    by_text = {digest: id for id, digest in original.items() if id not in present}
    cells: list[NotebookNode] = []
    for node in source:
        cell = cell_of(node)
        id = _grade_id(node) or (cell.id if cell.id in original else by_text.pop(cell.digest, ""))
        is_replaced = _grade_id(node) or id.endswith("_question") or cell.digest == original.get(id)
        if not (id in original and is_replaced):
            cells.append(node)
        elif id in today:
            cells.append(today[id])
    # A cell that the lesson has gained goes after the one that it follows there.
    place = 0
    for node in fresh:
        ids = [cell.get("id") for cell in cells]
        if node.id in ids:
            place = ids.index(node.id) + 1
        elif node.id not in original:
            cells.insert(place, node)
            place += 1
    return cells
