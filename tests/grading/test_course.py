"""Every lesson through the real grader."""

import os
import random
from itertools import zip_longest

import nbformat

from classroom import short_of_full_marks, with_cells
from course_cases import completed, each_lesson, each_style, key
from treebook_grader.building.generated import ROOT, worked_path


def code_exercises(lesson):
    return [name for name, exercise in lesson.exercises.items() if exercise.is_code]


@each_lesson
def test_the_worked_notebook_earns_full_marks(lesson, grade_as_usual):
    result = grade_as_usual(nbformat.read(worked_path(lesson.stem), 4), lesson.stem)
    assert not short_of_full_marks(result) and not result.problems
    assert not [each for each in result.exercises if each.flags or each.message or each.mistake]


@each_lesson
def test_the_untouched_notebook_earns_nothing(lesson, grade_as_usual):
    result = grade_as_usual(nbformat.read(ROOT / "course" / f"{lesson.stem}.ipynb", 4), lesson.stem)
    assert [(each.score, each.attempted) for each in result.exercises] == [(0, False)] * len(lesson.exercises)
    assert not result.problems and not (result.written and result.written.text)


@each_style
def test_other_styles_earn_full_marks(lesson, style, grade_as_usual):
    notebook = completed(lesson.stem, dict.fromkeys(code_exercises(lesson)))
    result = grade_as_usual(with_cells(notebook, style.read_text(encoding="utf-8")), lesson.stem)
    assert not short_of_full_marks(result)
    assert not [each for each in result.exercises if each.flags or each.message]


@each_lesson
def test_each_exercise_left_out_costs_only_its_own_points(lesson, grade_as_usual):
    for name in [name for name, exercise in lesson.exercises.items() if exercise.kind == "function"]:
        assert short_of_full_marks(grade_as_usual(completed(lesson.stem, {name: None}), lesson.stem)) == {
            name
        }


@each_lesson
def test_a_mistake_is_named_and_costs_only_its_own_exercise(lesson, grade_as_usual):
    """One mistake for each exercise. Set TREEBOOK_ALL_MISTAKES to try every one."""
    staff, rng = key(lesson.stem), random.Random(0)
    by_hand = []
    for name, exercise in lesson.exercises.items():
        known = staff.mistakes.of(name)
        chosen = known if "TREEBOOK_ALL_MISTAKES" in os.environ else rng.sample(known, bool(known))
        if exercise.is_code:
            for mistake in chosen:
                assert_named({name: mistake}, staff, grade_as_usual)
        else:
            by_hand.append(chosen)
    # By-hand answers do not depend on each other, so one notebook can carry a mistake in each.
    for together in zip_longest(*by_hand):
        assert_named({each.exercise: each for each in together if each}, staff, grade_as_usual)


def assert_named(made, staff, grade_as_usual):
    sources = {name: staff.wrong_source(name, mistake.ways[0]) for name, mistake in made.items()}
    result = grade_as_usual(completed(staff.lesson.stem, sources), staff.lesson.stem)
    assert short_of_full_marks(result) == set(made), made
    named = {each.name: each.mistake for each in result.exercises if each.mistake}
    assert named == {name: mistake.id for name, mistake in made.items()}
