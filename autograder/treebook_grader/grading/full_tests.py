"""All that a lesson's answers are held against: its visible checks, hidden tests, reference and working."""

from collections.abc import Callable, Sequence
from typing import Any

from treebook.checking.outcomes import Outcome, Test, clearest
from treebook.exercises import Exercise, Reference
from treebook.judging.answers import Answers, Function
from treebook.judging.by_hand import Key
from treebook.judging.tests import Tests
from treebook.verdict import Verdict
from treebook_grader.grading.error_carried_forward import chained_key
from treebook_grader.grading.examples import find_example, made_clear
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.lessons.generated_tests import seeded


class FullTests(Tests):
    """The visible checks, the hidden tests and the reference.

    `seed` draws the hidden inputs. `judge_own` judges the value given for a problem on own numbers.
    """

    def __init__(
        self,
        key: AnswerKey,
        seed: int,
        judge_own: Callable[[Exercise, Any], Verdict | None],
        shows_hidden: bool = False,
    ) -> None:
        super().__init__(key.lesson, key.records, None, key.settings.near_miss_share, shows_hidden)
        self.key, self._seed, self._judge_own = key, seed, judge_own

    def hidden(self, exercise: Exercise) -> list[Test]:
        return [seeded(exercise, test, self._seed) for test in self.key.tests[exercise.name]]

    def reference(self, exercise: Exercise) -> Function:
        return self.key.right_answer(exercise)

    def answer_key(self, exercise: Exercise) -> Reference:
        return self.key.references[exercise.name]

    def right_answers(self, exercise: Exercise) -> list[str]:
        return [self.key.sources[exercise.name], *self.key.folder.other_answers]

    def example(self, exercise: Exercise, hidden: Sequence[Outcome], function: Function) -> Outcome | None:
        if self.shows_hidden and (failed := clearest(hidden)):
            return made_clear(self.key, failed, function, self._seed)
        if not any(each.arguments for each in hidden):
            return None
        return find_example(self.key, exercise, self._seed, hidden, function)

    def chained_key(self, exercise: Exercise, answers: Answers) -> Key | None:
        if not self.key.problems.chains:
            return None
        by_hand = [each for each in self.lesson.automatic.values() if not each.is_code]
        found = {
            each.name: answer.value for each in by_hand if (answer := answers.answer(each)).state == "found"
        }
        return chained_key(self.key, exercise, found)

    def own_problem(self, exercise: Exercise, answers: Answers) -> Verdict | None:
        return self._judge_own(exercise, answers.answer(exercise).value)
