"""The worker's side of the search for a faulty line. The grader has the last word on each edit."""

import json
from collections.abc import Callable
from dataclasses import asdict
from typing import Any, Protocol

from treebook.catalogue import candidates
from treebook.checking.calls import Crash
from treebook.tutor.examination import SearchRequest, investigate
from treebook.tutor.program import Changes, Program
from treebook_grader.running import wire
from treebook_grader.running.wire import Tag

# The grader allows each stretch of this much work the time of one call.
_WORK_BETWEEN_SIGNS = 50_000


class Connection(Protocol):
    def send(self, tag: Tag, payload: bytes = b"") -> None: ...
    def receive(self) -> Any: ...


def search(
    line: Connection,
    name: str,
    function: Callable[..., Any],
    namespace: dict[str, Any],
    request: SearchRequest,
    offers: bool,
) -> str:
    """Give the findings as JSON. With `offers`, each edit that passes the checks is first offered as `True`."""
    exercise = next(lesson.exercises[name] for lesson in candidates(namespace) if name in lesson.exercises)
    program, last_sign = Program(function, exercise.kind), 0.0

    def pulse() -> None:
        nonlocal last_sign
        if program.meter.work > last_sign + _WORK_BETWEEN_SIGNS:
            last_sign = program.meter.work
            line.send(Tag.STEP)

    def is_right(changes: Changes) -> bool:
        # It is tested just as a handed-in answer is, under the worker's limits alone.
        version = program.version(changes, guarded=False)
        line.send(Tag.RESULT, wire.encode(True))
        while not isinstance(order := line.receive(), bool):
            try:
                reply = Tag.RESULT, wire.encode(version(*order))
            except (Crash, RecursionError, ValueError) as error:
                reply = Tag.CRASH, wire.encode(["Error", "", "", "", *getattr(error, "observed", ())])
            line.send(*reply)
        return order

    program.meter.pulse = pulse
    with program:
        return json.dumps(asdict(investigate(exercise, program, request, is_right if offers else None)))
