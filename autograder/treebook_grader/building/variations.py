"""Inputs like a tested one, but with what generators often leave out: zeros, signs, ties, limits and other scales."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from treebook_grader.grading.examples import with_numbers

Arguments = tuple[Any, ...]


def variations(calls: list[Arguments]) -> Iterator[Arguments]:
    """Yield the calls with one argument varied. Shapes and types stay, and so do probabilities and shares."""
    for arguments in calls:
        entries = [float(each.flat[0]) for each in map(_as_numbers, arguments) if each.ndim and each.size]
        for at, argument in enumerate(arguments):
            numbers = _as_numbers(argument)
            is_chance = all(_are_chances(_as_numbers(each)) for call in calls for each in call[at : at + 1])
            for varied in _varied(numbers, entries) if numbers.size else ():
                if not np.array_equal(varied, numbers) and (_are_chances(varied) or not is_chance):
                    yield (
                        *arguments[:at],
                        with_numbers(argument, varied.astype(numbers.dtype)),
                        *arguments[at + 1 :],
                    )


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
        values if is_flat or isinstance(values, int | float | np.number | np.ndarray) else []
    )
    return numbers if numbers.dtype.kind in "if" else np.empty(0)
