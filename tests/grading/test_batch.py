"""The command on whole classes."""

import os
import re
import shutil
import signal
import subprocess
import time
import zipfile

import psutil
import pytest

from classroom import COMMAND, command, hand_in, mistaken, rows, treebook, with_cells
from course_cases import COURSE, completed

STEM = "01_entropy"


def contents(folder, pattern="*"):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob(pattern) if path.is_file()}


def reports(out):
    return contents(out, "*.csv") | contents(out, "*.html")


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    for number in range(12):
        slip = {"entropy": mistaken(STEM, "entropy", "nats")} if number % 3 == 0 else {}
        pause = f"import time; time.sleep(0.1)  # {number}"
        hand_in(folder / f"student{number:02}" / "work.ipynb", with_cells(completed(STEM, slip), pause))
    (folder / "empty.ipynb").touch()
    return folder


@pytest.fixture(scope="module")
def graded(work, tmp_path_factory):
    out, before = tmp_path_factory.mktemp("graded"), contents(work)
    done = treebook("grade", work, "--out", out, "--workers", 1)
    assert contents(work) == before
    assert "12/12" in done.stderr and str(out / "feedback") in done.stdout
    return out


def test_the_fixed_outputs(graded):
    grades, exercises = rows(graded / "grades.csv"), rows(graded / "exercises.csv")
    assert list(grades[0])[:5] == ["student", "lesson", "status", "score", "max_score"]
    assert [list(row.values())[:5] for row in grades[:3]] == [
        ["empty", "", "needs_review", "", ""],
        ["student00", STEM, "graded", "16", "18"],
        ["student01", STEM, "graded", "18", "18"],
    ]
    assert " ".join(exercises[0]) == "student lesson exercise score max_score mistake message line"
    assert [row["mistake"] for row in exercises if row["student"] == "student00" and row["mistake"]] == [
        "nats"
    ]
    assert (graded / "feedback" / "student00" / f"{STEM}.html").exists()


def test_a_killed_batch_resumes_to_the_same_grades_and_leaves_no_process(work, graded, tmp_path):
    arguments = ["grade", str(work), "--out", str(tmp_path), "--workers", "3"]
    with subprocess.Popen([*COMMAND, *arguments], stderr=subprocess.DEVNULL) as batch:
        wait_until(lambda: len(list(tmp_path.glob("results/*.json"))) >= 2)
        family = psutil.Process(batch.pid).children(recursive=True)
        batch.kill()
    wait_until(lambda: not any(each.is_running() and each.status() != "zombie" for each in family))
    assert family and not (tmp_path / "grades.csv").exists()
    finished = {path: path.stat().st_ino for path in tmp_path.glob("results/*.json")}
    treebook(*arguments)
    assert {path: path.stat().st_ino for path in finished} == finished
    assert reports(tmp_path) == reports(graded)
    assert not (tmp_path / ".partial").exists()


def test_the_batch_outlives_its_fork_server_and_one_of_its_own_processes(work, graded, tmp_path):
    with subprocess.Popen([*COMMAND, "grade", work, "--out", tmp_path, "--workers", "2"]) as batch:
        wait_until(lambda: len(list(tmp_path.glob("results/*.json"))) >= 2)
        *graders, server = sorted(psutil.Process(batch.pid).children(), key=lambda one: len(one.children()))
        assert len(server.children()) == len(graders) == 2
        server.kill()
        # Each then starts a server of its own.
        wait_until(graders[0].children)
        graders[0].kill()
    assert batch.returncode == 0 and reports(tmp_path) == reports(graded)


def test_an_edited_test_shows_whose_scores_moved_and_other_lessons_edits_do_not_regrade(work, tmp_path):
    (tmp_path / "treebook.toml").write_text("near_miss_share = 0")
    for stem in (STEM, "07_adaboost"):
        shutil.copytree(COURSE.folders[stem], tmp_path / "lessons" / stem)
    for name in ("student00", "student01"):
        shutil.copytree(work / name, tmp_path / "class" / name)
    treebook("grade", "class", "--workers", 1, cwd=tmp_path)
    shutil.rmtree(tmp_path / "class")
    with (tmp_path / "lessons/07_adaboost/tests.py").open("a") as file:
        file.write("# An edit to another lesson.\n")
    assert "2 of 2" in treebook("grade", cwd=tmp_path).stdout
    with (tmp_path / "lessons" / STEM / "tests.py").open("a") as file:
        file.write("from treebook.authoring import expect\n")
        file.write('tests.of("entropy")(lambda entropy, rng: expect(entropy(np.array([1.0])), 0))\n')
    printed = treebook("grade", "--workers", 1, cwd=tmp_path).stdout
    (moved,) = (line for line in printed.splitlines() if " -> " in line)
    assert moved.split()[0] == "student00" and re.search(r"\bentropy\b", moved)


def test_unconfined_grading_gives_the_same_grades(work, graded, tmp_path):
    for name in ("student00", "student01"):
        shutil.copytree(work / name, tmp_path / "class" / name)
    treebook("grade", tmp_path / "class", "--out", tmp_path / "out", "--unconfined", "--workers", 2)
    confined = [row for row in rows(graded / "exercises.csv") if row["student"] < "student02"]
    assert rows(tmp_path / "out" / "exercises.csv") == confined


def test_a_cluster_that_loses_a_worker_gives_the_same_grades(work, graded, tmp_path):
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path / "dask"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        for nanny in cluster.workers.values():
            nanny.auto_restart = False
        out, pids = tmp_path / "out", list(client.run(os.getpid).values())
        with subprocess.Popen(
            [*COMMAND, "grade", work, "--out", out, "--scheduler", cluster.scheduler_address]
        ) as batch:
            wait_until(lambda: len(list(out.glob("results/*.json"))) >= 2)
            assert len(list(out.glob("results/*.json"))) < 12
            os.kill(pids[0], signal.SIGKILL)
    assert batch.returncode == 0 and reports(out) == reports(graded)


def test_a_canvas_download_goes_back_with_no_zero_for_missing_work(tmp_path):
    with zipfile.ZipFile(tmp_path / "submissions.zip", "w") as download:
        download.write(hand_in(tmp_path / "a.ipynb"), "oneada_LATE_0041_880021_hw1.ipynb")
        download.writestr("twobo_42_880022_hw1.ipynb", "{")
    export = [
        "Student,ID,Section,HW1 (55)",
        "    Points Possible,,,9.00",
        "Ada,0041,A,",
        "Bo,42,A,",
        "Cy,43,A,",
    ]
    (tmp_path / "export.csv").write_text("\n".join(export))
    (tmp_path / "treebook.toml").write_text('written = false\n[columns]\n06_id3 = "Not yet in the export"')
    treebook("grade", "submissions.zip", "--roster", "export.csv", cwd=tmp_path)
    grades = {
        row["student"]: (row["status"], row["score"], row["late"])
        for row in rows(tmp_path / "graded/grades.csv")
    }
    assert grades == {
        "0041": ("graded", "18", "yes"),
        "42": ("needs_review", "", "no"),
        "43": ("missing", "", ""),
    }
    (upload,) = tmp_path.glob("graded/upload/*.csv")
    assert {row["ID"]: float(row["HW1 (55)"]) for row in rows(upload) if row["ID"] and row["HW1 (55)"]} == {
        "0041": 9
    }
    assert list(tmp_path.glob("graded/upload/*.zip"))

    filled = upload.read_bytes()
    treebook("grade", "submissions.zip", cwd=tmp_path)
    assert upload.read_bytes() == filled
    (tmp_path / "treebook.toml").unlink()
    assert "--settings" in treebook("grade", "submissions.zip", cwd=tmp_path, ok=False).stderr
    assert upload.read_bytes() == filled


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["grade", "nowhere"], "nowhere"),
        (["grade", "a.ipynb", "--settings", "nowhere.toml"], "nowhere.toml"),
        (["grade", "a.ipynb", "--out", "a.ipynb"], "a.ipynb"),
        (["handout", "."], "empty"),
    ],
)
def test_a_wrong_path_gets_one_line(arguments, cause, tmp_path):
    hand_in(tmp_path / "a.ipynb")
    (line,) = treebook(*arguments, ok=False, cwd=tmp_path).stderr.splitlines()
    assert cause in line and [path.name for path in tmp_path.iterdir()] == ["a.ipynb"]


def test_without_a_sandbox_others_code_is_refused_and_the_sample_is_still_graded(tmp_path, monkeypatch):
    from treebook_grader.running import runner

    monkeypatch.setattr(runner, "_what_is_missing", lambda _: "this kernel has no Landlock")
    monkeypatch.setattr("treebook_grader.building.sample.STUDENTS_WITH_SLIPS", 2)
    monkeypatch.chdir(tmp_path)
    hand_in(tmp_path / "a.ipynb", with_cells(completed(STEM), f"open({str(tmp_path / 'ran')!r}, 'w')"))
    refused = command("grade", "a.ipynb", ok=False)
    assert "Landlock" in refused and "--unconfined" in refused
    assert not (tmp_path / "ran").exists() and not (tmp_path / "graded" / "grades.csv").exists()

    (tmp_path / "treebook.toml").write_text(f'lessons = ["{STEM}"]')
    command("grade", "--sample", "--workers", 1)
    assert rows(tmp_path / "graded" / "grades.csv")[0]["score"] == "18"
    pairs = [(row["student_a"], row["student_b"]) for row in rows(tmp_path / "graded" / "similar.csv")]
    assert pairs == [("made-up-slips-1", "made-up-slips-2")]
