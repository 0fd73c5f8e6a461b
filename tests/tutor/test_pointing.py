"""The search for a faulty line, as `check` runs it."""

import ast
import random
import sys
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pytest

from course_cases import LESSONS, key, styles
from treebook import check, ready
from treebook.checking.calls import Crash
from treebook.tutor.edits import KINDS, small_edits
from treebook.tutor.examination import bounded
from treebook.tutor.program import Program
from typed_cells import checked, displayed, notebook, typed

LOOP = """def entropy(probabilities):
    bits = 0
    for p in probabilities:
        if p > 0:
            bits -= p * np.log2(p)
    return bits"""


def line_found(source, name="entropy", stem="01_entropy"):
    return typed(stem, name, source).advice.line


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("p * np", "p + np"),
        ("p > 0", "p >= 0"),
        ("bits -=", "bits +="),
        ("bits -= ", "bits = -"),
        ("bits = 0", "bits = 1"),
        ("return bits", "return p"),
        ("return bits", "print(bits)"),
        ("    return", "        return"),
        ("log2(p)", "log2(q)"),
        ("in probabilities", "in probabilities[1:]"),
    ],
)
def test_the_line_of_a_slip_is_shown_and_the_mended_line_is_not(old, new):
    source = LOOP.replace(old, new)
    [(right, wrong)] = [
        pair for pair in zip(LOOP.split("\n"), source.split("\n"), strict=True) if len({*pair}) > 1
    ]
    panel = displayed(check, "entropy", names=notebook("01_entropy", source))
    assert f"```python\n{wrong.strip()}\n```" in panel.advice
    assert right.strip() == wrong.strip() or right.strip() not in repr(panel)


def test_two_slips_give_two_lines():
    source = LOOP.replace("log2(p)", "log2(q)").replace("bits = 0", "bits = 1")
    advice = displayed(check, "entropy", names=notebook("01_entropy", source)).advice
    assert "\nbits = 1\n" in advice and "\nbits -= p * np.log2(q)\n" in advice


@pytest.mark.parametrize(
    "helper",
    [
        "def term(p):\n    return p * np.log2(p)",
        "term = lambda p: p * np.log2(p)",
        "import functools\n@functools.cache\ndef term(p):\n    return p * np.log2(p)",
        "class Term:\n    def of(self, p):\n        return p * np.log2(p)\ndef term(p):\n    return Term().of(p)",
    ],
)
def test_a_slip_in_the_students_own_helper_is_found_there(helper):
    source = f"{helper.replace('p * np', 'p + np')}\n{LOOP.replace('p * np.log2(p)', 'term(p)')}"
    assert line_found(source).endswith("p + np.log2(p)")


def test_an_earlier_exercise_is_blamed_and_no_line_of_its_caller():
    result = typed("01_entropy", "label_entropy", LOOP.replace("-=", "+="))
    assert "`entropy`" in result.advice.text and not result.advice.line


def test_an_edit_that_fits_the_visible_checks_by_luck_is_not_shown():
    source = """def information_content(p):
    known = {0.125: 3, 0.03: 5.058894, 0.8: 0.321928}
    return -known.get(p, 0)"""
    assert line_found(source, "information_content") == ""


def test_a_plot_gets_a_line_and_leaves_the_figures_as_they_were():
    source = key("01_entropy").sources["plot_coin_entropy"].replace("1 - p", "1 + p")
    figures = [plt.figure(), plt.figure()]
    plt.figure(figures[0])
    before = plt.get_fignums()
    assert "1 + p" in line_found(source, "plot_coin_entropy")
    assert (plt.get_fignums(), plt.gcf(), figures[0].axes) == (before, figures[0], [])
    plt.close("all")


def test_the_search_leaves_variables_generators_modules_and_files_alone(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    source = """import random
calls, log, own = 0, [], np.random.default_rng(1)
class Count:
    made = 0
def entropy(probabilities):
    global calls
    calls += 1
    Count.made += 1
    log.append(own.random() + random.random() + np.random.random())
    np.random.shuffle(probabilities)
    print(calls, file=open("log.txt", "a"))
    try:
        np.savetxt("shares.txt", probabilities)
    except OSError:
        pass
    return sum(p * np.log2(p) for p in probabilities if p > 0)"""

    def state_after(searches):
        random.seed(5), np.random.seed(5)
        names = notebook("01_entropy", source)
        with warnings.catch_warnings(action="ignore"):
            line = (
                checked("entropy", names).advice.line
                if searches
                else displayed(ready, "entropy", names=names)
            )
        files = {path.name: path.read_text() for path in tmp_path.iterdir()}
        [path.unlink() for path in tmp_path.iterdir()]
        draws = names["own"].random(), random.random(), np.random.random()
        return line, (names["calls"], names["Count"].made, names["log"], draws, files)

    (line, searched), (_, unsearched) = state_after(True), state_after(False)
    assert line.startswith("return sum") and searched == unsearched and searched[0] == 4
    assert not capsys.readouterr().out


@pytest.mark.parametrize(
    "body",
    [
        "while True: pass",
        "while True:\n        try:\n            while True: pass\n        except: pass",
        "return f(n) + f(n)",
        "return n ** n ** n",
        "while True: n *= n",
        "return pow(n, 10 ** 5 * n)",
        "return 1 << 10 ** 12",
        "return math.factorial(n * 10000)",
        "return sum(range(n ** n))",
        "return [[0] * 10 ** 5] * 10 ** 5",
        "return np.ones((n ** 5, n ** 5))",
        "return np.eye(n ** 5)",
        "return np.ones(np.array([n] * 9))",
        "return np.arange(n ** 5)[:, None] == np.arange(n ** 5)",
        "return np.outer(np.ones(n ** 5), np.ones(n ** 5))",
        "return np.arange(0, 1, 1e-11)",
        "return np.bincount([n ** n])",
        "import itertools\n    return list(itertools.permutations(range(n * n)))",
        "text = 'ab'\n    while True: text += text",
        "items = [1]\n    while True: items.extend(items)",
        "pair = (1, 1)\n    while True: pair = (pair, pair); hash(pair)",
        "import time\n    while True: time.sleep(100)",
        "return input()",
        "return endless()",
    ],
)
def test_no_trial_can_run_on_or_fill_the_memory(body):
    names = notebook("01_entropy", f"def f(n):\n    {body}")
    exec("def endless():\n    while True: pass", elsewhere := {"__name__": "helpers"})
    names["endless"] = elsewhere["endless"]
    tracer = sys.gettrace()
    with Program(names["f"]) as program, pytest.raises(Crash) as stop:
        bounded(program, work=20_000)(10)
    assert stop.value.error in ("Unfinished", "OverflowError", "RuntimeError", "RecursionError")
    assert sys.gettrace() is tracer


def test_a_search_stops_when_its_time_is_up(monkeypatch):
    monkeypatch.setattr("treebook.notebook.commands.SECONDS", 1e-9)
    assert line_found(LOOP.replace("-=", "+=")) == ""


def test_guards_change_no_right_answer():
    for lesson in LESSONS[1:8]:
        names = notebook(lesson.stem, styles(lesson)[-1].read_text())
        for exercise in (each for each in lesson.exercises.values() if each.kind.name == "function"):
            with Program(names[exercise.name]) as program:
                exercise.checks[0](bounded(program, work=1e7))
            assert program.is_contained


def test_edits_are_of_known_kinds_and_leave_the_function_as_it_was():
    function = ast.parse(key("07_adaboost").sources["adaboost"]).body[0]
    before, edits = ast.dump(function), small_edits(function)
    assert {edit.kind for edit in edits} <= KINDS.keys()
    assert {ast.dump(edit.apply(function)) for edit in edits} - {before} and ast.dump(function) == before
