"""Reading what was entered in formgrader, and fitting it to the work as it is now. Imports no nbgrader."""

import sqlite3
from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from treebook_grader.errors import UserError
from treebook_grader.results import ExerciseResult, HandMarks, LessonResult, MarkedAnswer, WrittenAnswer
from treebook_grader.work import Cell

MARKS_FORMAT = 1
GRADEBOOK = "gradebook.db"
# Our one table in nbgrader's database. It says which answer each of its grades is for.
TABLE = "treebook_answer"
EARLIER = "(On an earlier version of this answer.) "
UNREAD = "(This answer could not be read automatically.)"

_QUERY = f"""
    SELECT ours.*, manual_score, extra_credit, needs_manual_grade, manual_comment
    FROM {TABLE} AS ours
    JOIN grade ON grade.id = ours.grade_id
    LEFT JOIN comment ON comment.id = ours.comment_id
    WHERE manual_score IS NOT NULL OR extra_credit != 0 OR manual_comment != ''
"""


def read_marks(course: Path) -> dict[tuple[str, str], HandMarks]:
    """By student and lesson, as they were entered in the nbgrader course in this folder."""
    found: dict[tuple[str, str], HandMarks] = defaultdict(HandMarks)
    for row in _rows(course / GRADEBOOK):
        check_format(row["format"])
        marks, name, out_of = found[row["student"], row["lesson"]], row["name"], row["out_of"]
        if row["manual_score"] is not None:
            marks.scores[name] = row["manual_score"]
            if not out_of and row["share"] is not None:
                marks.scores[name], out_of = row["share"], 1
        if row["extra_credit"]:
            marks.extra_credit[name] = row["extra_credit"]
        if row["manual_comment"]:
            marks.comments[name] = row["manual_comment"]
        if row["changed"] and row["needs_manual_grade"]:
            marks.to_confirm.append(name)
        marks.given_to[name] = MarkedAnswer(row["digest"], out_of)
    return dict(found)


def check_format(version: int) -> None:
    if version > MARKS_FORMAT:
        raise UserError("The marks were stored by a newer treebook. Upgrade to read them.")


def answer_digest(result: LessonResult, name: str) -> str:
    if result.status != "graded":
        return "unread"
    texts = {each.name: each.code for each in result.exercises}
    if result.written:
        texts[result.written.name] = result.written.text
    return Cell("code", texts.get(name, "")).digest


def automatic_scores(result: LessonResult) -> dict[str, float]:
    """Without the names that only a person can score."""
    scores = {each.name: each.score for each in result.exercises}
    if result.written and not result.written.text:
        scores[result.written.name] = 0
    return scores


def on_earlier_answer(comment: str) -> str:
    return EARLIER + comment.removeprefix(EARLIER)


def fit(
    entered: HandMarks, result: LessonResult, points: dict[str, float], written_name: str
) -> tuple[LessonResult, HandMarks]:
    """Scores scaled to today's points and with their extra credit, and a list of those for changed answers."""
    automatic, marks = automatic_scores(result), HandMarks()
    if result.status == "missing":
        return result, marks
    for name, given_to in entered.given_to.items():
        if name not in points or (name == written_name and not points[name]):
            continue
        has_changed = given_to.digest != answer_digest(result, name)
        if comment := entered.comments.get(name):
            marks.comments[name] = on_earlier_answer(comment) if has_changed else comment
        score = automatic.get(name) if name in entered.extra_credit else None
        if name in entered.scores:
            score = entered.scores[name] * points[name] / (given_to.out_of or 1)
        if score is not None:
            marks.scores[name] = round(score + entered.extra_credit.get(name, 0), 2)
            if has_changed or name in entered.to_confirm:
                marks.to_confirm.append(name)
    if result.status == "needs_review":
        return _marked_by_hand(result, marks, points, written_name), marks
    return result, marks


def _marked_by_hand(
    result: LessonResult, marks: HandMarks, points: dict[str, float], written_name: str
) -> LessonResult:
    """Work that could not be graded has a score once the instructor has given one to every exercise."""
    names = [name for name in points if name != written_name]
    if any(name not in marks.scores or name in marks.to_confirm for name in names):
        return result
    return replace(
        result,
        status="graded",
        reason=f"Marked by hand. {result.reason}",
        exercises=tuple(ExerciseResult(name, marks.scores[name], points[name]) for name in names),
        written=WrittenAnswer(written_name, points[written_name], UNREAD) if points[written_name] else None,
    )


def _rows(path: Path) -> list[sqlite3.Row]:
    if not path.exists():
        return []
    try:
        with closing(sqlite3.connect(path, timeout=30)) as database:
            database.row_factory = sqlite3.Row
            has_ours = database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [TABLE]).fetchone()
            return database.execute(_QUERY).fetchall() if has_ours else []
    except sqlite3.Error as error:
        raise UserError(f"Cannot read the marks in {path}: {error}.") from None
