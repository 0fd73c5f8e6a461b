"""Every lesson through the real grader."""

import random

import nbformat

from classroom import by_name, short_of_full_marks, with_cells
from course_cases import each_lesson, each_style
from treebook_grader.building.checkout import ROOT, worked_path
from treebook_grader.building.sample import completed
from treebook_grader.keys import key


def code_exercises(lesson):
    return [name for name, exercise in lesson.exercises.items() if exercise.is_code]


@each_lesson
def test_the_worked_notebook_earns_full_marks(lesson, grade_notebook):
    result = grade_notebook(nbformat.read(worked_path(lesson.stem), 4), lesson.stem)
    assert not short_of_full_marks(result) and not result.problems
    assert not [each for each in result.exercises if each.flags or each.message or each.mistake]


@each_lesson
def test_the_untouched_notebook_earns_nothing(lesson, grade_notebook):
    result = grade_notebook(nbformat.read(ROOT / "course" / f"{lesson.stem}.ipynb", 4), lesson.stem)
    assert [(each.score, each.attempted) for each in result.exercises] == [(0, False)] * len(lesson.exercises)
    assert not result.problems and not (result.written and result.written.text)


@each_style
def test_other_styles_earn_full_marks(lesson, style, grade_notebook):
    notebook = completed(lesson.stem, dict.fromkeys(code_exercises(lesson)))
    result = grade_notebook(with_cells(notebook, style.read_text(encoding="utf-8")), lesson.stem)
    assert not short_of_full_marks(result)
    assert not [each for each in result.exercises if each.flags or each.message]


@each_lesson
def test_each_exercise_left_out_costs_only_its_own_points(lesson, grade_notebook):
    for name in [name for name, exercise in lesson.exercises.items() if exercise.kind == "function"]:
        assert short_of_full_marks(grade_notebook(completed(lesson.stem, {name: None}), lesson.stem)) == {
            name
        }


@each_lesson
def test_a_mistake_in_every_exercise_at_once_is_named_in_each(lesson, grade_notebook):
    staff, rng = key(lesson.stem), random.Random(0)
    made = {name: rng.choice(known) for name in lesson.exercises if (known := staff.mistakes.of(name))}
    sources = {name: staff.wrong_source(name, mistake.ways[0]) for name, mistake in made.items()}
    results = by_name(grade_notebook(completed(lesson.stem, sources), lesson.stem))
    assert {name: results[name].mistake for name in made} == {name: each.id for name, each in made.items()}
