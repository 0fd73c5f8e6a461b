"""What a live function or class is made of, and which global names it uses."""

import dis
import inspect
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType
from typing import Any


def functions_in(answer: Any) -> list[FunctionType]:
    """List a class's own methods, or else the function itself, without their decorators."""
    members = vars(answer).values() if isinstance(answer, type) else [answer]
    bare = (inspect.unwrap(each.fget if isinstance(each, property) else each) for each in members)  # type: ignore[arg-type]
    return [each for each in bare if inspect.isfunction(each) and _is_written(each, answer)]


def _is_written(function: FunctionType, answer: Any) -> bool:
    """Say whether the class's author wrote it, unlike the methods that a dataclass or a library adds."""
    return not isinstance(answer, type) or (
        function.__module__ == answer.__module__ and "__create_fn__" not in function.__code__.co_qualname
    )


def globals_of(answer: Any) -> dict[str, Any]:
    """Give the namespace in which a function or a class was written."""
    return next((each.__globals__ for each in functions_in(answer)), {})


def names_used(function: Callable[..., Any]) -> set[str]:
    """Give the global names that a function or class mentions, itself or through others of its notebook."""
    home, names, functions = globals_of(function), set[str](), functions_in(function)
    for each in functions:
        loaded = {step.argval for step in steps_in(each.__code__) if step.opname == "LOAD_GLOBAL"} - names
        names |= loaded
        helpers = (one for name in loaded if callable(home.get(name)) for one in functions_in(home[name]))
        functions += [one for one in helpers if one.__globals__ is home]
    return names


def steps_in(code: CodeType, after: int = -1) -> Iterator[dis.Instruction]:
    """List the instructions past an offset, with those of the functions and comprehensions that they make."""
    for step in (step for step in dis.get_instructions(code) if step.offset > after):
        yield step
        if isinstance(step.argval, CodeType):
            yield from steps_in(step.argval)
