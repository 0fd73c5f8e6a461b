"""Letting a right answer keep its points when an earlier function that it calls is wrong or missing.

The reference runs in a worker of its own, so the student's code can get results from it but never its text.
"""

from collections.abc import Mapping

from treebook_grader.judging.attempts import Attempt
from treebook_grader.keys import Key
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


def open_lender(key: Key, runner: Runner) -> Session:
    names = [name for name, exercise in key.lesson.exercises.items() if exercise.kind == "function"]
    adapters = "".join(_TAKE_ANY_SEQUENCE.format(name=name) for name in names)
    cells = [("reference", key.module_text), ("adapters", adapters)]
    return runner.open(cells, dict.fromkeys(names, "function"))


def faulty_helpers(attempt: Attempt, earlier_shares: Mapping[str, float]) -> tuple[str, ...]:
    uses = attempt.session.answers[attempt.exercise.name].uses
    return tuple(name for name, share in earlier_shares.items() if share < 1 and name in uses)


def try_with_help(attempt: Attempt, helpers: tuple[str, ...], lender: Session) -> Attempt:
    """The better of the two attempts. On a tie the helped one, whose faults are this function's own."""
    helped = Attempt(attempt.exercise, attempt.session, attempt.seed, borrowed=helpers)
    attempt.session.borrow(helpers, lender)
    try:
        helped.run_visible()
        helped.run_hidden()
    finally:
        attempt.session.borrow((), lender)
    return helped if helped.share >= attempt.share else attempt
