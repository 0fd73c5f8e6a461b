"""Every lesson through the real grader."""

import os
import random
import re
from itertools import zip_longest

from classroom import short_of_full_marks, with_cells
from course_cases import committed, completed, each_lesson, each_style, key


def code_exercises(lesson):
    return [name for name, exercise in lesson.automatic.items() if exercise.is_code]


def apart(names, staff):
    """In groups, for a notebook each. One that other code calls, right or wrong, is alone. The rest share one."""

    code = [*staff.sources.items()]
    code += [(one.exercise, staff.wrong_source(one.exercise, one.ways[0])) for one in staff.mistakes.all]

    def is_called(name):
        return any(re.search(rf"\b{name}\(", source) for owner, source in code if owner != name)

    rest = [name for name in names if not is_called(name)]
    return [[name] for name in names if name not in rest] + [rest] * bool(rest)


@each_lesson
def test_the_worked_notebook_earns_full_marks(lesson, grade_as_usual):
    result = grade_as_usual(committed("solutions", lesson.stem), lesson.stem)
    assert not short_of_full_marks(result) and not result.problems
    assert not [each for each in result.automatic if each.flags or each.message or each.mistake]


@each_lesson
def test_the_untouched_notebook_earns_nothing(lesson, grade_as_usual):
    result = grade_as_usual(committed("course", lesson.stem), lesson.stem)
    assert [(each.score, each.attempted) for each in result.automatic] == [(0, False)] * len(lesson.automatic)
    assert not result.problems and not any(each.text for each in result.manual)


@each_style
def test_other_styles_earn_full_marks(lesson, style, grade_as_usual):
    notebook = completed(lesson.stem, dict.fromkeys(code_exercises(lesson)))
    result = grade_as_usual(with_cells(notebook, style.read_text(encoding="utf-8")), lesson.stem)
    assert not short_of_full_marks(result)
    assert not [each for each in result.automatic if each.flags or each.message]


@each_lesson
def test_each_exercise_left_out_costs_only_its_own_points(lesson, grade_as_usual):
    functions = [name for name, exercise in lesson.automatic.items() if exercise.kind.returns_value]
    for names in apart(functions, key(lesson.stem)):
        result = grade_as_usual(completed(lesson.stem, dict.fromkeys(names)), lesson.stem)
        assert short_of_full_marks(result) == set(names)


@each_lesson
def test_a_mistake_is_named_and_costs_only_its_own_exercise(lesson, grade_as_usual):
    """One mistake for each exercise. Set TREEBOOK_ALL_MISTAKES to try every one."""
    staff, rng = key(lesson.stem), random.Random(0)
    chosen = {
        name: known if "TREEBOOK_ALL_MISTAKES" in os.environ else rng.sample(known, bool(known))
        for name in lesson.automatic
        for known in [staff.mistakes.of(name)]
    }
    for names in apart(chosen, staff):
        for together in zip_longest(*map(chosen.get, names)):
            assert_named({each.exercise: each for each in together if each}, staff, grade_as_usual)


def assert_named(made, staff, grade_as_usual):
    sources = {name: staff.wrong_source(name, mistake.ways[0]) for name, mistake in made.items()}
    result = grade_as_usual(completed(staff.lesson.stem, sources), staff.lesson.stem)
    assert short_of_full_marks(result) == set(made), made
    named = {each.name: each.mistake for each in result.automatic if each.mistake}
    assert named == {name: mistake.id for name, mistake in made.items()}
