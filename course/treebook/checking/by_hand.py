"""Reviewing a number, a table or a choice against its seals."""

import contextlib
import json
import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from treebook.checking.expect import is_number, show
from treebook.checking.review import Line, Review
from treebook.checking.seals import fits, open_text
from treebook.exercises import Exercise

# Among a table's entries, the key of a dict that stands for one which did not run.
UNREADABLE = "could not be run"
_DECIMAL_COMMA = "Python reads a comma as separating two numbers. Write a point."
_NEARLY = "That is close. Work it through again, keeping four decimals in each step."
_TRY_AGAIN = "Write each step down, and compare your steps with the formula and the example above."


def is_blank(value: Any) -> bool:
    if isinstance(value, dict):
        return all(map(is_blank, value.values()))
    return value is None or value is ... or value == ""


def review_by_hand(exercise: Exercise, value: Any, sealed: Mapping[str, Any]) -> Review:
    """`value` is plain. No text in the review holds a right value that the student did not give."""
    if is_blank(value):
        return Review()
    if exercise.is_drawn:
        # Only the grader knows the answers.
        return Review(tuple(Line(entry, False, "Not judged yet.") for entry in exercise.entries))
    if exercise.kind == "choice":
        return _review_choice(exercise, value, sealed["options"])
    given = entries_of(exercise, value)
    if given is None:
        lines = tuple(Line(entry, False, "This is not a table.") for entry in exercise.entries)
        return Review(lines, "not_a_table", 'Keep the braces and the names, as in `{"name": 0.123}`.')
    numbers = {entry: as_number(item) for entry, item in given.items()}

    def matches(entry: str, seals: dict[str, Any]) -> bool:
        number = numbers[entry]
        return (
            number is not None and entry in seals and fits(f"{exercise.name}/{entry}", number, seals[entry])
        )

    wrong = [entry for entry in given if not matches(entry, sealed["right"])]
    lines = tuple(
        Line(entry, entry not in wrong, complaint(given[entry]) if entry in wrong else "") for entry in given
    )
    if not wrong:
        return Review(lines)
    if any(_has_decimal_comma(given[entry]) for entry in wrong):
        return Review(lines, "decimal_comma", _DECIMAL_COMMA)

    filled = [entry for entry in wrong if not (is_blank(given[entry]) or _did_not_run(given[entry]))]
    found = _explain(filled, sealed["slips"], matches)
    advice = [(entries, slip["advice"]) for entries, slip in found]
    if rest := [entry for entry in filled if not any(entry in entries for entries, _ in found)]:
        is_near = all(_is_near(exercise, entry, numbers[entry], sealed["right"][entry]) for entry in rest)
        advice.append((rest, _NEARLY if is_near else _TRY_AGAIN))
    if mistyped := [entry for entry in wrong if _did_not_run(given[entry])]:
        advice.append((mistyped, "Mend that line, and run the cell before you hand in."))
    texts = [
        f"For {', '.join(f'`{entry}`' for entry in entries)}: {text}" if len(advice) > 1 else text
        for entries, text in advice
    ]
    return Review(lines, found[0][1]["id"] if found else "", "\n".join(texts))


def _explain(
    wrong: list[str], slips: list[dict[str, Any]], matches: Callable[[str, dict[str, Any]], bool]
) -> list[tuple[list[str], dict[str, Any]]]:
    """Known slips with the entries that each accounts for, the one that accounts for most first."""
    fitting = [([entry for entry in wrong if matches(entry, slip["values"])], slip) for slip in slips]
    entries, slip = max(fitting, key=lambda pair: (len(pair[0]), -len(pair[1]["values"])), default=([], {}))
    # One match among many misses is chance.
    if not entries or 3 * len(entries) < len(slip["values"].keys() & set(wrong)):
        return []
    others = [each for each in slips if each["id"] != slip["id"]]
    return [(entries, slip), *_explain([entry for entry in wrong if entry not in entries], others, matches)]


def _is_near(exercise: Exercise, entry: str, number: float | None, seal: dict[str, Any]) -> bool:
    nudges = (steps * seal["width"] for steps in (-2, -1, 1, 2))
    return number is not None and any(fits(f"{exercise.name}/{entry}", number + by, seal) for by in nudges)


def as_number(value: Any) -> float | None:
    """Also reads a number in quotes, such as "3/8" or "0.25", and one alone in a list."""
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    with contextlib.suppress(ValueError, ArithmeticError):
        if is_number(value):
            return float(value)
        if isinstance(value, str) and re.fullmatch(r"[-+\d.,/ ]{1,40}", value):
            return float(Fraction(value.replace(",", ".").replace(" ", "")))
    return None


def entries_of(exercise: Exercise, value: Any) -> dict[str, Any] | None:
    if exercise.kind == "number":
        return {exercise.name: value}
    if isinstance(value, list) and len(value) == len(exercise.entries):
        return dict(zip(exercise.entries, value, strict=True))
    if not isinstance(value, dict):
        return None
    loosely = {_squeeze(key): item for key, item in value.items()}
    return {entry: value.get(entry, loosely.get(_squeeze(entry))) for entry in exercise.entries}


def _squeeze(key: Any) -> str:
    return "".join(str(key).split()).lower()


def complaint(value: Any) -> str:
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


def _review_choice(exercise: Exercise, value: Any, options: dict[str, str]) -> Review:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    letter = value.strip(" ().:*").lower() if isinstance(value, str) else ""
    if letter not in options:
        line = Line(exercise.name, False, f"{show(value)} is not one of the options.")
        letters = ", ".join(f'`"{option}"`' for option in options)
        return Review((line,), "not_an_option", f"Answer with one letter in quotes: {letters}.")
    right, explanation = json.loads(open_text(f"{exercise.name}/{letter}", options[letter]))
    line = Line(exercise.name, bool(right), "" if right else f"Option {letter} is not right.")
    return Review((line,), "" if right else f"option_{letter}", explanation)
