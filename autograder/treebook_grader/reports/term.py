"""Bringing the assignments' folders up to date with each other, and writing the term's table and pages."""

import os
import shlex
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path
from urllib.parse import quote

from treebook_grader.people.ids import safe_names
from treebook_grader.policy.keeping import with_policy
from treebook_grader.policy.term import Term, Transcript
from treebook_grader.reports.pages import render
from treebook_grader.reports.publish import Reports, publish, remember_shown
from treebook_grader.reports.tables import as_text
from treebook_grader.results import RESULTS_FORMAT
from treebook_grader.settings import read_settings
from treebook_grader.store.folder import Store
from treebook_grader.store.outputs import Outputs
from treebook_grader.store.record import MovablePath
from treebook_grader.wording import counted, number, some

TOTAL_COLUMNS = ("total", "max_total", "percent", "slip_days", "notes", "format")


def publish_term(weeks: Mapping[Path, Path | None], out: Path) -> tuple[list[Transcript], list[str]]:
    """Write each week's reports and then the term's. `weeks` gives each folder's settings file. Also returns notes."""
    term, notes, made_up = Term(), [], False
    # First the policy in all of them, since each one's slip days depend on the others.
    for folder, file in weeks.items():
        with Store(folder).opened() as store:
            remember_shown(store, record := store.load())
            record = record.with_settings_file(file, folder)
            record, kept = with_policy(record, read_settings(file), file)
            others = tuple(MovablePath.of(each, folder) for each in weeks if each != folder)
            store.save(record.with_setup(term=others))
        notes += [f"{folder}: {note}" for note in kept]
        late, made_up = record.setup.policy.late, made_up or record.setup.made_up
    for folder in weeks:
        with Store(folder).opened() as store:
            published = publish(store, store.load())
        term.add(str(folder), published.class_list, published.grades)
        notes += _notes_on(folder, published)

    transcripts, common = term.transcripts(), {"sheets": term.sheets, "made_up": made_up}
    names = safe_names(each.student.id for each in transcripts)
    pages = {each: f"students/{names[each.student.id]}.html" for each in transcripts}
    with Store(out).opened() as store:
        outputs = Outputs(store)
        header = ["student", "name", *term.sheets, *TOTAL_COLUMNS]
        outputs.write_table("term.csv", [header, *map(_row, transcripts)])
        for transcript, page in pages.items():
            outputs.write(page, render("term.html", transcript=transcript, late=late, **common))
        rows = [(transcript, quote(page)) for transcript, page in pages.items()]
        reports = {str(folder): _link(folder / "report.html", out) for folder in weeks}
        index = render("term_index.html", rows=rows, reports=reports, notes=notes, **common)
        outputs.write("index.html", index)
        outputs.remove_stale()
        outputs.finish()
    return transcripts, [*notes, *outputs.notices]


def _notes_on(folder: Path, published: Reports) -> Iterator[str]:
    if moved := published.changes.to_upload:
        who = some(sorted(dict(moved)))
        yield f"{counted(len(moved), 'score')} moved in {folder}, for {who}. Upload it again."
    lessons = published.class_list.record.setup.lessons
    if strays := sorted(set(lessons) - set(published.class_list.lessons)):
        options = " ".join(f"--lesson {stem}" for stem in lessons)
        yield (
            f"Few in {folder} handed in {some(strays)}, so it is left out. "
            f"To count it: treebook grade --out {shlex.quote(str(folder))} {options}"
        )
    yield from chain(*published.notes.values())


def _link(page: Path, out: Path) -> str:
    page, out = page.resolve(), out.resolve()
    return quote(Path(os.path.relpath(page, out)).as_posix()) if page.drive == out.drive else page.as_uri()


def _row(each: Transcript) -> list[str]:
    scores = [*(one.score for one in each.lessons.values()), each.total, each.out_of, each.percent]
    who = as_text(each.student.id), as_text(each.student.name)
    return [*who, *map(number, scores), str(each.slip_days), as_text(each.notes), str(RESULTS_FORMAT)]
