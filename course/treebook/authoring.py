"""The words in which a lesson's exercises.py, tests.py and mistakes.py are written."""

import inspect
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from treebook.checking.expect import expect, require
from treebook.checking.experiments import printed, raised
from treebook.exercises import Check, Order

__all__ = ["Exercises", "HiddenTests", "Mistakes", "expect", "printed", "raised", "require"]

HiddenTest = Callable[[Callable[..., Any], np.random.Generator], None]
# Given a generator and a size, the arguments of one call. Or, given a generator, it yields those of several.
Inputs = Callable[..., Any]
# Either replacements to make in the reference's source, or a whole function written as a student would.
WrongCode = Mapping[str, str] | Callable[..., Any]


@dataclass(frozen=True)
class Declared:
    """What an author may say of an exercise. The rest follows from its answer."""

    points: float = 2
    hints: tuple[str, ...] = ()
    tolerance: float | None = None
    ordered: Order = None
    allowed: tuple[str, ...] = ()
    # How many times the usual time the grader gives each call.
    slowness: float = 1
    # For a number or a dict of numbers. None leaves it to whether the answer reads the notebook's data.
    by_hand: bool | None = None
    checks: list[Check] = field(default_factory=list)
    quiz: bool = False

    def check(self, check: Check) -> Check:
        """Add a visible check. It is given the student's function, and its docstring is its label."""
        self.checks.append(check)
        return check


class Exercises:
    """A lesson's points, hints and chosen visible checks. Students get this file."""

    def __init__(self, written_points: float = 2) -> None:
        self.written_points = written_points
        self.by_name: dict[str, Declared] = defaultdict(Declared)

    def add(
        self,
        name: str,
        *,
        points: float = 2,
        hints: str | tuple[str, ...] = (),
        tolerance: float | None = None,
        ordered: Order = None,
        allowed: tuple[str, ...] = (),
        slowness: float = 1,
        quiz: bool = False,
        by_hand: bool | None = None,
    ) -> Declared:
        """Describe an exercise. `tolerance` and `ordered` hold for all its checks and tests."""
        if ordered not in (None, True, False, "rows"):
            raise TypeError('`ordered` must be True, "rows" or False')
        steps = (hints,) if isinstance(hints, str) else hints
        self.by_name[name] = Declared(
            points, steps, tolerance, ordered, allowed, slowness, by_hand, quiz=quiz
        )
        return self.by_name[name]


@dataclass(frozen=True)
class Generated:
    """A generator of inputs, and how results on them are compared."""

    generator: Inputs
    sizes: tuple[int, ...]
    tolerance: float | None
    # For an experiment, whose own code stays hidden: the generator of the calls that students may see.
    shown: "Generated | None" = None
    is_scored: bool = True


@dataclass(frozen=True)
class AuthoredExperiment:
    """An experiment, as its author wrote it."""

    function: Callable[..., Any]
    tolerance: float | None
    visible: bool


class HiddenTests:
    """A lesson's hidden tests by exercise. An exercise's tests carry equal shares of its hidden points."""

    def __init__(self, *parts: "HiddenTests") -> None:
        """Start with the tests of `parts`, which neighbouring files hold."""
        self.by_exercise: dict[str, list[HiddenTest]] = defaultdict(list)
        self.generators: dict[str, list[Generated]] = defaultdict(list)
        self.experiments: dict[str, list[AuthoredExperiment]] = defaultdict(list)
        for part in parts:
            for exercise, experiments in part.experiments.items():
                self.experiments[exercise] += experiments
            for exercise, written in part.by_exercise.items():
                self.by_exercise[exercise] += written
            for exercise, generators in part.generators.items():
                self.generators[exercise] += generators

    def inputs(
        self, exercise: str, sizes: tuple[int, ...] = (3, 20, 200), tolerance: float | None = None
    ) -> Callable[[Inputs], Inputs]:
        """Add a generator of arguments. On each input, the student's result must equal the answer's."""

        def add(generator: Inputs) -> Inputs:
            given = ("rng",) if inspect.isgeneratorfunction(generator) else ("rng", "size")
            try:
                inspect.signature(generator).bind(*given)
            except TypeError:
                raise TypeError(f"This generator must take ({', '.join(given)})") from None
            self.generators[exercise].append(Generated(generator, sizes, tolerance))
            return generator

        return add

    def use(
        self, exercise: str, *, tolerance: float | None = None, visible: bool = False
    ) -> Callable[[Inputs], Inputs]:
        """Add an experiment. It is given the live answer and `rng`, and must yield what it yields on the right one.

        With `visible`, students get its code, and run it on other draws as a visible check.
        """

        def add(function: Inputs) -> Inputs:
            parameters = list(inspect.signature(function).parameters)
            if not (inspect.isgeneratorfunction(function) and parameters and parameters[1:] in ([], ["rng"])):
                raise TypeError(
                    f"An experiment takes ({exercise}) or ({exercise}, rng), and yields what it sees"
                )
            self.experiments[exercise].append(AuthoredExperiment(function, tolerance, visible))
            return function

        return add

    def of(self, exercise: str) -> Callable[[HiddenTest], HiddenTest]:
        """Add a test. It is given the student's function and a generator; students see its docstring."""

        def add(test: HiddenTest) -> HiddenTest:
            self.by_exercise[exercise].append(test)
            return test

        return add


@dataclass(frozen=True)
class Mistake:
    """`ways` holds WrongCode for a function or plot, numbers for a number, and dicts for a table."""

    exercise: str
    id: str
    advice: str
    ways: tuple[Any, ...]


class Mistakes:
    """A lesson's known mistakes, and the explanation of each option of its choices."""

    def __init__(self) -> None:
        self.all: list[Mistake] = []
        self.explanations: dict[str, dict[str, str]] = {}
        self.accepted: dict[str, tuple[str, ...]] = {}

    def add(
        self, exercise: str, id: str, advice: str, *ways: WrongCode | float | str | Mapping[str, float]
    ) -> None:
        self.all.append(Mistake(exercise, id, advice, ways))

    def explain(self, exercise: str, **options: str) -> None:
        self.explanations[exercise] = options

    def accept(self, exercise: str, *texts: str) -> None:
        """Give other wordings of a short text that are right too."""
        self.accepted[exercise] = texts

    def of(self, exercise: str) -> list[Mistake]:
        return [mistake for mistake in self.all if mistake.exercise == exercise]
