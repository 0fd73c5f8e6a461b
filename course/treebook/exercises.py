"""What a lesson is made of: its exercises, with their hints and visible checks."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

Kind = Literal["number", "table", "choice", "function", "plot"]
Check = Callable[[Callable[..., Any]], None]
Hints = tuple[str, str, str]

HINT_STEPS = ("The idea", "The formula", "The outline")
# The share of a function's or a plot's points that its visible checks carry.
VISIBLE_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Exercise:
    lesson: str
    name: str
    kind: Kind
    points: float
    hints: Hints
    # A table's entries, or a choice's letters.
    entries: tuple[str, ...] = ()
    # How far a by-hand number may be off. The default allows for rounding each step to three decimals.
    tolerance: float = 0.0015
    # The scipy or scikit-learn names that the exercise invites.
    allowed: tuple[str, ...] = ()
    checks: list[Check] = field(default_factory=list)

    @property
    def is_code(self) -> bool:
        return self.kind in ("function", "plot")

    def check(self, check: Check) -> Check:
        """Add a visible check. It is given the student's function, and its docstring is its label."""
        self.checks.append(check)
        return check


@dataclass(frozen=True, eq=False)
class Lesson:
    """Exercises are added in the order in which the student meets them."""

    stem: str
    title: str
    written_points: float = 2
    exercises: dict[str, Exercise] = field(default_factory=dict)

    @property
    def topic(self) -> str:
        """The stem without its number: the name of each of the lesson's modules."""
        return self.stem.partition("_")[2]

    @property
    def written_name(self) -> str:
        return f"{self.topic}_written"

    def add(self, kind: Kind, name: str, *, points: float, hints: Hints, **details: Any) -> Exercise:
        self.exercises[name] = Exercise(self.stem, name, kind, points, hints, **details)
        return self.exercises[name]


def label(check: Callable[..., Any]) -> str:
    return " ".join((check.__doc__ or "").split())
