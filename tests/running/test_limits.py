import os
import signal

import psutil
import pytest

from treebook.checking.calls import Crash, Stopped
from treebook_grader.limits import Limits
from treebook_grader.running.cell_records import OverBudget
from treebook_grader.running.runner import Runner, can_sandbox

IMPORTS = "import ctypes, itertools, os, signal, threading, time"
ACCIDENTS = {
    "python loop": ("while True: pass", "TimeLimit", "0.3 s"),
    "c loop": ("sum(itertools.repeat(1))", "TimeLimit", "0.3 s"),
    "loop in a child": ("os.wait() if os.fork() else sum(itertools.repeat(1))", "TimeLimit", "computing"),
    "sleep": ("time.sleep(1000)", "TimeLimit", "0.5 s"),
    "huge allocation": ("np.ones(10**10)", "MemoryError", "200 MB"),
    "exit": ("os._exit(0)", "Crash", "quit"),
    "exit, leaving a child": ("os._exit(0) if os.fork() else time.sleep(1000)", "Crash", "quit"),
    "killing itself": ("os.kill(os.getpid(), 9)", "Crash", "quit"),
    "segfault": ("ctypes.string_at(0)", "Crash", "segmentation fault"),
    "processes": ("[os.fork() or time.sleep(1000) for _ in range(7)], time.sleep(0.3)", "ProcessLimit", "6"),
    "files": (
        "[open(f'{n}', 'w').write('x' * 10**6) for n in range(3)], time.sleep(0.3)",
        "DiskLimit",
        "2 MB",
    ),
}


@pytest.mark.parametrize(("code", "error", "cause"), ACCIDENTS.values(), ids=ACCIDENTS)
def test_an_accident_in_a_call_loses_only_that_call(run_tightly, code, error, cause):
    session = run_tightly(IMPORTS, f"def f(bad):\n    if bad:\n        {code}\n    return 1")
    with pytest.raises(Stopped) as raised:
        session.call("f", True)
    assert raised.value.error == error
    assert cause in raised.value.message
    assert session.call("f", False) == 1


@pytest.mark.parametrize("name", ["c loop", "huge allocation", "exit", "segfault", "processes"])
def test_an_accident_in_a_cell_loses_only_that_statement(run_tightly, name):
    code, error, cause = ACCIDENTS[name]
    session = run_tightly(IMPORTS, f"a = 1\nh = {code}\ndef f(): return a", f="function", h="number")
    [problem] = session.problems
    assert (problem.where, problem.line) == ("cell 2", f"h = {code}")
    assert problem.cause.startswith(error)
    assert cause in problem.cause
    assert session.answers["h"].problem == problem
    assert session.call("f") == 1


def test_files_are_blamed_on_the_statement_that_wrote_them(run_tightly):
    line = "for n in 'abc': open(n, 'w').write('x' * 10**6)"
    session = run_tightly(line, "def f(): return 1")
    assert [problem.line for problem in session.problems] == [line]
    assert session.call("f") == 1


def test_memory_that_was_filled_bit_by_bit_is_freed_for_the_rest(run_tightly):
    session = run_tightly(
        "kept = []\nwhile True: kept.append(np.empty(10**6))", "def f(): return np.ones(10**6).sum()"
    )
    assert session.call("f") == 10**6
    assert session.problems[0].cause.startswith("MemoryError")


@pytest.mark.skipif(not can_sandbox(), reason="it needs the sandbox")
def test_the_memory_limit_is_for_all_of_a_workers_processes_together():
    code = (
        "import multiprocessing, time\n"
        "def hold(_):\n    held = b'x' * 80 * 2**20\n    time.sleep(1)\n"
        "def f(count): return multiprocessing.Pool(count).map(hold, range(count), 1)"
    )
    with Runner(Limits(memory_mb=200)) as runner, runner.open([("cell", code)], {"f": "function"}) as session:
        assert session.call("f", 2) == [None, None]
        with pytest.raises(Stopped, match="MemoryError"):
            session.call("f", 4)


def test_a_call_is_not_blamed_for_what_earlier_ones_kept(run_tightly):
    session = run_tightly("kept = []\ndef f(): kept.append(np.empty(10**7)); return 1")
    assert [session.call("f") for _ in range(4)] == [1] * 4


def test_an_endless_function_is_waited_for_once_however_many_cells_try_it(run_tightly):
    session = run_tightly(
        "def f():\n    while True: pass", *["print(f())"] * 40, "h = 1", f="function", h="number"
    )
    assert session.answers["h"].value == 1
    assert [problem.where for problem in session.problems] == ["cell 2"]


def test_one_file_cannot_pass_the_limit(run_tightly):
    with pytest.raises(Crash, match=r"File too large|2 MB"):
        run_tightly("def f(): open('big', 'w').write('x' * 10**7)").call("f")


def test_a_result_has_a_size_limit(run_tightly):
    session = run_tightly("def f(n): return 'x' * n")
    with pytest.raises(Stopped, match="1 MB"):
        session.call("f", 2**21)
    assert session.call("f", 1) == "x"


def test_the_whole_submission_has_a_budget(run_tightly):
    session = run_tightly("def f():\n    while True: pass")
    session._budget.seconds = 0.2
    for _ in range(2):
        with pytest.raises(OverBudget):
            session.call("f")


def test_time_spent_waiting_for_a_processor_is_free(run_tightly):
    """The worker gets a sliver of one busy processor, so it takes longer than either limit."""
    session = run_tightly("""
        import os, time
        def pid(): return os.getpid()
        def f():
            began = time.monotonic()
            while time.monotonic() < began + 1: pass
            return 1
    """, f="function", pid="function")  # fmt: skip
    worker, processor = session.call("pid"), {min(os.sched_getaffinity(0))}
    # They all share the one processor.
    rivals = [psutil.Popen(["sh", "-c", "while :; do :; done"], start_new_session=True) for _ in range(7)]
    try:
        for pid in [worker, *(rival.pid for rival in rivals)]:
            os.sched_setaffinity(pid, processor)
        assert session.call("f") == 1
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


@pytest.mark.parametrize(
    "sent", [b"\xff" * 20, b"\0" * 7 + b"\1\5[", b"\0" * 7 + b"\2\6[]", b"\0" * 7 + b"\1\7g", b"\0" * 9]
)
def test_nonsense_on_the_line_loses_only_that_call(run_tightly, sent):
    session = run_tightly("""
        import contextlib, os
        def f(data):
            for descriptor in range(3, 20):
                with contextlib.suppress(OSError): os.write(descriptor, data)
            return 1
    """)
    with pytest.raises(Stopped):
        session.call("f", sent)
    assert session.call("f", b"") == 1


def test_a_worker_that_stops_reading_cannot_block_the_grader(run_tightly):
    session = run_tightly("import os\ndef f(x): return os.getpid()")
    suspended = session.call("f", 0)
    os.kill(suspended, signal.SIGSTOP)
    assert session.call("f", bytes(10**7)) != suspended


def test_unconfined_workers_need_no_fork_and_keep_the_limits(run_unconfined, monkeypatch):
    monkeypatch.delattr(os, "fork")
    session = run_unconfined("""
        !pip install nothing-at-all
        import multiprocessing, os
        def f(bad):
            print("noise", input())
            while bad: pass
            with multiprocessing.Pool() as pool:
                return pool.map(abs, [-1]), os.getpid(), os.getppid(), np.random.rand()
    """)
    result, worker, parent, _ = session.call("f", False)
    assert (result, parent, session.problems) == ([1], os.getpid(), [])
    with pytest.raises(Stopped, match="computing"):
        session.call("f", True)
    assert not psutil.pid_exists(worker)
    assert session.call("f", False)[0] == [1]
