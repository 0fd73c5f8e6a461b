"""Writing every report of an output folder from its record and hand marks."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from itertools import chain
from urllib.parse import quote

from treebook_grader.batch.fingerprints import installation
from treebook_grader.gradebooks.upload import MOODLE_ORDER, write_upload
from treebook_grader.marking.marks import read_marks
from treebook_grader.marking.submissions import owner_of
from treebook_grader.people.file_names import safe_names
from treebook_grader.policy.classlist import ClassList, Row
from treebook_grader.policy.grades import UnmarkedGrades
from treebook_grader.reports.changes import ReportedRow, ScoreChange, changes
from treebook_grader.reports.pages import feedback_page, report_page
from treebook_grader.reports.tables import exercise_table, grade_table
from treebook_grader.results import Grade
from treebook_grader.store.folder import Store
from treebook_grader.store.outputs import Outputs
from treebook_grader.store.record import HandIn, Record, digest_of


class Grades:
    """The grades that a folder's record and hand marks come to."""

    def __init__(self, store: Store, record: Record) -> None:
        self.unmarked = UnmarkedGrades(store, record)
        self.class_list = class_list = self.unmarked.class_list
        self._owners = {
            (row.person, row.lesson): owner_of(row, class_list) for row in class_list.rows if row.choice
        }
        self.marks = read_marks(store, self._owners.values(), record.sheets, record.setup.course)

    def of(self, row: Row) -> Grade:
        grade = self.unmarked.of(row)
        return self.marks.apply(grade, self._owners[row.person, row.lesson]) if row.choice else grade


@dataclass(frozen=True)
class Published:
    class_list: ClassList
    # Those of its rows, without the long texts that only the feedback shows.
    grades: list[Grade]
    changes: list[ScoreChange]
    # The students and lessons that had no final score before.
    newly_final: set[tuple[str, str]]
    similar_pairs: int
    # The files' names in the folder, and any advice on the order in which to upload them.
    uploads: list[str]
    steps: Sequence[str]
    # Notes on marks with no owner, on the policy and on edited tables, under their headings.
    notes: dict[str, list[str]]
    upload_notes: list[str]
    # The folders whose slip days may have changed with this one.
    later_folders: list[str]


def publish(store: Store, record: Record, on_settings: Sequence[str] = ()) -> Published:
    """Write the tables, pages and upload files. `on_settings` are notes to show with those on the policy."""
    graded, outputs, made_up = Grades(store, record), Outputs(store), record.setup.made_up
    class_list, penalties = graded.class_list, graded.unmarked.penalties
    grades, pages, facts = _write_feedback(graded, outputs)
    outputs.step("grades", facts, lambda: outputs.write_table("grades.csv", grade_table(grades)))
    outputs.step("exercises", facts, lambda: outputs.write_table("exercises.csv", exercise_table(grades)))
    pairs = outputs.step("similar", facts, lambda: _write_similar(grades, outputs, made_up))
    upload_notes = outputs.step("upload", facts, lambda: _write_uploads(class_list, grades, pages, outputs))
    outputs.remove_stale()

    earlier = store.recall("shown", list[ReportedRow]) or []
    shown = [ReportedRow.of(row, grade, record) for row, grade in zip(class_list.rows, grades, strict=True)]
    moved = list(changes(earlier, shown))
    notes = {
        "Marks with no owner": graded.marks.notes,
        "Deadlines, partners and excuses": [
            *on_settings,
            *penalties.notes_on(grades),
            *graded.unmarked.notes,
        ],
        "Files set aside": outputs.notices,
    }
    all_notes, links = (
        [*chain(*notes.values()), *upload_notes],
        {key: quote(name) for key, name in pages.items()},
    )
    report = (grades, record.sheets, links, all_notes, moved, pairs, made_up)
    outputs.step(
        "report", (facts, all_notes, moved), lambda: outputs.write("report.html", report_page(*report))
    )
    outputs.finish()
    store.remember("shown", shown)

    late = [
        {(one.student, one.lesson, one.days_late) for one in rows if one.days_late}
        for rows in (earlier, shown)
    ]
    final = [
        {(one.student, one.lesson) for one in rows if one.final_score is not None}
        for rows in (earlier, shown)
    ]
    has_new_delays = class_list.policy.late.slip_days and (not earlier or late[0] != late[1])
    return Published(
        class_list,
        grades,
        moved,
        final[1] - final[0],
        pairs,
        [name for name in outputs.names if name.startswith("upload/")],
        MOODLE_ORDER if _goes_to_moodle(class_list) else (),
        notes,
        upload_notes,
        penalties.later_folders() if has_new_delays else [],
    )


def remember_shown(store: Store, record: Record) -> None:
    """If the folder does not know what its reports said, work that out before anything changes."""
    if record.hand_ins and not (store.results / "shown.json").exists():
        graded = Grades(store, record)
        store.remember(
            "shown", [ReportedRow.of(row, graded.of(row), record) for row in graded.class_list.rows]
        )


def draft_feedback(store: Store, record: Record, hand_ins: Iterable[HandIn]) -> None:
    """Render each page as its result comes in, while the workers go on. `publish` takes those that still hold."""
    graded, rows = Grades(store, record), defaultdict(list)
    for row in graded.class_list.rows:
        rows[row.choice and row.choice.hand_in.result_key].append(row)
    for grade in (graded.of(row) for each in hand_ins for row in rows[each.result_key]):
        page = feedback_page(grade, record.sheets.get(grade.result.lesson), record.setup.made_up)
        (store.scratch / _page_digest(grade)).write_bytes(page.encode(errors="replace"))


def _page_digest(grade: Grade) -> str:
    """Return a digest of a grade without its flags, which depend on the class and which students do not see."""
    result = vars(grade.result) | {
        "exercises": [vars(each) | {"flags": ()} for each in grade.result.exercises]
    }
    return digest_of([getattr(grade, each.name) for each in fields(grade) if each.name != "result"], result)


def _write_feedback(graded: Grades, outputs: Outputs) -> tuple[list[Grade], dict[tuple[str, str], str], str]:
    """Write the pages one by one, so that a huge class fits in memory.

    Returns the grades without their long texts, each page's name by student and lesson, and a digest of it all.
    """
    store, record, rows = graded.class_list.store, graded.class_list.record, graded.class_list.rows
    setup, folders = record.setup, safe_names(row.person.id for row in rows)
    common, grades, pages, digests = digest_of(installation(), record.sheets, setup.made_up), [], {}, []

    def write_page() -> None:
        if (draft := store.scratch / digest).exists():
            outputs.write(name, draft.read_bytes())
        else:
            outputs.write(name, feedback_page(grade, record.sheets.get(row.lesson), setup.made_up))

    for row in rows:
        digest = _page_digest(grade := graded.of(row))
        if row.choice:
            name = f"feedback/{folders[row.person.id]}/{row.lesson or 'unrecognised'}.html"
            outputs.step(name, (common, digest), write_page)
            pages[row.person.id, row.lesson] = name
        digests.append((digest, grade.result.flags, row.person.evidence, row.person.problem))
        short = (
            replace(each, code="", checks=(), working="", text="", attachments={})
            for each in grade.result.exercises
        )
        grades.append(replace(grade, result=replace(grade.result, exercises=tuple(short))))
    return grades, pages, digest_of(common, digests, setup.roster, setup.settings)


def _write_similar(grades: Sequence[Grade], outputs: Outputs, made_up: bool) -> int:
    from treebook_grader.reports.similar import similar_page, similar_pairs, similar_rows

    pairs = similar_pairs(grades)
    outputs.write_table("similar.csv", similar_rows(pairs))
    outputs.write("similar.html", similar_page(pairs, made_up))
    return len(pairs)


def _write_uploads(
    class_list: ClassList, grades: Sequence[Grade], pages: dict[tuple[str, str], str], outputs: Outputs
) -> list[str]:
    """Write the files for the LMS. Returns the notes on them."""
    from treebook_grader.gradebooks.feedback_zip import write_feedback_zip

    store, notes = class_list.store, []
    (drafts := store.scratch / "upload").mkdir(exist_ok=True)
    if class_list.roster:
        columns = class_list.record.setup.settings.get("columns", {})
        notes = write_upload(class_list.people, class_list.roster, grades, drafts, columns).notes
    paged = [grade for grade in grades if (grade.student.id, grade.result.lesson) in pages]
    write_feedback_zip(
        paged, lambda grade: store.folder / pages[grade.student.id, grade.result.lesson], drafts
    )
    for draft in sorted(drafts.iterdir(), key=lambda path: (path.suffix == ".zip", path)):
        outputs.write_editable(f"upload/{draft.name}", draft.read_bytes())
    return notes


def _goes_to_moodle(class_list: ClassList) -> bool:
    roster, rows = class_list.roster, class_list.rows
    is_matched = not roster or any(row.choice and row.person.is_listed for row in rows)
    return is_matched and "moodle" in {roster and roster.lms, *(row.person.student.lms for row in rows)}
