"""Finding answers in what students get of a lesson: another tool's markers, and given code that solves an exercise."""

import ast
import inspect
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import chdir, suppress
from itertools import count
from tempfile import TemporaryDirectory
from typing import Any

import matplotlib.pyplot as plt
from IPython.core.inputtransformer2 import TransformerManager

from treebook.checking.calls import local
from treebook.checking.outcomes import run_check
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.lessons.folders import ANSWERS, PROSE
from treebook_grader.lessons.generated_tests import stream
from treebook_grader.lessons.loading import Course

Helper = Callable[..., Any]

# How nbgrader, Otter and their like mark what they hide. A heading such as `## Solution` is no marker.
_MARKER = re.compile(
    r"\b(BEGIN|END)[ _-]*(SOLUTION|HIDDEN|MARK SCHEME|PROMPT|TESTS?\b)"
    r"|(?i:# *(begin|end|start)[ _-]*(solution|hidden)\b)"
    r"|(#|\*\*) *(SOLUTION|HIDDEN)\b"
    r"|[^#\s] +# *(?i:solution) *$"
)
# A helper may never return from arguments that were meant for another function.
_MOST_STEPS = 2_000_000


def require_no_markers(key: AnswerKey) -> None:
    """Raise AuthorError at a marker that would hand out what it was meant to hide."""
    for part in key.parts:
        if part.role == "given" and part.text in key.declared.by_name:
            raise key.folder.error(
                PROSE, part.line, f'{part.text} is an exercise. Write exercise="{part.text}".'
            )
    for file, first, text in _texts_for_students(key):
        for number, line in enumerate(text.split("\n"), first):
            if _MARKER.search(line):
                problem = (
                    f"This marker hides nothing here, so students would get what it marks. Put an answer in {ANSWERS}, "
                    'a hidden test in tests.py, and a block for the worked notebook under tags=["solution"].'
                )
                raise key.folder.error(file, number, problem)


def require_no_given_answers(course: Course, key: AnswerKey) -> None:
    """Raise AuthorError where this lesson gives away an answer of the course, or the course one of this lesson."""
    for giver in course:
        for helper, solved in exercises_solved(given_helpers(giver), course if giver is key else [key]):
            problem = (
                f"Students are given {helper.__name__}, which is a full-marks answer to {solved}. Give it another "
                "form, or `skip` that exercise, or leave one of the two lessons out of `lessons` in treebook.toml."
            )
            raise giver.folder.error_about(
                "lambda" if helper.__name__ == "<lambda>" else f"def {helper.__name__}(", "", problem
            )


def given_helpers(key: AnswerKey) -> list[Helper]:
    """The functions that a lesson's cells and its students' modules define, with every exercise left empty."""
    namespace = {name: value for name, value in vars(key.reference).items() if name not in key.names}
    for part in key.parts:
        if part.role in ("code", "given") and not part.worked_only:
            for node in _statements(part.text if part.role == "code" else key.sources[part.text]):
                # What cannot be defined without running the lesson is passed over.
                with suppress(Exception):
                    exec(f"from __future__ import annotations\n{ast.unparse(node)}", namespace)
    modules = [key.folder.module(name[:-3]) for name in key.folder.student_files if name.endswith(".py")]
    defined = [
        each for each in namespace.values() if inspect.isfunction(each) and each.__globals__ is namespace
    ]
    return [*defined, *(each for one in modules for each in functions_of(one))]


def functions_of(module: Any) -> list[Helper]:
    functions = filter(inspect.isfunction, vars(module).values() if module else ())
    return [each for each in functions if each.__module__ == module.__name__]


def exercises_solved(helpers: list[Helper], keys: Iterable[AnswerKey]) -> list[tuple[Helper, str]]:
    """Each helper that passes every check and hidden test of an exercise, with that exercise as "stem.name"."""
    exercises = [
        (key, name) for key in keys for name in key.parameters if not key.settings.skips(key.stem, name)
    ]
    # Whatever a helper draws or saves is thrown away.
    plt.switch_backend("agg")
    with TemporaryDirectory() as scratch, chdir(scratch):
        return [
            (helper, f"{key.stem}.{name}")
            for key, name in exercises
            for helper in helpers
            if _solves(helper, key, name)
        ]


def _solves(helper: Helper, key: AnswerKey, name: str) -> bool:
    exercise, steps = key.unsealed[name], count()
    draws = exercise.kind.draws
    # Drawing is slow, so a helper that takes axes is tried on the plots alone.
    if draws != (helper.__code__.co_varnames[:1] == ("ax",)):
        return False
    if not draws and helper.__annotations__.get("return", ...) in (None, "None"):
        return False

    def step(*_: Any) -> Any:
        if next(steps) > _MOST_STEPS:
            raise TimeoutError
        return step

    def limited(*arguments: Any, **keywords: Any) -> Any:
        nonlocal steps
        steps, tracer = count(), sys.gettrace()
        sys.settrace(step)
        try:
            return helper(*arguments, **keywords)
        finally:
            sys.settrace(tracer)
            if not draws:
                plt.close("all")

    function = local(limited, exercise.kind)
    return all(run_check(exercise, check, function).passed for check in exercise.checks) and all(
        run_check(exercise, test, function, stream(key.settings.seed, name, test)).passed
        for test in key.tests[name]
    )


def _statements(cell: str) -> list[ast.stmt]:
    """A cell's imports, functions and constants."""
    try:
        tree = ast.parse(TransformerManager().transform_cell(cell))
    except SyntaxError:
        return []
    return [
        node
        for node in tree.body
        if isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef)
        or (isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant | ast.Lambda))
    ]


def _texts_for_students(key: AnswerKey) -> Iterator[tuple[str, int, str]]:
    """Each with its file and the number of its first line."""
    for part in (part for part in key.parts if not part.worked_only):
        if part.role == "given":
            node = key.definitions[part.text]
            source = key.marked_sources[part.text]
            yield ANSWERS, (node.end_lineno or 1) - source.count("\n"), source
        elif part.role != "exercise":
            yield PROSE, part.line, part.text
        elif definition := key.definitions.get(part.text):
            yield ANSWERS, definition.lineno, key.stubs[part.text]
    yield from ((PROSE, part.line, key.stubs[part.name]) for part in key.parts if part.role == "answer")
    yield from ((name, 1, key.folder.text(name)) for name in key.folder.student_files if name.endswith(".py"))
