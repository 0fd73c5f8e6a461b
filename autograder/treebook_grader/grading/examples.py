"""An input that may be shown, on which an answer fails a hidden test again."""

import pickle
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from hashlib import sha256
from typing import Any

import numpy as np

from treebook.checking.calls import Crash, Stopped
from treebook.checking.failures import is_ordinary
from treebook.checking.outcomes import Outcome, describe_call, run_check, run_visible
from treebook.checking.sizes import size
from treebook.exercises import Exercise
from treebook_grader.grading.shrinking import shrunk
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.lessons.generated_tests import showable, stream

_DRAWS, _DRAWS_WHEN_LARGE, _LARGE, _SHORT_ENOUGH = 6, 2, 1000, 100


@cache
def tested_inputs(key: AnswerKey, name: str, seed: int) -> tuple[set[str], dict[int, int]]:
    """Give the names of the hidden inputs, and for each argument the fewest entries that it ever has.

    They come from a right answer, so they include the calls that follow a wrong one's failure.
    """
    exercise, hidden, shortest = key.lesson.exercises[name], set[str](), dict[int, int]()
    right = key.right_answer(exercise)

    def noted(*arguments: Any) -> Any:
        hidden.add(_name_of(exercise, arguments))
        for at, argument in enumerate(arguments):
            if hasattr(argument, "__len__") and getattr(argument, "ndim", 1) > 0:
                shortest[at] = min(len(argument), shortest.get(at, len(argument)))
        return right(*arguments)

    run_visible(exercise, noted)
    hidden.clear()
    key.run_hidden(exercise, noted, seed)
    return hidden, shortest


def find_example(
    key: AnswerKey, exercise: Exercise, seed: int, hidden: Sequence[Outcome], function: Callable[..., Any]
) -> Outcome | None:
    """Find a call on which `function` fails, and which may be shown.

    `function` must have met no hidden input, or it could hand one back. It meets none here.
    """
    (secret, _), right = tested_inputs(key, exercise.name, seed), key.right_answer(exercise)

    def unless_hidden(*arguments: Any) -> Any:
        return (right if _name_of(exercise, arguments) in secret else function)(*arguments)

    examples: list[Outcome] = []
    failed = [pair for pair in zip(key.tests[exercise.name], hidden, strict=True) if not pair[1].passed]
    for test, outcome in sorted(failed, key=lambda pair: size(pair[1].arguments)):
        for draw in range(_DRAWS if size(outcome.arguments) < _LARGE else _DRAWS_WHEN_LARGE):
            # A printed generator shows its seed, so these draws owe nothing to the course's.
            rng = stream(0, f"{exercise.name}/example", test, draw)
            again = run_check(exercise, showable(test), unless_hidden, rng, prepare=_with_short_seed)
            if isinstance(again.crash, Stopped):
                return again
            if not (again.passed or again.arguments is None or _name_of(exercise, again.arguments) in secret):
                examples.append(again)
                if is_ordinary(again) and 0 < len(again.call) < _SHORT_ENOUGH:
                    break
        if any(map(is_ordinary, examples)):
            break
    best = min(examples, key=lambda each: (not is_ordinary(each), size(each.arguments)), default=None)
    return best and made_clear(key, best, unless_hidden, seed)


def _name_of(exercise: Exercise, arguments: tuple[Any, ...]) -> str:
    return describe_call(exercise, arguments) or sha256(pickle.dumps(arguments)).hexdigest()


def _with_short_seed(argument: Any) -> Any:
    """Give a generator a short seed, since it is printed as the call that makes it."""
    if not isinstance(argument, np.random.Generator):
        return argument
    return np.random.default_rng(zlib.crc32(repr(argument.bit_generator.state).encode()) % 1_000_000)


def made_clear(key: AnswerKey, failed: Outcome, function: Callable[..., Any], seed: int) -> Outcome:
    """Return the failure with its input made as small as it can be, and with a right result."""
    exercise = failed.exercise
    if exercise is None or exercise.kind.draws or failed.arguments is None:
        return failed
    right = key.right_answer(exercise)
    failed = shrunk(failed, function, right, tested_inputs(key, exercise.name, seed)[1])
    if failed.has_wanted or any(isinstance(each, np.random.Generator) for each in failed.arguments or ()):
        return failed
    try:
        return replace(failed, wanted=right(*failed.arguments or ()))
    except Crash:
        return failed
