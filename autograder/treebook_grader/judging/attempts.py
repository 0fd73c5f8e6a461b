"""One function exercise's run through its checks and tests, in a worker."""

import pickle
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from treebook.checking.calls import local
from treebook.checking.code import run_visible
from treebook.checking.outcomes import Outcome, describe_call, run_check
from treebook.exercises import Exercise
from treebook_grader.course.answer_key import AnswerKey
from treebook_grader.course.generated_tests import stream
from treebook_grader.judging.scoring import run_hidden, share_earned
from treebook_grader.running.answers import Stopped
from treebook_grader.running.session import Session

# A stopped call can cost the whole time limit, so only a function that has shown that it can finish gets more.
MOST_STOPS = 4
EXAMPLE_DRAWS = 6


@dataclass(frozen=True)
class Shield:
    """How one of the student's helpers is called: see `treebook.checking.helpers.shielded`."""

    form: dict[str, Any] | None
    copies: bool
    needs_shields: bool


@dataclass
class Attempt:
    key: AnswerKey
    exercise: Exercise
    session: Session
    seed: int
    # The earlier exercises whose reference answers stand in for the student's.
    borrowed: tuple[str, ...] = ()
    shields: dict[str, Shield] = field(default_factory=dict)
    visible: list[Outcome] = field(default_factory=list)
    hidden: list[Outcome] = field(default_factory=list)
    stops: list[Stopped] = field(default_factory=list)
    _has_finished: bool = False
    _drawings: dict[bytes, Any] = field(default_factory=dict)
    _asked: list[tuple[Any, ...]] = field(default_factory=list)

    @property
    def share(self) -> float:
        return share_earned(self.visible, self.hidden)

    def run(self) -> None:
        self.run_visible()
        self.run_hidden()

    def run_visible(self) -> None:
        self.visible = run_visible(self.exercise, self._call)

    def run_hidden(self) -> None:
        self.hidden = run_hidden(self.key, self.exercise, self._call, self.seed)

    def find_example(self) -> Outcome | None:
        """A small input, not a hidden one, on which a failed hidden test fails again."""
        if self.exercise.kind == "plot" and not any(self._asked):
            return None
        secret = {describe_call(self.exercise, arguments) for arguments in self._asked}
        secret |= _hidden_calls(self.key, self.exercise, self.seed)
        # A worker that has seen the hidden inputs could hand them back as its result.
        self.session.restart()
        self._drawings.clear()
        for test, outcome in zip(self.key.tests[self.exercise.name], self.hidden, strict=True):
            if outcome.passed:
                continue
            draws = (stream(self.seed, self.exercise.name, test, n + 1) for n in range(EXAMPLE_DRAWS))
            again = [run_check(self.exercise, test, self._call, draw) for draw in draws]
            if examples := [each for each in again if each.call and each.call not in secret]:
                return min(examples, key=lambda example: len(example.call))
        return None

    def _call(self, *arguments: Any) -> Any:
        self._asked.append(arguments)
        if self.exercise.kind != "plot":
            return self._ask(arguments)
        # Figures are slow to make, and several checks look at the same one.
        call = pickle.dumps(arguments)
        if call not in self._drawings:
            self._drawings[call] = self._ask(arguments)
        return self._drawings[call]

    def _ask(self, arguments: tuple[Any, ...]) -> Any:
        if len(self.stops) >= (MOST_STOPS if self._has_finished else 1):
            raise self.stops[-1]
        shields = {name: (one.form, one.copies, one.needs_shields) for name, one in self.shields.items()}
        try:
            result = self.session.call(self.exercise.name, *arguments, shields=shields)
        except Stopped as stop:
            self.stops.append(stop)
            raise
        self._has_finished = True
        return result


@cache
def _hidden_calls(key: AnswerKey, exercise: Exercise, seed: int) -> frozenset[str]:
    """The calls that the hidden tests make of a right answer, which include those after a failure."""
    right = local(getattr(key.reference, exercise.name), draws=exercise.kind == "plot")
    calls = set()

    def noted(*arguments: Any) -> Any:
        calls.add(describe_call(exercise, arguments))
        return right(*arguments)

    run_hidden(key, exercise, noted, seed)
    return frozenset(calls)
