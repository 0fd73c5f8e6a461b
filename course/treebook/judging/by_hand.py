"""The one examiner of numbers and tables that were worked by hand."""

import contextlib
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Protocol

from treebook.checking.expect import is_number, show
from treebook.checking.seals import fits
from treebook.exercises import Exercise
from treebook.verdict import Advice, Line, Verdict

# Among a table's entries, the key of a dict that stands for one which did not run.
UNREADABLE = "could not be run"
_FOLLOWS = "This is off, but it follows rightly from your own earlier numbers, so it counts."
_KEEP_THE_FORM = 'Keep the braces and the names, as in `{"name": 0.123}`.'
_NEARLY = "That is close. Work it through again, keeping four decimals in each step."
_TRY_AGAIN = "Write each step down, and compare your steps with the formula and the example above."

# Known slips, each with the entries that it accounts for.
Slips = list[tuple[list[str], Advice]]


class Key(Protocol):
    """What the examiner asks about the entries of one answer."""

    def is_right(self, entry: str, number: float) -> bool: ...

    def follows(self, entry: str, number: float) -> bool:
        """Say whether it is rightly worked from the student's own earlier numbers."""

    def is_near(self, entry: str, number: float) -> bool:
        """Say whether rounding too early could explain it."""

    def slips(self, wrong: Mapping[str, float | None]) -> Slips:
        """Name the known slips behind the entries that are filled in and not right."""


def examine_by_hand(exercise: Exercise, value: Any, key: Key | None = None) -> Verdict:
    """Judge a plain `value`, by default against its seals. The verdict gives no answer away."""
    if is_blank(value):
        return Verdict(attempted=False)
    if (given := exercise.kind.entries_in(exercise, value)) is None:
        lines = [Line(entry, False, "This is not a table.") for entry in exercise.entries]
        return _verdict(exercise, lines, Advice("not_a_table", _KEEP_THE_FORM))
    key, numbers, lines = key or SealedKey(exercise), numbers_in(exercise, value), []
    for entry, item in given.items():
        if entry in numbers and key.is_right(entry, numbers[entry]):
            lines.append(Line(entry, True))
        else:
            follows = entry in numbers and key.follows(entry, numbers[entry])
            lines.append(Line(entry, follows, _FOLLOWS if follows else complaint(item)))
    wrong = {line.label: given[line.label] for line in lines if line.observation}
    lost = [line.label for line in lines if not line.passed]
    return _verdict(exercise, lines, _advice(key, wrong, lost, numbers) if lost else Advice())


def _verdict(exercise: Exercise, lines: list[Line], advice: Advice) -> Verdict:
    right = sum(line.passed for line in lines)
    if not exercise.entries:
        return Verdict(right, lines[0].observation or "right.", (), lines[0].observation, advice)
    labels: dict[str, list[str]] = {}
    for line in lines:
        labels.setdefault(line.observation, []).append(line.label)
    said = " ".join(f"{_listed(labels[text])}: {text}" for text in labels if text)
    return Verdict(right / len(lines), f"{right} of {len(lines)} entries are right.", (*lines,), said, advice)


def _advice(key: Key, wrong: Mapping[str, Any], lost: list[str], numbers: Mapping[str, float]) -> Advice:
    """Explain the `wrong` entries. Those that are not `lost` follow from earlier ones."""
    if any(map(_has_decimal_comma, wrong.values())):
        return Advice("decimal_comma", "Python reads a comma as separating two numbers. Write a point.")
    mistyped = [entry for entry in wrong if _did_not_run(wrong[entry])]
    filled = [entry for entry in wrong if not (is_blank(wrong[entry]) or entry in mistyped)]
    found = key.slips({entry: numbers.get(entry) for entry in filled})
    explained = {entry for entries, _ in found for entry in entries}
    if rest := [entry for entry in filled if entry in lost and entry not in explained]:
        is_near = all(entry in numbers and key.is_near(entry, numbers[entry]) for entry in rest)
        found.append((rest, Advice("", _NEARLY if is_near else _TRY_AGAIN)))
    if mistyped:
        found.append((mistyped, Advice("", "Fix that line, and run the cell before you hand in.")))
    if len(found) < 2:
        return found[0][1] if found else Advice("", "Fill in the missing entries.")
    texts = [f"For {_listed(entries)}: {advice.cause}" for entries, advice in found]
    return Advice(found[0][1].mistake, "\n".join(texts))


def _listed(entries: list[str]) -> str:
    return ", ".join(f"`{entry}`" for entry in entries)


@dataclass(frozen=True)
class SealedKey:
    """The key to a fixed exercise. It holds hashes of the answers, so it must be told what is `carried` forward."""

    exercise: Exercise
    # Each as "exercise/entry".
    carried: Collection[str] = ()

    def is_right(self, entry: str, number: float) -> bool:
        return self._fits(entry, number, self.exercise.sealed["right"])

    def follows(self, entry: str, number: float | None) -> bool:
        return f"{self.exercise.name}/{entry}" in self.carried

    def is_near(self, entry: str, number: float) -> bool:
        width = self.exercise.sealed["right"][entry]["width"]
        return any(self.is_right(entry, number + steps * width) for steps in (-2, -1, 1, 2))

    def slips(self, wrong: Mapping[str, float | None]) -> Slips:
        known = self.exercise.sealed["slips"]
        lost = {entry: number for entry, number in wrong.items() if not self.follows(entry, number)}
        return self._slips_behind(wrong, known) or self._slips_behind(lost, known)

    def _slips_behind(self, wrong: Mapping[str, float | None], known: list[Any]) -> Slips:
        """Take the slip that accounts for most entries, and then the next for the rest."""
        fitting = [
            ([key for key in wrong if self._fits(key, wrong[key], one["values"])], one) for one in known
        ]
        entries, slip = max(
            fitting, key=lambda fit: (len(fit[0]), -len(fit[1]["values"])), default=([], None)
        )
        # One match among many misses is chance.
        if not (slip and entries) or 3 * len(entries) < len(slip["values"].keys() & wrong.keys()):
            return []
        rest = {entry: number for entry, number in wrong.items() if entry not in entries}
        others = [one for one in known if one["id"] != slip["id"]]
        return [(entries, Advice(slip["id"], slip["advice"])), *self._slips_behind(rest, others)]

    def _fits(self, entry: str, number: float | None, seals: Mapping[str, Any]) -> bool:
        salt = f"{self.exercise.name}/{entry}"
        return number is not None and entry in seals and fits(salt, number, seals[entry])


def is_blank(value: Any) -> bool:
    if isinstance(value, dict):
        return all(map(is_blank, value.values()))
    return value is None or value is ... or value == ""


def numbers_in(exercise: Exercise, value: Any) -> dict[str, float]:
    """Give the entries that hold a number of a size that can be worked with."""
    given = exercise.kind.entries_in(exercise, value) or {}
    numbers = {entry: as_number(item) for entry, item in given.items()}
    return {entry: number for entry, number in numbers.items() if number is not None and abs(number) < 1e15}


def as_number(value: Any) -> float | None:
    """Read a number, also one in quotes such as "3/8", or one alone in a list."""
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    with contextlib.suppress(ValueError, ArithmeticError):
        if is_number(value):
            return float(value)
        if isinstance(value, str) and re.fullmatch(r"[-+\d.,/ ]{1,40}", value):
            return float(Fraction(value.replace(",", ".").replace(" ", "")))
    return None


def complaint(value: Any) -> str:
    """Say why an entry that is not right is not, without giving the answer."""
    if is_blank(value):
        return "Not filled in."
    if _has_decimal_comma(value):
        return "This has a comma in place of a decimal point."
    if _did_not_run(value):
        return f"`{value[UNREADABLE]}` could not be run: {str(value.get('cause')).rstrip('.')}."
    return f"{show(value)} is not {'a number' if as_number(value) is None else 'right'}."


def _did_not_run(value: Any) -> bool:
    return isinstance(value, dict) and UNREADABLE in value


def _has_decimal_comma(value: Any) -> bool:
    if _did_not_run(value):
        return bool(re.fullmatch(r"-?\d+,\d+", str(value[UNREADABLE])))
    return isinstance(value, list) and len(value) == 2 and all(isinstance(part, int) for part in value)


def as_typed(value: Any) -> Any:
    """Give a by-hand answer as a student would type it."""
    if isinstance(value, dict):
        return {entry: as_typed(item) for entry, item in value.items()}
    return value if isinstance(value, str | list | set | tuple) else round(float(value), 4) + 0.0
