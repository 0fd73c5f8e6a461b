"""Letting a right answer keep its points when an earlier function that it calls is wrong or missing.

The reference runs in a worker of its own, so the student's code can get results from it but never its text.
"""

from collections.abc import Callable, Mapping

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


def with_help(own: Attempt, earlier_shares: Mapping[str, float], lender: Callable[[], Session]) -> Attempt:
    """The attempt that counts, once the earlier exercises that it calls have been ruled out as the cause."""
    uses = own.session.answers[own.exercise.name].uses
    called = tuple(name for name in earlier_shares if name in uses)
    faulty = tuple(name for name in called if earlier_shares[name] < 1)
    best = own
    # On a tie the helped attempt counts, because its faults are this function's own.
    if faulty and (helped := _borrowing(own, faulty, lender())).share >= own.share:
        best = helped
    # A helper can pass its own tests and still do harm, as one that changes its input does.
    if (
        best.share < 1
        and called != faulty
        and (helped := _borrowing(own, called, lender())).share > best.share
    ):
        best = helped
    return best


def _borrowing(own: Attempt, helpers: tuple[str, ...], lender: Session) -> Attempt:
    helped = Attempt(own.exercise, own.session, own.seed, borrowed=helpers)
    own.session.borrow(helpers, lender)
    try:
        helped.run_visible()
        helped.run_hidden()
    finally:
        own.session.borrow((), lender)
    return helped
