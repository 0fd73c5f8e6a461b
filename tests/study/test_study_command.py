import os
import re
import shutil

import nbformat
import pytest
from click.testing import CliRunner
from jupyterlab.labapp import LabApp

from classroom import execute, with_cells
from course_cases import LESSONS, key
from own_lessons import STEM, own_course, worked
from treebook_grader.cli import main
from treebook_grader.study import progress


@pytest.fixture
def launches(monkeypatch, tmp_path):
    """The arguments of each start of JupyterLab."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", os.environ.copy())
    started = []
    monkeypatch.setattr(LabApp, "serverapp_config", {})
    monkeypatch.setattr(LabApp, "launch_instance", lambda argv: started.append(argv))
    return started


def study(*arguments):
    return CliRunner().invoke(main, ["study", *arguments])


def test_it_writes_what_is_missing_and_never_overwrites(launches, tmp_path):
    folder = tmp_path / "my-course"
    assert study("--no-open").exit_code == 0
    assert {path.stem for path in folder.glob("[!.]*")} == {"self_study", *(each.stem for each in LESSONS)}
    assert "raise NotImplementedError" in (folder / "01_entropy.ipynb").read_text(encoding="utf-8")
    (folder / "01_entropy.ipynb").write_text("my work")
    (folder / "07_adaboost.ipynb").unlink()
    assert re.findall(r"\w+\.ipynb", study("--no-open").output)[:1] == ["07_adaboost.ipynb"]
    assert (folder / "01_entropy.ipynb").read_text() == "my work"
    assert not launches


@pytest.mark.parametrize(
    ("named", "folder", "user"), [((), "my-course", 0), (("my trees",), "my trees", 1000)]
)
def test_jupyterlab_opens_on_the_first_notebook(named, folder, user, launches, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: user, raising=False)
    assert study(*named, "--port", "8899").exit_code == 0
    [arguments] = launches
    assert arguments[0] == f"--ServerApp.root_dir={(tmp_path / folder).resolve()}"
    assert arguments[1].endswith("/00_start.ipynb") and arguments[-2:] == ["--port", "8899"]
    assert ("--allow-root" in arguments) == (user == 0)


def test_a_lesson_needs_no_import_judges_own_numbers_and_is_opened_again(launches, tmp_path, capsys):
    (tmp_path / "treebook.toml").write_text('lessons = ["00_start", "01_entropy", "02_huffman"]')
    study("--no-open")
    path = tmp_path / "my-course/01_entropy.ipynb"
    notebook, [own] = nbformat.read(path, 4), key("01_entropy").drawn_names
    assert "instructor" not in path.read_text(encoding="utf-8")
    notebook.cells = [cell for cell in notebook.cells if cell.id == "treebook_begin"]
    typed = f'student_id = "me"; {own} = dict.fromkeys("abcde", 99)'
    with_cells(notebook, typed, f'check("{own}")', f'full_check("{own}"); solution("{own}")')
    notebook = execute(notebook, path.parent)
    checked = notebook.cells[-2]
    assert checked.outputs[0].data["text/plain"].startswith(f"✗ `{own}`")
    nbformat.write(notebook, path)
    os.utime(path.with_stem("02_huffman"))
    study()
    assert launches[0][1].endswith("/01_entropy.ipynb")
    progress(path.parent)
    assert ["not begun" in row for row in capsys.readouterr().out.splitlines()[:3]] == [True, False, True]


def test_the_users_own_setting_replaces_ours(launches):
    study("--LabApp.default_url=/lab")
    assert [each for each in launches[0] if "default_url" in each] == ["--LabApp.default_url=/lab"]


@pytest.mark.parametrize(("arguments", "words"), [(["notes"], "notes"), (["--no-open", "--prot"], "--prot")])
def test_a_wrong_argument_gets_one_line(arguments, words, launches, tmp_path):
    (tmp_path / "notes").write_text("mine")
    result = study(*arguments)
    assert result.exit_code == 1 and words in result.output and len(result.output.splitlines()) == 1
    assert not launches


def test_the_guide_runs_every_tool_in_a_real_kernel(launches, tmp_path):
    (tmp_path / "treebook.toml").write_text('lessons = ["00_start", "01_entropy"]')
    study("--no-open")
    folder = tmp_path / "my-course"
    guide = execute(nbformat.read(folder / "self_study.ipynb", 4), folder)
    outputs = [output for cell in guide.cells for output in cell.get("outputs", [])]
    assert all({"text/html", "text/markdown"} & output.get("data", {}).keys() for output in outputs)
    text = "\n".join(output.data["text/plain"] for output in outputs)
    for words in ("`00_start.ipynb`", "✗ Hidden", "Solution to", "A bent coin", ".check(entropy=...)"):
        assert words in text


def test_nbgraders_menus_are_kept_out_of_the_page(launches):
    study()
    page = {
        "federated_extensions": [{"name": "@jupyter/nbgrader"}, {"name": "other"}],
        "disabledExtensions": [],
    }
    shown = LabApp.serverapp_config["tornado_settings"]["page_config_hook"](None, page)
    assert shown == {"federated_extensions": [{"name": "other"}], "disabledExtensions": ["@jupyter/nbgrader"]}


def test_an_instructors_lesson_has_every_tool_wherever_the_folder_goes(launches, tmp_path, monkeypatch):
    course = own_course(tmp_path / "teaching", 'header = "Astronomy 101"\n[points]\npredict = 7')
    folder, notebook = tmp_path / "mine", worked(course)
    monkeypatch.chdir(course.root)
    assert study(str(folder)).exit_code == 0
    assert launches[0][1].endswith(f"/{STEM}.ipynb")
    assert "Astronomy 101" in (folder / f"{STEM}.ipynb").read_text()
    monkeypatch.chdir(tmp_path)
    shutil.rmtree(course.root)
    before = sorted(folder.glob("*.ipynb"))
    assert study("mine", "--no-open").exit_code == 0 and sorted(folder.glob("*.ipynb")) == before

    nbformat.write(notebook, folder / f"{STEM}.ipynb")
    tools = "from treebook_grader.study import *"
    with_cells(notebook, tools, 'full_check("predict")', 'solution("predict")', "progress()")
    *_, checked, shown, standing = (cell.get("outputs") for cell in execute(notebook, folder).cells)
    assert "7 of 7" in checked[0].data["text/plain"]
    assert "distance**1.5" in shown[0].data["text/plain"]
    assert standing[0].data["text/plain"].startswith(f"{STEM}  [##########]")
