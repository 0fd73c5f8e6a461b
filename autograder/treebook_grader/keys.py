"""The staff side of a lesson: its reference answers, hidden tests and known mistakes."""

import ast
import inspect
import textwrap
import zlib
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from importlib.resources import files
from types import ModuleType
from typing import Any

import numpy as np

from treebook.exercises import Lesson
from treebook.lessons import lesson

HiddenTest = Callable[[Callable[..., Any], np.random.Generator], None]
# Either replacements to make in the reference's source, or a whole function written as a student would.
WrongCode = Mapping[str, str] | Callable[..., Any]


class HiddenTests:
    """A lesson's hidden tests by exercise. An exercise's tests carry equal shares of its hidden points."""

    def __init__(self) -> None:
        self.by_exercise: dict[str, list[HiddenTest]] = defaultdict(list)

    def of(self, exercise: str) -> Callable[[HiddenTest], HiddenTest]:
        """Add a test. It is given the student's function and a generator; students see its docstring."""

        def add(test: HiddenTest) -> HiddenTest:
            self.by_exercise[exercise].append(test)
            return test

        return add


@dataclass(frozen=True)
class Mistake:
    """`ways` holds WrongCode for a function or plot, numbers for a number, and dicts for a table."""

    exercise: str
    id: str
    advice: str
    ways: tuple[Any, ...]


class Mistakes:
    """A lesson's known mistakes, and the explanation of each option of its choices."""

    def __init__(self) -> None:
        self.all: list[Mistake] = []
        self.explanations: dict[str, dict[str, str]] = {}

    def add(
        self, exercise: str, id: str, advice: str, *ways: WrongCode | float | Mapping[str, float]
    ) -> None:
        self.all.append(Mistake(exercise, id, advice, ways))

    def explain(self, exercise: str, **options: str) -> None:
        self.explanations[exercise] = options

    def of(self, exercise: str) -> list[Mistake]:
        return [mistake for mistake in self.all if mistake.exercise == exercise]


@dataclass(frozen=True)
class Key:
    lesson: Lesson

    @property
    def reference(self) -> ModuleType:
        return import_module(f"treebook_solutions.{self.lesson.topic}")

    @property
    def tests(self) -> dict[str, list[HiddenTest]]:
        return import_module(f"treebook_grader.hidden.{self.lesson.topic}").tests.by_exercise

    @property
    def mistakes(self) -> Mistakes:
        return import_module(f"treebook_grader.mistakes.{self.lesson.topic}").mistakes

    @cached_property
    def module_text(self) -> str:
        """Read and not imported, since an import can bring scipy with it."""
        return (files("treebook_solutions") / f"{self.lesson.topic}.py").read_text(encoding="utf-8")

    @cached_property
    def sources(self) -> dict[str, str]:
        return definitions(self.module_text)

    @cached_property
    def headers(self) -> frozenset[str]:
        """Each function exercise's name and parameters, as in "entropy(probabilities)"."""
        return frozenset(
            f"{node.name}({', '.join(parameter.arg for parameter in node.args.args)})"
            for node in ast.parse(self.module_text).body
            if isinstance(node, ast.FunctionDef) and node.name in self.lesson.exercises
        )

    def wrong_source(self, exercise: str, way: Any) -> str:
        """One way of making a mistake, as the text of an answer cell."""
        if not self.lesson.exercises[exercise].is_code:
            right = getattr(self.reference, exercise)
            return f"{exercise} = {rounded({**right, **way} if isinstance(right, dict) else way)!r}"
        if callable(way):
            return textwrap.dedent(inspect.getsource(way)).replace(f"{way.__name__}(", f"{exercise}(").strip()
        source = self.sources[exercise]
        for old, new in way.items():
            if old not in source:
                raise ValueError(
                    f"A mistake in {exercise} replaces {old!r}, which the reference does not hold."
                )
            source = source.replace(old, new)
        return source

    def define(self, exercise: str, source: str) -> Any:
        """What our own `source` makes of the exercise's name, when all the other answers are right."""
        namespace = dict(vars(self.reference))
        exec(f"from __future__ import annotations\n{source}", namespace)
        return namespace[exercise]


@cache
def key(stem: str) -> Key:
    return Key(lesson(stem))


def generator(seed: int, exercise: str, test: HiddenTest, draw: int = 0) -> np.random.Generator:
    """A test's own stream of inputs. Draw 0 is the one that is scored; the others may be shown."""
    return np.random.default_rng([seed, zlib.crc32(f"{exercise}/{test.__name__}".encode()), draw])


def definitions(source: str) -> dict[str, str]:
    """The text of each top-level function and assignment, by name."""
    lines = source.splitlines()
    found = {}
    for node in ast.parse(source).body:
        text = "\n".join(lines[node.lineno - 1 : node.end_lineno])
        match node:
            case ast.FunctionDef(name=name) | ast.Assign(targets=[ast.Name(id=name)]):
                found[name] = text
    return found


def rounded(value: Any) -> Any:
    """A by-hand answer as a student would type it."""
    if isinstance(value, dict):
        return {entry: rounded(item) for entry, item in value.items()}
    return value if isinstance(value, str) else round(float(value), 4) + 0.0
