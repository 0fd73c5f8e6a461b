"""Read a CSV file or a workbook as rows of text, in each way that it may be meant."""

import codecs
import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from treebook_grader.errors import UserError
from treebook_grader.intake.entries import MEGABYTE, decode

Row = Sequence[str]

LARGEST_MB, LARGEST_UNPACKED_MB = 50, 200
NARROW = {0xFEE0 + code: code for code in range(ord("!"), ord("~") + 1)}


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


def narrow(text: str) -> str:
    """Turn the full-width signs of East Asian keyboards into ASCII, one for one."""
    return text.translate(NARROW)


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
