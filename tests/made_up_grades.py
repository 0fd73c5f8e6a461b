"""The grades of a made-up class and its pages, with no grading."""

import random

from course_cases import key
from treebook_grader.reports.pages import feedback_page, render
from treebook_grader.reports.summary import ClassSummary
from treebook_grader.results import (
    ExerciseResult,
    Grade,
    HandMarks,
    Lateness,
    LessonResult,
    Receipt,
    Student,
)

STEMS = ("01_entropy", "02_huffman", "05_impurity")
TREES = [
    *("Ash", "Birch", "Cedar", "Douglas", "Érable", "Fir", "Ginkgo", "Hazel", "Ilex", "Juniper"),
    *("Kauri", "Larch", "Maple", "Nutmeg", "Oak", "Pine", "Quince", "Rowan", "Spruce", "Tamarack"),
]


def result(stem, mistakes=None, text="It depends on the shares: $H \\le \\log_2 n$."):
    """`mistakes` gives a known mistake's id by exercise."""
    staff, exercises = key(stem), []
    for name in staff.lesson.automatic:
        points = staff.lesson.points[name]
        known = [each for each in staff.mistakes.of(name) if each.id == (mistakes or {}).get(name)]
        exercises += [
            ExerciseResult(name, 0, points, True, each.id, "It gave a wrong value.", each.advice, "...")
            for each in known
        ] or [ExerciseResult(name, points, points, code=staff.sources[name])]
    for name, each in staff.lesson.manual.items():
        exercises.append(ExerciseResult(name, 0, each.points, bool(text), manual=True, text=text))
    return LessonResult(stem, "graded", staff.sheet.max_score, exercises=tuple(exercises))


def made_up_class(size):
    rng, grades = random.Random(size), []
    for number in range(size):
        student = Student(f"u{7919 * number % 10007:05}", f"{TREES[number // 20]} {TREES[number % 20]}wood")
        for stem in STEMS:
            staff, luck = key(stem), rng.random()
            slips = {
                name: rng.choice(known[: rng.randint(1, 8)]).id
                for name in staff.names
                if (known := staff.mistakes.of(name)) and rng.random() < 0.25
            }
            work = result(stem, slips)
            if luck < 0.04:
                reason = "The notebook is cut off." if luck < 0.01 else ""
                work = LessonResult(stem, "needs_review" if reason else "missing", work.max_score, reason)
            marks = HandMarks(
                {f"{staff.lesson.topic}_written": rng.choice([0, 1, 2])} if stem == STEMS[0] else {}
            )
            late = Lateness(2, 0, 0.2, "It was 2 days late, which costs 20%.") if luck > 0.9 else None
            grades.append(Grade(Receipt(student), work, marks, late))
    return grades


def report_page(grades, sheets, links, changes=()):
    report = ClassSummary(grades, sheets)
    return render(
        "report.html", report=report, links=links, notes=(), changes=changes, pairs=0, made_up=False
    )


def write_pages(folder, grades, **others):
    """Returns the address of the report."""
    sheets, links = {stem: key(stem).sheet for stem in STEMS}, {}
    for number, grade in enumerate(grades):
        if grade.result.status != "missing":
            links[grade.student.id, grade.result.lesson] = link = f"{number}.html"
            (folder / link).write_text(feedback_page(grade, sheets[grade.result.lesson]), encoding="utf-8")
    (folder / "report.html").write_text(report_page(grades, sheets, links, **others), encoding="utf-8")
    return (folder / "report.html").as_uri()
