"""What running a submission finds out, and the ways in which running it can end early."""

from dataclasses import dataclass
from typing import Any, Literal

from treebook.checking.calls import Crash

Kind = Literal["function", "plot", "number", "table", "choice"]
State = Literal["found", "not_attempted", "absent", "broken"]


@dataclass(frozen=True)
class Problem:
    """Something that did not run: "cell 7", "SyntaxError: expected ':'", "def entropy(p)"."""

    where: str
    cause: str
    line: str


@dataclass(frozen=True)
class Answer:
    """What a submission holds under one wanted name. All text in it is the student's: escape it."""

    state: State
    # The plain value of a number, table or choice.
    value: Any = None
    # The statement that gave the answer, and the student's functions that it uses.
    source: str = ""
    # The global names that it reaches, through the student's own functions too, defined or not.
    uses: frozenset[str] = frozenset()
    # What it reaches of scipy and scikit-learn, by public name: "scipy.stats.entropy".
    libraries: tuple[str, ...] = ()
    # Why a "broken" answer is broken: the first cause.
    problem: Problem | None = None


class Stopped(Crash):
    """A limit, or the death of the worker, ended a call. `message` is our own sentence, not the student's."""


class OverBudget(Exception):
    """The submission cannot be graded: its whole allowance is spent, or nothing in it can be run."""
