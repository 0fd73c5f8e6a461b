"""Marking by-hand working so that a slip which is carried forward costs once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from treebook.checking.by_hand import as_number, complaint, entries_of, is_blank, review_by_hand
from treebook.checking.review import Line, Review
from treebook.checking.seals import is_close
from treebook.exercises import Exercise
from treebook.problems import Part, Sheet, Slip, figures
from treebook_grader.course.answer_key import AnswerKey
from treebook_grader.course.drawn import Drawn

FOLLOWS = "This is off, but it follows rightly from your own earlier numbers, so it counts."
_NEARLY = Slip("", "That is close. Keep four decimals in each step.")


@dataclass(frozen=True)
class Marked:
    review: Review
    # How many entries this problem accounts for: those that count, and those that a known slip gives.
    explained: int


def numbers_in(exercise: Exercise, value: Any) -> dict[str, float]:
    numbers = {entry: as_number(item) for entry, item in (entries_of(exercise, value) or {}).items()}
    return {entry: number for entry, number in numbers.items() if number is not None and abs(number) < 1e15}


def mark_drawn(problem: Drawn, exercise: Exercise, value: Any) -> Marked:
    """`value` is plain. No text in the review holds a right value that the student did not give."""
    if is_blank(value):
        return Marked(Review(), 0)
    given, numbers = entries_of(exercise, value) or {}, numbers_in(exercise, value)
    followed = follow(problem.solve, numbers)
    lines: list[Line] = []
    slips: dict[Slip, list[str]] = {}
    for part in problem.sheet.parts:
        name, number = part.name, numbers.get(part.name)
        own = followed.get(name, part)
        if number is None:
            lines.append(Line(name, False, complaint(given.get(name))))
        elif is_close(number, part.value, part.tolerance):
            lines.append(Line(name, True))
        elif is_close(number, own.value, part.tolerance) and not _only_repeats(number, numbers):
            lines.append(Line(name, True, FOLLOWS))
        else:
            lines.append(Line(name, False, f"{figures(number)} is not right."))
            if slip := _slip_behind(number, own, part):
                slips.setdefault(slip, []).append(name)
    advice = "\n".join(f"For {', '.join(f'`{n}`' for n in names)}: {s.advice}" for s, names in slips.items())
    review = Review(tuple(lines), next((slip.id for slip in slips if slip.id), ""), advice)
    return Marked(review, sum(line.passed for line in lines) + sum(len(slips[s]) for s in slips if s.id))


def review_carried(key: AnswerKey, exercise: Exercise, values: Mapping[str, Any]) -> Review:
    """Of a fixed by-hand exercise. `values` holds the student's plain answers to all of them, by name."""
    value = values.get(exercise.name)
    review = review_by_hand(exercise, value, exercise.sealed)
    if review.passed or not review.lines or exercise.kind == "choice" or not key.problems.chains:
        return review
    numbers = {f"{name}/{entry}": n for name in values for entry, n in _typed(key, name, values[name], False)}
    slipped = {f"{name}/{entry}": n for name in values for entry, n in _typed(key, name, values[name], True)}
    followed = follow(lambda sheet: _run_chains(key, sheet), slipped)

    def follows(entry: str) -> bool:
        number, part = slipped.get(label := f"{exercise.name}/{entry}"), followed.get(label)
        if number is None or part is None or _only_repeats(number, numbers):
            return False
        ways = [part.value, *(other for _, other in part.slips)]
        return any(is_close(number, way, exercise.tolerance) for way in ways)

    carried = {line.label for line in review.lines if follows(line.label)}
    if not carried:
        return review
    lines = tuple(Line(line.label, True, FOLLOWS) if line.label in carried else line for line in review.lines)
    if all(line.passed for line in lines):
        return Review(lines)
    # The advice is for the entries that went wrong of themselves.
    rest = {
        entry: item for entry, item in (entries_of(exercise, value) or {}).items() if entry not in carried
    }
    alone = review_by_hand(exercise, rest, exercise.sealed)
    return Review(
        lines, *((review.mistake, review.advice) if review.mistake else (alone.mistake, alone.advice))
    )


def _typed(key: AnswerKey, name: str, value: Any, only_wrong: bool) -> list[tuple[str, float]]:
    exercise = key.lesson.exercises.get(name)
    if exercise is None or exercise.is_drawn or exercise.kind not in ("number", "table"):
        return []
    lines = review_by_hand(exercise, value, exercise.sealed).lines if only_wrong else ()
    right = {line.label for line in lines if line.passed}
    return [(entry, number) for entry, number in numbers_in(exercise, value).items() if entry not in right]


def _run_chains(key: AnswerKey, sheet: Sheet) -> None:
    def entry(exercise: str, name: str, value: float, *others: float) -> float:
        return sheet.part("", value, slips={_NEARLY: list(others)}, name=f"{exercise}/{name}")

    for chain in key.problems.chains:
        chain(entry)


def follow(solve: Callable[[Sheet], None], numbers: Mapping[str, float]) -> dict[str, Part]:
    """Each part as it follows from these numbers, leaving out any from which nothing can be worked."""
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
    """The same number everywhere is no working, although an average of ones is 1."""
    return all(number == other for other in numbers.values())


def _slip_behind(number: float, *parts: Part) -> Slip | None:
    for part in parts:
        if fitting := {slip for slip, value in part.slips if is_close(number, value, part.tolerance)}:
            return fitting.pop() if len(fitting) == 1 else None
    return _NEARLY if any(abs(number - part.value) < 3 * part.tolerance for part in parts) else None
