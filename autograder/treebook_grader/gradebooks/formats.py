"""What each system's exported gradebook looks like, and where a plain roster has its ids and names."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from treebook_grader.intake.times import iso_time
from treebook_grader.people.enrolment import Enrolment
from treebook_grader.people.ids import squash

Cells = Sequence[str]
# A Moodle worksheet's column indices, under the English titles without case, spaces or punctuation.
Worksheet = dict[str, int]

NARROW = {0xFEE0 + code: code for code in range(ord("!"), ord("~") + 1)}
# Most telling first. Every college has its own word, so ids under any other title are told by their values.
ID_TITLES = (
    *("id", "studentid", "userid", "username", "login", "loginid", "netid", "sid", "uid", "identifier"),
    *("studentnumber", "studentno", "idnumber", "matrikelnummer", "orgdefinedid", "sisuserid", "sisloginid"),
    *("integrationid", "studentrepositoryname", "githubusername", "rosteridentifier", "user", "student"),
    *("email", "emailaddress", "emailadresse", "mail"),
)
CANVAS_COLUMN = re.compile(r"(?P<title>.+?) ?\(\d+\)")
# A calculated column says "up to 100", and so does not match.
BLACKBOARD_COLUMN = re.compile(
    r"(?i)(?P<title>.+?) ?\[[^\]:]+: ?(?P<most>\d[\d.,]*+) ?+(?!text|letter|percentage|complete)[^\]]*\] ?\|\d+"
)
BRIGHTSPACE_COLUMN = re.compile(
    r"(?i)(?P<title>.+) Points Grade(?: ?<(?:.*?Max ?Points:? ?(?P<most>[\d.,]+))?.*>)?"
)
# An id as a spreadsheet may have left it, such as #0041, '0041 or ="0041", and not a fraction or a date.
TOKEN = re.compile(r"""(?!(?:\d+[.,]\d*[1-9]\d*|\d{1,4}([-/.])\d\d?\1\d{1,4})$)[#'="]*[\w.@+/-]+"?""")
NAME = re.compile(r"(?=..)[^\W\d_]+(?:[ ,.'\u2019-]+[^\W\d_]+)*\.?")
MARK_TITLE = re.compile(r"mark|score|grade|point|total|quiz|exam|^hw|^age$")
# Moodle's worksheet.
SUBMITTED_AT, GRADED_AT, CHANGEABLE = "lastmodifiedsubmission", "lastmodifiedgrade", "gradecanbechanged"
SHEET_TITLES = ("identifier", "status", "group", "grade", "maximumgrade", CHANGEABLE, SUBMITTED_AT, GRADED_AT)
PARTICIPANT = re.compile(r"(\D+)(\d+)")
NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
TIME = re.compile(r"'?-|(?=.*\d[:.h]\d\d).*\d[-/.]\d.*|.*\d{4}.*")
CLOCK = re.compile(r"^'?-$|\d:\d\d")
# From the grade to the first time, in the letters of `_sort_of`.
SHEET_ORDER = re.compile(r"(?<=..)(?:[NM]M|.S)W{1,2}T")
STATUS_TITLE = re.compile(
    r"(?i)stat(?:us|ut|o)|estado?|estat|stav|tila|durum|állapot|būsena|статус|κατάσταση|الحالة|מצב|"
    r"ステータス|状态|狀態|상태"
)
NO = ("no", "nein", "non", "nee", "não", "nao", "nie", "ne", "nej", "nei", "ei", "nem", "нет", "いいえ", "否")


class ColumnsMoved(Exception):
    """A translated Moodle worksheet is known by the order of its columns, and this one's is another."""


@dataclass(frozen=True)
class Column:
    """A column that takes points."""

    index: int
    title: str
    # As written, and empty if the export does not say.
    maximum: str
    # The title with all that the system adds to it, as its importer wants it.
    heading: str


@dataclass(frozen=True)
class Format:
    """Where things are, by column index. `lms` is empty for a plain roster."""

    lms: str
    ids: list[int]
    # One column, or first and last name.
    names: list[int]
    columns: list[Column] = field(default_factory=list)
    # What an upload repeats beside its scores: what the importer needs, and nothing that it would write back.
    repeated: list[int] = field(default_factory=list)
    worksheet: Worksheet = field(default_factory=dict)


class Header:
    """A row that may be the header, with some rows of the same length below it."""

    def __init__(self, titles: Cells, below: Sequence[Cells]) -> None:
        self.titles, self.below = [" ".join(title.split()) for title in titles], below
        self.keys = [squash(title) for title in titles]
        self.ids = self._find(*ID_TITLES)
        first = self._find("firstname", "givenname", "forename", "first", "vorname")[:1]
        last = self._find("lastname", "surname", "familyname", "last", "nachname")[:1]
        full = self._find("fullname", "name", "studentname", "student")[:1]
        self.names = first + (last or self._find("name")) if first else full or last

    def format(self) -> Format | None:
        """Return the format that the titles show, if they show one."""
        return self._brightspace() or self._blackboard() or self._canvas() or self._moodle() or self._plain()

    def by_values(self) -> Format:
        """Return a plain roster's ids and names: those that the titles give, and those that the values do."""
        others = [at for at in self._id_columns() if at not in self.ids + self.names]
        found = [at for at in others if not self.has_small_numbers(at)]
        ids = sorted(self.ids + found, key=lambda at: at in self.names)
        if not any(map(self.has_small_numbers, self.ids)):
            # Small numbers may be marks, or count the rows, so only one such column is taken, and last.
            ids += [at for at in others if at not in found and not MARK_TITLE.search(self.keys[at])][-1:]
        return Format("", ids, self.names or self._name_columns(ids))

    def has_small_numbers(self, at: int) -> bool:
        return all(re.fullmatch(r"\d{1,3}(?:[.,]0+)?", each) for each in self._values(at))

    def _canvas(self) -> Format | None:
        names = self._find("student") or self._find("firstname", "lastname")
        if not names or len(self._find("id", "section")) < 2:
            return None
        blank = [""] * len(self.keys)
        maxima = next((row for row in self.below[:5] if "pointspossible" in map(squash, row)), blank)
        columns = [replace(each, maximum=maxima[each.index].strip()) for each in self._columns(CANVAS_COLUMN)]
        if not (columns or "sisloginid" in self.keys or any(maxima)):
            return None
        columns = [each for each in columns if squash(each.maximum) != "readonly"]
        ids = [at for at in self.ids if at not in names]
        return Format("canvas", ids, names, columns, [*ids, *names, *self._find("rootaccount", "section")])

    def _moodle(self) -> Format | None:
        if not (sheet := _worksheet(self.titles, self.keys, self.below)):
            return None
        maxima = [row[sheet["maximumgrade"]].strip() for row in self.below if "maximumgrade" in sheet]
        most, title = max(filter(None, maxima), key=maxima.count, default=""), self.titles[sheet["grade"]]
        columns = [] if "scale" in self.keys or "\n" in most else [Column(sheet["grade"], title, most, title)]
        # Only these hold the name and the ids that the site shows. Comments must not be taken for ids.
        identity = range(1, sheet.get("status", 0) if sheet["identifier"] == 0 else 0)
        names = self.names or [at for at in identity[:1] if "@" not in "".join(self._values(at))]
        found = [at for at in self._id_columns() if at in identity and at not in names]
        ids = list(dict.fromkeys([sheet["identifier"], *self.ids, *found]))
        repeated = [*ids, *names, *(at for key, at in sheet.items() if key != "group")]
        return Format("moodle", ids, names, columns, repeated, sheet)

    def _blackboard(self) -> Format | None:
        numbered = [at for at, title in enumerate(self.titles) if re.search(r"\] ?\|\d+$", narrow(title))]
        if numbered and "username" in self.keys:
            ids, names = self._find("username", *ID_TITLES), self.names
        elif numbered and numbered[0] > 2 and (not self.names[1:] or "nachname" in self.keys):
            # In any language an export starts with last name, first name and username.
            ids, names = [2], [1, 0]
        else:
            return None
        return Format("blackboard", ids, names, self._columns(BLACKBOARD_COLUMN), ids + names)

    def _brightspace(self) -> Format | None:
        columns, end = self._columns(BRIGHTSPACE_COLUMN), self._find("endoflineindicator")
        if not ((ids := self._find("username", "orgdefinedid")) and (columns or end)):
            return None
        return Format("brightspace", list(dict.fromkeys(ids + self.ids)), self.names, columns, ids + end)

    def _plain(self) -> Format | None:
        # In a column of roles, "Student" is no title.
        repeats = (self._values(at).count(self.titles[at]) for at in self.ids + self.names)
        return self.by_values() if any(2 * count <= len(self.below) for count in repeats) else None

    def _find(self, *keys: str) -> list[int]:
        return [self.keys.index(key) for key in dict.fromkeys(keys) if key in self.keys]

    def _values(self, at: int) -> list[str]:
        return [unicodedata.normalize("NFC", row[at].strip()) for row in self.below if row[at].strip()]

    def _columns(self, pattern: re.Pattern[str]) -> list[Column]:
        """Return those that fit. The instructor's title stays as it is, and the system's addition is ASCII."""
        columns = []
        for index, text in enumerate(self.titles):
            if match := pattern.fullmatch(narrow(text)):
                title, added = text[: match.end("title")], match.string[match.end("title") :].strip()
                columns.append(Column(index, title, match.groupdict().get("most") or "", f"{title} {added}"))
        return columns

    def _id_columns(self) -> list[int]:
        """Return those in which nearly everybody has a word of their own that is no name, most telling first."""
        found = []
        for at, values in enumerate(map(self._values, range(len(self.keys)))):
            tokens = list(filter(TOKEN.fullmatch, values))
            is_own = len(set(values)) == len(values) and 3 * len(tokens) >= 2 * len(self.below)
            unlike_names = [each for each in tokens if each.islower() or re.search(r"[\d@_]", each)]
            if is_own and 2 * len(unlike_names) > len(tokens):
                found.append(at)
        return sorted(found, key=lambda at: (self.has_small_numbers(at), "@" in self._values(at)[0]))

    def _name_columns(self, ids: Sequence[int]) -> list[int]:
        """Return the column of full names, or two neighbouring columns with their halves."""
        names = {at: set(filter(NAME.fullmatch, self._values(at))) for at in range(len(self.keys))}
        found = [at for at in names if at not in ids and 2 * len(names[at]) > len(self.below)]
        is_halved = found and found[0] + 1 in found and any(" " not in each for each in names[found[0]])
        return found[: 2 if is_halved else 1]


def narrow(text: str) -> str:
    """Turn the full-width signs of East Asian keyboards into ASCII, one for one."""
    return text.translate(NARROW)


def _worksheet(header: Cells, keys: Cells, below: Sequence[Cells]) -> Worksheet:
    """Return nothing if this is no worksheet. `keys` are the titles, without case, spaces or punctuation."""
    if {"identifier", "grade"} <= set(keys):
        return {title: keys.index(title) for title in SHEET_TITLES if title in keys}
    rows = [row for row in below if PARTICIPANT.fullmatch(row[0].strip())]
    sheet = _in_moodles_order(header, keys, rows) if rows and 2 * len(rows) >= len(below) else {}
    # "Last modified (submission)" and "Last modified (grade)" mark a worksheet in any language.
    stems = {at: stem for at, title in enumerate(header) for stem in re.findall(r"^(.+)\(", narrow(title))}
    people = [row for row in below if any(PARTICIPANT.fullmatch(cell.strip()) for cell in row)]
    stems = {
        at: stem for at, stem in stems.items() if people and all(CLOCK.search(row[at]) for row in people)
    }
    twins = [at for at, stem in stems.items() if list(stems.values()).count(stem) == 2]
    if twins and twins != [sheet.get(SUBMITTED_AT), sheet.get(GRADED_AT)]:
        raise ColumnsMoved
    return sheet


def _in_moodles_order(header: Cells, keys: Cells, rows: Sequence[Cells]) -> Worksheet:
    """Find a translated worksheet's columns by their order, in which those in brackets are optional.

    It is: participant, name and other identity, status, [group], [marker], grade, maximum or scale, [workflow],
    whether the grade can be changed, time of the submission, [online text], time of the grade, [feedback].
    """
    columns = [[narrow(cell).strip() for cell in column] for column in zip(*rows, strict=True)]
    sorts = "".join(map(_sort_of, columns))
    if PARTICIPANT.fullmatch(header[0]) or not (found := SHEET_ORDER.search(sorts)):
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


def participant(person: Enrolment, row: Cells, sheet: Worksheet) -> Enrolment | None:
    """Return the person with what their row says of them, or None if it is no participant's.

    A status is such as "Draft (not submitted) - Assignment is overdue by: 2 days". Translations keep
    the brackets of a draft, and give lateness as a length of time but an extension as a date.
    """
    cells = dict.fromkeys(SHEET_TITLES, "") | {title: row[at].strip() for title, at in sheet.items()}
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


def _sort_of(values: Cells) -> str:
    """Return a letter for a column: one Scale or Maximum for all, Numbers or blanks, Times, Words, or else ?."""
    if len(set(values)) == 1 and ("\n" in values[0] or NUMBER.fullmatch(values[0])):
        return "S" if "\n" in values[0] else "M"
    if all(map(NUMBER.fullmatch, filter(None, values))):
        return "N"
    return "T" if all(map(TIME.fullmatch, values)) else "W" if all(values) else "?"


def _status(header: Cells, before_grade: Sequence[Cells]) -> int:
    """Return the column so titled, or else the first one of words after the name and the email address."""
    places = range(len(before_grade))
    start = max((at + 1 for at in places if "@" in before_grade[at][0]), default=2)
    titled = [at for at in places if STATUS_TITLE.fullmatch(header[at])]
    worded = [at for at in places[start:] if all(each[:3].isalpha() for each in before_grade[at])]
    return [*titled, *worded, places[-1]][0]
