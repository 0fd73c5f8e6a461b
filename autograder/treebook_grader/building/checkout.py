"""The generated files that are committed, and where they belong in a checkout."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import nbformat

from treebook import lessons
from treebook_grader import outline
from treebook_grader.building.execution import execute
from treebook_grader.building.notebooks import student_notebook, worked_notebook
from treebook_grader.building.outlines import make_outline
from treebook_grader.building.sealing import kit_data
from treebook_grader.errors import UserError
from treebook_grader.keys import Key

ROOT = Path(__file__).parents[3]


def generated_files(key: Key) -> dict[Path, str]:
    """The text of each of a lesson's generated files, but for the worked notebook, which has to be run."""
    notebook = student_notebook(key)
    return {
        lessons.FOLDER / f"{key.lesson.topic}.json": as_json(kit_data(key)),
        outline.FOLDER / f"{key.lesson.stem}.json": as_json(asdict(make_outline(notebook))),
        ROOT / "course" / f"{key.lesson.stem}.ipynb": nbformat.writes(notebook) + "\n",
    }


def worked_path(stem: str) -> Path:
    return ROOT / "solutions" / f"{stem}.ipynb"


def build(key: Key, run: bool = True) -> None:
    if not (ROOT / "pyproject.toml").exists():
        raise UserError("Notebooks are built in a checkout of treebook, and this is an installed copy.")
    for path, text in generated_files(key).items():
        path.write_text(text, encoding="utf-8", newline="\n")
    if run:
        text = nbformat.writes(execute(worked_notebook(key))) + "\n"
        worked_path(key.lesson.stem).write_text(text, encoding="utf-8", newline="\n")


def as_json(data: Any) -> str:
    return json.dumps(data, indent=1, ensure_ascii=False, allow_nan=False) + "\n"
