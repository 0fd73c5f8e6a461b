"""What the grader says of an exercise, as plain text for the pages of nbgrader and Gradescope."""

import re
from collections.abc import Iterable, Iterator

from treebook.panels import as_text
from treebook.verdict import Line
from treebook_grader.results import CheckResult, ExerciseResult

_LONGEST_TEXT = 20_000
# Control characters, which a page may take for colour codes, and halves of surrogate pairs, which JSON cannot hold.
_UNSTORABLE = re.compile("[\0-\x08\x0b-\x1f\x7f\ud800-\udfff]")


def explanation(exercise: ExerciseResult) -> list[str]:
    """Return the lines that say what went wrong, how each test went, and the working of own numbers."""
    is_wrong = exercise.attempted and exercise.score < exercise.max_score
    said = advice_lines(exercise.observation, exercise.advice, is_wrong, exercise.line)
    lines = [*said, "", *ticked(exercise.checks)] if said or exercise.checks else ["Right."]
    return [*lines, "", exercise.working]


def advice_lines(observation: str, advice: str, is_wrong: bool, line: str = "") -> list[str]:
    said = {"What went wrong: " if is_wrong else "": as_text(observation), "Look at this line: ": line}
    return [lead + text for lead, text in (said | {"What to try: ": as_text(advice)}).items() if text]


def ticked(checks: Iterable[Line | CheckResult]) -> Iterator[str]:
    for each in checks:
        yield f"{'✓' if each.passed else '✗'} {each.label}{' (hidden test)' if each.hidden else ''}"


def joined(lines: Iterable[str]) -> str:
    """Join lines into a text that can be stored, and is not too long to show."""
    text = _UNSTORABLE.sub("\ufffd", "\n".join(lines).replace("\r\n", "\n").strip())
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}\n[The rest is left out.]"
