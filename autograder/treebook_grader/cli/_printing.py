"""What the commands that write reports say when they finish. It fits a screen or two, whatever the class."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median

import click

from treebook_grader.gradebooks.upload import MOODLE_ORDER
from treebook_grader.reports.changes import FINAL
from treebook_grader.reports.publish import Reports
from treebook_grader.results import Grade
from treebook_grader.wording import counted, number, printable, some

LONGEST_TABLE = 50
LONGEST_LIST = 12
LONGEST_NOTE = 400


def print_results(published: Reports, out: Path) -> None:
    grades = published.grades
    click.echo("\n".join(_student_table(grades) if len(grades) <= LONGEST_TABLE else _lesson_table(grades)))
    if len(grades) > LONGEST_TABLE:
        review = [grade for grade in grades if grade.result.status == "needs_review"]
        print_list("To review", [f"{grade.student.id}: {grade.why_review}" for grade in review])
    moved = [
        f"{change.student} {change.lesson}: {'' if change.what == FINAL else change.what + ' '}"
        f"{number(change.before) or 'none'} -> {number(change.after) or 'none'} ({change.why})"
        for change in published.changes.scores
    ]
    print_list("Scores that moved", moved)
    for heading, notes in published.notes.items():
        print_list(heading, notes)
    print_list("The roster and the upload file", [_shortened(note) for note in published.upload_notes])
    if later := some(published.later_folders):
        click.echo(f"\nSlip days in {later} depend on this. `treebook term` brings every week up to date.")
    counts = Counter(grade.result.status for grade in grades)
    excused = f", {counts['excused']} excused" if counts["excused"] else ""
    totals = f"{counts['graded']} graded, {counts['needs_review']} to review, {counts['missing']} missing"
    click.echo(f"\n{totals}{excused}.")
    click.echo(f"Grades:        {out / 'grades.csv'} and {out / 'exercises.csv'}")
    click.echo(f"Feedback:      {out / 'feedback'}")
    click.echo(f"Class report:  {out / 'report.html'}")
    if published.similar_pairs:
        click.echo(f"Similar work:  {out / 'similar.html'} ({counted(published.similar_pairs, 'pair')})")
    for name in filter(lambda name: name.startswith("upload/"), published.outputs.names):
        click.echo(f"To upload:     {out / name}")
    roster, rows = published.class_list.roster, published.class_list.rows
    is_matched = not roster or any(row.choice and row.person.is_listed for row in rows)
    if is_matched and "moodle" in {roster and roster.lms, *(grade.student.lms for grade in grades)}:
        click.echo("\n".join(f"               {step}" for step in MOODLE_ORDER))
    own = [grade for grade in grades if grade.result.status == "graded" and not grade.handed_in_by]
    if waiting := sum(grade.earned is None for grade in own):
        verb = "awaits" if waiting == 1 else "await"
        click.echo(f"{waiting} {verb} a mark: treebook mark {shlex.quote(str(out))}")


def print_list(heading: str, lines: Sequence[str], most: int = LONGEST_LIST) -> None:
    if len(lines) > most:
        lines = [*lines[: most - 1], f"... and {len(lines) - most + 1} more, which report.html lists."]
    if lines:
        click.echo("\n  ".join([f"\n{heading}:", *map(printable, lines)]))


def _student_table(grades: Sequence[Grade]) -> Iterator[str]:
    rows = [("student", "lesson", "status", "score", "")]
    for grade in grades:
        result, student = grade.result, grade.student
        score = "" if grade.score is None else f"{number(grade.score)} / {number(result.max_score)}"
        # Canvas's and Moodle's numbers mean nothing to the person reading.
        who = f"{student.id} {student.name[:30]}" if student.id.isdigit() else student.id
        remark = grade.why_held or grade.why_review or ", ".join(_remarks(grade))
        rows.append((printable(who.strip()), result.lesson, result.status, score, printable(remark)))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for *words, score, remark in rows:
        yield "  ".join([*map(str.ljust, words, widths), score.rjust(widths[3]), remark]).rstrip()


def _remarks(grade: Grade) -> Iterator[str]:
    if late := grade.lateness:
        yield f"{counted(late.days, 'day')} late" if late.days else "late"
    is_marked = any(each.name in grade.marks.scores for each in grade.result.manual)
    if grade.final_score is not None and (grade.penalty or is_marked):
        yield f"final score {number(grade.final_score)} / {number(grade.final_max_score)}"
    yield from grade.result.flags
    yield from dict.fromkeys(each.mistake for each in grade.result.exercises if each.mistake)


def _lesson_table(grades: Sequence[Grade]) -> Iterator[str]:
    """Yield a line for each lesson, for a class that is too large to list."""
    by_lesson = defaultdict(list)
    for grade in grades:
        if grade.score is not None:
            by_lesson[grade.result.lesson].append((grade.score, grade.result.max_score or 0))
    for stem, scores in sorted(by_lesson.items()):
        yield (
            f"{stem}: {len(scores)} graded, median {number(median(score for score, _ in scores))} of "
            f"{' or '.join(map(number, sorted({most for _, most in scores})))}, "
            f"{sum(score >= most for score, most in scores)} with full marks."
        )


def _shortened(note: str) -> str:
    """Cut the middle out of a note. It may name hundreds of students, and then says why."""
    start, end = note[: LONGEST_NOTE // 5].rpartition(" ")[0], note[-LONGEST_NOTE // 3 :].partition(" ")[2]
    return note if len(note) <= LONGEST_NOTE else f"{start} [... see report.html ...] {end}"
