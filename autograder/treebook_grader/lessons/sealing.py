"""The data that lets the kit judge answers and name mistakes without holding any answer or wrong code."""

import ast
import json
import re
from dataclasses import replace
from typing import Any

from treebook import catalogue
from treebook.authoring import Mistake
from treebook.checking.calls import local
from treebook.checking.literals import as_code
from treebook.checking.outcomes import run_visible
from treebook.checking.seals import seal_text
from treebook.exercises import Exercise, Lesson, topic_of
from treebook.tutor.listed import fingerprint
from treebook.tutor.probes import response, short_hash
from treebook.tutor.search import differing_words
from treebook.tutor.syntax import called, is_remark
from treebook_grader.lessons.authored import AuthoredLesson
from treebook_grader.lessons.cache import cached
from treebook_grader.lessons.probing import draw_probes, wanted_results


def facts(key: AuthoredLesson, lesson: Lesson) -> bytes:
    """The kit's file on a lesson, as `treebook.catalogue` reads it."""
    exercises = {
        name: {
            "kind": exercise.kind.name,
            **{fact: getattr(exercise, fact) for fact in ("points", "hints", "entries", "allowed")},
            "tolerance": exercise.tolerance,
            **({} if exercise.ordered is None else {"ordered": exercise.ordered}),
            "examples": key.examples.get(name, []),
            "sealed": {} if exercise.kind.checks_form_only else exercise.sealed,
        }
        for name, exercise in lesson.exercises.items()
    }
    about = {"stem": lesson.stem, "title": lesson.title}
    data = {**about, "made_from": key.folder.digest, "exercises": exercises}
    return (json.dumps(data, indent=1, ensure_ascii=False, allow_nan=False) + "\n").encode()


def sealed_exercises(key: AuthoredLesson) -> dict[str, Any]:
    """Return what the kit needs to judge each exercise without holding its answer.

    Running every known mistake takes seconds, so the installed kit's results serve if the folder is the same.
    """
    has_quiz = any(key.declared.by_name[name].quiz for name in key.names)
    if not has_quiz and (built := catalogue.folders().get(topic_of(key.stem))):
        stored = json.loads((built / catalogue.FACTS).read_bytes())
        if stored["made_from"] == key.folder.digest and list(stored["exercises"]) == list(key.own_points):
            return {name: known["sealed"] for name, known in stored["exercises"].items()}
    return cached(key.folder, "seals", lambda: seal_again(key), list(key.own_points))


def seal_again(key: AuthoredLesson) -> dict[str, Any]:
    with key.folder.blaming_the_author("mistakes.py"):
        return {
            name: _results(key, one) if one.is_code else one.kind.seal(one, key.references[name])
            for name, one in key.unsealed.items()
        }


def _results(key: AuthoredLesson, exercise: Exercise) -> dict[str, Any]:
    form = exercise.kind.seal(exercise, key.references[exercise.name])["form"]
    exercise = replace(exercise, sealed={"form": form})
    ways = [
        (mistake, key.wrong_source(exercise.name, way))
        for mistake in key.mistakes.of(exercise.name)
        for way in mistake.ways
    ]
    wrongs = [local(key.define(exercise.name, text), exercise.kind) for _, text in ways]
    source, known, probes = key.sources[exercise.name], [], draw_probes(key, exercise, wrongs)
    for (mistake, text), wrong in zip(ways, wrongs, strict=True):
        results = fingerprint(run_visible(exercise, wrong))
        if not results:
            problem = f"No visible check of {exercise.name} catches {mistake.id}. Add one in exercises.py."
            raise key.folder.error_about(f'"{mistake.id}"', "mistakes", problem)
        # A student's variables have other names, so these say nothing of where the two agree.
        words = {*differing_words(_bare(source), _bare(text))} - _variables(source)
        known.append(
            {
                "id": mistake.id,
                "advice": mistake.advice,
                "results": results,
                "remedies": _remedies(key, mistake),
                "quotes": " ".join(_quotes(key, mistake)),
                "probes": " ".join(response(wrong, probe.arguments) for probe in probes),
                "words": " ".join(sorted(map(short_hash, words))),
            }
        )
    return {
        "parameters": key.parameters.get(exercise.name, []),
        # The functions that are the lesson's, or other exercises, and so are not to blame in this one.
        "settled": [name for name, node in key.definitions.items() if _is_handed_out(key, name, node)],
        "probes": [
            [seal_text(exercise.name, as_code(each.arguments)), each.right, each.is_exact] for each in probes
        ],
        "wanted": wanted_results(key, exercise),
        "form": form,
        "mistakes": known,
    } | ({"companions": names} if (names := key.references[exercise.name].companions) else {})


def _is_handed_out(key: AuthoredLesson, name: str, node: ast.stmt) -> bool:
    return not isinstance(node, ast.Assign | ast.AnnAssign) and any(
        part.text == name for part in key.parts if part.role in ("exercise", "given")
    )


def _quotes(key: AuthoredLesson, mistake: Mistake) -> list[str]:
    """The library functions that the advice names and that the wrong code calls."""
    trees = [ast.parse(key.wrong_source(mistake.exercise, way)) for way in mistake.ways]
    named = (
        set(re.findall(r"\w+", " ".join(re.findall(r"`([^`]+)`", mistake.advice)))) - key.definitions.keys()
    )
    by_way = [named & {called(node) for node in ast.walk(tree)} for tree in trees]
    # If one way calls none of them, the advice is not about them.
    return sorted(set().union(*by_way)) if all(by_way) else []


def _remedies(key: AuthoredLesson, mistake: Mistake) -> list[str]:
    """The options that the advice tells the student to pass, such as `replace=False`."""
    wrong = "".join("".join(key.wrong_source(mistake.exercise, way) for way in mistake.ways).split())
    return [
        option for option in re.findall(r"`[^`]*?\b(\w+=\w+)[^`]*`", mistake.advice) if option not in wrong
    ]


def _variables(source: str) -> set[str]:
    nodes = list(ast.walk(ast.parse(source)))
    stored = {each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
    return stored | {each.arg for each in nodes if isinstance(each, ast.arg)}


def _bare(source: str) -> str:
    """The code of a function's body, without its docstring."""
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    return "\n".join(ast.unparse(each) for one in functions for each in one.body if not is_remark(each))
