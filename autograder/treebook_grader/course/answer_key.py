"""The staff side of a lesson: its answers, hidden tests and known mistakes, under the course's settings."""

import ast
import inspect
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, is_dataclass, replace
from functools import cached_property
from hashlib import sha256
from numbers import Real
from pathlib import Path
from types import ModuleType
from typing import Any

from treebook.authoring import Exercises, HiddenTest, HiddenTests, Mistakes
from treebook.catalogue import CELLS
from treebook.checking.examples import check_of
from treebook.exercises import Exercise, Kind, Lesson, topic_of
from treebook.own_numbers import QUESTIONS
from treebook.problems import Problems
from treebook_grader.course import drawn, generated_tests, sealing
from treebook_grader.course.cells import cells_file, student_cells
from treebook_grader.course.editions import Edition, nearest, read_editions
from treebook_grader.course.folders import ANSWERS, PROSE, LessonFolder
from treebook_grader.course.prose import Part, read_parts
from treebook_grader.results import LessonSheet
from treebook_grader.settings import Settings
from treebook_grader.work import Cell

_EXPORTS = {"exercises": Exercises, "tests": HiddenTests, "mistakes": Mistakes, "problems": Problems}


@dataclass(frozen=True, eq=False)
class AnswerKey:
    folder: LessonFolder
    settings: Settings
    # Where earlier editions of the lesson's notebook are recorded.
    archives: tuple[Path, ...] = ()
    # Set on a key that grades notebooks of one of those.
    earlier: Edition | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process loads the folder afresh, since modules cannot be sent."""
        return AnswerKey, (self.folder, self.settings, self.archives, self.earlier)

    @property
    def stem(self) -> str:
        return self.folder.stem

    @cached_property
    def parts(self) -> list[Part]:
        parts = read_parts(self.folder, self.settings.lessons)
        for part in parts:
            is_drawn = part.role == "exercise" and part.text in self.names_with_forms
            if is_drawn and part.text in self.definitions:
                problem = f"{part.text} is drawn in {drawn.PROBLEMS}, which has its answers. Remove this one."
                raise self.folder.error(ANSWERS, self.definitions[part.text].lineno, problem)
            if part.role in ("exercise", "given") and part.text not in self.definitions and not is_drawn:
                raise self.folder.error(
                    PROSE, part.line, f"{ANSWERS} does not define {part.text}. Add it there."
                )
            if part.role == "given" and part.text in self.declared_names:
                raise self.folder.error(
                    PROSE, part.line, f'{part.text} is an exercise. Write exercise="{part.text}".'
                )
        return parts

    @cached_property
    def declared_names(self) -> set[str]:
        """The names that the lesson's other files call exercises. Finding these imports nothing."""
        texts = [
            self.folder.text(name) for name in self.folder.files if name.startswith(("exercises", "tests"))
        ]
        return set(
            re.findall(r"""(?:exercises\.add|tests\.of|tests\.inputs)\(\s*["'](\w+)""", "".join(texts))
        )

    @property
    def title(self) -> str:
        return self.parts[0].text.partition("\n")[0].removeprefix("# ").strip()

    @property
    def names(self) -> list[str]:
        """Of all its exercises, the skipped ones too. Finding these imports nothing."""
        return [part.text for part in self.parts if part.role == "exercise"]

    @property
    def drawn_names(self) -> list[str]:
        """Of its exercises on the student's own numbers."""
        return [name for name in self.names if name in self.names_with_forms]

    @cached_property
    def draw(self) -> str:
        """Names the problems that the course's seed gives."""
        return drawn.draw_of(self)

    @cached_property
    def worked_problems(self) -> dict[str, drawn.Drawn]:
        """Those of the worked notebook, whose answers stand in `sources` and `reference`."""
        return {name: drawn.problem_for(self, name, drawn.WORKED_ID) for name in self.drawn_names}

    @property
    def module_text(self) -> str:
        return self.folder.text(ANSWERS)

    @cached_property
    def definitions(self) -> dict[str, ast.stmt]:
        """Each top-level function, class and assignment of answers.py, by name."""
        found: dict[str, ast.stmt] = {}
        for node in self.folder.tree(ANSWERS).body:
            match node:
                case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                    found[name] = node
                case ast.Assign(targets=[ast.Name(name)]) | ast.AnnAssign(target=ast.Name(name)):
                    found[name] = node
        return found

    @cached_property
    def sources(self) -> dict[str, str]:
        lines, found = self.module_text.split("\n"), {}
        for name, node in self.definitions.items():
            first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            found[name] = "\n".join(lines[first - 1 : node.end_lineno])
        return found | {
            name: drawn.answer_source(name, one.answers) for name, one in self.worked_problems.items()
        }

    @property
    def parameters(self) -> dict[str, list[str]]:
        """Of each exercise that is a function."""
        nodes = [self.definitions.get(name) for name in self.names]
        return {one.name: [a.arg for a in one.args.args] for one in nodes if isinstance(one, ast.FunctionDef)}

    @cached_property
    def reference(self) -> ModuleType:
        self.folder.text(ANSWERS)
        module = self.folder.module("answers")
        assert module
        # A copy, since the drawn answers differ from seed to seed.
        reference = ModuleType(module.__name__)
        vars(reference).update(
            vars(module), **{name: one.answers for name, one in self.worked_problems.items()}
        )
        return reference

    @cached_property
    def records(self) -> dict[str, type]:
        """The dataclasses that its answers may take and return, by name."""
        values = vars(self.reference).values()
        return {value.__name__: value for value in values if isinstance(value, type) and is_dataclass(value)}

    @cached_property
    def declared(self) -> Exercises:
        return self.export("exercises")

    @cached_property
    def mistakes(self) -> Mistakes:
        return self.export("mistakes")

    @cached_property
    def problems(self) -> Problems:
        return self.export("problems")

    @cached_property
    def tests(self) -> dict[str, list[HiddenTest]]:
        """By the name of each function and plot."""
        written = self.export("tests")
        return {
            name: [
                *written.by_exercise.get(name, []),
                *generated_tests.comparisons(getattr(self.reference, name), written.generators.get(name, [])),
            ]
            for name in self.parameters
        }

    @cached_property
    def examples(self) -> dict[str, list[dict[str, str]]]:
        """Visible checks for the functions whose author chose none."""
        generators = self.export("tests").generators
        with self.folder.blaming_the_author("tests.py"):
            return {
                name: generated_tests.examples(name, getattr(self.reference, name), generators[name])
                for name in self.parameters
                if generators.get(name) and not self.declared.by_name[name].checks
            }

    @cached_property
    def unsealed(self) -> dict[str, Exercise]:
        """All its exercises as their author left them."""
        return {name: self._exercise(name) for name in self.names}

    @cached_property
    def sealed(self) -> Mapping[str, Mapping[str, Any]]:
        return sealing.sealed_exercises(self)

    @cached_property
    def lesson(self) -> Lesson:
        """As this course sets it: with the instructor's points, and without what is skipped."""
        usual = self._usual_points
        exercises = {
            name: replace(
                exercise,
                points=self.settings.points_of(self.stem, name, usual[name]),
                sealed=self.sealed[name],
            )
            for name, exercise in self.unsealed.items()
            if name in usual and not self.settings.skips(self.stem, name)
        }
        name = self.written_name
        is_marked = self.settings.written and name in usual and not self.settings.skips(self.stem, name)
        written = self.settings.points_of(self.stem, name, usual[name]) if is_marked else 0
        return Lesson(self.stem, self.title, exercises, written)

    @property
    def written_name(self) -> str:
        return f"{topic_of(self.stem)}_written"

    @property
    def own_points(self) -> dict[str, float]:
        """The author's, for each exercise and any written question."""
        points = {name: self.declared.by_name[name].points for name in self.names}
        return points | (
            {self.written_name: self.declared.written_points} if self.text_of("question") else {}
        )

    @cached_property
    def edition(self) -> Edition:
        """The notebook that was handed out."""
        if self.earlier:
            return self.earlier
        points = {
            name: worth for name, worth in self.own_points.items() if not self.settings.skips(self.stem, name)
        }
        answers = {
            name: Cell("code", self.sources[name]).digest for name in self.names if name in self.definitions
        }
        return Edition(self.stem, tuple(student_cells(self)), points, answers)

    @cached_property
    def editions(self) -> dict[str, "AnswerKey"]:
        """A key for today's edition and for each earlier one, by the edition's digest."""
        known = list(self.recorded)
        if self.settings.skip or self.settings.lessons:
            # It may have been handed out before these were set.
            known.append(
                replace(self, settings=self.settings.model_copy(update={"skip": (), "lessons": None})).edition
            )
        earlier = [each for each in known if each.digest != self.edition.digest]
        return {self.edition.digest: self} | {each.digest: replace(self, earlier=each) for each in earlier}

    @cached_property
    def recorded(self) -> list[Edition]:
        """The editions that are known to have been handed out."""
        return read_editions(self.archives)

    @cached_property
    def today(self) -> "AnswerKey":
        return replace(self, earlier=None) if self.earlier else self

    def for_notebook(self, cells: Sequence[Cell]) -> "AnswerKey":
        """The key to the edition that these cells began as."""
        return self.editions[nearest([key.edition for key in self.editions.values()], cells).digest]

    @cached_property
    def restated(self) -> set[str]:
        """The exercises whose statement and answer have both changed since this edition was handed out."""
        if self.earlier is None:
            return set()
        today = self.today.edition
        return {
            name
            for name in self.earlier.answers.keys() & today.answers.keys()
            if self.earlier.answers[name] != today.answers[name]
            and self.earlier.statement(name) != today.statement(name)
        }

    @cached_property
    def fingerprint(self) -> str:
        """Changes with the folder, the points and the editions, but not with any other lesson."""
        facts = (
            self.folder.digest,
            self.lesson.points,
            self.settings.near_miss_share,
            sorted(self.editions),
            len(self.recorded),
        )
        return sha256(repr(facts).encode()).hexdigest()[:16]

    @property
    def sheet(self) -> LessonSheet:
        lesson = self.lesson
        return LessonSheet(
            self.stem,
            self.title,
            {name: exercise.points for name, exercise in lesson.exercises.items()},
            lesson.written_name,
            lesson.written_points,
            self.text_of("question"),
            self.text_of("rubric"),
            {name: self.edition.prose_above(name) for name in lesson.exercises},
        )

    @cached_property
    def kit_files(self) -> dict[str, bytes]:
        """What its notebook needs beside the kit, by path from the notebook's folder."""
        files = self.checking_files | {f"{self._kit_folder}/{CELLS}": cells_file(self.edition.cells)}
        if not any(exercise.is_drawn for exercise in self.lesson.exercises.values()):
            return files
        return files | {f"{self._kit_folder}/{QUESTIONS}": drawn.questions_file(self)}

    @cached_property
    def checking_files(self) -> dict[str, bytes]:
        """Those without the drawn questions, which take a moment to draw and which grading never shows."""
        files = {**self.folder.student_files, "lesson.json": sealing.facts(self)}
        return {f"{self._kit_folder}/{name}": content for name, content in files.items()}

    def text_of(self, role: str) -> str:
        return next((part.text for part in self.parts if part.role == role), "")

    def wrong_source(self, exercise: str, way: Any) -> str:
        """One way of making a mistake, as the text of an answer cell."""
        if exercise not in self.parameters:
            right = getattr(self.reference, exercise)
            return f"{exercise} = {rounded({**right, **way} if isinstance(right, dict) else way)!r}"
        if callable(way):
            return textwrap.dedent(inspect.getsource(way)).replace(f"{way.__name__}(", f"{exercise}(").strip()
        source = self.sources[exercise]
        for old, new in way.items():
            if old not in source:
                problem = (
                    f"A mistake in {exercise} replaces {old!r}, which the answer does not hold. Mend either."
                )
                raise self.folder.error_about(old.partition("\n")[0], "mistakes", problem)
            source = source.replace(old, new)
        return source

    def define(self, exercise: str, source: str) -> Any:
        """What our own `source` makes of the exercise's name, when all the other answers are right."""
        namespace = dict(vars(self.reference))
        exec(f"from __future__ import annotations\n{source}", namespace)
        return namespace[exercise]

    def export(self, name: str) -> Any:
        """What the module of that name holds under the same name. Each such module is optional."""
        kind, module = _EXPORTS[name], self.folder.module(name)
        if module and not isinstance(getattr(module, name, None), kind):
            raise self.folder.error(
                f"{name}.py", 1, f"This file needs the line `{name} = {kind.__name__}()`."
            )
        return getattr(module, name) if module else kind()

    @cached_property
    def names_with_forms(self) -> list[str]:
        """Finding these imports nothing."""
        texts = [self.folder.text(name) for name in self.folder.files if name.startswith("problems")]
        return sorted(set(re.findall(r"""problems\.form\(\s*["'](\w+)""", "".join(texts))))

    @property
    def _kit_folder(self) -> str:
        return f"treebook/lessons/{topic_of(self.stem)}"

    @property
    def _usual_points(self) -> dict[str, float]:
        """An edition with other exercises keeps its own points. So does format 1. Any other follows the author."""
        if self.earlier and (
            self.earlier.format == 1 or self.earlier.points.keys() != self.own_points.keys()
        ):
            return {name: points for name, points in self.earlier.points.items() if name in self.own_points}
        return self.own_points

    def _exercise(self, name: str) -> Exercise:
        declared, kind = self.declared.by_name[name], self._kind(name)
        entries = (
            getattr(self.reference, name) if kind == "table" else self.mistakes.explanations.get(name, ())
        )
        examples = [check_of(example, lambda: self.records) for example in self.examples.get(name, [])]
        return Exercise(
            self.stem,
            name,
            kind,
            declared.points,
            tuple(declared.hints),
            tuple(entries),
            declared.tolerance,
            tuple(declared.allowed),
            [*declared.checks, *examples],
            is_drawn=name in self.drawn_names,
        )

    def _kind(self, name: str) -> Kind:
        if name in self.parameters:
            return "plot" if self.parameters[name][:1] == ["ax"] else "function"
        answer = getattr(self.reference, name)
        if isinstance(answer, Real):
            return "number"
        if isinstance(answer, dict) and all(
            type(k) is str and isinstance(v, Real) for k, v in answer.items()
        ):
            return "table"
        if isinstance(answer, str) and answer in self.mistakes.explanations.get(name, ()):
            return "choice"
        problem = (
            f"A choice needs its options in mistakes.py, with its answer {answer!r} among them: "
            f'mistakes.explain("{name}", a="why", b="why", ...).'
            if isinstance(answer, str)
            else "An answer is a function, a number, a dict of numbers by name, or a choice's letter."
        )
        raise self.folder.error(ANSWERS, self.definitions[name].lineno, problem)


def rounded(value: Any) -> Any:
    """A by-hand answer as a student would type it."""
    if isinstance(value, dict):
        return {entry: rounded(item) for entry, item in value.items()}
    return value if isinstance(value, str) else round(float(value), 4) + 0.0
