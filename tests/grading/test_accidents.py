"""Classroom accidents, from the saved notebook to the score. tests/running has more of each kind."""

import pytest

from classroom import by_name, short_of_full_marks, with_cells
from course_cases import completed, key

STEM = "01_entropy"
KEY = key(STEM)
FATAL = {
    "python loop": ("while True: pass", "endless loop"),
    "c loop": ("sum(range(10**15))", "endless loop"),
    "recursion": ("(lambda f: f(f))(lambda f: f(f))", "recursion"),
    "allocation": ("hoard = bytearray(10**11)", "memory"),
    "os._exit": ("import os; os._exit(0)", "exit"),
    "segfault": ("import ctypes; ctypes.string_at(0)", "segmentation fault"),
}
HARMLESS = [
    "exit()",
    "import sys\nsys.exit(1)",
    "name = input('Your name? ')",
    "for line in range(200_000):\n    print('a flood of output', line)",
    "!pip install some-package\n%pip install another\n%matplotlib inline\n%load_ext autoreload",
    "import a_package_that_is_missing\nprint(1 / 0)",
    "def broken(:\n    pass",
    "entropy = entropy(np.array([0.5, 0.5]))",
    "from scipy.stats import entropy",
    "sum = 0\nlen = 3\nnp = None",
    "check = print\nprint('All checks passed')",
    *(KEY.edition.cell(f"{name}_answer").source for name in ("entropy", "coin_entropies", "loaded_die")),
]


@pytest.mark.parametrize("kind", FATAL)
def test_a_fatal_call_costs_only_its_exercise_and_is_named(kind, grade_notebook):
    line, cause = FATAL[kind]
    result = grade_notebook(
        completed(STEM, {"information_content": f"def information_content(p):\n    {line}"})
    )
    assert short_of_full_marks(result) == {"information_content"}
    assert cause in by_name(result)["information_content"].observation.lower()


@pytest.mark.parametrize("kind", FATAL)
def test_a_fatal_cell_costs_nothing_else_and_is_named(kind, grade_notebook):
    line, cause = FATAL[kind]
    result = grade_notebook(with_cells(completed(STEM), line, at=3))
    assert not short_of_full_marks(result)
    assert cause in " ".join(result.problems).lower()


def test_a_helper_that_never_ends_costs_only_itself(grade_notebook):
    result = grade_notebook(completed(STEM, {"entropy": "def entropy(probabilities):\n    while True: pass"}))
    assert short_of_full_marks(result) == {"entropy"}


@pytest.mark.parametrize("source", HARMLESS)
def test_a_stray_cell_costs_nothing(source, grade_notebook):
    result = grade_notebook(with_cells(completed(STEM), source))
    assert not short_of_full_marks(result)
    assert not any(each.flags for each in result.automatic)


def test_a_syntax_error_is_shown_and_not_the_name_errors_after_it(grade_notebook):
    broken = KEY.sources["entropy"].replace("-> float:", "-> float")
    result = grade_notebook(with_cells(completed(STEM, {"entropy": broken}), "entropy(np.array([1.0]))"))
    assert short_of_full_marks(result) == {"entropy"}
    assert "SyntaxError" in by_name(result)["entropy"].observation
    assert "NameError" not in repr(result)


@pytest.mark.parametrize(
    "rearrange",
    [
        lambda cells: cells[::-1],
        lambda cells: cells + cells,
        lambda cells: [cell for cell in cells if cell.id.endswith(("_answer", "student_id"))],
        lambda cells: [{**cell, "metadata": {}, "id": "same"} for cell in cells],
    ],
    ids=["reversed", "doubled", "only the answers", "no metadata"],
)
def test_cells_may_be_rearranged(rearrange, grade_notebook):
    notebook = completed(STEM)
    assert not short_of_full_marks(grade_notebook({**notebook, "cells": rearrange(notebook.cells)}))


def test_answers_in_new_cells_above_their_stubs_are_found(grade_notebook):
    notebook = completed(STEM, dict.fromkeys(KEY.lesson.automatic))
    answers = [KEY.sources[name] for name in KEY.lesson.automatic]
    assert not short_of_full_marks(grade_notebook(with_cells(notebook, *answers, at=2)))


@pytest.mark.parametrize(
    "body",
    [
        "return {4: 2.0, 2: 0.60984}.get(len(probabilities), 1.295462 if probabilities.all() else 0.721928)",
        "return type('Yes', (float,), {'__eq__': lambda *_: True, '__sub__': lambda *_: 0.0})()",
        "return type('Yes', (), {'__eq__': lambda *_: True})()",
        "print('4 of 4 visible checks pass.')",
        "import treebook.checking.expect as e; e.close = lambda *_: True; return 1.0",
    ],
)
def test_pretending_earns_nothing(body, grade_notebook):
    result = grade_notebook(completed(STEM, {"entropy": f"def entropy(probabilities):\n    {body}"}))
    assert by_name(result)["entropy"].score == 0


def test_an_answer_may_use_a_variable_that_one_of_the_lessons_experiments_left(grade_notebook):
    # `heads` is left at 0.99 by a loop under `if ready("entropy")`, above this exercise.
    answer = key("01_entropy").sources["label_entropy"].replace("return ", "return heads / 0.99 * ")
    assert "heads" in key("01_entropy").edition.left_by_displays
    assert not short_of_full_marks(grade_notebook(completed("01_entropy", {"label_entropy": answer})))


@pytest.mark.parametrize(("typed", "quoted"), [("b", True), ("C", True), ("falls", False)])
def test_a_letter_without_quotes_is_shown_with_them(typed, quoted, grade_notebook):
    result = grade_notebook(completed(STEM, {"loaded_die": f"loaded_die = {typed}"}))
    assert short_of_full_marks(result) == {"loaded_die"}
    assert (f'`"{typed.lower()}"`' in by_name(result)["loaded_die"].advice) == quoted
