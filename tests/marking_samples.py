"""Output folders of made-up results, written without grading anything, and marks for them."""

from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from threading import Thread

from classroom import rows
from treebook_grader.digests import digest_of
from treebook_grader.marking.marks_file import Item, Mark
from treebook_grader.marking.marks_folder import MarksFolder
from treebook_grader.marking.outcomes import answers_to_mark
from treebook_grader.marking.server import MarkingServer
from treebook_grader.reports.pages import feedback_page
from treebook_grader.reports.publish import publish
from treebook_grader.results import ExerciseResult, LessonResult, LessonSheet, Receipt, Student
from treebook_grader.store.folder import Store
from treebook_grader.store.record import Grading, HandIn, Record, Setup

STEM, WRITTEN = "01_entropy", "entropy_written"
RUBRIC = """**Model answer.** No: the ceiling is $\\log_2 n$.

**Rubric.**

- Half the points: says that the shares matter.
- Half the points: gives an example.
"""
SHEET = LessonSheet(
    STEM,
    "Entropy",
    {"surprise": 2, "entropy": 4, WRITTEN: 2},
    {WRITTEN: "Do more labels mean more?"},
    {WRITTEN: RUBRIC},
)
UNREADABLE = LessonResult(STEM, "needs_review", 6, "The file was cut short.")
_serial = count()


def result(text="An answer.", entropy=4, code="def entropy(ps): ...", doubt="", out_of=2, **pictures):
    exercises = (
        ExerciseResult("surprise", 2, 2, code="surprise = 3"),
        ExerciseResult("entropy", entropy, 4, code=code, advice="Use `log2`." * (entropy < 4), doubt=doubt),
        ExerciseResult(
            WRITTEN, 0, out_of, bool(text or pictures), manual=True, text=text, attachments=pictures
        ),
    )
    return LessonResult(STEM, "needs_review" if doubt else "graded", 6, doubt, exercises)


def record_of(results, **setup):
    """A record with these results, by receipt."""
    hand_ins = {
        HandIn(receipt, each.lesson, digest_of(receipt.student.id, each)).identified(): each
        for receipt, each in results.items()
    }
    return Record(
        Setup(lessons=(STEM,), **setup),
        hand_ins={each.id: each for each in hand_ins},
        readings={"all": tuple(each.id for each in hand_ins)},
        gradings={each.work_key: Grading("", result=found) for each, found in hand_ins.items()},
        sheets={STEM: SHEET},
    )


def grade(out, results, sheets=None, **setup):
    """Stands in for `treebook grade`, on a folder that held nothing else."""
    results = {
        Receipt(Student(id, f"{id.title()} Made-up"), f"{id}.ipynb"): each for id, each in results.items()
    }
    with Store(out).opened() as store:
        store.clear()
        store.save(record_of(results, **setup).adding(sheets=sheets or {}))
    return out


def published(out):
    with Store(out).opened() as store:
        publish(store, store.load())
    return {row["student"]: row for row in rows(out / "grades.csv")}


def written_scores(out):
    return {student: row["written_score"] for student, row in published(out).items()}


def feedback(out, student):
    published(out)
    return (out / "feedback" / student / f"{STEM}.html").read_text(encoding="utf-8")


def _common(question, by, replaces):
    serial = next(_serial)
    ids = tuple(each.id for each in replaces)
    return {
        "id": f"r{serial}",
        "at": f"{serial:06}",
        "by": by,
        "lesson": STEM,
        "question": question,
        "replaces": ids,
    }


def mark(seen, question=WRITTEN, student="ada", by="ana", replaces=(), **fields):
    """A mark given while looking at the result `seen`."""
    part = next(each for each in answers_to_mark(seen, SHEET) if each.name == question)
    against = {"answer": part.digest, "automatic": part.automatic, "out_of": part.out_of}
    return Mark(students=(student,), **_common(question, by, replaces), **against | fields)


def item(name, points, by="ana", replaces=(), question=WRITTEN, **fields):
    fields = {"text": f"Item {name}", "out_of": 2} | fields
    return Item(item=name, points=points, **_common(question, by, replaces), **fields)


def save(out, *records):
    MarksFolder(Store(out)).add(records)


def stored(out):
    return MarksFolder(Store(out)).records()


@contextmanager
def serving(out, marker):
    with MarkingServer(Store(out), 0, marker, lambda: published(out), feedback_page) as server:
        Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def with_rubric(text, points=2):
    return replace(SHEET, rubrics={WRITTEN: text}, points=SHEET.points | {WRITTEN: points})
