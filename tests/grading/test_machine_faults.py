"""What goes wrong on the grader's side is never kept as a student's grade."""

import json
import shutil
import sys
import tempfile
from contextlib import ExitStack

import pytest

from classroom import cells_in, command, short_of_full_marks, with_cells
from course_cases import COURSE
from own_lessons import SQUARED, STEM, own_course, worked
from treebook_grader.batch import cluster, fingerprints
from treebook_grader.batch.jobs import Grader, Job
from treebook_grader.errors import UserError
from treebook_grader.results import ExerciseResult, LessonResult
from treebook_grader.running import scratch
from treebook_grader.running.launching import CannotStart
from treebook_grader.work import Work

JOB = Job("", Work("00_start", ()))
GRADED = LessonResult("00_start", "graded", exercises=(ExerciseResult("a", 1, 1),))


@pytest.fixture
def do(monkeypatch):
    """Does a job on which the judge has these outcomes in turn. One that is a function is given the runner."""

    def do(*outcomes):
        waiting = list(outcomes)

        def judge(work, runner, course):
            if isinstance(outcome := waiting.pop(0), Exception):
                raise outcome
            return outcome(runner) if callable(outcome) else outcome

        monkeypatch.setattr("treebook_grader.grading.notebook.grade_work", judge)
        with Grader(COURSE, "none") as grader:
            return grader.do(JOB)

    return do


def test_a_result_in_doubt_is_not_kept(do):
    doubted = LessonResult(
        "00_start", "needs_review", exercises=(ExerciseResult("a", 0, 1, doubt="No seaborn."),)
    )
    assert (do(GRADED).lasting, do(doubted).lasting) == (True, False)


def test_a_fault_is_tried_again_and_then_left_for_the_next_run(do):
    assert do(CannotStart("killed"), GRADED).result.status == "graded"
    done = do(CannotStart("killed"), CannotStart("killed"))
    assert (done.result.status, done.lasting) == ("needs_review", False)


def test_a_disk_that_fills_under_a_worker_gives_no_grade(do, monkeypatch):
    def on_a_full_disk(runner):
        process = runner.launcher.start([])
        with monkeypatch.context() as patch:
            patch.setattr(scratch, "has_room", lambda _: False)
            process.end(True)
        process.line.close()
        return GRADED

    assert do(on_a_full_disk, GRADED).lasting
    done = do(on_a_full_disk, on_a_full_disk)
    assert not (done.lasting or done.result.exercises) and "disk" in done.result.reason


def test_a_disk_that_stays_full_stops_the_run_with_a_plain_message(do, monkeypatch):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: open("/dev/full", "wb"))  # noqa: PTH123, SIM115
    with pytest.raises(UserError, match=f"{tempfile.gettempdir()}.*TMPDIR"):
        do(GRADED)


def test_installing_or_upgrading_a_library_changes_the_fingerprint(tmp_path, monkeypatch):
    site = tmp_path / "site-packages"
    site.mkdir()
    monkeypatch.setattr(sys, "path", [*sys.path, str(site)])
    fingerprint = fingerprints._libraries.__wrapped__
    without = fingerprint()
    (site / "__pycache__").mkdir()
    assert fingerprint() == without
    (site / "tools-1.0.dist-info").mkdir()
    installed = fingerprint()
    (site / "tools-1.0.dist-info").rename(site / "tools-1.1.dist-info")
    assert len({without, installed, fingerprint()}) == 3


def job_of(name, notebook):
    return Job(name, Work(STEM, tuple(cells_in(notebook))))


def test_the_sandbox_hides_an_instructors_lessons_even_among_the_libraries(tmp_path, monkeypatch):
    site = tmp_path / "site-packages"
    course = own_course(site / "teaching", "seed = 0")
    command("handout", tmp_path / "out", cwd=course.root)
    (site / "teaching" / "syllabus.txt").touch()
    monkeypatch.setenv("PYTHONPATH", str(site))
    paths = [
        course.own[STEM] / "answers.py",
        *course.root.glob("handed-out/*/*"),
        course.root / "syllabus.txt",
    ]
    notebook = with_cells(worked(course), *(f"open({str(path)!r})" for path in paths))
    with Grader(course) as grader:
        result = grader.do(job_of("", notebook)).result
        assert {course.root / "lessons", course.root / "handed-out"} <= set(grader.start()._private)
    assert not short_of_full_marks(result)
    assert json.dumps(result.problems).count("PermissionError") == 2


def test_a_cluster_is_sent_the_lessons_and_says_when_its_last_worker_has_left(tmp_path, monkeypatch, capsys):
    from distributed import LocalCluster

    course = own_course(tmp_path / "teaching")
    right, wrong = job_of("right", worked(course)), job_of("wrong", worked(course, predict=SQUARED))
    monkeypatch.setattr(cluster, "JOBS_UNDER_WAY", 1)

    def jobs():
        cluster.code_fingerprint(course[STEM])
        # As on a machine that shares no disk with this one.
        shutil.rmtree(course.root)
        yield from (right, wrong)
        for worker in workers.workers.values():
            for _, cleanup in cluster._graders(worker).values():
                cleanup.close()
        workers.scale(0)
        workers.sync(workers._correct_state)
        monkeypatch.setattr(cluster, "WAIT_SECONDS", 0)
        yield right

    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path / "dask"}
    with LocalCluster(
        n_workers=1, threads_per_worker=1, processes=False, protocol="tcp", **options
    ) as workers:
        finishing = cluster.do_on_cluster(jobs(), Grader(course), workers.scheduler_address)
        assert [short_of_full_marks(next(finishing).result) for _ in range(2)] == [set(), {"predict"}]
        with pytest.raises(UserError, match=r"workers.*resumes"):
            next(finishing)
    assert "last worker has left" in capsys.readouterr().err


def test_a_cluster_worker_with_other_versions_is_refused(monkeypatch):
    batch = cluster._SentBatch(Grader(COURSE))
    monkeypatch.setattr(cluster, "versions", lambda: "Python 3.13, numpy 2.1.3")
    with ExitStack() as cleanup, pytest.raises(UserError, match=r"numpy 2\.1\.3"):
        batch.grader(cleanup)
