"""Systems that this suite does not run on, each played by a stand-in."""

import multiprocessing
import os
import sys
from pathlib import Path

import psutil
import pytest

from classroom import hand_in
from course_cases import COURSE
from treebook_grader.batch.jobs import Grader
from treebook_grader.batch.local import do_locally
from treebook_grader.batch.trusted import grade_trusted
from treebook_grader.limits import Limits
from treebook_grader.running import canaries
from treebook_grader.running.runner import CannotConfine, Runner
from treebook_grader.running.sandbox.readable import readable

RHEL = """
import py_landlock
create = py_landlock.create_ruleset
def create_ruleset(attributes):
    if attributes.scoped & py_landlock.Scope.SIGNAL:
        raise py_landlock.RulesetError("EINVAL")
    return create(attributes)
py_landlock.create_ruleset, py_landlock.get_abi_version = create_ruleset, lambda: 6
"""
POOL = "import multiprocessing\ndef f():\n    with multiprocessing.Pool() as pool: return pool.map(abs, [-1])"


def test_a_kernel_that_reports_a_signal_scope_and_rejects_it(sandbox, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(RHEL)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with Runner(Limits()) as runner:
        # This includes that the grader cannot be signalled.
        runner.self_check()
        with runner.open([("cell 1", POOL)], {"f": "function"}) as session:
            assert session.call("f") == [1]


def test_the_server_holds_open_every_path_that_has_a_rule_and_a_worker_none(run):
    """On WSL 2's /mnt/c, a rule lapses once nothing has its path open."""
    server, worker, folder = run("import os\ndef f(): return os.getppid(), os.getpid(), os.getcwd()").call(
        "f"
    )

    def held(pid):
        return {link.resolve() for link in Path(f"/proc/{pid}/fd").iterdir()}

    ruled = {*readable([]), Path(folder)}
    assert ruled <= held(server)
    assert not ruled & held(worker)
    assert psutil.Process(server).ppid() == os.getpid()


def test_where_the_sandbox_does_not_hold_only_ones_own_work_is_graded(sandbox, tmp_path, monkeypatch):
    monkeypatch.setattr(canaries, "first_breach", lambda *_, **__: "it cannot read the course's kit")
    with Grader(COURSE, trusted=True) as grader:
        [grade] = grade_trusted([hand_in(tmp_path / "mine.ipynb")], grader)
    assert grade.score == grade.result.max_score
    with Grader(COURSE) as grader, pytest.raises(CannotConfine, match="course's kit"):
        grader.proven_runner()


def test_windows_gets_the_refusal_before_any_process_starts(monkeypatch):
    monkeypatch.setattr(multiprocessing, "get_context", None)
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(CannotConfine, match=r"Linux.*--unconfined"):
        next(do_locally([], Grader(COURSE), workers=2))


def test_windows_does_not_fork_for_the_sample_class(monkeypatch):
    methods, get_context = [], multiprocessing.get_context
    monkeypatch.setattr("treebook_grader.batch.local.sys", type("Windows", (), {"platform": "win32"}))
    monkeypatch.setattr(
        multiprocessing, "get_context", lambda name: methods.append(name) or get_context(name)
    )
    with Grader(COURSE, trusted=True) as grader:
        assert list(do_locally([], grader, workers=2)) == []
    assert methods == ["spawn"]
