"""Reading an Otter master notebook, by the steps of `otter assign`."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path, PurePosixPath

import nbformat
from nbformat import NotebookNode
from otter.assign import blocks
from otter.assign.assignment import Assignment
from otter.assign.notebook_transformer import NotebookTransformer
from otter.assign.solutions import ANSWER_CELL_TAG, SOLUTION_CELL_TAG
from otter.assign.tests_manager import AssignmentTestsManager
from otter.assign.utils import has_tag
from otter.test_files import TestFile

from treebook_grader.imported.assignment import Master, OtterCase, Question, Slot, as_markdown, cell_of

# Otter sets no limit.
_SECONDS = 60
# In a cell's metadata while it goes through Otter: the question that it stands in.
_QUESTION = "treebook_question"
# What marks a solution or a test: in a cell's first line, or in any line of code.
_BLOCK_MARK = r"#\s*(?i:(?:BEGIN|END)\s+(?:QUESTION|SOLUTION|TESTS|TEST CONFIG))\s*$"
_IN_TEXT = re.compile(rf"(?m)\A\s*{_BLOCK_MARK}")
# On a line of its own, "# Solution" only says where a student should write.
_IN_CODE = re.compile(rf"(?m)^.*(?:{_BLOCK_MARK}|#\s*(?:HIDDEN|SOLUTION)\s*$|\S *#\s*(?i:solution)\s*$)")
_TEST_CONFIG = re.compile(r"(?is)\A[^\n]*BEGIN\s*TEST\s*CONFIG(.*?)END\s*TEST\s*CONFIG")


class _Assignment(Assignment):
    def load_config_file(self, config_file: str) -> None:
        super().load_config_file(str(self.master.parent / _within(config_file)))


def read(path: Path, notebook: NotebookNode) -> Master:
    assignment = _Assignment()
    assignment.master, assignment.lang = path, "python"
    notebook.cells = blocks.extract_all_fenced_otter_cells(notebook.cells)
    _name_the_questions(notebook.cells)
    tests = AssignmentTestsManager(assignment)
    transformed = NotebookTransformer(assignment, tests).transform_notebook(notebook)
    if not tests._questions and any(re.search(r"```\s*BEGIN Q", cell.source) for cell in notebook.cells):
        raise ValueError("it is in Otter's format v0. Convert it with Otter 4's `otter.assign.v0.convert`")
    grading = assignment.generate or Assignment().generate
    if grading.score_threshold is not None or assignment.plugins or grading.plugins:
        raise ValueError("treebook has no `score_threshold` or `plugins`. Take them out of the config")
    solved = transformed.transformed_nb.cells
    for cell, following in pairwise(solved):
        # Otter puts a cell to answer in before a written solution.
        if has_tag(cell, ANSWER_CELL_TAG) and _QUESTION not in cell.metadata:
            cell.metadata[_QUESTION] = following.metadata.get(_QUESTION)
    with tempfile.TemporaryDirectory() as scratch:
        hidden, visible = Path(scratch), Path(tempfile.mkdtemp(dir=scratch))
        transformed.write_tests(hidden, include_hidden=True, force_files=True)
        transformed.write_tests(visible, include_hidden=False, force_files=bool(assignment.tests.url_prefix))
        transformed.write_transformed_nb(hidden / path.name, sanitize=True)
        student = nbformat.read(hidden / path.name, 4)
        test_files = {file.stem: file.read_text() for file in hidden.glob("*.py")}
        released = {f"tests/{file.name}": file.read_text() for file in visible.glob("*.py")}
    questions = tuple(_questions(tests, test_files, student.cells, solved))
    slots = tuple(map(_slot, student.cells))
    _require_stripped(slots, questions)
    for cell in [*student.cells, *solved]:
        cell.metadata.pop(_QUESTION, None)
    transformed._add_nbmeta_config(transformed.transformed_nb)
    possible = sum(each.points for each in questions if each.test_file)
    scale = grading.points_possible / possible if grading.points_possible and possible else 1
    seed, variable = grading.seed, grading.seed_variable
    if assignment.seed.variable:
        seed, variable = assignment.seed.autograder_value, assignment.seed.variable
    seeding = (
        f"{variable} = {seed}"
        if variable
        else f"__import__('numpy').random.seed({seed}); __import__('random').seed({seed})"
    )
    return Master(
        path.name,
        "Otter",
        slots,
        tuple(replace(each, points=scale * each.points) if each.test_file else each for each in questions),
        nbformat.writes(transformed.transformed_nb),
        {path.name: nbformat.writes(student), **released},
        _SECONDS,
        "" if seed is None else seeding,
        *(
            tuple(map(_within, names))
            for names in (assignment.files, assignment.autograder_files, assignment.student_files)
        ),
    )


def _require_stripped(slots: Sequence[Slot], questions: Sequence[Question]) -> None:
    """Otter passes over a mark that is not just where it expects it, and hands out what that was to hide."""
    marks = [(_IN_CODE if each.cell.kind == "code" else _IN_TEXT).search(each.cell.source) for each in slots]
    marks += [_IN_CODE.search(case.code) for each in questions for case in each.cases]
    if mark := next(filter(None, marks), None):
        raise ValueError(
            f"students would get `{mark[0].strip()}` and what it marks. A block begins and ends in the first "
            "line of a raw cell, a solution stands in its block, and a test's config comes first in its cell"
        )


def _within(name: str) -> str:
    """Give a path in the lesson's folder. `treebook new` puts what lay outside the master's folder beside it."""
    path = PurePosixPath(name)
    return path.name if path.is_absolute() or ".." in path.parts else str(path)


def _name_the_questions(cells: Sequence[NotebookNode]) -> None:
    name, seen = None, []
    for cell in cells:
        # Otter looks for its marks only in the very first line.
        cell.source = cell.source.lstrip("\r\n")
        if blocks.is_block_boundary_cell(cell, blocks.BlockType.QUESTION):
            config = blocks.get_cell_config(cell)
            name = config.get("name") if isinstance(config, dict) else None
            # Otter would merge two questions of one name, and lose a test whose name is a path.
            if not isinstance(name, str) or name in seen or Path(name).name != name:
                raise ValueError(f"the question {name} needs a name of its own, in letters and digits")
            seen.append(name)
        elif blocks.is_block_boundary_cell(cell, blocks.BlockType.QUESTION, end=True):
            name = None
        elif test_config := _TEST_CONFIG.match(cell.source):
            # Otter passes over a key that it does not know, so a misspelt `hidden` would hide nothing.
            keys = {*re.findall(r"(?m)^(\w+) *:", test_config[1])} - {"hidden"}
            for key in get_close_matches("hidden", keys, cutoff=0.7) or {"HIDDEN"} & keys:
                raise ValueError(f"a test of {name} has `{key}`, which Otter ignores. Write `hidden`")
        cell.metadata[_QUESTION] = name


def _slot(cell: NotebookNode) -> Slot:
    checks = tuple(cell.metadata.get("otter", {}).get("tests", ()))
    is_otters = _QUESTION not in cell.metadata
    role = "answer" if has_tag(cell, ANSWER_CELL_TAG) else "header" if is_otters else "given"
    return Slot(cell_of(cell), role, checks=checks)  # type: ignore[arg-type]


def _questions(
    tests: AssignmentTestsManager,
    test_files: dict[str, str],
    student: Sequence[NotebookNode],
    solved: Sequence[NotebookNode],
) -> Iterator[Question]:
    for name, config in tests._questions.items():
        own = {at: cell for at, cell in enumerate(student) if cell.metadata.get(_QUESTION) == name}
        prose = [
            cell.source
            for cell in own.values()
            if cell.cell_type == "markdown" and not has_tag(cell, ANSWER_CELL_TAG)
        ]
        statement, tested = re.sub(r"<!-- \w+ QUESTION -->", "", "\n\n".join(prose)).strip(), 0
        if name in test_files:
            info = tests._create_test_file_info(name)
            cases = TestFile.resolve_test_file_points(info["points"], info["test_cases"])
            shown = [
                OtterCase(True) if each.hidden else OtterCase(False, each.body, each.failure_message or "")
                for each in cases
            ]
            tested = sum(each.points for each in cases)
            yield Question(
                name, tested, tuple(own), statement, test_file=test_files[name], cases=tuple(shown)
            )
        # A manual question has 1 point unless it says, and its tests may carry all that it says.
        left = 1 if config.points is None else round(config.points - tested, 4) if config.manual else 0
        if config.manual and (left > 0 or not tested):
            answers = [
                cell
                for cell in solved
                if cell.metadata.get(_QUESTION) == name and has_tag(cell, SOLUTION_CELL_TAG)
            ]
            rubric = "\n\n".join(as_markdown(cell.cell_type, cell.source) for cell in answers)
            yield Question(
                f"{name}_manual" if name in test_files else name, left, tuple(own), statement, rubric
            )
