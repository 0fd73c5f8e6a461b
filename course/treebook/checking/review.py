"""The verdict on one exercise, as far as a student may see it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Line:
    label: str
    passed: bool
    observation: str = ""


@dataclass(frozen=True)
class Review:
    """An exercise that was not attempted has no lines."""

    lines: tuple[Line, ...] = ()
    mistake: str = ""
    advice: str = ""
    # The student's own line on which the fault lies, or "".
    line: str = ""

    @property
    def passed(self) -> bool:
        return bool(self.lines) and all(line.passed for line in self.lines)

    @property
    def share_passed(self) -> float:
        return sum(line.passed for line in self.lines) / len(self.lines) if self.lines else 0.0

    @property
    def first_failure(self) -> Line | None:
        return next((line for line in self.lines if not line.passed), None)


@dataclass(frozen=True)
class Advice:
    """`mistake` is the id under which reports count it, or ""."""

    mistake: str
    # What is true of anyone who makes this mistake, and then where this student has made it.
    cause: str
    pointer: str = ""

    @property
    def text(self) -> str:
        return "\n".join(filter(None, [self.cause, self.pointer]))
