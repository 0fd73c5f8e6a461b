"""Every value that each name has had, and which of them is the student's answer."""

import builtins
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Any

from treebook.checking.statements import reach
from treebook.checking.stubs import is_stub
from treebook.exercises import Kind
from treebook_grader.running.worker.statements import Step

_UNBOUND = object()


class Rank(IntEnum):
    """How good a claim a binding has to be the answer. It beats those above it here, and earlier equals."""

    INCIDENTAL = auto()  # a loop variable, a star import, data under a function's name, or no exercise's name
    STUB = auto()
    SECOND_BEST = auto()  # a library's function, or a value of the wrong sort
    ATTEMPT = auto()  # the only rank that beats a statement which failed to bind the name


@dataclass(eq=False)
class Binding:
    """A value that a statement gave to a name."""

    name: str
    statement: Step
    value: Any
    # The rest is for an exercise's name. Of a function: whether the student wrote it, and whether it is a stub.
    kind: Kind | None = None
    is_own: bool = False
    is_stub: bool = False

    @property
    def rank(self) -> Rank:
        """Its rank as the value is now: a later cell may have filled a table in, or given a class its methods."""
        kind, statement, value = self.kind, self.statement, self.value
        if not kind or (statement.has_star and not (self.is_own or kind.is_of_sort(value))):
            return Rank.INCIDENTAL
        if kind.is_incidental(self.name, statement.loop_variables):
            return Rank.INCIDENTAL
        if not callable(value) and is_stub(value):
            return Rank.STUB
        if not kind.is_definition:
            return Rank.ATTEMPT if kind.is_of_sort(value) else Rank.SECOND_BEST
        if not callable(value):
            return Rank.INCIDENTAL
        if self.is_stub and (not isinstance(value, type) or is_stub(value)):
            return Rank.STUB
        return Rank.ATTEMPT if self.is_own else Rank.SECOND_BEST


class Bindings:
    """A namespace's history. With `as_seen`, the answer is what `check` would find, if that is any answer at all."""

    def __init__(self, namespace: dict[str, Any], wanted: Mapping[str, Kind], as_seen: bool) -> None:
        self.namespace, self.wanted, self._as_seen = namespace, wanted, as_seen
        self.history: dict[str, list[Binding]] = defaultdict(list)

    def record(self, statement: Step, before: dict[str, Any], finished: bool) -> set[str]:
        """Note and return the names that `statement` has bound, given the namespace before it."""
        bound = {name for name, value in self.namespace.items() if before.get(name, _UNBOUND) is not value}
        # Assigning the same small number again changes nothing that could be seen.
        if finished and not hasattr(statement.node, "body"):
            bound |= statement.binds & self.namespace.keys()
        for name in bound:
            binding = Binding(name, statement, value := self.namespace[name], self.wanted.get(name))
            if binding.kind and callable(value):
                sources = [value, *map(before.get, statement.reads)]
                binding.is_own = statement.has_code or any(map(is_students, sources))
                wraps_stub = name in statement.reads and self.holds_stub(name, before)
                imports_stub = statement.has_star and is_stub(value)
                binding.is_stub = statement.definitions.get(name, wraps_stub or imports_stub)
            self.history[name].append(binding)
            self.history[name].sort(key=lambda one: one.statement.order)
        return bound

    def answer(self, name: str) -> Binding | None:
        seen = self._holding(name, self.namespace) if self._as_seen else None
        if (
            seen
            and (callable(seen.value) or self.wanted[name].is_of_sort(seen.value))
            and seen.rank != Rank.STUB
        ):
            return seen
        return max(reversed(self.history[name]), key=lambda one: one.rank, default=None)

    def holds_stub(self, name: str, namespace: Mapping[str, Any] | None = None) -> bool:
        """Say whether the name holds an exercise's untouched stub, now or in an earlier `namespace`."""
        binding = self._holding(name, namespace or self.namespace)
        return binding is not None and binding.rank is Rank.STUB

    def _holding(self, name: str, namespace: Mapping[str, Any]) -> Binding | None:
        value = namespace.get(name, _UNBOUND)
        return next((one for one in reversed(self.history.get(name, ())) if one.value is value), None)

    def reach(self, statement: Step) -> tuple[set[str], list[Step]]:
        """Give the names that `statement` leads to as things stand, and the statements that bound them."""
        return reach(statement, lambda name: getattr(self._holding(name, self.namespace), "statement", None))

    def hide_stubs(self, names: Iterable[str]) -> None:
        """Let later cells see an answer, and not a second copy of its stub."""
        for name in filter(self.holds_stub, self.wanted.keys() & names):
            if (answer := self.answer(name)) and answer.rank > Rank.STUB:
                self.namespace[name] = answer.value

    def rewind(self, statement: Step) -> None:
        """Give the names that it reaches the values that they had where it stands, if they had any there."""
        for name in self.reach(statement)[0]:
            earlier = [one for one in self.history.get(name, ()) if one.statement.order < statement.order]
            if earlier and earlier[-1].rank is not Rank.STUB:
                self.namespace[name] = earlier[-1].value

    def put_back_answers(self) -> set[str]:
        """Let each wanted name hold its answer, and return those that did not."""
        answers = {name: answer.value for name in self.wanted if (answer := self.answer(name))}
        moved = {name for name in answers if self.namespace.get(name, _UNBOUND) is not answers[name]}
        self.namespace.update(answers)
        return moved

    def put_back_called(self, callers: Sequence[Step]) -> set[str]:
        """Undo `sum = 0` or `helper = helper(x)` where `callers` call that name, and return such names."""
        moved = {}
        for name, history in self.history.items():
            if not callable(self.namespace.get(name, len)):
                held = [vars(builtins).get(name), *(one.value for one in history)]
                functions = [value for value in held if callable(value)]
                if functions and any(name in one.reads and name in one.calls for one in callers):
                    moved[name] = functions[-1]
        self.namespace.update(moved)
        return set(moved)


def is_students(value: Any) -> bool:
    """Say whether it is a function from the notebook, or from a file beside it."""
    if not callable(value) or not isinstance(home := getattr(value, "__module__", None), str):
        return False
    file = getattr(sys.modules.get(home), "__file__", None)
    return home == "__main__" or str(file).startswith(tempfile.gettempdir())
