"""Hidden tests and visible checks that come from comparing with the answer on generated inputs."""

import copy
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from treebook.authoring import HiddenTest, Inputs
from treebook.checking.expect import expect
from treebook.checking.literals import as_code
from treebook.checking.plain import plain

EXAMPLES = 4
# Large inputs take long, and few are needed beside the small ones.
_CALLS_WHEN_SMALL, _CALLS_WHEN_LARGE, _LARGE = 12, 3, 100
_MOST_DRAWS = 40

Generators = Sequence[tuple[Inputs, tuple[int, ...]]]


def stream(seed: int, exercise: str, test: Callable[..., Any], draw: int = 0) -> np.random.Generator:
    """A test's own stream of inputs. Draw 0 is the one that is scored; the others may be shown."""
    return np.random.default_rng([seed, zlib.crc32(f"{exercise}/{test.__name__}".encode()), draw])


def comparisons(answer: Callable[..., Any], generators: Generators) -> list[HiddenTest]:
    """A generator with a docstring is one test under that label. One without is a test for each size."""
    tests = []
    for generator, sizes in generators:
        if generator.__doc__:
            tests.append(_comparison(answer, generator, sizes, generator.__doc__))
        else:
            subject = generator.__name__.replace("_", " ")
            tests += [
                _comparison(answer, generator, (size,), f"It is right on {subject} of size {size}.")
                for size in sizes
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
        generator, sizes = generators[draw % len(generators)]
        # The hidden tests' streams are named otherwise, so that no seed makes them draw these.
        arguments = _arguments(generator, stream(0, f"{name}/visible", generator, draw), min(sizes))
        yield as_code(arguments), as_code(steady(plain(answer(*copy.deepcopy(arguments)))))


def _comparison(
    answer: Callable[..., Any], generator: Inputs, sizes: Sequence[int], label: str
) -> HiddenTest:
    def test(function: Callable[..., Any], rng: np.random.Generator) -> None:
        for size in sorted(sizes):
            results: set[str] = set()
            least = _CALLS_WHEN_SMALL // len(sizes) + 1 if size < _LARGE else _CALLS_WHEN_LARGE
            # It goes on until it has met two results, so that no constant passes by luck.
            for call in range(1, _MOST_DRAWS):
                arguments = _arguments(generator, rng, size)
                wanted = plain(answer(*copy.deepcopy(arguments)))
                expect(function(*arguments), wanted)
                if len(results) < 2:
                    results.add(repr(wanted))
                if call >= least and (len(results) > 1 or call >= 4 * least):
                    break

    test.__doc__, test.__name__ = label, f"{generator.__name__}_{min(sizes)}"
    # So that an author's error can be shown at the generator's line.
    vars(test)["__wrapped__"] = generator
    return test


def _arguments(generator: Inputs, rng: np.random.Generator, size: int) -> tuple[Any, ...]:
    drawn = generator(rng, size)
    return drawn if type(drawn) is tuple else (drawn,)


def steady(value: Any) -> Any:
    """Rounded, so that the generated files are the same on every machine."""
    if isinstance(value, list):
        return [steady(item) for item in value]
    if isinstance(value, dict):
        return {key: steady(item) for key, item in value.items()}
    return float(f"{value:.10g}") if isinstance(value, float) else value
