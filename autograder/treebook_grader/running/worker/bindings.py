"""Every value that each name has had, and which of them is the student's answer."""

import builtins
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from enum import IntEnum, auto
from numbers import Number
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from treebook_grader.running.answers import Kind
from treebook_grader.running.worker.statements import Statement

CALLED_KINDS = ("function", "plot")
_UNBOUND = object()


class Rank(IntEnum):
    """A binding beats those above it in this list. Among equals, the last in the notebook wins."""

    INCIDENTAL = auto()  # a loop variable, a star import, or data under a function's name
    STUB = auto()
    SECOND_BEST = auto()  # a library's function, or a value of the wrong sort
    BROKEN = auto()  # the rank of an attempt that failed, and so bound nothing
    ATTEMPT = auto()


@dataclass(eq=False)
class Binding:
    statement: Statement
    value: Any
    # For a function: whether the student wrote it, and whether it is still a stub.
    own: bool
    stub: bool


class Bindings:
    def __init__(self, namespace: dict[str, Any], wanted: Mapping[str, Kind]) -> None:
        self.namespace, self.wanted = namespace, wanted
        self.history: dict[str, list[Binding]] = defaultdict(list)

    def record(self, statement: Statement, before: dict[str, Any], finished: bool) -> set[str]:
        """Note what `statement` has bound, given the namespace before it."""
        names = statement.names
        bound = {name for name, value in self.namespace.items() if before.get(name, _UNBOUND) is not value}
        # Assigning the same small number again changes nothing that could be seen.
        if finished and not hasattr(statement.node, "body"):
            bound |= names.binds & self.namespace.keys()
        for name in bound:
            value = self.namespace[name]
            own = callable(value) and (
                name in names.definitions
                or names.has_code
                or any(map(_is_students, [value, *map(before.get, names.reads)]))
            )
            wraps_stub = name in names.reads and self.is_stub(name, before.get(name, _UNBOUND))
            history = self.history[name]
            history.append(Binding(statement, value, own, names.definitions.get(name, wraps_stub)))
            history.sort(key=lambda binding: binding.statement.order)
        return bound

    def rank(self, name: str, binding: Binding) -> Rank:
        kind, names = self.wanted[name], binding.statement.names
        if names.has_star or name in names.loop_variables:
            return Rank.INCIDENTAL
        if _is_blank(binding.value):
            return Rank.STUB
        if kind not in CALLED_KINDS:
            return Rank.ATTEMPT if _is_of_sort(binding.value, kind) else Rank.SECOND_BEST
        if not callable(binding.value):
            return Rank.INCIDENTAL
        return Rank.STUB if binding.stub else Rank.ATTEMPT if binding.own else Rank.SECOND_BEST

    def answer(self, name: str) -> Binding | None:
        return max(reversed(self.history[name]), key=lambda binding: self.rank(name, binding), default=None)

    def is_stub(self, name: str, value: Any) -> bool:
        """Whether `value` is an untouched stub of the wanted `name`."""
        binding = self.holding(name, value)
        return name in self.wanted and binding is not None and self.rank(name, binding) is Rank.STUB

    def holding(self, name: str, value: Any) -> Binding | None:
        return next((one for one in reversed(self.history.get(name, ())) if one.value is value), None)

    def current(self, name: str) -> Binding | None:
        return self.holding(name, self.namespace.get(name, _UNBOUND))

    def reach(self, statement: Statement) -> tuple[set[str], list[Statement]]:
        """The names that `statement` leads to as things stand, and the statements that bound them."""
        names: set[str] = set()
        statements = [statement]
        for reached in statements:
            for name in sorted(reached.names.reads - names):
                names.add(name)
                if (binding := self.current(name)) and binding.statement not in statements:
                    statements.append(binding.statement)
        return names, statements

    def hide_stubs(self, names: Iterable[str]) -> None:
        """Let later cells see an answer, and not a second copy of its stub."""
        for name in self.wanted.keys() & names:
            if self.is_stub(name, self.namespace.get(name, _UNBOUND)):
                answer = self.answer(name)
                if answer and self.rank(name, answer) > Rank.STUB:
                    self.namespace[name] = answer.value

    def rewind(self, names: Iterable[str], statement: Statement) -> None:
        """Give `names` the values that they had where `statement` stands, if they had any there."""
        for name in names:
            earlier = [one for one in self.history.get(name, ()) if one.statement.order < statement.order]
            if earlier and not self.is_stub(name, earlier[-1].value):
                self.namespace[name] = earlier[-1].value

    def put_back(self, names: Iterable[str], users: list[Statement]) -> bool:
        """Undo the reuse of answers, helpers, modules and builtins as variables. True if there was any."""
        changed = False
        for name in names:
            if not (history := self.history.get(name)):
                continue
            now = self.namespace.get(name, _UNBOUND)
            if name in self.wanted and (answer := self.answer(name)):
                value = answer.value
            elif now is _UNBOUND:
                value = history[-1].value
            elif _is_tool(now):
                continue
            else:
                tools = [one.value for one in history if _is_tool(one.value)]
                value = tools[-1] if tools else vars(builtins).get(name, now)
                if value is not now and _meant_as_data(name, value, history[-1], users):
                    continue
            changed |= value is not now
            self.namespace[name] = value
        return changed


def _meant_as_data(name: str, tool: Any, data: Binding, users: list[Statement]) -> bool:
    """Whether the code below `min = 1e-12` wants that number, and no code wants the builtin."""
    readers = [user for user in users if name in user.names.reads]
    attributes = {path[1] for user in readers for path in user.names.paths if path[0] == name and path[1:]}
    return (
        any(user.order >= data.statement.order for user in readers)
        and not any(name in user.names.calls for user in readers)
        and not any(hasattr(tool, one) and not hasattr(data.value, one) for one in attributes)
    )


def _is_tool(value: Any) -> bool:
    return callable(value) or isinstance(value, ModuleType)


def _is_students(value: Any) -> bool:
    return callable(value) and getattr(value, "__module__", None) == "__main__"


def _is_blank(value: Any, room: int = 3) -> bool:
    if type(value) in (dict, list, tuple) and room:
        return all(_is_blank(item, room - 1) for item in (value.values() if type(value) is dict else value))
    return value is None or value is ...


def _is_of_sort(value: Any, kind: Kind) -> bool:
    if kind == "number":
        single = isinstance(value, np.ndarray | pd.Series) and value.size == 1
        return single or (isinstance(value, Number | Decimal) and not isinstance(value, bool))
    if kind == "table":
        return isinstance(value, Mapping | pd.Series)
    if isinstance(value, list | tuple | set):
        return all(isinstance(item, str) for item in value)
    return isinstance(value, str)
