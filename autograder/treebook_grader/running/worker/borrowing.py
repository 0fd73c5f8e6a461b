"""Both ends of a borrowed function: the stand-in in the student's worker, and the call in the lender's."""

import builtins
import contextlib
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from types import FunctionType
from typing import Any

from treebook_grader.running.worker.typed_values import Codec


def stand_ins(names: Collection[str], relay: Callable[[bytes], bytes]) -> dict[str, Any]:
    functions: dict[str, Any] = {}

    def stand_in(name: str) -> Callable[..., Any]:
        def call(*arguments: Any, **keywords: Any) -> Any:
            codec = Codec(functions)
            # Decoding the reply also moves the caller's generators on to the lender's states.
            error, result, _ = codec.decode(
                relay(name.encode() + b"\n" + codec.encode([arguments, keywords]))
            )
            if error:
                raise vars(builtins)[error](f"{name} cannot work with the arguments that it was given")
            return result

        # A process pool finds a function by these.
        call.__name__ = call.__qualname__ = name
        call.__module__ = "__main__"
        return call

    functions.update({name: stand_in(name) for name in names})
    return functions


def lend(namespace: Mapping[str, Any], name: str, lent: Collection[str], request: bytes) -> bytes:
    """Only a result or the class of an error goes back: a message could quote the reference code."""
    codec = Codec({other: namespace[other] for other in lent if other in namespace})
    try:
        arguments, keywords = codec.decode(request)
        return codec.encode([None, namespace[name](*arguments, **keywords), list(codec.generators)])
    except Exception as error:
        familiar = (LookupError, ArithmeticError, TypeError, AttributeError)
        known = isinstance(error, familiar) and type(error).__name__ in vars(builtins)
        return codec.encode([type(error).__name__ if known else "ValueError", None, []])


@contextlib.contextmanager
def replacing(namespace: dict[str, Any], functions: Mapping[str, Any]) -> Iterator[None]:
    """Put `functions` wherever the student keeps their own: names, aliases, tables, default arguments."""
    swaps = {id(namespace[name]): new for name, new in functions.items() if callable(namespace.get(name))}
    with contextlib.ExitStack() as undo:

        def swap_in(table: dict[Any, Any]) -> None:
            for key, old in list(table.items()):
                if id(old) in swaps:
                    undo.callback(table.__setitem__, key, old)
                    table[key] = swaps[id(old)]

        for value in list(namespace.values()):
            if type(value) is dict and len(value) < 100:
                swap_in(value)
            elif isinstance(value, FunctionType) and value.__globals__ is namespace:
                swap_in(value.__kwdefaults__ or {})
                if defaults := value.__defaults__:
                    undo.callback(setattr, value, "__defaults__", defaults)
                    value.__defaults__ = tuple(swaps.get(id(old), old) for old in defaults)
        for name, function in functions.items():
            kept = partial(namespace.__setitem__, name, namespace[name]) if name in namespace else None
            undo.callback(kept or partial(namespace.pop, name, None))
            namespace[name] = function
        swap_in(namespace)
        yield
