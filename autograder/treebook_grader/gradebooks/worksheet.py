"""Moodle's grading worksheet: where things are in it, and what its cells say.

English titles are known. In any other language the columns are found by Moodle's order, which is:

participant, name and other identity, status, [group], [marker], grade, maximum or scale, [workflow state],
whether the grade can be changed, time of the submission, [online text], time of the grade, [feedback]
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from treebook_grader.errors import UserError
from treebook_grader.gradebooks.tables import Row, narrow
from treebook_grader.intake.times import iso_time
from treebook_grader.people.enrolment import Enrolment

# Column indices, under the English titles without case, spaces or punctuation.
Worksheet = dict[str, int]

SUBMITTED_AT, GRADED_AT, CHANGEABLE = "lastmodifiedsubmission", "lastmodifiedgrade", "gradecanbechanged"
TITLES = ("identifier", "status", "group", "grade", "maximumgrade", CHANGEABLE, SUBMITTED_AT, GRADED_AT)
PARTICIPANT = re.compile(r"(\D+)(\d+)")
NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
TIME = re.compile(r"'?-|(?=.*\d[:.h]\d\d).*\d[-/.]\d.*|.*\d{4}.*")
CLOCK = re.compile(r"^'?-$|\d:\d\d")
# From the grade to the first time, in the letters of `_sort_of`.
ORDER = re.compile(r"(?<=..)(?:[NM]M|.S)W{1,2}T")
STATUS_TITLE = re.compile(
    r"(?i)stat(?:us|ut|o)|estado?|estat|stav|tila|durum|állapot|būsena|статус|κατάσταση|الحالة|מצב|"
    r"ステータス|状态|狀態|상태"
)
NO = ("no", "nein", "non", "nee", "não", "nao", "nie", "ne", "nej", "nei", "ei", "nem", "нет", "いいえ", "否")


def worksheet_of(header: Row, keys: Row, below: Sequence[Row]) -> Worksheet:
    """Return nothing if this is no worksheet. `keys` are the titles, without case, spaces or punctuation."""
    if {"identifier", "grade"} <= set(keys):
        return {title: keys.index(title) for title in TITLES if title in keys}
    rows = [row for row in below if PARTICIPANT.fullmatch(row[0].strip())]
    sheet = _in_moodles_order(header, keys, rows) if rows and 2 * len(rows) >= len(below) else {}
    # "Last modified (submission)" and "Last modified (grade)" mark a worksheet in any language.
    stems = {at: stem for at, title in enumerate(header) for stem in re.findall(r"^(.+)\(", narrow(title))}
    stems = {at: stem for at, stem in stems.items() if any(CLOCK.search(row[at]) for row in below)}
    twins = [at for at, stem in stems.items() if list(stems.values()).count(stem) == 2]
    if twins and twins != [sheet.get(SUBMITTED_AT), sheet.get(GRADED_AT)]:
        raise UserError("The roster is a Moodle worksheet whose columns were moved. Download it again.")
    return sheet


def _in_moodles_order(header: Row, keys: Row, rows: Sequence[Row]) -> Worksheet:
    columns = [[narrow(cell).strip() for cell in column] for column in zip(*rows, strict=True)]
    sorts = "".join(map(_sort_of, columns))
    if PARTICIPANT.fullmatch(header[0]) or not (found := ORDER.search(sorts)):
        return {}
    grade, sent = found.start(), found.end() - 1
    # Online text and comments may be nothing but dashes too, but their titles are unlike the first time's.
    times = [at for at in range(sent + 1, len(sorts)) if sorts[at] == "T"]
    graded = max(times or [sent], key=lambda at: len(set(keys[at]) & set(keys[sent])))
    # Work that has no grade has no time of one, unless the two times have changed places.
    if any(not row[grade] and len(row[sent]) < 3 < len(row[graded]) for row in rows):
        return {}
    status = _status(header, columns[:grade])
    sheet = {"identifier": 0, "status": status, "grade": grade, "maximumgrade": grade + 1}
    sheet |= {CHANGEABLE: sent - 1, GRADED_AT: graded} | ({SUBMITTED_AT: sent} if times else {})
    return sheet | ({"group": status + 1} if status + 1 < grade else {})


def participant(person: Enrolment, row: Row, sheet: Worksheet) -> Enrolment | None:
    """Return the person with what their row says of them, or None if it is no participant's.

    A status is such as "Draft (not submitted) - Assignment is overdue by: 2 days". Translations keep
    the brackets of a draft, and give lateness as a length of time but an extension as a date.
    """
    cells = dict.fromkeys(TITLES, "") | {title: row[at].strip() for title, at in sheet.items()}
    if not (identifier := PARTICIPANT.fullmatch(narrow(cells["identifier"]))):
        return None
    state, *remarks = re.split(r" [-\u2013\u2014] ", cells["status"])
    is_late = any(re.search(r"\d|\blate\b", each) and not re.search(r"\d{4}|early", each) for each in remarks)
    when = cells[SUBMITTED_AT]
    return replace(
        person,
        id=identifier[2],
        ids=(identifier[2], *person.ids[1:]),
        anonymous_name=identifier[1],
        group=cells["group"],
        submitted_at=(iso_time(when) or when) if re.search(r"\d", when) else "",
        late=is_late if state else None,
        is_draft=bool(re.search(r"(?i)[(\uff08]|^draft|^entwurf", state)),
        is_locked=cells[CHANGEABLE].casefold() in NO,
    )


def _sort_of(values: Row) -> str:
    """Return a letter for a column: one Scale or Maximum for all, Numbers or blanks, Times, Words, or else ?."""
    if len(set(values)) == 1 and ("\n" in values[0] or NUMBER.fullmatch(values[0])):
        return "S" if "\n" in values[0] else "M"
    if all(map(NUMBER.fullmatch, filter(None, values))):
        return "N"
    return "T" if all(map(TIME.fullmatch, values)) else "W" if all(values) else "?"


def _status(header: Row, before_grade: Sequence[Row]) -> int:
    """Return the column so titled, or else the first one of words after the name and the email address."""
    places = range(len(before_grade))
    start = max((at + 1 for at in places if "@" in before_grade[at][0]), default=2)
    titled = [at for at in places if STATUS_TITLE.fullmatch(header[at])]
    worded = [at for at in places[start:] if all(each[:3].isalpha() for each in before_grade[at])]
    return [*titled, *worded, places[-1]][0]
