"""Sorting a student notebook's given cells into those that grading needs and those that it can skip."""

import ast

from nbformat import NotebookNode

from treebook_grader.outline import Outline
from treebook_grader.work import Cell

_BINDINGS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)


def make_outline(notebook: NotebookNode) -> Outline:
    given = [cell for cell in notebook.cells if not cell.metadata.get("nbgrader", {}).get("solution")]
    code = [Cell("code", cell.source) for cell in given if cell.cell_type == "code"]
    prose = [cell for cell in given if cell.cell_type == "markdown"]
    return Outline(
        setup=[cell.source for cell in code if _binds_names(cell.source)],
        display=[cell.digest for cell in code if not _binds_names(cell.source)],
        prose=[Cell("markdown", cell.source).digest for cell in prose],
        question=next((cell.source for cell in prose if cell.id.endswith("_written_question")), ""),
    )


def _binds_names(source: str) -> bool:
    """Names bound under `if ready(...)` or in a loop belong to that display alone."""
    return any(
        isinstance(statement, (*_BINDINGS, ast.Assign, ast.AnnAssign, ast.AugAssign))
        for statement in ast.parse(source).body
    )
