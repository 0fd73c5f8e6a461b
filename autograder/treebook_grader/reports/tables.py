"""The rows of grades.csv and exercises.csv, and the table that the command prints."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import median

from treebook_grader.reports.pages import number
from treebook_grader.reports.summary import changed_marks, flags
from treebook_grader.results import RESULTS_FORMAT, Grade
from treebook_grader.wording import counted

GRADE_COLUMNS = (
    *("student", "lesson", "status", "score", "max_score"),
    *("written_score", "written_max_score", "final_score", "final_max_score"),
    *("name", "late", "submitted_at", "file", "flags", "notes", "format"),
    *("days_late", "slip_days", "penalty", "partners"),
)
EXERCISE_COLUMNS = ("student", "lesson", "exercise", "score", "max_score", "mistake", "message", "line")


def grade_row(grade: Grade) -> list[str]:
    receipt, result = grade.receipt, grade.result
    is_graded, late = result.status == "graded", grade.lateness
    notes = [result.reason, changed_marks(grade), late.question if late else "", *receipt.notes]
    return [
        as_text(receipt.student.id),
        result.lesson,
        result.status,
        number(grade.score),
        number(result.max_score),
        number(grade.written_score) if result.written else "",
        number(result.written.max_score) if result.written else "",
        number(grade.final_score),
        number(grade.final_max_score) if is_graded else "",
        as_text(receipt.student.name),
        {True: "yes", False: "no", None: ""}[receipt.late],
        as_text(receipt.submitted_at),
        as_text(receipt.file),
        as_text("; ".join(flags(grade))),
        as_text(" ".join(filter(None, notes))),
        str(RESULTS_FORMAT),
        str(late.days) if late and late.days else "",
        str(late.slip_days) if late and not late.question else "",
        number(grade.penalty) if late else "",
        as_text("; ".join(partner.id for partner in grade.partners)),
    ]


def exercise_rows(grade: Grade) -> Iterator[list[str]]:
    student, stem = as_text(grade.receipt.student.id), grade.result.lesson
    for each in grade.result.exercises:
        is_open = each.doubt and each.name not in grade.marks.scores
        scores = "" if is_open else number(grade.score_of(each)), number(each.max_score)
        yield [student, stem, each.name, *scores, each.mistake, as_text(each.message), as_text(each.line)]


def as_text(text: str) -> str:
    """One line that a spreadsheet will not run as a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def printable(text: str) -> str:
    return text if text.isprintable() else "".join(char if char.isprintable() else " " for char in text)


def console_table(grades: Sequence[Grade]) -> str:
    rows = [("student", "lesson", "status", "score", "")]
    for grade in grades:
        result = grade.result
        score = "" if grade.score is None else f"{number(grade.score)} / {number(result.max_score)}"
        mistakes = dict.fromkeys(each.mistake for each in result.exercises if each.mistake)
        remark = printable(
            changed_marks(grade) or result.reason or ", ".join([*_final(grade), *flags(grade), *mistakes])
        )
        student = grade.receipt.student
        # Canvas's and Moodle's numbers mean nothing to the person reading.
        who = f"{student.id} {student.name[:30]}" if student.id.isdigit() else student.id
        rows.append((printable(who.strip()), result.lesson, result.status, score, remark))
    widths = [max(len(row[column]) for row in rows) for column in range(4)]
    return "\n".join(
        f"{student:<{widths[0]}}  {stem:<{widths[1]}}  {status:<{widths[2]}}  {score:>{widths[3]}}  {remark}".rstrip()
        for student, stem, status, score, remark in rows
    )


def lesson_table(grades: Sequence[Grade]) -> str:
    """A line for each lesson, for a class that is too large to list."""
    by_lesson = defaultdict(list)
    for grade in grades:
        if grade.score is not None:
            by_lesson[grade.result.lesson].append((grade.score, grade.result.max_score or 0))
    return "\n".join(
        f"{stem}: {len(scores)} graded, median {number(median(score for score, _ in scores))} of "
        f"{' or '.join(map(number, sorted({most for _, most in scores})))}, "
        f"{sum(score >= most for score, most in scores)} with full marks."
        for stem, scores in sorted(by_lesson.items())
    )


def _final(grade: Grade) -> list[str]:
    """Shown once it is more than the score: with the written answer's mark, or less a penalty."""
    late, written = grade.lateness, grade.result.written
    remarks = [f"{counted(late.days, 'day')} late" if late.days else "late"] if late else []
    if grade.final_score is not None and (grade.penalty or (written and written.name in grade.marks.scores)):
        remarks.append(f"final score {number(grade.final_score)} / {number(grade.final_max_score)}")
    return remarks
