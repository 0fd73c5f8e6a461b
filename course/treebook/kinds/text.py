"""An exercise whose answer is a word or a few. Capitals, accents, articles, spaces and punctuation do not count."""

import re
import unicodedata
from dataclasses import replace
from difflib import SequenceMatcher
from hashlib import sha256
from typing import Any

from treebook.checking.literals import show
from treebook.exercises import Exercise, Reference
from treebook.judging.answers import Answers
from treebook.judging.tests import Tests
from treebook.kinds.typed import Typed
from treebook.verdict import Advice, Verdict

# A sign, a decimal point and a symbol such as < or + carry meaning. A hyphen within a word does not.
_WORD = re.compile(r"(?<!\w)-(?=\.?\d)|\d*\.\d+|[^\W_]+|[^\w\s.,;:!?'\"`()\-\u2010-\u201f]")


class Text(Typed):
    name = "text"
    described = "a short text"

    def fits(self, reference: Reference) -> bool:
        return isinstance(reference.value, str) and len(reference.value) > 1 and not reference.options

    def stub(self, exercise: Exercise, reference: Reference) -> str:
        return f"{exercise.name} = ...  # Replace the dots with a word or a few, in quotes."

    def seal(self, exercise: Exercise, reference: Reference) -> dict[str, Any]:
        right = [_hash(exercise, each) for each in [reference.value, *reference.accepted]]
        slips = {_hash(exercise, way): [one.id, one.advice] for one in reference.mistakes for way in one.ways}
        return {"right": right, "slips": slips}

    def solution(self, reference: Reference) -> list[str]:
        return [f"The answer is **{'**, or **'.join([reference.value, *reference.accepted])}**."]

    def is_of_sort(self, value: Any) -> bool:
        return isinstance(value, str)

    def complaint(self, exercise: Exercise, value: Any) -> str:
        return "" if isinstance(value, str) else f"{show(value)} is not a text in quotes."

    def compare(self, exercise: Exercise, value: Any, answers: Answers, tests: Tests) -> Verdict:
        typed = _hash(exercise, value)
        if typed in exercise.sealed["right"]:
            return Verdict(1, "right.")
        said = self.complaint(exercise, value) or f"{show(value)} is not the answer that is expected."
        if slip := exercise.sealed["slips"].get(typed):
            return Verdict.wrong(said, Advice(*slip))
        key = tests.answer_key(exercise)
        is_near = key and any(_is_near(_words(value), _words(each)) for each in [key.value, *key.accepted])
        verdict = Verdict.wrong(said, Advice("", "Give the term alone, as the lesson spells it."))
        return replace(verdict, doubt="It may be the right answer, put another way.") if is_near else verdict


def _words(value: Any) -> list[str]:
    letters = unicodedata.normalize("NFKD", str(value)[:1000].replace("\u2212", "-").casefold())
    words = _WORD.findall("".join(letter for letter in letters if not unicodedata.combining(letter)))
    return words[1:] if len(words) > 1 and words[0] in ("a", "an", "the") else words


def _hash(exercise: Exercise, value: Any) -> str:
    # Words count alike whether they are joined, hyphenated or apart. Numbers stay apart.
    text = re.sub(r"(?<=\D) (?=\D)", "", " ".join(_words(value)))
    return sha256(f"{exercise.name}/{text}".encode(errors="replace")).hexdigest()[:16]


def _is_near(typed: list[str], right: list[str]) -> bool:
    """Say whether they share a word, or differ as a misspelling would."""
    likeness = SequenceMatcher(None, "".join(typed), "".join(right)).ratio()
    return likeness > 0.7 or not set(typed).isdisjoint(right)


KINDS = [Text(), Text(quiz=True)]
