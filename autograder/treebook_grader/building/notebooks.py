"""A lesson's cells as a Jupyter notebook."""

from collections.abc import Sequence
from typing import Any

from nbformat import NotebookNode, from_dict, v4

from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.lessons.opening import OPENING_ID
from treebook_grader.work import KERNEL, NOTEBOOK_FORMAT, Cell

# As JupyterLab, Colab and Kaggle each spell it.
_FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form", "_kg_hide-input": True, "deletable": False}


def student_notebook(key: AnswerKey) -> NotebookNode:
    return _notebook(key, key.edition.cells)


def worked_notebook(key: AnswerKey) -> NotebookNode:
    return _notebook(key, key.worked_cells)


def as_text(notebook: NotebookNode) -> str:
    return v4.writes(notebook) + "\n"


def _notebook(key: AnswerKey, cells: Sequence[Cell]) -> NotebookNode:
    """nbformat's own constructors validate each cell, which takes longer than all else here."""
    metadata = {
        "kernelspec": KERNEL,
        "language_info": {"name": "python"},
        "treebook": {"format": NOTEBOOK_FORMAT, "lesson": key.stem},
    }
    nodes: list[dict[str, Any]] = [
        {"cell_type": cell.kind, "id": cell.id, "source": cell.source, "metadata": _metadata(key, cell.id)}
        | ({"execution_count": None, "outputs": []} if cell.kind == "code" else {})
        for cell in cells
    ]
    return from_dict({"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": nodes})


def _metadata(key: AnswerKey, id: str) -> dict[str, Any]:
    """Fold the set-up cell, and tell nbgrader of the answers and of the cells that carry points."""
    is_solution = id in key.questions or id in [f"{name}_answer" for name in key.lesson.automatic]
    if not (is_solution or id in key.lesson.exercises):
        return _FOLDED if id == OPENING_ID else {}
    return {"deletable": False, **for_nbgrader(id, is_solution, key.lesson.points.get(id))}


def for_nbgrader(name: str, is_answer: bool, points: float | None = None) -> dict[str, Any]:
    """Return the metadata by which nbgrader adds a box for a comment on an answer, and one for `points`."""
    worth = {"grade": False} if points is None else {"grade": True, "points": points}
    fixed = {"locked": not is_answer, "task": False, "schema_version": 3}
    return {"nbgrader": {"grade_id": name, "solution": is_answer, **worth, **fixed}}
