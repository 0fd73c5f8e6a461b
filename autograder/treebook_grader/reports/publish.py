"""Writing every report of an output folder from its record and hand marks."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from functools import partial
from itertools import chain, zip_longest
from urllib.parse import quote

from treebook_grader.batch.fingerprints import installation
from treebook_grader.digests import digest_of
from treebook_grader.marking.marks import owner_of, read_marks
from treebook_grader.people.ids import safe_names
from treebook_grader.policy.classlist import Row
from treebook_grader.policy.grades import UnmarkedGrades
from treebook_grader.reports.changes import Changes, ReportedRow
from treebook_grader.reports.pages import feedback_page, render
from treebook_grader.reports.summary import ClassSummary
from treebook_grader.reports.tables import exercise_table, grade_table
from treebook_grader.results import Grade
from treebook_grader.store.folder import Store
from treebook_grader.store.outputs import Outputs
from treebook_grader.store.record import HandIn, Record


class Reports:
    """The grades that an opened folder's record and hand marks come to, and the files that show them."""

    # `write` sets these. `notes` are under their headings, and `later_folders` have slip days that may have changed.
    changes: Changes
    similar_pairs: int
    notes: dict[str, list[str]]
    upload_notes: list[str]
    later_folders: list[str]

    def __init__(self, store: Store, record: Record) -> None:
        self._store, self._record, self._made_up = store, record, record.setup.made_up
        self._unmarked, self.outputs = UnmarkedGrades(store, record), Outputs(store)
        self.class_list = class_list = self._unmarked.class_list
        self._owners = {row.key: owner_of(row, class_list) for row in class_list.rows if row.choice}
        self._marks = read_marks(store, self._owners.values(), record.sheets, record.setup.course)
        # Each row's grade without its pictures, and the name of its page, once that is written.
        self.grades, self._pages = list[Grade](), dict[tuple[str, str], str]()

    def grade(self, row: Row, whole: bool = False) -> Grade:
        """Return a row's grade. Only its own page needs the `whole` result."""
        grade = self._unmarked.of(row, whole)
        return self._marks.apply(grade, self._owners[row.key]) if row.choice else grade

    def draft_feedback(self, hand_ins: Iterable[HandIn]) -> None:
        """Render each page as its result comes in, while the workers go on. `write` takes those that still hold."""
        rows = defaultdict(list)
        for row in self.class_list.rows:
            rows[row.work and row.work.result_key].append(row)
        for row in (row for each in hand_ins for row in rows[each.result_key]):
            (self._store.scratch / self._page_digest(row, self.grade(row))).write_bytes(self._feedback(row))

    def write(self, on_settings: Sequence[str]) -> None:
        """Write the pages, tables and upload files whose facts have changed."""
        outputs, penalties, facts = self.outputs, self._unmarked.penalties, self._write_feedback()
        outputs.step("tables", facts, self._write_tables)
        self.similar_pairs = outputs.step("similar", facts, self._write_similar)
        self.upload_notes = outputs.step("upload", facts, self._write_uploads)
        outputs.remove_stale()
        on_policy = [*on_settings, *penalties.notes_on(self.grades), *self._unmarked.notes]
        self.notes = {
            "Marks with no owner": self._marks.notes,
            "Deadlines, partners and excuses": on_policy,
            "Files set aside": outputs.notices,
        }
        shown = list(map(partial(ReportedRow.of, self._record), self.class_list.rows, self.grades))
        self.changes = Changes(self._store.recall("shown", list[ReportedRow]) or [], shown)
        outputs.step("report", (facts, self.notes), self._write_report)
        outputs.finish()
        self._store.remember("shown", shown)
        is_felt_later = self.class_list.policy.late.slip_days and self.changes.has_new_delays
        self.later_folders = penalties.later_folders() if is_felt_later else []

    def _feedback(self, row: Row) -> bytes:
        grade = self.grade(row, whole=True)
        sheet = self._record.sheets.get(grade.result.lesson)
        return feedback_page(grade, sheet, self._made_up).encode(errors="replace")

    def _page_digest(self, row: Row, grade: Grade) -> str:
        """Return a digest of a grade without its flags, which depend on the class and which students do not see.

        A stamp stands for all of the result that is still as it was stored.
        """
        shown: dict[str, object] = {each.name: getattr(grade, each.name) for each in fields(grade)}
        if row.work and (stored := self.class_list.stored_result(row.work)):
            pairs = zip_longest(grade.result.exercises, stored.exercises)
            exercises = [now and _differences(now, then) | {"flags": ()} for now, then in pairs]
            stamp = self._store.stamp_of(self._record.gradings[row.work.result_key])
            shown["result"] = stamp, _differences(grade.result, stored) | {"exercises": exercises}
        return digest_of(shown)

    def _write_feedback(self) -> str:
        """Write the pages one by one, so that a huge class fits in memory. Returns a digest of all that is shown."""
        setup, rows, facts = self._record.setup, self.class_list.rows, []
        common = digest_of(installation(), self._record.sheets, self._made_up)
        folders = safe_names(row.person.id for row in rows)

        def write_page() -> None:
            draft = self._store.scratch / digest
            self.outputs.write(name, draft.read_bytes() if draft.exists() else self._feedback(row))

        for row in rows:
            digest = self._page_digest(row, grade := self.grade(row))
            if row.choice:
                name = f"feedback/{folders[row.person.id]}/{row.lesson or 'unrecognised'}.html"
                self.outputs.step(name, (common, digest), write_page)
                self._pages[row.key] = name
            facts.append((digest, grade.result.flags, row.person.is_by_name, row.person.problem))
            self.grades.append(_without_pictures(grade) if grade.result.has_pictures else grade)
        return digest_of(common, facts, setup.roster, setup.settings)

    def _write_tables(self) -> None:
        self.outputs.write_table("grades.csv", grade_table(self.grades))
        self.outputs.write_table("exercises.csv", exercise_table(self.grades))

    def _write_similar(self) -> int:
        from treebook_grader.copying.comparison import similar_pairs
        from treebook_grader.reports.similar import similar_page, similar_rows

        self.outputs.write_table("similar.csv", similar_rows(pairs := similar_pairs(self.grades)))
        self.outputs.write("similar.html", similar_page(pairs, self._made_up))
        return len(pairs)

    def _write_uploads(self) -> list[str]:
        """Write the files for the LMS. Returns the notes on them."""
        from treebook_grader.gradebooks.feedback_zip import feedback_zips
        from treebook_grader.gradebooks.upload import filled_gradebook

        people, roster = self.class_list.people, self.class_list.roster
        columns = self._record.setup.settings.get("columns", {})
        sheet, notes = filled_gradebook(people, roster, self.grades, columns) if roster else ({}, [])
        paged = [grade for grade in self.grades if grade.key in self._pages]
        zips = feedback_zips(paged, lambda grade: self._store.folder / self._pages[grade.key])
        for name, content in chain(sheet.items(), zips):
            self.outputs.write_editable(f"upload/{name}", content)
        return notes

    def _write_report(self) -> None:
        page = render(
            "report.html",
            report=ClassSummary(self.grades, self._record.sheets),
            links={key: quote(name) for key, name in self._pages.items()},
            notes=[*chain(*self.notes.values()), *self.upload_notes],
            changes=self.changes.scores,
            pairs=self.similar_pairs,
            made_up=self._made_up,
        )
        self.outputs.write("report.html", page)


def publish(store: Store, record: Record, on_settings: Sequence[str] = ()) -> Reports:
    """Write a folder's reports. `on_settings` are notes to show with those on the policy."""
    (reports := Reports(store, record)).write(on_settings)
    return reports


def remember_shown(store: Store, record: Record) -> None:
    """If the folder does not know what its reports said, work that out before anything changes."""
    if record.hand_ins and not (store.results / "shown.json").exists():
        rows = (reports := Reports(store, record)).class_list.rows
        store.remember("shown", [ReportedRow.of(record, row, reports.grade(row)) for row in rows])


def _differences(now: object, then: object) -> dict[str, object]:
    """Return the fields of a record that another, or None, does not have with the same value."""
    old = vars(then) if then else {}
    return {} if now is then else {k: v for k, v in vars(now).items() if k not in old or old[k] != v}


def _without_pictures(grade: Grade) -> Grade:
    exercises = tuple(replace(each, attachments={}) for each in grade.result.exercises)
    return replace(grade, result=replace(grade.result, exercises=exercises))
