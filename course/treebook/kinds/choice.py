"""Exercises whose answer is the letter of one option, or the letters of all the options that are right."""

import json
import re
from typing import Any

from treebook.checking.literals import show
from treebook.checking.seals import open_text, seal_text
from treebook.exercises import Exercise, Reference
from treebook.judging.answers import Answers
from treebook.judging.tests import Tests
from treebook.kinds.typed import Typed
from treebook.panels import with_code
from treebook.verdict import Advice, Verdict


class Choice(Typed):
    name = "choice"
    described = 'a letter whose options mistakes.py gives, as in mistakes.explain("name", a="why", b="why")'
    # What the stub says, what a wrong value is not, and how to type a right one. `{}` stands for the letters.
    _prompt = "...  # Replace the dots with one of {}."
    _form, _remedy = "one of the options", "Answer with one letter in quotes: `{}`."

    def fits(self, reference: Reference) -> bool:
        return isinstance(reference.value, str) and reference.value in reference.options

    def entries(self, reference: Reference) -> tuple[str, ...]:
        return tuple(reference.options)

    def stub(self, exercise: Exercise, reference: Reference) -> str:
        return f"{exercise.name} = {self._prompt.format(_quoted(exercise))}"

    def seal(self, exercise: Exercise, reference: Reference) -> dict[str, Any]:
        options = {
            letter: seal_text(
                f"{exercise.name}/{letter}", json.dumps([int(letter in _right(reference)), why])
            )
            for letter, why in reference.options.items()
        }
        return {"options": options}

    def solution(self, reference: Reference) -> list[str]:
        answer = f"The answer is **{reference.value}**. {reference.options[reference.value]}"
        return [answer, f"**Why not the others?**\n\n{_reasons(reference, but=reference.value)}"]

    def task(self, exercise: Exercise, reference: Reference, stub: str) -> dict[str, Any]:
        reasons = {letter: with_code(why) for letter, why in reference.options.items()}
        is_several = not isinstance(reference.value, str)
        return {"kind": "choice", "right": _right(reference), "several": is_several, "reasons": reasons}

    def is_of_sort(self, value: Any) -> bool:
        items = value if isinstance(value, list | tuple | set) else [value]
        return all(isinstance(item, str) for item in items)

    def chosen(self, exercise: Exercise, value: Any) -> set[str]:
        """Read "b", " (B) " or ["b"]. Give nothing if that is no option."""
        letter = value[0] if isinstance(value, list) and len(value) == 1 else value
        return {letter.strip(" ().:*").lower()} & {*exercise.entries} if isinstance(letter, str) else set()

    def complaint(self, exercise: Exercise, value: Any) -> str:
        return "" if self.chosen(exercise, value) else f"{show(value)} is not {self._form}."

    def compare(self, exercise: Exercise, value: Any, answers: Answers, tests: Tests) -> Verdict:
        """Give the share of right options that were chosen, less that of wrong ones. Choosing all earns nothing."""
        if not (chosen := self.chosen(exercise, value)):
            remedy = Advice("not_an_option", self._remedy.format(_quoted(exercise, "`, `")))
            return Verdict.wrong(self.complaint(exercise, value), remedy)
        right, reasons = set(), {}
        for letter, sealed in exercise.sealed["options"].items():
            is_right, reasons[letter] = json.loads(open_text(f"{exercise.name}/{letter}", sealed))
            right |= {letter} if is_right else set()
        if chosen == right:
            return Verdict(1, "right.", advice=Advice("", reasons[min(right)] if len(right) == 1 else ""))
        wrong = sorted(chosen - right)
        share = max(len(chosen & right) / len(right) - len(wrong) / max(len(reasons) - len(right), 1), 0)
        if wrong:
            why = Advice(f"option_{wrong[0]}", reasons[wrong[0]])
            return Verdict.wrong(f"Option {wrong[0]} is not right.", why, share)
        look_again = Advice("", "Look at each of the others again.")
        return Verdict.wrong("Those are right, but they are not all.", look_again, share)


class Choices(Choice):
    name = "choices"
    described = 'a set of such letters, as in {"a", "c"}'
    _prompt = "[...]  # Replace the dots with all that are right, of {}."
    _form, _remedy = "a list of the options' letters", 'Put each letter in quotes, as in `["a", "b"]`.'

    def fits(self, reference: Reference) -> bool:
        letters = reference.value if isinstance(reference.value, set | list | tuple) else ()
        return bool(letters) and all(each in [*reference.options] for each in letters)

    def solution(self, reference: Reference) -> list[str]:
        return [f"The answer is **{', '.join(_right(reference))}**.", _reasons(reference)]

    def chosen(self, exercise: Exercise, value: Any) -> set[str]:
        """Read ["a", "c"], "A and C" or "ac". Give nothing if any of it is no option."""
        text = " ".join(map(str, value)) if isinstance(value, list) else str(value)
        words = [word for word in re.findall(r"\w+", text.lower()) if word != "and"]
        chosen = {letter for word in words for letter in ([word] if word in exercise.entries else word)}
        return chosen if chosen <= set(exercise.entries) else set()


def _right(reference: Reference) -> list[str]:
    return [reference.value] if isinstance(reference.value, str) else sorted(reference.value)


def _reasons(reference: Reference, but: str = "") -> str:
    return "\n".join(f"- **{letter}.** {why}" for letter, why in reference.options.items() if letter != but)


def _quoted(exercise: Exercise, between: str = ", ") -> str:
    return between.join(f'"{letter}"' for letter in exercise.entries)


KINDS = [Choice(), Choices(), Choice(quiz=True), Choices(quiz=True)]
