"""Each lesson as one file, in a kernel that has Colab's library versions and no treebook."""

import json
import os

import nbformat
import pandas as pd
import pytest

from classroom import command, execute
from course_cases import ROOT, committed, completed, each_lesson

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


def standalone(stem, folder):
    """Hand a lesson out as one file, and give the cell that holds the kit."""
    (folder / "treebook.toml").write_text("seed = 0")
    command("handout", ".", "--lesson", stem, "--standalone", cwd=folder)
    return next(
        cell for cell in nbformat.read(folder / f"{stem}.ipynb", 4).cells if cell.id == "treebook_begin"
    )


@each_lesson
def test_a_standalone_lesson_runs_and_passes_its_checks(lesson, tmp_path):
    packed = standalone(lesson.stem, tmp_path)
    path = tmp_path / f"{lesson.stem}.ipynb"
    assert path.stat().st_size < 500_000, "Kaggle takes 1 MB, and the student's work needs the other half."
    notebook = committed("solutions", lesson.stem)
    notebook.cells = [packed if cell.id == packed.id else cell for cell in notebook.cells]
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
    # The kit cannot judge own numbers, so their check waits.
    drawn = [name for name, each in lesson.automatic.items() if each.kind.name == "own_numbers"]
    assert [name for name in lesson.automatic if "treebook-right" not in shown[name]] == drawn
    assert lesson.stem == "00_start" or [id for id in shown if "treebook-waiting" in shown[id]] == drawn


OLDER_PANDAS = """
def label_entropy(labels):
    import pandas as pd
    table = pd.DataFrame({"share": pd.Series(labels).value_counts().to_numpy() / 1})
    shares = table["share"]
    shares /= len(labels)
    return entropy(table["share"].to_numpy())
"""


def test_an_answer_that_is_right_only_on_colabs_versions_goes_to_a_person(tmp_path, grade_notebook):
    packed = standalone("01_entropy", tmp_path)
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
