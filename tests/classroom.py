"""Making submissions, running the real command on them, and reading what it wrote."""

import csv
import json
import os
import subprocess
import sys
from contextlib import chdir
from tempfile import TemporaryDirectory

import nbformat
from click.testing import CliRunner

from course_cases import completed, key
from treebook_grader.cli import main
from treebook_grader.intake.notebooks import parse

COMMAND = [sys.executable, "-m", "treebook_grader"]


def treebook(*arguments, ok=True, **options):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options)
    assert (done.returncode == 0) == ok, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def command(*arguments, ok=True, cwd="."):
    """Run `treebook` in this process, and give all that it printed."""
    with chdir(cwd):
        done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert (done.exit_code == 0) == ok, done.output
    return done.output


def execute(notebook, folder=None):
    """Run a notebook in a real kernel."""
    from nbclient import NotebookClient

    environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    with TemporaryDirectory() as scratch:
        client = NotebookClient(notebook, timeout=600, coalesce_streams=True, store_widget_state=False)
        if os.name == "posix":
            client.config.KernelManager.update(transport="ipc", ip=f"{scratch}/kernel")
        return client.execute(cwd=str(folder or scratch), env=environment)


def cells_in(notebook):
    """The cells of a notebook or of a file's bytes, as the grader reads them."""
    return list(parse(notebook if isinstance(notebook, bytes) else json.dumps(notebook).encode()).cells)


def with_cells(notebook, *sources, at=None):
    at = len(notebook.cells) if at is None else at
    notebook.cells[at:at] = map(nbformat.v4.new_code_cell, sources)
    return notebook


def mistaken(stem, exercise, mistake_id):
    staff = key(stem)
    mistake = next(each for each in staff.mistakes.of(exercise) if each.id == mistake_id)
    return staff.wrong_source(exercise, mistake.ways[0])


def hand_in(path, notebook=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook or completed("01_entropy")), encoding="utf-8")
    return path


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def by_name(result):
    return {exercise.name: exercise for exercise in result.automatic}


def short_of_full_marks(result):
    assert result.status == "graded", result.reason
    return {exercise.name for exercise in result.automatic if exercise.score < exercise.max_score}
