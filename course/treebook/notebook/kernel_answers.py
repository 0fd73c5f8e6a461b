"""A student's answers as they stand in this kernel."""

import copy
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, partial
from time import perf_counter
from typing import Any

from treebook.checking.calls import Stopped, TooSlow, local
from treebook.checking.helpers import replacing, shielded, taking_any_sequence
from treebook.checking.libraries import imported_name, libraries_in
from treebook.checking.names import globals_of, names_used
from treebook.checking.sizes import size
from treebook.checking.stubs import is_stub
from treebook.exercises import Exercise, Lesson
from treebook.judging.answers import Answer, Answers, Caller, Function, Helpers
from treebook.notebook.history import statements_behind, steps_run, worked_for
from treebook.notebook.limits import SECONDS, within_limits
from treebook.own_numbers import ID, clean_id
from treebook.tutor.examination import Findings, SearchRequest, bounded, investigate
from treebook.tutor.program import Changes, Program

# For one call of an edited answer by a hidden test. The grader would allow it a few seconds.
_WORK_OF_A_CALL = 10_000_000
# As in the grader: a hidden input of four times the size of the visible ones gets six times as long.
_LARGE, _PATIENCE = 4, 6
# The source of each answer that has been stopped, with its helpers. It is not waited for at length again.
_stopped: set[str] = set()
_SECONDS_AGAIN = 0.6


class KernelAnswers(Answers):
    """`namespace` is the notebook's globals. `references` has the right functions, where they may stand in."""

    def __init__(
        self, lesson: Lesson, namespace: Mapping[str, Any], references: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__()
        self.lesson, self.namespace, self.references = lesson, namespace, references or {}
        self.began = perf_counter()
        self.has_stopped_a_call = False
        self._answers: dict[str, Answer] = {}

    def answer(self, exercise: Exercise) -> Answer:
        if exercise.name not in self._answers:
            self._answers[exercise.name] = self._read(exercise)
        return self._answers[exercise.name]

    def caller(self, exercise: Exercise, helpers: Helpers) -> Caller:
        return _Caller(self, exercise, helpers)

    def student_ids(self, exercise: Exercise) -> tuple[str, str]:
        id = clean_id(self.namespace.get(ID))
        return id, worked_for(exercise.name, self.namespace) or id

    def _read(self, exercise: Exercise) -> Answer:
        value = self.namespace.get(exercise.name)
        if is_stub(value):
            return Answer("not_attempted")
        if working := exercise.kind.working(exercise.name, steps_run(self.namespace), self.lesson.exercises):
            steps, answer = working
            read = {name for step in steps for name in step.reads}
            further = (names_used(each) for each in map(self.namespace.get, read) if callable(each))
            return replace(answer, uses=answer.uses.union(read, *further))
        answer = Answer("found", exercise.kind.read(value))
        if not callable(value):
            return answer
        statements = statements_behind(exercise.name, self.namespace)
        libraries = sorted({*libraries_in(statements, self.namespace), *imported_name(value)})
        return replace(answer, uses=frozenset(names_used(value)), libraries=tuple(libraries))


@dataclass
class _Caller:
    answers: KernelAnswers
    exercise: Exercise
    helpers: Helpers
    # The size of the largest visible input on which it has finished.
    _usual: int = 0

    @cached_property
    def source(self) -> str:
        return Program(self._function).text

    def visible(self, *arguments: Any) -> Any:
        result = self._call(arguments)
        self._usual = max(self._usual, size(arguments))
        return result

    def hidden(self, *arguments: Any) -> Any:
        if not 0 < _LARGE * self._usual < size(arguments):
            return self._call(arguments)
        try:
            return self._call(arguments, _PATIENCE)
        except Stopped as stop:
            raise TooSlow(
                stop.error, f"It finishes on small inputs, but not on a large one. {stop.message}"
            ) from None

    @contextmanager
    def probing(self) -> Iterator[Function]:
        with self._with_helpers(), Program(self._function, self.exercise.kind, SECONDS) as program:
            yield bounded(program)

    def search(self, request: SearchRequest, is_right: Callable[[Function], bool] | None) -> Findings:
        # A count of work alone can take minutes, as in a recursion that catches its own RecursionError.
        allowed = request.seconds or _PATIENCE * SECONDS
        seconds = max(allowed - (perf_counter() - self.answers.began), allowed / 2)
        with self._with_helpers(), Program(self._function, self.exercise.kind, seconds) as program:

            def passes(edit: Changes) -> bool:
                return bool(is_right and is_right(bounded(program, edit, _WORK_OF_A_CALL)))

            return investigate(self.exercise, program, request, passes if is_right else None)

    @cached_property
    def _function(self) -> Any:
        namespace: Any = self.answers.namespace
        exercise, lesson = self.exercise, self.answers.lesson
        helpers = self.helpers.lent(lesson), self.helpers.shielding(lesson)
        return exercise.kind.tested(
            exercise.name, namespace, steps_run(namespace), lesson.exercises, *helpers
        )

    def _call(self, arguments: tuple[Any, ...], patience: float = 1) -> Any:
        call = partial(local(self._function, self.exercise.kind), *arguments)
        usual = _SECONDS_AGAIN if _stopped and self.source in _stopped - {""} else SECONDS
        try:
            with self._with_helpers():
                return within_limits(
                    call, usual * patience * self.exercise.slowness, globals_of(self._function)
                )
        except Stopped:
            self.answers.has_stopped_a_call = True
            if patience == 1:
                _stopped.add(self.source)
            raise

    def _with_helpers(self) -> AbstractContextManager[None]:
        answers = self.answers
        functions = {
            name: (taking_any_sequence if callable(answers.references[name]) else copy.deepcopy)(
                answers.references[name]
            )
            for name in self.helpers.lent(answers.lesson)
        }
        for name, how in self.helpers.shielding(answers.lesson).items():
            if answers.lesson.exercises[name].kind.is_definition:
                functions[name] = shielded(answers.namespace[name], *how)
        return replacing(globals_of(self._function), functions) if functions else nullcontext()
