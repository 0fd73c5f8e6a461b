"""The by-hand examiner's keys that know the working, so that a slip which is carried forward costs once."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from treebook.checking.seals import is_close
from treebook.exercises import Exercise
from treebook.judging.by_hand import SealedKey, Slips, numbers_in
from treebook.problems import Part, Sheet, Slip
from treebook.verdict import Advice
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.lessons.drawn import Drawn


class OpenKey:
    """The key to one drawn problem, for a student who gave these `numbers`."""

    def __init__(self, problem: Drawn, numbers: Mapping[str, float]) -> None:
        self._numbers = numbers
        self._parts = {part.name: part for part in problem.sheet.parts}
        self._followed = self._parts | follow(problem.solve, numbers)

    def is_right(self, entry: str, number: float) -> bool:
        return is_close(number, self._parts[entry].value, self._parts[entry].tolerance)

    def follows(self, entry: str, number: float) -> bool:
        part = self._followed[entry]
        return is_close(number, part.value, part.tolerance) and not _only_repeats(number, self._numbers)

    def is_near(self, entry: str, number: float) -> bool:
        parts = self._followed[entry], self._parts[entry]
        return any(abs(number - part.value) < 3 * part.tolerance for part in parts)

    def slips(self, wrong: Mapping[str, float | None]) -> Slips:
        entries: dict[Slip, list[str]] = {}
        for entry, number in wrong.items():
            if number is not None and not self.follows(entry, number):
                fitting = slips_in(self._followed[entry], number) or slips_in(self._parts[entry], number)
                if len(fitting) == 1:
                    entries.setdefault(fitting.pop(), []).append(entry)
        return [(names, Advice(slip.id, slip.advice)) for slip, names in entries.items()]


def slips_in(part: Part, number: float) -> set[Slip]:
    """Give the known slips that lead to this number."""
    return {slip for slip, value in part.slips if is_close(number, value, part.tolerance)}


def chained_key(key: AnswerKey, exercise: Exercise, values: Mapping[str, Any]) -> SealedKey:
    """Make the key to a fixed exercise, working the lesson's chains on the student's by-hand `values`."""
    typed: dict[str, float] = {}
    slipped: dict[str, float] = {}
    for name, each in key.lesson.automatic.items():
        if name in values and "right" in each.sealed:
            numbers = numbers_in(each, values[name])
            right = {entry for entry, number in numbers.items() if SealedKey(each).is_right(entry, number)}
            typed |= {f"{name}/{entry}": number for entry, number in numbers.items()}
            slipped |= {f"{name}/{entry}": number for entry, number in numbers.items() if entry not in right}

    def solve(sheet: Sheet) -> None:
        def entry(exercise: str, name: str, value: float, *others: float) -> float:
            return sheet.part("", value, slips={Slip("", ""): list(others)}, name=f"{exercise}/{name}")

        for chain in key.problems.chains:
            chain(entry)

    def follows(part: Part) -> bool:
        number, ways = slipped[part.name], [part.value, *(other for _, other in part.slips)]
        is_worked = any(is_close(number, way, exercise.tolerance) for way in ways)
        return is_worked and not _only_repeats(number, typed)

    carried = [label for label, part in follow(solve, slipped).items() if label in slipped and follows(part)]
    return SealedKey(exercise, carried)


def follow(solve: Callable[[Sheet], None], numbers: Mapping[str, float]) -> dict[str, Part]:
    """Give each part as it follows from these numbers, leaving out any from which nothing can be worked."""
    usable = dict(numbers)
    while True:
        sheet = Sheet(usable)
        try:
            with np.errstate(all="ignore"):
                solve(sheet)
        except (ArithmeticError, ValueError, TypeError, LookupError):
            if not (taken := [part.name for part in sheet.parts if part.name in usable]):
                raise
            del usable[taken[-1]]
        else:
            return {part.name: part for part in sheet.parts}


def _only_repeats(number: float, numbers: Mapping[str, float]) -> bool:
    """Say whether every part has this number. That is no working, although an average of ones is 1."""
    return all(number == other for other in numbers.values())
