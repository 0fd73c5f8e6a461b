"""Bringing the assignments' folders up to date with each other, and writing the term's table and pages."""

import csv
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from treebook_grader.batch.changes import Shown
from treebook_grader.batch.records import Place
from treebook_grader.batch.store import Store
from treebook_grader.intake.filenames import safe_names
from treebook_grader.policy.classlist import ClassList
from treebook_grader.policy.lateness import late_notes
from treebook_grader.policy.lists import stored_policy
from treebook_grader.policy.rules import Late
from treebook_grader.policy.term import Record, Term
from treebook_grader.policy.weeks import Weeks
from treebook_grader.reports.pages import templates
from treebook_grader.reports.publish import grades_of, last_shown, publish, remember_shown, shown_of
from treebook_grader.reports.tables import as_text
from treebook_grader.results import RESULTS_FORMAT
from treebook_grader.settings import read_settings
from treebook_grader.wording import counted, number, some

TOTAL_COLUMNS = ("total", "max_total", "percent", "slip_days", "notes", "format")


@dataclass(frozen=True)
class PublishedTerm:
    records: list[Record]
    notes: list[str]


def publish_term(weeks: Mapping[Path, Path | None], out: Path) -> PublishedTerm:
    """`weeks` gives each folder's settings file. A folder's reports are written again if they no longer agree."""
    policies = {
        file: stored_policy(read_settings(file), file.parent if file else Path())
        for file in set(weeks.values())
    }
    term, notes, late, made_up = Term(), [], Late(), False
    # First in all of them, since each one's slip days depend on the others.
    changed = [folder for folder, file in weeks.items() if _set_policy(folder, weeks, policies[file])]
    for folder in weeks:
        with Store(folder).opened() as store:
            index = store.load_index()
            people = ClassList(store, index)
            grades = list(grades_of(Weeks(store, people)))
            term.add(str(folder), people, grades)
            before, now = last_shown(store), shown_of(people.rows, grades)
            if folder in changed or now != before:
                moved = {(each.student, each.lesson) for each in publish(store, index).changes}
                # A score that waited for another week was left out of the upload.
                moved |= _final(now) - _final(before)
                if moved:
                    who = some(sorted({student for student, _ in moved}))
                    notes.append(
                        f"{counted(len(moved), 'score')} moved in {folder}, for {who}. Upload it again."
                    )
        if strays := sorted(set(index.lessons) - set(people.lessons)):
            options = " ".join(f"--lesson {stem}" for stem in index.lessons)
            notes.append(
                f"Few in {folder} handed in {some(strays)}, so it is left out. "
                f"To count it: treebook grade --out {shlex.quote(str(folder))} {options}"
            )
        notes += [*late_notes(grades, people.policy), *people.notes, *store.notices]
        late, made_up = people.policy.late, made_up or index.made_up
    records = term.records()
    with Store(out).opened() as store:
        with store.table(out / "term.csv") as table:
            csv.writer(table).writerows(
                [["student", "name", *term.sheets, *TOTAL_COLUMNS], *map(_row, records)]
            )
        names = safe_names(record.student.id for record in records)
        pages = [out / "students" / f"{names[record.student.id]}.html" for record in records]
        template = templates().get_template("term.html")
        for record, page in zip(records, pages, strict=True):
            store.write(page, template.render(record=record, sheets=term.sheets, late=late, made_up=made_up))
        store.keep_only(pages)
    return PublishedTerm(records, [*notes, *store.notices])


def _final(shown: Sequence[Shown]) -> set[tuple[str, str]]:
    return {(each.student, each.lesson) for each in shown if each.final_score is not None}


def _set_policy(folder: Path, weeks: Mapping[Path, Path | None], policy: dict[str, Any]) -> bool:
    """Also records which folders make up the term. Returns whether the policy is new to this one."""
    with Store(folder).opened() as store:
        earlier, file = store.load_index(), weeks[folder]
        remember_shown(store, earlier)
        index = replace(
            earlier,
            settings=earlier.settings | policy,
            term=tuple(Place.of(each, folder) for each in weeks if each != folder),
            had_settings_file=file is not None,
            settings_file=Place.of(file, folder) if file else None,
        )
        if index != earlier:
            store.save_index(index)
    return index.settings != earlier.settings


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
