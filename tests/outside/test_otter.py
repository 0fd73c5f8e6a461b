"""The autograder zip: under the real `otter run`, and under its own run_autograder as Gradescope calls it."""

import json
import os
import pickle
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
import tomllib
import zipfile
from pathlib import Path

import matplotlib
import psutil
import pytest
import yaml

from classroom import hand_in, mistaken, with_cells
from course_settings import course_with
from otter_route import build, is_held, otter, otter_run, scores_in, zipped
from treebook_grader.building.sample import completed
from treebook_grader.running.runner import can_sandbox

STEM = "01_entropy"
TOML = "seed = 7\n[points]\nentropy = 10\n"
SETTINGS = tomllib.loads(TOML)
# Notebooks must have the own numbers of this seed.
KEY = course_with(TOML)[STEM]
NATS = next(each.advice for each in KEY.mistakes.of("entropy") if each.id == "nats")
# Loaded by every Python of an environment, whose kernel then seems to have neither Landlock nor seccomp.
OLD_KERNEL = """
import sys, py_landlock
py_landlock.get_abi_version = lambda: 0
sys.modules["pyseccomp"] = None
"""


@pytest.fixture(scope="module")
def autograder(tmp_path_factory):
    return build(tmp_path_factory.mktemp("zips"), STEM, TOML)


def environment_without_treebook(folder, python=sys.executable, old_kernel=False):
    """It has this one's libraries, but not the .pth file through which this one finds the checkout."""
    subprocess.run([python, "-m", "venv", "--without-pip", folder], check=True)
    [site] = folder.glob("lib/python*/site-packages")
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    if old_kernel:
        (site / "old_kernel.py").write_text(OLD_KERNEL)
        (site / "old_kernel.pth").write_text("import old_kernel")
    return folder / "bin" / "python"


def shown(report, visibility="visible"):
    return {test["name"]: test for test in report["tests"] if test["visibility"] == visibility}


def visible_checks(report, exercise):
    [test] = [test for name, test in shown(report).items() if name.startswith(f"{exercise}:")]
    return test


def assert_unfinished(report):
    assert is_held(report) and "finish" in report["output"]
    assert shown(report, "after_published"), "or the student would see a total of 0"


def test_the_zip_is_complete_pinned_and_small(autograder):
    with zipfile.ZipFile(autograder) as archive:
        for script in ("setup.sh", "run_autograder"):
            assert archive.getinfo(script).external_attr >> 16 & 0o111
            assert b"\r" not in archive.read(script)
            subprocess.run(["bash", "-n"], input=archive.read(script), check=True)
        python, _, pip = yaml.safe_load(archive.read("environment.yml"))["dependencies"]
        readable = [name for name in archive.namelist() if name.startswith("kit/")]
    pins = dict(line.split("==") for line in pip["pip"])
    assert python == f"python={sysconfig.get_python_version()}"
    assert {"numpy", "pandas", "scipy", "scikit-learn", "matplotlib"} <= set(pins)
    assert not {"treebook", "otter-grader", "nbconvert", "playwright"} & set(pins)
    assert {name.split("/")[1] for name in readable} == {"treebook", "treebook_data"}


def test_the_zip_has_what_otters_generator_makes_of_the_same_files(autograder, tmp_path, monkeypatch):
    from otter import generate

    shutil.unpack_archive(autograder, ours := tmp_path / "ours")
    for name in ("requirements.txt", "otter_config.json"):
        shutil.copy(ours / name, tmp_path)
    shutil.copytree(ours / "files", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    files = [path.name for path in (ours / "files").iterdir()]
    generate.main(overwrite_requirements=True, python_version=sysconfig.get_python_version(), files=files)
    with zipfile.ZipFile("autograder.zip") as archive:
        theirs = {name: archive.read(name) for name in archive.namelist()}
    environment = yaml.safe_load(theirs.pop("environment.yml"))
    environment["dependencies"].remove("jupyter_server")
    assert environment == yaml.safe_load((ours / "environment.yml").read_bytes())
    differing = {
        name for name in theirs.keys() - {"run_otter.py"} if theirs[name] != (ours / name).read_bytes()
    }
    assert differing == {"setup.sh", "run_autograder"}


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.skipif(not can_sandbox(), reason="needs Landlock")
def test_otter_run_needs_no_treebook_and_runs_nothing_of_the_students(autograder, tmp_path, grade_notebook):
    python = environment_without_treebook(tmp_path / "env")
    assert subprocess.run([python, "-I", "-c", "import treebook"], capture_output=True).returncode
    canary = tmp_path / "canary"
    touch = f"open({str(canary)!r}, 'w')"
    notebook = with_cells(completed(KEY, {"entropy": mistaken(STEM, "entropy", "nats")}), touch)
    modules = ["treebook_otter_hook", "treebook_grader/__init__", "numpy", "subprocess", "sitecustomize"]
    files = {f"{name}.py": touch for name in modules}
    files |= {"renamed.ipynb": json.dumps(notebook), ".OTTER_LOG": pickle.dumps(Touches(canary))}

    done = otter([otter_run(autograder, zipped(tmp_path / "export.zip", files), tmp_path)], python)

    assert done.returncode == 0, done.stderr
    assert not canary.exists()
    report = json.loads((tmp_path / "results.json").read_bytes())
    expected = grade_notebook(notebook, **SETTINGS)
    assert scores_in(report) == {each.name: each.score for each in expected.automatic}
    assert report["score"] == pytest.approx(sum(scores_in(report).values()))
    assert f"Total Score: {report['score']:g} / {expected.max_score:g}" in done.stdout
    assert shown(report, "after_published")["entropy"]["max_score"] == 10
    assert shown(report, "after_published")["entropy"]["extra_data"]["mistake"] == "nats"
    assert NATS in shown(report, "after_published")["entropy"]["output"]
    assert NATS in visible_checks(report, "entropy")["output"]
    assert "`entropy`" in visible_checks(report, "label_entropy")["output"]


def test_otter_run_refuses_where_nothing_can_confine(autograder, tmp_path):
    python = environment_without_treebook(tmp_path / "env", old_kernel=True)
    canary = tmp_path / "canary"
    notebook = hand_in(tmp_path / "a.ipynb", with_cells(completed(KEY), f"open({str(canary)!r}, 'w')"))
    done = otter([otter_run(autograder, notebook, tmp_path)], python)
    assert done.returncode
    assert "Landlock" in done.stderr
    assert "--unconfined" not in done.stderr
    assert not canary.exists()
    assert not (tmp_path / "results.json").exists()


class Container:
    """Gradescope's /autograder, and what setup.sh installs, in a folder that any user may read."""

    def __init__(self, folder, autograder):
        self.folder, self.root, self.home = folder, folder / "autograder", folder / "opt"
        shutil.unpack_archive(autograder, self.root / "source")
        shutil.copy(self.root / "source" / "run_autograder", self.root)
        shutil.copytree(self.root / "source" / "kit", self.home / "kit")
        (self.root / "submission").mkdir()
        (self.root / "submission_metadata.json").write_text("{}")

    def install_python(self):
        python = f"/usr/bin/python{sysconfig.get_python_version()}"
        if os.geteuid() != 0 or not Path(python).exists():
            pytest.skip("needs root, and a system Python of the same version")
        if subprocess.run(["test", "-r", sysconfig.get_path("purelib")], user=65534).returncode:
            pytest.skip("other users cannot read this environment")
        environment_without_treebook(self.home / "python", python, old_kernel=True)
        # As setup.sh leaves it: with the list of fonts, which is slow to make.
        shutil.copytree(matplotlib.get_cachedir(), self.home / "matplotlib")

    def start(self):
        subprocess.run(["chmod", "-R", "a+rX", self.folder], check=True)
        environment = {"PATH": os.defpath, "TREEBOOK_HOME": str(self.home), "TMPDIR": str(self.folder)}
        return psutil.Popen(["bash", self.root / "run_autograder"], env=environment)

    def report(self):
        return json.loads((self.root / "results" / "results.json").read_bytes())


@pytest.fixture
def container(autograder):
    with tempfile.TemporaryDirectory() as folder:
        yield Container(Path(folder), autograder)


def test_on_gradescope_another_user_is_shut_out_by_file_modes_alone(container, grade_notebook):
    container.install_python()
    root = container.root
    attempts = [
        f"open('{root}/source/staff/treebook_solutions/entropy/answers.py')",
        f"open('{root}/source/assignment.json')",
        f"open('{root}/submission_metadata.json')",
        f"open('{root}/results/results.json')",
        f"open('{root}/results/new', 'w')",
        f"open('{container.home}/kit/treebook/new.py', 'w')",
    ]
    notebook = completed(KEY, {"entropy": mistaken(STEM, "entropy", "nats")})
    expected = {each.name: each.score for each in grade_notebook(notebook, **SETTINGS).automatic}
    with_cells(notebook, *attempts, "import os; assert os.getuid() == 0")
    hand_in(root / "submission" / "work.ipynb", notebook)
    hand_in(root / "submission" / "untouched.ipynb", completed(KEY, dict.fromkeys(expected), written=""))

    assert container.start().wait() == 0

    report = container.report()
    assert scores_in(report) == expected
    problems = report["tests"][0]["output"]
    assert report["tests"][0]["visibility"] == "visible"
    assert problems.count("PermissionError") == len(attempts)
    assert "AssertionError" in problems
    assert "untouched.ipynb" in report["output"]


def test_a_killed_grader_leaves_a_result_with_the_visible_checks(container):
    container.install_python()
    # The first run of the notebook is for the visible checks. The second says that it has begun, and waits.
    marks = container.folder / "marks"
    marks.mkdir()
    marks.chmod(0o777)
    cell = f"import os, time\nopen(f'{marks}/{{os.getpid()}}', 'w')\nif os.listdir('{marks}')[1:]: time.sleep(25)"
    hand_in(container.root / "submission" / "work.ipynb", with_cells(completed(KEY), cell))
    script = container.start()
    while len(list(marks.iterdir())) < 2:
        assert script.poll() is None, container.report()
        time.sleep(0.05)
    [timeout] = script.children()
    [grader] = timeout.children()
    others = grader.children(recursive=True)
    assert {Path(f"/proc/{each.pid}/oom_score_adj").read_text() for each in others} == {"1000\n"}
    grader.kill()

    assert script.wait() == 0
    assert_unfinished(container.report())
    assert visible_checks(container.report(), "entropy")["status"] == "passed"
    _, alive = psutil.wait_procs(others, timeout=20)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)


def test_a_broken_environment_leaves_a_result(container):
    hand_in(container.root / "submission" / "work.ipynb")
    assert container.start().wait() == 0
    assert_unfinished(container.report())
