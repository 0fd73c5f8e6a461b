"""Hidden tests and visible checks that come from comparing with the answer on generated inputs."""

import copy
import inspect
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from treebook.authoring import Declared, Generated, HiddenTest
from treebook.checking.calls import Crash, local
from treebook.checking.comparison import RELATIVE, RULE
from treebook.checking.examples import TRUTH, checksum, expect_call, sort_of
from treebook.checking.experiments import experiment_in
from treebook.checking.literals import as_code
from treebook.checking.outcomes import Outcome, Test
from treebook.checking.plain import is_number, leaves, plain, with_floats
from treebook.checking.seals import allowance, roundings_of, seal_number, seal_value
from treebook.exercises import CODE_TOLERANCE, Exercise, Kind, label

EXAMPLES = 4
# Large inputs take long, and few are needed beside the small ones.
_CALLS_WHEN_SMALL, _CALLS_WHEN_LARGE, _LARGE = 12, 3, 100
_MOST_DRAWS = 40

Generators = Sequence[Generated]
# The arguments of a call, and the answer's result.
Case = tuple[tuple[Any, ...], Any]


def stream(seed: int, exercise: str, test: Callable[..., Any], draw: int = 0) -> np.random.Generator:
    """A test's own stream of inputs. Draw 0 is the one that is scored; the others may be shown."""
    return np.random.default_rng(list(_seed_of(seed, exercise, test, draw)))


def seeded(exercise: Exercise, test: HiddenTest, seed: int) -> Test:
    """Give a hidden test on the inputs that are scored. Only its outcome's label and `passed` may be shown."""
    return Test(exercise, test, _seed_of(seed, exercise.name, test, 0))


def _seed_of(seed: int, exercise: str, test: Callable[..., Any], draw: int) -> tuple[int, int, int]:
    return seed, zlib.crc32(f"{exercise}/{test.__name__}".encode()), draw


def comparisons(answer: Callable[..., Any], generators: Generators) -> list[HiddenTest]:
    """Make the hidden tests that compare a function with `answer` on generated inputs.

    A generator that has a docstring, or that yields, is one test. Any other is a test for each size.
    """
    tests = []
    for each in (each for each in generators if each.is_scored):
        name, text = each.generator.__name__, each.generator.__doc__
        subject = f"It is right on {name.replace('_', ' ')}"
        if text or inspect.isgeneratorfunction(each.generator):
            tests.append(_comparison(answer, each, text or f"{subject}."))
        else:
            tests += [
                _comparison(answer, replace(each, sizes=(size,)), f"{subject} of size {size}.")
                for size in each.sizes
            ]
    return tests


def showable(test: HiddenTest) -> HiddenTest:
    """Give a test like this one whose calls may be shown. Only an experiment's own may not."""
    return vars(test).get("shown", test)


def tolerance_of(declared: Declared, generators: Generators | None, kind: Kind) -> float:
    """An exercise's tolerance. Its checks are never stricter than all of its generators."""
    if declared.tolerance is not None:
        return declared.tolerance
    return max(kind.tolerance, min((each.tolerance or 0 for each in generators or ()), default=0))


def examples(
    name: str, answer: Callable[..., Any], generators: Generators, declared: Declared
) -> list[dict[str, Any]]:
    """Small calls for the kit, from each generator in turn, with results that differ where they can."""
    generators = [each.shown or each for each in generators]
    generators = [each for each in generators if next(_cases(answer, each, np.random.default_rng(0)), None)]
    calls: dict[str, tuple[Any, float]] = {}
    # An experiment's docstring says what its example is about.
    labels: dict[str, str] = {}
    results: dict[str, str] = {}
    for draw in range(_MOST_DRAWS if generators else 0):
        each = generators[draw % len(generators)]
        # The hidden tests' streams are named otherwise, so that no seed makes them draw these.
        if not (case := next(_cases(answer, each, stream(0, f"{name}/visible", each.generator, draw)), None)):
            continue
        arguments, wanted = case
        tolerance = (declared.tolerance or 0) if each.tolerance is None else each.tolerance
        calls.setdefault(call := as_code(arguments), (wanted, max(tolerance, CODE_TOLERANCE)))
        if experiment_in(arguments):
            labels[call] = label(each.generator)
        results.setdefault(as_code(steady(wanted)), call)
        if len(results) == EXAMPLES:
            break
    fixed = {_only_call(answer, each) for each in generators} - labels.keys()
    chosen = sorted(calls, key=lambda call: (call in fixed, call not in results.values()))[:EXAMPLES]
    return [
        _example("It" if call == "()" else f"Example {number}", call, *calls[call], is_hidden=call in fixed)
        | ({"label": f"Example {number}: {labels[call]}"} if call in labels else {})
        for number, call in enumerate(sorted(chosen, key=len), start=1)
    ]


def _example(title: str, call: str, wanted: Any, tolerance: float, is_hidden: bool) -> dict[str, Any]:
    """As `treebook.checking.examples.check_of` reads it."""
    if not is_hidden:
        shown = {"result": as_code(steady(wanted)), "tolerance": tolerance}
        return {"label": f"{title} gives the right result.", "arguments": call, **shown}
    if call == "()" and (value := seal_value(steady(wanted), tolerance)):
        sort = TRUTH if isinstance(wanted, bool) else sort_of(wanted)
        sealed = {"value": value, "roundings": roundings_of(steady(wanted))}
        return {"label": "It is right.", "arguments": call, "sort": sort, **sealed}
    seal, total = None, checksum(wanted)
    if abs(total) < 1e14:
        room = (
            sum(max(tolerance, abs(each) * RELATIVE) for each in leaves(wanted) if is_number(each))
            or tolerance
        )
        seal = seal_number(call, steady(total), room) if allowance(total, room) == room else None
    claim = "is close to the right result" if is_number(wanted) else "has the checksum of the right result"
    claim += "" if is_number(wanted) or call != "()" else ". The grader compares each entry and label"
    claim = claim if seal else f"gives {sort_of(wanted)}, which is not checked here"
    return {"label": f"{title} {claim}.", "arguments": call, "sort": sort_of(wanted), "seal": seal}


def observations(answer: Callable[..., Any], inputs: Generated | None) -> list[Any]:
    """Give what one run of an experiment yields, if it has any."""
    return next(_cases(answer, inputs, np.random.default_rng(0)), ((), []))[1] if inputs else []


def _only_call(answer: Callable[..., Any], inputs: Generated) -> str | None:
    """The arguments, as code, of a generator's smallest test if that makes the same one call on every draw."""
    smallest = replace(inputs, sizes=(min(inputs.sizes),))
    cases = (
        case for seed in range(4) for case in islice(_cases(answer, smallest, np.random.default_rng(seed)), 5)
    )
    calls = (as_code(arguments) for arguments, _ in cases)
    first = next(calls, None)
    return first if all(call == first for call in calls) else None


def _comparison(answer: Callable[..., Any], inputs: Generated, text: str) -> HiddenTest:
    # A whole class meets the same cases. The other places are for the draws that may be shown.
    @lru_cache(maxsize=8)
    def cases(seed: int) -> list[Case]:
        return list(_cases(answer, inputs, np.random.default_rng(seed)))

    def test(function: Callable[..., Any], rng: np.random.Generator) -> None:
        for arguments, wanted in cases(int(rng.integers(2**63))):
            expect_call(function, arguments, wanted, RULE.get().but(inputs.tolerance))

    test.__doc__, test.__name__ = text, f"{inputs.generator.__name__}_{min(inputs.sizes)}"
    # So that an author's error can be shown at the generator's line.
    vars(test)["__wrapped__"] = vars(inputs.generator).get("written_as", inputs.generator)
    if inputs.shown:
        vars(test)["shown"] = _comparison(answer, inputs.shown, text)
    return test


def _cases(answer: Callable[..., Any], inputs: Generated, rng: np.random.Generator) -> Iterator[Case]:
    def case(drawn: Any) -> Case:
        # Copied, since a generator may go on to change what it has yielded.
        arguments = copy.deepcopy(drawn if type(drawn) is tuple else (drawn,))
        if experiment_in(arguments):
            try:
                return arguments, local(answer)(*arguments)
            except Crash as crash:
                return arguments, list(crash.observed)
        return arguments, plain(answer(*copy.deepcopy(arguments)))

    if inspect.isgeneratorfunction(inputs.generator):
        yield from map(case, inputs.generator(rng))
        return
    for size in sorted(inputs.sizes):
        results: set[str] = set()
        least = _CALLS_WHEN_SMALL // len(inputs.sizes) + 1 if size < _LARGE else _CALLS_WHEN_LARGE
        # It goes on until it has met two results, so that no constant passes by luck.
        for call in range(1, _MOST_DRAWS):
            arguments, wanted = case(inputs.generator(rng, size))
            yield arguments, wanted
            if len(results) < 2:
                results.add(repr(wanted))
            if call >= least and (len(results) > 1 or call >= 4 * least):
                break


def steady(value: Any) -> Any:
    """Round a value's floats, so that the generated files are the same on every machine."""
    return with_floats(value, lambda number: float(f"{number:.10g}"))


def run_hidden_test(exercise: Exercise, test: HiddenTest, seed: int, function: Callable[..., Any]) -> Outcome:
    """Run one hidden test on the inputs that `seed` draws. Only the outcome's label and `passed` may be shown."""
    return seeded(exercise, test, seed)(function)
