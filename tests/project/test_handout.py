import json
import os
import re
import shutil
import site
import subprocess
import sys
from pathlib import Path

import pytest

from classroom import command
from course_cases import LESSONS, ROOT
from folders import contents
from secrets_of_the_course import KINDS, leaks
from treebook_grader import files
from treebook_grader.building import handout as handout_module
from treebook_grader.building import parallel

RUN_ALL = """
import gc, glob, importlib.util, json, os
gc.set_threshold(100_000)
from IPython.core.interactiveshell import InteractiveShell

assert not any(map(importlib.util.find_spec, ["treebook_grader", "treebook_solutions"]))
shell = InteractiveShell.instance()
for path in sorted(glob.glob("*.ipynb")):
    shell.reset()
    for cell in json.load(open(path, encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            shell.run_cell("".join(cell["source"])).raise_error()
    shell.run_cell("import matplotlib.pyplot as plt, treebook; plt.close('all')")
assert shell.user_ns["treebook"].__file__.startswith(os.getcwd())
"""


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    return handed_out(tmp_path_factory.mktemp("course"), "seed = 0")


def handed_out(folder, settings):
    (folder / "treebook.toml").write_text(settings)
    command("handout", "out", cwd=folder)
    return folder / "out"


def run_all(folder):
    # With -S, Python skips the files through which an editable treebook is installed.
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(site.getsitepackages()), "PYTHONUTF8": "1"}
    command = [sys.executable, "-S", "-B", "-c", RUN_ALL]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0 and not done.stderr, done.stdout[-2000:] + done.stderr
    return done.stdout


def test_every_empty_notebook_runs_without_treebook_installed(handout):
    printed = run_all(handout)
    assert not [
        name
        for lesson in LESSONS
        for name in lesson.automatic
        if not re.search(rf"○ `{name}` \([\d.]+ point", printed)
    ]


def test_the_handout_holds_no_answer_and_no_hidden_test(handout):
    assert not leaks(path for path in handout.rglob("*") if path.is_file())


def test_the_search_for_leaks_finds_each_kind(tmp_path):
    # The checkout's own name must not make it look like a folder of the kit.
    (folder := tmp_path / "lessons/solutions").mkdir(parents=True)
    files = [ROOT / "solutions/01_entropy.ipynb", ROOT / "solutions/treebook_solutions/entropy/tests.py"]
    found = " ".join(leaks(Path(shutil.copy(path, folder)) for path in files))
    assert all(kind in found for kind in KINDS)


@pytest.mark.parametrize("written", [0, 1, 2, 3, 20])
def test_an_interrupted_handout_is_finished_by_the_same_command(tmp_path, monkeypatch, written):
    def interrupted(folder, contents):
        (folder / "treebook").mkdir(parents=True)
        files.write_all(folder, dict(list(contents.items())[:written]))
        raise KeyboardInterrupt

    (tmp_path / "treebook.toml").write_text('lessons = ["00_start"]')
    with monkeypatch.context() as patch:
        patch.setattr(handout_module, "write_all", interrupted)
        command("handout", "out", cwd=tmp_path, ok=False)
    for name in ("out", "whole"):
        command("handout", name, cwd=tmp_path)
    assert sorted(contents(tmp_path / "out").values()) == sorted(contents(tmp_path / "whole").values())


def test_a_handout_is_the_same_on_one_core_and_on_several(tmp_path, monkeypatch):
    written = []
    for count in (2, 1):
        monkeypatch.setattr(parallel, "cores", lambda count=count: count)
        (course := tmp_path / str(count)).mkdir()
        handed_out(course, 'seed = 5\nlessons = ["00_start", "01_entropy", "02_huffman"]')
        written.append({path.relative_to(course): content for path, content in contents(course).items()})
    assert written[0] == written[1] and sum(path.parts[0] == "handed-out" for path in written[0]) == 3


def test_the_settings_choose_lessons_and_points(tmp_path):
    out = handed_out(tmp_path, 'lessons = ["01_entropy"]\nseed = 0\n[points]\nentropy = 8')
    assert [path.name for path in out.glob("*.ipynb")] == ["01_entropy.ipynb"]
    cells = json.loads((out / "01_entropy.ipynb").read_text(encoding="utf-8"))["cells"]
    assert next(cell for cell in cells if cell["id"] == "entropy")["metadata"]["nbgrader"]["points"] == 8
    assert "(8 points)" in run_all(out)
