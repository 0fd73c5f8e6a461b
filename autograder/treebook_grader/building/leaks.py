"""Finding answers in what students get of a lesson: another tool's markers, and given code that solves an exercise."""

import ast
import builtins
import inspect
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import chdir, suppress
from itertools import count
from tempfile import TemporaryDirectory
from typing import Any

import matplotlib.pyplot as plt

from treebook.checking.calls import local
from treebook.checking.names import names_in
from treebook.checking.outcomes import run_check
from treebook.notebook.history import parsed
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.lessons.folders import ANSWERS, PROSE
from treebook_grader.lessons.loading import Course

Helper = Callable[..., Any]

# How nbgrader, Otter and their like mark what they hide. A heading such as `## Solution` is no marker.
_MARKER = re.compile(
    r"\b(BEGIN|END)[ _-]*(SOLUTION|HIDDEN|MARK SCHEME|PROMPT|TESTS?\b)"
    r"|(?i:# *(begin|end|start)[ _-]*(solution|hidden)\b)"
    r"|(#|\*\*) *(SOLUTION|HIDDEN)\b"
    r"|[^#\s] +# *(?i:solution) *$",
    re.MULTILINE,
)
_HIDES_NOTHING = (
    f"This marker hides nothing here, so students would get what it marks. Put an answer in {ANSWERS}, "
    'a hidden test in tests.py, and a block for the worked notebook under tags=["solution"].'
)
_SOLVES = (
    "Students are given {}, which is a full-marks answer to {}. Give it another form, or `skip` that exercise, "
    "or leave one of the two lessons out of `lessons` in treebook.toml."
)
# A helper may never return from arguments that were meant for another function.
_MOST_STEPS = 2_000_000


def require_no_leaks(course: Course, key: AnswerKey) -> None:
    """Raise AuthorError where this lesson gives away an answer of the course, or the course one of this lesson."""
    for file, first, text in _texts_for_students(key):
        if marker := _MARKER.search(text):
            raise key.folder.error(file, first + text.count("\n", 0, marker.start()), _HIDES_NOTHING)
    for giver in course:
        for helper, solved in exercises_solved(
            given_helpers(giver), course if giver.stem == key.stem else [key]
        ):
            words = "lambda" if helper.__name__ == "<lambda>" else f"def {helper.__name__}("
            raise giver.folder.error_about(words, "", _SOLVES.format(helper.__name__, solved))


def given_helpers(key: AnswerKey) -> list[Helper]:
    """List the functions that a lesson's cells and its students' modules define."""
    names, helpers = _GivenNames(key), []
    for name, node in list(names.statements.items()):
        # What cannot be defined without running the lesson is passed over.
        with suppress(Exception):
            helpers += [] if isinstance(node, ast.Import | ast.ImportFrom) else [names[name]]
    modules = [key.folder.module(name[:-3]) for name in key.folder.student_files if name.endswith(".py")]
    return [*filter(inspect.isfunction, helpers), *(each for one in modules for each in functions_of(one))]


def functions_of(module: Any) -> list[Helper]:
    return [
        each
        for _, each in inspect.getmembers(module, inspect.isfunction)
        if each.__module__ == module.__name__
    ]


def exercises_solved(helpers: list[Helper], keys: Iterable[AnswerKey]) -> list[tuple[Helper, str]]:
    """Pair each helper that passes every check and hidden test of an exercise with that exercise, as "stem.name"."""
    pairs = [(helper, key, name) for helper in helpers for key in keys for name in key.parameters]
    # Whatever a helper draws or saves is thrown away.
    plt.switch_backend("agg")
    with TemporaryDirectory() as scratch, chdir(scratch):
        return [(helper, f"{key.stem}.{name}") for helper, key, name in pairs if _solves(helper, key, name)]


class _GivenNames(dict[str, Any]):
    """A notebook's names with every exercise left empty. Each is made when it is read, since imports are slow."""

    def __init__(self, key: AnswerKey) -> None:
        self._key, self.statements = key, dict[str, ast.stmt]()
        for part in (part for part in key.parts if not part.worked_only):
            given = [key.definitions.get(part.text)] if part.role == "given" else []
            for node in parsed(part.text) if part.role == "code" else given:
                is_quick = isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant | ast.Lambda)
                if node and (is_quick or isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef)):
                    self.statements |= dict.fromkeys(names_in(node, "").binds, node)

    def __missing__(self, name: str) -> Any:
        if node := self.statements.pop(name, None):
            exec(f"from __future__ import annotations\n{ast.unparse(node)}", self)
            return self[name]
        if name in self._key.names or name in vars(builtins):
            raise KeyError(name)
        return vars(self._key.reference)[name]


def _solves(helper: Helper, key: AnswerKey, name: str) -> bool:
    exercise = key.unsealed[name]
    draws, returns = exercise.kind.draws, helper.__annotations__.get("return", ...) not in (None, "None")
    # Drawing is slow, so a helper that takes axes is tried on the plots alone.
    is_alike = draws == (helper.__code__.co_varnames[:1] == ("ax",)) and (draws or returns)
    if not is_alike or key.settings.skips(key.stem, name):
        return False

    def limited(*arguments: Any, **keywords: Any) -> Any:
        def step(*_: Any) -> Any:
            if next(steps) > _MOST_STEPS:
                raise TimeoutError
            return step

        steps, tracer = count(), sys.gettrace()
        sys.settrace(step)
        try:
            return helper(*arguments, **keywords)
        finally:
            sys.settrace(tracer)
            if not draws:
                plt.close("all")

    function = local(limited, exercise.kind)
    return all(run_check(exercise, each, function).passed for each in exercise.checks) and key.passes(
        exercise, function
    )


def _texts_for_students(key: AnswerKey) -> Iterator[tuple[str, int, str]]:
    """Give each text with its file and the number of its first line."""
    for part in key.parts:
        if part.role == "answer" or (part.role not in ("exercise", "given") and not part.worked_only):
            yield PROSE, part.line, key.stubs[part.name] if part.role == "answer" else part.text
    for name in key.placed.keys() & key.definitions.keys():
        node = key.definitions[name]
        yield (
            ANSWERS,
            node.lineno,
            key.stubs.get(name) or "\n".join(key.module_text.split("\n")[node.lineno - 1 : node.end_lineno]),
        )
    yield from ((name, 1, key.folder.text(name)) for name in key.folder.student_files if name.endswith(".py"))
