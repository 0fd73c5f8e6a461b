"""A value is compared as what it is, on an instructor's own lesson, wherever it is judged."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from classroom import by_name, command
from course_cases import completed, course_in
from treebook_grader.study import full_check
from typed_cells import checked, displayed

TESTS = Path(__file__).parents[1]
TOTALS = 'sales.groupby("shop")["price"].sum()'
SUMMARY = 'sales.groupby(["shop", "kind"], sort=False)["price"].agg(["std", "mean"])'
MONTHS = 'sales["day"].dt.to_period("M")'
SORTED = 'sales.sort_values("price")[::-1]'
RIGHT = [
    {
        "takings": 'sales.groupby("shop", sort=False)["price"].sum()',
        "summary": SUMMARY,
        "monthly": f"{MONTHS}.value_counts()",
        "dearest": f"{SORTED}[sales.columns[::-1]]",
        "baskets": "{frozenset(sales.kind[sales.shop == shop][::-1]) for shop in set(sales.shop)}",
        "doubled": '2 * sales["price"].rename(str)',
        "root": "x**0.5 + 0.001",
        "extremes": "np.sort(prices)[[0, -1]]",
        "spread": "(28 / 6) ** 0.5",
    },
    {
        "takings": f"{TOTALS}[::-1].to_dict()",
        "summary": SUMMARY.replace("sales.", 'sales.astype({"kind": "category"}).').replace(
            "sort=", "observed=True, sort="
        ),
        "monthly": f"dict({MONTHS}.value_counts().items())",
        "baskets": 'list({frozenset(each) for each in sales.groupby("shop").kind.unique()})',
        "doubled": '(2 * price for price in sales["price"])',
    },
]
# With the id of the advice, where one fits.
WRONG = [
    {
        "takings": (f"{TOTALS}.set_axis({TOTALS}.index[::-1])", "swapped_labels"),
        "summary": (f'{SUMMARY}.rename(columns={{"mean": "average"}})', "wrong_labels"),
        "monthly": ('sales["day"].dt.month.value_counts()', "wrong_labels"),
        "dearest": ("sales", "wrong_order"),
        "baskets": ('{frozenset(sales["kind"])}', None),
        "root": ("x**0.5 + 0.02", "constant_offset"),
        "extremes": ("max(prices), min(prices)", "wrong_order"),
        "spread": ("2.0", None),
    },
    {
        "takings": (f"{TOTALS}.to_numpy()", "wrong_labels"),
        "summary": (f"{SUMMARY}.reset_index(drop=True)", "wrong_labels"),
        "monthly": (f"{MONTHS}.value_counts().sort_index().tolist()", "wrong_labels"),
        "dearest": (f"{SORTED}.reset_index(drop=True)", "wrong_labels"),
        "extremes": ("{min(prices): None}", "wrong_shape"),
    },
]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = shutil.copytree(TESTS / "values_course", tmp_path_factory.mktemp("values") / "course")
    return course_in(folder)


def judged(course, returns, tmp_path, monkeypatch, grade):
    """By exercise: whether `check` passes it, the points from `full_check`, and the grader's result."""
    key = course["sales"]
    monkeypatch.setattr("treebook_grader.study.full_checks.learners_course", lambda: course)
    for path, content in key.kit_files.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_bytes(content)
    monkeypatch.setattr("treebook.lessons.__path__", [str(tmp_path / "treebook" / "lessons")])
    sources = {
        name: f"def {name}({', '.join(key.parameters[name])}):\n    return {code}"
        for name, code in returns.items()
    }
    graded = by_name(grade(completed(key, sources), key.stem, course))
    found = {}
    for name, source in sources.items():
        exec(source, namespace := {"np": np, "pd": pd})
        points = float(re.search(r"([\d.]+) of 2", displayed(full_check, name, names=namespace).heading)[1])
        found[name] = checked(name, namespace).passed, points, graded[name]
    return found


@pytest.mark.parametrize("returns", RIGHT)
def test_a_right_answer_in_any_spelling_earns_full_marks(course, returns, tmp_path, monkeypatch, grade):
    found = judged(course, returns, tmp_path, monkeypatch, grade)
    assert {name: (passed, points, result.score) for name, (passed, points, result) in found.items()} == (
        dict.fromkeys(returns, (True, 2, 2))
    )


@pytest.mark.parametrize("wrong", WRONG)
def test_a_wrong_answer_loses_points_and_is_told_why(course, wrong, tmp_path, monkeypatch, grade):
    found = judged(course, {name: code for name, (code, _) in wrong.items()}, tmp_path, monkeypatch, grade)
    for name, (passed, points, result) in found.items():
        assert (passed, result.doubt) == (False, ""), name
        assert points <= 1 and result.score <= 1, name
        assert wrong[name][1] in (None, result.mistake), name
        assert "2.16" not in repr(result)
        assert name != "monthly" or not any(check.passed for check in result.checks)


def test_the_kit_does_not_hold_the_result_of_a_function_without_arguments(course):
    facts = json.loads(course["sales"].kit_files["treebook/lessons/sales/lesson.json"])["exercises"]["spread"]
    assert "2.16" not in json.dumps(facts)
    assert (facts["sealed"]["wanted"], facts["sealed"]["probes"]) == ({}, [])


def one_exercise(folder, answer, inputs, check=""):
    lesson = folder / "lessons" / "one"
    lesson.mkdir(parents=True)
    (lesson / "lesson.md").write_text('# One\n\n```python exercise="f"\n```\n')
    (lesson / "answers.py").write_text(f"{answer}\n")
    (lesson / "tests.py").write_text(
        f"from treebook.authoring import HiddenTests\ntests = HiddenTests()\n@tests.inputs('f')\n{inputs}\n"
    )
    if check:
        (lesson / "exercises.py").write_text(
            "from treebook.authoring import Exercises, expect\nexercises = Exercises()\n"
            f"@exercises.add('f').check\ndef shown(f): {check}\n"
        )


@pytest.mark.parametrize(
    ("answer", "inputs", "check", "fault"),
    [
        ("def f(): return 2.5", "def g(rng): yield ()", "expect(f(), 2.5)", "tests.py, line 3"),
        ("def f(x): return 2 * x", "def g(rng, size): return 7", "", "tests.py, line 3"),
        ("def f(x): return 2 * x", "def g(rng, size): return rng.integers(3)", "", "tests.py, line 3"),
        ("def f(x): return 2 * x", "def g(rng, size): return size", "expect(f(20), 40)", "tests.py, line 3"),
        (
            "def f(x): return x, object()",
            "def g(rng, size): return rng.random()",
            "pass",
            "answers.py, line 1",
        ),
        (
            "def f(x): return x.sort_values()",
            "def g(rng, size): import pandas; return pandas.Series(rng.random(size))",
            "",
            "answers.py, line 1",
        ),
        ("def f(x): return 2 * x", "def g(rng, size): return size", "", None),
    ],
)
def test_the_build_refuses_a_test_that_tells_nothing(tmp_path, answer, inputs, check, fault):
    one_exercise(tmp_path, answer, inputs, check)
    assert (fault or "") in command("build", "--no-run", ok=not fault, cwd=tmp_path)


def test_the_files_that_the_authors_pages_show_build_as_one_lesson(tmp_path):
    pages = [
        (TESTS.parent / "docs" / name).read_text(encoding="utf-8") for name in ("authoring.md", "tests.md")
    ]
    before, prose, after = "".join(pages).split("````")
    lesson = tmp_path / "lessons" / "neighbours"
    lesson.mkdir(parents=True)
    (lesson / "lesson.md").write_text(prose.removeprefix("markdown\n"), encoding="utf-8")
    files = {}
    for name, block in re.findall(
        r"^```python\n# (\w+\.py)\n(.*?)^```", before + after, re.DOTALL | re.MULTILINE
    ):
        files[name] = f"{files.get(name, '')}\n{block}"
    assert sorted(files) == ["answers.py", "exercises.py", "mistakes.py", "tests.py"]
    for name, text in files.items():
        (lesson / name).write_text(text, encoding="utf-8")
    command("build", "--no-run", cwd=tmp_path)
    assert (tmp_path / "build/course/neighbours.ipynb").exists()
