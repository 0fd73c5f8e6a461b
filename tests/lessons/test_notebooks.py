"""The committed notebooks and generated files are what their sources make."""

import re
import shutil
from dataclasses import replace

import nbformat
import pytest

from classroom import command
from course_cases import ROOT, committed, each_lesson, key
from treebook_grader.building.notebooks import as_text, student_notebook, worked_notebook


@each_lesson
def test_generated_files_have_not_drifted(lesson):
    fresh = replace(key(lesson.stem), is_rebuilt=True)
    notebook = {f"{lesson.stem}.ipynb": as_text(student_notebook(fresh)).encode()}
    for path, text in (fresh.kit_files | notebook).items():
        assert (ROOT / "course" / path).read_bytes() == text, f"Run: treebook build {lesson.stem}"


@each_lesson
def test_the_worked_notebook_has_not_drifted_and_shows_every_result(lesson):
    worked = committed("solutions", lesson.stem)
    fresh = worked_notebook(key(lesson.stem))
    assert [(cell.id, cell.source) for cell in worked.cells] == [(c.id, c.source) for c in fresh.cells]
    outputs = [output for cell in worked.cells for output in cell.get("outputs", [])]
    assert not [output for output in outputs if output.get("name") == "stderr" or "traceback" in output]
    pages = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    # The kit cannot judge own numbers, so their check waits.
    drawn = sum(exercise.kind.name == "own_numbers" for exercise in lesson.automatic.values())
    assert pages.count("treebook-right") >= len(lesson.automatic) - drawn
    # The opening notebook shows a failed check on purpose.
    assert lesson.stem == "00_start" or (
        "treebook-wrong" not in pages and pages.count("treebook-waiting") == drawn
    )


@each_lesson
def test_a_lesson_has_its_frame(lesson):
    notebook = committed("course", lesson.stem)
    nbformat.validate(notebook)
    text = "\n".join(cell.source for cell in notebook.cells)
    assert all(part in text for part in ("**You will learn to**", "**You need**", "**Time:**", "## Recap"))
    docstrings = re.findall(r'(?ms)^ +""".*?"""', text)
    assert not [line for each in docstrings for line in each.split("\n") if len(line) > 80]


@pytest.mark.parametrize(
    ("right", "typo"),
    [
        ('tags=["solution"]', 'tags=["soluton"]'),
        ('tags=["solution"]', 'tag=["solution"]'),
        ('<!-- #region tags=["solution"]', '<!-- region tags=["solution"]'),
        ('exercise="entropy"', 'given="entropy"'),
        ('exercise="entropy"', 'excercise="entropy"'),
    ],
)
def test_a_mistyped_marker_stops_the_build(right, typo, tmp_path):
    prose = shutil.copytree(key("01_entropy").folder.path, tmp_path / "lessons/01_entropy") / "lesson.md"
    prose.write_text(prose.read_text(encoding="utf-8").replace(right, typo, 1), encoding="utf-8")
    assert re.search(r"lesson.md, line \d+: ", command("build", "--no-run", ok=False, cwd=tmp_path))
