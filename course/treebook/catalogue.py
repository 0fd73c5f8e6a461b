"""The lessons that this copy of the kit holds, and which of them a notebook is."""

import difflib
import json
import sys
from collections import ChainMap
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from treebook import lessons
from treebook.exercises import CODE_TOLERANCE, TOLERANCE, Exercise, Lesson, topic_of
from treebook.own_numbers import QUESTIONS

# In each lesson's folder: what the build worked out from the answers.
FACTS = "lesson.json"
# Beside it: the cells as they were handed out.
CELLS = "cells.json"
# In a notebook's globals: its lesson's stem.
STEM = "__treebook_lesson__"


def folders() -> dict[str, Path]:
    """Find the folder of each lesson in the kit, by topic."""
    found = [path.parent for place in reversed(lessons.__path__) for path in Path(place).glob(f"*/{FACTS}")]
    return {folder.name: folder for folder in found}


def folder_of(namespace: Mapping[str, Any]) -> Path | None:
    """Find the folder of the lesson that a notebook has begun."""
    places = (Path(place, topic_of(namespace.get(STEM, ""))) for place in lessons.__path__)
    return next((place for place in places if (place / FACTS).is_file()), None)


def candidates(namespace: Mapping[str, Any]) -> list[Lesson]:
    """List the notebook's lesson. If it has not said, list all lessons, those whose answers it defines first."""
    if folder := folder_of(namespace):
        return [_lesson_in(folder)]
    known = sorted(map(_lesson_in, folders().values()), key=lambda lesson: lesson.stem)
    return sorted(known, key=lambda lesson: -len(lesson.exercises.keys() & namespace.keys()))


def find(name: Any, namespace: Mapping[str, Any]) -> Exercise:
    """Find the exercise of that name in the notebook's lesson. A function stands for its own name."""
    name = getattr(name, "__name__", name)
    exercises = ChainMap(*(each.exercises for each in candidates(namespace)))
    if not isinstance(name, str):
        raise ValueError('Give the name of the exercise in quotes, as in check("entropy").')
    if name not in exercises:
        guess = "".join(f" Did you mean {each!r}?" for each in difflib.get_close_matches(name, exercises, 1))
        raise ValueError(f"There is no exercise called {name!r}.{guess}")
    return exercises[name]


def lesson_of(exercise: Exercise, namespace: Mapping[str, Any]) -> Lesson:
    return next(lesson for lesson in candidates(namespace) if lesson.stem == exercise.lesson)


def questions(exercise: Exercise) -> dict[str, Any]:
    """Read the stored questions of a problem on own numbers. They are empty if the file is gone."""
    path = folders()[topic_of(exercise.lesson)] / QUESTIONS
    return json.loads(path.read_bytes())[exercise.name] if path.exists() else {}


@cache
def _lesson_in(folder: Path) -> Lesson:
    from treebook.authoring import Declared
    from treebook.checking.examples import check_of
    from treebook.kinds import kinds

    facts = json.loads((folder / FACTS).read_bytes())
    has_module = (folder / "exercises.py").exists()
    module = import_module(f"{lessons.__name__}.{folder.name}.exercises") if has_module else None
    exercises = {}
    for name, known in facts["exercises"].items():
        if "written_points" in facts:
            _upgrade(known)
        declared = module.exercises.by_name[name] if module else Declared()
        checks = [*declared.checks, *(check_of(each, notebook_names) for each in known.pop("examples", []))]
        known |= {key: tuple(known[key]) for key in ("hints", "entries", "allowed")}
        known |= {"kind": kinds()[known["kind"]], "checks": checks, "slowness": declared.slowness}
        exercises[name] = Exercise(facts["stem"], name, **known)
    return Lesson(facts["stem"], facts["title"], exercises)


def _upgrade(known: dict[str, Any]) -> None:
    """Bring an exercise of format 2 up to date. A learner's folder keeps those beside a newer kit."""
    if known.pop("is_drawn", False):
        known["kind"] = "own_numbers"
    if known["kind"] in ("function", "plot") and known["tolerance"] == TOLERANCE:
        known["tolerance"] = CODE_TOLERANCE


def notebook_names() -> Mapping[str, Any]:
    return vars(sys.modules["__main__"])
