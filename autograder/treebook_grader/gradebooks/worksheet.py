"""Moodle's grading worksheet. Its titles are in the site's language, so it is read by the order of its columns:

participant, name and other identity, status, [group], [marker], grade, maximum or scale, [workflow state],
whether the grade can be changed, time of the submission, [online text], time of the grade, [feedback]
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

Row = Sequence[str]

PARTICIPANT = re.compile(r"\D+(\d+)")
NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
TIME = re.compile(r"'?-|(?=.*\d[:.h]\d\d).*\d[-/.]\d.*|.*\d{4}.*")
STATUS_TITLE = re.compile(
    r"(?i)stat(?:us|ut|o)|estado?|estat|stav|tila|durum|статус|ステータス|状态|狀態|상태"
)
TITLES = (
    "identifier",
    "grade",
    "maximumgrade",
    "gradecanbechanged",
    "lastmodifiedsubmission",
    "lastmodifiedgrade",
)


@dataclass(frozen=True)
class Worksheet:
    """Where things are, by column index."""

    participant: int | None
    grade: int
    maximum: int | None
    changeable: int | None
    submitted_at: int | None
    graded_at: int | None
    status: int | None


@dataclass(frozen=True)
class Status:
    """Such as "Draft (not submitted) - Assignment is overdue by: 2 days", or "Submitted - 1 day late"."""

    text: str

    @property
    def is_draft(self) -> bool:
        """Translations keep the brackets, which no other state has."""
        return bool(re.search(r"(?i)[(\uff08]|^draft|^entwurf", self.text.partition(" - ")[0]))

    @property
    def is_late(self) -> bool:
        """Only lateness is given as a length of time. An extension is given as a date."""
        remarks = self.text.split(" - ")[1:]
        return any(
            re.search(r"\d|\blate\b", each) and not re.search(r"\d{4}|early", each) for each in remarks
        )


def worksheet_of(header: Row, keys: Row, below: Sequence[Row]) -> Worksheet | None:
    """`keys` are the titles in lower case, without spaces or punctuation."""
    rows = [row for row in below if PARTICIPANT.fullmatch(row[0].strip())]
    columns = [[row[at].strip() for row in rows] for at in range(len(header))]
    titled = next((at for at, title in enumerate(header) if STATUS_TITLE.fullmatch(title)), None)
    if {"identifier", "grade"} <= set(keys):
        participant, _, *others = (keys.index(title) if title in keys else None for title in TITLES)
        maximum, changeable, submitted_at, graded_at = others
        return Worksheet(
            participant, keys.index("grade"), maximum, changeable, submitted_at, graded_at, titled
        )
    if 2 * len(rows) < len(below) or not rows or PARTICIPANT.fullmatch(header[0]):
        return None
    times = [at for at, values in enumerate(columns) if all(map(TIME.fullmatch, values))]
    for maximum in range(3, len(header) - 2):
        later = [at for at in times if at > maximum]
        if later and later[0] - maximum in (2, 3) and _is_maximum(*columns[maximum - 1 : maximum + 2]):
            status = _status(columns[: maximum - 1]) if titled is None or titled > maximum else titled
            submitted_at = later[0] if len(later) > 1 else None
            # Online text and comments may be nothing but dashes too, but their titles are unlike the first time's.
            graded_at = max(later[1:] or later, key=lambda at: len(set(keys[at]) & set(keys[later[0]])))
            return Worksheet(0, maximum - 1, maximum, later[0] - 1, submitted_at, graded_at, status)
    return None


def _is_maximum(grades: Row, maxima: Row, following: Row) -> bool:
    """The same in every row: a number, or a scale with a line for each step."""
    is_points = NUMBER.fullmatch(maxima[0]) and all(NUMBER.fullmatch(each) for each in grades if each)
    is_words = all(each and not NUMBER.fullmatch(each) for each in following)
    return len(set(maxima)) == 1 and is_words and bool(is_points or "\n" in maxima[0])


def _status(before_grade: Sequence[Row]) -> int:
    """The first column of words after the name and the email address."""
    start = max((at + 1 for at, values in enumerate(before_grade) if "@" in values[0]), default=2)
    worded = (
        at for at in range(start, len(before_grade)) if all(each[:3].isalpha() for each in before_grade[at])
    )
    return next(worded, len(before_grade) - 1)
