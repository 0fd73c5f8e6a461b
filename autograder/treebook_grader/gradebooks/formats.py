"""What each system's exported gradebook looks like, told from its header."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

Row = Sequence[str]

# Most telling first: the first that a plain roster has names its missing students.
ID_TITLES = (
    *("id", "studentid", "userid", "username", "login", "loginid", "netid", "sid", "uid", "identifier"),
    *("studentnumber", "studentno", "idnumber", "matrikelnummer", "orgdefinedid", "sisuserid", "sisloginid"),
    *("integrationid", "studentrepositoryname", "githubusername", "rosteridentifier", "user", "student"),
    *("email", "emailaddress", "emailadresse", "mail"),
)
FULL_NAME_TITLES = ("fullname", "name", "studentname", "student")
FIRST_NAME_TITLES = ("firstname", "givenname", "forename", "first", "vorname")
LAST_NAME_TITLES = ("lastname", "surname", "familyname", "last", "nachname")
GROUP_TITLES = ("group", "gruppe", "groupe", "grupo", "gruppo", "groep")
# Importers match these exactly, so the upload spells them so again.
EXACT_TITLES = {
    "canvas": (
        "Student",
        "LastName",
        "FirstName",
        "ID",
        "SIS User ID",
        "SIS Login ID",
        "Integration ID",
        "Section",
    ),
    "moodle": ("Identifier", "Grade", "Last modified (grade)", "Feedback comments"),
    "blackboard": ("Last Name", "First Name", "Username"),
    "brightspace": ("OrgDefinedId", "Username", "End-of-Line Indicator"),
}
CANVAS_COLUMN = re.compile(r"(?P<title>.+) \(\d+\)")
# A calculated column says "up to 100", and so does not match.
BLACKBOARD_COLUMN = re.compile(r"(?P<title>.+?) ?\[[^\]:]+: ?(?P<most>\d[\d.,]*) ?(?P<kind>[^\]]*)\] ?\|\d+")
BLACKBOARD_NOT_POINTS = ("text", "letter", "percentage", "completeincomplete")
BRIGHTSPACE_COLUMN = re.compile(
    r"(?i)(?P<title>.+) Points Grade(?: <(?:.*?Max ?Points:? ?(?P<most>[\d.,]+))?.*>)?"
)
MOODLE_PARTICIPANT = re.compile(r"\D+(\d+)")
MOODLE_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")


@dataclass(frozen=True)
class Column:
    """One that takes points. `maximum` is as written, and empty if the export does not say."""

    index: int
    title: str
    maximum: str


@dataclass(frozen=True)
class Format:
    """Where things are, by column index. `lms` is empty for a plain roster."""

    lms: str
    ids: list[int]
    # One column, or first and last name.
    names: list[int]
    columns: list[Column] = field(default_factory=list)
    group: int | None = None
    # Moodle's "Grade can be changed", "Status" and "Last modified (submission)".
    changeable: int | None = None
    status: int | None = None
    submitted_at: int | None = None


def squash(text: str) -> str:
    """Letters and digits only, without case or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def format_of(header: Row, below: Sequence[Row]) -> Format | None:
    """The format that has this header, given rows of the same length below it."""
    header = [" ".join(title.split()) for title in header]
    keys = [squash(title) for title in header]
    for system in (_brightspace, _blackboard, _canvas, _moodle, _plain):
        if found := system(header, keys, below):
            return found
    return None


def _find(keys: Row, titles: Sequence[str]) -> list[int]:
    return [keys.index(title) for title in titles if title in keys]


def _ids(keys: Row, *first: str) -> list[int]:
    return list(dict.fromkeys(_find(keys, (*first, *ID_TITLES))))


def _names(keys: Row) -> list[int]:
    first, last = _find(keys, FIRST_NAME_TITLES)[:1], _find(keys, LAST_NAME_TITLES)[:1]
    if first and last:
        return first + last
    return first + _find(keys, ["name"]) if first else _find(keys, FULL_NAME_TITLES)[:1] or last


def _canvas(header: Row, keys: Row, below: Sequence[Row]) -> Format | None:
    names = _find(keys, ["student"]) or _find(keys, ["firstname", "lastname"])
    if not names or not {"id", "section"} <= set(keys):
        return None
    maxima = next((row for row in below[:5] if "pointspossible" in map(squash, row)), [""] * len(header))
    columns = [
        Column(index, match["title"], maxima[index].strip())
        for index, title in enumerate(header)
        if (match := CANVAS_COLUMN.fullmatch(title)) and squash(maxima[index]) != "readonly"
    ]
    if not columns and "sisloginid" not in keys and not any(maxima):
        return None
    return Format("canvas", [index for index in _ids(keys, "id") if index not in names], names, columns)


def _moodle(header: Row, keys: Row, below: Sequence[Row]) -> Format | None:
    """Titles are in the site's language, but "Grade" always comes just before its maximum or scale."""
    if {"identifier", "grade"} <= set(keys):
        grade, names = keys.index("grade"), _names(keys)
        maximum = next(iter(_find(keys, ["maximumgrade"])), None)
    elif "status" in keys or "statut" in keys or "estado" in keys or "stato" in keys:
        status = _find(keys, ["status", "statut", "estado", "stato"])[0]
        maximum = next((at for at in range(status + 2, len(keys) - 3) if _is_maximum(at, below)), None)
        if maximum is None or not all(MOODLE_PARTICIPANT.fullmatch(row[0].strip()) for row in below[:5]):
            return None
        grade, names = maximum - 1, [1] if status > 1 else []
    else:
        return None

    def titled(title: str, offset: int | None = None) -> int | None:
        is_translated = "grade" not in keys and offset is not None
        return grade + (offset or 0) if is_translated else next(iter(_find(keys, [title])), None)

    maxima = [] if maximum is None else [row[maximum].strip() for row in below]
    most = max(filter(None, maxima), key=maxima.count, default="")
    return Format(
        "moodle",
        list(dict.fromkeys([*(_find(keys, ["identifier"]) or [0]), *_ids(keys)])),
        names,
        [] if "scale" in keys else [Column(grade, header[grade], most)],
        group=next(iter(_find(keys, GROUP_TITLES)), None),
        changeable=titled("gradecanbechanged", 2),
        status=titled("status"),
        submitted_at=titled("lastmodifiedsubmission"),
    )


def _is_maximum(index: int, rows: Sequence[Row]) -> bool:
    """The same number in every row, with a yes or no to its right."""
    values = {row[index].strip() for row in rows}
    return (
        len(values) == 1
        and bool(MOODLE_NUMBER.fullmatch(values.pop()))
        and all(row[index + 1].strip().isalpha() for row in rows)
    )


def _blackboard(header: Row, keys: Row, below: Sequence[Row]) -> Format | None:
    if not any(re.search(r"\] ?\|\d+$", title) for title in header) or len(header) < 2:
        return None
    columns = [
        Column(index, match["title"], match["most"])
        for index, title in enumerate(header)
        if (match := BLACKBOARD_COLUMN.fullmatch(title))
        and squash(match["kind"]) not in BLACKBOARD_NOT_POINTS
    ]
    if "username" in keys:
        return Format("blackboard", _ids(keys, "username"), _names(keys), columns)
    # In any language an export starts with last name, first name and username.
    is_translated = (len(header) > 3 and not _names(keys)[1:]) or "nachname" in keys
    return (
        Format("blackboard", [2], [1, 0], columns)
        if is_translated and "|" not in "".join(header[:3])
        else None
    )


def _brightspace(header: Row, keys: Row, below: Sequence[Row]) -> Format | None:
    columns = [
        Column(index, match["title"], match["most"] or "")
        for index, title in enumerate(header)
        if (match := BRIGHTSPACE_COLUMN.fullmatch(title))
    ]
    if not _find(keys, ["orgdefinedid", "username"]) or not (columns or "endoflineindicator" in keys):
        return None
    return Format("brightspace", _ids(keys, "username", "orgdefinedid"), _names(keys), columns)


def _plain(header: Row, keys: Row, below: Sequence[Row]) -> Format | None:
    ids, names = _ids(keys), _names(keys)
    return Format("", ids, names) if ids or names else None
