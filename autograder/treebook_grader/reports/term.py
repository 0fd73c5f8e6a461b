"""Bringing the assignments' folders up to date with each other, and writing the term's table and pages."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from treebook_grader.batch.records import Place
from treebook_grader.batch.store import Store
from treebook_grader.intake.filenames import safe_names
from treebook_grader.policy.classlist import ClassList
from treebook_grader.policy.lateness import late_notes
from treebook_grader.policy.term import Record, Term
from treebook_grader.policy.weeks import Weeks
from treebook_grader.reports.pages import number, templates
from treebook_grader.reports.publish import grades_of, last_shown, publish, remember_shown, shown_of
from treebook_grader.reports.tables import as_text
from treebook_grader.results import RESULTS_FORMAT
from treebook_grader.settings import Settings
from treebook_grader.wording import counted, some


@dataclass(frozen=True)
class PublishedTerm:
    records: list[Record]
    notes: list[str]


def publish_term(folders: Sequence[Path], out: Path, policy: dict[str, Any]) -> PublishedTerm:
    """`policy` replaces that of each folder, whose reports are written again if they no longer agree."""
    term, notes, made_up = Term(), [], False
    for folder in folders:
        with Store(folder).opened() as store:
            earlier = store.load_index()
            remember_shown(store, earlier)
            others = tuple(Place.of(each, folder) for each in folders if each != folder)
            index = replace(earlier, settings=earlier.settings | policy, term=others)
            settings = Settings.model_validate(index.settings)
            people = ClassList(store, index, settings)
            grades = list(grades_of(Weeks(store, people)))
            term.add(str(folder), people, grades)
            if index != earlier:
                store.save_index(index)
            is_current = (
                shown_of(people.rows, grades) == last_shown(store) and (folder / "grades.csv").exists()
            )
            is_current &= settings == Settings.model_validate(earlier.settings)
            if not is_current and (moved := publish(store, index).changes):
                who = some(dict.fromkeys(change.student for change in moved))
                notes.append(f"{counted(len(moved), 'score')} moved in {folder}, for {who}. Upload it again.")
            notes += [*late_notes(grades, settings), *people.notes, *store.notices]
            made_up |= index.made_up
    records = term.records()
    with Store(out).opened() as store:
        with store.table(out / "term.csv") as file:
            header = [
                "student",
                "name",
                *term.sheets,
                "total",
                "max_total",
                "percent",
                "slip_days",
                "notes",
                "format",
            ]
            csv.writer(file).writerows([header, *map(_row, records)])
        names = safe_names(record.student.id for record in records)
        pages = [out / "students" / f"{names[record.student.id]}.html" for record in records]
        template = templates().get_template("term.html")
        for record, page in zip(records, pages, strict=True):
            store.write(
                page, template.render(record=record, sheets=term.sheets, late=settings.late, made_up=made_up)
            )
        store.keep_only(pages)
    return PublishedTerm(records, [*notes, *store.notices])


def _row(record: Record) -> list[str]:
    notes = [
        f"{stem}: {each.why or each.state}." for stem, each in record.lessons.items() if each.state != "final"
    ]
    return [
        as_text(record.student.id),
        as_text(record.student.name),
        *(number(each.score) for each in record.lessons.values()),
        *map(number, (record.total, record.out_of, record.percent, record.slip_days)),
        as_text(" ".join(["Not matched to the roster by an id."] * record.is_unmatched + notes)),
        str(RESULTS_FORMAT),
    ]
