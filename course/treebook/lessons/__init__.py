"""Each lesson's exercises, hints and visible checks, and beside them what `treebook build` generated."""

import json
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from treebook.exercises import Lesson

FOLDER = Path(__file__).parent
STEMS = (
    "00_start",
    "01_entropy",
    "02_huffman",
    "03_conditional_entropy",
    "04_cross_entropy",
    "05_impurity",
    "06_id3",
    "07_adaboost",
    "08_random_forest",
    "09_forest_regression",
)


def lesson(stem: str) -> Lesson:
    return import_module(f"treebook.lessons.{stem.partition('_')[2]}").lesson


def all_lessons() -> list[Lesson]:
    return [lesson(stem) for stem in STEMS if (FOLDER / f"{stem[3:]}.json").exists()]


@cache
def generated(stem: str) -> dict[str, Any]:
    """By exercise: its points, and its sealed values or the results that known mistakes give."""
    return json.loads((FOLDER / f"{lesson(stem).topic}.json").read_text(encoding="utf-8"))
