"""Sparing the grader a test's own work when a student's replies are, byte for byte, ones that have passed it.

A test's calls and its outcome follow from its seed and the replies so far. So the worker is sent exactly what
the test itself would send, whoever was graded before, and no score depends on what is kept here.
"""

from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from treebook.checking.calls import Crash
from treebook.checking.outcomes import Outcome, Test
from treebook_grader.running.session import PackedArguments

# Right answers differ in their last digits and in how they break ties.
_KEPT_FOR_EACH_TEST = 8


@dataclass(frozen=True)
class RemoteFunction:
    """A function in a worker. `ask` gives its reply as it came, or raises Crash. `read` gives the result in one."""

    ask: Callable[[PackedArguments], bytes]
    read: Callable[[PackedArguments, bytes], Any]

    def __call__(self, *arguments: Any) -> Any:
        packed = PackedArguments.of(arguments)
        return self.read(packed, self.ask(packed))


class Exchange(NamedTuple):
    arguments: PackedArguments
    reply: bytes | Crash


class PassedRun(NamedTuple):
    """A run of a test that passed."""

    exchanges: list[Exchange]
    outcome: Outcome


class Transcripts:
    """The latest different runs that passed each test."""

    def __init__(self) -> None:
        self._passed = defaultdict[tuple[int, Test], deque[PassedRun]](
            partial(deque, maxlen=_KEPT_FOR_EACH_TEST)
        )

    def run(self, test: Test, function: RemoteFunction) -> Outcome:
        """Give the outcome of `test(function)`."""

        def exchange(arguments: PackedArguments) -> Exchange:
            try:
                return Exchange(arguments, function.ask(arguments))
            except Crash as crash:
                return Exchange(arguments, crash)

        passed, made = self._passed[id(test.exercise), test], list[Exchange]()
        alike = list(passed)
        while alike:
            at = len(made)
            if at == len(alike[0].exchanges):
                return alike[0].outcome
            made.append(exchange(alike[0].exchanges[at].arguments))
            alike = [each for each in alike if each.exchanges[at : at + 1] == made[at:]]

        # The replies are new, so the test judges them, and makes the calls that remain.
        earlier, exchanges = iter(made), list[Exchange]()

        def call(*given: Any) -> Any:
            arguments, done = PackedArguments.of(given), next(earlier, None)
            exchanges.append(done if done and done.arguments == arguments else exchange(arguments))
            if isinstance(reply := exchanges[-1].reply, Crash):
                raise reply
            return function.read(arguments, reply)

        outcome = test(call)
        if outcome.passed and all(isinstance(each.reply, bytes) for each in exchanges):
            passed.append(PassedRun(exchanges, outcome))
        return outcome
