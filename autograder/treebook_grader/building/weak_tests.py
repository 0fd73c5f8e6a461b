"""Finding weak tests: small edits of an answer that still earn full marks, although they are not the same function."""

import ast
import difflib
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, zip_longest
from typing import Any

from treebook.checking.calls import Crash, local
from treebook.checking.comparison import Rule, close
from treebook.checking.literals import as_code, show
from treebook.checking.outcomes import Outcome, describe_call, run_check
from treebook.checking.sizes import size
from treebook.exercises import Exercise
from treebook.tutor.edits import small_edits
from treebook.tutor.probes import BROKEN, digest
from treebook.tutor.program import Program
from treebook.tutor.syntax import NUMPY
from treebook_grader.building.variations import Arguments, variations
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.lessons.folders import ANSWERS
from treebook_grader.lessons.generated_tests import observations, stream

# In the meter's units, of about a microsecond. An edit may take so many times the answer's work on a test.
BUDGET, _ROOM, _LEAST_WORK = 2_000_000, 20, 20_000
_MOST_INPUTS, _SMALL, _OTHER_DRAWS, _MOST_SHOWN = 80, 200, (1, 2), 3

Function = Callable[..., Any]
Trial = Callable[[Function], Outcome]


@dataclass(frozen=True)
class Survivor:
    line: int
    edited: str
    # How it is known to differ from the answer.
    evidence: str


@dataclass
class MutationResults:
    """What became of one answer's edits."""

    caught: int = 0
    # The changed lines of those that pass, and in which no difference was found.
    same: list[str] = field(default_factory=list)
    untried: int = 0
    survivors: list[Survivor] = field(default_factory=list)


def report(key: AnswerKey) -> Iterator[str]:
    """Describe for the author the edits that the tests miss. There are no lines if none matters."""
    for exercise in key.unsealed.values():
        for test in _unshown(key, exercise):
            yield (
                f"No example can show students all that {test} in tests.py yields, as it passes a function or "
                "works on a result. Set visible=True if its code gives nothing away."
            )
        try:
            has_inputs = exercise.is_code and not exercise.kind.is_variable
            survivors = try_edits(key, exercise).survivors if has_inputs else []
        except Exception as error:  # The lesson is proven, and this is only advice.
            yield f"Edited versions of {exercise.name} could not be tried: {error}."
            continue
        if survivors:
            yield (
                f"Edited versions of {exercise.name} earn full marks. Add inputs that tell them from the answer, "
                "unless the docstring allows both results or rules such an input out."
            )
        first_of_each_line = {each.line: each for each in reversed(survivors)}
        for line in sorted(first_of_each_line)[:_MOST_SHOWN]:
            yield f"  {key.folder.path.name}/{ANSWERS}, line {line}: {first_of_each_line[line].edited}"
            yield f"    {first_of_each_line[line].evidence}"


def _unshown(key: AnswerKey, exercise: Exercise) -> Iterator[str]:
    """Name the experiments whose examples leave values out. For a yielded truth, the label says enough."""
    for each in (each for each in key.generators.get(exercise.name, ()) if each.shown):
        counts = [
            sum(not isinstance(value, bool) for value in observations(key.answer(exercise.name), one))
            for one in (each, each.shown)
        ]
        if counts[1] < counts[0]:
            yield each.generator.__name__


def try_edits(key: AnswerKey, exercise: Exercise, budget: float = BUDGET) -> MutationResults:
    """Run the tests on small edits of the answer, likeliest first, until the budget of work is spent."""
    answer, findings = key.answer(exercise.name), MutationResults()
    right = local(answer, exercise.kind)
    scored: list[Trial] = [partial(run_check, exercise, check) for check in exercise.checks]
    scored += _hidden(key, exercise, 0)
    redrawn = [trial for draw in _OTHER_DRAWS for trial in _hidden(key, exercise, draw)]
    further = _further_inputs(right, [trial(right) for trial in scored])
    with Program(answer, exercise.kind.draws) as program:
        runner = _MutantRunner(program)
        if not program.own or not runner.calibrate(scored, redrawn):
            raise NotImplementedError("the answer cannot be run under a limit of work")
        scored.sort(key=runner.work.__getitem__)
        # The slow trials matter only for an edit that is about to be reported, unless there is time for all.
        median = runner.work[scored[len(scored) // 2]]
        quick = [trial for trial in scored if runner.work[trial] <= max(budget / 100, median)]
        slow = scored[len(quick) :]
        redrawn = [trial for trial in redrawn if runner.work[trial] <= max(BUDGET / 100, median)]
        end, outer = program.meter.work + budget, program.outer_names()
        by_part = [
            [(part, edit) for edit in small_edits(part.node, part.sorts, outer)] for part in program.own
        ]
        edits = [each for turn in zip_longest(*by_part) for each in turn if each]
        texts = {ast.unparse(part.node) for part in program.own}
        for tried, (part, edit) in enumerate(edits):
            original = ast.unparse(part.node)
            if program.meter.work > end:
                findings.untried = len(edits) - tried
                break
            node = edit.apply(part.node)
            if (text := ast.unparse(node)) in texts:
                continue
            texts.add(text)
            version = program.version({part: node})
            if runner.first_failure(quick, version):
                findings.caught += 1
            elif not (
                evidence := runner.difference(exercise, further, version) or _luck(runner, redrawn, version)
            ):
                findings.same.append(_changed_lines(original, text))
            elif runner.first_failure(slow, version):
                findings.caught += 1
            else:
                findings.survivors.append(Survivor(edit.line, _changed_lines(original, text), evidence))
    return findings


class _MutantRunner:
    """Runs versions of an answer under a limit of work, since an edit may never end."""

    def __init__(self, program: Program) -> None:
        self._program, self._meter = program, program.meter
        self.work: dict[Trial, float] = {}

    def calibrate(self, scored: list[Trial], redrawn: list[Trial]) -> bool:
        """Measure the answer's own work on each trial. False if it fails one."""
        noted, usual = self._program.version({}, noted=True), self._program.version({})
        for trial in [*scored, *redrawn]:
            began = self._meter.work
            self._meter.allow(math.inf)
            if not trial(noted if trial in scored[:2] else usual).passed:
                return False
            self.work[trial] = self._meter.work - began
        return True

    def first_failure(self, trials: list[Trial], version: Function) -> Outcome | None:
        for trial in trials:
            self._meter.allow(_LEAST_WORK + _ROOM * self.work[trial])
            self._program.seed()
            outcome = trial(version)
            if not outcome.passed:
                return outcome
        return None

    def difference(self, exercise: Exercise, further: list[tuple[Arguments, Any]], version: Function) -> str:
        rule = Rule.of(exercise)
        for arguments, wanted in further:
            self._meter.allow(_ROOM * _LEAST_WORK)
            try:
                if close(got := version(*arguments), wanted, rule):
                    continue
                event = f"gives {show(got, 80)}"
            except Crash as crash:
                event = f"ends in {crash.error}"
            return f"{describe_call(exercise, arguments)} {event}. The answer gives {show(wanted, 80)}."
        return ""


def _luck(runner: _MutantRunner, redrawn: list[Trial], version: Function) -> str:
    failure = runner.first_failure(redrawn, version)
    return f"It passes by luck, and fails this test on other draws: {failure.label}" if failure else ""


def _hidden(key: AnswerKey, exercise: Exercise, draw: int) -> list[Trial]:
    def run(test: Function, function: Function) -> Outcome:
        return run_check(exercise, test, function, stream(key.settings.seed, exercise.name, test, draw))

    return [partial(run, test) for test in key.tests[exercise.name]]


def _further_inputs(right: Function, outcomes: list[Outcome]) -> list[tuple[Arguments, Any]]:
    """With the answer's results. They vary the small calls that have one right result, from each test in turn."""
    by_test = [
        [each.arguments for each in outcome.comparisons if not each.what and size(each.arguments) <= _SMALL]
        for outcome in outcomes
    ]
    calls = (call for turn in zip_longest(*by_test) for call in turn if call)
    varied = {as_code(each): each for each in variations(list(islice(calls, 12)))}
    further = []
    for code in sorted(islice(varied, _MOST_INPUTS), key=len):
        try:
            result = right(*varied[code])
        except Crash:
            continue
        # Where the answer itself breaks down, the input is surely not allowed.
        if not digest(result).startswith(BROKEN) and "inf" not in show(result):
            further.append((varied[code], result))
    return further


def _changed_lines(before: str, after: str) -> str:
    changes = list(difflib.ndiff(before.splitlines(), after.replace(NUMPY, "np").splitlines()))
    added, removed = ([line[2:].strip() for line in changes if line[0] == sign] for sign in "+-")
    if sorted(added) == sorted(removed):
        return f"with `{added[0]}` moved"
    return " / ".join(added) or f"without `{removed[0]}`"
