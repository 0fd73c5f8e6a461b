"""The report and feedback in a real browser, from made-up grades."""

from dataclasses import replace

import pytest

from course_cases import key
from made_up_grades import made_up_class, report_page, result, write_pages
from treebook_grader.reports.changes import ScoreChange
from treebook_grader.reports.pages import feedback_page
from treebook_grader.results import (
    ExerciseResult,
    Grade,
    HandMarks,
    Lateness,
    LessonResult,
    Receipt,
    RubricItem,
    Student,
)
from treebook_grader.wording import number

pytestmark = pytest.mark.xdist_group("browser")
STEM = "01_entropy"
SHEET = key(STEM).sheet
SOMEONE = Receipt(Student("u1", "Someone"))
PHONE = {"width": 360, "height": 740}


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_report_is_searched_and_sorted_on_a_phone(browser, tmp_path):
    grades = made_up_class(100)
    chosen = grades[12].receipt.student
    page = browser.new_page(viewport=PHONE)
    page.goto(write_pages(tmp_path, grades, changes=[ScoreChange(chosen.id, STEM, 1, 2, "new submission")]))
    waiting = sum(
        grade.written_score is None or (grade.result.status == "needs_review" and not grade.result.exercises)
        for grade in grades
        if grade.result.lesson
    )
    assert page.content().count("await") == 1 and f"{waiting} written answers await" in page.content()
    assert chosen.name in page.locator("tr", has_text="new submission").inner_text()

    made = {}
    for grade in grades[::3]:
        for exercise in filter(lambda each: each.mistake, grade.result.exercises):
            made.setdefault(
                (exercise.mistake, exercise.mistake.startswith("option_") and exercise.name), set()
            ).add(grade.receipt.student.id)
    shown = page.locator(".reteach").first.evaluate("""list => [...list.querySelectorAll(".topics > li")].map(row => [
        +row.querySelector("strong").textContent, [...row.querySelectorAll(".id")].map(id => id.textContent).sort()
    ])""")
    assert len(made) > 8 and [count for count, _ in shown] == sorted(map(len, made.values()), reverse=True)
    assert sorted(who for _, who in shown) == sorted(map(sorted, made.values()))

    students = page.locator(".students")
    assert students.locator("tbody tr").first.inner_text().startswith("Ash Ashwood")
    students.get_by_role("button", name="Student").click()
    assert students.locator("tbody tr").first.inner_text().startswith("Érable Tamarackwood")
    students.get_by_role("button", name="01 entropy").click()
    scores = [float(text) for text in students.locator("td:nth-child(2) strong").all_inner_texts()]
    assert scores == sorted(grade.final_score for grade in grades[::3] if grade.final_score is not None)

    page.get_by_role("searchbox").fill("erablewood ash u0")
    assert set(page.locator(".id:visible").all_inner_texts()) == {chosen.id}
    assert page.locator(".scores tbody tr:visible").count() == 3 and fits(page)
    page.get_by_role("searchbox").fill("")
    assert students.locator("tbody tr:visible").count() == 100 and fits(page)


def test_feedback_shows_the_question_the_marking_and_the_faulty_line(browser):
    work = result(STEM, text="No: $\\log_2 10$ is only a **ceiling**.")
    code = f"def entropy(ps):\n    logs = np.log(ps)  # {'long ' * 40}\n    return -sum(ps * logs)"
    changes = {
        "entropy": {"score": 2, "code": code, "line": code.split("\n")[1].strip(), "observation": "a\nb"}
    }
    exercises = tuple(replace(each, **changes.get(each.name, {})) for each in work.exercises)
    marks = HandMarks(
        {"entropy_written": 1, "loaded_die": 0},
        {"entropy_written": "Give *shares*."},
        items={"entropy_written": (RubricItem("Names the ceiling", 1),)},
    )
    late = Lateness(1, 0, 0.5, "It was 1 day late.")
    page = browser.new_page(viewport=PHONE)
    page.set_content(feedback_page(Grade(SOMEONE, replace(work, exercises=exercises), marks, late), SHEET))
    text = page.inner_text("main")
    earned = SHEET.max_score - SHEET.points["entropy"] + 2 - SHEET.points["loaded_die"] + 1
    assert page.inner_text(".score").startswith(f"{number(earned - round(earned / 2, 2))} of ")
    assert "It was 1 day late." in text
    assert "It falls, however the die is loaded." in text and "A classmate says" in text and "a\nb" in text
    assert "Names the ceiling" in text and "Model answer" not in page.content()
    assert page.inner_text(".comment em") == "shares" and page.locator(".written math").count() == 1
    assert page.inner_text("#entropy mark").strip().startswith("logs = ") and fits(page)
    assert page.text_content("#entropy pre") == code


def test_a_submission_that_needs_review_shows_comments_and_no_doubtful_score():
    doubtful = ExerciseResult("entropy", 0, 4, doubt="The machine ran short of memory.")
    work = LessonResult(STEM, "needs_review", 18, "A score is in doubt.", (doubtful,))
    marks = HandMarks(comments={"label_entropy": "Nearly."}, remark="Please send it **again**.")
    html = feedback_page(Grade(SOMEONE, work, marks), SHEET)
    assert "<strong>again</strong>" in html and "Nearly." in html
    assert "short of memory" not in html and "in doubt" not in html and "0 / 4" not in html


def test_a_question_is_found_above_the_figure_that_goes_with_it():
    assert "Exercise: round 0" in key("07_adaboost").sheet.statements["round_0_numbers"]


def test_a_line_that_occurs_twice_is_not_guessed_at():
    twice = ExerciseResult("f", 0, 1, code="if a:\n    n += 1\nn += 1", line="n += 1")
    html = feedback_page(Grade(SOMEONE, LessonResult(STEM, "graded", 1, exercises=(twice,))), SHEET)
    assert html.count('<span class="line"') == 3 and '<mark class="line"' not in html


def test_the_figures_use_the_score_that_the_student_gets():
    marks = HandMarks({"entropy_written": 2, "entropy": 0})
    html = report_page([Grade(SOMEONE, result(STEM), marks, Lateness(5, 0, 0.5))], {STEM: SHEET}, {})
    assert " 40% " in html and ">8 of 20," in html


def test_the_same_letter_in_two_choices_is_two_mistakes():
    exercises = tuple(ExerciseResult(name, 0, 1, mistake="option_a") for name in ("one", "other"))
    grade = Grade(SOMEONE, LessonResult(STEM, "graded", 2, exercises=exercises))
    assert report_page([grade], {STEM: SHEET}, {}).count('<div class="count">') == 2
