"""What the kinds share whose answer is a value that the student types, and that the kit checks against seals."""

import re
from abc import abstractmethod
from dataclasses import replace
from typing import Any

from treebook.checking.plain import plain
from treebook.exercises import Exercise, Kind, Reference
from treebook.judging.answers import Answers
from treebook.judging.by_hand import is_blank
from treebook.judging.tests import Tests
from treebook.verdict import Advice, Verdict

_NOT_JUDGED = "This is a quiz item, so its check cannot tell whether it is right. Your feedback will."


class Typed(Kind):
    """Each can also be set as a `quiz` item. The handout then holds no seals, and `check` confirms only the form."""

    def __init__(self, quiz: bool = False) -> None:
        self._is_quiz = quiz
        if quiz:
            self.name, self.described, self.precedence = f"quiz_{self.name}", "", 6
            self.checks_form_only = True

    @abstractmethod
    def fits(self, reference: Reference) -> bool:
        """Say whether an author's answer is of this kind, as a quiz item or not."""

    @abstractmethod
    def complaint(self, exercise: Exercise, value: Any) -> str:
        """Say why a student's value has not the form of an answer, or give ""."""

    @abstractmethod
    def compare(self, exercise: Exercise, value: Any, answers: Answers, tests: Tests) -> Verdict:
        """Judge a student's value against the exercise's seals."""

    def recognises(self, reference: Reference) -> bool:
        return self.fits(reference) and (reference.is_quiz or not self._is_quiz)

    def read(self, value: Any) -> Any:
        return plain(value)

    def is_blank(self, value: Any) -> bool:
        return is_blank(value)

    def examine(self, exercise: Exercise, answers: Answers, tests: Tests) -> Verdict:
        value = answers.answer(exercise).value
        if not self._is_quiz:
            return self.compare(exercise, value, answers, tests)
        if key := tests.answer_key(exercise):
            return self.compare(replace(exercise, sealed=self.seal(exercise, key)), value, answers, tests)
        if complaint := self.complaint(exercise, value):
            return Verdict(0, complaint, observation=complaint, is_judged=False)
        return Verdict(1, "it has the right form.", advice=Advice("", _NOT_JUDGED), is_judged=False)

    def likely_cause(self, exercise: Exercise, error: str, source: str) -> str:
        unknown = re.match(r"NameError: name '(\w+)'", error)
        word = unknown[1].lower() if unknown else ""
        if word in exercise.entries and f"'{word}':" not in source:
            return f'Put the letter in quotes: `"{word}"`.'
        if error.startswith("SyntaxError") and (number := re.search(r"\d+,\d+", source)):
            return f"Write decimals with a point: `{number[0].replace(',', '.')}`, and not `{number[0]}`."
        return ""
