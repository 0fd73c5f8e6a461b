import numpy as np
import pandas as pd
import pytest

from treebook import Leaf, Split
from treebook.checking.calls import Crash
from treebook.checking.drawing import Drawing, Series
from treebook.checking.plain import Opaque


def test_arguments_keep_their_types_and_are_the_workers_own(run):
    session = run("def f(*given):\n    given[0][:] = 0\n    return [type(one).__name__ for one in given]")
    array = np.ones(3)
    array.flags.writeable = False
    given = array, pd.DataFrame({"a": [1]}), pd.Series([1]), {}, Leaf(1), np.random.default_rng(0)
    assert session.call("f", *given) == ["ndarray", "DataFrame", "Series", "dict", "Leaf", "Generator"]
    assert array.tolist() == [1, 1, 1]


def test_results_come_back_plain(run):
    session = run("""
        class Anything:
            def __eq__(self, other): return True
        def f(): return Split("a", {np.int64(1): Leaf(np.str_("é"))}, None), {(1, 2): np.arange(2)}, Anything()
    """)
    assert session.call("f") == [Split("a", {1: Leaf("é")}, None), {(1, 2): [0, 1]}, Opaque("Anything")]


def test_large_arguments_and_results_pass(run):
    assert run("def f(x): return x").call("f", np.arange(300_000)) == list(range(300_000))


def test_a_plot_comes_back_as_a_drawing(run):
    session = run("def f(ax, x):\n    plt.plot(x, x)\n    plt.xlabel('p')\n    plt.show()", f="plot")
    assert session.call("f", [0, 1]) == Drawing([Series([0, 1], [0, 1], "line")], "p", "")


@pytest.mark.parametrize(
    ("line", "error", "message"),
    [
        ("return 1 / 0", "ZeroDivisionError", "division by zero"),
        ("return f()", "RecursionError", "maximum recursion depth exceeded"),
        ("exit()", "SystemExit", ""),
        ("raise ValueError(object())", "ValueError", "<object object at 0x...>"),
        ("raise ValueError(np.__file__, os.getcwd())", "ValueError", "('__init__.py', '.')"),
        (
            "open('/content/mine.csv')",
            "FileNotFoundError",
            "[Errno 2] No such file or directory: '/content/mine.csv'",
        ),
    ],
)
def test_a_crash_names_the_error_and_the_line_but_not_the_machine(run, line, error, message):
    with pytest.raises(Crash) as raised:
        run(f"import os\ndef f():\n    {line}").call("f")
    assert (raised.value.error, raised.value.message, raised.value.line) == (error, message, line)


def test_restart_forgets_earlier_calls_and_their_files(run):
    session = run(
        "import os\nseen = []\ndef f(name):\n    seen.append(open(name, 'w'))\n    return len(seen), os.listdir()"
    )
    assert [session.call("f", "a"), session.call("f", "a")] == [[1, ["a"]], [2, ["a"]]]
    session.restart()
    assert session.call("f", "b") == [1, ["b"]]


def test_unseeded_randomness_repeats_between_runs_but_not_between_calls(run):
    code = """
        import random
        def f():
            return [random.random(), random.Random().random(), np.random.rand(), np.random.RandomState().rand(),
                    np.random.default_rng().random(), hash("text")]
    """

    def draws():
        session = run(code)
        before = [session.call("f"), session.call("f")]
        session.restart()
        return [*before, session.call("f")]

    first = draws()
    assert first == draws()
    assert len({number for call in first for number in call[:-1]}) == 15


def test_a_seed_means_what_it_usually_does(run):
    assert (
        run("def f(): return np.random.default_rng(7).random()").call("f")
        == np.random.default_rng(7).random()
    )


@pytest.mark.parametrize(
    "pool", ["ThreadPoolExecutor", "ProcessPoolExecutor", "Pool", "get_context('spawn').Pool"]
)
def test_pools_work(run, pool):
    session = run(f"""
        from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
        from multiprocessing import Pool, get_context
        def double(x): return 2 * x
        kept = {pool}()
        list(kept.map(double, [1]))
        def f(items):
            with {pool}() as pool:
                return list(pool.map(double, kept.map(double, items)))
    """)
    assert [session.call("f", [1, 2]), session.call("f", [3])] == [[4, 8], [12]]


def test_forked_children_draw_differently(run):
    session = run("""
        import multiprocessing
        def f():
            queue = multiprocessing.Queue()
            for _ in range(3):
                multiprocessing.Process(target=lambda: queue.put(np.random.default_rng().random())).start()
            return {queue.get() for _ in range(3)}
    """)
    assert len(session.call("f")) == 3
