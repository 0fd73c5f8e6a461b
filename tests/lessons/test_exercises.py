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
    styles,
)
from treebook.checking.calls import Crash, local
from treebook.checking.expect import show
from treebook.checking.failures import in_full
from treebook.checking.outcomes import run_visible
from treebook.checking.plain import plain
from treebook.exercises import label
from treebook.judging.by_hand import as_typed
from treebook.judging.trials import share_earned
from treebook.notebook.commands import check_panel, visible_verdict

SEEDS = range(int(os.environ.get("TREEBOOK_SEEDS", 2)))


def as_graded(exercise, function):
    return local(function, exercise.kind)


def failures(outcomes):
    return [f"{outcome.label} {in_full(outcome)}" for outcome in outcomes if not outcome.passed]


def assert_full_marks(exercise, namespace, seeds=SEEDS):
    result = visible_verdict(exercise, namespace)
    assert result.passed and not result.advice.mistake, check_panel(exercise, namespace)
    for seed in seeds if exercise.is_code else ():
        assert not failures(
            key(exercise.lesson).run_hidden(exercise, as_graded(exercise, namespace[exercise.name]), seed)
        ), seed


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


@each_lesson
def test_every_lesson_has_two_other_styles(lesson):
    assert len(styles(lesson)) >= 2


@each_exercise("number", "table")
def test_three_decimals_are_enough(exercise):
    right = as_typed(getattr(key(exercise.lesson).reference, exercise.name))
    typed = (
        {entry: round(x, 3) for entry, x in right.items()}
        if exercise.kind.name == "table"
        else round(right, 3)
    )
    assert visible_verdict(exercise, {exercise.name: typed}).passed
    assert exercise.kind.name == "number" or tuple(right) == exercise.entries


@each_exercise()
def test_a_stub_is_not_attempted(exercise):
    staff = key(exercise.lesson)
    untouched = staff.define(exercise.name, exercise.kind.stub(exercise, staff.references[exercise.name]))
    assert "not attempted" in repr(check_panel(exercise, {exercise.name: untouched}))


@each_mistake
def test_a_known_mistake_loses_points_and_gets_its_own_advice(exercise, mistake, monkeypatch):
    staff = key(exercise.lesson)
    # A notebook is `__main__`, where a helper's generated checks look for the lesson's records.
    for name, record in staff.records.items():
        monkeypatch.setattr(f"__main__.{name}", record, raising=False)
    assert mistake.ways
    for way in mistake.ways:
        wrong = staff.define(exercise.name, staff.wrong_source(exercise.name, way))
        result = visible_verdict(exercise, vars(staff.reference) | {exercise.name: wrong})
        assert not result.passed
        assert result.advice.mistake == mistake.id and result.advice.cause.endswith(mistake.advice), way
        for seed in SEEDS if exercise.is_code else ():
            assert loses_points(exercise, wrong, seed), (way, seed)


@each_exercise("function")
def test_a_missing_return_is_named(exercise):
    assert (
        visible_verdict(exercise, {exercise.name: lambda *arguments: print(arguments)}).advice.mistake
        == "missing_return"
    )


@each_exercise("function")
def test_returning_the_visible_values_earns_nothing(exercise):
    right = as_graded(exercise, getattr(key(exercise.lesson).reference, exercise.name))
    memory = {}

    def remember(*arguments):
        return memory.setdefault(show(arguments, room=10**6), right(*arguments))

    def recite(*arguments):
        if (called := show(arguments, room=10**6)) not in memory:
            raise Crash("KeyError")
        return memory[called]

    visible = run_visible(exercise, remember)
    constants = [lambda *_, value=value: value for value in [*list(memory.values())[:8], 0, 1, None, [], {}]]
    for cheat in [recite, *constants]:
        assert share_earned(visible, key(exercise.lesson).run_hidden(exercise, cheat, seed=0)) == 0


@each_exercise("function", "plot")
def test_a_result_of_any_form_is_judged_and_does_not_stop_the_tests(exercise):
    class EqualToAll:
        def __eq__(self, other):
            return True

    odd = [EqualToAll(), "text", float("nan"), 10**400, [[1, 2], [3]], {"a": None}, [None, None], -1]
    for value in odd:
        junk = as_graded(exercise, lambda *_, value=value: plain(value))
        assert (
            share_earned(run_visible(exercise, junk), key(exercise.lesson).run_hidden(exercise, junk, seed=0))
            == 0
        ), value


@each_exercise("choice")
def test_each_option_has_its_own_explanation(exercise):
    reviews = [visible_verdict(exercise, {exercise.name: letter}) for letter in exercise.entries]
    assert sum(result.passed for result in reviews) == 1
    assert len({result.advice for result in reviews if result.advice}) == len(exercise.entries)


@each_exercise()
def test_there_are_three_hints(exercise):
    assert len(set(filter(None, exercise.hints))) == 3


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
