"""Letting a right answer keep its points when the fault lies in an earlier function that it calls.

The reference runs in a worker of its own, so the student's code can get results from it but never its text.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

from treebook.checking.helpers import helpers_of, promised_form
from treebook_grader.course.answer_key import AnswerKey
from treebook_grader.judging.attempts import Attempt, Shield
from treebook_grader.judging.looks import Look
from treebook_grader.judging.sources import opening
from treebook_grader.running.answers import Source
from treebook_grader.running.runner import Runner
from treebook_grader.running.session import Session

# The student's own helper may have taken a list or a Series where the reference needs an array.
_TAKE_ANY_SEQUENCE = """
def {name}(*arguments, _strict={name}, **keywords):
    import inspect, numpy
    signature = inspect.signature(_strict)
    given = signature.bind(*arguments, **keywords).arguments
    for name in given:
        if signature.parameters[name].annotation in ("np.ndarray", numpy.ndarray):
            given[name] = numpy.asarray(given[name])
    return _strict(**given)
"""


class SecondChances(ExitStack):
    """For one submission, whose exercises come to `give` in their order."""

    def __init__(self, key: AnswerKey, runner: Runner) -> None:
        super().__init__()
        self._key, self._runner = key, runner
        # The exercises that are right wherever they were looked at, and whether that took shields.
        self._sound: dict[str, bool] = {}

    def give(self, looks: Sequence[Look]) -> None:
        """Put in each look the attempt that counts, once its helpers are ruled out as the cause."""
        for look in looks:
            if look.attempt and all(each.share < 1 for each in looks):
                look.attempt = self._best(look.attempt, look.answer.uses)
        if (last := looks[0].attempt) and last.share == 1:
            self._sound[last.exercise.name] = bool(last.shields)

    def _best(self, own: Attempt, uses: frozenset[str]) -> Attempt:
        helpers = [each.name for each in helpers_of(own.exercise, self._key.lesson, uses)]
        faulty = tuple(name for name in helpers if name not in self._sound)
        best = own
        if faulty:
            # On a tie the helped attempt counts, because its faults are this function's own.
            best = max(self._run(own, faulty, {}), own, key=lambda attempt: attempt.share)
        # Tests pass copies and read any type, so a helper can earn full marks and still trip up its caller.
        shields = {
            name: Shield(_form(self._key, name), True, self._sound[name])
            for name in helpers
            if name not in faulty
        }
        if shields and best.share < 1 and (shielded := self._run(own, faulty, shields)).share > best.share:
            return self._with_fewest_shields(shielded)
        return best

    def _with_fewest_shields(self, best: Attempt) -> Attempt:
        """So that the student is told of just the quirks that matter."""
        for name in list(best.shields):
            for less in ({"form": None}, {"copies": False}):
                shields = {**best.shields, name: replace(best.shields[name], **less)}
                if (lighter := self._run(best, best.borrowed, shields)).share >= best.share:
                    best = lighter
        return best

    def _run(self, own: Attempt, borrowed: tuple[str, ...], shields: dict[str, Shield]) -> Attempt:
        lender = self._lender if borrowed else None
        attempt = Attempt(own.key, own.exercise, own.session, own.seed, borrowed, shields, lender)
        if not borrowed:
            # What its visible checks see is shown, so they need a worker that has met no hidden input.
            attempt.session.restart()
        attempt.run()
        return attempt

    @cached_property
    def _lender(self) -> Session:
        names = [name for name, exercise in self._key.lesson.exercises.items() if exercise.kind == "function"]
        adapters = "".join(_TAKE_ANY_SEQUENCE.format(name=name) for name in names)
        cells = [opening(self._key), Source("reference", self._key.module_text), Source("adapters", adapters)]
        return self.enter_context(
            self._runner.open(cells, dict.fromkeys(names, "function"), files=self._key.checking_files)
        )


@cache
def _form(key: AnswerKey, name: str) -> dict[str, Any]:
    return promised_form(key.lesson.exercises[name], getattr(key.reference, name))
