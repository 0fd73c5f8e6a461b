"""What a lesson is made of: its exercises, with their hints and visible checks."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, MutableMapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from treebook.verdict import Examination

# Where order counts in a result. None: in sequences alone. True: among labels too. "rows": among labels, but not
# among a table's columns. False: not even among the entries of a sequence.
Order = bool | Literal["rows"] | None
Check = Callable[[Callable[..., Any]], str | None]
Item = TypeVar("Item")

HINT_STEPS = ("The idea", "The formula", "The outline")
# The share of a function's or a plot's points that its visible checks carry.
VISIBLE_SHARE = 0.25
# How far a by-hand number may be off. It allows for rounding each step to three decimals.
TOLERANCE = 0.0015
# How far a function's number may be off. It allows for the constants that people add to keep a logarithm finite.
CODE_TOLERANCE = 1e-5
# In a lesson's folder. Only the first is handed out.
DATA_FOLDERS = ("data", "hidden_data")


@dataclass(frozen=True)
class Reference:
    """An author's answer to one exercise, with all that its kind may need. Only the build and the grader have it."""

    value: Any
    source: str
    # None unless it is written as a function.
    parameters: list[str] | None
    # Why each option of a choice is right or wrong, by its letter.
    options: Mapping[str, str]
    mistakes: Sequence[Any]
    # What honest rounding makes of a tiny entry.
    roundings: Mapping[str, float]
    # Markdown: the model answer and its rubric. None unless it is a question that a person marks.
    rubric: str | None = None
    # Other texts that are right too.
    accepted: Sequence[str] = ()
    is_quiz: bool = False
    # Whether it is a variable that is worked out by code, and not by hand.
    is_computed: bool = False
    # The other names that a variable's statement unpacks, such as `y_train` beside `X_train`.
    companions: Sequence[str] = ()
    # For own numbers: what names the class's problems, which is slow, and the worked notebook's steps.
    draw: Callable[[], str] | None = None
    steps: Sequence[str] = ()


class Kind(ABC):
    """One sort of exercise. They are in `treebook.kinds`, and no other code asks which one it has."""

    # As it is stored in the kit, and in words for an author.
    name: str
    described: str
    # Where several kinds recognise an answer, the highest has it.
    precedence = 0
    # Whether tests call the answer, whether that gives a value, and whether it is a `def` or `class` statement.
    is_code = returns_value = is_definition = False
    # Whether it has entries that earn points one by one.
    has_parts = False
    # Whether a person marks it, from the notebook's text.
    is_manual = False
    # Whether the kit holds nothing with which to tell a right answer from a wrong one.
    checks_form_only = False
    # How far a number may be off, unless the author says.
    tolerance = TOLERANCE
    # What an experiment is given, the type that `call` gives, and the code of the arguments that `call` adds.
    subject: Literal["answer", "value", "drawing"] = "answer"
    result_type: type = object
    added_arguments: tuple[str, ...] = ()
    # The lines that a pasted call needs above it, and the slow libraries that the tutor must let it use.
    imports = ""
    slow_libraries: tuple[str, ...] = ()
    # What a message says that the answer did.
    verb = "returned"

    @abstractmethod
    def recognises(self, reference: Reference) -> bool: ...

    @abstractmethod
    def stub(self, exercise: "Exercise", reference: Reference) -> str:
        """Write the cell that the student fills in. It holds nothing of the answer."""

    @abstractmethod
    def solution(self, reference: Reference) -> list[str]:
        """Write the answer out in Markdown. Any paragraphs after the first also follow it in the worked notebook."""

    @abstractmethod
    def examine(self, exercise: "Exercise", answers: Any, tests: Any) -> Examination:
        """Examine an answer that was attempted. `treebook.judging` has the types of `answers` and `tests`."""

    def entries(self, reference: Reference) -> tuple[str, ...]:
        """Name a table's entries, or a choice's letters."""
        return ()

    def cells_above(self, name: str, reference: Reference, student: str) -> dict[str, str]:
        """Write the code cells that precede the stub, by id. One that several exercises give is laid once."""
        return {}

    def seal(self, exercise: "Exercise", reference: Reference) -> dict[str, Any]:
        """Give the data with which the kit judges an answer, without holding the right one."""
        return {}

    def task(self, exercise: "Exercise", reference: Reference, stub: str) -> dict[str, Any]:
        """Give what the book needs to set it. Its "kind" picks a form: "written", "code", "choice" or "numbers"."""
        return {"kind": "written", "answer": "\n\n".join(self.solution(reference))}

    def fault(self, exercise: "Exercise", reference: Reference) -> str:
        """Tell the author why their answer cannot be set as it is, or give ""."""
        if reference.options and not exercise.entries:
            return f"The answer to {exercise.name} is not among the options that mistakes.py explains. Fix either."
        return ""

    def wrong_source(self, name: str, reference: Reference, way: Any) -> str:
        """Write one way of making a listed mistake as an answer cell. Raises ValueError if it does not fit."""
        return f"{name} = {way!r}"

    def default_tests(self, name: str, source: str, names: Mapping[str, Any]) -> list[Any]:
        """Give the generators of its tests where the author has written none. `names` has the right answers."""
        return []

    def working(self, name: str, run: Sequence[Any], exercises: Collection[str]) -> Any:
        """Pick the statements in `run` that are part of the answer. Give them with an `Answer`, or give None."""
        return None

    def tested(self, name: str, namespace: dict[str, Any], *history: Any) -> Any:
        """Give what tests get of the answer in `namespace`. `variables.as_function` lists the `history`."""
        return namespace[name]

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Make one call of a test, and give what the test sees of it."""
        return function(*arguments)

    def many_calls(self) -> AbstractContextManager[Callable[..., Any]]:
        """Give what stands in for `call` during a search, which makes thousands."""
        return nullcontext(self.call)

    def remembering(self, function: Callable[..., Any], results: MutableMapping[bytes, Any]) -> Any:
        """Give `function` as several tests share it. It may keep in `results` what is slow to make again."""
        return function

    def search_tests(self, checks: list[Check], order: Iterable[int]) -> list[Any]:
        """Give the tests with which a search tries each edit. The checks fail soonest in `order`."""
        return [checks[at] for at in order]

    def by_result(self, cases: Iterable[Item]) -> Iterable[Item]:
        """Keep the calls, tests or helpers whose results are values to show, copy, seal or lend."""
        return cases

    def may_be_answered_by(self, function: Callable[..., Any]) -> bool:
        """Say whether a function that students are given is worth trying as the answer, to find a leak."""
        return function.__annotations__.get("return", ...) not in (None, "None")

    def call_text(self, name: str, arguments: Sequence[str]) -> str:
        """Write that call as a student would, given the code of its arguments."""
        return f"{name}({', '.join([*self.added_arguments, *arguments])})"

    def likely_cause(self, exercise: "Exercise", error: str, source: str) -> str:
        """Explain an `error` in the answer's cell, such as "NameError: ...", that would puzzle a beginner."""
        return ""

    def is_worth_searching(self, wrong_result: Any) -> bool:
        """Say whether an edit that mends this result would point to the faulty line."""
        return True

    def needed_setup(self, setup: set[Item]) -> set[Item]:
        """Pick the lesson's given statements that must run although the student's code names none of them."""
        return set()

    def is_incidental(self, name: str, loop_variables: Collection[str]) -> bool:
        """Say whether a statement with these loop variables binds the name without meaning it as the answer."""
        return name in loop_variables

    def is_of_sort(self, value: Any) -> bool:
        """Say whether a value could be meant as the answer, where a notebook gives its name several."""
        return False

    def read(self, value: Any) -> Any:
        """Reduce the student's value to the plain data that `examine` needs."""
        return value

    def is_blank(self, value: Any) -> bool:
        """Say whether a value that was `read` is still unanswered."""
        return False

    def entries_in(self, exercise: "Exercise", value: Any) -> dict[str, Any] | None:
        """Split a value that was `read` into its by-hand entries, or give None if it has none."""
        return None


@dataclass(frozen=True, eq=False)
class Exercise:
    lesson: str
    name: str
    kind: Kind
    points: float
    hints: tuple[str, ...] = ()
    # A table's entries, or a choice's letters.
    entries: tuple[str, ...] = ()
    tolerance: float = TOLERANCE
    # The scipy or scikit-learn names that the exercise invites.
    allowed: tuple[str, ...] = ()
    checks: list[Check] = field(default_factory=list)
    # What the build worked out: a by-hand answer's seals, or what the visible checks see of each known mistake.
    sealed: Mapping[str, Any] = field(default_factory=dict)
    ordered: Order = None
    # How many times the usual time a notebook gives each call.
    slowness: float = 1

    @property
    def is_code(self) -> bool:
        return self.kind.is_code


@dataclass(frozen=True, eq=False)
class Lesson:
    """Its exercises are in the order in which the student meets them, with those that a person marks last."""

    stem: str
    title: str
    exercises: dict[str, Exercise]

    @property
    def topic(self) -> str:
        return topic_of(self.stem)

    @property
    def automatic(self) -> dict[str, Exercise]:
        """The exercises that the judge scores."""
        return {name: each for name, each in self.exercises.items() if not each.kind.is_manual}

    @property
    def manual(self) -> dict[str, Exercise]:
        """The questions that a person marks. Nobody marks one that has no points."""
        return {name: each for name, each in self.exercises.items() if each.kind.is_manual and each.points}

    @property
    def max_score(self) -> float:
        """The points that the judge can give."""
        return round(sum(exercise.points for exercise in self.automatic.values()), 2)

    @property
    def points(self) -> dict[str, float]:
        return {name: exercise.points for name, exercise in self.exercises.items()}


def topic_of(stem: str) -> str:
    """Give a lesson's stem without its number, which can be a module's name."""
    return re.sub(r"^\d+_", "", stem)


def label(check: Callable[..., Any]) -> str:
    """Give a check's docstring, or else its name in words."""
    return " ".join((check.__doc__ or f"{check.__name__.replace('_', ' ').capitalize()}.").split())
