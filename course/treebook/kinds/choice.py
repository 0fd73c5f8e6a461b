"""An exercise whose answer is the letter of one option."""

import json
from typing import Any

from treebook.checking.literals import show
from treebook.checking.plain import plain
from treebook.checking.seals import open_text, seal_text
from treebook.exercises import Exercise, Kind, Reference
from treebook.judging.answers import Answers
from treebook.judging.by_hand import is_blank
from treebook.judging.tests import Tests
from treebook.panels import with_code
from treebook.verdict import Advice, Verdict


class Choice(Kind):
    name = "choice"
    described = 'a letter whose options mistakes.py gives, as in mistakes.explain("name", a="why", b="why")'

    def recognises(self, reference: Reference) -> bool:
        return isinstance(reference.value, str) and reference.value in reference.options

    def entries(self, reference: Reference) -> tuple[str, ...]:
        return tuple(reference.options)

    def stub(self, exercise: Exercise, reference: Reference) -> str:
        letters = ", ".join(f'"{letter}"' for letter in exercise.entries)
        return f"{exercise.name} = ...  # Replace the dots with one of {letters}."

    def seal(self, exercise: Exercise, reference: Reference) -> dict[str, Any]:
        right = [reference.value] if isinstance(reference.value, str) else reference.value
        options = {
            letter: seal_text(f"{exercise.name}/{letter}", json.dumps([int(letter in right), why]))
            for letter, why in reference.options.items()
        }
        return {"options": options}

    def solution(self, reference: Reference) -> list[str]:
        return [
            f"The answer is **{reference.value}**. {reference.options[reference.value]}",
            self.remark(reference),
        ]

    def remark(self, reference: Reference) -> str:
        others = {letter: why for letter, why in reference.options.items() if letter != reference.value}
        return "**Why not the others?**\n" + "".join(
            f"\n- **{letter}.** {why}" for letter, why in others.items()
        )

    def is_of_sort(self, value: Any) -> bool:
        is_several = isinstance(value, list | tuple | set)
        return all(isinstance(item, str) for item in value) if is_several else isinstance(value, str)

    def read(self, value: Any) -> Any:
        return plain(value)

    def is_blank(self, value: Any) -> bool:
        return is_blank(value)

    def complaint(self, exercise: Exercise, value: Any) -> str:
        return "" if _letter(value) in exercise.entries else f"{show(value)} is not one of the options."

    def examine(self, exercise: Exercise, answers: Answers, tests: Tests) -> Verdict:
        value, options = answers.answer(exercise).value, exercise.sealed["options"]
        if (letter := _letter(value)) not in options:
            letters = ", ".join(f'`"{option}"`' for option in options)
            advice = Advice("not_an_option", f"Answer with one letter in quotes: {letters}.")
            return _wrong(self.complaint(exercise, value), advice)
        is_right, why = json.loads(open_text(f"{exercise.name}/{letter}", options[letter]))
        if is_right:
            return Verdict(1, "right.", advice=Advice("", why))
        return _wrong(f"Option {letter} is not right.", Advice(f"option_{letter}", why))

    def task(self, exercise: Exercise, reference: Reference, stub: str) -> dict[str, Any]:
        reasons = {letter: with_code(why) for letter, why in reference.options.items()}
        is_several = not isinstance(reference.value, str)
        right = sorted(reference.value) if is_several else [reference.value]
        return {"kind": "choice", "right": right, "several": is_several, "reasons": reasons}

    def likely_cause(self, exercise: Exercise, error: BaseException, source: str) -> str:
        word = str(error.name).lower() if isinstance(error, NameError) else ""
        return f'Put the letter in quotes: `"{word}"`.' if word in exercise.entries else ""


def _letter(value: Any) -> str:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    return value.strip(" ().:*").lower() if isinstance(value, str) else ""


def _wrong(observation: str, advice: Advice) -> Verdict:
    return Verdict(0, observation, observation=observation, advice=advice)


KIND = Choice()
