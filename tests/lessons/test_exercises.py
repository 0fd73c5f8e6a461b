"""What must hold of every exercise. Set TREEBOOK_SEEDS to try more seeds of the hidden inputs."""

import os
import runpy

from course_cases import (
    each_exercise,
    each_lesson,
    each_mistake,
    each_style,
    key,
    loses_points,
)
from treebook import check, hint
from treebook.checking.literals import show
from treebook.exercises import label
from typed_cells import checked, displayed, share

SEEDS = range(int(os.environ.get("TREEBOOK_SEEDS", 2)))


def constant(value):
    return lambda *_: value


def assert_full_marks(exercise, namespace, seeds=SEEDS):
    result = checked(exercise.name, namespace)
    assert result.passed and not result.advice.mistake, result
    for seed in seeds if exercise.is_code else ():
        assert not loses_points(exercise, namespace[exercise.name], seed), (exercise.name, seed)


@each_exercise()
def test_the_reference_earns_full_marks(exercise):
    assert_full_marks(exercise, vars(key(exercise.lesson).reference))


@each_style
def test_other_correct_styles_earn_full_marks_and_no_advice(lesson, style):
    namespace = runpy.run_path(style, init_globals=key(lesson.stem).records)
    for exercise in lesson.automatic.values():
        if exercise.is_code:
            # A beginner's loops take seconds on the large inputs.
            assert_full_marks(exercise, namespace, SEEDS[::2])


@each_exercise("number", "table")
def test_three_decimals_are_enough(exercise):
    right = getattr(key(exercise.lesson).reference, exercise.name)
    typed = (
        {entry: round(float(x), 3) for entry, x in right.items()}
        if exercise.kind.name == "table"
        else round(float(right), 3)
    )
    assert checked(exercise.name, {exercise.name: typed}).passed
    assert exercise.kind.name == "number" or tuple(right) == exercise.entries


@each_exercise()
def test_a_stub_is_not_attempted(exercise):
    staff = key(exercise.lesson)
    untouched = staff.define(exercise.name, exercise.kind.stub(exercise, staff.references[exercise.name]))
    assert not checked(exercise.name, {exercise.name: untouched}).attempted
    assert displayed(check, exercise.name, names={exercise.name: untouched}).mood == "waiting"


@each_mistake
def test_a_known_mistake_loses_points_and_gets_its_own_advice(exercise, mistake):
    staff = key(exercise.lesson)
    assert mistake.ways
    for way in mistake.ways:
        wrong = staff.define(exercise.name, staff.wrong_source(exercise.name, way))
        result = checked(exercise.name, vars(staff.reference) | {exercise.name: wrong})
        assert not result.passed
        assert result.advice.mistake == mistake.id and result.advice.cause.endswith(mistake.advice), way
        for seed in SEEDS if exercise.is_code else ():
            assert loses_points(exercise, wrong, seed), (way, seed)


@each_exercise("function")
def test_a_missing_return_is_named(exercise):
    names = {**key(exercise.lesson).records, exercise.name: lambda *arguments: print(arguments)}
    assert checked(exercise.name, names).advice.mistake == "missing_return"


@each_exercise("function")
def test_returning_the_visible_values_earns_nothing(exercise):
    staff, memory = key(exercise.lesson), {}
    right = getattr(staff.reference, exercise.name)

    def remember(*arguments):
        return memory.setdefault(show(arguments, room=10**6), right(*arguments))

    def recite(*arguments):
        return memory[show(arguments, room=10**6)]

    share(staff, exercise.name, remember, hidden=False)
    assert memory
    for cheat in [recite, *map(constant, [*list(memory.values())[:8], 0, 1, None, [], {}])]:
        assert share(staff, exercise.name, cheat) == 0


@each_exercise("function", "plot")
def test_a_result_of_any_form_is_judged_and_does_not_stop_the_tests(exercise):
    class EqualToAll:
        def __eq__(self, other):
            return True

    odd = [EqualToAll(), "text", float("nan"), 10**400, [[1, 2], [3]], {"a": None}, [None, None], -1]
    for value in odd:
        assert share(key(exercise.lesson), exercise.name, constant(value)) == 0, value


@each_exercise("choice")
def test_each_option_has_its_own_explanation(exercise):
    reviews = [checked(exercise.name, {exercise.name: letter}) for letter in exercise.entries]
    assert sum(result.passed for result in reviews) == 1
    assert len({result.advice for result in reviews if result.advice}) == len(exercise.entries)


@each_exercise()
def test_each_step_of_a_hint_says_something_new(exercise):
    shown = [displayed(hint, exercise.name, step, names={}).advice for step in (1, 2, 3)]
    assert all(shown) and len(set(shown)) == len(shown)


@each_exercise("function", "plot")
def test_checks_are_labelled_and_allow_partial_credit(exercise):
    hidden = key(exercise.lesson).tests[exercise.name]
    labels = [label(check) for check in [*exercise.checks, *hidden]]
    assert len(exercise.checks) >= 2 and len(hidden) >= 2
    assert all(labels) and len(set(labels)) == len(labels)


@each_lesson
def test_tests_and_mistakes_name_real_exercises(lesson):
    staff = key(lesson.stem)
    named = [(mistake.exercise, mistake.id) for mistake in staff.mistakes.all]
    assert {*staff.tests, *(name for name, _ in named)} <= set(lesson.automatic)
    assert len(named) == len(set(named))
