"""A student's answers in a confined worker. Only a worker that has met no hidden input is ever quoted."""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from treebook.checking.calls import Stopped, TooSlow
from treebook.checking.outcomes import Outcome, Test
from treebook.exercises import Exercise, Lesson
from treebook.judging.answers import Answer, Answers, Caller, Function, Helpers
from treebook.tutor.examination import Findings, SearchRequest
from treebook_grader.running.replay import RemoteFunction, Transcripts
from treebook_grader.running.replies import search_findings
from treebook_grader.running.session import PackedArguments, Session

# A stopped call can cost the whole time limit, so only a function that has shown that it can finish gets more.
MOST_STOPS = 4
# An input is large if it is this many times the largest visible one. A call on it gets this many times the usual time.
LARGE, PATIENCE = 4, 6


class WorkerAnswers(Answers):
    """A student's answers, which live in a worker.

    `lender` opens a session of the reference, which answers for borrowed helpers from a worker of its own.
    """

    def __init__(
        self,
        lesson: Lesson,
        session: Session,
        student_id: str,
        lender: Callable[[], Session],
        transcripts: Transcripts,
        at_end: "WorkerAnswers | None" = None,
    ) -> None:
        super().__init__(at_end)
        self.lesson, self.session, self.lender, self._student_id = lesson, session, lender, student_id
        self._transcripts, self.has_met_hidden_input = transcripts, False
        # The notebook at each check that was looked at, by the exercise's name.
        self.earlier: dict[str, WorkerAnswers] = {}

    def answer(self, exercise: Exercise) -> Answer:
        return self.session.answers[exercise.name]

    def caller(self, exercise: Exercise, helpers: Helpers) -> Caller:
        return WorkerCaller(self, exercise, helpers)

    def run(self, test: Test, function: Function) -> Outcome:
        return (
            self._transcripts.run(test, function) if isinstance(function, RemoteFunction) else test(function)
        )

    def student_ids(self, exercise: Exercise) -> tuple[str, str]:
        return self._student_id, self._student_id

    @contextmanager
    def at_check(self, exercise: Exercise) -> Iterator[Answers | None]:
        if not (step := self.answer(exercise).checked_at):
            yield None
            return
        with self.session.until(step) as session:
            self.earlier[exercise.name] = WorkerAnswers(
                self.lesson, session, self._student_id, self.lender, self._transcripts, self
            )
            yield self.earlier[exercise.name]


@dataclass
class WorkerCaller:
    answers: WorkerAnswers
    exercise: Exercise
    helpers: Helpers
    _stops: tuple[Stopped, ...] = ()
    _has_finished: bool = False
    # Magnitudes: of the largest input of the visible checks, and of the smallest large one that took too long.
    _usual: int = 0
    _too_large: float = math.inf
    _is_past_checks: bool = False

    @property
    def source(self) -> str:
        return self.answers.answer(self.exercise).source

    @property
    def visible(self) -> Function:
        return self._function(self._ask_visibly)

    @property
    def hidden(self) -> Function:
        return self._function(self._ask_hidden)

    def probing(self) -> AbstractContextManager[Function]:
        return nullcontext(self._function(self._ask))

    def search(self, request: SearchRequest, is_right: Callable[[Function], bool] | None) -> Findings:
        if request.step_through is not None:
            self._forget_hidden_inputs()
        self.answers.has_met_hidden_input |= is_right is not None
        try:
            claimed = self._session().investigate(self.exercise.name, request, self._shields, is_right)
        finally:
            if request.right_answers:
                # It could earn points with them, or hand them back as a result.
                self.answers.session.restart()
        return search_findings(claimed, self.source)

    def _function(self, ask: Callable[[PackedArguments], bytes]) -> RemoteFunction:
        return RemoteFunction(ask, partial(self.answers.session.result, self.exercise.name))

    def _ask_visibly(self, arguments: PackedArguments) -> bytes:
        self._forget_hidden_inputs()
        if not self._is_past_checks:
            self._usual = max(self._usual, arguments.magnitude)
        return self._ask(arguments)

    def _ask_hidden(self, arguments: PackedArguments) -> bytes:
        self.answers.has_met_hidden_input = self._is_past_checks = True
        return self._ask(arguments)

    def _forget_hidden_inputs(self) -> None:
        if self.answers.has_met_hidden_input:
            # It could hand a hidden input back as its result.
            self.answers.session.restart()
            self.answers.has_met_hidden_input = False

    def _ask(self, arguments: PackedArguments) -> bytes:
        if len(self._stops) >= (MOST_STOPS if self._has_finished else 1):
            raise self._stops[-1]
        is_large = self._has_finished and not self._stops and arguments.magnitude > LARGE * self._usual
        if is_large and 2 * arguments.magnitude >= self._too_large:
            raise _too_slow()
        try:
            patience = PATIENCE if is_large else 1
            reply = self._session().ask(self.exercise.name, arguments, self._shields, patience)
        except Stopped as stop:
            if is_large and stop.error == "TimeLimit":
                self._too_large = arguments.magnitude
                raise _too_slow() from None
            self._stops += (stop,)
            raise
        self._has_finished = True
        return reply

    def _session(self) -> Session:
        borrowed = self.helpers.lent(self.answers.lesson)
        self.answers.session.borrow(borrowed, self.answers.lender() if borrowed else None)
        return self.answers.session

    @cached_property
    def _shields(self) -> dict[str, Any]:
        return self.helpers.shielding(self.answers.lesson)


def _too_slow() -> TooSlow:
    return TooSlow("TimeLimit", "It finishes on small inputs, and ran out of time on a large one.")
