"""The data that lets the kit judge answers and name mistakes without holding any answer or wrong code."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from treebook import catalogue
from treebook.checking.calls import local
from treebook.checking.code import run_visible
from treebook.checking.diagnosis import fingerprint
from treebook.checking.seals import seal_number, seal_text
from treebook.exercises import Exercise, topic_of

if TYPE_CHECKING:
    from treebook_grader.course.answer_key import AnswerKey


def facts(key: AnswerKey) -> bytes:
    """The kit's file on a lesson, as `treebook.catalogue` reads it."""
    lesson = key.lesson
    exercises = {
        name: {
            **{fact: getattr(exercise, fact) for fact in ("kind", "points", "hints", "entries", "allowed")},
            "tolerance": exercise.tolerance,
            **({"is_drawn": True} if exercise.is_drawn else {}),
            "examples": key.examples.get(name, []),
            "sealed": exercise.sealed,
        }
        for name, exercise in lesson.exercises.items()
    }
    about = {"stem": lesson.stem, "title": lesson.title, "written_points": lesson.written_points}
    data = {**about, "made_from": key.folder.digest, "exercises": exercises}
    return (json.dumps(data, indent=1, ensure_ascii=False, allow_nan=False) + "\n").encode()


def sealed_exercises(key: AnswerKey) -> dict[str, Any]:
    """Running every known mistake takes seconds, so the installed kit's results serve if the folder is the same."""
    if built := catalogue.folders().get(topic_of(key.stem)):
        stored = json.loads((built / catalogue.FACTS).read_bytes())
        if stored["made_from"] == key.folder.digest and list(stored["exercises"]) == key.names:
            return {name: known["sealed"] for name, known in stored["exercises"].items()}
    return seal_afresh(key)


def seal_afresh(key: AnswerKey) -> dict[str, Any]:
    with key.folder.blaming_the_author("mistakes.py"):
        return {name: (_results if one.is_code else _seals)(key, one) for name, one in key.unsealed.items()}


def seal_numbers(
    exercise: Exercise, values: float | Mapping[str, float], rounded: Mapping[str, float] | None = None
) -> dict[str, Any]:
    entries = values if isinstance(values, Mapping) else {exercise.name: values}
    return {
        entry: seal_number(
            f"{exercise.name}/{entry}", round(float(value), 8), exercise.tolerance, (rounded or {}).get(entry)
        )
        for entry, value in entries.items()
    }


def _seals(key: AnswerKey, exercise: Exercise) -> dict[str, Any]:
    if exercise.is_drawn:
        return {}
    right = getattr(key.reference, exercise.name)
    if exercise.kind == "choice":
        return {
            "options": {
                letter: seal_text(f"{exercise.name}/{letter}", json.dumps([int(letter == right), why]))
                for letter, why in key.mistakes.explanations[exercise.name].items()
            }
        }
    slips = [
        {"id": mistake.id, "advice": mistake.advice, "values": seal_numbers(exercise, way)}
        for mistake in key.mistakes.of(exercise.name)
        for way in mistake.ways
    ]
    return {"right": seal_numbers(exercise, right, key.problems.rounded.get(exercise.name)), "slips": slips}


def _results(key: AnswerKey, exercise: Exercise) -> dict[str, Any]:
    known = []
    for mistake in key.mistakes.of(exercise.name):
        for way in mistake.ways:
            wrong = key.define(exercise.name, key.wrong_source(exercise.name, way))
            results = fingerprint(run_visible(exercise, local(wrong, draws=exercise.kind == "plot")))
            if not results:
                problem = (
                    f"No visible check of {exercise.name} catches {mistake.id}. Add one in exercises.py."
                )
                raise key.folder.error_about(f'"{mistake.id}"', "mistakes", problem)
            known.append({"id": mistake.id, "advice": mistake.advice, "results": results})
    return {"mistakes": known}
