"""Letting a right answer keep its points when the fault lies in an earlier function that it calls.

The reference runs in a worker of its own, so the student's code can get results from it but never its text.
"""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property

from treebook_grader.course.answer_key import AnswerKey
from treebook_grader.judging.attempts import Attempt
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
# Only containers have a copy method. A generator of random numbers is passed on, as it must be.
_TAKE_COPIES = """
def {name}(*arguments, _own={name}, **keywords):
    def copied(value):
        return value.copy() if hasattr(value, "copy") else value
    return _own(*[copied(each) for each in arguments], **{{key: copied(keywords[key]) for key in keywords}})
"""


class SecondChances(ExitStack):
    """For one submission, whose code is `cells`."""

    def __init__(self, key: AnswerKey, cells: Sequence[tuple[str, str]], runner: Runner) -> None:
        super().__init__()
        self._key, self._cells, self._runner = key, cells, runner

    def best(self, own: Attempt, earlier_shares: Mapping[str, float]) -> Attempt:
        """The attempt that counts, once the earlier exercises that it calls are ruled out as the cause."""
        uses = own.session.answers[own.exercise.name].uses
        faulty = tuple(name for name, share in earlier_shares.items() if name in uses and share < 1)
        sound = tuple(name for name, share in earlier_shares.items() if name in uses and share == 1)
        best = own
        if faulty:
            # On a tie the helped attempt counts, because its faults are this function's own.
            helped = self._run(Attempt(own.key, own.exercise, own.session, own.seed, borrowed=faulty))
            best = max(helped, own, key=lambda attempt: attempt.share)
        if sound and best.share < 1:
            # Tests pass copies, so a helper can earn full marks and still spoil its caller's data.
            copying = [("a given cell", _TAKE_COPIES.format(name=name)) for name in sound]
            wanted = {name: exercise.kind for name, exercise in self._key.lesson.exercises.items()}
            with self._runner.open(
                [*self._cells, *copying], wanted, self._key.records, self._key.kit_files
            ) as session:
                shielded = self._run(
                    Attempt(own.key, own.exercise, session, own.seed, borrowed=faulty, shielded=sound)
                )
            best = max(best, shielded, key=lambda attempt: attempt.share)
        return best

    def _run(self, attempt: Attempt) -> Attempt:
        if attempt.borrowed:
            attempt.session.borrow(attempt.borrowed, self._lender)
        attempt.run_visible()
        attempt.run_hidden()
        if attempt.borrowed:
            attempt.session.borrow((), self._lender)
        return attempt

    @cached_property
    def _lender(self) -> Session:
        names = [name for name, exercise in self._key.lesson.exercises.items() if exercise.kind == "function"]
        adapters = "".join(_TAKE_ANY_SEQUENCE.format(name=name) for name in names)
        cells = [
            ("reference", f'__import__("treebook").begin("{self._key.stem}")\n{self._key.module_text}'),
            ("adapters", adapters),
        ]
        return self.enter_context(
            self._runner.open(cells, dict.fromkeys(names, "function"), files=self._key.kit_files)
        )
