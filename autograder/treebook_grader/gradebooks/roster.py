"""Read a CSV file or a workbook, and who is in the class from an exported gradebook or a plain list."""

import codecs
import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import multimode

from treebook_grader.errors import UserError
from treebook_grader.gradebooks.formats import Cells, ColumnsMoved, Format, Header, narrow, participant
from treebook_grader.intake.entries import MEGABYTE, decode, printable
from treebook_grader.people.enrolment import Enrolled, Enrolment
from treebook_grader.people.ids import squash

# The rows that are not empty, by their numbers in the file.
Rows = dict[int, list[str]]
# A way to read a table: its format, its header and the rows below that.
Reading = tuple[Format, Cells, Rows]

LARGEST_MB, LARGEST_UNPACKED_MB = 50, 200
MOST_ROWS_ABOVE_HEADER, SAMPLE_ROWS = 20, 50


@dataclass(frozen=True)
class Table:
    rows: list[list[str]]
    # Empty for a workbook.
    delimiter: str = ""
    has_byte_order_mark: bool = False
    # Why the rows stop before the end of the file, if they do.
    damage: str = ""


def readings(path: Path) -> list[Table]:
    """Return a table for each sheet or each delimiter. Only a header that we know can tell which is meant."""
    try:
        with path.open("rb") as stream:
            data = stream.read(LARGEST_MB * MEGABYTE + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    if len(data) > LARGEST_MB * MEGABYTE:
        raise UserError(f"{path} is over {LARGEST_MB} MB, too large for a gradebook or roster.")
    if data.startswith(b"PK\x03\x04"):
        try:
            with warnings.catch_warnings(action="ignore"):  # About styles, which are not read.
                return list(_sheets(io.BytesIO(data)))
        except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
            raise UserError(
                f"Cannot read {path} as a workbook ({error}). Save it as CSV or .xlsx."
            ) from error
    text = decode(data)
    if "\0" in text or text.startswith("%PDF"):
        raise UserError(f"{path} is neither text nor an .xlsx workbook. Save it as CSV or .xlsx.")
    if not text.strip():
        raise UserError(f"{path} is empty.")
    # Moodle's worksheet holds whole essays in one cell.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    return [_split(text, delimiter, data.startswith(codecs.BOM_UTF8)) for delimiter in ",;\t|"]


def number(text: str) -> float | None:
    """Return None for what is not a number, and for 1,000 or 1.000, which is 1 in some countries."""
    text = re.sub(r"\s", "", narrow(text))
    if not re.fullmatch(r"[-+]?\d[\d.,]*", text) or re.fullmatch(r"[1-9]\d{0,2}(?:[.,]\d{3})+", text):
        return None
    return float(re.sub(r"\.(?=.*\.)", "", text.replace(",", ".")))  # The last mark is the decimal one.


def _split(text: str, delimiter: str, has_byte_order_mark: bool) -> Table:
    rows, sound, damage = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)), 0, ""
    try:
        for _ in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True):
            sound += 1
    except csv.Error as error:
        # Text after a closing quote is harmless. A quote that never closes swallows the students below it.
        if "end of data" in str(error) or any("\n" in cell for row in rows[sound:] for cell in row):
            damage = f"a quotation mark in row {sound + 1} is never closed"
    return Table(rows, delimiter, has_byte_order_mark, damage)


def _sheets(file: io.BytesIO) -> Iterator[Table]:
    import openpyxl

    if sum(each.file_size for each in zipfile.ZipFile(file).infolist()) > LARGEST_UNPACKED_MB * MEGABYTE:
        raise ValueError(f"it unpacks to over {LARGEST_UNPACKED_MB} MB")
    for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # The stated size is often wrong.
        yield Table([list(map(_text, row)) for row in sheet.iter_rows(values_only=True)])


def _text(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else "" if value is None else str(value)


@dataclass
class Roster(Enrolled):
    """A gradebook or class list."""

    path: Path
    table: Table
    format: Format
    header: Cells
    rows: Rows


def read_roster(path: Path) -> Roster:
    """Read a CSV file or a workbook. Raises UserError for one that cannot be read with certainty."""
    tables = readings(path)
    try:
        found = [(*each, table) for table in tables for each in _titled(_filled(table))]
    except ColumnsMoved:
        raise UserError(
            f"{path} is a Moodle worksheet whose columns were moved. Download it again."
        ) from None
    found = found or [(*each, table) for table in tables if (each := _untitled(_filled(table)))]
    if not found:
        raise UserError(
            f"{path} is not a gradebook exported by Canvas, Moodle, Blackboard or Brightspace, nor a roster: "
            "no column holds ids, email addresses or names. Head such a column id or name."
        )
    found.sort(key=lambda each: (not each[0].lms, -len(each[0].ids + each[0].names)))
    format, header, rows, table = found[0]
    if table.damage:
        raise UserError(f"{path} is damaged: {table.damage}.")
    if not (people := _people(format, header, rows, path)):
        raise UserError(f"{path} lists no students.")
    return Roster(format.lms, people, path, table, format, header, rows)


def _filled(table: Table) -> Rows:
    return {number: row for number, row in enumerate(table.rows, start=1) if "".join(row).strip()}


def _titled(rows: Rows) -> Iterator[Reading]:
    """Yield a reading for each row near the top that could be the header."""
    numbers = list(rows)
    for place, number in enumerate(numbers[:MOST_ROWS_ABOVE_HEADER]):
        titled = [at for at, title in enumerate(rows[number]) if title.strip()]
        start, end = titled[0], titled[-1] + 1
        header, *sample = (_cut(rows[each][:end], start, end) for each in numbers[place:][:SAMPLE_ROWS])
        if format := Header(header, sample).format():
            yield format, header, {each: _cut(rows[each], start, end) for each in numbers[place + 1 :]}


def _untitled(rows: Rows) -> Reading | None:
    """Read the table as a roster with no title that we know, or with no header at all."""
    if not rows:
        return None
    widths = {number: sum(bool(cell.strip()) for cell in row) for number, row in rows.items()}
    usual, end = max(multimode(widths.values())), max(map(len, rows.values()))
    top = next(number for number, width in widths.items() if width >= usual)
    below = {number: _cut(row, 0, end) for number, row in rows.items() if number > top}
    first = _cut(rows[top], 0, end)
    header = Header(first, list(below.values()) or [first])
    format = header.by_values()
    if not format.ids or (end > 1 and not format.names and header.has_small_numbers(format.ids[0])):
        return None
    title, *ids = (row[format.ids[0]] for row in (first, *header.below))
    has_digits = all(re.search(r"[\d@]", each) for each in ids)
    is_a_student = re.search(r"[\d@]", title) or (title.islower() and (end == 1 or not has_digits))
    return (format, ["id"] * end, {top: first} | below) if is_a_student else (format, first, below)


def _cut(row: list[str], start: int, end: int) -> list[str]:
    """Return the cells under the header. Any text beyond stays, so that a row that has slipped is reported."""
    return row[start:] if "".join(row[end:]).strip() else (row + [""] * end)[start:end]


def _people(format: Format, header: Cells, rows: Rows, path: Path) -> tuple[Enrolment, ...]:
    people: dict[str, Enrolment] = {}
    for number, row in rows.items():
        where = f"Row {number} of {path}"
        if len(row) > len(header) > 1:
            raise UserError(
                f"{where} has more cells than the header. "
                "Put quotation marks around a name that holds a comma, or give the extra column a title."
            )
        # A single column of names, as in "Quill, Ada", is saved without quotation marks where lists use semicolons.
        person = _person(format, row if header[1:] else [",".join(row)], number)
        if person is None or row == header:
            continue
        if re.fullmatch(r"\d[.,]\d+E\+\d+", person.id):
            raise UserError(f"{where} has the id {person.id}, rounded by a spreadsheet. Export it again.")
        if earlier := people.get(person.id):
            if earlier.name != person.name or not format.ids or format.ids[:1] == format.names:
                raise UserError(f"{where} repeats {person.id}. Give each student an id of their own.")
            person = replace(earlier, rows=(*earlier.rows, number))
        people[person.id] = person
    return tuple(people.values())


def _person(format: Format, row: Cells, number: int) -> Enrolment | None:
    """Return None for a row that is nobody's, such as a total, or Canvas's maxima and its test student."""
    ids = [_id(row[at]) for at in format.ids]
    name = printable(" ".join(" ".join(row[at] for at in format.names).split()))
    is_summary = squash(next(filter(str.strip, row), "")) in ("total", "average", "mean")
    is_test = format.lms == "canvas" and squash(name) in ("studenttest", "teststudent")
    if is_test or (is_summary and sum(map(bool, ids)) < 2 and name in ("", row[0])):
        return None
    person = Enrolment(next(filter(None, ids), "" if format.lms else name), name, tuple(ids), (number,))
    return participant(person, row, format.worksheet) if format.worksheet else person if person.id else None


def _id(cell: str) -> str:
    """Return the id without the marks that keep its zeros: #0041, '0041, ="0041". And 41.0 is 41."""
    bare = re.sub(r'^="(.*)"$', r"\1", narrow(cell).strip()).lstrip("#'")
    return printable(re.sub(r"^(\d+)[.,]0+$", r"\1", bare)) if squash(bare) else ""
