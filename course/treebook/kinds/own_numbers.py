"""A table on the student's own numbers. The kit holds no seals of it, and so can check only its form."""

from dataclasses import replace
from typing import Any

from treebook.exercises import Exercise, Reference
from treebook.judging.answers import Answers
from treebook.judging.by_hand import as_number, complaint
from treebook.judging.tests import Tests
from treebook.kinds.table import Table
from treebook.own_numbers import NEW_ID, NO_ID
from treebook.verdict import Advice, Line, Verdict

_KEEP_THE_FORM = 'Keep the braces and the letters, and give each letter one number, as in `"a": 0.123,`.'
_NOT_JUDGED = (
    "This check cannot tell whether they are right. Your feedback will, and it will show the working."
)


class OwnNumbers(Table):
    name = "own_numbers"
    described = "a form in problems.py"
    precedence = 1
    is_drawn = checks_form_only = True

    def recognises(self, reference: Reference) -> bool:
        return reference.is_drawn

    def seal(self, exercise: Exercise, reference: Reference) -> dict[str, Any]:
        return {}

    def examine(self, exercise: Exercise, answers: Answers, tests: Tests) -> Verdict:
        return tests.own_problem(exercise, answers) or replace(self._form(exercise, answers), is_judged=False)

    def _form(self, exercise: Exercise, answers: Answers) -> Verdict:
        """Check that each part has a number. Any word on its value would let a student find it by trial."""
        id, worked_for = answers.student_ids(exercise)
        if id and worked_for != id:
            return Verdict(
                0,
                "these numbers are for another id.",
                advice=Advice("", NEW_ID.format(old=worked_for, new=id)),
            )
        given = self.entries_in(exercise, answers.answer(exercise).value) or dict.fromkeys(exercise.entries)
        if faults := [
            Line(entry, False, complaint(item)) for entry, item in given.items() if as_number(item) is None
        ]:
            said = " ".join(f"`{line.label}`: {line.observation}" for line in faults)
            return Verdict(
                0, "not every part has a number yet.", tuple(faults), said, Advice("", _KEEP_THE_FORM)
            )
        if not id:
            return Verdict(0, "your id is missing.", advice=Advice("", NO_ID))
        return Verdict(1, f"every part has a number, for the id `{id}`.", advice=Advice("", _NOT_JUDGED))

    def task(self, exercise: Exercise, reference: Reference, stub: str) -> dict[str, Any]:
        """The book draws the problems, since the kit holds only their questions."""
        return {"kind": "drawn"}


KIND = OwnNumbers()
