"""The files that are generated from the supplied lessons and committed, and where they belong in a checkout."""

import shutil
from pathlib import Path

from treebook.exercises import topic_of
from treebook_grader.building.execution import execute
from treebook_grader.building.notebooks import as_text, student_notebook, worked_notebook
from treebook_grader.course.answer_key import AnswerKey
from treebook_grader.course.sealing import seal_afresh

ROOT = Path(__file__).parents[3]


def generated_files(key: AnswerKey) -> dict[Path, bytes]:
    """All but the worked notebook, which has to be run. `key` must be unused, so that nothing stored is reused."""
    vars(key)["sealed"] = seal_afresh(key)
    files = {**key.kit_files, f"{key.stem}.ipynb": as_text(student_notebook(key)).encode()}
    return {ROOT / "course" / name: content for name, content in files.items()}


def worked_path(stem: str) -> Path:
    return ROOT / "solutions" / f"{stem}.ipynb"


def build(key: AnswerKey, run: bool = True) -> None:
    files = generated_files(key)
    shutil.rmtree(ROOT / "course" / "treebook" / "lessons" / topic_of(key.stem), ignore_errors=True)
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    if run:
        worked_path(key.stem).write_bytes(as_text(execute(worked_notebook(key))).encode())
