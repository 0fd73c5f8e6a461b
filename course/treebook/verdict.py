"""What the judge concludes about one answer. The panel, the stored result and Gradescope each render it."""

from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Line:
    """One check, hidden test or entry of a table."""

    label: str
    passed: bool
    observation: str = ""
    hidden: bool = False


@dataclass(frozen=True)
class Advice:
    """What to try next."""

    # The id under which reports count the mistake, or "".
    mistake: str = ""
    # What is true of anyone who makes this mistake, and then where this student has made it.
    cause: str = ""
    pointer: str = ""
    # The student's own line that `pointer` shows.
    line: str = ""

    @property
    def text(self) -> str:
        return "\n".join(filter(None, [self.cause, self.pointer]))


@dataclass(frozen=True)
class Verdict:
    """The judgement of one answer. All of it but `flags` and `doubt` may be shown to the student."""

    # Of its tests or entries, from 0 to 1.
    share: float = 0
    # A few words that follow the exercise's name, such as "2 of 3 entries are right."
    summary: str = ""
    lines: tuple[Line, ...] = ()
    # What went wrong, with an example where there is one.
    observation: str = ""
    advice: Advice = Advice()
    # How it was judged, where that was not simply as it stands.
    notes: tuple[str, ...] = ()
    # The points that a near miss earns, whatever its share.
    least_score: float = 0
    attempted: bool = True
    # False where only the form of the answer could be checked.
    is_judged: bool = True
    code: str = ""
    # The libraries that it uses and that the exercise does not offer.
    flags: tuple[str, ...] = ()
    # Markdown: the problem on the student's own numbers, and its working.
    working: str = ""
    # Why a person must give the score.
    doubt: str = ""

    @classmethod
    def wrong(cls, observation: str, advice: Advice, share: float = 0) -> "Verdict":
        """Make the verdict on an answer whose fault takes one sentence."""
        return cls(share, observation, (), observation, advice)

    @property
    def passed(self) -> bool:
        return self.share == 1

    @property
    def message(self) -> str:
        """The observation and the notes, as one text."""
        return ("\n" if "\n" in self.observation else " ").join(filter(None, [self.observation, *self.notes]))

    def score(self, points: float) -> float:
        """Give the points earned out of `points`."""
        return max(round(points * self.share, 2), self.least_score)

    def verdict(self) -> "Verdict":
        """Return itself, so that a finished verdict can serve as an `Examination`."""
        return self


class Examination(Protocol):
    """An answer whose share is known. Explaining it can take seconds, so that waits for `verdict`."""

    @property
    def share(self) -> float: ...

    def verdict(self) -> Verdict: ...
