"""Writing results into nbgrader's gradebook, around the marks that are already there."""

from collections.abc import Collection, Mapping
from typing import Any

from nbgrader import api
from sqlalchemy import Boolean, Float, Integer, String, Text, inspect, select
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from treebook_grader.marking.marks import on_earlier_answer
from treebook_grader.marking.marks_folder import TABLE, TABLE_FORMAT, check_format
from treebook_grader.marking.outcomes import UNREAD, answers_to_mark
from treebook_grader.outside.nbgrader_route.assignments import Assignment
from treebook_grader.results import LessonResult


class _Base(DeclarativeBase):
    pass


class FormgraderAnswer(_Base):
    """What formgrader shows beside one grade, and so what a mark entered there is a mark for."""

    __tablename__ = TABLE

    grade_id: Mapped[str] = mapped_column(String(32), primary_key=True)
    comment_id: Mapped[str] = mapped_column(String(32))
    format: Mapped[int] = mapped_column(Integer)
    # Our id, which may be any text.
    student: Mapped[str] = mapped_column(Text)
    lesson: Mapped[str] = mapped_column(Text)
    name: Mapped[str] = mapped_column(Text)
    digest: Mapped[str] = mapped_column(Text)
    out_of: Mapped[float] = mapped_column(Float)
    # The mark as a share of the points, which outlasts a time in which they are 0.
    share: Mapped[float | None] = mapped_column(Float)
    # The answer changed after it was marked. Formgrader's Resolve button settles that.
    changed: Mapped[bool] = mapped_column(Boolean)


def set_points(
    gradebook: Any, assignment: Assignment, points: Mapping[str, float], manual: Collection[str]
) -> None:
    """Make the assignment's cells in the gradebook those of the lesson."""
    _Base.metadata.create_all(gradebook.engine)
    notebook = gradebook.find_notebook(assignment.notebook, assignment.name)
    graded = {cell.name: cell for cell in notebook.grade_cells}
    commented = {cell.name for cell in notebook.solution_cells}
    for name in points:
        if name not in graded:
            graded[name] = api.GradeCell(name=name, notebook=notebook)
            gradebook.db.add(graded[name])
        # This says who scores it, whichever kind of cell it is answered in.
        graded[name].cell_type = "markdown" if name in manual else "code"
        if (answer := name if name in manual else f"{name}_answer") not in commented:
            gradebook.db.add(api.SolutionCell(name=answer, notebook=notebook))
    for name, cell in graded.items():
        cell.max_score = points.get(name, 0)
    gradebook.db.commit()


def submission(gradebook: Any, assignment: str, student: str, **details: Any) -> Any:
    # Otherwise nbgrader sets off several of SQLAlchemy's warnings for each new one.
    with gradebook.db.no_autoflush:
        return gradebook.update_or_create_submission(assignment, student, **details)


def record(gradebook: Any, submitted: Any, student: str, result: LessonResult) -> list[str]:
    """Set a submitted notebook's automatic scores. Returns the names whose marks are for a changed answer."""
    session, notebook = gradebook.db, submitted.notebook
    parts = {part.name: part for part in answers_to_mark(result, None)}
    grades = {grade.cell_id: grade for grade in submitted.grades}
    comments = {comment.cell_id: comment for comment in submitted.comments}
    comment_cells = {cell.name: cell.id for cell in notebook.solution_cells}
    answers = answers_of(gradebook, submitted)
    to_confirm = []
    for cell in notebook.grade_cells:
        grade = grades.get(cell.id) or _added(session, api.Grade, cell.id, submitted)
        is_manual = cell.name in comment_cells
        comment_id = comment_cells[cell.name if is_manual else f"{cell.name}_answer"]
        comment = comments.get(comment_id) or _added(session, api.Comment, comment_id, submitted)
        part = parts.get(cell.name)
        automatic = part.automatic if part and not part.needs_score else None if cell.max_score else 0
        digest = part.digest if part else UNREAD
        if (answer := answers.get(grade.id)) is None:
            answer = FormgraderAnswer(grade_id=grade.id, digest=digest, out_of=cell.max_score, changed=False)
            session.add(answer)
        # A written question that is switched off is not read, which does not mean that its answer changed.
        is_off = is_manual and not cell.max_score
        _carry_over(grade, comment, answer, answer.digest if is_off else digest, cell.max_score, automatic)
        answer.comment_id, answer.format = comment.id, TABLE_FORMAT
        answer.student, answer.lesson, answer.name = student, result.lesson, cell.name
        if answer.changed:
            to_confirm.append(cell.name)
    session.commit()
    return to_confirm


def answers_of(gradebook: Any, submitted: Any) -> dict[str, FormgraderAnswer]:
    wanted = select(FormgraderAnswer).where(
        FormgraderAnswer.grade_id.in_([grade.id for grade in submitted.grades])
    )
    answers = {answer.grade_id: answer for answer in gradebook.db.scalars(wanted)}
    for answer in answers.values():
        check_format(answer.format)
    return answers


def why_not_final(gradebook: Any, submitted: Any) -> str:
    """Say why the score of this submitted notebook may not go out yet, or return ""."""
    answers = answers_of(gradebook, submitted) if inspect(gradebook.engine).has_table(TABLE) else {}
    grades = submitted.grades
    if any(grade.id not in answers for grade in grades):
        return "it has not been autograded"
    if any(answers[grade.id].out_of != grade.cell.max_score for grade in grades):
        return "the points changed after it was autograded"
    if not has_automatic_part(submitted):
        return "it could not be graded automatically, and needs review"
    if any(answers[grade.id].changed and grade.needs_manual_grade for grade in grades):
        return "an answer or its automatic score changed after it was marked"
    return "" if all(map(_is_scored, grades)) else "the written answer awaits its mark"


def has_automatic_part(submitted: Any) -> bool:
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


def _added(session: Any, kind: Any, cell_id: str, submitted: Any) -> Any:
    """For a cell that the lesson gained after this submission was first recorded."""
    row = kind(id=api.new_uuid(), cell_id=cell_id, notebook=submitted)
    session.add(row)
    return row
