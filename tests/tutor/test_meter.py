"""What keeps a search quick, and lets it run all that a right answer would."""

import numpy as np
import pytest

from treebook.checking.calls import Crash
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
