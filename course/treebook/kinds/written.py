"""Questions that a person marks. They are answered in words, or in code that the marker sees with its output."""

from typing import Any

from treebook.exercises import Exercise, Kind, Reference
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

    def task(self, exercise: Exercise, reference: Reference, stub: str) -> dict[str, Any]:
        return {"kind": "written", "stub": stub if stub != self.stub(exercise, reference) else ""}

    def examine(self, exercise: Exercise, answers: Any, tests: Any) -> Verdict:
        return Verdict(1, "a person marks this, so no check can judge it.", is_judged=False)


class MarkedCode(Written):
    name = "marked_code"
    described = 'such a region, and below it a python block with answer="name"'
    precedence = 11

    def recognises(self, reference: Reference) -> bool:
        return super().recognises(reference) and bool(reference.source)

    def stub(self, exercise: Exercise, reference: Reference) -> str:
        return f"# Your code for {exercise.name}. A person will mark it, with what it prints and draws."

    def solution(self, reference: Reference) -> list[str]:
        return [reference.value, f"```python\n{reference.source}\n```", reference.rubric or ""]


KINDS = [Written(), MarkedCode()]
