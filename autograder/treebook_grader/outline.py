"""What the grader knows of a lesson's handed-out cells. `treebook build` writes it to outlines/."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

NOTEBOOK_FORMAT = 1
ANSWER_HEADING = "**Your written answer**"
ANSWER_PLACEHOLDER = "*Double-click this cell and replace this line with your answer.*"
FOLDER = Path(__file__).parent / "outlines"


@dataclass(frozen=True)
class Outline:
    # The given cells that bind names: imports, data and helpers.
    setup: list[str]
    # Digests of the given cells that only show something.
    display: list[str]
    # Digests of the given Markdown cells.
    prose: list[str]
    question: str


@cache
def outline(stem: str) -> Outline:
    return Outline(**json.loads((FOLDER / f"{stem}.json").read_text(encoding="utf-8")))
