"""A lesson's exercises as their author wrote them: kinds, hidden tests, examples, stubs and wrong answers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from treebook.authoring import Declared, Generated, HiddenTest
from treebook.checking.calls import local
from treebook.checking.examples import check_of
from treebook.checking.outcomes import Outcome
from treebook.exercises import CODE_TOLERANCE, TOLERANCE, Exercise, Kind, Reference
from treebook.kinds import kind_of, kinds
from treebook_grader.lessons import experiment_code, generated_tests
from treebook_grader.lessons.folders import ANSWERS, PROSE
from treebook_grader.lessons.lesson_source import LessonSource, numbers_of
from treebook_grader.lessons.skeletons import require_pairs, skeleton_of


@dataclass(frozen=True, eq=False)
class AuthoredLesson(LessonSource):
    @cached_property
    def tests(self) -> dict[str, list[HiddenTest]]:
        """The hidden tests of each exercise that is code, by its name."""
        written = self.export("tests")
        return {
            name: [
                *written.by_exercise.get(name, []),
                *generated_tests.comparisons(self.answer(name), generators),
            ]
            for name, generators in self.generators.items()
        }

    @cached_property
    def generators(self) -> dict[str, list[Generated]]:
        """What draws the calls of each exercise that is code: the author's inputs and experiments, or a default."""
        written, found = self.export("tests"), {}
        for name in (name for name in self.names if self._kind(name).is_code):
            kind, found[name] = self._kind(name), list(written.generators.get(name, []))
            if found[name] and not kind.takes_inputs:
                problem = f'{name} is {kind.described}, so test it with @tests.use("{name}").'
                raise self.folder.error_in(found[name][0].generator, problem)
            for used in written.experiments.get(name, []):
                try:
                    found[name].append(experiment_code.generator_of(used, name, kind, self.answer(name)))
                except experiment_code.CannotTravel as error:
                    problem = f"An experiment runs beside the student's answer. {error}."
                    raise self.folder.error_in(used.function, problem) from None
            if kind.is_variable and not (found[name] or written.by_exercise.get(name)):
                found[name] = [
                    experiment_code.default_generator(name, self.sources[name], vars(self.reference))
                ]
        return found

    @cached_property
    def examples(self) -> dict[str, list[dict[str, Any]]]:
        """The visible checks that are made. Where the author chose some, only experiments add to them."""
        showing = {
            name: [each for each in generators if each.shown or not self.declared.by_name[name].checks]
            for name, generators in self.generators.items()
        }
        with self.folder.blaming_the_author("tests.py"):
            return {
                name: generated_tests.examples(name, self.answer(name), generators, self._declared(name))
                for name, generators in showing.items()
                if generators
            }

    @cached_property
    def references(self) -> dict[str, Reference]:
        """Each exercise's answer, with all that its kind may need."""
        return {
            name: Reference(
                getattr(self.reference, name),
                self.sources[name],
                self.parameters.get(name),
                self.mistakes.explanations.get(name, {}),
                self.mistakes.of(name),
                self.problems.rounded.get(name, {}),
                name in self.drawn_names,
                accepted=self.mistakes.accepted.get(name, ()),
                is_quiz=self.declared.by_name[name].quiz,
                is_computed=name in self.computed_names,
                companions=self._variables.companions.get(name, ()),
            )
            for name in self.names
        } | self.questions

    @cached_property
    def stubs(self) -> dict[str, str]:
        """The cell that a student gets for each exercise: a skeleton, or else its kind's stub."""
        require_pairs(self.module_text, partial(self.folder.error, ANSWERS))
        stubs = {name: each.kind.stub(each, self.references[name]) for name, each in self.unsealed.items()}
        for part in self.parts:
            if part.role == "answer":
                name, source, error = part.name, part.text, partial(self.folder.error, PROSE, part.line)
                require_pairs("\n" * (part.line - 1) + source, partial(self.folder.error, PROSE))
            elif part.role == "exercise" and self.unsealed[part.text].is_code:
                name, source = part.text, self.marked_sources[part.text]
                error = partial(self.folder.error, ANSWERS, self.definitions[name].lineno)
            else:
                continue
            try:
                stubs[name] = skeleton_of(source, name) or stubs[name]
            except (ValueError, SyntaxError) as problem:
                raise error(f"The skeleton of {name} cannot be made. {problem}") from None
        return stubs

    def run_hidden(self, exercise: Exercise, function: Callable[..., Any], seed: int) -> list[Outcome]:
        return [
            generated_tests.run_hidden_test(exercise, test, seed, function)
            for test in self.tests[exercise.name]
        ]

    def right_answer(self, exercise: Exercise) -> Callable[..., Any]:
        """Give the answer to a code exercise, to be called as a check calls it."""
        return local(self.answer(exercise.name), exercise.kind)

    def answer(self, name: str, namespace: dict[str, Any] | None = None) -> Any:
        """Give what tests call: a function, a class, or a function that gives a variable. It is ours by default."""
        namespace = namespace or vars(self.reference)
        return self._kind(name).tested(name, namespace)

    @cached_property
    def unsealed(self) -> dict[str, Exercise]:
        """All its exercises as their author left them."""
        return {name: self._exercise(name) for name in self.references}

    @property
    def own_points(self) -> dict[str, float]:
        """The author's points for each exercise."""
        return {name: self.declared.by_name[name].points for name in [*self.names, *self.questions]}

    def wrong_source(self, exercise: str, way: Any) -> str:
        """One way of making a mistake, as the text of an answer cell."""
        try:
            return self._kind(exercise).wrong_source(exercise, self.references[exercise], way)
        except ValueError as problem:
            id = next((each.id for each in self.mistakes.of(exercise) if way in each.ways), exercise)
            raise self.folder.error_about(f'"{id}"', "mistakes", str(problem)) from None

    def define(self, exercise: str, source: str) -> Any:
        """Run our own `source` beside the other right answers, and return what it defines as the exercise."""
        namespace = dict(vars(self.reference))
        exec(f"from __future__ import annotations\n{source}", namespace)
        return self.answer(exercise, namespace)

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
        numbers = numbers_of(getattr(self.reference, name)) if name in self.computed_names else []
        if declared.tolerance is not None or not numbers:
            return declared
        smallest = min((abs(each) for each in numbers if each), default=0)
        return replace(
            declared, tolerance=max(CODE_TOLERANCE, min(TOLERANCE, float(f"{smallest / 100:.1g}")))
        )

    def _kind(self, name: str) -> Kind:
        if kind := kind_of(self.references[name]):
            return kind
        sorts = "".join(f"\n- {each.described}" for each in kinds().values() if each.described)
        raise self.folder.error(ANSWERS, self.definitions[name].lineno, f"An answer is one of these:{sorts}")
