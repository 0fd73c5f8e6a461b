"""Where a student's work lives, as the judge sees it: in this kernel, or in a worker."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from treebook.checking.outcomes import Outcome, Test
from treebook.exercises import Exercise, Lesson
from treebook.tutor.examination import Findings, SearchRequest

Function = Callable[..., Any]
State = Literal["found", "not_attempted", "absent", "broken"]
# What this machine may lack, when an error need not be the student's.
Lack = Literal["", "library", "file", "python version", "library version"]


@dataclass(frozen=True)
class RunProblem:
    """Something that did not run: "cell 7", "SyntaxError: expected ':'", "def entropy(p)"."""

    where: str
    cause: str
    line: str
    lack: Lack = field(default="", compare=False)

    def __str__(self) -> str:
        line = f", at the line `{self.line}`" if self.line else ""
        return f"In {self.where}: {self.cause.rstrip('.')}{line}."


@dataclass(frozen=True)
class Answer:
    """What a notebook holds under an exercise's name. All text in it is the student's: escape it."""

    state: State
    # What its kind reads of it: see `Kind.read`.
    value: Any = None
    # The statement that gave the answer, and the student's functions that it uses.
    source: str = ""
    # The global names that it reaches, through the student's own functions too, defined or not.
    uses: frozenset[str] = frozenset()
    # What it reaches of scipy and scikit-learn, by public name: "scipy.stats.entropy".
    libraries: tuple[str, ...] = ()
    # Why a "broken" answer is broken: the first cause.
    problem: RunProblem | None = None
    # The problems that it may have suffered from, and that have a `lack`.
    lacks: tuple[RunProblem, ...] = ()
    # The step at which it was checked, if it may have been otherwise then: see `Answers.at_check`.
    checked_at: str = ""
    # A cell below that step which changes it or a name that it uses, and whether that one holds a new answer.
    changed_in: str = ""
    redone: bool = False
    # The earlier variables in whose working other names were made that this one reads.
    entangled: tuple[str, ...] = ()


class Shield(NamedTuple):
    """How one of the student's helpers is called: see `treebook.checking.helpers.shielded`."""

    name: str
    conforms: bool
    copies: bool
    needs_shields: bool


class Helpers(NamedTuple):
    """What stands in for the earlier exercises that an answer calls."""

    # Those for which the reference answers.
    borrowed: tuple[str, ...] = ()
    shields: tuple[Shield, ...] = ()

    def lent(self, lesson: Lesson) -> list[str]:
        """Name all that the reference gives: those borrowed, and what is unpacked together with them."""
        others = (lesson.exercises[name].sealed.get("companions", ()) for name in self.borrowed)
        return [*self.borrowed, *(name for names in others for name in names)]

    def shielding(self, lesson: Lesson) -> dict[str, tuple[Any, bool, bool]]:
        """Give the further arguments of `shielded` for each helper that has a shield."""
        return {
            name: (lesson.exercises[name].sealed["form"] if conforms else None, copies, needs_shields)
            for name, conforms, copies, needs_shields in self.shields
        }


class Caller(Protocol):
    """One of the student's functions. Each call is on copies, and returns a plain value or raises Crash."""

    @property
    def source(self) -> str: ...

    @property
    def visible(self) -> Function:
        """Calls it so that the outcome may be shown: code that has met a hidden input never answers here."""

    @property
    def hidden(self) -> Function:
        """Calls it on a hidden input."""

    def probing(self) -> AbstractContextManager[Function]:
        """Give a way to call it on inputs that it may not be ready for, and on which it may never end."""

    def search(self, request: SearchRequest, is_right: Callable[[Function], bool] | None) -> Findings:
        """Look for its faulty line. `is_right` tries an edited version on the hidden tests, if there are any."""


class Answers(ABC):
    """A student's notebook at one moment."""

    def __init__(self, at_end: "Answers | None" = None) -> None:
        # The same notebook at its end, which says whether a helper is right.
        self.at_end = at_end or self
        # The judge keeps each run through an exercise's tests here, so that none is made twice.
        self.trials: dict[tuple[str, Helpers], Any] = {}

    @abstractmethod
    def answer(self, exercise: Exercise) -> Answer: ...

    @abstractmethod
    def caller(self, exercise: Exercise, helpers: Helpers) -> Caller: ...

    @abstractmethod
    def student_ids(self, exercise: Exercise) -> tuple[str, str]:
        """Give the id that is typed now, and the one for which this exercise was worked."""

    def run(self, test: Test, function: Function) -> Outcome:
        """Run a test on a function of one of this notebook's callers."""
        return test(function)

    def at_check(self, exercise: Exercise) -> "AbstractContextManager[Answers | None]":
        """Give the notebook as it stood at the exercise's check, if the answer may have been otherwise then."""
        return nullcontext()
