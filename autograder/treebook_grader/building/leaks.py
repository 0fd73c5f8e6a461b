"""Finding answers in what students get of a lesson: another tool's markers, and given code that solves an exercise."""

import ast
import builtins
import copy
import inspect
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import chdir, suppress
from itertools import count
from tempfile import TemporaryDirectory
from types import FrameType
from typing import Any

import matplotlib.pyplot as plt

from treebook.checking.calls import local
from treebook.checking.outcomes import run_check
from treebook.checking.parsing import parsed
from treebook.checking.statements import Statement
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
        setters = course if giver.stem == key.stem else [key]
        for helper, solved in exercises_solved(given_helpers(giver), setters):
            words = "lambda" if helper.__name__ == "<lambda>" else f"def {helper.__name__}("
            raise giver.folder.error_about(words, "", _SOLVES.format(helper.__name__, solved))


def given_helpers(key: AnswerKey) -> list[Helper]:
    """List the functions that a lesson's cells and its students' modules define, with every exercise left empty."""

    def from_answers(name: str) -> Any:
        if name in key.names:
            raise KeyError(name)
        return vars(key.reference)[name]

    cells = [part.text for part in key.parts if part.role == "code" and not part.worked_only]
    given = [node for name, node in key.definitions.items() if name in key.placed and name not in key.names]
    helpers = _LazyNames(
        [*(node for cell in cells for node in parsed(cell)), *given], from_answers
    ).functions()
    for file in (file for file in key.folder.student_files if file.endswith(".py")):

        def from_module(name: str, file: str = file) -> Any:
            return vars(key.folder.module(file.removesuffix(".py")))[name]

        helpers += _LazyNames(parsed(key.folder.text(file)), from_module).functions()
    return helpers


def exercises_solved(helpers: list[Helper], keys: Iterable[AnswerKey]) -> list[tuple[Helper, str]]:
    """Pair each helper that passes every check and hidden test of an exercise with that exercise, as "stem.name"."""
    pairs = [(helper, key, name) for helper in helpers for key in keys for name in key.parameters]
    # Whatever a helper draws or saves is thrown away.
    plt.switch_backend("agg")
    with TemporaryDirectory() as scratch, chdir(scratch):
        return [(helper, f"{key.stem}.{name}") for helper, key, name in pairs if _solves(helper, key, name)]


class _LazyNames(dict[str, Any]):
    """The globals of some statements. Each is made when it is read, since a lesson's imports can take seconds.

    What only running the lesson would make comes from `otherwise`.
    """

    def __init__(self, statements: list[ast.stmt], otherwise: Callable[[str], Any]) -> None:
        self._otherwise, self._code, self._functions = otherwise, dict[str, str](), list[str]()
        for node in statements:
            match node:
                case ast.FunctionDef(name) | ast.Assign([ast.Name(name)], ast.Lambda()):
                    self._functions.append(name)
                    node = copy.copy(node)
                    vars(node)["decorator_list"] = []
                    self._code[name] = ast.unparse(node)
                case ast.Import() | ast.ImportFrom(level=0) | ast.Assign(value=ast.Constant()):
                    self._code |= dict.fromkeys(Statement(node).binds, ast.unparse(node))

    def __missing__(self, name: str) -> Any:
        if name not in self._code:
            return vars(builtins)[name] if name in vars(builtins) else self._otherwise(name)
        exec(f"from __future__ import annotations\n{self._code.pop(name)}", self)
        return self[name]

    def functions(self) -> list[Helper]:
        """List the functions, without decorators. One whose defaults cannot be made yet is passed over."""
        found = []
        for name in self._functions:
            with suppress(Exception):
                found.append(self[name])
        return list(filter(inspect.isfunction, found))


def _solves(helper: Helper, key: AnswerKey, name: str) -> bool:
    exercise = key.unsealed[name]
    if not exercise.kind.may_be_answered_by(helper) or key.settings.skips(key.stem, name):
        return False

    def limited(*arguments: Any, **keywords: Any) -> Any:
        def step(frame: FrameType, *_: Any) -> Any:
            # A library's steps do not count, since one that is stopped while it is imported stays broken.
            if frame.f_globals is not helper.__globals__ and "treebook" not in frame.f_globals.get(
                "__name__", ""
            ):
                return None
            if next(steps) > _MOST_STEPS:
                raise TimeoutError
            return step

        steps, tracer = count(), sys.gettrace()
        sys.settrace(step)
        try:
            return helper(*arguments, **keywords)
        finally:
            sys.settrace(tracer)
            plt.close("all")

    function = local(limited, exercise.kind)
    passes_checks = all(run_check(exercise, check, function).passed for check in exercise.checks)
    return passes_checks and key.passes(exercise, function)


def _texts_for_students(key: AnswerKey) -> Iterator[tuple[str, int, str]]:
    """Give each text with its file and the number of its first line."""
    for part in key.parts:
        if part.role == "answer" or (part.role not in ("exercise", "given") and not part.worked_only):
            yield PROSE, part.line, key.stubs[part.name] if part.role == "answer" else part.text
    for name, node in (each for each in key.definitions.items() if each[0] in key.placed):
        written = key.module_text.split("\n")[node.lineno - 1 : node.end_lineno]
        yield ANSWERS, node.lineno, key.stubs[name] if name in key.names else "\n".join(written)
    yield from ((name, 1, key.folder.text(name)) for name in key.folder.student_files if name.endswith(".py"))
