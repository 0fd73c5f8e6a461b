"""A submission's content, reduced to what grading needs."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import sha256
from typing import Any, Literal

from treebook.own_numbers import ID, clean_id

# Of the notebooks that are handed out, and of the record of them.
NOTEBOOK_FORMAT = 3
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
# The tag of a cell that Otter does not run.
IGNORED = "otter_ignore"
# Whose own-numbers problem the worked notebook solves.
WORKED_ID = "worked-example"

_TYPED_ID = re.compile(
    rf"""^[ \t]*{ID}[ \t]*(?::[ \w]+)?=[ \t]*(?:\((?:\s|#.*)*+)?("[^"\n]*"|'[^'\n]*'|\d+\b)""", re.MULTILINE
)


@dataclass(frozen=True)
class Cell:
    kind: Literal["code", "markdown", "raw"]
    source: str
    # Jupyter's id of the cell, which survives edits. A script or an old editor gives none.
    id: str = field(default="", compare=False)
    # Pictures that were pasted into it, as data URLs by name.
    attachments: dict[str, str] = field(default_factory=dict, compare=False)
    # What checks showed under it when the notebook was saved, as text. No other output is kept.
    output: str = field(default="", compare=False)
    # Its grade_id in nbgrader, or IGNORED.
    label: str = field(default="", compare=False)
    # Which of an imported assignment's notebooks it is in.
    notebook: str = field(default="", compare=False)

    @property
    def digest(self) -> str:
        """The same for two cells that differ only in blank lines or in spaces at line ends."""
        return _digest(self.source)


# A class shares most of its cells, and each is compared many times.
@lru_cache(maxsize=512)
def _digest(source: str) -> str:
    lines = [line.rstrip() for line in source.splitlines() if line.strip()]
    return sha256("\n".join(lines).encode(errors="replace")).hexdigest()[:16]


@dataclass(frozen=True)
class Work:
    """The cells of one notebook in their order, and the stem of its lesson."""

    lesson: str
    cells: tuple[Cell, ...]
    # What the student handed in beside the notebook, by path from the notebook's folder.
    files: dict[str, bytes] = field(default_factory=dict)
    # The version of Python that the notebook says it last ran on, or "".
    python: str = ""


def typed_ids(cells: Sequence[Cell]) -> list[str]:
    """Find every id that was typed for own numbers. The one that counts comes first: the last in a code cell."""
    code_last = sorted(cells, key=lambda cell: cell.kind == "code")
    typed = [clean_id(_literal(text)) for cell in code_last for text in _TYPED_ID.findall(cell.source)]
    return list(dict.fromkeys(filter(None, reversed(typed))))


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (SyntaxError, ValueError):
        # A number with a zero in front, or a stray backslash.
        return text.strip("\"'")
