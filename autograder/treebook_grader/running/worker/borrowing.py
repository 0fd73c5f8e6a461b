"""Both ends of a borrowed function: the stand-in in the student's worker, and the call in the lender's."""

import builtins
import multiprocessing
import threading
from collections.abc import Callable, Collection, Mapping
from typing import Any

from treebook.checking.calls import CannotLend
from treebook_grader.running.wire import Codec
from treebook_grader.running.worker import seeding

# What is remembered counts against the student's memory.
_MOST_REMEMBERED, _LONGEST_REMEMBERED = 2000, 4000


class Borrower:
    """Makes stand-ins whose calls `relay` takes to the lender. The tutor's search repeats most of them."""

    def __init__(self, relay: Callable[[bytes], bytes]) -> None:
        self._relay = relay
        self._replies: dict[bytes, bytes] = {}
        # The threads and processes of a pool all share the one line to the grader.
        self._lock = (
            multiprocessing.Lock() if multiprocessing.get_start_method() == "fork" else threading.Lock()
        )

    def stand_ins(self, names: Collection[str]) -> dict[str, Any]:
        functions: dict[str, Any] = {}
        functions.update({name: self._stand_in(name, functions) for name in names})
        return functions

    def _stand_in(self, name: str, functions: Mapping[str, Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **keywords: Any) -> Any:
            codec = Codec(functions=functions)
            request = name.encode() + b"\n" + codec.encode([arguments, keywords])
            with self._lock:
                reply = self._replies.get(request) or self._relay(request)
            # Decoding the reply also moves the caller's generators on to the lender's states.
            error, result, is_repeatable, _ = codec.decode(reply)
            if error:
                raise vars(builtins).get(error, CannotLend)(
                    f"{name} cannot work with the arguments that it was given"
                )
            if is_repeatable and len(request) + len(reply) < _LONGEST_REMEMBERED:
                if len(self._replies) == _MOST_REMEMBERED:
                    self._replies.clear()
                self._replies[request] = reply
            return result

        # A process pool finds a function by these.
        call.__name__ = call.__qualname__ = name
        call.__module__ = "__main__"
        return call


def lend(namespace: Mapping[str, Any], name: str, lent: Collection[str], request: bytes, seed: int) -> bytes:
    """Call a reference function for another worker.

    Only a result or the class of an error goes back: a message could quote the reference code.
    """
    codec = Codec(functions={other: namespace[other] for other in lent if callable(namespace.get(other))})
    seeding.reseed(seed)
    untouched = seeding.next_draws()
    seeding.reseed(seed)
    try:
        arguments, keywords = codec.decode(request)
        result = namespace[name](*arguments, **keywords) if callable(namespace[name]) else namespace[name]
        return codec.encode([None, result, seeding.next_draws() == untouched, list(codec.generators)])
    except Exception as error:
        familiar = (LookupError, ArithmeticError, TypeError, AttributeError)
        known = isinstance(error, familiar) and type(error).__name__ in (*vars(builtins), CannotLend.__name__)
        return codec.encode([type(error).__name__ if known else "ValueError", None, False, []])
