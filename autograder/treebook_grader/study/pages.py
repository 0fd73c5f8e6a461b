"""Longer text for a notebook: Markdown where that can be shown, and the same characters where it cannot."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, repr=False)
class Page:
    paragraphs: Sequence[str]

    def __repr__(self) -> str:
        return "\n\n".join(self.paragraphs)

    def _repr_markdown_(self) -> str:
        return repr(self)


def code_block(source: str) -> str:
    return f"```python\n{source}\n```"
