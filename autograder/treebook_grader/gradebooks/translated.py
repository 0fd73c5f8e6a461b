"""Finding the columns of a Moodle worksheet in a language whose titles we do not know. Moodle's order is:

participant, name and other identity, status, [group], [marker], grade, maximum or scale, [workflow state],
whether the grade can be changed, time of the submission, [online text], time of the grade, [feedback]

A spreadsheet may have changed it, so the order decides only what the values and the titles' likeness do not.
"""

import re
from collections.abc import Callable, Iterable, Sequence

from treebook_grader.errors import UserError
from treebook_grader.gradebooks.tables import Row, narrow
from treebook_grader.gradebooks.worksheet import NUMBER, PARTICIPANT, Worksheet, titled_status

TIME = re.compile(r"'?-|(?=.*\d[:.h]\d\d).*\d[-/.]\d.*|.*\d{4}.*")
# Such as "Teilnehmer/in7301", and unlike the username "s7301".
CALLED_BY_A_WORD = re.compile(r"(?![a-z]|[A-Z]{2})[^\W\d_]{2}\D*\d+")


class Unclear(UserError):
    def __init__(self, what: str) -> None:
        super().__init__(
            f"The roster is a Moodle grading worksheet whose columns were moved, and it is unclear which holds {what}. "
            "Download it again, and leave its columns in their order."
        )


def translated_worksheet(header: Row, keys: Row, below: Sequence[Row]) -> Worksheet | None:
    """`keys` are the titles in lower case, without spaces or punctuation."""
    usual = _in_moodles_order(header, keys, below)
    try:
        return _in_any_order(header, keys, below, usual) or usual
    except Unclear:
        if usual is None:
            raise
        return usual


def _in_any_order(header: Row, keys: Row, below: Sequence[Row], usual: Worksheet | None) -> Worksheet | None:
    people = [at for at in range(len(header)) if _participants(at, CALLED_BY_A_WORD, header, below)]
    if not people:
        return None
    columns = _columns(_participants(people[0], CALLED_BY_A_WORD, header, below))
    # "Last modified (submission)" and "Last modified (grade)" mark a worksheet in any language.
    times = [
        at for at in _times(columns) if "(" in narrow(header[at]) and not NUMBER.fullmatch(columns[at][0])
    ]
    if len(times) != 2 or keys[times[0]][:2] != keys[times[1]][:2]:
        return None

    def only(what: str, role: str, candidates: Iterable[int], *clues: Callable[[int], object]) -> int:
        left = list(candidates)
        for clue in (*clues, lambda at: at == getattr(usual, role, None)):
            left = list(filter(clue, left)) or left
        if len(left) != 1:
            raise Unclear(what)
        return left[0]

    def mentions(at: int) -> int:
        """The word for "grade" recurs, as in "Maximum grade" and "Grade can be changed"."""
        return sum(keys[at] in key for key in keys) - 1 if keys[at] else 0

    participant = only(
        "the participants", "participant", people, lambda at: len(set(columns[at])) == len(columns[at])
    )
    rest = [at for at in range(len(header)) if at not in (participant, *times)]
    limits = [at for at in rest if _is_limit(columns[at])]
    gradable = [
        at for at in rest if any(_are_grades(columns[at], columns[each]) for each in limits if each != at)
    ]
    most = max(map(mentions, gradable), default=0)
    grade = only("the grade", "grade", gradable, lambda at: most and mentions(at) == most)

    def is_about_grade(at: int) -> bool:
        return keys[grade] in keys[at]

    def is_blank_with_grade(at: int) -> bool:
        return all(
            len(time) <= 2 for time, given in zip(columns[at], columns[grade], strict=True) if not given
        )

    fitting = (at for at in limits if at != grade and _are_grades(columns[grade], columns[at]))
    maximum = only("the maximum", "maximum", fitting, is_about_grade, lambda at: not columns[at][0].isdigit())
    if columns[times[0]] == columns[times[1]]:
        graded_at = times[1]
    else:
        graded_at = only("the time of submission", "graded_at", times, is_about_grade, is_blank_with_grade)
    times.remove(graded_at)
    if (status := titled_status(header)) is None:
        status = only("the status", "status", rest)
    # Yes or no, under the longest title.
    answers = [
        at for at in rest if all(each.isalpha() and len(each) <= 4 for each in columns[at]) and at != status
    ]
    changeable = max(answers, key=lambda at: (is_about_grade(at), len(keys[at])), default=None)
    return Worksheet(participant, grade, maximum, changeable, times[0], graded_at, status)


def _in_moodles_order(header: Row, keys: Row, below: Sequence[Row]) -> Worksheet | None:
    columns = _columns(_participants(0, PARTICIPANT, header, below))
    times, titled = _times(columns), titled_status(header)
    for maximum in range(3, len(columns) - 2):
        later = [at for at in times if at > maximum]
        grades, maxima, following = columns[maximum - 1 : maximum + 2]
        is_words = all(each and not NUMBER.fullmatch(each) for each in following)
        if (
            later
            and later[0] - maximum in (2, 3)
            and is_words
            and _is_limit(maxima)
            and _are_grades(grades, maxima)
        ):
            status = _status(columns[: maximum - 1]) if titled is None or titled > maximum else titled
            submitted_at = later[0] if len(later) > 1 else None
            # Online text and comments may be nothing but dashes too, but their titles are unlike the first time's.
            graded_at = max(later[1:] or later, key=lambda at: len(set(keys[at]) & set(keys[later[0]])))
            return Worksheet(0, maximum - 1, maximum, later[0] - 1, submitted_at, graded_at, status)
    return None


def _participants(at: int, pattern: re.Pattern[str], header: Row, below: Sequence[Row]) -> list[Row]:
    """The rows that have one in this column, if most do."""
    rows = [row for row in below if pattern.fullmatch(row[at].strip())]
    return rows if 2 * len(rows) >= len(below) and not PARTICIPANT.fullmatch(header[at]) else []


def _columns(rows: Sequence[Row]) -> list[Row]:
    return [[narrow(cell).strip() for cell in column] for column in zip(*rows, strict=True)]


def _times(columns: Sequence[Row]) -> list[int]:
    return [at for at, values in enumerate(columns) if all(map(TIME.fullmatch, values))]


def _is_limit(values: Row) -> bool:
    """The same in every row: a number, or a scale with a line for each step."""
    return len(set(values)) == 1 and bool(NUMBER.fullmatch(values[0]) or "\n" in values[0])


def _are_grades(grades: Row, maxima: Row) -> bool:
    return "\n" in maxima[0] or all(NUMBER.fullmatch(each) for each in grades if each)


def _status(before_grade: Sequence[Row]) -> int:
    """The first column of words after the name and the email address."""
    start = max((at + 1 for at, values in enumerate(before_grade) if "@" in values[0]), default=2)
    worded = (
        at for at in range(start, len(before_grade)) if all(each[:3].isalpha() for each in before_grade[at])
    )
    return next(worded, len(before_grade) - 1)
