import pytest

from treebook.checking.calls import Crash

STUB = 'def f(x):\n    """Twice x."""\n    raise NotImplementedError'
RIGHT = "def f(x):\n    return 2 * x"
WRONG = "def f(x):\n    return x"

DOUBLING = {
    "stub below": [RIGHT, STUB],
    "stub above": [STUB, RIGHT],
    "second try": [WRONG, RIGHT],
    "leftover raise": [RIGHT + "\n    raise NotImplementedError"],
    "lambda": [STUB, "f = lambda x: 2 * x"],
    "alias": ["def double(x): return 2 * x", "f = double", STUB],
    "decorated later": [RIGHT, "import functools\nf = functools.cache(f)"],
    "partial of a helper": ["from functools import partial\ndef g(a, x): return a * x\nf = partial(g, 2)"],
    "name reused": [RIGHT, "f = f(3)"],
    "name reused, then called": [RIGHT, "f = f(3)", "f(4)"],
    "name as loop variable": [RIGHT, "for f in (abs, lambda x: x): f(1)"],
    "name deleted": [RIGHT, "del f"],
    "name lost to except": [RIGHT, "try: 1 / 0\nexcept Exception as f: pass"],
    "import to compare": [RIGHT, "from math import sqrt as f"],
    "assigned to compare": [RIGHT, "import math\nf = math.sqrt"],
    "builtin shadowed below": ["def f(x): return sum([x, x])", "sum = 0"],
    "builtin shadowed above": ["sum = 0", "def f(x): return sum([x, x])"],
    "builtin's name meant as data": ["max = 2", "def f(x): return max * x"],
    "helper reused": ["def g(x): return 2 * x", "def f(x): return g(x)", "g = g(1)"],
    "helper below": ["def f(x): return g(x)", "f(1)", "def g(x): return 2 * x"],
    "decorator below": ["@twice\ndef f(x): return x", "def twice(g): return lambda x: 2 * g(x)"],
    "imports deleted": ["def f(x: Missing) -> Gone: return np.sum([x, x]) + len(Leaf('').label)"],
    "under main": ["if __name__ == '__main__':\n    def f(x): return 2 * x"],
    "under ready": [STUB, "if ready('g'):\n    two = 2\n    1 / 0\n    def f(x): return two * x"],
    "helper under ready": ["if ready('g'):\n    def g(x): return 2 * x", "def f(x): return g(x)"],
    "under try": [STUB, "try:\n    def f(x): return 2 * x\nexcept Exception: pass"],
    "timed cell": ["# mine\n%%time\n" + RIGHT],
    "captured cell": ["%%capture out\n!ls\n" + RIGHT],
    "timed line": ["%time two = 2\n" + "def f(x): return two * x"],
    "exported magic": [f"get_ipython().run_cell_magic('time', '', {RIGHT!r})"],
    "written to a file": [f"%%writefile mine.py\n{RIGHT}", "from mine import f"],
    "indented cell": ["\n  two = 2\n  def f(x):\n      return two * x"],
    "windows line ends": [RIGHT.replace("\n", "\r\n")],
    "future import": ["from __future__ import annotations\n" + RIGHT],
    "overwrites itself": ["def f(x):\n    global f\n    f = 2 * x\n    return f"],
}


@pytest.mark.parametrize("cells", DOUBLING.values(), ids=DOUBLING)
def test_the_right_function_is_found(run, cells):
    session = run(*cells)
    assert session.answers["f"].state == "found"
    assert [session.call("f", 4), session.call("f", 5)] == [8, 10]
    assert session.problems == []


@pytest.mark.parametrize(
    "noise",
    [
        "!pip install nothing-at-all",
        "%pip install nothing-at-all\n%matplotlib inline\n%load_ext autoreload\n%reset -f",
        "pip install nothing-at-all",
        "files = !ls\nlen?",
        "%%bash\nwhile true; do :; done",
        "%timeit while True: pass",
        "name = input('Name?')\nage = int(input())\nprint(age)",
        "while input() != 'q': pass",
        "exit()",
        "import sys; sys.exit(3)",
        "breakpoint()\nimport pdb; pdb.set_trace()",
        "display(get_ipython())",
        "import matplotlib.pyplot as plt\nplt.plot([1]); plt.pause(1000); plt.show()",
        "plt.title('$x^2$'); plt.tight_layout(); plt.savefig('mine.png')",
        "import sys; print('é', file=sys.stderr, flush=True); sys.stdout.isatty()",
        "import ipywidgets; ipywidgets.interact(lambda n: n, n=(1, 3))",
        "from google.colab import drive\ndrive.mount('/content/drive')",
        "import otter\ngrader = otter.Notebook()\ngrader.check('q1')",
        "import asyncio\nawait asyncio.sleep(0)",
        "for _ in range(2000): print('x' * 10_000)",
        "import sys; sys.stdout.close(); sys.stdout = None",
        "import sys; sys.setrecursionlimit(40)",
        "import os; os.fork()",
        "from treebook import *\ncheck('nothing'); hint('nothing')\nif ready('f'): 1 / 0",
    ],
)
def test_notebook_habits_cost_nothing(run, noise):
    session = run(noise, "def f(x):\n    print(x)\n    return 2 * x", noise)
    assert session.call("f", 4) == 8
    assert session.problems == []


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("import not_installed", "ModuleNotFoundError"),
        ("def g(x)\n    return x", "SyntaxError"),
        ("y = (1 +", "SyntaxError"),
        ("y = 'open", "SyntaxError"),
        ("  y = 1", "IndentationError"),
        ("return 1", "SyntaxError"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
    ],
)
def test_a_bad_line_loses_only_itself(run, bad, cause):
    session = run(
        f'text = """\nat the margin\n"""\ntwo = 2\n{bad}\ndef f(x):\n    return two * x * bool(text)'
    )
    assert session.call("f", 4) == 8
    [problem] = session.problems
    assert (problem.where, problem.line) == ("cell 1", bad.strip().partition("\n")[0])
    assert problem.cause.partition(":")[0] == cause


def test_one_missing_package_does_not_lose_the_others_on_its_line(run):
    assert run("import not_installed, cmath", "def f(): return cmath.pi").call("f") == pytest.approx(3.14159)


@pytest.mark.parametrize(
    ("cells", "state"),
    [
        ([], "absent"),
        ([STUB], "not_attempted"),
        ([STUB, "f(1)", "f = f(1)"], "not_attempted"),
        ([STUB, "f = 0.5"], "not_attempted"),
        ([STUB, "import functools\nf = functools.cache(f)"], "not_attempted"),
        (["def f(x): pass"], "not_attempted"),
        (["f = 0.5"], "broken"),
        (["def f(x)\n    return x", STUB], "broken"),
        (["def f(x)\n    return x", "from math import sqrt as f"], "broken"),
        ([RIGHT, "def f(x)\n    return x"], "found"),
    ],
)
def test_states_of_a_function(run, cells, state):
    session = run(*cells)
    assert session.answers["f"].state == state
    assert (session.answers["f"].problem is not None) == (state == "broken")
    assert state != "not_attempted" or session.problems == []


@pytest.mark.parametrize(
    ("cells", "kind", "state", "value"),
    [
        (["h = ..."], "number", "not_attempted", None),
        (["h = None", "h = round(h, 2)"], "number", "not_attempted", None),
        (["h = 1", "h = ..."], "number", "found", 1),
        (["h = 1", "h = 2", "h = 1"], "number", "found", 1),
        (["h = 1", "h = [1, 2]"], "number", "found", 1),
        (["h = 1", "for h in range(9): pass"], "number", "found", 1),
        (["h = 0\nfor p in (1, 2): h += p"], "number", "found", 3),
        (["h = ...", "h = '0.88'"], "number", "found", "0.88"),
        (["sum = 4", "a = sum([1, 2])", "h = a + sum"], "number", "found", 7),
        (["h = np.log2(8)"], "number", "found", 3),
        (["h = 0.5 bits", "h = ..."], "number", "broken", None),
        (["a = 1\nh = a + b", "a = 5\nb = 2"], "number", "found", 3),
        (["h = g(1)", "h = 7", "def g(x): return x"], "number", "found", 7),
        (["a = 1", "if ready('f'):\n    a = 2\n    h = a"], "number", "found", 2),
        (["h = {'a': ..., 'b': None}"], "table", "not_attempted", None),
        (["h = {'a': 1, 'b': ...}", "h = {'a': ..., 'b': ...}"], "table", "found", {"a": 1, "b": ...}),
        (["h = {'a': ...}", "h['a'] = 2", "h = {'a': ...}"], "table", "found", {"a": 2}),
        (["h = {'a': ...}", "h['a'] = 1 / 0"], "table", "broken", None),
        (["h = {\n'a': 1\n'b': 2,\n}"], "table", "found", {"a": 1, "b": 2}),
        (["h = pd.Series({'a': 1})"], "table", "found", {"a": 1}),
        (["h = 'b'", "h = 3"], "choice", "found", "b"),
        (["h = list(range(10**5))"], "number", "broken", None),
        (["h = [1]; h.append(h)"], "number", "broken", None),
    ],
)
def test_values(run, cells, kind, state, value):
    answer = run(*cells, h=kind).answers["h"]
    assert (answer.state, answer.value) == (state, value)


@pytest.mark.parametrize("cells", [[RIGHT, STUB, "h = f(2)"], [STUB, "h = f(2)", RIGHT]])
def test_other_cells_see_the_answer_and_not_its_stub(run, cells):
    assert run(*cells, f="function", h="number").answers["h"].value == 4


def test_only_the_first_cause_is_reported(run):
    session = run("import gone", "a = gone.x", "h = a", "def f(): return a", "f()", f="function", h="number")
    [first] = session.problems
    assert (first.where, first.line) == ("cell 1", "import gone") and "'gone'" in first.cause
    assert session.answers["h"].problem == first
    with pytest.raises(Crash, match=r"cell 1.*ModuleNotFoundError"):
        session.call("f")


def test_source_and_uses_follow_the_students_helpers(run):
    helper, answer = (
        "def g(x):\n    return missing(x) + scale",
        "def f(x):\n    local = [i for i in x]\n    return g(local)",
    )
    found = run(f"scale = 2\n{helper}\ndef unused(): return other", answer).answers["f"]
    assert found.source == f"{answer}\n\n\n{helper}"
    assert found.uses == {"g", "missing", "scale"}


@pytest.mark.parametrize(
    ("code", "libraries"),
    [
        ("import scipy.stats\ndef f(p): return scipy.stats.entropy(p)", ("scipy.stats.entropy",)),
        ("from scipy import stats as s\nt = s\ndef f(p): return t.entropy(p)", ("scipy.stats.entropy",)),
        (
            "from scipy.stats import *\ng = lambda p: entropy(p)\ndef f(p): return g(p)",
            ("scipy.stats.entropy",),
        ),
        ("from scipy.stats import entropy as f", ("scipy.stats.entropy",)),
        ("from scipy.special import entr\ndef f(p): return entr(p)", ("scipy.special.entr",)),
        ("def f(p):\n    import scipy.stats as s\n    return s.entropy(p)", ("scipy.stats.entropy",)),
        ("from scipy.stats import entropy\ndef f(p):\n    entropy = 1\n    return entropy", ()),
    ],
)
def test_libraries_are_named_however_they_were_imported(run, code, libraries):
    assert run(code).answers["f"].libraries == libraries


def test_scikit_learn_works_and_is_named(run):
    session = run("""
        from sklearn.ensemble import RandomForestClassifier as Forest
        from sklearn.model_selection import cross_val_score
        from sklearn.cluster import KMeans
        KMeans(1).fit([[0], [1]])
        def f():
            return cross_val_score(Forest(5, n_jobs=-1), [[0], [1]] * 20, [0, 1] * 20, cv=2, n_jobs=-1)
    """)
    assert session.problems == []
    assert session.call("f") == [1, 1]
    assert "sklearn.ensemble.RandomForestClassifier" in session.answers["f"].libraries


@pytest.mark.parametrize(
    ("own", "value"),
    [
        ("h = {'a': 1}", {"a": 1}),
        ("h = {'a': total}", {"a": 3}),
        ("h = {'a': eval('total')}", {"a": 3}),
        ("h = {'a': total 'b': 1}", {"a": 3, "b": 1}),
        ("del total\nh = {'a': 1}", {"a": 1}),
    ],
)
def test_the_given_data_is_there_for_whatever_may_use_it(sandbox, own, value):
    cells = [("given", "data = list(range(3))\ntotal = sum(data)", "given"), ("own", own)]
    with sandbox.open(cells, {"h": "table"}) as session:
        assert session.answers["h"].value == value
        assert not [each for each in session.problems if "NameError" in each.cause]


def test_a_statement_too_deep_to_analyse_loses_only_itself(run):
    session = run(f"{RIGHT}\nh = " + "+".join(["f(1)"] * 4000), f="function", h="number")
    assert session.call("f", 4) == 8
