"""Looking into a wrong answer where it lives: in the student's kernel, or in the grader's worker."""

import ast
import contextlib
import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from treebook.checking.calls import Crash
from treebook.checking.comparison import close, rule_of
from treebook.checking.expect import require
from treebook.checking.literals import as_code
from treebook.exercises import Exercise
from treebook.tutor.borrowing import RightAnswers
from treebook.tutor.probes import Probe, digest, often_differ, probes_of, response
from treebook.tutor.program import Changes, Program
from treebook.tutor.repairs import Judge, RepairSearch
from treebook.tutor.search import Candidate, EditTester, Fault, Test, find_slip
from treebook.tutor.stepping import step_through

_PROBE_WORK, _HABIT_WORK = 150_000, 100_000


@dataclass(frozen=True)
class SearchRequest:
    """What the judge asks of a search."""

    # The numbers of the visible checks that fail, in the order in which to try them.
    failing: Sequence[int] = ()
    # Some calls that go wrong, and those of them whose result an edit has to change.
    calls: Sequence[tuple[Any, ...]] = ()
    must_change: Sequence[tuple[Any, ...]] = ()
    # In units of work: for one small edit, and then for a larger repair.
    budget: float = 0
    repair_budget: float = 0
    # A worker that has been given any is never asked anything again.
    right_answers: RightAnswers | None = None
    # Whether its wrong results are single labels or numbers: see `treebook.tutor.probes.gives_one_value`.
    gives_one_value: bool = False
    # Any limit by the clock. Without one, the result does not depend on the machine.
    seconds: float | None = None
    # A call to step through, in place of any search.
    step_through: tuple[Any, ...] | None = None


@dataclass(frozen=True)
class Findings:
    """What a search showed."""

    fault: Fault | None = None
    keeps_state: bool = False
    # The position of an argument that it changes.
    changed_argument: int | None = None
    # Of a call that was stepped through: each line with what it did, and the error's name or the result's digest.
    steps: Sequence[tuple[str, str]] = ()
    ending: str = ""


def investigate(
    exercise: Exercise, program: Program, request: SearchRequest, judge: Judge | None
) -> Findings:
    """Find an answer's side effects and its faulty line.

    `judge` has the last word on an edit that passes the visible checks. Without it, the probes have.
    """
    if not (answer := program.answer):
        return Findings()
    if request.step_through is not None:
        return Findings(None, False, None, *step_through(program, answer, request.step_through))
    calls, probes = request.calls, probes_of(exercise, program.namespace)
    effects = (_keeps_state(program, calls), _changed_argument(program, calls[0])) if calls else ()
    failing_first = dict.fromkeys([*request.failing, *range(len(exercise.checks))])
    checks = exercise.kind.search_tests(exercise.checks, failing_first)
    exact = [each for each in probes if each.is_exact]
    tests: list[Test] = [*checks, *(partial(_try_probe, each) for each in exact)]
    tests += [_must_change(program, each) for each in request.must_change]
    program.steady = exercise.sealed.get("settled", ())
    # Only ties part a right edit from these probes, so one that often differs is kept for when nothing is better.
    loose = [each for each in probes if not each.is_exact and request.gives_one_value]
    nearly: list[Candidate] = []

    def fits_probes(candidate: Candidate) -> bool:
        version = bounded(program, candidate.changes)
        if _misses(version, exact):
            return False
        results = [response(version, each.arguments) for each in loose]
        if differs := often_differ(loose, results, [each.right for each in loose]):
            nearly.append(candidate)
        return not differs

    def confirmed(changes: Changes) -> bool:
        work = program.meter.work
        verdict = judge(changes) if judge else not _misses(bounded(program, changes), exact)
        # The last word is not counted as work.
        program.meter.work = work
        return verdict

    with rule_of(exercise):
        fault = None
        if request.budget:
            tester = EditTester(program, tests if judge else checks, request.budget)
            fault = find_slip(tester, (lambda each: confirmed(each.changes)) if judge else fits_probes)
        if nearly and not fault:
            fault = Fault((nearly[0].place,), is_slip=True)
        if request.repair_budget and not fault and isinstance(answer.node, ast.FunctionDef):
            tester = EditTester(program, tests, request.repair_budget)
            fault = RepairSearch(answer, tester, request.right_answers or RightAnswers(), confirmed).run()
    return Findings(fault, *effects)


def bounded(
    program: Program, changes: Changes | None = None, work: float = _PROBE_WORK
) -> Callable[..., Any]:
    """Give a version each of whose calls may do `work`."""
    version = program.version(changes or {})

    def call(*arguments: Any) -> Any:
        program.meter.allow(work)
        return version(*arguments)

    return call


def _keeps_state(program: Program, calls: Sequence[tuple[Any, ...]]) -> bool:
    """Say whether two fresh versions agree with each other, but not with one that has been called before."""

    def responses(history: Sequence[tuple[Any, ...]]) -> list[str]:
        version, found = program.version({}), []
        program.meter.allow(_HABIT_WORK)
        for arguments in [*history, calls[0]]:
            program.seed()
            found.append(response(version, arguments))
        return ["", ""] if program.meter.ran_out else found

    fresh, *_, used = responses(calls)
    # Code that draws from a generator of its own differs every time, whatever came before.
    return fresh != used and all(responses(each)[-1] == was for each, was in [((), fresh), (calls, used)] * 8)


def _changed_argument(program: Program, arguments: tuple[Any, ...]) -> int | None:
    given = copy.deepcopy(arguments)
    program.meter.allow(_HABIT_WORK)
    with contextlib.suppress(Crash):
        program.version({}, copies=False)(*given)
    return next((at for at, each in enumerate(given) if as_code(each) != as_code(arguments[at])), None)


def _misses(function: Callable[..., Any], probes: Sequence[Probe]) -> int:
    return sum(response(function, each.arguments) != each.right for each in probes)


def _try_probe(probe: Probe, function: Callable[..., Any]) -> None:
    try:
        require(digest(function(*probe.arguments)) == probe.right, "It is wrong here.")
    except Crash as crash:
        # The meter may refuse a step that a right answer takes. The hidden tests will tell.
        if crash.error != "OverflowError":
            raise


def _must_change(program: Program, arguments: tuple[Any, ...]) -> Test:
    """Make a test of a call that is known to go wrong."""
    before = ...
    with contextlib.suppress(Crash):
        before = bounded(program)(*arguments)
    return lambda function: require(not close(function(*arguments), before), "It goes wrong as before.")
