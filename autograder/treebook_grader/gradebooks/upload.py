"""Fill final scores into a copy of the instructor's exported gradebook."""

import csv
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from treebook_grader.errors import UserError
from treebook_grader.gradebooks.columns import Target, targets
from treebook_grader.gradebooks.files import replacing
from treebook_grader.gradebooks.formats import EXACT_TITLES, squash
from treebook_grader.gradebooks.matching import Matching
from treebook_grader.gradebooks.roster import Roster
from treebook_grader.gradebooks.tables import number
from treebook_grader.results import Grade

# What each system writes itself. Any other delimiter is a spreadsheet's, and its importer may not take it.
OWN_DELIMITERS = {"canvas": (",", ";"), "moodle": (",",), "blackboard": (",", "\t"), "brightspace": (",",)}
NOT_TO_BE_GRADED = ("ex", "na", "exempt", "excused")
NO = ("no", "nein", "non", "nee", "nao")
DECIMAL_COMMA = re.compile(r"\s*\d+,\d\d?\s*")


@dataclass(frozen=True)
class Upload:
    """`path` is None for a plain roster. `notes` say who was left out and why, and what to confirm."""

    path: Path | None
    notes: list[str]


def write_upload(
    roster: Roster, matching: Matching, grades: Sequence[Grade], folder: Path, columns: Mapping[str, str]
) -> Upload:
    notes = matching.notes + [f"Left out {student.id}. {why}" for student, why in matching.unmatched]
    if not roster.lms:
        return Upload(None, notes)
    delimiter = roster.table.delimiter if roster.table.delimiter in OWN_DELIMITERS[roster.lms] else ","
    path = folder / f"upload-{roster.lms}{'.xls' if delimiter == chr(9) else '.csv'}"
    if path.resolve() == roster.path.resolve():
        raise UserError(
            f"{roster.path} is the file that would be written. Give the gradebook as it was exported."
        )
    handed_in = [grade for grade in grades if grade.result.status != "missing"]
    counts = Counter(grade.result.lesson for grade in handed_in if grade.result.lesson)
    chosen = targets(roster, counts, columns)
    has_commas = any(
        DECIMAL_COMMA.fullmatch(cell)
        for column in roster.format.columns
        for cell in (column.maximum, *(row[column.index] for row in roster.table.rows))
    )
    is_own = delimiter == roster.table.delimiter
    sheet = Sheet(
        roster, [list(row) for row in roster.table.rows], "," if has_commas and is_own else ".", notes
    )
    for target in chosen:
        sheet.fill(target, matching, handed_in)
    unplaced = sorted(counts.keys() - {lesson for target in chosen for lesson in target.lessons})
    notes += [
        f"Left out {lesson}: no column is known to be for it. Name one under [columns]."
        for lesson in unplaced
    ]
    notes += [f"Left out {student.id}. Nothing was handed in." for student in matching.missing]
    if has_commas and not is_own:
        notes.append(
            "The gradebook has decimal commas, perhaps from a spreadsheet. Check the import's preview."
        )
    sheet.write(path, delimiter)
    return Upload(path, notes)


@dataclass
class Sheet:
    roster: Roster
    rows: list[list[str]]
    decimal_mark: str
    notes: list[str]

    def fill(self, target: Target, matching: Matching, grades: Sequence[Grade]) -> None:
        maximum = self._maximum(target)
        by_key = {(grade.receipt.student.id, grade.result.lesson): grade for grade in grades}
        for student_id, people in matching.people.items():
            parts = [by_key.get((student_id, lesson)) for lesson in target.lessons]
            if why := _not_final(parts, unknown=by_key.get((student_id, ""))):
                self.notes.append(f"Left out {student_id} in {target.column.title}. {why}")
                continue
            score = sum(grade.final_score or 0 for grade in parts if grade)
            out_of = sum(grade.final_max_score for grade in parts if grade)
            if maximum and out_of:
                score *= maximum / out_of
            for person in people:
                for row in person.rows:
                    if remark := self._put(self.rows[row], target, score, maximum):
                        self.notes.append(remark.format(who=f"{person} in {target.column.title}"))

    def _maximum(self, target: Target) -> float | None:
        column = target.column
        if not column.maximum:
            self.notes.append(
                f"The gradebook gives no maximum for {column.title}, so its scores are not scaled."
            )
            return None
        maximum = number(column.maximum)
        if not maximum or maximum < 0:
            raise UserError(
                f"Cannot scale to {column.maximum!r}, the maximum of {column.title} in {self.roster.path}. "
                "It must be above 0, with no mark between thousands."
            )
        return maximum

    def _put(self, row: list[str], target: Target, score: float, maximum: float | None) -> str:
        """Set the cell, unless the gradebook says not to. Returns what the instructor should know."""
        index, changeable = target.column.index, self.roster.format.changeable
        old, score = row[index].strip(), round(score, 2)
        if squash(old) in NOT_TO_BE_GRADED:
            return "Left out {who}. The gradebook has them as excused or not assigned."
        if changeable is not None and squash(row[changeable]) in NO:
            return "Left out {who}. The grade is locked."
        remark = ""
        if maximum and score > maximum and self.roster.lms == "moodle":  # It would skip the row unannounced.
            remark, score = (
                f"Lowered {score:g} to the maximum for {{who}}, since Moodle takes no more.",
                maximum,
            )
        if number(old) == score:
            return remark
        if number(old) is not None:
            if not target.may_replace:
                return (
                    f"Kept {old} for {{who}}. To replace it with {score:g}, name the column under [columns]."
                )
            remark = f"Replaced {old} with {score:g} for {{who}}. {remark}".strip()
        row[index] = f"{score:.2f}".replace(".", self.decimal_mark)
        return remark

    def write(self, path: Path, delimiter: str) -> None:
        lms, header = self.roster.lms, self.rows[0]
        exact = {squash(title): title for title in EXACT_TITLES[lms]}
        self.rows[0] = [exact.get(squash(title), title) for title in header]
        # Students write these cells, and no importer reads them.
        essays = [at for at, title in enumerate(header) if squash(title) == "onlinetext"]
        for row in self.rows[1:]:
            for at in (*self.roster.format.names, *essays):
                if re.match(r"\s*[=+@-].", row[at]):
                    row[at] = f"'{row[at]}"
        encoding = (
            "utf-16"
            if delimiter == "\t"
            else "utf-8-sig"
            if self.roster.table.has_byte_order_mark
            else "utf-8"
        )
        quoting = csv.QUOTE_ALL if lms == "blackboard" else csv.QUOTE_MINIMAL
        with replacing(path) as draft, draft.open("w", encoding=encoding, newline="") as stream:
            csv.writer(stream, delimiter=delimiter, quoting=quoting).writerows(self.rows)  # type: ignore[arg-type]


def _not_final(parts: Sequence[Grade | None], unknown: Grade | None) -> str:
    """`unknown` is a file of the student's in which no lesson was recognised."""
    for grade in parts:
        if grade is None and unknown is None:
            return "The lesson was not handed in."
        if grade is None or grade.result.status != "graded":
            return "The submission needs review."
        if grade.marks.to_confirm:
            return "An answer has changed since it was marked."
        if grade.final_score is None:
            return "The written answer awaits its mark."
    return ""
