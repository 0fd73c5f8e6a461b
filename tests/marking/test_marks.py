"""What a mark comes to after regrades, resubmissions and changes of points."""

import re
from collections import Counter
from dataclasses import replace

import pytest

from course_cases import COURSE
from marking_samples import (
    SHEET,
    STEM,
    UNREADABLE,
    WHOLE,
    WRITTEN,
    feedback,
    grade,
    item,
    mark,
    page_of,
    result,
    save,
    shown_to_marker,
    with_rubric,
)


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
def test_an_override_after_the_tests_change(graded, then, override, now, counts, is_held):
    row = graded(result("", now), mark(result("", then), "entropy", points=override))
    assert (row.score, row.final_score) == (2 + counts, None if is_held else 2 + counts)


def test_an_overtaken_override_keeps_its_comment_and_extra_credit(graded):
    row = graded(result("", 4), mark(result("", 2), "entropy", points=3, extra=0.5, comment="Neat."))
    assert (row.final_score, row.comments) == (2 + 4.5, ["Neat."])


def test_an_item_without_points_does_not_pin_the_automatic_score(graded):
    records = item("style", 0, question="entropy"), mark(result("", 4), "entropy", items=("style",))
    assert graded(result("", 1), *records).final_score == 3


@pytest.mark.parametrize("now", [result("Another."), result(plot="data:image/png;base64,AA==")])
def test_a_changed_answer_is_held_until_its_mark_is_confirmed(graded, now):
    first = mark(result(), points=2, comment="Good.")
    held = graded(now, first)
    assert (held.written_score, held.final_score) == (2, None)
    assert re.fullmatch(r"\(.*earlier.*\) Good\.", *held.comments)
    assert graded(now, first, mark(now, points=2, replaces=[first])).final_score == 8


def test_a_mark_keeps_its_share_and_follows_its_items(graded):
    old = item("shares", 1, comment="Yes.")
    new = item("shares", 0.75, comment="Yes.", replaces=[old])
    row = graded(result(out_of=4), old, new, mark(result(), items=("shares",), points=0.5, extra=1))
    assert row.written_score == 1.5 + 1 + 1
    assert re.search(r'(?s)class="given">.*?Item shares.*?Yes\..*?"number">([^<]*)', row.page)[1] == "+1.5"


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
def test_no_score_is_guessed(graded, records):
    row = graded(result(), *records)
    assert (row.written_score, row.final_score, row.notes.partition(":")[0]) == (None, None, WRITTEN)


def test_markers_who_agree_are_no_conflict(graded):
    assert graded(result(), mark(result(), points=1), mark(result(), points=1, by="bo")).final_score == 7


def test_work_in_doubt_is_final_once_each_doubt_has_a_score(graded):
    doubted = result("", 0, doubt="The grader lacks a library.")
    assert graded(doubted, mark(doubted, "entropy", comment="Hm.", extra=1)).status == "needs_review"
    assert graded(doubted, mark(doubted, "entropy", points=3)).final_score == 5


def test_unreadable_work_is_final_once_every_part_has_a_score(graded):
    *most, last = [mark(UNREADABLE, name, points=1) for name in (WRITTEN, "surprise", "entropy")]
    assert graded(UNREADABLE, *most).status == "needs_review"
    assert graded(UNREADABLE, *most, last).final_score == 3
    assert graded(result(), *most, last).final_score is None


def test_unreadable_work_keeps_its_score_when_the_lesson_gains_an_exercise(graded):
    given = [mark(UNREADABLE, name, points=1) for name in (WRITTEN, "surprise", "entropy")]
    sheet = replace(SHEET, points={"surprise": 1, "entropy": 4, "new": 1, WRITTEN: 2})
    assert graded(UNREADABLE, *given, sheets=[sheet]).final_score == 3
    assert graded(UNREADABLE, *given[:2], sheets=[sheet]).final_score is None


def test_work_that_needs_review_for_no_one_exercise_is_not_final_unasked(graded):
    assert graded(replace(result(""), status="needs_review")).final_score is None


def test_partners_keep_their_mark_whichever_of_them_hands_in(graded):
    row = graded(result(), mark(result(), points=1), student="bo", partners={STEM: [["ada", "bo"]]})
    assert row.written_score == 1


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
    assert "ceiling" not in page
    assert "Send it again." in page_of(tmp_path, "cut")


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
def test_a_list_item_that_begins_with_its_worth_is_a_rubric_item(tmp_path, line, points):
    sheet = with_rubric(f"Because.\n\n- 3 bits: a fact\n\n**Rubric.**\n\n{line}\n", 6)
    shown = shown_to_marker(grade(tmp_path, {"ada": result()}, [sheet]))
    assert [(each["text"], each["points"]) for each in shown["seeds"]] == [("Why", points)]
    model = re.sub("<.*?>", " ", shown["lessons"][STEM]["models"][WRITTEN])
    assert model.split() == ["Because.", "3", "bits:", "a", "fact"]


def test_each_lessons_items_add_up_to_its_points(tmp_path):
    sheets, totals = [each.sheet for each in COURSE], Counter()
    for each in shown_to_marker(grade(tmp_path, {"ada": result()}, sheets))["seeds"]:
        totals[each["question"]] += each["points"]
    assert totals and totals == pytest.approx(
        {name: each.points[name] for each in sheets for name in each.rubrics}
    )
