"""Why the points that an exercise lost may not be the student's fault. A person then gives the score."""

import re
import sys
from collections.abc import Iterator, Sequence

from treebook_grader.judging.looks import Look
from treebook_grader.judging.verdicts import describe
from treebook_grader.limits import Limits
from treebook_grader.running.answers import Lack, Lacking

_OURS = sys.version_info[:2]
# The latest Python whose syntax running/worker/newer_syntax.py knows.
_NEWEST_KNOWN = (3, 14)


def doubt_about(looks: Sequence[Look], python: str, chosen: Limits) -> str:
    """For an exercise that lost points. `python` is the student's version, and `chosen` the course's limits."""
    return next((doubt for look in looks for doubt in _doubts(look, python, chosen)), "")


def _doubts(look: Look, python: str, chosen: Limits) -> Iterator[str]:
    name = look.exercise.name
    if name in look.key.restated:
        yield f"`{name}` has been restated since this notebook was handed out, and was tested as it is now."
    for problem in look.answer.lacks:
        if cause := _cause(problem.lack, python):
            yield f"{cause} {describe(problem)}"
    if attempt := look.attempt:
        for at, outcome in enumerate([*attempt.visible, *attempt.hidden]):
            if isinstance(outcome.crash, Lacking) and (cause := _cause(outcome.crash.lack, python)):
                # Code that has met a hidden input or a reference result could put it in its error.
                may_show = at < len(attempt.visible) and not attempt.borrowed
                yield f"{cause} {outcome.summary}" if may_show else cause
    room = look.session.limits.memory_mb
    if look.session.ran_out_of_memory and room < chosen.memory_mb:
        yield f"It ran out of memory, and this machine has room for {room} MB of the {chosen.memory_mb} MB allowed."


def _cause(lack: Lack, python: str) -> str:
    version = re.match(r"(\d{1,3})\.(\d{1,3})", python)
    theirs = (int(version[1]), int(version[2])) if version else _OURS
    ours = "Python {}.{}".format(*_OURS)
    match lack:
        case "library":
            return "It needs a library or a module that the grader does not have."
        case "file":
            return "It needs a file that was not handed in, or that the grader cannot reach."
        case "newer syntax":
            return f"It is written for a newer Python than the grader's {ours}."
        case "standard name" if theirs != _OURS:
            return "It was written in Python {}.{}, and the grader has {}.".format(*theirs, ours)
        case "unknown syntax" if theirs > max(_OURS, _NEWEST_KNOWN):
            return "It was written in Python {}.{}, and the grader has {}.".format(*theirs, ours)
    return ""
