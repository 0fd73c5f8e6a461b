"""A lesson's exercises as their author wrote them: kinds, hidden tests, examples, stubs and wrong answers."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass, replace
from functools import cached_property, partial
from hashlib import sha256
from numbers import Real
from types import ModuleType
from typing import Any

from treebook.authoring import Declared, Exercises, Generated, HiddenTest, HiddenTests, Mistakes
from treebook.checking.calls import local
from treebook.checking.examples import check_of
from treebook.checking.outcomes import Outcome
from treebook.exercises import CODE_TOLERANCE, TOLERANCE, Exercise, Kind, Reference
from treebook.kinds import kind_of, kinds
from treebook.problems import Problems
from treebook_grader.lessons import drawn, experiment_code, generated_tests
from treebook_grader.lessons.folders import ANSWERS, PROBLEMS, PROSE
from treebook_grader.lessons.lesson_source import LessonSource
from treebook_grader.lessons.skeletons import joined, skeleton_of

_LOADERS = {"load", "load_text", "data_file"}


@dataclass(frozen=True, eq=False)
class AuthoredLesson(LessonSource):
    """Imports each of the lesson's modules when it is first needed."""

    @cached_property
    def declared(self) -> Exercises:
        declared = self.folder.export("exercises", Exercises)
        for name in self.questions:
            declared.by_name.setdefault(name, Declared(declared.written_points))
        return declared

    @cached_property
    def written_tests(self) -> HiddenTests:
        return self.folder.export("tests", HiddenTests)

    @cached_property
    def mistakes(self) -> Mistakes:
        return self.folder.export("mistakes", Mistakes)

    @cached_property
    def problems(self) -> Problems:
        return self.folder.export("problems", Problems)

    @cached_property
    def drawn_names(self) -> list[str]:
        """The names of the exercises that are set on the student's own numbers."""
        return [name for name in self.names if name in self.problems.forms]

    @cached_property
    def batch(self) -> drawn.ProblemBatch:
        """The problems that the course's seed gives."""
        # Shortened, so that a great many seeds share it and the hidden tests' own cannot be read from it.
        name = sha256(f"problems/{self.stem}/{self.settings.seed}".encode()).hexdigest()[:4]
        return drawn.ProblemBatch(self.folder, self.problems, name)

    @cached_property
    def reference(self) -> ModuleType:
        """A copy of answers.py's module, with the answers to the worked notebook's own numbers."""
        module = self.folder.module("answers") or ModuleType("answers")
        reference = ModuleType(module.__name__)
        vars(reference).update(vars(module), **{name: each.answers for name, each in self._worked.items()})
        return reference

    @cached_property
    def records(self) -> dict[str, type]:
        """The dataclasses that its answers may take and return, by name."""
        values = vars(self.reference).values()
        return {value.__name__: value for value in values if isinstance(value, type) and is_dataclass(value)}

    @cached_property
    def sources(self) -> dict[str, str]:
        """The text of each answer and of each other definition, as a cell."""
        for name, part in self.placed.items():
            if name in self.definitions and name in self.drawn_names:
                raise self.error_at(name, f"{name} is drawn in {PROBLEMS}. Remove this answer.")
            if name not in self.definitions and name not in self.drawn_names:
                raise self.folder.error(PROSE, part.line, f"{ANSWERS} does not define {name}. Add it there.")
        texts = {name: joined(self.lines_of(name, name in self._computed)) for name in self.definitions}
        values = vars(self.reference)
        return texts | {name: drawn.answer_source(name, values[name]) for name in self.drawn_names}

    @cached_property
    def references(self) -> dict[str, Reference]:
        """Each exercise's answer, with all that its kind may need."""
        sources = self.sources
        return {
            name: Reference(
                getattr(self.reference, name),
                sources[name],
                self.parameters.get(name),
                self.mistakes.explanations.get(name, {}),
                self.mistakes.of(name),
                self.problems.rounded.get(name, {}),
                accepted=self.mistakes.accepted.get(name, ()),
                is_quiz=self.declared.by_name[name].quiz,
                is_computed=name in self._computed,
                companions=self.companions.get(name, ()),
                draw=partial(self.batch.cached_draw, name) if name in self._worked else None,
                steps=self._worked[name].steps if name in self._worked else (),
            )
            for name in self.names
        } | self.questions

    @cached_property
    def generators(self) -> dict[str, list[Generated]]:
        """What draws the calls of each exercise that is code: the author's inputs and experiments, or a default."""
        return {name: self._generators(name) for name in self.names if self._kind(name).is_code}

    @cached_property
    def tests(self) -> dict[str, list[HiddenTest]]:
        """The hidden tests of each exercise that is code, by its name."""
        written = self.written_tests.by_exercise
        return {
            name: written.get(name, []) + generated_tests.comparisons(self.answer(name), generators)
            for name, generators in self.generators.items()
        }

    @cached_property
    def examples(self) -> dict[str, list[dict[str, Any]]]:
        """The visible checks that are made. Where the author chose some, only experiments add to them."""
        made = {}
        for name, generators in self.generators.items():
            declared = self._declared(name)
            showing = [each for each in generators if each.shown or not declared.checks]
            with self.folder.blaming_the_author("tests.py"):
                made[name] = generated_tests.examples(name, self.answer(name), showing, declared)
        return made

    @cached_property
    def unsealed(self) -> dict[str, Exercise]:
        """All its exercises as their author left them."""
        return {name: self._exercise(name) for name in self.references}

    @property
    def own_points(self) -> dict[str, float]:
        """The author's points for each exercise."""
        return {name: self.declared.by_name[name].points for name in [*self.names, *self.questions]}

    @cached_property
    def stubs(self) -> dict[str, str]:
        """The cell that a student gets for each exercise: a skeleton, or else its kind's stub."""
        stubs = {name: each.kind.stub(each, self.references[name]) for name, each in self.unsealed.items()}
        code = {name: (ANSWERS, self.lines_of(name, name in self._computed)) for name in self.generators}
        code |= {name: (PROSE, lines) for name, lines in self.model_code.items()}
        for name, (file, lines) in code.items():
            try:
                stubs[name] = skeleton_of(lines, name) or stubs[name]
            except ValueError as problem:
                mark = next(line.hidden_by for line in lines if line.hidden_by)
                raise self.folder.error(file, mark, f"{name} cannot have this skeleton. {problem}") from None
        return stubs

    def answer(self, name: str) -> Any:
        """Give what tests get of the right answer: a function, a class, or a function that gives a variable."""
        return self._kind(name).tested(name, vars(self.reference))

    def right_answer(self, exercise: Exercise) -> Callable[..., Any]:
        """Give the answer to a code exercise, to be called as a check calls it."""
        return local(self.answer(exercise.name), exercise.kind)

    def define(self, exercise: str, source: str) -> Any:
        """Run our own `source` beside the other right answers, and return what it defines as the exercise."""
        namespace = dict(vars(self.reference))
        exec(f"from __future__ import annotations\n{source}", namespace)
        return self._kind(exercise).tested(exercise, namespace)

    def wrong_source(self, exercise: str, way: Any) -> str:
        """Write one way of making a mistake as the text of an answer cell."""
        try:
            return self._kind(exercise).wrong_source(exercise, self.references[exercise], way)
        except ValueError as problem:
            id = next((each.id for each in self.mistakes.of(exercise) if way in each.ways), exercise)
            raise self.folder.error_about(f'"{id}"', "mistakes", str(problem)) from None

    def run_hidden(self, exercise: Exercise, function: Callable[..., Any], seed: int) -> list[Outcome]:
        tests = self.tests[exercise.name]
        return [generated_tests.run_hidden_test(exercise, test, seed, function) for test in tests]

    def passes(self, exercise: Exercise, function: Callable[..., Any]) -> bool:
        """Say whether `function` passes every hidden test under the course's seed. It stops at the first failure."""
        tests, seed = self.tests[exercise.name], self.settings.seed
        return all(generated_tests.run_hidden_test(exercise, test, seed, function).passed for test in tests)

    @cached_property
    def _worked(self) -> dict[str, drawn.Drawn]:
        return {name: self.batch.problem_for(name, drawn.WORKED_ID) for name in self.drawn_names}

    @cached_property
    def _computed(self) -> list[str]:
        """The variables that take code to work out. Numbers do only if they come from the notebook's data."""
        data = {name for each in self._steps if not each.definitions for name in each.binds}
        data, computed = (data & self.shared_names).difference(self.names) | _LOADERS, []
        for name in self.names:
            if isinstance(self.definitions.get(name), ast.Assign | ast.AnnAssign):
                steps, by_hand = self.steps_to(name), self.declared.by_name[name].by_hand
                has_code = len(steps) > 1 or steps[0].has_call or steps[0].has_code
                is_computed = any(each.reads & data for each in steps)
                is_computed |= name in self.written_tests.experiments
                is_computed |= has_code and not _numbers_of(getattr(self.reference, name))
                if is_computed if by_hand is None else not by_hand:
                    computed.append(name)
                    data.update([name], self.companions.get(name, ()))
        return computed

    def _generators(self, name: str) -> list[Generated]:
        written, kind = self.written_tests, self._kind(name)
        if (inputs := written.generators.get(name, [])) and not (kind.is_definition and kind.returns_value):
            problem = f'{name} is {kind.described}, so test it with @tests.use("{name}").'
            raise self.folder.error_in(inputs[0].generator, problem)
        found = inputs + [
            experiment_code.generator_of(self.folder, used, name, kind, self.answer(name))
            for used in written.experiments.get(name, [])
        ]
        if found or written.by_exercise.get(name):
            return found
        return kind.default_tests(name, self.sources[name], vars(self.reference))

    def _exercise(self, name: str) -> Exercise:
        declared, kind = self._declared(name), self._kind(name)
        examples = [check_of(example, lambda: self.records) for example in self.examples.get(name, [])]
        return Exercise(
            self.stem,
            name,
            kind,
            declared.points,
            tuple(declared.hints),
            kind.entries(self.references[name]),
            generated_tests.tolerance_of(declared, self.generators.get(name), kind),
            tuple(declared.allowed),
            [*declared.checks, *examples],
            ordered=declared.ordered,
        )

    def _declared(self, name: str) -> Declared:
        """Give what the author said. A variable's few numbers may be rounded about as those by hand may."""
        declared = self.declared.by_name[name]
        numbers = _numbers_of(getattr(self.reference, name)) if name in self._computed else []
        if declared.tolerance is not None or not numbers:
            return declared
        hundredth = min((abs(each) for each in numbers if each), default=0) / 100
        return replace(declared, tolerance=max(CODE_TOLERANCE, min(TOLERANCE, float(f"{hundredth:.1g}"))))

    def _kind(self, name: str) -> Kind:
        if kind := kind_of(self.references[name]):
            return kind
        sorts = "".join(f"\n- {each.described}" for each in kinds().values() if each.described)
        raise self.error_at(name, f"An answer is one of these:{sorts}")


def _numbers_of(value: Any) -> list[Any]:
    """List a number, or the entries of a dict of numbers. Anything else has none."""
    entries = list(value.values()) if isinstance(value, dict) else [value]
    return entries if all(isinstance(each, Real) and not isinstance(each, bool) for each in entries) else []
