"""nbgrader's gradebook: writing results into it around the marks that are there, and exporting what is final."""

import csv
from collections import defaultdict
from pathlib import Path
from typing import Any

from nbgrader import api
from nbgrader.plugins import CsvExportPlugin, ExportPlugin
from sqlalchemy import String, Text, inspect
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.marking.marks import on_earlier_answer
from treebook_grader.marking.marks_folder import TABLE, TABLE_FORMAT, check_format
from treebook_grader.marking.outcomes import UNREAD, answers_to_mark
from treebook_grader.outside.nbgrader_route.assignments import (
    LessonAssignment,
    our_assignment,
    submitted_folder,
)
from treebook_grader.reports.tables import as_text
from treebook_grader.results import LessonResult


class _Base(DeclarativeBase):
    pass


class FormgraderAnswer(_Base):
    """What formgrader shows beside one grade, and so what a mark entered there is a mark for."""

    __tablename__ = TABLE

    grade_id: Mapped[str] = mapped_column(String(32), primary_key=True)
    comment_id: Mapped[str] = mapped_column(String(32))
    format: Mapped[int]
    # Our id, which may be any text.
    student: Mapped[str] = mapped_column(Text)
    lesson: Mapped[str] = mapped_column(Text)
    name: Mapped[str] = mapped_column(Text)
    digest: Mapped[str] = mapped_column(Text)
    out_of: Mapped[float]
    # The mark as a share of the points, which outlasts a time in which they are 0.
    share: Mapped[float | None]
    # The answer changed after it was marked. Formgrader's Resolve button settles that.
    changed: Mapped[bool]


def set_points(gradebook: Any, notebook: Any, key: AnswerKey) -> None:
    """Make the cells of the gradebook's `notebook` those of the lesson, with its points."""
    _Base.metadata.create_all(gradebook.engine)
    names = notebook.name, notebook.assignment.name
    for cell in notebook.grade_cells:
        cell.max_score = 0
    for name, points in key.lesson.points.items():
        # The cell's type says who scores it, whichever kind of cell it is answered in.
        kind, answer = ("markdown", name) if name in key.questions else ("code", f"{name}_answer")
        gradebook.update_or_create_grade_cell(name, *names, max_score=points, cell_type=kind)
        gradebook.update_or_create_solution_cell(answer, *names)


def record(gradebook: Any, submitted: Any, result: LessonResult) -> list[str]:
    """Set a submitted notebook's automatic scores. Return the names whose marks are for a changed answer."""
    parts = {part.name: part for part in answers_to_mark(result, None)}
    rows = {row.cell_id: row for row in (*submitted.grades, *submitted.comments)}
    comment_cells = {cell.name: cell.id for cell in submitted.notebook.solution_cells}
    answers, to_confirm = _answers_of(gradebook, submitted), []

    def row_of(kind: Any, cell_id: str) -> Any:
        # The lesson may have gained the cell since this submission was first recorded.
        if cell_id not in rows:
            rows[cell_id] = kind(id=api.new_uuid(), cell_id=cell_id, notebook=submitted)
            gradebook.db.add(rows[cell_id])
        return rows[cell_id]

    for cell in submitted.notebook.grade_cells:
        is_manual, part = cell.name in comment_cells, parts.get(cell.name)
        grade = row_of(api.Grade, cell.id)
        comment = row_of(api.Comment, comment_cells[cell.name if is_manual else f"{cell.name}_answer"])
        automatic = part.automatic if part and not part.needs_score else None if cell.max_score else 0
        digest = part.digest if part else UNREAD
        first = FormgraderAnswer(grade_id=grade.id, digest=digest, out_of=cell.max_score, changed=False)
        answer = answers.get(grade.id, first)
        # A written question that is switched off is not read, which does not mean that its answer changed.
        is_off = is_manual and not cell.max_score
        _carry_over(grade, comment, answer, answer.digest if is_off else digest, cell.max_score, automatic)
        answer.comment_id, answer.format = comment.id, TABLE_FORMAT
        answer.student, answer.lesson, answer.name = submitted.assignment.student_id, result.lesson, cell.name
        gradebook.db.add(answer)
        if answer.changed:
            to_confirm.append(cell.name)
    gradebook.db.commit()
    return to_confirm


def _answers_of(gradebook: Any, submitted: Any) -> dict[str, FormgraderAnswer]:
    wanted = FormgraderAnswer.grade_id.in_([grade.id for grade in submitted.grades])
    answers = {answer.grade_id: answer for answer in gradebook.db.query(FormgraderAnswer).filter(wanted)}
    check_format(max((answer.format for answer in answers.values()), default=0))
    return answers


def why_not_final(gradebook: Any, submitted: Any) -> str:
    """Say why the score of this submitted notebook may not go out yet, or return ""."""
    answers = _answers_of(gradebook, submitted) if inspect(gradebook.engine).has_table(TABLE) else {}
    grades = submitted.grades
    if any(grade.id not in answers for grade in grades):
        return "it has not been autograded"
    if any(answers[grade.id].out_of != grade.cell.max_score for grade in grades):
        return "the points changed after it was autograded"
    if not _has_automatic_part(submitted):
        return "it could not be graded automatically, and needs review"
    if any(answers[grade.id].changed and grade.needs_manual_grade for grade in grades):
        return "an answer or its automatic score changed after it was marked"
    return "" if all(map(_is_scored, grades)) else "the written answer awaits its mark"


def _has_automatic_part(submitted: Any) -> bool:
    return all(_is_scored(grade) for grade in submitted.grades if grade.cell.cell_type == "code")


def _is_scored(grade: Any) -> bool:
    return grade.auto_score is not None or grade.manual_score is not None


def _carry_over(
    grade: Any, comment: Any, answer: FormgraderAnswer, digest: str, points: float, automatic: float | None
) -> None:
    has_mark = grade.manual_score is not None or bool(grade.extra_credit)
    is_stale = digest != answer.digest or _override_hides(grade, answer.out_of, automatic, points)
    answer.changed = has_mark and (is_stale or (answer.changed and grade.needs_manual_grade))
    grade.auto_score = automatic
    grade.needs_manual_grade = answer.changed or not _is_scored(grade)
    if digest != answer.digest and comment.manual_comment:
        comment.manual_comment = on_earlier_answer(comment.manual_comment)
    if grade.manual_score is None:
        answer.share = None
    elif points != answer.out_of:
        answer.share = grade.manual_score / answer.out_of if answer.out_of else answer.share
        grade.manual_score = round((answer.share or 0) * points, 4)
    answer.digest, answer.out_of = digest, points


def _override_hides(grade: Any, out_of: float, automatic: float | None, points: float) -> bool:
    """Whether the automatic score has just risen above an override. nbgrader would go on counting the override."""
    if automatic is None or grade.manual_score is None or not (out_of and points):
        return False
    return automatic / points > max(grade.manual_score, grade.auto_score or 0) / out_of + 0.005


class LessonExport(ExportPlugin):
    """Runs the app's exporter, leaving a lesson's score empty until it is final. Any other exporter gets a warning."""

    def export(self, gradebook: Any) -> None:
        plugin, coursedir = self.parent.plugin_class(parent=self.parent), self.parent.coursedir
        is_default = type(plugin) is CsvExportPlugin
        names, ids = set(map(str, plugin.assignment)), set(map(str, plugin.student))
        rows, others, held = [], [], defaultdict(list)
        for assignment in (each for each in gradebook.assignments if not names or each.name in names):
            if not (ours := our_assignment(coursedir, assignment.name)):
                others.append(assignment.name)
                continue
            for student in (each for each in gradebook.students if not ids or each.id in ids):
                submission, why = _standing(gradebook, coursedir, ours, student.id)
                who = student.id, student.last_name, student.first_name, student.email
                when = assignment.duedate, submission and submission.timestamp
                scores = *_scores(submission, why), assignment.max_score
                rows.append([ours.name, *when, *(as_text(text or "") for text in who), *scores])
                if why:
                    held[ours.name, why].append(student.id)
        fate = "No score is exported" if is_default else "Your exporter is given scores that are not final"
        for (name, why), students in held.items():
            self.log.warning("%s in %s where %s: %s", fate, name, why, ", ".join(students))
        if not is_default:
            plugin.export(gradebook)
            return
        # An empty list would mean all of them.
        plugin.assignment = others or ["(treebook's lessons)"]
        plugin.export(gradebook)
        with Path(plugin.to or "grades.csv").open("a", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)


def _standing(gradebook: Any, coursedir: Any, ours: LessonAssignment, student: str) -> tuple[Any, str]:
    """Return the student's submission, if any, and why its score is not final."""
    folder = submitted_folder(coursedir, ours.name, student)
    try:
        submitted = gradebook.find_submission_notebook(ours.notebook, ours.name, student)
    except api.MissingEntry:
        return None, "it has not been autograded" if folder.exists() else "nothing was handed in"
    graded, latest = submitted.assignment.timestamp, coursedir.get_existing_timestamp(folder)
    if graded and latest and latest > graded:
        return submitted.assignment, "a newer submission has not been autograded"
    return submitted.assignment, why_not_final(gradebook, submitted)


def _scores(submission: Any, why: str) -> tuple[float | None, ...]:
    """Return raw_score, which holds the points so far, late_submission_penalty and score."""
    if submission is None or not all(map(_has_automatic_part, submission.notebooks)):
        return None, None, None
    raw, penalty = round(submission.score, 2), submission.late_submission_penalty
    return raw, penalty, None if why else round(max(0.0, raw - penalty), 2)
