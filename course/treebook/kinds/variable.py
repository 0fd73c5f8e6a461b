"""An exercise whose answer is a variable that the student computes: see `treebook.checking.variables`."""

from collections.abc import Sequence
from string import ascii_letters
from typing import Any

from treebook.checking.literals import as_code
from treebook.checking.plain import leaves, plain
from treebook.checking.variables import as_function
from treebook.exercises import Exercise, Reference
from treebook.kinds import kinds
from treebook.kinds.function import Function


class Variable(Function):
    name = "variable"
    described = "any other variable"
    precedence = 5
    is_variable = True
    takes_inputs = False
    subject = "value"

    def recognises(self, reference: Reference) -> bool:
        others = (kind for kind in kinds().values() if kind is not self)
        is_left = reference.value is not None and not any(kind.recognises(reference) for kind in others)
        return reference.is_computed or is_left or isinstance(reference.value, bool)

    def stub(self, exercise: Exercise, reference: Reference) -> str:
        names = " = ".join([exercise.name, *reference.companions])
        return f"{names} = ...  # Replace the dots with your code, in as many lines as you need."

    def is_of_sort(self, value: Any) -> bool:
        return True

    def read(self, value: Any) -> None:
        """Give nothing, since the tests fetch the value."""

    def fault(self, exercise: Exercise, reference: Reference) -> str:
        name, letters = exercise.name, [*leaves(plain(reference.value))]
        if fault := super().fault(exercise, reference):
            return fault
        if not reference.is_computed and letters and all(each in [*ascii_letters] for each in letters):
            return (
                f'{name} looks like a choice. In mistakes.py, add mistakes.explain("{name}", a="why", ...).'
            )
        return ""

    def wrong_source(self, name: str, reference: Reference, way: Any) -> str:
        """A way is a wrong value, or replacements in the answer's code."""
        if isinstance(way, dict) and all(isinstance(each, str) for each in way.values()):
            return super().wrong_source(name, reference, way)
        return f"{name} = {as_code(way)}"

    def tested(self, name: str, namespace: dict[str, Any]) -> Any:
        return as_function(name, namespace)

    def call_text(self, name: str, arguments: Sequence[str]) -> str:
        return name


KIND = Variable()
