"""What a search tries, and what it finds."""

import ast
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from treebook.tutor.edits import Edit
from treebook.tutor.program import Changes, Part


@dataclass(frozen=True)
class Place:
    line: str
    kind: str
    function: str
    # The functions, constants and operators that the edit takes out or puts in. They would give the answer away.
    words: tuple[str, ...] = field(default=(), repr=False)
    # Where the function has several lines with this text, which of them it is, from 1. Otherwise 0.
    occurrence: int = 0


@dataclass(frozen=True)
class Fault:
    """One place for each edit that is needed. `rivals` are other lines where one edit would do as well."""

    places: tuple[Place, ...]
    rivals: tuple[Place, ...] = ()

    @property
    def line(self) -> str:
        """Empty if so many lines would do that to pick one would be a guess."""
        return self.places[0].line if len(self.rivals) < 2 and all(each.line for each in self.places) else ""


@dataclass(frozen=True)
class Candidate:
    steps: tuple[tuple[Part, Edit], ...] = ()
    # How unlikely its last edit is, in the light of all that is known, and when to try it.
    cost: float = 0
    turn: float = 0

    @property
    def changes(self) -> Changes:
        changes: dict[Part, Any] = {}
        for part, edit in self.steps:
            changes[part] = edit.apply(changes.get(part, part.node))
        return changes

    @property
    def places(self) -> tuple[Place, ...]:
        changes = self.changes
        return tuple(
            Place(
                part.line(edit.line),
                edit.kind,
                part.name,
                tuple(
                    word
                    for word in differing_words(ast.unparse(part.node), ast.unparse(changes[part]))
                    if word not in part.sorts
                ),
                part.occurrence(edit.line),
            )
            for part, edit in self.steps
        )


def differing_words(before: str, after: str) -> list[str]:
    old, new = (Counter(re.findall(r"\w+|[-+*/@^~%<>=!]+", text)) for text in (before, after))
    return sorted((old - new) + (new - old))
