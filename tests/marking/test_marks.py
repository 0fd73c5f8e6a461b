"""What a mark comes to after regrades, resubmissions and changes of points."""

from dataclasses import replace

import pytest

from course_cases import COURSE
from marking_samples import (
    SHEET,
    STEM,
    UNREADABLE,
    WRITTEN,
    feedback,
    grade,
    item,
    mark,
    result,
    save,
    with_rubric,
)
from treebook_grader.marking.marks import EARLIER, Marks, Owner
from treebook_grader.marking.marks_file import WHOLE
from treebook_grader.marking.rubric import read_rubric
from treebook_grader.results import Grade, Receipt, RubricItem, Student


def graded(now, *records, student="ada", team=(), sheet=SHEET):
    owner = Owner(now.lesson, (student, *team), "")
    return Marks(records, [owner], {STEM: sheet}).apply(Grade(Receipt(Student(student)), now), owner)


@pytest.mark.parametrize(
    ("then", "override", "now", "counts", "is_held"),
    [
        (2, 3, 2, 3, False),
        (2, 3, 4, 4, False),
        (0, 3, 2, 3, False),
        (2, 3, 1, 3, False),
        (4, 1, 4, 1, False),
        (2, 1, 4, 1, True),
        (4, 3, 2, 3, True),
        (4, 2, 2, 2, False),
    ],
)
def test_an_override_after_the_tests_change(then, override, now, counts, is_held):
    found = graded(result("", now), mark(result("", then), "entropy", points=override))
    assert (found.score, found.final_score) == (2 + counts, None if is_held else 2 + counts)


def test_an_overtaken_override_keeps_its_comment_and_extra_credit():
    given = mark(result("", 2), "entropy", points=3, extra=0.5, comment="Neat.")
    marks = graded(result("", 4), given).marks
    assert (marks.scores, marks.comments, marks.overtaken) == (
        {"entropy": 4.5},
        {"entropy": "Neat."},
        ["entropy"],
    )


def test_an_item_without_points_does_not_pin_the_automatic_score():
    records = item("style", 0, question="entropy"), mark(result("", 4), "entropy", items=("style",))
    assert graded(result("", 1), *records).final_score == 3


@pytest.mark.parametrize("now", [result("Another."), result(plot="data:image/png;base64,AA==")])
def test_a_changed_answer_is_held_until_its_mark_is_confirmed(now):
    first = mark(result(), points=2, comment="Good.")
    held = graded(now, first)
    assert (held.written_score, held.final_score, held.marks.comments) == (
        2,
        None,
        {WRITTEN: EARLIER + "Good."},
    )
    assert graded(now, first, mark(now, points=2, replaces=[first])).final_score == 8


def test_a_mark_keeps_its_share_and_follows_its_items():
    old = item("shares", 1, comment="Yes.")
    new = item("shares", 0.75, comment="Yes.", replaces=[old])
    found = graded(result(out_of=4), old, new, mark(result(), items=("shares",), points=0.5, extra=1))
    assert found.written_score == 1.5 + 1 + 1
    assert found.marks.items[WRITTEN][0] == RubricItem("Item shares", 1.5, "Yes.")


@pytest.mark.parametrize(
    "records",
    [
        [mark(result(), points=1), mark(result(), points=2, by="bo")],
        [item("a", 1), item("a", 2, by="bo"), mark(result(), items=("a",))],
        [item("a", 2), item("b", 1), mark(result(), items=("a", "b"))],
        [mark(result(), items=("lost",))],
    ],
    ids=["two marks", "two versions of an item", "over the maximum", "a missing item"],
)
def test_no_score_is_guessed(records):
    found = graded(result(), *records)
    assert (found.written_score, found.final_score, found.marks.to_confirm) == (None, None, [WRITTEN])


def test_markers_who_agree_are_no_conflict():
    assert graded(result(), mark(result(), points=1), mark(result(), points=1, by="bo")).final_score == 7


def test_work_in_doubt_is_final_once_each_doubt_has_a_score():
    doubted = result("", 0, doubt="The grader lacks a library.")
    assert graded(doubted, mark(doubted, "entropy", comment="Hm.", extra=1)).result.status == "needs_review"
    assert graded(doubted, mark(doubted, "entropy", points=3)).final_score == 5


def test_unreadable_work_is_final_once_every_part_has_a_score():
    *most, last = [mark(UNREADABLE, name, points=1) for name in (WRITTEN, "surprise", "entropy")]
    assert graded(UNREADABLE, *most).result.status == "needs_review"
    assert graded(UNREADABLE, *most, last).final_score == 3
    assert graded(result(), *most, last).final_score is None


def test_unreadable_work_keeps_its_score_when_the_lesson_gains_an_exercise():
    given = [mark(UNREADABLE, name, points=1) for name in (WRITTEN, "surprise", "entropy")]
    sheet = replace(SHEET, points={"surprise": 1, "entropy": 4, "new": 1, WRITTEN: 2})
    assert graded(UNREADABLE, *given, sheet=sheet).final_score == 3
    assert graded(UNREADABLE, *given[:2], sheet=sheet).final_score is None


def test_work_that_needs_review_for_no_one_exercise_is_not_final_unasked():
    assert graded(replace(result(""), status="needs_review")).final_score is None


def test_partners_keep_their_mark_whichever_of_them_hands_in():
    assert graded(result(), mark(result(), points=1), student="bo", team=["ada"]).written_score == 1


def test_items_and_comments_reach_the_student_and_the_model_answer_does_not(tmp_path):
    grade(tmp_path, {"ada": result(), "cut": UNREADABLE})
    save(
        tmp_path,
        item("a", 1, comment="Shares it is."),
        item("b", 1),
        mark(result(), items=("a",), comment="Go on."),
    )
    save(tmp_path, mark(UNREADABLE, WHOLE, "cut", comment="Send it again."))
    page = feedback(tmp_path, "ada")
    assert all(text in page for text in ("Item a", "Shares it is.", "Go on."))
    assert "Model answer" not in page
    assert "Send it again." in feedback(tmp_path, "cut")


@pytest.mark.parametrize(
    ("line", "points"),
    [
        ("- Half the points: why", 3),
        ("* **A third of the points:** why", 2),
        ("1. 1,5 points: why", 1.5),
        ("- -1 point: why", -1),
        ("- 25%: why", 1.5),
        ("- No points:\n  why", 0),
    ],
)
def test_a_list_item_that_begins_with_its_worth_is_a_rubric_item(line, points):
    rubric = read_rubric(with_rubric(f"Because.\n\n- 3 bits: a fact\n\n**Rubric.**\n\n{line}\n", 6), WRITTEN)
    assert [(each.text, each.points) for each in rubric.items] == [("Why", points)]
    assert rubric.prose == "Because.\n\n- 3 bits: a fact"


def test_each_lessons_items_add_up_to_its_points():
    sheets = [each.sheet for each in COURSE if each.sheet.rubrics]
    assert sheets
    for sheet in sheets:
        [name] = sheet.rubrics
        assert sum(each.points for each in read_rubric(sheet, name).items) == pytest.approx(
            sheet.points[name]
        )
