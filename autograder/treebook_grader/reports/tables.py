"""The rows of grades.csv and exercises.csv."""

from collections.abc import Iterable, Iterator, Sequence

from treebook_grader.results import RESULTS_FORMAT, Grade
from treebook_grader.wording import number, printable

GRADE_COLUMNS = (
    *("student", "lesson", "status", "score", "max_score"),
    *("written_score", "written_max_score", "final_score", "final_max_score"),
    *("name", "late", "submitted_at", "file", "flags", "notes", "format"),
    *("days_late", "slip_days", "penalty", "partners"),
)


def grade_table(grades: Iterable[Grade]) -> Iterator[Sequence[str]]:
    yield GRADE_COLUMNS
    for grade in grades:
        receipt, result, late = grade.receipt, grade.result, grade.lateness
        notes = [grade.why_review, grade.why_held, late.question if late else "", *receipt.notes]
        yield [
            as_text(grade.student.id),
            result.lesson,
            result.status,
            number(grade.score),
            number(result.max_score),
            number(grade.written_score) if result.manual else "",
            number(result.written_max_score) if result.manual else "",
            number(grade.final_score),
            number(grade.final_max_score) if result.status == "graded" else "",
            as_text(grade.student.name),
            {True: "yes", False: "no", None: ""}[receipt.late],
            as_text(receipt.submitted_at),
            as_text(receipt.file),
            as_text("; ".join(result.flags)),
            as_text(" ".join(filter(None, notes))),
            str(RESULTS_FORMAT),
            str(late.days) if late and late.days else "",
            str(late.slip_days) if late and not late.question else "",
            number(grade.penalty) if late else "",
            as_text("; ".join(partner.id for partner in grade.partners)),
        ]


def exercise_table(grades: Iterable[Grade]) -> Iterator[Sequence[str]]:
    yield "student", "lesson", "exercise", "score", "max_score", "mistake", "message", "line"
    for grade in grades:
        student, stem = as_text(grade.student.id), grade.result.lesson
        # A single question that is marked by hand has its score in grades.csv.
        for each in grade.result.exercises if len(grade.result.manual) > 1 else grade.result.automatic:
            scores = "" if grade.is_open(each) else number(grade.score_of(each)), number(each.max_score)
            yield student, stem, each.name, *scores, each.mistake, as_text(each.message), as_text(each.line)


def as_text(text: str) -> str:
    """Make one line that a spreadsheet will not run as a formula."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
