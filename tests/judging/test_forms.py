"""A result that a check accepts can be given the types that the next exercise was promised."""

import numpy as np
import pandas as pd
import pytest

from course_cases import each_exercise, key
from treebook import Stump
from treebook.checking.helpers import conform, form_of
from treebook.checking.plain import plain
from typed_cells import checked, share


@each_exercise("function")
def test_the_plainest_spelling_of_a_right_answer_regains_its_types(exercise):
    right = getattr(key(exercise.lesson).reference, exercise.name)
    form, compared = exercise.sealed["form"], []

    def compare(*arguments):
        result = right(*arguments)
        again = conform(plain(result), form)
        compared.append(conform(result, form) is result and plain(again) == plain(result))
        compared.append(
            not isinstance(result, np.ndarray | tuple | list | dict) or type(again) is type(result)
        )
        return result

    share(key(exercise.lesson), exercise.name, compare, hidden=False)
    assert compared and all(compared)


@pytest.mark.parametrize(
    ("given", "right"),
    [
        (lambda: (each for each in [1.0, 2.0]), np.array([1, 2])),
        (lambda: [pd.Series([0.5], index=[7]), np.array(2.0)], (np.array([0.5]), 2.0)),
        (lambda: pd.Series({"a": 1}), {"a": 1}),
        (lambda: zip([0.5], [Stump(0.0, 1.5, 1)], strict=True), [(0.5, Stump(0, 1.5, 1))]),
    ],
)
def test_other_containers_are_converted(given, right):
    assert repr(conform(given(), form_of([right]))) == repr(right)


@pytest.mark.parametrize(
    ("body", "stub"),
    [("pass", True), ("'Doc.'\n raise NotImplementedError", True), ("return ...", True), ("return 0", False)],
)
def test_a_stub_is_known_even_without_its_text(body, stub):
    names = {}
    exec(f"def information_content(p):\n {body}", names)
    assert checked("information_content", names).attempted != stub
