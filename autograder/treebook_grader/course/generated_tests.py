"""Hidden tests and visible checks that come from comparing with the answer on generated inputs."""

import copy
import inspect
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from treebook.authoring import Generated, HiddenTest
from treebook.checking.literals import as_code
from treebook.checking.plain import plain
from treebook.checking.tolerances import expect_closely

EXAMPLES = 4
# Large inputs take long, and few are needed beside the small ones.
_CALLS_WHEN_SMALL, _CALLS_WHEN_LARGE, _LARGE = 12, 3, 100
_MOST_DRAWS = 40

Generators = Sequence[Generated]
# The arguments of a call, and the answer's result.
Case = tuple[tuple[Any, ...], Any]


def stream(seed: int, exercise: str, test: Callable[..., Any], draw: int = 0) -> np.random.Generator:
    """A test's own stream of inputs. Draw 0 is the one that is scored; the others may be shown."""
    return np.random.default_rng([seed, zlib.crc32(f"{exercise}/{test.__name__}".encode()), draw])


def comparisons(answer: Callable[..., Any], generators: Generators) -> list[HiddenTest]:
    """A generator that has a docstring, or that yields, is one test. Any other is a test for each size."""
    tests = []
    for each in generators:
        name, label = each.generator.__name__, each.generator.__doc__
        subject = f"It is right on {name.replace('_', ' ')}"
        if label or inspect.isgeneratorfunction(each.generator):
            tests.append(_comparison(answer, each, label or f"{subject}."))
        else:
            tests += [
                _comparison(answer, replace(each, sizes=(size,)), f"{subject} of size {size}.")
                for size in each.sizes
            ]
    return tests


def examples(name: str, answer: Callable[..., Any], generators: Generators) -> list[dict[str, str]]:
    """Small calls for the kit, from each generator in turn, with results that differ where they can."""
    calls: dict[str, str] = {}
    for arguments, result in _small_calls(name, answer, generators):
        calls.setdefault(arguments, result)
        if len(set(calls.values())) == EXAMPLES:
            break
    telling = {result: arguments for arguments, result in reversed(calls.items())}.values()
    chosen = sorted(calls, key=lambda arguments: arguments not in telling)[:EXAMPLES]
    return [
        {"label": f"Example {number} gives the right result.", "arguments": call, "result": calls[call]}
        for number, call in enumerate(sorted(chosen, key=len), start=1)
    ]


def _small_calls(name: str, answer: Callable[..., Any], generators: Generators) -> Iterator[tuple[str, str]]:
    for draw in range(_MOST_DRAWS):
        each = generators[draw % len(generators)]
        # The hidden tests' streams are named otherwise, so that no seed makes them draw these.
        rng = stream(0, f"{name}/visible", each.generator, draw)
        arguments, wanted = next(_cases(answer, each, rng))
        yield as_code(arguments), as_code(steady(wanted))


def _comparison(answer: Callable[..., Any], inputs: Generated, label: str) -> HiddenTest:
    # A whole class meets the same cases. The other places are for the draws that may be shown.
    @lru_cache(maxsize=8)
    def cases(seed: int) -> list[Case]:
        return list(_cases(answer, inputs, np.random.default_rng(seed)))

    def test(function: Callable[..., Any], rng: np.random.Generator) -> None:
        for arguments, wanted in cases(int(rng.integers(2**63))):
            expect_closely(function(*arguments), wanted, inputs.tolerance)

    test.__doc__, test.__name__ = label, f"{inputs.generator.__name__}_{min(inputs.sizes)}"
    # So that an author's error can be shown at the generator's line.
    vars(test)["__wrapped__"] = inputs.generator
    return test


def _cases(answer: Callable[..., Any], inputs: Generated, rng: np.random.Generator) -> Iterator[Case]:
    def case(drawn: Any) -> Case:
        # Copied, since a generator may go on to change what it has yielded.
        arguments = copy.deepcopy(drawn if type(drawn) is tuple else (drawn,))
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
    """Rounded, so that the generated files are the same on every machine."""
    if isinstance(value, list):
        return [steady(item) for item in value]
    if isinstance(value, dict):
        return {key: steady(item) for key, item in value.items()}
    return float(f"{value:.10g}") if isinstance(value, float) else value
