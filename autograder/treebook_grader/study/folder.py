"""The learner's own copy of the course."""

from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode

from treebook_grader.building.notebooks import student_notebook
from treebook_grader.course.loading import Course
from treebook_grader.errors import UserError
from treebook_grader.study.overview import GUIDE


def prepare(folder: Path) -> list[str]:
    """Write the notebooks that `folder` lacks, and give their names. A file that exists is left alone."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Name a folder for your notebooks.")
    folder.mkdir(parents=True, exist_ok=True)
    # No instructor will mark the written questions, so they carry no points here.
    notebooks = {key.stem: student_notebook(key) for key in Course().with_settings(written=False)}
    paths = {folder / f"{name}.ipynb": notebook for name, notebook in {**notebooks, GUIDE: guide()}.items()}
    return [
        path.name for path, notebook in paths.items() if _write_new(path, nbformat.writes(notebook) + "\n")
    ]


def guide() -> NotebookNode:
    """The notebook that introduces the self-study tools."""
    notebook = jupytext.reads(Path(__file__).with_name(f"{GUIDE}.md").read_text(encoding="utf-8"), fmt="md")
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return nbformat.v4.new_notebook(cells=notebook.cells, metadata={"kernelspec": kernel})


def _write_new(path: Path, text: str) -> bool:
    try:
        with path.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
    except FileExistsError:
        return False
    return True
