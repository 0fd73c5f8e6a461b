"""The marking page: one file of HTML that holds its script, its style and the work to mark."""

import json
import secrets
from collections.abc import Iterable, Mapping
from importlib.resources import files as package_files
from typing import Any, NamedTuple

from jinja2 import Template

from treebook.panels import with_code
from treebook_grader import files, markup
from treebook_grader.marking.ledger import Ledger, MarksFolder
from treebook_grader.marking.parts import Part
from treebook_grader.marking.pile import Paper, Pile, working_key
from treebook_grader.marking.records import MARKS_FORMAT, Item, Mark, Record, content_id
from treebook_grader.marking.rubric import RUBRIC, read_rubric
from treebook_grader.marking.seen import Seen
from treebook_grader.results import ExerciseResult, LessonSheet

SCRIPTS = ("outcomes", "cards", "saving", "editing", "answer", "rubric", "moving", "main")


class Verdict(NamedTuple):
    observation: str
    advice: str
    doubt: str
    line: str
    flags: tuple[str, ...]
    failed: tuple[str, ...]


def page(work: Mapping[str, Any], session: Mapping[str, Any]) -> str:
    """`session` says who marks and where marks go: with a `token`, to the server that gave the page."""
    assets = package_files(__package__) / "page"
    return Template((assets / "page.html").read_text("utf-8"), autoescape=True).render(
        nonce=secrets.token_urlsafe(12),
        connect="'self'" if session.get("token") else "'none'",
        folder=session["folder"],
        style=(assets / "page.css").read_text("utf-8") + str(markup.STYLE),
        script="\n".join((assets / f"{name}.js").read_text("utf-8") for name in SCRIPTS),
        data=json.dumps({"work": work, "session": session}, separators=(",", ":")).replace("<", "\\u003c"),
    )


def session_of(folder: MarksFolder, marker: str) -> dict[str, Any]:
    """`key` keeps a browser from mixing up what it holds for two folders, even two that had one path."""
    path = folder.path / ".id"
    with files.locked(folder.path):
        if not path.exists():
            files.write(path, secrets.token_hex(8))
    key = content_id(path.read_text("utf-8"), str(folder.path))
    return {"marker": marker, "folder": folder.path.parent.name, "key": key, "format": MARKS_FORMAT}


def work_of(pile: Pile, ledger: Ledger, seen: Mapping[str, Seen], drawn: bool) -> dict[str, Any]:
    """Nothing of students outside the pile. Unless written answers are `drawn` now, the page asks for each."""
    owners = {(student, paper.lesson) for paper in pile.papers for student in paper.team}
    records = [
        record
        for record in ledger.records.values()
        if isinstance(record, Item) or any((student, record.lesson) in owners for student in record.students)
    ]
    written = {sheet.written_name for sheet in pile.sheets.values()}
    shown = [(part.name, part.digest) for paper in pile.papers for part in paper.parts]
    shown += [(record.question, record.answer) for record in records if isinstance(record, Mark)]
    answers = {digest: {"text": seen[digest].text} for _, digest in shown if digest in seen}
    for digest in {digest for name, digest in shown if drawn and name in written and digest in seen}:
        answers[digest]["html"] = answer_html(seen[digest])
    for key, working in pile.workings().items():
        answers[key] = {"text": "", "html": answer_html(working)} if drawn else {"text": ""}

    # Many students share a verdict or a whole part, so each is sent once.
    verdicts: dict[Verdict, int] = {}
    parts: dict[tuple[Any, ...], int] = {}

    def number_of(part: Part, exercise: ExerciseResult | None) -> int:
        verdict = exercise and verdicts.setdefault(_verdict(exercise), len(verdicts))
        return parts.setdefault((*_facts(part, exercise), verdict), len(parts))

    papers = []
    for paper in pile.papers:
        exercises = {each.name: each for each in paper.grade.result.exercises}
        papers.append(_paper(paper, [number_of(part, exercises.get(part.name)) for part in paper.parts]))
    sheets = [
        pile.sheets[stem] for stem in sorted({paper.lesson for paper in pile.papers} & pile.sheets.keys())
    ]
    # Once a mark has used a lesson's items they are the markers' own, and an edit of the lesson leaves them be.
    seeded = {record.lesson for record in records if record.by == RUBRIC}
    seeds = [item for sheet in sheets if sheet.stem not in seeded for item in read_rubric(sheet).items]
    return {
        "lessons": {sheet.stem: _lesson(sheet) for sheet in sheets},
        "papers": papers,
        "parts": list(parts),
        "verdicts": [_drawn_verdict(verdict) for verdict in verdicts],
        "answers": answers,
        "seeds": [seed.fields() for seed in seeds],
        "records": [record.fields() for record in records],
        "markup": item_markup([*seeds, *records]),
    }


def answer_html(answer: Seen) -> str:
    return markup.to_html(answer.text, answer.attachments)


def item_markup(records: Iterable[Record]) -> list[tuple[str, str]]:
    texts = {text for each in records if isinstance(each, Item) for text in (each.text, each.comment)}
    return [(text, markup.to_inline_html(text)) for text in sorted(texts)]


def _lesson(sheet: LessonSheet) -> dict[str, Any]:
    statements = {**sheet.statements, sheet.written_name: sheet.question}
    return {
        "title": sheet.title,
        "statements": {name: markup.to_html(text) for name, text in statements.items()},
        "model": markup.to_html(read_rubric(sheet).prose.removeprefix("**Model answer.** ")),
        "rubric": markup.to_html(sheet.rubric),
    }


def _paper(paper: Paper, parts: list[int]) -> dict[str, Any]:
    receipt, result = paper.grade.receipt, paper.grade.result
    return {
        "lesson": paper.lesson,
        "team": paper.team,
        "names": [student.name for student in (receipt.student, *paper.grade.partners)],
        "review": result.status == "needs_review",
        "reason": result.reason,
        "file": receipt.file,
        "notes": receipt.notes,
        "problems": result.problems,
        "parts": parts,
    }


def _facts(part: Part, exercise: ExerciseResult | None) -> tuple[Any, ...]:
    """In the order in which page/cards.js names them."""
    is_blank = not exercise.attempted if exercise else part.is_written and part.automatic is not None
    return (
        *(part.name, part.out_of, part.is_written, part.text is None, is_blank),
        *(part.digest, part.automatic, part.needs_score, exercise and working_key(exercise)),
    )


def _verdict(exercise: ExerciseResult) -> Verdict:
    failed = tuple(check.label for check in exercise.checks if not check.passed)
    return Verdict(
        exercise.observation, exercise.advice, exercise.doubt, exercise.line, exercise.flags, failed
    )


def _drawn_verdict(verdict: Verdict) -> dict[str, Any]:
    drawn = {name: with_code(getattr(verdict, name)) for name in ("observation", "advice", "doubt")}
    return verdict._asdict() | drawn
