"""What keeps a search quick, and lets it run all that a right answer would."""

import ast

import numpy as np
import pytest
from sklearn.tree import ExtraTreeRegressor

from treebook.checking.calls import Crash
from treebook.checking.plain import plain
from treebook.tutor.examination import bounded
from treebook.tutor.meter import Meter
from treebook.tutor.program import Program
from typed_cells import notebook


def test_a_helper_is_remembered_unless_it_draws_or_changes_what_it_is_given():
    meter, calls = Meter(), []

    def helper(rows, rng=None, sorts=False):
        meter.work += 1000
        calls.append(rows)
        if sorts:
            rows.sort()
        return [rng.random() if rng else sum(rows)]

    recalled = meter.remembering("helper", helper)
    recalled([2, 1]).clear()
    assert recalled([2, 1]) == [3] and len(calls) == 1
    for _ in range(2):
        recalled(rows := [2, 1], sorts=True)
        recalled(rows, rng := np.random.default_rng(0))
        assert rows == [1, 2] and rng.random() != np.random.default_rng(0).random()


@pytest.mark.parametrize(
    "body", ["np.full(2, 3e6)[0]", "np.full(2, n)[0]", "[n].count(n) * n", "np.mean(3e6)"]
)
def test_a_large_value_is_not_taken_for_a_large_amount(body):
    names = notebook("01_entropy", f"def f(n):\n    return {body}")
    with Program(names["f"]) as program:
        assert bounded(program)(3_000_000) == 3_000_000


@pytest.mark.parametrize(
    "body", ["len([*enumerate(t)])", "len([*zip(t, t)])", "len(np.array(t))", "len(np.add(t, t))"]
)
def test_a_tuple_of_values_is_not_taken_for_a_shape(body):
    with Program(notebook("01_entropy", f"def f(t):\n    return {body}")["f"]) as program:
        assert bounded(program)((10, 20, 30, 40, 50)) == 5


@pytest.mark.parametrize("body", ["np.ones(t)", "np.tile(1, t)", "np.random.default_rng(0).normal(0, 1, t)"])
def test_a_huge_shape_is_refused(body):
    names = notebook("01_entropy", f"def f(t):\n    return len({body})")
    with Program(names["f"]) as program, pytest.raises(Crash, match="OverflowError"):
        bounded(program)((10, 20, 30, 40, 50))


FITS = """
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

def f(X, y):
    scaler, forest = StandardScaler(), ExtraTreesRegressor(2)
    pipeline = make_pipeline(scaler, forest)
    is_same = pipeline.fit(X, y) is pipeline and pipeline[0] is scaler
    forest.estimators_.pop()
    scaler.mean_ += 1
    first = pipeline.predict(X + 0.1)
    return is_same, first, pipeline.fit(X, y).predict(X + 0.1), cross_val_score(forest, X, y, cv=2)
"""


def test_a_fit_that_was_made_before_has_the_same_effects_without_being_made_again(monkeypatch):
    names, fits, fit = notebook("01_entropy", FITS), [], ExtraTreeRegressor._fit
    monkeypatch.setattr(
        ExtraTreeRegressor, "_fit", lambda *given, **more: fits.append(1) or fit(*given, **more)
    )
    X, y = np.random.default_rng(0).random((12, 3)), np.arange(12.0)
    with Program(names["f"]) as program:
        for target, new_fits in [(y, 8), (y, 0), (-y, 8), (y, 0)]:
            program.seed()
            wanted = plain(names["f"](X, target))
            program.seed()
            fits.clear()
            assert bounded(program)(X, target) == wanted and len(fits) == new_fits


def test_what_is_too_large_to_copy_is_never_lent_in_its_place():
    names = notebook("01_entropy", "table = np.zeros(300_000)\ndef f():\n    table[0] += 1")
    with Program(names["f"]) as program:
        version = bounded(program)
        for _ in range(2):
            with pytest.raises(Crash, match="OverflowError"):
                version()
    assert names["table"][0] == 0


@pytest.mark.parametrize(
    "source",
    [
        "def f(\n    x,\n):\n# A remark\n    text = '''\nx = 1\n'''\n\n    return x\n    print(text)\ny = 2",
        "import functools\n@functools.cache\ndef f(x):\n    return (\nx)\n\n\n# The end",
        "if True:\n    def f(x):\n        return x\n    y = 2\nelse:\n    y = 3",
        "from dataclasses import dataclass\n@dataclass\nclass Box:\n    x: int\ndef f(x):\n    return Box(x).x",
    ],
)
def test_a_function_is_read_whole_wherever_its_lines_begin(source):
    written = next(each for each in ast.walk(ast.parse(source)) if isinstance(each, ast.FunctionDef))
    with Program(notebook("01_entropy", source)["f"]) as program:
        assert program.text == ast.unparse(written) and bounded(program)(5) == 5
