"""Proving a lesson before students meet it: the answers pass, the stubs fail, and each listed mistake is caught."""

import ast
import builtins
import inspect
import random
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from symtable import symtable
from traceback import walk_tb
from types import FrameType
from typing import Any

import numpy as np

from treebook.authoring import Mistake
from treebook.checking import examples
from treebook.checking.calls import Crash, local
from treebook.checking.comparison import rule_of
from treebook.checking.expect import Failure, require
from treebook.checking.experiments import Experiment, experiment_in
from treebook.checking.literals import as_code
from treebook.checking.outcomes import run_visible
from treebook.checking.parsing import nodes_in
from treebook.checking.plain import Opaque, is_pandas, leaves, plain
from treebook.checking.sizes import size
from treebook.checking.stubs import is_stub_statement
from treebook.exercises import HINT_STEPS, Exercise, label
from treebook.judging.judge import examine
from treebook.judging.tests import Tests
from treebook.notebook.kernel_answers import KernelAnswers
from treebook_grader.errors import AuthorError
from treebook_grader.grading.full_tests import FullTests
from treebook_grader.lessons import generated_tests
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.lessons.folders import ANSWERS, PACKAGE_PREFIX, PROSE
from treebook_grader.lessons.generated_tests import run_hidden_test, stream
from treebook_grader.lessons.opening import imports_of, is_opening
from treebook_grader.lessons.pictures import local_pictures
from treebook_grader.lessons.prose import read_parts
from treebook_grader.lessons.sealing import calls_of
from treebook_grader.marking.rubric import read_rubric
from treebook_grader.settings import unknown
from treebook_grader.work import Cell

Function = Callable[..., Any]

NOT_IN_THE_NOTEBOOK = f'Import in {PROSE} what the answer needs, or add there: ```python given="name".'
_OTHER_SEEDS = (1, 2)
_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_IN_EVERY_KERNEL = {*vars(builtins), "display", "get_ipython", "In", "Out"}
# With these, only running the notebook tells which names it has.
_UNFORESEEABLE = ("import *", "exec(", "globals()", "NameError")

_INCOMPARABLE = (
    "{} gives a result that cannot be compared: a random one, nan, or an object that is no dataclass. "
    "Return a value, test a property with @tests.of, or use the object in @tests.use."
)
_ENDS_EARLY = (
    "This experiment ends in {0.error} ({0.message}). If it should raise there, pass the function and its "
    "arguments apart: `yield raised(function, argument)`."
)
_YIELDS_AN_OBJECT = (
    "This experiment yields {}, which cannot be compared. Yield its attributes, or the results of calling it or "
    "its methods."
)
_DRAWS_COUNT = (
    "{} draws from a generator that it is given, and a right answer may draw in another way. Test a property of the "
    "result instead, with @tests.of, or yield one. Give the answer a generator of its own, such as `rng.spawn(1)[0]`."
)
_ONLY_SORTS = (
    "{0} passes if it returns its argument unchanged. "
    'If the order counts, say so in exercises.py: exercises.add("{0}", ordered=True).'
)


def prove(key: AnswerKey) -> None:
    """Check that a lesson's prose, answers, tests and mistakes agree. Raises AuthorError at the first fault."""
    _require_known_names(key)
    _require_pictures(key)
    for exercise in key.unsealed.values():
        _require_a_fitting_declaration(key, exercise)
        if exercise.is_code:
            _require_the_answer_to_pass(key, exercise)
            _require_tests(key, exercise)
            _require_other_runs_to_pass(key, exercise)
            _require_doing_nothing_to_fail(key, exercise)
            _require_unseen_inputs(key, exercise)
    for exercise in key.lesson.exercises.values():
        for mistake in key.mistakes.of(exercise.name):
            _require_the_mistake_to_cost(key, exercise, mistake)
    _require_defined_names(key)
    _require_rubrics_to_fit(key)


def error_in_cell(key: AnswerKey, source: str, problem: str) -> AuthorError:
    """Make an error that points at the part of lesson.md from which a notebook's cell was made."""
    text = imports_of(Cell("code", source))
    made = (part for part in key.parts if text in (part.text, key.sources.get(part.text)))
    return key.folder.error(PROSE, next((part.line for part in made), None), problem)


def _require_known_names(key: AnswerKey) -> None:
    if not key.unsealed:
        problem = 'The lesson has no exercise. Place one with an empty block: ```python exercise="name"'
        raise key.folder.error(PROSE, None, problem)
    tests, mistakes = key.written_tests, key.mistakes
    advised = [*(each.exercise for each in mistakes.all), *mistakes.explanations, *mistakes.accepted]
    for file, names, known in (
        ("exercises", key.declared.by_name, list(key.unsealed)),
        ("tests", [*tests.by_exercise, *tests.generators, *tests.experiments], list(key.tests)),
        ("mistakes", advised, key.names),
    ):
        for name in (name for name in names if name not in known):
            if name in key.names:
                problem = f"{name} is worked by hand, so it has no tests. Remove this one."
            elif name in key.placed:
                problem = f'{name} is an exercise. Write exercise="{name}".'
                raise key.folder.error(PROSE, key.placed[name].line, problem)
            elif name in key.sources:
                problem = f'{name} is not placed. Add an empty block to {PROSE}: ```python exercise="{name}"'
            else:
                problem = f"That is an {unknown('exercise', name, key.unsealed)}"
            raise key.folder.error_about(f'"{name}"', file, problem)


def _require_pictures(key: AnswerKey) -> None:
    """A picture that is in the folder is in the text by now, so any other address is of a missing one."""
    for part in (part for part in read_parts(key.folder) if part.role not in ("code", "answer")):
        for src in local_pictures(part.text, key.folder.text(PROSE)):
            problem = f"The folder has no picture {src}. Put it there, or fix the name and its capitals."
            raise key.folder.error(PROSE, part.line + part.text.count("\n", 0, part.text.find(src)), problem)


def _require_a_fitting_declaration(key: AnswerKey, exercise: Exercise) -> None:
    name = exercise.name
    if len(exercise.hints) > len(HINT_STEPS):
        problem = f"{name} has more than {len(HINT_STEPS)} hints. Join some."
        raise key.folder.error_about(f'"{name}"', "exercises", problem)
    if key.declared.by_name[name].quiz and not exercise.kind.checks_form_only:
        problem = f"{name} cannot be a quiz item: only a number, table, choice or text can. Remove `quiz`."
        raise key.folder.error_about(f'"{name}"', "exercises", problem)
    if problem := exercise.kind.fault(exercise, key.references[name]):
        raise key.error_at(name, problem)
    if exercise.is_code and not is_stub_statement(ast.parse(key.stubs[name]).body[-1]):
        problem = f"Its skeleton already gives {name} a value. Hide the lines that assign it, and all below."
        raise key.error_at(name, problem)


def _require_the_answer_to_pass(key: AnswerKey, exercise: Exercise) -> None:
    name, seeds = exercise.name, (key.settings.seed, *_OTHER_SEEDS)
    runs: list[tuple[Function, list[Any]]] = [
        (test, [stream(seed, name, test)]) for seed in seeds for test in key.tests[name]
    ]
    for test, rng in runs + [(check, []) for check in exercise.checks]:
        with key.folder.blaming_the_author("tests.py"), rule_of(exercise):
            try:
                test(_answer_for_proof(key, exercise, test), *rng)
            except Crash as crash:
                problem = f"{name} raises {crash.error} ({crash.message}) in this test: {label(test)}"
                raise key.folder.error_about(crash.line or f"def {name}", "answers", problem) from None
            except Failure as failure:
                if _is_generated(test):
                    raise key.error_at(name, _INCOMPARABLE.format(name)) from None
                problem = f"The answer to {name} fails this test. {failure.problem} Fix either."
                raise key.folder.blame(failure, ANSWERS, problem) from None


def _answer_for_proof(key: AnswerKey, exercise: Exercise, test: Function) -> Function:
    """Wrap the answer so that it refuses calls and results that would not work with a student's in a worker."""

    def is_live(argument: Any) -> bool:
        is_ours = inspect.isfunction(argument) and argument.__module__.startswith(PACKAGE_PREFIX)
        return is_ours or (_is_generated(test) and (callable(argument) or hasattr(argument, "fit")))

    def call(*arguments: Any) -> Any:
        experiment = experiment_in(arguments)
        if not experiment and any(map(is_live, arguments)):
            problem = f"Only data can be passed to {exercise.name} here. Pass any other object in @tests.use."
            raise key.folder.error_in(test, problem)
        try:
            result = key.right_answer(exercise)(*arguments)
        except Crash as crash:
            if experiment and not _ends_as_meant(experiment, crash):
                raise key.folder.error_in(test, _ENDS_EARLY.format(crash)) from None
            raise
        objects = [leaf for leaf in leaves(result) if isinstance(leaf, Opaque)]
        if objects and experiment:
            raise key.folder.error_in(test, _YIELDS_AN_OBJECT.format(objects[0]))
        require(not _is_generated(test) or (result == result and not objects), "")
        return result

    return call


def _ends_as_meant(experiment: Experiment, crash: Crash) -> bool:
    """Say whether the answer raised on purpose, with no `yield` of the experiment still to come."""
    places = walk_tb(crash.__context__.__traceback__ if crash.__context__ else None)
    ends = [line for frame, line in places if frame.f_globals.get("__name__") == "experiment"][:1]
    yields = [node for node in nodes_in(experiment.code) if isinstance(node, ast.Yield | ast.YieldFrom)]
    # It is compiled below two lines of imports.
    skips_one = any(node.lineno + 2 > end for node in yields for end in ends)
    return crash.line.startswith(("raise", "assert")) and not skips_one


def _is_generated(test: Function) -> bool:
    return test.__module__ in (examples.__name__, generated_tests.__name__)


def _require_tests(key: AnswerKey, exercise: Exercise) -> None:
    name, kind = exercise.name, exercise.kind
    if key.tests[name] and exercise.checks:
        return
    if kind.is_definition and kind.returns_value and name not in key.written_tests.experiments:
        lacking, remedy = "inputs", f'a generator under @tests.inputs("{name}")'
    else:
        visible = ", visible=True" if key.tests[name] else ""
        lacking, remedy = "hidden test", f'an experiment under @tests.use("{name}"{visible})'
    lacking = "visible check" if key.tests[name] else lacking
    raise key.error_at(name, f"{name} has no {lacking}. In tests.py, add {remedy}.")


def _require_other_runs_to_pass(key: AnswerKey, exercise: Exercise) -> None:
    """No result may hang on the answer's very draws, as a student may draw in another order, or on one run."""
    name, answer = exercise.name, key.right_answer(exercise)

    def draw_once_more(frame: FrameType, event: str, _: Any) -> None:
        if event == "call" and frame.f_globals.get("__name__") == key.reference.__name__:
            for generator in (each for each in frame.f_locals.values() if isinstance(each, _GENERATORS)):
                generator.random()

    def drawing_otherwise(*arguments: Any) -> Any:
        if experiment_in(arguments) or any(isinstance(each, _GENERATORS) for each in arguments):
            sys.setprofile(draw_once_more)
        try:
            return answer(*arguments)
        finally:
            sys.setprofile(None)

    for test in filter(_is_generated, key.tests[name]):
        if not run_hidden_test(exercise, test, key.settings.seed, drawing_otherwise).passed:
            raise key.folder.error_in(test, _DRAWS_COUNT.format(name))
    with key.folder.blaming_the_author(ANSWERS):
        again = None if exercise.kind.is_definition else local(key.define(name, key.sources[name]))
        if again and not key.passes(exercise, again):
            problem = f"{name} differs from run to run. Fix its seed, or test a property with @tests.use."
            raise key.error_at(name, problem)


def _require_doing_nothing_to_fail(key: AnswerKey, exercise: Exercise) -> None:
    """The stub must fail every test. To return None, or a table as it came, must fail one."""
    name = exercise.name
    blank = local(key.define(name, exercise.kind.stub(exercise, key.references[name])), exercise.kind)
    outcomes = [*run_visible(exercise, blank), *key.run_hidden(exercise, blank, key.settings.seed)]
    tests: list[Function] = [*exercise.checks, *key.tests[name]]
    for test, outcome in zip(tests, outcomes, strict=True):
        if outcome.passed:
            problem = f"An empty {name} passes this test. Call the function that the test is given."
            raise key.folder.error_in(test, problem)
    if key.passes(exercise, local(lambda *_: None)):
        problem = f"{name} returns nothing, so there is no result to test. Add a `return`, or use @tests.use."
        raise key.error_at(name, problem)
    idle = local(lambda *given: next((each for each in given if is_pandas(plain(each))), None))
    if key.passes(exercise, idle):
        raise key.error_at(name, _ONLY_SORTS.format(name))


def _require_unseen_inputs(key: AnswerKey, exercise: Exercise) -> None:
    """No hidden test may be passed by copying from the visible checks."""
    name, seen, shown, largest = exercise.name, set[str](), set[str](), 0
    for check in exercise.kind.by_result(exercise.checks):
        outcome, calls = calls_of(key, exercise, check)
        codes, largest = set(map(as_code, calls)), max([largest, *map(size, calls)])
        seen |= codes
        # A check that fails shows a right result, but not that of a call without arguments unless it quotes it.
        if outcome.comparisons or (any(calls) and not getattr(check, "withholds_result", False)):
            shown |= codes
    hidden = {}
    for test in exercise.kind.by_result(key.tests[name]):
        _, calls = calls_of(key, exercise, test, stream(key.settings.seed, name, test))
        hidden[test] = {as_code(call) if size(call) <= largest else "" for call in calls}
    remedy = "Remove the visible check that quotes the result, and test it with @tests.inputs."
    if key.parameters.get(name):
        remedy, shown = "Give it other inputs.", seen if set().union(*hidden.values()) <= seen else shown
    for test in (test for test, codes in hidden.items() if codes <= shown):
        problem = f"This test calls {name} only as the visible checks do, so a copied result passes. {remedy}"
        raise key.folder.error_in(test, problem)


def _require_the_mistake_to_cost(key: AnswerKey, exercise: Exercise, mistake: Mistake) -> None:
    def refusal(problem: str) -> AuthorError:
        return key.folder.error_about(f'"{mistake.id}"', "mistakes", problem)

    name, right = exercise.name, key.references[exercise.name].value
    if not mistake.ways:
        raise refusal(f"{mistake.id} has advice but no wrong answer. Add one after the advice.")
    fitting = (isinstance(way, Mapping) and way.keys() <= right.keys() for way in mistake.ways)
    if exercise.kind.has_parts and not all(fitting):
        raise refusal(f"{name} is a table, so give {mistake.id} as a dict of wrong entries among {[*right]}.")
    for way in mistake.ways:
        with key.folder.blaming_the_author("mistakes.py"):
            wrong = key.define(name, key.wrong_source(name, way))
        if _earns_full_marks(key, exercise, wrong):
            remedy = "Add inputs that show it to tests.py." if exercise.is_code else "Choose other numbers."
            raise refusal(f"The mistake {mistake.id} in {name} is not caught when grading. {remedy}")


def _earns_full_marks(key: AnswerKey, exercise: Exercise, answer: Any) -> bool:
    if exercise.is_code:
        return key.passes(exercise, local(answer, exercise.kind))
    is_quiz = exercise.kind.checks_form_only
    tests = FullTests(key, 0, lambda *_: None) if is_quiz else Tests(key.lesson, key.records)
    return examine(exercise, KernelAnswers(key.lesson, {exercise.name: answer}), tests).share >= 1


def _require_defined_names(key: AnswerKey) -> None:
    """Find, without running it, a name that the notebook uses and never defines."""
    cells = [cell for cell in key.worked_cells if cell.kind == "code"]
    written = [cell.source for cell in cells if not is_opening(cell)]
    if any(sign in source for source in written for sign in _UNFORESEEABLE):
        return
    try:
        names = {cell.source: _globals_in(cell.source) for cell in cells}
    except SyntaxError:  # Such as a magic, which may define anything.
        return
    models = {each.source for each in key.questions.values()}
    defined = _IN_EVERY_KERNEL.union(*(bound for bound, _ in names.values()))
    certain = _IN_EVERY_KERNEL.union(*(names[source][0] for source in names.keys() - models))
    for source in written:
        for name in sorted(names[source][1] - (defined if source in models else certain)):
            why = f"no cell defines. {NOT_IN_THE_NOTEBOOK}"
            why = "a student's answer need not define. Make it an exercise." if name in defined else why
            raise error_in_cell(key, source, f"This cell uses {name}, which {why}")


def _globals_in(source: str) -> tuple[set[str], set[str]]:
    """Give the global names that a cell binds and those that it uses, without IPython's `_` and its like."""
    scopes = [symtable(source, "cell", "exec")]
    for scope in scopes:
        scopes += scope.get_children()
    symbols = [each for scope in scopes for each in scope.get_symbols() if each.is_global()]
    bound = {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}
    return bound, {each.get_name() for each in symbols if each.is_referenced() and each.get_name()[0] != "_"}


def _require_rubrics_to_fit(key: AnswerKey) -> None:
    sheet = replace(key.sheet, points=key.own_points)
    for part in (part for part in key.parts if part.role == "rubric" and part.name in sheet.rubrics):
        for item in (each for each in read_rubric(sheet, part.name).items if each.points > each.out_of):
            problem = f"A rubric item gives {item.points:g} points, and {part.name} is worth {item.out_of:g}."
            raise key.folder.error(PROSE, part.line, f"{problem} Lower it, or set `points` in exercises.py.")
