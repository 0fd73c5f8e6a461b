"""The data that lets the kit judge answers and name mistakes without holding any answer or wrong code."""

import json
from collections.abc import Mapping
from typing import Any

from treebook.checking.calls import local
from treebook.checking.code import run_visible
from treebook.checking.diagnosis import fingerprint
from treebook.checking.seals import seal_number, seal_text
from treebook.exercises import Exercise
from treebook_grader.keys import Key


def kit_data(key: Key) -> dict[str, Any]:
    return {
        name: {"points": exercise.points, **(_results if exercise.is_code else seals)(key, exercise)}
        for name, exercise in key.lesson.exercises.items()
    }


def seals(key: Key, exercise: Exercise) -> dict[str, Any]:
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
    return {"right": seal_numbers(exercise, right), "slips": slips}


def seal_numbers(exercise: Exercise, values: float | Mapping[str, float]) -> dict[str, Any]:
    entries = values if isinstance(values, Mapping) else {exercise.name: values}
    return {
        entry: seal_number(f"{exercise.name}/{entry}", round(float(value), 8), exercise.tolerance)
        for entry, value in entries.items()
    }


def _results(key: Key, exercise: Exercise) -> dict[str, Any]:
    known = []
    for mistake in key.mistakes.of(exercise.name):
        for way in mistake.ways:
            wrong = key.define(exercise.name, key.wrong_source(exercise.name, way))
            results = fingerprint(run_visible(exercise, local(wrong, draws=exercise.kind == "plot")))
            if not results:
                raise ValueError(f"No visible check of {exercise.name} catches the mistake {mistake.id}.")
            known.append({"id": mistake.id, "advice": mistake.advice, "results": results})
    return {"mistakes": known}
