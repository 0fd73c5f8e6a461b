"""The course's lessons, exercises and answers, as parameters for tests."""

from pathlib import Path

import nbformat
import pytest

from treebook.checking.calls import local
from treebook.checking.outcomes import run_check
from treebook_grader.building import sample
from treebook_grader.lessons.generated_tests import stream
from treebook_grader.lessons.loading import Course, load_course

ROOT = Path(__file__).parents[1]
COURSE = Course()
LESSONS = [each.lesson for each in COURSE]
EXERCISES = [exercise for lesson in LESSONS for exercise in lesson.automatic.values()]
ANSWER_HEADING, ANSWER_PLACEHOLDER = COURSE["01_entropy"].edition.cell("entropy_written").source.split("\n\n")


def key(stem):
    return COURSE[stem]


def completed(lesson, *changes, **options):
    """The notebook of a supplied lesson's stem, or of any lesson's key, with right answers but for `changes`."""
    return sample.completed(COURSE[lesson] if isinstance(lesson, str) else lesson, *changes, **options)


def committed(folder, stem):
    """The students' notebook from "course", or the worked one from "solutions"."""
    return nbformat.v4.reads((ROOT / folder / f"{stem}.ipynb").read_text(encoding="utf-8"))


def course_in(folder, settings=None):
    """The course of an instructor's folder. `settings` replaces the text of its treebook.toml."""
    if settings is not None:
        (folder / "treebook.toml").write_text(settings, encoding="utf-8")
    return load_course(folder / "treebook.toml")


def styles(lesson):
    """Files that each answer all of a lesson's code exercises rightly, in a manner of their own."""
    return sorted((COURSE.folders[lesson.stem] / "other_answers").glob("*.py"))


def loses_points(exercise, function, seed):
    """Whether it fails a hidden test. This stops at the first failure."""
    call, tests = local(function, exercise.kind), key(exercise.lesson).tests[exercise.name]
    return not all(
        run_check(exercise, test, call, stream(seed, exercise.name, test)).passed for test in tests
    )


def each_exercise(*kinds):
    """Without the drawn ones, which the kit cannot judge."""
    chosen = [
        each
        for each in EXERCISES
        if (not kinds or each.kind.name in kinds) and each.kind.name != "own_numbers"
    ]
    return pytest.mark.parametrize("exercise", chosen, ids=lambda each: f"{each.lesson}-{each.name}")


each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.stem)
each_style = pytest.mark.parametrize(
    ("lesson", "style"),
    [
        pytest.param(lesson, path, id=f"{lesson.stem}-{path.stem}")
        for lesson in LESSONS
        for path in styles(lesson)
    ],
)
each_mistake = pytest.mark.parametrize(
    ("exercise", "mistake"),
    [
        pytest.param(exercise, mistake, id=f"{exercise.lesson}-{exercise.name}-{mistake.id}")
        for exercise in EXERCISES
        for mistake in key(exercise.lesson).mistakes.of(exercise.name)
    ],
)
