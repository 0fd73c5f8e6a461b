"""Which functions, options and constants the lesson's own answer uses, but not how it puts them together."""

import ast
import json
from collections.abc import Collection, Sequence
from dataclasses import astuple, dataclass
from typing import Any

from treebook.checking.seals import open_text, seal_text
from treebook.exercises import Exercise
from treebook.tutor.syntax import called, walk


@dataclass(frozen=True)
class Ingredients:
    # Each is a name, "np.name" or ".method", with its number of plain arguments.
    functions: Sequence[tuple[str, int]] = ()
    # Each is a function's name, a keyword and its fixed value.
    options: Sequence[tuple[str, str, Any]] = ()
    constants: Sequence[Any] = ()

    @classmethod
    def of(cls, source: str, variables: Collection[str]) -> "Ingredients":
        nodes = [node for node, _, _ in walk(ast.parse(source))]
        calls = [
            node for node in nodes if isinstance(node, ast.Call) and called(node) not in ("", *variables)
        ]
        options = {
            (called(call), each.arg or "", ast.literal_eval(each.value))
            for call in calls
            for each in call.keywords
            if _is_plain(each.value)
        }
        return cls(
            sorted({(_spelling(call), len(call.args)) for call in calls}),
            sorted(options, key=repr),
            sorted({node.value for node in nodes if _is_plain(node)}, key=repr),
        )

    def sealed(self, name: str) -> str:
        return seal_text(name, json.dumps(astuple(self)))

    @classmethod
    def opened(cls, exercise: Exercise) -> "Ingredients":
        sealed = exercise.sealed.get("ingredients")
        return cls(*json.loads(open_text(exercise.name, sealed))) if sealed else cls()

    @property
    def words(self) -> set[str]:
        return {name.rpartition(".")[2] for name, _ in self.functions} | {each[1] for each in self.options}


def _spelling(call: ast.Call) -> str:
    if isinstance(call.func, ast.Attribute):
        return f"{'np' * (getattr(call.func.value, 'id', '') == 'np')}.{call.func.attr}"
    return called(call)


def _is_plain(node: Any) -> bool:
    return (
        isinstance(node, ast.Constant)
        and isinstance(node.value, int | float | str)
        and len(repr(node.value)) < 30
    )
