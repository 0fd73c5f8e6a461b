"""The rows of grades.csv and exercises.csv, and the table that the command prints."""

from collections.abc import Iterator, Sequence

from treebook_grader.reports.pages import number
from treebook_grader.reports.summary import changed_marks, flags
from treebook_grader.results import RESULTS_FORMAT, Grade

GRADE_COLUMNS = (
    *("student", "lesson", "status", "score", "max_score"),
    *("written_score", "written_max_score", "final_score", "final_max_score"),
    *("name", "late", "submitted_at", "file", "flags", "notes", "format"),
)
EXERCISE_COLUMNS = ("student", "lesson", "exercise", "score", "max_score", "mistake", "message", "line")


def grade_row(grade: Grade) -> list[str]:
    receipt, result = grade.receipt, grade.result
    is_graded = result.status == "graded"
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
        as_text(" ".join(filter(None, [result.reason, changed_marks(grade), *receipt.notes]))),
        str(RESULTS_FORMAT),
    ]


def exercise_rows(grade: Grade) -> Iterator[list[str]]:
    student, stem = as_text(grade.receipt.student.id), grade.result.lesson
    for each in grade.result.exercises:
        scores = number(grade.score_of(each)), number(each.max_score)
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
        rows.append((printable(grade.receipt.student.id), result.lesson, result.status, score, remark))
    widths = [max(len(row[column]) for row in rows) for column in range(4)]
    return "\n".join(
        f"{student:<{widths[0]}}  {stem:<{widths[1]}}  {status:<{widths[2]}}  {score:>{widths[3]}}  {remark}".rstrip()
        for student, stem, status, score, remark in rows
    )


def _final(grade: Grade) -> list[str]:
    """Shown once the written answer has its mark."""
    written = grade.result.written
    if written is None or written.name not in grade.marks.scores or grade.final_score is None:
        return []
    return [f"final score {number(grade.final_score)} / {number(grade.final_max_score)}"]
