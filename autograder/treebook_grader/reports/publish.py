"""Writing every report of an output folder from its stored results, hand marks and roster."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from treebook_grader.batch.changes import Change
from treebook_grader.batch.store import Entry, Index, Store
from treebook_grader.copying.comparison import Comparison
from treebook_grader.errors import UserError
from treebook_grader.gradebooks.feedback_zip import write_feedback_zip
from treebook_grader.gradebooks.matching import Matching, match
from treebook_grader.gradebooks.roster import read_roster
from treebook_grader.gradebooks.upload import write_upload
from treebook_grader.intake.filenames import safe_names
from treebook_grader.marking.marks import read_marks
from treebook_grader.reports.pages import feedback_page, report_page
from treebook_grader.reports.similar import similar_page, similar_rows
from treebook_grader.reports.summary import ClassSummary
from treebook_grader.reports.tables import EXERCISE_COLUMNS, GRADE_COLUMNS, exercise_rows, grade_row
from treebook_grader.results import Grade, LessonResult, Receipt, Student
from treebook_grader.settings import Settings


@dataclass(frozen=True)
class Published:
    # Without the exercises' text, which is on the feedback pages.
    grades: list[Grade]
    summary: ClassSummary
    uploads: list[Path]
    notes: list[str]


def publish(store: Store, index: Index, changes: Sequence[Change] = ()) -> Published:
    settings = Settings.model_validate(index.settings)
    entries, matching = list(index.entries), None
    if index.roster:
        students = {entry.receipt.student.id: entry.receipt.student for entry in entries}
        matching = match(read_roster(store.results / "roster" / index.roster), list(students.values()))
        entries = [replace(entry, receipt=matching.complete(entry.receipt)) for entry in entries]
        entries += _missing(tuple(entries), matching, index)
    entries.sort(key=lambda entry: (entry.receipt.student.id, entry.lesson))
    folders = safe_names(entry.receipt.student.id for entry in entries)

    def page(grade: Grade) -> Path:
        name = f"{grade.result.lesson or 'unrecognised'}.html"
        return store.folder / "feedback" / folders[grade.receipt.student.id] / name

    summary, comparison, grades = ClassSummary(index.sheets), Comparison(), []
    with (
        store.writing(store.folder / "grades.csv") as one,
        store.writing(store.folder / "exercises.csv") as other,
    ):
        grade_table, exercise_table = csv.writer(one), csv.writer(other)
        grade_table.writerow(GRADE_COLUMNS)
        exercise_table.writerow(EXERCISE_COLUMNS)
        for grade in full_grades(store, entries, index):
            link = ""
            if grade.result.status != "missing":
                store.write(
                    page(grade), feedback_page(grade, index.sheets.get(grade.result.lesson), index.made_up)
                )
                link = quote(page(grade).relative_to(store.folder).as_posix())
            grade_table.writerow(grade_row(grade))
            exercise_table.writerows(exercise_rows(grade))
            summary.add(grade, link)
            comparison.add(grade)
            grades.append(_without_text(grade))

    drafts = store.scratch / "upload"
    drafts.mkdir(exist_ok=True)
    notes = _write_upload(matching, grades, drafts, settings) if matching else []
    write_feedback_zip(grades, page, drafts)
    uploads = [store.folder / "upload" / draft.name for draft in sorted(drafts.iterdir())]
    for upload in uploads:
        store.place(drafts / upload.name, upload)
    pages = [page(grade) for grade in grades if grade.result.status != "missing"]
    store.keep_only([*pages, *uploads])

    pairs = comparison.pairs()
    with store.writing(store.folder / "similar.csv") as table:
        csv.writer(table).writerows(similar_rows(pairs))
    store.write(store.folder / "similar.html", similar_page(pairs, index.made_up))
    store.write(store.folder / "report.html", report_page(summary, notes, changes, pairs, index.made_up))
    return Published(grades, summary, uploads, notes)


def full_grades(store: Store, entries: Sequence[Entry], index: Index) -> Iterator[Grade]:
    marks = read_marks(store, index)
    for entry in entries:
        yield marks.grade(entry, store.result_of(entry))


def _write_upload(matching: Matching, grades: list[Grade], folder: Path, settings: Settings) -> list[str]:
    """Returns what the instructor should know. An unclear gradebook does not hold up the other reports."""
    if not matching.people:
        return [f"No upload file was written. No submission matches anyone in {matching.roster.path.name}."]
    try:
        return write_upload(matching.roster, matching, grades, folder, settings.columns).notes
    except UserError as error:
        return [f"No upload file was written. {error}", *matching.notes]


def _missing(entries: Sequence[Entry], matching: Matching, index: Index) -> Iterator[Entry]:
    """The lessons that are due are those that anyone in this batch handed in."""
    due = sorted(
        {entry.lesson for entry in entries if entry.lesson in (index.settings.get("lessons") or index.sheets)}
    )
    handed_in = {(entry.receipt.student.id, entry.lesson) for entry in entries}
    strangers = {student.id for student, _ in matching.unmatched}
    known: dict[str, Student] = {entry.receipt.student.id: entry.receipt.student for entry in entries}
    for student in [*matching.missing, *(each for each in known.values() if each.id not in strangers)]:
        # A file that could not be recognised may well be the lesson in question.
        for stem in due if (student.id, "") not in handed_in else ():
            if (student.id, stem) not in handed_in:
                result = LessonResult(stem, "missing", index.sheets[stem].max_score)
                yield Entry(Receipt(student), stem, result=result)


def _without_text(grade: Grade) -> Grade:
    result = grade.result
    exercises = tuple(
        replace(each, observation="", advice="", code="", checks=()) for each in result.exercises
    )
    written = result.written and replace(result.written, text=result.written.text[:1])
    return replace(
        grade, result=replace(result, exercises=exercises, problems=(), written=written, traces=None)
    )
