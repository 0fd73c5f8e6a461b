"""Each lesson as one file, in a kernel that has Colab's library versions and no treebook."""

import json
import os

import nbformat
import pandas as pd
import pytest

from course_cases import COURSE, completed, each_lesson
from treebook_grader.building.generated import ROOT
from treebook_grader.building.handout import LARGEST, write_handout
from treebook_grader.building.notebooks import worked_notebook
from treebook_grader.building.trial_runs import execute
from treebook_grader.lessons.opening import OPENING_ID

PYTHON = ROOT / ".venv" / "colab" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# Cropping would draw every figure twice.
DRAW_ONCE = '%config InlineBackend.print_figure_kwargs = {"bbox_inches": None, "dpi": 40}'
# Collecting would take a fifth of the time, most of it on the libraries' own objects.
SELDOM_COLLECT = "import atexit, gc; gc.set_threshold(100_000); atexit.register(gc.freeze)"
WHERE = "import ipywidgets, treebook; print(ipywidgets.__version__, 'treebook-kit-' in treebook.__file__)"


@pytest.fixture(autouse=True)
def colab_kernel(tmp_path, monkeypatch):
    assert PYTHON.exists(), "Run `make colab` first."
    spec = {
        "argv": [str(PYTHON), "-m", "ipykernel_launcher", "-f", "{connection_file}"],
        "display_name": "Colab",
    }
    (tmp_path / "kernels/python3").mkdir(parents=True)
    (tmp_path / "kernels/python3/kernel.json").write_text(json.dumps(spec))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))


@each_lesson
def test_a_standalone_lesson_runs_and_passes_its_checks(lesson, tmp_path):
    write_handout(tmp_path, COURSE, [lesson.stem], standalone=True)
    path = tmp_path / f"{lesson.stem}.ipynb"
    assert path.stat().st_size < LARGEST / 2, "The student's work and outputs need the other half."
    packed = next(cell for cell in nbformat.read(path, 4).cells if cell.id == OPENING_ID)
    notebook = worked_notebook(COURSE[lesson.stem])
    notebook.cells = [packed if cell.id == OPENING_ID else cell for cell in notebook.cells]
    notebook.cells[:0] = map(nbformat.v4.new_code_cell, [SELDOM_COLLECT, DRAW_ONCE])
    notebook.cells.append(nbformat.v4.new_code_cell(WHERE))
    cells = execute(notebook).cells
    assert cells[-1].outputs[0].text == "7.7.1 True\n"
    outputs = [each for cell in cells for each in cell.get("outputs", [])]
    assert not [
        each.text for each in outputs if each.get("name") == "stderr" and "font cache" not in each.text
    ]
    assert any("image/png" in each.get("data", {}) for each in outputs)
    shown = {cell.id: str(cell.get("outputs")) for cell in cells}
    assert not [
        name for name in lesson.automatic if "treebook-wrong" in shown[name] or "not attempted" in shown[name]
    ]
    assert lesson.stem == "00_start" or "This cell waits" not in "".join(shown.values())


OLDER_PANDAS = """
def label_entropy(labels):
    import pandas as pd
    table = pd.DataFrame({"share": pd.Series(labels).value_counts().to_numpy() / 1})
    shares = table["share"]
    shares /= len(labels)
    return entropy(table["share"].to_numpy())
"""


def test_an_answer_that_is_right_only_on_colabs_versions_goes_to_a_person(tmp_path, grade_notebook):
    write_handout(tmp_path, COURSE, ["01_entropy"], standalone=True)
    packed = next(
        cell for cell in nbformat.read(tmp_path / "01_entropy.ipynb", 4).cells if cell.id == OPENING_ID
    )
    notebook = completed("01_entropy", {"label_entropy": OLDER_PANDAS})
    kept = [
        cell
        for cell in notebook.cells
        if cell.id in ("entropy_answer", "label_entropy_answer", "label_entropy")
    ]
    ran = execute(
        nbformat.v4.new_notebook(cells=[packed, nbformat.v4.new_code_cell("import numpy as np"), *kept])
    )
    next(cell for cell in notebook.cells if cell.id == "label_entropy").outputs = ran.cells[-1].outputs
    result = grade_notebook(notebook)
    assert [each.name for each in result.automatic if each.doubt] == ["label_entropy"]
    assert "pandas 2.2" in result.reason and f"pandas {pd.__version__}" in result.reason
