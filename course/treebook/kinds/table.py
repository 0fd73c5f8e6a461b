"""An exercise that is worked by hand, and whose answer is a dict of numbers."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import pandas as pd

from treebook.checking.plain import plain
from treebook.checking.seals import allowance, is_close, seal_numbers
from treebook.exercises import Exercise, Kind, Reference
from treebook.judging.answers import Answers
from treebook.judging.by_hand import as_number, as_typed, complaint, examine_by_hand, is_blank
from treebook.judging.tests import Tests
from treebook.panels import with_code
from treebook.problems import figures, table
from treebook.verdict import Verdict


class Table(Kind):
    name = "table"
    described = "a dict of numbers by name"
    has_parts = True

    def recognises(self, reference: Reference) -> bool:
        value = reference.value
        return isinstance(value, dict) and all(
            type(k) is str and isinstance(v, Real) for k, v in value.items()
        )

    def entries(self, reference: Reference) -> tuple[str, ...]:
        return tuple(reference.value)

    def stub(self, exercise: Exercise, reference: Reference) -> str:
        return "\n".join(
            [f"{exercise.name} = {{", *(f'    "{entry}": ...,' for entry in exercise.entries), "}"]
        )

    def seal(self, exercise: Exercise, reference: Reference) -> dict[str, Any]:
        slips = [
            {"id": mistake.id, "advice": mistake.advice, "values": seal_numbers(exercise, way)}
            for mistake in reference.mistakes
            for way in mistake.ways
        ]
        return {"right": seal_numbers(exercise, reference.value, reference.roundings), "slips": slips}

    def solution(self, reference: Reference) -> list[str]:
        rows = [
            (entry.replace("|", r"\|"), f"{value:.10g}") for entry, value in as_typed(reference.value).items()
        ]
        return [table(("entry", "answer"), rows)]

    def is_of_sort(self, value: Any) -> bool:
        return isinstance(value, Mapping | pd.Series)

    def read(self, value: Any) -> Any:
        return plain(value)

    def is_blank(self, value: Any) -> bool:
        return is_blank(value)

    def entries_in(self, exercise: Exercise, value: Any) -> dict[str, Any] | None:
        if isinstance(value, list) and len(value) == len(exercise.entries):
            return dict(zip(exercise.entries, value, strict=True))
        if not isinstance(value, dict):
            return None
        loosely = {_squeeze(key): item for key, item in value.items()}
        return {entry: value.get(entry, loosely.get(_squeeze(entry))) for entry in exercise.entries}

    def complaint(self, exercise: Exercise, value: Any) -> str:
        given = self.entries_in(exercise, value) or dict.fromkeys(exercise.entries)
        return " ".join(
            f"`{entry}`: {complaint(item)}" for entry, item in given.items() if as_number(item) is None
        )

    def examine(self, exercise: Exercise, answers: Answers, tests: Tests) -> Verdict:
        value = answers.answer(exercise).value
        verdict = examine_by_hand(exercise, value)
        if not verdict.passed and (key := tests.chained_key(exercise, answers)):
            verdict = max(verdict, examine_by_hand(exercise, value, key), key=lambda each: each.share)
        if verdict.passed or verdict.advice.text:
            return verdict
        return replace(verdict, advice=replace(verdict.advice, cause="Fill in the other entries."))

    def task(self, exercise: Exercise, reference: Reference, stub: str) -> dict[str, Any]:
        def by_entry(values: Any) -> Mapping[str, float]:
            return values if isinstance(values, Mapping) else {"Your answer": values}

        entries = [
            book_entry(entry, with_code(entry), value, exercise.tolerance, reference.roundings.get(entry))
            for entry, value in by_entry(reference.value).items()
        ]
        slips = [
            book_slip(mistake.advice, by_entry(way), exercise.tolerance)
            for mistake in reference.mistakes
            for way in mistake.ways
        ]
        return {"kind": "numbers", "problems": [{"entries": entries, "slips": slips}]}

    def wrong_source(self, name: str, reference: Reference, way: Any) -> str:
        right = reference.value
        return f"{name} = {as_typed({**right, **way} if isinstance(right, dict) else way)!r}"

    def likely_cause(self, exercise: Exercise, error: BaseException, source: str) -> str:
        word = str(error.name).lower() if isinstance(error, NameError) else ""
        if word in exercise.entries and f"'{word}':" not in source:
            return f'Put the letter in quotes: `"{word}"`.'
        if isinstance(error, SyntaxError) and (number := re.search(r"\d+,\d+", source)):
            return f"Write decimals with a point: `{number[0].replace(',', '.')}`, and not `{number[0]}`."
        return ""


def book_entry(
    name: str, label: str, value: float, tolerance: float, rounded: float | None = None
) -> dict[str, Any]:
    """Give what a page of the book needs to ask for one number and to judge it."""
    ranges = _ranges(value, tolerance, rounded)
    return {"name": name, "label": label, "shown": figures(value), "ranges": ranges}


def book_slip(advice: str, values: Mapping[str, float], tolerance: float) -> dict[str, Any]:
    """Give what a page of the book needs to recognise one way of making a slip."""
    ranges = {entry: _ranges(value, tolerance) for entry, value in values.items() if math.isfinite(value)}
    return {"advice": with_code(advice), "ranges": ranges}


def _ranges(value: float, tolerance: float, rounded: float | None = None) -> list[list[float]]:
    """The numbers that the kit takes for `value`, as pairs of the least and the greatest."""
    room, ends = allowance(value, tolerance), [value, value if rounded is None else rounded]
    hundredths = {round(value + nudge, 2) for nudge in (-1e-6, 1e-6)}
    band = [round(float(min(ends) - room), 9), round(float(max(ends) + room), 9)]
    return [band, *([number, number] for number in hundredths if is_close(number, value, tolerance))]


def _squeeze(key: Any) -> str:
    return "".join(str(key).split()).lower()


KIND = Table()
