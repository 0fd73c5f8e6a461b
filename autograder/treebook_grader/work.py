"""A submission's content, reduced to what grading needs."""

from dataclasses import dataclass
from hashlib import sha256
from typing import Literal


@dataclass(frozen=True)
class Cell:
    kind: Literal["code", "markdown"]
    source: str

    @property
    def digest(self) -> str:
        """The same for two cells that differ only in blank lines or in spaces at line ends."""
        lines = [line.rstrip() for line in self.source.splitlines() if line.strip()]
        return sha256("\n".join(lines).encode(errors="replace")).hexdigest()[:16]


@dataclass(frozen=True)
class Work:
    """The cells of one notebook in their order, and the stem of its lesson."""

    lesson: str
    cells: tuple[Cell, ...]
