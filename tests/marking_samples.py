"""Output folders of made-up results, written without grading anything, and marks for them."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from hashlib import sha256
from itertools import count
from queue import Queue
from socketserver import BaseServer
from unittest.mock import patch

from classroom import command, rows
from treebook_grader.cli import main
from treebook_grader.marking.marks_file import Item, Mark
from treebook_grader.marking.outcomes import answers_to_mark
from treebook_grader.results import ExerciseResult, LessonResult, LessonSheet, Receipt, Student
from treebook_grader.store.folder import Store
from treebook_grader.store.record import Grading, HandIn

STEM, WRITTEN = "01_entropy", "entropy_written"
# The question of a mark on the whole submission, as it is stored.
WHOLE = ""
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
# The page's status once its server has every mark.
SAVED = "All marks saved"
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


def grade(out, results, sheets=(SHEET,), roster="", work="", afresh=True, **settings):
    """Stands in for `treebook grade`. `results` are by id or receipt, or are pairs of those.

    `work` is one digest for all the files, and `settings` are as in treebook.toml.
    """
    with Store(out).opened() as store:
        if afresh:
            store.clear()
        record, gradings = store.load(), {}
        for who, each in results.items() if isinstance(results, dict) else results:
            receipt = receipt_of(who) if isinstance(who, str) else who
            digest = work or sha256(repr((receipt.student.id, each)).encode()).hexdigest()[:12]
            hand_in = HandIn(receipt, each.lesson, digest, arrival=record.last_command + 1).identified()
            gradings[hand_in] = Grading("", result=each)
        if roster:
            (out / "roster.csv").write_text(roster, encoding="utf-8")
        record = record.with_setup(
            lessons=tuple(sorted({each.lesson for each in gradings})),
            roster=roster and store.keep_roster(out / "roster.csv"),
            settings=settings,
        )
        store.save(
            record.adding(
                hand_ins={each.id: each for each in gradings},
                readings={"all": tuple(each.id for each in gradings)},
                gradings={each.work_key: grading for each, grading in gradings.items()},
                sheets={sheet.stem: sheet for sheet in sheets},
            )
        )
    return out


def receipt_of(id, name="", days_late=0):
    """Its lateness is by the deadline of `late_rules`."""
    when = f"2030-03-{4 + days_late:02}T12:00:00+00:00" if days_late else ""
    return Receipt(Student(id, name or f"{id.title()} Made-up"), f"{id}.ipynb", when)


def late_rules(per_day, stems=(STEM,)):
    return {
        "timezone": "UTC",
        "due": dict.fromkeys(stems, "2030-03-04T23:59:00"),
        "late": {"per_day": per_day},
    }


def marking(out, *options, ok=True):
    """Runs `treebook mark`, and returns what it printed. If it serves the page, Ctrl-C is pressed at once."""
    with patch("signal.signal"), patch.object(BaseServer, "serve_forever", side_effect=KeyboardInterrupt):
        return command("mark", out, "--no-browser", "--port=0", *options, ok=ok)


def shown_to_marker(out):
    """The work that a sole marker's page holds."""
    marking(out, "--split", "ana")
    page = (out / "marks/pages/ana.html").read_text(encoding="utf-8")
    return json.loads(re.search(r'<script id="data"[^>]*>([^<]*)', page)[1])["work"]


def published(out):
    marking(out)
    return {row["student"]: row for row in rows(out / "grades.csv")}


def written_scores(out):
    return {student: row["written_score"] for student, row in published(out).items()}


def page_of(out, student):
    return (out / "feedback" / student / f"{STEM}.html").read_text(encoding="utf-8")


def feedback(out, student):
    marking(out)
    return page_of(out, student)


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


def line(record):
    return json.dumps(record.model_dump(), ensure_ascii=False) + "\n"


def save(out, *records):
    (out / "marks").mkdir(exist_ok=True)
    for record in records:
        with (out / "marks" / f"{record.by}.jsonl").open("a", encoding="utf-8") as file:
            file.write(line(record))


def stored(out):
    paths = sorted(out.glob("marks/*.jsonl"))
    return [json.loads(each) for path in paths for each in path.read_bytes().splitlines()]


@contextmanager
def serving(out, marker):
    """Runs `treebook mark` in a thread, as this user, and gives its server."""
    started, serve = Queue(), BaseServer.serve_forever

    def announced(server):
        started.put(server)
        serve(server, 0.05)

    with ThreadPoolExecutor(1) as thread:
        with (
            patch("signal.signal"),
            patch("getpass.getuser", return_value=marker),
            patch.object(BaseServer, "serve_forever", announced),
        ):
            running = thread.submit(
                main, ["mark", str(out), "--no-browser", "--port=0"], standalone_mode=False
            )
            running.add_done_callback(lambda _: started.put(None))
            server = started.get() or running.result()
        try:
            yield server
        finally:
            server.shutdown()
        running.result()


def with_rubric(text, points=2):
    return replace(SHEET, rubrics={WRITTEN: text}, points=SHEET.points | {WRITTEN: points})
