"""Proving a lesson before students meet it: the answers pass, the stubs fail, and each listed mistake is caught."""

import ast
import copy
import inspect
import random
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from traceback import walk_tb
from types import FrameType
from typing import Any

import numpy as np

from treebook.checking import examples
from treebook.checking.calls import Crash, local
from treebook.checking.comparison import rule_of
from treebook.checking.expect import Failure, require
from treebook.checking.experiments import Experiment, experiment_in
from treebook.checking.literals import as_code, replayable
from treebook.checking.outcomes import Outcome, run_check, run_visible
from treebook.checking.plain import Opaque, is_pandas, leaves, plain
from treebook.checking.sizes import size
from treebook.checking.stubs import is_stub_statement
from treebook.exercises import HINT_STEPS, Exercise, label
from treebook.judging.judge import examine
from treebook.judging.tests import Tests
from treebook.notebook.kernel_answers import KernelAnswers
from treebook_grader.building.names import require_defined_names
from treebook_grader.grading.full_tests import FullTests
from treebook_grader.lessons import generated_tests
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.lessons.folders import ANSWERS, PACKAGE_PREFIX, PROSE
from treebook_grader.lessons.generated_tests import stream
from treebook_grader.marking.rubric import read_rubric
from treebook_grader.settings import unknown

_OTHER_SEEDS = (1, 2)
_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)


def prove(key: AnswerKey) -> None:
    """Check that a lesson's answers, tests and mistakes agree. Raises AuthorError at the first fault."""
    _require_known_names(key)
    for exercise in key.unsealed.values():
        if len(exercise.hints) > len(HINT_STEPS):
            problem = f"{exercise.name} has more than {len(HINT_STEPS)} hints. Join some."
            raise key.folder.error_about(f'"{exercise.name}"', "exercises", problem)
        _require_a_fitting_kind(key, exercise)
        if exercise.is_code:
            _require_a_result(key, exercise)
            _require_the_answer_to_pass(key, exercise)
            _require_tests(key, exercise)
            _require_any_draws_to_pass(key, exercise)
            _require_a_steady_value(key, exercise)
            _require_the_stub_to_fail(key, exercise)
            _require_unseen_inputs(key, exercise)
            _require_order_to_count(key, exercise)
        else:
            _require_mistakes_to_fit(key, exercise)
    for exercise in key.lesson.exercises.values():
        _require_mistakes_to_cost(key, exercise)
    require_defined_names(key)
    _require_rubrics_to_fit(key)


def _require_known_names(key: AnswerKey) -> None:
    if not key.unsealed:
        problem = 'The lesson has no exercise. Place one with an empty block: ```python exercise="name"'
        raise key.folder.error(PROSE, None, problem)
    tests = key.export("tests")
    for prefix, names, known in (
        ("exercises", key.declared.by_name, list(key.unsealed)),
        ("tests", [*tests.by_exercise, *tests.generators, *tests.experiments], list(key.tests)),
        (
            "mistakes",
            [
                *(each.exercise for each in key.mistakes.all),
                *key.mistakes.explanations,
                *key.mistakes.accepted,
            ],
            key.names,
        ),
    ):
        for name in (name for name in names if name not in known):
            if name in key.names:
                problem = f"{name} is worked by hand, so it has no tests. Remove this one."
            elif name in key.sources:
                problem = f'{name} is not placed. Add an empty block to {PROSE}: ```python exercise="{name}"'
            else:
                problem = f"That is an {unknown('exercise', name, key.unsealed)}"
            raise key.folder.error_about(f'"{name}"', prefix, problem)


def _require_rubrics_to_fit(key: AnswerKey) -> None:
    sheet = replace(key.sheet, points=key.own_points)
    for part in (part for part in key.parts if part.role == "rubric" and part.name in sheet.rubrics):
        for item in (each for each in read_rubric(sheet, part.name).items if each.points > each.out_of):
            problem = f"A rubric item gives {item.points:g} points, and {part.name} is worth {item.out_of:g}."
            raise key.folder.error(PROSE, part.line, f"{problem} Lower it, or set `points` in exercises.py.")


def _require_a_fitting_kind(key: AnswerKey, exercise: Exercise) -> None:
    name = exercise.name
    if key.declared.by_name[name].quiz and not exercise.kind.checks_form_only:
        problem = f"{name} cannot be a quiz item: only a number, table, choice or text can. Remove `quiz`."
        raise key.folder.error_about(f'"{name}"', "exercises", problem)
    if problem := exercise.kind.fault(exercise, key.references[name]):
        raise key.folder.error(ANSWERS, key.definitions[name].lineno, problem)
    if exercise.is_code and not is_stub_statement(ast.parse(key.stubs[name]).body[-1]):
        problem = f"Its skeleton already gives {name} a value. Hide the lines that assign it, and all below."
        raise key.folder.error(ANSWERS, key.definitions[name].lineno, problem)


def _require_tests(key: AnswerKey, exercise: Exercise) -> None:
    name = exercise.name
    if key.tests[name] and exercise.checks:
        return
    if exercise.kind.takes_inputs and not key.export("tests").experiments.get(name):
        lacking, remedy = "inputs", f'add a generator under @tests.inputs("{name}")'
    else:
        visible = ", visible=True" if key.tests[name] else ""
        lacking, remedy = "hidden test", f'add an experiment under @tests.use("{name}"{visible})'
    problem = f"{name} has no {'visible check' if key.tests[name] else lacking}. In tests.py, {remedy}."
    raise key.folder.error(ANSWERS, key.definitions[name].lineno, problem)


def _require_a_result(key: AnswerKey, exercise: Exercise) -> None:
    """Otherwise the tests would ask every student for None."""
    definition = key.definitions[exercise.name]
    is_used = key.export("tests").experiments.get(exercise.name)
    if is_used or not exercise.kind.takes_inputs:
        return
    ends = (ast.Return, ast.Yield, ast.YieldFrom)
    if not any(isinstance(node, ends) and node.value for node in ast.walk(definition)):
        problem = f"{exercise.name} returns nothing, so there is no result to test. Add a `return`, or use @tests.use."
        raise key.folder.error(ANSWERS, definition.lineno, problem)


def _require_mistakes_to_fit(key: AnswerKey, exercise: Exercise) -> None:
    right = getattr(key.reference, exercise.name, None)
    if not isinstance(right, dict):
        return
    for mistake in key.mistakes.of(exercise.name):
        if not all(isinstance(way, Mapping) and way.keys() <= right.keys() for way in mistake.ways):
            problem = (
                f"{exercise.name} is a table, so give {mistake.id} as a dict of wrong entries. "
                f"The keys are {', '.join(map(repr, right))}."
            )
            raise key.folder.error_about(f'"{mistake.id}"', "mistakes", problem)


def _require_the_answer_to_pass(key: AnswerKey, exercise: Exercise) -> None:
    answer = key.answer(exercise.name)
    for seed in (key.settings.seed, *_OTHER_SEEDS):
        for test in key.tests[exercise.name]:
            _run(key, exercise, test, answer, stream(seed, exercise.name, test))
    for check in exercise.checks:
        _run(key, exercise, check, answer)


def _run(key: AnswerKey, exercise: Exercise, test: Callable[..., object], answer: Any, *rng: Any) -> None:
    function = local(answer, exercise.kind)
    is_generated = _is_generated(test)

    def incomparable() -> Exception:
        problem = (
            f"{exercise.name} gives a result that cannot be compared: a random one, nan, or an object that is "
            "no dataclass. Return a value, test a property with @tests.of, or use the object in @tests.use."
        )
        return key.folder.error(ANSWERS, key.definitions[exercise.name].lineno, problem)

    def can_be_sent(argument: Any) -> bool:
        if is_generated and (callable(argument) or hasattr(argument, "fit")):
            return False
        return not (inspect.isfunction(argument) and argument.__module__.startswith(PACKAGE_PREFIX))

    def comparable(*arguments: Any) -> Any:
        if not experiment_in(arguments) and not all(map(can_be_sent, arguments)):
            problem = f"Only data can be passed to {exercise.name} here. Pass any other object in @tests.use."
            raise key.folder.error_in(test, problem)
        try:
            result = function(*arguments)
        except Crash as crash:
            experiment = experiment_in(arguments)
            if experiment and (
                _skips_a_yield(experiment, crash) or not crash.line.startswith(("raise", "assert"))
            ):
                problem = (
                    f"This experiment ends in {crash.error} ({crash.message}). If it should raise there, "
                )
                problem += "pass the function and its arguments apart: `yield raised(function, argument)`."
                raise key.folder.error_in(test, problem) from None
            raise
        objects = [leaf for leaf in leaves(result) if isinstance(leaf, Opaque)]
        if objects and experiment_in(arguments):
            problem = f"This experiment yields {objects[0]}, which cannot be compared. Yield its attributes, "
            raise key.folder.error_in(test, f"{problem}or the results of calling it or its methods.")
        require(not is_generated or (result == result and not objects), "")
        return result

    with key.folder.blaming_the_author("tests.py"), rule_of(exercise):
        try:
            test(comparable, *rng)
        except Crash as crash:
            problem = f"{exercise.name} raises {crash.error} ({crash.message}) in this test: {label(test)}"
            raise key.folder.error_about(
                crash.line or f"def {exercise.name}", "answers", f"{problem} Fix either."
            ) from None
        except Failure as failure:
            if is_generated:
                raise incomparable() from None
            problem = f"The answer to {exercise.name} fails this test. {failure.problem}"
            raise key.folder.blame(failure, ANSWERS, f"{problem} Fix the test or the answer.") from None


def _skips_a_yield(experiment: Experiment, crash: Crash) -> bool:
    """Say whether the experiment has a `yield` below the line at which it ended."""
    places = walk_tb(crash.__context__.__traceback__ if crash.__context__ else None)
    ends = [line for frame, line in places if frame.f_globals.get("__name__") == "experiment"][:1]
    # It is compiled below two lines of imports.
    return any(
        re.search(r"\byield\b", each) for end in ends for each in experiment.code.split("\n")[end - 2 :]
    )


def _require_unseen_inputs(key: AnswerKey, exercise: Exercise) -> None:
    """No hidden test may be passed by copying from the visible checks."""
    if exercise.kind.draws:
        return
    answer = local(key.answer(exercise.name))

    def calls_of(test: Callable[..., object], *rng: Any) -> tuple[Outcome, list[tuple[Any, ...]]]:
        made: list[tuple[Any, ...]] = []

        def noted(*arguments: Any) -> Any:
            made.append(copy.deepcopy(arguments))
            return answer(*arguments)

        return run_check(exercise, test, noted, *rng, prepare=None if rng else replayable), made

    seen, shown, largest = set(), set(), 0
    for check in exercise.checks:
        outcome, calls = calls_of(check)
        codes, largest = set(map(as_code, calls)), max([largest, *map(size, calls)])
        seen |= codes
        # A check that fails shows a right result, but not that of a call without arguments unless it quotes it.
        if outcome.comparisons or (any(calls) and not getattr(check, "withholds_result", False)):
            shown |= codes
    hidden = {}
    for test in key.tests[exercise.name]:
        _, calls = calls_of(test, stream(key.settings.seed, exercise.name, test))
        hidden[test] = {as_code(call) if size(call) <= largest else "" for call in calls}
    has_one_input = key.parameters.get(exercise.name) and set().union(*hidden.values()) <= seen
    for test, codes in hidden.items():
        if has_one_input or codes <= shown:
            remedy = (
                "Give it other inputs."
                if key.parameters.get(exercise.name)
                else "Remove the visible check that quotes the result, and test it with @tests.inputs."
            )
            problem = (
                f"This test calls {exercise.name} only as the visible checks do, so a copied result passes."
            )
            raise key.folder.error_in(test, f"{problem} {remedy}")


def _require_order_to_count(key: AnswerKey, exercise: Exercise) -> None:
    """An answer that only sorts a table is matched by one that does nothing, unless its author asks for order."""
    idle = local(lambda *arguments: next((each for each in arguments if is_pandas(plain(each))), None))
    if all(outcome.passed for outcome in key.run_hidden(exercise, idle, key.settings.seed)):
        remedy = (
            f'If the order counts, say so in exercises.py: exercises.add("{exercise.name}", ordered=True).'
        )
        problem = f"{exercise.name} passes if it returns its argument unchanged. {remedy}"
        raise key.folder.error(ANSWERS, key.definitions[exercise.name].lineno, problem)


def _require_any_draws_to_pass(key: AnswerKey, exercise: Exercise) -> None:
    """A student may draw in another order than the answer does, so no result may hang on the very draws."""
    home, answer = key.folder.module("answers").__name__, key.right_answer(exercise)  # type: ignore[union-attr]

    def draw_once_more(frame: FrameType, event: str, _: Any) -> None:
        if event == "call" and frame.f_globals.get("__name__") == home:
            for value in frame.f_locals.values():
                if isinstance(value, _GENERATORS):
                    value.random()

    def drawing_otherwise(*arguments: Any) -> Any:
        if experiment_in(arguments) or any(isinstance(each, _GENERATORS) for each in arguments):
            sys.setprofile(draw_once_more)
        try:
            return answer(*arguments)
        finally:
            sys.setprofile(None)

    for test in filter(_is_generated, key.tests[exercise.name]):
        if not generated_tests.run_hidden_test(exercise, test, key.settings.seed, drawing_otherwise).passed:
            problem = (
                f"{exercise.name} draws from a generator that it is given, and a right answer may draw in another "
                "way. Test a property of the result instead, with @tests.of, or yield one. Give the answer a "
                "generator of its own, such as `rng.spawn(1)[0]`."
            )
            raise key.folder.error_in(test, problem)


def _require_a_steady_value(key: AnswerKey, exercise: Exercise) -> None:
    """A variable's lines are run again, as a student would run them."""
    if not exercise.kind.is_variable:
        return
    with key.folder.blaming_the_author(ANSWERS):
        again = local(key.define(exercise.name, key.sources[exercise.name]))
    if not all(outcome.passed for outcome in key.run_hidden(exercise, again, key.settings.seed)):
        problem = (
            f"{exercise.name} differs from run to run. Fix its seed, or test a property with @tests.use."
        )
        raise key.folder.error(ANSWERS, key.definitions[exercise.name].lineno, problem)


def _is_generated(test: Callable[..., object]) -> bool:
    return test.__module__ in (examples.__name__, generated_tests.__name__)


def _require_the_stub_to_fail(key: AnswerKey, exercise: Exercise) -> None:
    blank = local(
        key.define(exercise.name, exercise.kind.stub(exercise, key.references[exercise.name])),
        exercise.kind,
    )
    outcomes = [*run_visible(exercise, blank), *key.run_hidden(exercise, blank, key.settings.seed)]
    tests: list[Callable[..., object]] = [*exercise.checks, *key.tests[exercise.name]]
    for test, outcome in zip(tests, outcomes, strict=True):
        if outcome.passed:
            problem = f"An empty {exercise.name} passes this test. Call the function that the test is given."
            raise key.folder.error_in(test, problem)


def _require_mistakes_to_cost(key: AnswerKey, exercise: Exercise) -> None:
    for mistake in key.mistakes.of(exercise.name):
        if not mistake.ways:
            problem = f"{mistake.id} has advice but no wrong answer. Add one after the advice."
            raise key.folder.error_about(f'"{mistake.id}"', "mistakes", problem)
        for way in mistake.ways:
            with key.folder.blaming_the_author("mistakes.py"):
                wrong = key.define(exercise.name, key.wrong_source(exercise.name, way))
            if not _is_caught(key, exercise, wrong):
                remedy = (
                    "Add inputs that show it to tests.py." if exercise.is_code else "Choose other numbers."
                )
                problem = f"The mistake {mistake.id} in {exercise.name} is not caught when grading. {remedy}"
                raise key.folder.error_about(f'"{mistake.id}"', "mistakes", problem)


def _is_caught(key: AnswerKey, exercise: Exercise, wrong: Any) -> bool:
    if not exercise.is_code:
        answers = KernelAnswers(key.lesson, {exercise.name: wrong})
        tests = (
            FullTests(key, 0, lambda *_: None)
            if exercise.kind.checks_form_only
            else Tests(key.lesson, key.records)
        )
        return examine(exercise, answers, tests).share < 1
    function = local(wrong, exercise.kind)
    return any(
        not generated_tests.run_hidden_test(exercise, test, key.settings.seed, function).passed
        for test in key.tests[exercise.name]
    )
