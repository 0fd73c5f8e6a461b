"""Finding weak tests: small edits of an answer that still earn full marks, although they are not the same function."""

import ast
import difflib
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, takewhile, zip_longest
from typing import Any, NamedTuple

import numpy as np

from treebook.checking.calls import Crash
from treebook.checking.comparison import Rule, close
from treebook.checking.literals import as_code, show
from treebook.checking.outcomes import Outcome, describe_call, run_check
from treebook.checking.sizes import size
from treebook.exercises import Exercise
from treebook.tutor.edits import small_edits
from treebook.tutor.probes import BROKEN, digest
from treebook.tutor.program import Program
from treebook.tutor.syntax import NUMPY
from treebook_grader.grading.examples import with_numbers
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.lessons.folders import ANSWERS
from treebook_grader.lessons.generated_tests import Case, observations, stream

# In the meter's units, of about a microsecond. An edit may take so many times the answer's work on a test.
BUDGET, _ROOM, _LEAST_WORK = 2_000_000, 20, 20_000
_MOST_INPUTS, _SMALL, _OTHER_DRAWS, _MOST_SHOWN = 80, 200, (1, 2), 3

Arguments = tuple[Any, ...]
Function = Callable[..., Any]
Trial = Callable[[Function], Outcome]


class Survivor(NamedTuple):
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
    survivors: list[Survivor] = field(default_factory=list)


def report(key: AnswerKey) -> Iterator[str]:
    """Describe for the author what the tests miss, and what the checks cannot show. There may be no lines."""
    for name, generators in key.generators.items():
        for each in (each for each in generators if each.shown):
            # For a yielded truth, the label says enough.
            yielded = (observations(key.answer(name), one) for one in (each, each.shown))
            hidden, shown = (sum(not isinstance(value, bool) for value in values) for values in yielded)
            if shown < hidden:
                yield (
                    f"No example can show students all that {each.generator.__name__} in tests.py yields, as it "
                    "passes a function or works on a result. Set visible=True if its code gives nothing away."
                )
        try:
            exercise = key.unsealed[name]
            survivors = try_edits(key, exercise).survivors if exercise.kind.is_definition else []
        except Exception as error:  # The lesson is proven, and this is only advice.
            yield f"Edited versions of {name} could not be tried: {error}."
            continue
        if survivors:
            yield (
                f"Edited versions of {name} earn full marks. Add inputs that tell them from the answer, "
                "unless the docstring allows both results or rules such an input out."
            )
        first_by_line = {each.line: each for each in reversed(survivors)}
        for line, edited, evidence in sorted(first_by_line.values())[:_MOST_SHOWN]:
            yield f"  {key.folder.path.name}/{ANSWERS}, line {line}: {edited}\n    {evidence}"


def try_edits(key: AnswerKey, exercise: Exercise, budget: float = BUDGET) -> MutationResults:
    """Run the tests on small edits of the answer, likeliest first, until the budget of work is spent."""

    def hidden(test: Function, draw: int, function: Function) -> Outcome:
        return run_check(exercise, test, function, stream(key.settings.seed, exercise.name, test, draw))

    def first_failure(trials: list[Trial], version: Function) -> Outcome | None:
        for trial in trials:
            # An edit may never end.
            program.meter.allow(_LEAST_WORK + _ROOM * work[trial])
            program.seed()
            if not (outcome := trial(version)).passed:
                return outcome
        return None

    tests, right, found = key.tests[exercise.name], key.right_answer(exercise), MutationResults()
    scored: list[Trial] = [partial(run_check, exercise, check) for check in exercise.checks]
    scored += [partial(hidden, test, 0) for test in tests]
    redrawn: list[Trial] = [partial(hidden, test, draw) for draw in _OTHER_DRAWS for test in tests]
    further = list(_further_cases(right, [trial(right) for trial in scored]))
    with Program(key.answer(exercise.name), exercise.kind) as program:
        work = _work_of(program, scored + redrawn)
        scored.sort(key=work.__getitem__)
        # The slow trials matter only for an edit that is about to be reported, unless there is time for all.
        median = work[scored[len(scored) // 2]]
        quick = [trial for trial in scored if work[trial] <= max(budget / 100, median)]
        redrawn = [trial for trial in redrawn if work[trial] <= max(BUDGET / 100, median)]
        end = program.meter.work + budget
        for line, changed_lines, version in takewhile(lambda _: program.meter.work <= end, _mutants(program)):
            if first_failure(quick, version):
                found.caught += 1
                continue
            evidence = _difference(program, exercise, further, version)
            if not evidence and (failure := first_failure(redrawn, version)):
                evidence = f"It passes by luck, and fails this test on other draws: {failure.label}"
            if not evidence:
                found.same.append(changed_lines())
            elif first_failure(scored[len(quick) :], version):
                found.caught += 1
            else:
                found.survivors.append(Survivor(line, changed_lines(), evidence))
    return found


def _work_of(program: Program, trials: list[Trial]) -> dict[Trial, float]:
    """Measure the answer's own work on each trial. The first two also note the sorts of its variables."""
    noted, usual, work = program.version({}, noted=True), program.version({}), {}
    for at, trial in enumerate(trials):
        began = program.meter.work
        program.meter.allow(math.inf)
        if not (program.own and trial(noted if at < 2 else usual).passed):
            raise NotImplementedError("the answer cannot be run under a limit of work")
        work[trial] = program.meter.work - began
    return work


def _mutants(program: Program) -> Iterator[tuple[int, Callable[[], str], Function]]:
    """Give each distinct edit's line, a way to describe it, and the edited answer. Methods take turns."""
    outer, seen = program.outer_names(), {ast.unparse(part.node) for part in program.own}
    by_part = [[(part, edit) for edit in small_edits(part.node, part.sorts, outer)] for part in program.own]
    for part, edit in (each for turn in zip_longest(*by_part) for each in turn if each):
        if (text := ast.unparse(node := edit.apply(part.node))) not in seen:
            seen.add(text)
            yield (
                edit.line,
                partial(_changed_lines, ast.unparse(part.node), text),
                program.version({part: node}),
            )


def _difference(program: Program, exercise: Exercise, cases: list[Case], version: Function) -> str:
    for arguments, wanted in cases:
        program.meter.allow(_ROOM * _LEAST_WORK)
        try:
            if close(got := version(*arguments), wanted, Rule.of(exercise)):
                continue
            event = f"gives {show(got, 80)}"
        except Crash as crash:
            event = f"ends in {crash.error}"
        return f"{describe_call(exercise, arguments)} {event}. The answer gives {show(wanted, 80)}."
    return ""


def _further_cases(right: Function, outcomes: list[Outcome]) -> Iterator[Case]:
    """Vary the small calls that have one right result, from each test in turn, and give the answer's results."""
    compared = (each for turn in zip_longest(*(one.comparisons for one in outcomes)) for each in turn if each)
    calls = (each.arguments for each in compared if not each.what and size(each.arguments) <= _SMALL)
    varied = {as_code(each): each for each in variations(list(islice(calls, 12)))}
    for code in sorted(islice(varied, _MOST_INPUTS), key=len):
        with suppress(Crash):
            result = right(*varied[code])
            # Where the answer itself breaks down, the input is surely not allowed.
            if not digest(result).startswith(BROKEN) and "inf" not in show(result):
                yield varied[code], result


def _changed_lines(before: str, after: str) -> str:
    changes = list(difflib.ndiff(before.splitlines(), after.replace(NUMPY, "np").splitlines()))
    added, removed = ([line[2:].strip() for line in changes if line[0] == sign] for sign in "+-")
    if sorted(added) == sorted(removed):
        return f"with `{added[0]}` moved"
    return " / ".join(added) or f"without `{removed[0]}`"


def variations(calls: list[Arguments]) -> Iterator[Arguments]:
    """Vary one argument with what generators often leave out: zeros, signs, ties, limits and other scales.

    Shapes and types stay, and so do probabilities and shares.
    """
    for arguments in calls:
        entries = [float(each.flat[0]) for each in map(_as_numbers, arguments) if each.ndim and each.size]
        for at, argument in enumerate(arguments):
            numbers = _as_numbers(argument)
            is_chance = all(_are_chances(_as_numbers(each)) for call in calls for each in call[at : at + 1])
            for varied in _varied(numbers, entries) if numbers.size else ():
                if not np.array_equal(varied, numbers) and (_are_chances(varied) or not is_chance):
                    changed = with_numbers(argument, varied.astype(numbers.dtype))
                    yield *arguments[:at], changed, *arguments[at + 1 :]


def _are_chances(numbers: np.ndarray) -> bool:
    return bool(np.all((numbers >= 0) & (numbers <= 1)))


def _varied(numbers: np.ndarray, entries: list[float]) -> Iterator[np.ndarray]:
    if numbers.ndim == 0:
        # A number that equals an entry of another argument tells < from <=.
        scaled = [numbers * 1000, numbers / 1000] if numbers.dtype.kind == "f" else [numbers + 1]
        yield from map(np.array, [0, 1, -numbers, *scaled, *entries])
        return
    tied, zeroed = numbers.copy(), numbers.copy()
    tied[-1], zeroed.flat[0] = numbers[0], 0
    if numbers.dtype.kind != "f":
        # Integers may be labels or positions, of which only those that occur are known to be allowed.
        yield from (tied, numbers[::-1])
    elif (numbers >= 0).all() and np.allclose(numbers.sum(axis=-1), 1):
        for each in (tied, zeroed, numbers[::-1]):
            if each.sum(axis=-1).all():
                yield each / each.sum(axis=-1, keepdims=True)
    else:
        yield from (tied, zeroed, numbers[::-1], -numbers, numbers * 1000, numbers / 1000)


def _as_numbers(argument: Any) -> np.ndarray:
    """Empty for anything but a number, or an array, list or dict of them."""
    values = list(argument.values()) if isinstance(argument, dict) else argument
    is_flat = isinstance(values, list) and all(isinstance(each, int | float) for each in values)
    numbers = np.asarray(
        values if is_flat or isinstance(values, float | int | np.number | np.ndarray) else []
    )
    return numbers if numbers.dtype.kind in "if" else np.empty(0)
