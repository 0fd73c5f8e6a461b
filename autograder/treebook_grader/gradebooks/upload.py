"""Fill final scores into the instructor's exported gradebook, and write what its importer needs of that."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Final

from treebook_grader.errors import UserError
from treebook_grader.gradebooks.formats import NUMBER, Column
from treebook_grader.gradebooks.roster import Roster, number
from treebook_grader.people.enrolment import Enrolment
from treebook_grader.people.ids import WORD, squash
from treebook_grader.people.index import People, Person
from treebook_grader.results import Grade
from treebook_grader.wording import first_few

# For each person, by lesson.
Grades = Mapping[Person, Mapping[str, Grade]]

# The words of a column's title that say nothing of its subject.
FILLER = re.compile(r"(?:hw|homework|lesson|lab|assignment|notebook|treebook|week|ps|ipynb)?\d*")
# What a system writes itself, besides commas. Any other delimiter is a spreadsheet's, and may not be taken.
OWN_DELIMITERS = {"canvas": ";", "blackboard": "\t"}
END_OF_LINE = "End-of-Line Indicator"
# Importers match these exactly, so the upload spells them so again. Canvas also insists on this order.
EXACT_TITLES = {
    "canvas": (
        *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
        *("Integration ID", "Root Account", "Section"),
    ),
    "moodle": ("Identifier", "Grade", "Last modified (grade)"),
    "blackboard": ("Last Name", "First Name", "Username"),
    "brightspace": ("OrgDefinedId", "Username", END_OF_LINE),
}
MOODLE_ORDER = (
    "In Moodle, upload the grading worksheet first and feedback-moodle.zip second. "
    "Feedback counts as a newer grade, and Moodle skips the grades of a worksheet that is older.",
    "Before any later upload, download the worksheet again and grade with it as --roster, for the same reason.",
)


def filled_gradebook(
    people: People, roster: Roster, grades: Sequence[Grade], columns: Mapping[str, str]
) -> tuple[dict[str, bytes], list[str]]:
    """Return the file for the roster's importer by its name, and notes on who was left out and what to confirm.

    An unclear gradebook gives a note and no file, and holds up nothing else.
    """
    everyone: dict[Person, dict[str, Grade]] = {people.of(each.student): {} for each in grades}
    for grade in grades:
        if grade.result.status != "missing":
            everyone[people.of(grade.student)][grade.result.lesson] = grade
    listed = {person: own for person, own in everyone.items() if own and person.is_listed}
    if not listed:
        return {}, [f"No upload file was written. No submission matches anyone in {roster.path.name}."]
    notes = [f"Matched {one.id} to {one.enrolments[0]} by name alone." for one in listed if one.is_by_name]
    notes += [f"Left out {one}. {one.problem}" for one in everyone if not one.is_listed]
    if not roster.lms:
        return {}, notes
    try:
        sheet = FilledGradebook(roster, listed, columns)
    except UserError as error:
        return {}, [f"No upload file was written. {error}", *notes]
    file = sheet.as_file()
    if absent := [str(person) for person, own in everyone.items() if not own]:
        sheet.notes.append(f"Left out {first_few(absent, 12, '; ')}. Nothing was handed in.")
    return file, notes + sheet.notes


class FilledGradebook:
    """An export with the final scores. `chosen` is the instructor's word on columns, under [columns]."""

    def __init__(self, roster: Roster, grades: Grades, chosen: Mapping[str, str]) -> None:
        self.roster, self.is_moodle, self.notes = roster, roster.lms == "moodle", list[str]()
        # By row number and column index.
        self.scores: dict[tuple[int, int], float] = {}
        handed_in = {lesson for own in grades.values() for lesson in own if lesson}
        self.columns = _columns_of(handed_in, roster, chosen)
        for column in dict.fromkeys(self.columns.values()):
            lessons = sorted(lesson for lesson, each in self.columns.items() if each == column)
            # A zipped course folder brings earlier lessons again, whose marks may since have been adjusted.
            self._fill(column, lessons, grades, may_replace=lessons[0] in chosen or len(handed_in) == 1)
        if unplaced := ", ".join(sorted(handed_in - self.columns.keys())):
            self.notes.append(f"Left out {unplaced}: no column is known for it. Name one under [columns].")

    def _fill(self, column: Column, lessons: Sequence[str], grades: Grades, may_replace: bool) -> None:
        maximum, left_out = self._maximum(column), defaultdict(list)
        for owner, own in grades.items():
            why = next(filter(None, (_why_not_final(own.get(each), "" in own) for each in lessons)), "")
            if not why and owner.is_unconfirmed:
                why = "Only the name matches. To confirm, name the file or folder by that id and grade again."
            parts = [own[lesson] for lesson in lessons if lesson in own]
            score = sum(each.final_score or 0 for each in parts)
            out_of = sum(each.final_max_score for each in parts)
            score = round(score * (maximum / out_of) if maximum and out_of else score, 2)
            for person in owner.enrolments:
                if cause := why or self._why_protected(person, column):
                    left_out[cause].append(str(person))
                else:
                    self._put(person, column, score, maximum, may_replace)
        # Moodle's worksheet has one column for points, which is just called "Grade".
        where = "" if self.is_moodle else f" in {column.title}"
        self.notes += [f"Left out {first_few(who, 12, '; ')}{where}. {why}" for why, who in left_out.items()]

    def _maximum(self, column: Column) -> float | None:
        if not column.maximum:
            self.notes.append(f"The gradebook gives no maximum for {column.title}, so it is not scaled.")
            return None
        # Moodle marks no thousands, and may show three decimals.
        is_plain = self.is_moodle and NUMBER.fullmatch(column.maximum)
        maximum = float(column.maximum.replace(",", ".")) if is_plain else number(column.maximum)
        if not maximum or maximum < 0:
            raise UserError(
                f"Cannot scale to {column.maximum!r}, the maximum of {column.title} in {self.roster.path}. "
                "It must be above 0, with no mark between thousands."
            )
        return maximum

    def _why_protected(self, person: Enrolment, column: Column) -> str:
        old = self.roster.rows[person.rows[0]][column.index]
        if squash(old) in ("ex", "na", "exempt", "excused"):
            return "The gradebook has them as excused or not assigned."
        if self.roster.lms == "canvas" and any(map(str.isalpha, old)):
            return "The gradebook has a grade for them that is not in points."
        return "The grade is locked." if person.is_locked else ""

    def _put(
        self, person: Enrolment, column: Column, score: float, most: float | None, may_replace: bool
    ) -> None:
        old, who = self.roster.rows[person.rows[0]][column.index].strip(), f"{person} in {column.title}"
        if most and score > most and self.is_moodle:  # It would skip the row unannounced.
            self.notes.append(f"Lowered {score:g} to the maximum for {who}, since Moodle takes no more.")
            score = most
        if number(old) not in (None, score):
            if not may_replace:
                self.notes.append(f"Kept {old} for {who}. To put {score:g} there, name it under [columns].")
                return
            self.notes.append(f"Replaced {old} with {score:g} for {who}.")
        self.scores |= {(row, column.index): score for row in person.rows}

    def as_file(self) -> dict[str, bytes]:
        """Return the upload by its name. It has few cells, as an importer writes each over any newer entry."""
        roster, lms, format = self.roster, self.roster.lms, self.roster.format
        delimiter = roster.table.delimiter if roster.table.delimiter == OWN_DELIMITERS.get(lms) else ","
        rows, mark = {number: list(row) for number, row in roster.rows.items()}, self._decimal_mark(delimiter)
        for (row, at), score in self.scores.items():
            rows[row][at] = f"{score:.2f}".replace(".", mark)
        # Moodle skips a grade that is blank or out of date, so its rows can all stay.
        kept = {row for row, _ in self.scores}.union(*(each.rows for each in roster.people if self.is_moodle))
        body = [row for at, row in rows.items() if at in kept or "pointspossible" in map(squash, row)]
        # Students choose these cells, and no importer reads them.
        for row, at in product(body, {*format.names, *(format.ids[1:] if self.is_moodle else ())}):
            row[at] = re.sub(r"^(?=\s*[=+@-].)", "'", row[at])
        titles = self._titles()
        suffix, encoding = ".csv", "utf-8-sig" if roster.table.has_byte_order_mark else "utf-8"
        if delimiter == "\t":
            suffix, encoding = ".xls", "utf-16"
        quoting: Final = csv.QUOTE_ALL if lms == "blackboard" else csv.QUOTE_MINIMAL
        writer = csv.writer(text := io.StringIO(), delimiter=delimiter, quoting=quoting)
        writer.writerows([titles.values(), *([row[at] for at in titles] for row in body)])
        return {f"upload-{lms}{suffix}": text.getvalue().encode(encoding)}

    def _titles(self) -> dict[int, str]:
        """Return the upload's titles in their order, by the export's column."""
        roster, exact = self.roster, EXACT_TITLES[self.roster.lms]
        titles = {at: roster.header[at] for at in roster.format.repeated}
        titles |= {column.index: column.heading for column in self.columns.values()}
        spelt = {squash(title): title for title in exact}
        titles = {at: spelt.get(squash(titles[at]), titles[at]) for at in sorted(titles)}
        places = {title: place for place, title in enumerate(exact) if roster.lms == "canvas"}
        places[END_OF_LINE] = len(exact) + 1
        return dict(sorted(titles.items(), key=lambda each: places.get(each[1], len(exact))))

    def _decimal_mark(self, delimiter: str) -> str:
        """Return a comma if the site wrote such, as a translated one does, and not a spreadsheet."""
        roster = self.roster
        cells = [row[column.index] for column in roster.format.columns for row in roster.rows.values()]
        cells += [column.maximum for column in roster.format.columns]
        if not any(re.fullmatch(r"\s*\d+,\d+\s*", cell) for cell in cells):
            return "."
        is_translated = self.is_moodle and "grade" not in map(squash, roster.header)
        if is_translated or delimiter == roster.table.delimiter:
            return ","
        self.notes.append(
            "The gradebook's decimal commas may be a spreadsheet's. Check the import's preview."
        )
        return "."


def _columns_of(handed_in: set[str], roster: Roster, chosen: Mapping[str, str]) -> dict[str, Column]:
    """Return a column for each lesson that has one. A doubt is never settled by a guess."""
    columns = roster.format.columns
    if not columns:
        raise UserError(f"{roster.path} has no column that takes points. Export it with the assignment's.")
    # The settings cover the whole course, and this export need not.
    due = {chosen[lesson] for lesson in handed_in if lesson in chosen}
    placed = {lesson: _titled(title, roster) for lesson, title in chosen.items() if title in due}
    for lesson in sorted(handed_in - chosen.keys()):
        named = [each for each in columns if _subject(each.title) == _subject(lesson)]
        if len(named) == 1 and named[0] not in placed.values():
            placed[lesson] = named[0]
    if not placed and len(handed_in) == len(columns) == 1:
        placed[min(handed_in)] = columns[0]
    if handed_in and not placed:
        raise UserError(
            f"Cannot tell which column of {roster.path.name} is for {' or '.join(sorted(handed_in))}. "
            f"Name it under [columns] in treebook.toml. {_offer(roster)}"
        )
    return placed


def _subject(title: str) -> str:
    """Return what is the same in "HW 3: Nearest neighbours" and 03_nearest_neighbours."""
    return "".join(word for word in WORD.findall(title.casefold()) if not FILLER.fullmatch(word))


def _titled(title: str, roster: Roster) -> Column:
    titles = {each: (each.title, roster.header[each.index]) for each in roster.format.columns}
    for spell in (str.strip, squash):
        found = [each for each in titles if spell(title) in map(spell, titles[each])]
        # A worksheet is for one assignment, and does not give its title.
        if len(found) == 1 or roster.lms == "moodle":
            return next(iter(found or titles))
    problem = "several columns" if found else "no column for points"
    raise UserError(f"{roster.path} has {problem} called {title!r}, as [columns] asks. {_offer(roster)}")


def _offer(roster: Roster) -> str:
    titles = [repr(roster.header[column.index]) for column in roster.format.columns]
    return f"Its columns for points are {first_few(titles, 12)}."


def _why_not_final(grade: Grade | None, has_unknown: bool) -> str:
    """Say why a lesson has no final score, if so. `has_unknown` is for a file of no recognised lesson."""
    if grade is None:
        return "The submission needs review." if has_unknown else "The lesson was not handed in."
    if grade.final_score is not None:
        return ""
    if grade.score is None:
        return "They are excused." if grade.result.status == "excused" else "The submission needs review."
    if grade.marks.to_confirm:
        return " ".join(dict.fromkeys(grade.marks.why_held.values())) or "A mark is held."
    if grade.earned is None:
        return "The written answer awaits its mark."
    return "How late the work was is not known yet."
