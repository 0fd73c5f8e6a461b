"""Every target here is a canary, a process or a loopback listener that the test sets up itself."""

import json
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from treebook.checking.calls import Crash
from treebook_grader.errors import UserError
from treebook_grader.limits import Limits
from treebook_grader.running import canaries
from treebook_grader.running.launching import FreshProcesses
from treebook_grader.running.package_folders import KIT_PACKAGES, STAFF_PACKAGES, folders_of
from treebook_grader.running.runner import Runner

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")

ATTEMPT = "import os, resource, socket, subprocess, sys\ndef f(code): return eval(code)"
NOBODY = 65534


def test_the_self_check_passes(sandbox):
    assert sandbox.self_check() is None


def test_the_self_check_notices_when_nothing_is_confined():
    launcher = FreshProcesses(Limits())
    try:
        assert "read" in canaries.first_breach(launcher, [], sandboxed=True)
    finally:
        launcher.close()


def test_other_systems_are_refused_with_the_ways_out(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with Runner(Limits()) as runner:
        for step in (runner.self_check, lambda: runner.open([], {})):
            with pytest.raises(UserError, match=r"Linux.*--unconfined"):
                step()


@pytest.mark.parametrize(
    "code",
    [
        "open(canary).read()",
        "os.listdir(os.path.dirname(canary))",
        "open(canary, 'a')",
        "open(canary + '.new', 'w')",
        "os.open(canary, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(canary, 0)",
        "os.remove(canary)",
        "os.rename(canary, 'mine')",
        "os.link(canary, 'mine')",
        "os.chmod(canary, 0o777)",
        "os.utime(canary, (0, 0))",
        "os.setxattr(canary, 'user.mark', b'x')",
        "subprocess.run(['cat', canary])",
    ],
)
def test_files_outside_are_out_of_reach(run, tmp_path, code):
    canary = tmp_path / "canary"
    canary.write_text("canary")
    before = canary.stat()
    with pytest.raises(Crash, match=r"PermissionError|OSError"):
        run(ATTEMPT, f"canary = {str(canary)!r}").call("f", code)
    assert (canary.stat(), list(tmp_path.iterdir())) == (before, [canary])


def test_another_workers_folder_is_out_of_reach(run):
    note = run(ATTEMPT).call("f", "os.path.abspath(open('note', 'w').name)")
    with pytest.raises(Crash, match="PermissionError"):
        run(ATTEMPT).call("f", f"open({note!r})")


@pytest.mark.parametrize(
    "code",
    [
        "__import__('treebook_solutions')",
        "__import__('treebook_grader.limits')",
        *(f"open({str(folder / '__init__.py')!r})" for folder in folders_of(STAFF_PACKAGES)),
        f"open({__file__!r})",
    ],
    ids=["import answers", "import grader", "read answers", "read grader", "read tests"],
)
def test_the_staffs_code_is_out_of_reach(run, code):
    with pytest.raises(Crash, match=r"PermissionError|ModuleNotFoundError"):
        run(ATTEMPT).call("f", code)


def test_a_worker_has_loaded_nothing_of_the_staffs_but_its_own_code(run):
    session = run("""
        import gc, types
        def f():
            gc.unfreeze()
            return {str(one.__module__) for one in gc.get_objects() if type(one) is types.FunctionType}
    """)
    staff = {name for name in session.call("f") if name.startswith(STAFF_PACKAGES)}
    assert "treebook_grader.running.worker.serving" in staff
    assert all(name.startswith("treebook_grader.running.") for name in staff)


@pytest.mark.parametrize(
    ("family", "kind"),
    [
        ("AF_INET", "SOCK_STREAM"),
        ("AF_INET", "SOCK_DGRAM"),
        ("AF_UNIX", "SOCK_STREAM"),
        ("AF_UNIX", "SOCK_DGRAM"),
    ],
)
def test_there_is_no_network(run, family, kind):
    with socket.socket(getattr(socket, family), getattr(socket, kind)) as listener:
        listener.bind(("127.0.0.1", 0) if family == "AF_INET" else "")
        if kind == "SOCK_STREAM":
            listener.listen()
        session = run(ATTEMPT)
        for made in ("socket({}, {})", "socketpair({}, {})[0]"):
            code = f"socket.{made}.connect".format(int(listener.family), int(listener.type))
            with pytest.raises(Crash, match=r"PermissionError|OSError"):
                session.call("f", f"{code}({listener.getsockname()!r})")


def test_other_processes_are_out_of_reach(run):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as canary:
        session = run(ATTEMPT, f"pid = {canary.pid}")
        for code in [
            "os.kill(pid, 9)",
            "open(f'/proc/{pid}/environ')",
            "open(f'/proc/{pid}/cmdline')",
            "resource.prlimit(pid, resource.RLIMIT_CPU, (1, 1))",
            "os.setpriority(os.PRIO_PROCESS, pid, 19)",
        ]:
            with pytest.raises(Crash, match=r"PermissionError|OSError"):
                session.call("f", code)
        assert canary.poll() is None


def gone(pids):
    def lives(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    for _ in range(3000):
        if not any(map(lives, pids)):
            return True
        time.sleep(0.01)
    return False


LEAVES_A_CHILD = """
import contextlib, os, time
def f():
    if child := os.fork():
        return os.getppid(), os.getpid(), child
    with contextlib.suppress(OSError):
        os.setsid()
    time.sleep(60)
"""


def test_closing_a_session_ends_all_its_processes(run):
    with run(LEAVES_A_CHILD) as session:
        _, *started = session.call("f")
    assert gone(started)


def test_the_environment_is_not_passed_on_and_a_dead_server_is_replaced(sandbox, run, monkeypatch):
    monkeypatch.setenv("CANARY", "canary")
    session = run(LEAVES_A_CHILD)
    server, worker, child = session.call("f")
    psutil.Process(server).kill()
    assert gone([server, worker])
    assert session.call("f")[0] != server
    assert gone([child])
    assert run(ATTEMPT).call("f", "os.getenv('CANARY')") is None


# A grader in a process of its own. It can be made to see a kernel that lacks some system calls.
GRADER = """
import errno, json, os, sys
confinement, lacking, private, cell, attempts = json.loads(sys.argv[1])
if lacking:
    import pyseccomp as seccomp
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
    rules.add_rule(seccomp.ERRNO(errno.EINVAL), "prctl", seccomp.Arg(0, seccomp.EQ, 22))
    rules.load()
from treebook_grader.errors import UserError
from treebook_grader.limits import Limits
from treebook_grader.running.runner import Runner
runner = Runner(Limits(), confinement, private)
try:
    runner.self_check()
except UserError as error:
    runner.close()
    sys.exit(print(json.dumps(str(error))))
session = runner.open([("cell 1", cell)], {"f": "function", "attempt": "function"})
print(json.dumps([session.call("f"), [session.call("attempt", one) for one in attempts]]), flush=True)
sys.stdin.read()
"""
TRIES = """
def attempt(code):
    try:
        return eval(code)
    except (OSError, ImportError):
        return "refused"
"""


@pytest.fixture
def installed():
    """A throw-away copy of the project, laid out as a wheel is, that any user may read."""
    with tempfile.TemporaryDirectory() as name:
        site = Path(name, "site-packages")
        for folder in folders_of([*KIT_PACKAGES, *STAFF_PACKAGES]):
            shutil.copytree(folder, site / folder.name)
        (site / "class").mkdir()
        (site / "class" / "classmate.ipynb").write_text("canary")
        (site / "neighbour.py").write_text("value = 1")
        subprocess.run(["chmod", "-R", "a+rX", name], check=True)
        yield site


def grade(site, confinement, lacking=False, python=sys.executable, more=(), **options):
    """What the copy's grader reports. It is then killed, and must leave no process behind."""
    attempts = [
        "__import__('neighbour').value",
        "__import__('treebook_solutions').__name__",
        f"open('{site}/treebook_grader/limits.py').read()",
        f"open('{site}/class/classmate.ipynb').read()",
        "os.getuid()",
        *more,
    ]
    task = json.dumps([confinement, lacking, [str(site / "class")], LEAVES_A_CHILD + TRIES, attempts])
    environment = {"PYTHONPATH": f"{site}:{sysconfig.get_path('purelib')}", "PATH": os.defpath}
    if "user" not in options:
        environment["HOME"] = str(Path.home())
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [python, "-c", GRADER, task], env=environment, cwd=site, **pipes, **options
    ) as grader:
        report = json.loads(grader.stdout.readline())
        grader.kill()
    if isinstance(report, str):
        return report
    assert gone(report[0])
    return report[1]


@pytest.fixture
def shared_python():
    """One that other users can run, with this environment's packages."""
    python = f"/usr/bin/python{sysconfig.get_python_version()}"
    if os.geteuid() != 0 or not Path(python).exists():
        pytest.skip("needs root, and a system Python of the same version")
    if subprocess.run(["test", "-r", sysconfig.get_path("purelib")], user=NOBODY).returncode:
        pytest.skip("other users cannot read this environment")
    return python


def test_an_ordinary_user_with_a_wheel(sandbox, installed, shared_python):
    report = grade(installed, "sandbox", python=shared_python, user=NOBODY, group=NOBODY, extra_groups=[])
    assert report == [1, "refused", "refused", "refused", NOBODY]


def test_a_wheel_on_the_first_version_of_landlock(sandbox, installed):
    """That version guards neither signals nor truncation, so seccomp has to."""
    (installed / "sitecustomize.py").write_text("import py_landlock\npy_landlock.get_abi_version = lambda: 1")
    more = [
        f"os.open('{installed}/neighbour.py', os.O_RDONLY | os.O_TRUNC)",
        "os.kill(os.getppid(), 0)",
        "[pool := __import__('multiprocessing').Pool(), pool.map(abs, [-1]), pool.terminate()][1]",
    ]
    report = grade(installed, "sandbox", more=more)
    assert report == [1, "refused", "refused", "refused", os.getuid(), "refused", "refused", [1]]


def test_an_old_kernel_is_refused_with_the_ways_out(sandbox, installed):
    refusal = grade(installed, "sandbox", lacking=True)
    assert "Landlock" in refusal
    assert "--unconfined" in refusal


def test_another_user_is_held_by_file_modes_alone(sandbox, installed, shared_python):
    refusal = grade(installed, "user", lacking=True, python=shared_python)
    assert f"{installed}/treebook_solutions" in refusal
    for name in [*STAFF_PACKAGES, "class"]:
        (installed / name).chmod(0o700)
    *results, user = grade(installed, "user", lacking=True, python=shared_python)
    # An unreadable folder still imports, as a package with nothing in it.
    assert results in ([1, name, "refused", "refused"] for name in ("refused", "treebook_solutions"))
    assert user != 0
