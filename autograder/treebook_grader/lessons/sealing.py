"""The data that lets the kit judge answers and name mistakes without holding any answer or wrong code."""

import ast
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, zip_longest
from typing import Any

from treebook import catalogue
from treebook.authoring import Mistake
from treebook.checking.calls import Crash, local
from treebook.checking.comparison import USUAL
from treebook.checking.experiments import experiment_in
from treebook.checking.literals import as_code, from_code, is_writable, replayable
from treebook.checking.outcomes import Comparison, Outcome, describe_call, run_check, run_visible
from treebook.checking.parsing import nodes_in
from treebook.checking.plain import entries_of, is_pandas, is_set
from treebook.checking.seals import seal_text
from treebook.checking.sizes import size
from treebook.exercises import Exercise, Lesson, topic_of
from treebook.tutor.examination import bounded
from treebook.tutor.probes import Probe, fingerprint, response, short_hash
from treebook.tutor.program import Program
from treebook.tutor.search import differing_words
from treebook.tutor.syntax import called, is_remark
from treebook_grader.lessons.authored import AuthoredLesson
from treebook_grader.lessons.cache import cached
from treebook_grader.lessons.generated_tests import showable, steady, stream

Function = Callable[..., Any]
Arguments = tuple[Any, ...]

_USUAL_PROBES, _MOST_PROBES, _MOST_SPARES, _SHOWINGS = 12, 20, 40, 3
_LONGEST, _MOST_ENTRIES = 700, 1500


def facts(key: AuthoredLesson, lesson: Lesson) -> bytes:
    """Write the kit's file on a lesson, as `treebook.catalogue` reads it."""
    exercises = {
        name: {
            "kind": exercise.kind.name,
            **{
                fact: getattr(exercise, fact)
                for fact in ("points", "hints", "entries", "allowed", "tolerance")
            },
            **({} if exercise.ordered is None else {"ordered": exercise.ordered}),
            "examples": key.examples.get(name, []),
            "sealed": {} if exercise.kind.checks_form_only else exercise.sealed,
        }
        for name, exercise in lesson.exercises.items()
    }
    about = {"stem": lesson.stem, "title": lesson.title, "made_from": key.folder.digest}
    data = {**about, "exercises": exercises}
    return (json.dumps(data, indent=1, ensure_ascii=False, allow_nan=False) + "\n").encode()


def seals_in_kit(key: AuthoredLesson) -> dict[str, Any] | None:
    """Give the seals that the installed kit has of this very folder. It lacks those of quiz items."""
    built = catalogue.folders().get(topic_of(key.stem))
    if built and not any(key.declared.by_name[name].quiz for name in key.names):
        stored = json.loads((built / catalogue.FACTS).read_bytes())
        if stored["made_from"] == key.folder.digest and list(stored["exercises"]) == list(key.own_points):
            return {name: known["sealed"] for name, known in stored["exercises"].items()}
    return None


def seals(key: AuthoredLesson) -> dict[str, Any]:
    """Work out each exercise's seals. Running every known mistake takes seconds, so they are kept."""

    def seal_all() -> dict[str, Any]:
        with key.folder.blaming_the_author("mistakes.py"):
            return {
                name: _code_seal(key, one) if one.is_code else one.kind.seal(one, key.references[name])
                for name, one in key.unsealed.items()
            }

    return cached(key.folder, "seals", seal_all, list(key.unsealed))


def calls_of(
    key: AuthoredLesson, exercise: Exercise, test: Function, *rng: Any, only_small: bool = False
) -> tuple[Outcome, list[Arguments]]:
    """Run a test on the right answer, and list its calls. `only_small` ends it after a few, or at a large one."""
    answer, made = key.right_answer(exercise), list[Arguments]()

    def noted(*arguments: Any) -> Any:
        if only_small and (size(arguments) > _MOST_ENTRIES or len(made) > _USUAL_PROBES):
            raise Crash("Enough")
        made.append(arguments)
        return answer(*arguments)

    return run_check(exercise, test, noted, *rng, prepare=replayable), made


def _code_seal(key: AuthoredLesson, exercise: Exercise) -> dict[str, Any]:
    name, source = exercise.name, key.sources[exercise.name]
    form = exercise.kind.seal(exercise, key.references[name])["form"]
    exercise = replace(exercise, sealed={"form": form})
    ways = [(each, key.wrong_source(name, way)) for each in key.mistakes.of(name) for way in each.ways]
    wrongs = [local(key.define(name, text), exercise.kind) for _, text in ways]
    probes, known = _probes(key, exercise, wrongs), []
    for (mistake, text), wrong in zip(ways, wrongs, strict=True):
        if not (results := fingerprint(run_visible(exercise, wrong))):
            problem = f"No visible check of {name} catches {mistake.id}. Add one in exercises.py."
            raise key.folder.error_about(f'"{mistake.id}"', "mistakes", problem)
        # A student's variables have other names, so these say nothing of where the two agree.
        words = {*differing_words(_bare(source), _bare(text))} - _variables(source)
        known.append(
            {
                "id": mistake.id,
                "advice": mistake.advice,
                "results": results,
                **_code_in_advice(key, mistake),
                "probes": " ".join(response(wrong, probe.arguments) for probe in probes),
                "words": " ".join(sorted(map(short_hash, words))),
            }
        )
    functions = [n for n, node in key.definitions.items() if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    return {
        "parameters": key.parameters.get(name, []),
        # The functions that are the lesson's, or other exercises, and so are not to blame in this one.
        "settled": [each for each in functions if each in key.placed],
        "probes": [[seal_text(name, as_code(each.arguments)), each.right, each.is_exact] for each in probes],
        "wanted": dict(list(dict(_wanted_results(key, exercise)).items())[: 3 * _USUAL_PROBES]),
        "form": form,
        "mistakes": known,
    } | ({"companions": names} if (names := key.references[name].companions) else {})


def _probes(key: AuthoredLesson, exercise: Exercise, mistakes: Sequence[Function]) -> list[Probe]:
    """Draw the small calls by which the kit's tutor tells a right answer from these wrong ones, and from others."""
    drawn = (
        Probe(arguments, response(key.right_answer(exercise), arguments), is_exact)
        for arguments, is_exact in _fresh_calls(key, exercise)
        if not _is_too_slow(key.answer(exercise.name), arguments)
    )
    probes = list(islice(drawn, _USUAL_PROBES))

    def shows(mistake: Function, probe: Probe) -> bool:
        return not probe.is_random and response(mistake, probe.arguments) != probe.right

    # To pass the same probes as a mistake says nothing, so a few more are sought on which it goes wrong.
    owed = {each: _SHOWINGS - sum(shows(each, probe) for probe in probes) for each in mistakes}
    for probe in islice(drawn, _MOST_SPARES if any(count > 0 for count in owed.values()) else 0):
        shown = [each for each, count in owed.items() if count > 0 and shows(each, probe)]
        if shown and len(probes) < _MOST_PROBES:
            probes.append(probe)
            owed |= {each: owed[each] - 1 for each in shown}
    return probes


def _fresh_calls(key: AuthoredLesson, exercise: Exercise) -> Iterator[tuple[Arguments, bool]]:
    """Give calls like those of each hidden test in turn, and whether the test allows each only one result."""

    def small_calls(test: Function, draw: int) -> dict[str, bool]:
        rng = stream(0, f"{exercise.name}/probe", test, draw)
        outcome, made = calls_of(key, exercise, showable(test), rng, only_small=True)
        exact = {as_code(each.arguments) for each in outcome.comparisons if _has_one_digest(each)}
        codes = [as_code(each) for each in made if is_writable(each, key.records)]
        return {code: code in exact for code in codes if len(code) <= _LONGEST}

    # An input that two streams share is one that every seed's hidden tests would hold.
    tests = exercise.kind.by_result(key.tests[exercise.name])
    pairs = [(small_calls(test, 0), small_calls(test, 1)) for test in tests]
    by_test = [[call for call in first.items() if call[0] not in second] for first, second in pairs]
    in_turn = dict(call for calls in zip_longest(*by_test) for call in calls if call)
    return ((from_code(code, key.records), is_exact) for code, is_exact in in_turn.items())


def _is_too_slow(answer: Any, arguments: Arguments) -> bool:
    """A short input can ask for much work. The tutor would give up on it, and then rule out every mistake."""
    with Program(answer) as program, suppress(Crash):
        bounded(program)(*arguments)
    return program.meter.ran_out


def _has_one_digest(comparison: Comparison) -> bool:
    """Say whether all the whole results that it accepts have the same digest."""

    def is_rigid(value: Any) -> bool:
        parts = entries_of(value) if isinstance(value, list | dict) else ()
        return not (is_set(value) or is_pandas(value)) and all(map(is_rigid, parts))

    is_strict = comparison.rule.tolerance <= USUAL.tolerance and comparison.rule.ordered is not False
    return not comparison.what and is_strict and is_rigid(comparison.wanted)


def _wanted_results(key: AuthoredLesson, exercise: Exercise) -> Iterator[tuple[str, str]]:
    """Seal the answer's result for each visible call that is not random, as `probes.with_wanted` reads them."""
    checks = exercise.checks if exercise.kind.returns_value else []
    checks = [each for each in checks if not getattr(each, "withholds_result", False)]
    for arguments in (each for check in checks for each in calls_of(key, exercise, check)[1]):
        call = describe_call(exercise, arguments)
        if arguments and call and not (experiment_in(arguments) or Probe(arguments, "", False).is_random):
            with suppress(Crash):
                result = key.right_answer(exercise)(*arguments)
                if len(code := as_code(steady(result))) <= 2 * _LONGEST and is_writable(result, key.records):
                    yield short_hash(call, 8), seal_text(exercise.name, code)


def _code_in_advice(key: AuthoredLesson, mistake: Mistake) -> dict[str, Any]:
    """Find the options that the advice says to pass, as in `replace=False`, and the wrong calls that it names."""
    # As the arguments of a call, both an option and an expression are Python.
    quoted = [node for span in mistake.advice.split("`")[1::2] for node in nodes_in(f"_({span})")]
    ways = [nodes_in(key.wrong_source(mistake.exercise, way)) for way in mistake.ways]
    passed = {ast.unparse(node) for way in ways for node in way if isinstance(node, ast.keyword)}
    options = [ast.unparse(node) for node in quoted if isinstance(node, ast.keyword)]
    named = {getattr(node, "id", getattr(node, "attr", "_")) for node in quoted} - {"_", *key.definitions}
    by_way = [named.intersection(map(called, way)) for way in ways]
    return {
        "remedies": [each for each in options if each not in passed and each.replace("=", "").isidentifier()],
        # If one way calls none of them, the advice is not about them.
        "quotes": " ".join(sorted(set().union(*by_way))) if all(by_way) else "",
    }


def _variables(source: str) -> set[str]:
    nodes = nodes_in(source)
    stored = {each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
    return stored | {each.arg for each in nodes if isinstance(each, ast.arg)}


def _bare(source: str) -> str:
    """Give the code of a function's body, without its docstring."""
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    return "\n".join(ast.unparse(each) for one in functions for each in one.body if not is_remark(each))
