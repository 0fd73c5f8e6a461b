"""The marking page: one file of HTML that holds its script, its style and the work to mark."""

import json
import re
import secrets
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Template

from treebook.panels import with_code
from treebook_grader import markup
from treebook_grader.marking.marks import Marks, SubmissionToMark
from treebook_grader.marking.marks_file import MARKS_FORMAT, Item, Mark, MarksLine, content_id
from treebook_grader.marking.marks_folder import MarksFolder, SeenAnswer
from treebook_grader.marking.outcomes import AnswerToMark
from treebook_grader.marking.rubric import read_rubric
from treebook_grader.results import LessonSheet

_ASSETS = Path(__file__).with_name("page")
_SCRIPTS = ("outcomes", "cards", "saving", "editing", "answer", "rubric", "moving", "students", "main")
_MODEL = "**Model answer.** "
# A class shares most of its advice.
_as_html = cache(with_code)

Json = dict[str, Any]


def page(work: Json, folder: MarksFolder, marker: str, token: str = "", file: str = "") -> str:
    """Render the page. With a `token` it saves to its server, and as a `file` it keeps marks in the browser."""
    session = {"marker": marker, "token": token, "file": file, "format": MARKS_FORMAT}
    session |= {"folder": folder.path.parent.name, "key": folder.key}
    return Template((_ASSETS / "page.html").read_text("utf-8"), autoescape=True).render(
        nonce=secrets.token_urlsafe(12),
        connect="'self'" if token else "'none'",
        folder=session["folder"],
        style=(_ASSETS / "page.css").read_text("utf-8") + str(markup.STYLE),
        script="\n".join((_ASSETS / f"{name}.js").read_text("utf-8") for name in _SCRIPTS),
        data=json.dumps({"work": work, "session": session}, separators=(",", ":")).replace("<", "\\u003c"),
    )


def students_on(html: str) -> list[tuple[str, str]]:
    """Return the lesson and id of each submission on a page. Any other file has none."""
    found = re.search(r'<script id="data"[^>]*>([^<]*)</script>', html)
    papers = json.loads(found[1])["work"]["papers"] if found else []
    return [(paper["lesson"], paper["team"][0]) for paper in papers]


def work_of(
    submissions: Sequence[SubmissionToMark], marks: Marks, texts: Mapping[str, SeenAnswer], drawn: bool
) -> Json:
    """Return what the page shows of these submissions, and nothing of other students.

    Unless written answers are `drawn` as HTML now, the page asks its server for each.
    """
    given = {mark for owner, _, _ in submissions for mark in marks.ledger.marks(owner.ids, owner.lesson)}
    answers = [answer for each in submissions for answer in each.answers]
    workings = {content_id(one.exercise.working) for one in answers if one.exercise and one.exercise.working}
    items = [each for each in marks.records if isinstance(each, Item)]
    work = news_of([*items, *given], texts, workings.union(each.digest for each in answers))
    if drawn:
        written = {each.digest: each.name for each in answers if each.is_written}
        earlier = (mark.answer for mark in given if mark.question in written.values())
        for digest in workings.union(written, earlier) & texts.keys():
            work["answers"][digest]["html"] = markup.to_html(*texts[digest])
    # Many students share a whole answer, so each is sent once and referred to by its number.
    parts: dict[tuple[Any, ...], int] = {}
    papers = [
        {
            "lesson": owner.lesson,
            "team": owner.ids,
            "names": [student.name for student in (grade.receipt.student, *grade.partners)],
            "aliases": [alias for each in (grade.receipt.student, *grade.partners) for alias in each.aliases],
            "review": grade.result.status == "needs_review",
            "reason": grade.result.reason,
            "file": grade.receipt.file,
            "notes": grade.receipt.notes,
            "problems": grade.result.problems,
            "parts": [parts.setdefault(_part(answer), len(parts)) for answer in own],
            "work": marks.unique_work(owner),
        }
        for owner, grade, own in submissions
    ]
    stems = sorted({each.owner.lesson for each in submissions} & marks.sheets.keys())
    return work | {
        "lessons": {stem: _lesson(marks.sheets[stem]) for stem in stems},
        "papers": papers,
        "parts": list(parts),
        "seeds": [seed.model_dump() for seed in marks.seeds],
        "markup": _item_markup(marks.ledger.records.values()),
        "notes": [] if drawn else marks.notes,
    }


def news_of(
    records: Sequence[MarksLine], texts: Mapping[str, SeenAnswer], digests: Iterable[str] = ()
) -> Json:
    """Return records as the page takes them, with the text of the answers that they are for and of `digests`."""
    wanted = {*digests, *(record.answer for record in records if isinstance(record, Mark))}
    return {
        "records": [record.model_dump() for record in records],
        "answers": {digest: {"text": texts[digest][0]} for digest in sorted(wanted & texts.keys())},
        "markup": _item_markup(records),
    }


def _item_markup(records: Iterable[MarksLine]) -> list[tuple[str, str]]:
    texts = {text for each in records if isinstance(each, Item) for text in (each.text, each.comment)}
    return [(text, markup.to_inline_html(text)) for text in sorted(texts)]


def _lesson(sheet: LessonSheet) -> Json:
    models = {name: read_rubric(sheet, name).prose for name in sheet.rubrics}
    return {
        "title": sheet.title,
        "statements": {name: markup.to_html(text) for name, text in sheet.statements.items()},
        "models": {name: markup.to_html(text.removeprefix(_MODEL)) for name, text in models.items()},
        "rubrics": {name: markup.to_html(text) for name, text in sheet.rubrics.items()},
    }


def _part(answer: AnswerToMark) -> tuple[Any, ...]:
    """Describe an answer and what the grader said of it, in the order in which page/cards.js names the values."""
    facts = answer.name, answer.out_of, answer.is_written, answer.digest, answer.read_as
    if not (exercise := answer.exercise):
        return *facts, None, answer.needs_score
    failed = tuple(check.label for check in exercise.checks if not check.passed)
    messages = map(_as_html, (exercise.observation, exercise.advice, exercise.doubt))
    working = exercise.working and content_id(exercise.working)
    verdict = exercise.attempted, working, *messages, exercise.line, exercise.flags, failed
    return *facts, answer.automatic, answer.needs_score, verdict
