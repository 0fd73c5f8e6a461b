"""The report and feedback in a real browser, from made-up results."""

import re
from dataclasses import replace

import pytest

from classroom import rows
from course_cases import key
from made_up_grades import made_up_class, result, student
from marking_samples import grade, item, late_rules, mark, page_of, published, receipt_of, save
from treebook_grader.results import (
    ExerciseResult,
    LessonResult,
)

pytestmark = pytest.mark.xdist_group("browser")
STEM = "01_entropy"
SHEET = key(STEM).sheet
PHONE = {"width": 360, "height": 740}


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def pages(out, work, *marks, days_late=0):
    """The feedback on Ada's work, and the class report. A day late costs half."""
    save(out, *marks)
    published(grade(out, {receipt_of("ada", days_late=days_late): work}, [SHEET], **late_rules(0.5)))
    return page_of(out, "ada"), (out / "report.html").read_text(encoding="utf-8")


def test_the_report_is_searched_and_sorted_on_a_phone(browser, tmp_path):
    made_up_class(tmp_path, 100, resubmitter=4)
    grades, (id, name) = rows(tmp_path / "grades.csv"), student(4)
    page = browser.new_page(viewport=PHONE)
    page.goto((tmp_path / "report.html").as_uri())
    assert {row["status"] for row in grades} == {"graded", "needs_review", "missing"}
    read = {(row["student"], row["lesson"]) for row in rows(tmp_path / "exercises.csv")}
    waiting = sum((row["student"], row["lesson"]) in read and not row["final_score"] for row in grades)
    assert page.locator("p", has_text="treebook mark").inner_text().split()[0] == str(waiting)
    assert name in page.locator("tr", has_text="submission:").inner_text()

    made = {}
    for row in rows(tmp_path / "exercises.csv"):
        if row["lesson"] == STEM and (mistake := row["mistake"]):
            made.setdefault((mistake, mistake.startswith("option_") and row["exercise"]), set()).add(
                row["student"]
            )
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
    assert scores == sorted(
        float(row["final_score"]) for row in grades if row["lesson"] == STEM and row["final_score"]
    )

    page.get_by_role("searchbox").fill("erablewood ash u0")
    assert set(page.locator(".id:visible").all_inner_texts()) == {id}
    assert page.locator(".scores tbody tr:visible").count() == 3 and fits(page)
    page.get_by_role("searchbox").fill("")
    assert students.locator("tbody tr:visible").count() == 100 and fits(page)


def test_feedback_shows_the_question_the_marking_and_the_faulty_line(browser, tmp_path):
    work = result(STEM, text="No: $\\log_2 10$ is only a **ceiling**.")
    code = f"def entropy(ps):\n    logs = np.log(ps)  # {'long ' * 40}\n    return -sum(ps * logs)"
    changes = {
        "entropy": {"score": 2, "code": code, "line": code.split("\n")[1].strip(), "observation": "a\nb"}
    }
    exercises = tuple(replace(each, **changes.get(each.name, {})) for each in work.exercises)
    work = replace(work, exercises=exercises)
    marks = [
        item("a", 1, text="Names the ceiling"),
        mark(work, items=("a",), comment="Give *shares*."),
        mark(work, "loaded_die", typed=0),
    ]
    page = browser.new_page(viewport=PHONE)
    page.set_content(pages(tmp_path, work, *marks, days_late=1)[0])
    text = page.inner_text("main")
    earned = SHEET.max_score - SHEET.points["entropy"] + 2 - SHEET.points["loaded_die"] + 1
    assert float(page.inner_text(".score").split()[0]) == round(earned - round(earned / 2, 2), 2)
    assert "50%" in text
    assert "It falls, however the die is loaded." in text and "A classmate says" in text and "a\nb" in text
    assert "Names the ceiling" in text and "Model answer" not in page.content()
    assert page.inner_text(".comment em") == "shares" and page.locator(".written math").count() == 1
    assert page.inner_text("#entropy mark").strip().startswith("logs = ") and fits(page)
    assert page.text_content("#entropy pre") == code


def test_a_submission_that_needs_review_shows_comments_and_no_doubtful_score(tmp_path):
    doubtful = ExerciseResult("entropy", 0, 4, doubt="The machine ran short of memory.")
    exercises = doubtful, ExerciseResult("label_entropy", 1, 3)
    work = LessonResult(STEM, "needs_review", 18, "A score is in doubt.", exercises)
    marks = (
        mark(work, "label_entropy", comment="Nearly."),
        mark(work, "", comment="Please send it **again**."),
    )
    html, _ = pages(tmp_path, work, *marks)
    assert "<strong>again</strong>" in html and "Nearly." in html
    assert doubtful.doubt not in html and work.reason not in html and "0 / 4" not in html


def test_a_file_that_was_not_read_has_no_written_answer_to_await(tmp_path):
    written = ExerciseResult("entropy_written", 0, 2, True, manual=True, text="It is a mean.")
    for name, exercises in {"read": (written,), "unread": ()}.items():
        (tmp_path / name).mkdir()
        _, report = pages(tmp_path / name, LessonResult(STEM, "needs_review", 18, "Why.", exercises))
        assert ("1 written answer await" in report) == bool(exercises)


def test_a_question_is_found_above_the_figure_that_goes_with_it():
    assert "Exercise: round 0" in key("07_adaboost").sheet.statements["round_0_numbers"]


def test_a_line_that_occurs_twice_is_not_guessed_at(tmp_path):
    twice = ExerciseResult("f", 0, 1, code="if a:\n    n += 1\nn += 1", line="n += 1")
    html, _ = pages(tmp_path, LessonResult(STEM, "graded", 1, exercises=(twice,)))
    assert html.count('<span class="line"') == 3 and '<mark class="line"' not in html


def test_the_figures_use_the_score_that_the_student_gets(tmp_path):
    work = result(STEM)
    _, html = pages(tmp_path, work, mark(work, typed=2), mark(work, "entropy", typed=0), days_late=1)
    assert " 40% " in html and 'data-sort="8"><strong>8</strong>' in html and re.search(r">8\D+20,", html)


def test_the_same_letter_in_two_choices_is_two_mistakes(tmp_path):
    exercises = tuple(ExerciseResult(name, 0, 1, mistake="option_a") for name in ("one", "other"))
    _, html = pages(tmp_path, LessonResult(STEM, "graded", 2, exercises=exercises))
    assert html.count('<div class="count">') == 2
