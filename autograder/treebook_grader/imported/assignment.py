"""An nbgrader or Otter assignment, reduced to what handing it out and grading it need."""

import json
import re
from dataclasses import dataclass
from typing import Any, Literal

from treebook_grader.wording import code_block
from treebook_grader.work import Cell

Tool = Literal["nbgrader", "Otter"]

_OTTER_CELL = re.compile(
    r"(?is)\Araw\n.*#\s+(?:begin\s+question|assignment\s+config)|# BEGIN QUESTION\s+name:|```(?:otter|\s*BEGIN Q)"
)


@dataclass(frozen=True)
class Slot:
    """One cell of the notebook that students get."""

    cell: Cell
    # A "locked" cell is run as the author wrote it. A "header" is the same in every assignment.
    role: Literal["given", "answer", "locked", "header"] = "given"
    # A locked cell's text, with its hidden tests.
    full_source: str = ""
    # The Otter questions that are checked after it, with no check cell.
    checks: tuple[str, ...] = ()

    @property
    def has_hidden_tests(self) -> bool:
        return self.role == "locked" and self.full_source.strip() != self.cell.source.strip()


@dataclass(frozen=True)
class OtterCase:
    """One case of an Otter test. A hidden one has no text here."""

    is_hidden: bool
    code: str = ""
    failure_message: str = ""


@dataclass(frozen=True)
class Question:
    name: str
    points: float
    # The positions of the slots in which it is answered.
    slots: tuple[int, ...]
    statement: str
    # Markdown. None unless a person marks it.
    rubric: str | None = None
    # An nbgrader task has no cell of its own to answer in.
    is_task: bool = False
    # An nbgrader test is a slot. An Otter test is a file.
    test_slot: int | None = None
    test_file: str = ""
    cases: tuple[OtterCase, ...] = ()

    @property
    def has_hidden_tests(self) -> bool:
        return any(each.is_hidden for each in self.cases)


@dataclass(frozen=True)
class Master:
    """One notebook of an assignment."""

    name: str
    tool: Tool
    slots: tuple[Slot, ...]
    questions: tuple[Question, ...]
    # As JSON: the notebook with its solutions.
    solution: str
    # The student's notebook and any test files, by path.
    released: dict[str, str]
    # The tool's limit on one cell.
    seconds: float
    # Code that is run before each cell.
    seeding: str = ""
    # Which of the folder's files and folders students get, and which only the grader has. "" is all of them.
    shared: tuple[str, ...] = ("",)
    private: tuple[str, ...] = ()
    # The files that a student is to write. The folder's are the solution's.
    student_made: tuple[str, ...] = ()

    @property
    def has_hidden_tests(self) -> bool:
        return any(each.has_hidden_tests for parts in (self.slots, self.questions) for each in parts)


def cell_texts(content: bytes) -> list[str]:
    """Give each cell's text on the lines below its type. A damaged notebook, or another file, is one raw cell."""
    try:
        return [f"{cell['cell_type']}\n{''.join(cell['source'])}" for cell in json.loads(content)["cells"]]
    except (ValueError, LookupError, TypeError):
        return [f"raw\n{content.decode(errors='replace')}"]


def tool_of(content: bytes) -> Tool | None:
    """Say for which tool a notebook was written, if for either. A damaged one must not pass for a plain file."""
    if any(map(_OTTER_CELL.search, cell_texts(content))):
        return "Otter"
    return "nbgrader" if b'"grade_id"' in content or b"BEGIN SOLUTION" in content else None


def is_master(name: str, content: bytes) -> bool:
    return name.endswith(".ipynb") and bool(tool_of(content))


def cell_of(node: Any) -> Cell:
    label = node.metadata.get("nbgrader", {}).get("grade_id", "")
    return Cell(node.cell_type, "".join(node.source), node.get("id", ""), label=label)


def as_markdown(kind: str, source: str) -> str:
    return source if kind == "markdown" else code_block(source, "python" if kind == "code" else "")
