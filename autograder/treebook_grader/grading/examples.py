"""Finding a failing input that may be shown, and making it smaller and rounder while it stays allowed and fails.

What is allowed is read from the input itself: parallel arguments stay parallel, shares still add up to 1,
and nothing gets shorter than the tests make it. Where a smaller input might not be fair, it is left alone.
"""

import contextlib
import pickle
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd

from treebook.checking.calls import Crash, Stopped
from treebook.checking.comparison import USUAL, Rule, close
from treebook.checking.expect import expect_result
from treebook.checking.failures import is_ordinary
from treebook.checking.outcomes import Outcome, describe_call, run_check, run_visible
from treebook.checking.plain import leaves, plain
from treebook.checking.sizes import size
from treebook.exercises import Exercise
from treebook.tutor.probes import BROKEN, digest
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.lessons.generated_tests import showable, stream

Arguments = tuple[Any, ...]

# A single row is an edge case, and has little to step through.
_MOST_TRIES, _SMALL, _FEWEST_ROWS = 80, 12, 2
_ROWS = (np.ndarray, list, dict, pd.DataFrame, pd.Series)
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
    if exercise is None or failed.arguments is None or not exercise.kind.by_result([failed]):
        return failed
    right = key.right_answer(exercise)
    failed = shrunk(failed, function, right, tested_inputs(key, exercise.name, seed)[1])
    if failed.has_wanted or any(isinstance(each, np.random.Generator) for each in failed.arguments or ()):
        return failed
    try:
        return replace(failed, wanted=right(*failed.arguments or ()))
    except Crash:
        return failed


def shrunk(
    failed: Outcome, function: Callable[..., Any], right: Callable[..., Any], shortest: Mapping[int, int]
) -> Outcome:
    """Return the failure on the smallest input that is found to fail too.

    Only a crash or a wrong whole result is shrunk. For any other failure, only its test knows what is right.
    """
    arguments, exercise = failed.arguments or (), failed.exercise
    if exercise is None or isinstance(failed.crash, Stopped) or not (failed.crash or failed.has_wanted):
        return failed
    # A tighter tolerance may have been meant only for the inputs that it came with.
    rule = failed.comparisons[-1].rule if failed.comparisons else Rule.of(exercise)
    rule = rule.but(max(rule.tolerance, USUAL.tolerance))
    tries, entries = _MOST_TRIES, 8 * size(arguments) + 5000

    def attempt(smaller: Arguments) -> Outcome | None:
        nonlocal tries, entries
        tries, entries = tries - 1, entries - size(smaller)
        with contextlib.suppress(Crash):
            if not digest(wanted := right(*smaller)).startswith(BROKEN):
                again = run_check(exercise, lambda one: expect_result(one(*smaller), wanted, rule), function)
                if not again.passed and _cause(again) == _cause(failed) and not _may_be_a_tie(again, right):
                    return replace(again, label=failed.label)
        return None

    best, (count, parallel) = failed, _rows(arguments)
    least = max([_FEWEST_ROWS, *(shortest.get(at, 1) for at in parallel)])
    chunk, start = 0 if _is_pointed_into(arguments) else count // 2, 0
    while chunk and tries > 0 and entries > 0:
        kept = [*range(start), *range(start + chunk, count)]
        if start >= count or count - chunk < least:
            chunk, start = chunk // 2, 0
        elif smaller := attempt(_with_rows(best.arguments or (), kept)):
            best, count, chunk, start = smaller, len(kept), min(chunk, len(kept) // 2), 0
        else:
            start += chunk
    for digits in (1, 2, 3) if size(old := best.arguments or ()) < 100 * _SMALL else ():
        new = tuple(_with_digits(each, digits) for each in old)
        if [*map(id, new)] != [*map(id, old)] and (rounder := attempt(new)):
            return rounder
    return best


def with_numbers(argument: Any, numbers: np.ndarray) -> Any:
    """Return `numbers` in the form of `argument`: a dict with its keys, an array or a list."""
    if isinstance(argument, dict):
        return dict(zip(argument, numbers.tolist(), strict=True))
    return numbers if isinstance(argument, np.ndarray) else numbers.tolist()


def _cause(outcome: Outcome) -> tuple[str, str] | None:
    return (outcome.crash.error, outcome.crash.line) if outcome.crash else None


def _may_be_a_tie(outcome: Outcome, right: Callable[..., Any]) -> bool:
    """Say whether a choice, such as a label, becomes ours with one more copy of some row, or with the rows reversed."""
    arguments, result, wanted = outcome.arguments or (), outcome.result, outcome.wanted
    if outcome.crash or set(map(type, leaves(wanted))) == {float}:
        return False
    rows = list(range(_rows(arguments)[0]))
    for order in [*([*rows, row] for row in rows[:_SMALL]), rows[::-1]]:
        with contextlib.suppress(Crash):
            other = right(*_with_rows(arguments, order))
            # It is enough that one of several choices changes to the student's.
            sides = other, result, wanted
            are_lists = all(isinstance(each, list) and len(each) == len(wanted) for each in sides[::-1])
            choices = zip(*sides, strict=True) if are_lists and len(order) != len(wanted) else ()
            if close(other, result) or any(ours == theirs != old for ours, theirs, old in choices):
                return True
    return False


def _rows(arguments: Arguments) -> tuple[int, list[int]]:
    """Give the number of rows, and the positions of the arguments that have that many."""
    # Beside another argument, a text may be a name or be written in a code.
    kinds = (*_ROWS, str) if len(arguments) == 1 else _ROWS
    lengths = [len(one) if isinstance(one, kinds) and getattr(one, "ndim", 1) > 0 else 0 for one in arguments]
    count = max(lengths, default=0)
    return count, [at for at, length in enumerate(lengths) if length == count > 0]


def _is_pointed_into(arguments: Arguments) -> bool:
    """Say whether another argument may count, number or name the rows, so that it would have to change too."""
    _, parallel = _rows(arguments)
    others = [plain(each) for at, each in enumerate(arguments) if at not in parallel and each is not None]
    nested = [one for one in others if isinstance(one, list) and any(isinstance(each, list) for each in one)]
    has_keys = any(isinstance(arguments[at], dict) for at in parallel)
    return bool(has_keys and others) or any(set(map(type, leaves(each))) <= {int} for each in nested)


def _with_rows(arguments: Arguments, rows: Sequence[int]) -> Arguments:
    _, parallel = _rows(arguments)
    keys = next((list(arguments[at]) for at in parallel if isinstance(arguments[at], dict)), [])

    def cut(argument: Any) -> Any:
        if isinstance(argument, dict):
            own = keys if set(keys) == set(argument) else list(argument)
            part: Any = {own[row]: argument[own[row]] for row in rows}
        elif isinstance(argument, list | str):
            part = ("".join if isinstance(argument, str) else list)(argument[row] for row in rows)
        else:
            part = argument.take(rows, axis=0)
        old, new = _numbers(argument), _numbers(part)
        if old.ndim == 1 and (old >= 0).all() and abs(old.sum() - 1) < 1e-9:
            return with_numbers(part, new / new.sum() if new.sum() else np.full(len(new), 1 / len(new)))
        return part

    return tuple(cut(each) if at in parallel else each for at, each in enumerate(arguments))


def _with_digits(argument: Any, digits: int) -> Any:
    """Round an argument, unless that would make new zeros, ones or ties."""
    old = _numbers(argument)
    new = np.array([float(f"{value:.{digits}g}") for value in old.flat]).reshape(old.shape)
    if old.ndim and old.size and np.allclose(old.sum(axis=-1), 1, rtol=0, atol=1e-9):
        rows = np.atleast_2d(new)
        at = np.arange(len(rows)), rows.argmax(axis=1)
        rows[at] = np.round(rows[at] + 1 - rows.sum(axis=1), 12)
    keeps_sides = all((np.sign(new - edge) == np.sign(old - edge)).all() for edge in (0, 1))
    is_fair = keeps_sides and len(np.unique(new)) == len(np.unique(old))
    return with_numbers(argument, new) if is_fair and not np.array_equal(new, old) else argument


def _numbers(argument: Any) -> np.ndarray:
    """Give its floats, or none if it holds anything else."""
    if isinstance(argument, np.ndarray | float):
        return np.asarray(argument) if np.asarray(argument).dtype == float else np.empty(0)
    values = list(argument.values()) if isinstance(argument, dict) else argument
    return np.array(values if isinstance(values, list) and {*map(type, values)} == {float} else [])
