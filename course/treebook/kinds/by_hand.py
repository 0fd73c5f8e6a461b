"""Exercises that are worked by hand: a dict of numbers, one number, and a problem on the student's own numbers."""

import math
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from numbers import Number as AnyNumber
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from treebook.checking.seals import accepted_ranges, seal_number
from treebook.exercises import Exercise, Reference
from treebook.judging.answers import Answers
from treebook.judging.by_hand import as_number, as_typed, complaint, examine_by_hand
from treebook.judging.tests import Tests
from treebook.kinds.typed import Typed
from treebook.own_numbers import ID, NEW_ID, NO_ID, id_source
from treebook.panels import with_code
from treebook.problems import figures, table
from treebook.verdict import Advice, Line, Verdict

_KEEP_THE_FORM = 'Keep the braces and the letters, and give each letter one number, as in `"a": 0.123,`.'
_NOT_JUDGED = (
    "This check cannot tell whether they are right. Your feedback will, and it will show the working."
)


class NumberTable(Typed):
    name = "table"
    described = "a dict of numbers by name"
    has_parts = True

    def fits(self, reference: Reference) -> bool:
        value = reference.value
        return isinstance(value, dict) and all(
            type(key) is str and isinstance(value[key], Real) for key in value
        )

    def entries(self, reference: Reference) -> tuple[str, ...]:
        return tuple(reference.value)

    def stub(self, exercise: Exercise, reference: Reference) -> str:
        rows = "".join(f'    "{entry}": ...,\n' for entry in exercise.entries)
        return f"{exercise.name} = {{\n{rows}}}"

    def seal(self, exercise: Exercise, reference: Reference) -> dict[str, Any]:
        def sealed(values: Any, roundings: Mapping[str, float]) -> dict[str, Any]:
            return {
                entry: seal_number(
                    f"{exercise.name}/{entry}",
                    round(float(value), 8),
                    exercise.tolerance,
                    roundings.get(entry),
                )
                for entry, value in _by_entry(values, exercise.name).items()
            }

        slips = [
            {"id": mistake.id, "advice": mistake.advice, "values": sealed(way, {})}
            for mistake in reference.mistakes
            for way in mistake.ways
        ]
        return {"right": sealed(reference.value, reference.roundings), "slips": slips}

    def solution(self, reference: Reference) -> list[str]:
        values = as_typed(reference.value)
        return [
            table(("entry", "answer"), [(key.replace("|", r"\|"), f"{values[key]:.10g}") for key in values])
        ]

    def task(self, exercise: Exercise, reference: Reference, stub: str) -> dict[str, Any]:
        entries = [
            book_entry(entry, with_code(entry), value, exercise.tolerance, reference.roundings.get(entry))
            for entry, value in _by_entry(reference.value, "Your answer").items()
        ]
        slips = [
            book_slip(mistake.advice, _by_entry(way, "Your answer"), exercise.tolerance)
            for mistake in reference.mistakes
            for way in mistake.ways
        ]
        return {"kind": "numbers", "problems": [{"entries": entries, "slips": slips}]}

    def wrong_source(self, name: str, reference: Reference, way: Any) -> str:
        right = reference.value
        return f"{name} = {as_typed({**right, **way} if isinstance(right, dict) else way)!r}"

    def is_of_sort(self, value: Any) -> bool:
        return isinstance(value, Mapping | pd.Series)

    def entries_in(self, exercise: Exercise, value: Any) -> dict[str, Any] | None:
        if isinstance(value, list) and len(value) == len(exercise.entries):
            return dict(zip(exercise.entries, value, strict=True))
        if not isinstance(value, dict):
            return None
        loosely = {_squeeze(key): item for key, item in value.items()}
        return {entry: value.get(entry, loosely.get(_squeeze(entry))) for entry in exercise.entries}

    def complaint(self, exercise: Exercise, value: Any) -> str:
        return " ".join(
            f"`{line.label}`: {line.observation}" for line in self._without_number(exercise, value)
        )

    def compare(self, exercise: Exercise, value: Any, answers: Answers, tests: Tests) -> Verdict:
        verdict = examine_by_hand(exercise, value)
        if not verdict.passed and (key := tests.chained_key(exercise, answers)):
            return max(verdict, examine_by_hand(exercise, value, key), key=lambda each: each.share)
        return verdict

    def _without_number(self, exercise: Exercise, value: Any) -> tuple[Line, ...]:
        given = self.entries_in(exercise, value) or dict.fromkeys(exercise.entries)
        return tuple(
            Line(key, False, complaint(item)) for key, item in given.items() if as_number(item) is None
        )


class Number(NumberTable):
    """It is judged as a table of one entry."""

    name = "number"
    described = "a number"
    has_parts = False

    def fits(self, reference: Reference) -> bool:
        return isinstance(reference.value, Real)

    def entries(self, reference: Reference) -> tuple[str, ...]:
        return ()

    def stub(self, exercise: Exercise, reference: Reference) -> str:
        return f"{exercise.name} = ...  # Replace the dots with your number."

    def solution(self, reference: Reference) -> list[str]:
        return [f"The answer is **{as_typed(reference.value):.10g}**."]

    def is_of_sort(self, value: Any) -> bool:
        is_single = isinstance(value, np.ndarray | pd.Series) and value.size == 1
        return is_single or (isinstance(value, AnyNumber | Decimal) and not isinstance(value, bool))

    def entries_in(self, exercise: Exercise, value: Any) -> dict[str, Any]:
        return {exercise.name: value}


class OwnNumbers(NumberTable):
    """The kit holds only its questions, and so can check only its form."""

    name = "own_numbers"
    described = "a form in problems.py"
    precedence = 1
    checks_form_only = True

    def fits(self, reference: Reference) -> bool:
        return reference.draw is not None

    def cells_above(self, name: str, reference: Reference, student: str) -> dict[str, str]:
        call = f'show_problem("{name}", draw="{reference.draw and reference.draw()}")'
        return {ID: id_source(student), f"{name}_problem": f"{call}  # Keep this cell as it is."}

    def solution(self, reference: Reference) -> list[str]:
        return [*super().solution(reference), "**Worked answer.**", *reference.steps]

    def seal(self, exercise: Exercise, reference: Reference) -> dict[str, Any]:
        return {}

    def task(self, exercise: Exercise, reference: Reference, stub: str) -> dict[str, Any]:
        """Ask the book to draw the problems."""
        return {"kind": "drawn"}

    def entries_in(self, exercise: Exercise, value: Any) -> dict[str, Any]:
        return super().entries_in(exercise, value) or dict.fromkeys(exercise.entries)

    def compare(self, exercise: Exercise, value: Any, answers: Answers, tests: Tests) -> Verdict:
        if verdict := tests.own_problem(exercise, answers):
            return verdict
        return replace(self._form(exercise, value, *answers.student_ids(exercise)), is_judged=False)

    def _form(self, exercise: Exercise, value: Any, id: str, worked_for: str) -> Verdict:
        """Check that each part has a number. Any word on its value would let a student find it by trial."""
        if id and worked_for != id:
            advice = Advice("", NEW_ID.format(old=worked_for, new=id))
            return Verdict(0, "these numbers are for another id.", advice=advice)
        if lines := self._without_number(exercise, value):
            said = self.complaint(exercise, value)
            return Verdict(0, "not every part has a number yet.", lines, said, Advice("", _KEEP_THE_FORM))
        if not id:
            return Verdict(0, "your id is missing.", advice=Advice("", NO_ID))
        return Verdict(1, f"every part has a number, for the id `{id}`.", advice=Advice("", _NOT_JUDGED))


def book_entry(name: str, label: str, value: float, tolerance: float, rounded: float | None = None) -> Any:
    """Give what a page of the book needs to ask for one number and to judge it."""
    ranges = accepted_ranges(value, tolerance, rounded)
    return {"name": name, "label": label, "shown": figures(value), "ranges": ranges}


def book_slip(advice: str, values: Mapping[str, float], tolerance: float) -> Any:
    """Give what a page of the book needs to recognise one way of making a slip."""
    ranges = {key: accepted_ranges(value, tolerance) for key, value in values.items() if math.isfinite(value)}
    return {"advice": with_code(advice), "ranges": ranges}


def _by_entry(values: Any, name: str) -> Mapping[str, float]:
    return values if isinstance(values, Mapping) else {name: values}


def _squeeze(key: Any) -> str:
    return "".join(str(key).split()).lower()


KINDS = [NumberTable(), Number(), OwnNumbers(), NumberTable(quiz=True), Number(quiz=True)]
