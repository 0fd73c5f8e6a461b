"""Read whose each file is, and when it came, from the names in a system's bulk download."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from os.path import commonprefix
from types import SimpleNamespace
from typing import Any

from treebook_grader.errors import UserError
from treebook_grader.intake.entries import Entry, Unreadable, decode, printable
from treebook_grader.intake.times import iso_time
from treebook_grader.results import Student
from treebook_grader.store.record import MovablePath

# Whether the roster has this id or name.
IsListed = Callable[[str], object]

# A date or a count in somebody's own file name, as in hw_2030_03_ or hw_01_2030_, is not an id.
CANVAS_AFTER_NAME = re.compile(
    r"(?:(?P<late>LATE|late)_)?(?!20\d\d_\d\d?_)(?P<id>anon_[A-Za-z0-9]+|[1-9]\d*|0\d+(?=_\d{5}))_"
    r"(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html)"
)
MOODLE_NAME = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?")
# The head is the assignment and the username, either of which may hold underscores.
BLACKBOARD_NAME = re.compile(
    r"(?P<head>.+?_.+?)_(?P<word>[^\W\d_]+)_(?P<day>\d{4}-\d\d-\d\d)-(?P<clock>\d\d-\d\d-\d\d)(?:_(?P<file>.+)|\.txt)"
)
BLACKBOARD_RECEIPT = re.compile(r"\s*[^:\n]+: *(?P<name>.*) \((?P<username>[^()\n]+)\)")
BRIGHTSPACE_NAME = re.compile(
    r"(?P<first>\d+)-(?P<second>\d+) ?- (?P<who>.+?) ?- "
    r"(?P<when>(?:(?!- ).)*?(?<!\w)20\d\d(?!\d)(?:(?!- ).)*?\d\d(?:(?!- ).)*?)(?: ?- (?P<file>.+))?"
)
BRIGHTSPACE_CLOCK = re.compile(r"(?<= )(\d\d?)[_.]?(\d\d)(?=\D*$)")
NBGRADER_EXCHANGE = re.compile(r"(?P<student>[^+]+)\+[^+]+\+(?P<when>\d{4}-\d\d-\d\d [^+]+)(?:\+.+)?")
NBGRADER_COURSE = {"nbgrader_config.py", "gradebook.db", "source", "release", "autograded"}


@dataclass(frozen=True, eq=False)
class Upload:
    """A file or folder, and what its place in a download says of it."""

    student: Student
    entry: Entry
    # Its time in the download's own words, which tell attempts apart even if they cannot be read.
    when: str = ""
    late: bool | None = None
    return_name: str = ""
    # Rises with every upload, where a download has that but no times.
    serial: int = 0
    # What the student called a file that the download renamed. Empty for one that the download made.
    own_name: str | None = None
    # The same for all who handed it in together.
    group: str = ""
    # The PATH that it came from, and the folder of students that it lies in below that.
    source: MovablePath | None = None
    section: str = ""
    # Why it is not known whose it is.
    doubt: str = ""

    @property
    def time(self) -> str:
        return self.when and iso_time(self.when)

    @property
    def order(self) -> tuple[str, int]:
        return self.time, self.serial


def named_by_system(entries: Sequence[Entry], is_listed: IsListed = lambda _: False) -> list[Upload]:
    """Return those entries of one folder whose names some system gave."""
    found: list[Upload] = []
    for system in (_gradescope, _moodle, _brightspace, _blackboard):
        found += system(entries)
        taken = {upload.entry for upload in found}
        entries = [entry for entry in entries if entry not in taken]
    # Canvas comes last, since its names are the least telling.
    return found + list(_canvas(entries, is_listed))


def _matching(pattern: re.Pattern[str], entries: Sequence[Entry]) -> dict[Entry, re.Match[str]]:
    return {entry: match for entry in entries if (match := pattern.fullmatch(entry.name))}


def _canvas(entries: Sequence[Entry], is_listed: IsListed) -> Iterator[Upload]:
    """quillada_LATE_4101_880021_hw1.ipynb is name, lateness, user id, attachment id and file."""
    named = [
        (entry, entry.name[: match.start()].removesuffix("_"), match)
        for entry in entries
        if not entry.is_folder and (match := _canvas_reading(entry.name, is_listed))
    ]
    # A number that several people's files share is not a user id.
    names_with_id = Counter(id for id, _ in {(match["id"], name) for _, name, match in named})
    for entry, name, match in named:
        return_name, serial = entry.name, int(match["attachment"] or 0)
        if any(map(str.isdigit, name.split("_"))):
            # Canvas takes the first two numbers in a feedback file's name for the user and the attachment.
            return_name = f"{'group' if name[0].isdigit() else ''}{name.replace('_', '')}_{match[0]}"
        if names_with_id[match["id"]] == 1:
            student, late = Student(match["id"], name, "canvas"), bool(match["late"])
            yield Upload(student, entry, "", late, return_name if serial else "", serial, match["file"] or "")


def _canvas_reading(name: str, is_listed: IsListed) -> re.Match[str] | None:
    """Find where the user id stands, which is after a number in team_1_4101_880021_hw."""
    starts = (0, *(cut.end() for cut in re.finditer("_", name)))
    readings = [match for start in starts if (match := CANVAS_AFTER_NAME.fullmatch(name, start))]
    if not readings:
        return None
    best, *later = [each for each in readings if is_listed(each["id"])] or readings
    for each in later:
        is_label = not best["late"] and re.fullmatch(r".{1,3}|20\d\d", best["id"])
        is_serial = not each["attachment"] or len(each["attachment"]) >= len(each["id"]) >= len(best["id"])
        if is_label and is_serial and each.start() == best.start("attachment"):
            best = each
    return best


def _moodle(entries: Sequence[Entry]) -> Iterator[Upload]:
    """Ada Quill_7301_assignsubmission_file/hw1.ipynb, or the same with `_` for the slash."""
    for entry, match in _matching(MOODLE_NAME, entries).items():
        name, id = match["name"], match["id"]
        student = Student(id or name, name, "moodle")  # Only the default group has no number.
        return_name = f"{name.replace('_', ' ')}_{id}" if id else ""
        yield Upload(student, entry, return_name=return_name, own_name=match["file"])


def _blackboard(entries: Sequence[Entry]) -> Iterator[Upload]:
    """HW1_aquill_attempt_2030-03-04-21-15-07_hw1.ipynb, beside a receipt that ends in .txt."""
    named, students = _matching(BLACKBOARD_NAME, entries), {}
    for entry, match in named.items():
        line = not match["file"] and BLACKBOARD_RECEIPT.match(decode(entry.head)[:500])
        if line and match["head"].endswith(f"_{line['username']}"):
            students[match["head"]] = Student(line["username"], line["name"], "blackboard")
    # A receipt vouches for a download in which "attempt" is translated.
    heads = {match["head"] for match in named.values() if match["word"] == "attempt"} | students.keys()
    shared = "".join(commonprefix(list(heads)).rpartition("_")[:2])  # noqa: RUF071 (these are not paths)
    for head in heads - students.keys():
        # What all heads share may take in the start of the usernames, so a roster may know a longer one.
        longer = tuple(head[cut.end() :] for cut in re.finditer("_", shared[:-1]))
        students[head] = Student(head.removeprefix(shared), "", "blackboard", longer)
    for entry, match in named.items():
        if student := students.get(match["head"]):
            when = f"{match['day']} {match['clock'].replace('-', ':')}"
            yield Upload(student, entry, when, own_name=match["file"] or "")


def _brightspace(entries: Sequence[Entry]) -> Iterator[Upload]:
    """`51234-90210 - Ada Quill - Mar 4, 2030 915 PM/hw1.ipynb`, or with ` - ` for the slash."""
    named = _matching(BRIGHTSPACE_NAME, entries)
    # One number is the student's and one the assignment's. Sources disagree on the order.
    kinds = {key: len({each[key] for each in named.values()}) for key in ("first", "second", "who")}
    number = "second" if kinds["first"] == 1 < min(kinds["second"], kinds["who"]) else "first"
    for entry, match in named.items():
        when = BRIGHTSPACE_CLOCK.sub(r"\1:\2", match["when"])
        yield Upload(_brightspace_student(match[number], match["who"]), entry, when, own_name=match["file"])


def _brightspace_student(number: str, who: str) -> Student:
    """A site may put a student's id or username before or after the name."""
    fields = [field.strip() for field in re.split(r" ?- |[()]", who) if field.strip()]
    # A lone word beside a name of several is a username. "Team 3" and "Ada Quill 2" hold no id.
    has_full_name = any(" " in field for field in fields)
    ids = [field for field in fields if " " not in field and has_full_name and not field.istitle()]
    words = [word for field in fields if field not in ids for word in re.split(r"[ _]", field)]
    ids += [word for word in words if re.search(r"\d{3}|[^\W\d]\d|@", word)]
    return Student(number, " ".join(word for word in words if word not in ids), "brightspace", tuple(ids))


def _gradescope(entries: Sequence[Entry]) -> Iterator[Upload]:
    """Folders such as submission_9001/, and a file that says whose they are."""
    by_name = {entry.name: entry for entry in entries}
    metadata = by_name.get("submission_metadata.yml")
    if not (metadata and any(entry.is_folder and "submission_" in entry.name for entry in entries)):
        return
    for folder, time, people in _gradescope_submissions(metadata):
        for number, person in enumerate(people, start=1):
            ids = [person[key] for key in ("sid", "email") if key in person] or [f"{folder}-{number}"]
            student = Student(ids[0], person.get("name", ""), "gradescope", tuple(ids[1:]))
            # A submission whose folder is absent is left to be reported as one without a notebook.
            yield Upload(student, by_name.get(folder, metadata), time, group=folder if people[1:] else "")


def _gradescope_submissions(metadata: Entry) -> list[tuple[str, str, list[dict[str, str]]]]:
    """Return the folder, the time and the submitters of each. Raises UserError.

    The file joins one document for each submission, some with their markers and with the same anchors. It
    also holds every result of every attempt. So it is streamed, where loading would fail or read 0041 as 33.
    """
    import yaml

    wanted, anchors = {"submitters", "name", "sid", "email", "created_at", "utc"}, dict[str, Any]()

    def load(event: Any, is_top: bool = False) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return anchors.get(event.anchor or "")
        if isinstance(event, yaml.ScalarEvent):
            value: Any = "" if event.value in ("~", "null") else printable(event.value.strip())
        else:
            inner = takewhile(lambda each: not isinstance(each, yaml.CollectionEndEvent), events)
            value = list(map(load, inner))
        if isinstance(event, yaml.MappingStartEvent):
            pairs = zip((str(key).lstrip(":") for key in value[::2]), value[1::2], strict=True)
            value = {key: each for key, each in pairs if each and (is_top or key in wanted)}
            value = value.get("utc", value)  # Rails may write a time as an object.
        anchors[event.anchor] = value
        return value

    try:
        with metadata.open() as stream:
            lines = (line for line in stream if line.rstrip() not in (b"...", b"---"))
            joined: Any = SimpleNamespace(read=lambda _: next(lines, b""))
            events = yaml.parse(joined, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
            document = load(next(each for each in events if isinstance(each, yaml.MappingStartEvent)), True)
        return [(key, str(each.get("created_at", "")), each["submitters"]) for key, each in document.items()]
    except (yaml.YAMLError, Unreadable, StopIteration, RecursionError, AttributeError, LookupError) as error:
        raise UserError(f"{metadata.where} is damaged. Export it from Gradescope again.") from error


def nbgrader_uploads(entry: Entry) -> list[Upload]:
    """Return those of a student's folder in submitted/, or of the exchange's <student>+<assignment>+<time>/."""
    if match := NBGRADER_EXCHANGE.fullmatch(entry.name):
        return [Upload(Student(match["student"], lms="nbgrader"), entry, match["when"])]
    stamps = {each: one for each in entry.contents for one in each.children if one.name == "timestamp.txt"}
    times = {assignment: decode(stamp.head[:100]) for assignment, stamp in stamps.items()}
    student = Student(entry.name, lms="nbgrader")
    return [Upload(student, each, times.get(each, "")) for each in entry.contents] if times else []


def nbgrader_submitted(folder: Entry) -> Entry | None:
    """Return a course directory's submitted/. The rest is no student's, and source/ holds the answers."""
    submitted = (each for each in folder.contents if each.name == "submitted" and each.is_folder)
    return next(submitted, None) if NBGRADER_COURSE & folder.names else None
