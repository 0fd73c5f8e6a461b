"""A question that is answered in words, and marked by a person."""

from typing import Any

from treebook.exercises import Exercise, Kind, Reference
from treebook.judging.answers import Answers
from treebook.judging.tests import Tests
from treebook.verdict import Verdict

ANSWER_HEADING = "**Your written answer**"
ANSWER_PLACEHOLDER = "*Double-click this cell and replace this line with your answer.*"


class Written(Kind):
    name = "written"
    described = "a question region in lesson.md, which a person marks"
    precedence = 10
    is_manual = True

    def recognises(self, reference: Reference) -> bool:
        return reference.rubric is not None

    def stub(self, exercise: Exercise, reference: Reference) -> str:
        return f"{ANSWER_HEADING}\n\n{ANSWER_PLACEHOLDER}"

    def solution(self, reference: Reference) -> list[str]:
        return [reference.value, reference.rubric or ""]

    def examine(self, exercise: Exercise, answers: Answers, tests: Tests) -> Verdict:
        return Verdict(1, "a person marks this, so no check can judge it.", is_judged=False)

    def task(self, exercise: Exercise, reference: Reference, stub: str) -> dict[str, Any]:
        return {"kind": "written", "stub": stub if stub != self.stub(exercise, reference) else ""}


KIND = Written()
