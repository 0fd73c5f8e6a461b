import numpy as np
import pytest

from treebook.checking.calls import Crash, Stopped

REFERENCE = """
    def g(x, times=2): return times * x
    def echo(x): return x
    def draw(rng): return rng.integers(10**9)
    def apply(function, x): return function(x)
    def secret(): return 42
    def slow():
        while True: pass
"""


def functions(*names):
    """A worker takes a borrowed name for a variable unless it is a function exercise."""
    return dict.fromkeys(names, "function")


@pytest.fixture
def borrowing(run):
    def open_borrowing(code, *names, **wanted):
        session = run(code, **functions(*names) | (wanted or functions("f")))
        session.borrow(names, run(REFERENCE))
        return session

    return open_borrowing


@pytest.mark.parametrize(
    "code",
    [
        "def f(x): return g(x)",
        "def g(x): return 0\ndef f(x): return g(x=x, times=2)",
        "def g(x): return 0\nalias = g\ndef f(x): return alias(x)",
        "def g(x): return 0\ndef f(x, how=g): return how(x)",
        "def g(x): return 0\nways = {'a': g}\ndef f(x): return ways['a'](x)",
        "def f(x): return apply(g, x)",
        "import multiprocessing\ndef f(x):\n    with multiprocessing.Pool() as pool: return pool.map(g, [x] * 9)[0]",
    ],
)
def test_a_wrong_or_missing_function_is_replaced(borrowing, code):
    session = borrowing(code, "g", "apply")
    assert session.call("f", 4) == 8
    session.restart()
    assert session.call("f", 5) == 10


def test_real_types_are_kept_both_ways(borrowing):
    session = borrowing(
        """
        def f(x):
            array, table = echo((x, load("penguins")))
            return array.dtype.name, table.equals(load("penguins"))
        """,
        "echo",
    )
    assert session.call("f", np.ones(2, "int8")) == ["int8", True]


def test_a_generator_is_advanced(borrowing):
    session = borrowing("def f(rng): return draw(rng), draw(rng=rng), rng.integers(10**9)", "draw")
    rng = np.random.default_rng(1)
    assert session.call("f", rng) == [rng.integers(10**9) for _ in range(3)]


def test_borrowing_cannot_earn_the_borrowed_exercise(borrowing):
    code = "seen = {}\ndef g(x): return seen.get(x)\ndef f(x): seen[x] = g(x); return seen[x]"
    session = borrowing(code, "g", f="function", g="function")
    assert session.call("f", 4) == 8
    assert session.call("g", 4) is None
    assert session.call("f", 4) == 8
    session.borrow([], session)
    assert session.call("f", 4) is None


def test_only_what_is_lent_can_be_called(borrowing):
    session = borrowing(
        """
        def f():
            [relay] = [cell.cell_contents._relay for cell in g.__closure__ if hasattr(cell.cell_contents, "_relay")]
            return relay(b'secret\\n[[], {"dict": [[], []]}]')
        """,
        "g",
    )
    with pytest.raises(Stopped, match="interfered"):
        session.call("f")


def test_the_lenders_error_shows_the_students_line_and_nothing_of_its_own(borrowing):
    with pytest.raises(Crash) as raised:
        borrowing("def f():\n    return g(None)", "g").call("f")
    error, message, line = raised.value.args
    assert (error, line) == ("TypeError", "return g(None)")
    assert "g" in message.split() and "NoneType" not in message and "times" not in message


def test_sleeping_between_borrowed_calls_is_still_sleeping(run_tightly):
    session = run_tightly(
        "import time\ndef f():\n    while True: g(1), time.sleep(0.02)", **functions("f", "g")
    )
    session.borrow(["g"], run_tightly(REFERENCE))
    with pytest.raises(Stopped, match="sleeping"):
        session.call("f")


def test_the_lenders_time_counts_against_the_call(run_tightly):
    lender = run_tightly(REFERENCE)
    session = run_tightly("def f(bad): return slow() if bad else g(1)", **functions("f", "g", "slow"))
    session.borrow(["slow", "g"], lender)
    with pytest.raises(Stopped, match="computing"):
        session.call("f", True)
    assert session.call("f", False) == 2


def test_a_lent_function_that_draws_without_a_seed_draws_anew_each_time(run):
    session = run("def f(): return [draw() for draw in (g, h, i) for _ in range(3)]", **functions(*"fghi"))
    lender = run(
        "import random\nimport numpy as np\n"
        "def g(): return random.random()\ndef h(): return np.random.rand()\n"
        "def i(): return np.random.default_rng().random()"
    )
    session.borrow([*"ghi"], lender)
    first = session.call("f")
    assert len(set(first)) == 9
    # Whoever borrowed before makes no difference.
    with session.until("") as again:
        again.borrow([*"ghi"], lender)
        assert again.call("f") == first
