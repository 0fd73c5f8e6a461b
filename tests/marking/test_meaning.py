"""A mark means what its marker meant, belongs to the work that was marked, and is explained to the student."""

import random
import re

import pytest

from marking_samples import (
    SHEET,
    STEM,
    UNREADABLE,
    WHOLE,
    WRITTEN,
    grade,
    item,
    late_rules,
    mark,
    page_of,
    published,
    receipt_of,
    result,
    save,
    with_rubric,
)
from treebook_grader.marking.marks import Marks, Owner
from treebook_grader.results import Grade, Receipt, Student

ADA = Owner(STEM, ("ada",), "w1")
SHARES, EXAMPLE = "shares", "example"
# The rubric is these two items, in place of the sheet's own.
ITEMS, BARE = [item(SHARES, 1, place=0), item(EXAMPLE, 1, place=1)], [with_rubric("")]


@pytest.mark.parametrize(
    ("works", "owners", "who_has_it"),
    [
        (("w1",), [Owner(STEM, ("aq1",), "w1")], "aq1"),
        ((), [Owner(STEM, ("aq1",), "w1", former_ids=("ada",))], "aq1"),
        (("w1",), [Owner(STEM, ("ada",), "w2"), Owner(STEM, ("bo",), "w1")], "bo"),
        (("w1",), [Owner(STEM, ("ada",), "w2", ("w1",)), Owner(STEM, ("bo",), "w1")], "ada"),
        (("w1",), [ADA, Owner(STEM, ("bo",), "w1")], "ada"),
        (("w1",), [Owner(STEM, ("bo",), "w1"), Owner(STEM, ("cy",), "w1")], None),
        ((), [Owner(STEM, ("bo",), "w1")], None),
    ],
    ids=["renamed", "format 2", "wrong id", "resubmitted", "copied", "two could be", "gone"],
)
def test_a_mark_follows_the_work_or_is_reported(works, owners, who_has_it):
    marks = Marks([mark(result("", 0), "entropy", typed=4, works=works)], owners, {STEM: SHEET})
    scores = {
        each.ids[0]: marks.apply(Grade(Receipt(Student("")), result("", 0)), each).score for each in owners
    }
    assert scores == {id: 6 if id == who_has_it else 2 for id in scores}
    assert ["ada" in note for note in marks.notes] == ([] if who_has_it else [True])


def test_a_mark_stays_when_the_same_file_is_read_as_less_but_not_as_more(tmp_path):
    first = result("Shares.\n\nA badge.")
    save(tmp_path, mark(first, points=1))

    def final(now, work="w1"):
        return published(grade(tmp_path, {"ada": now}, work=work))["ada"]["final_score"]

    assert [final(first), final(result("Shares.")), final(result(""))] == ["7", "7", "7"]
    assert [final(result("Shares, and a good deal more.")), final(result(""), "w2")] == ["", ""]


def test_a_typed_score_stays_when_an_item_is_repriced(graded):
    old = item("a", 1)
    records = old, item("a", 0.5, replaces=[old]), mark(result(), typed=2, items=("a",))
    assert graded(result(), *records).final_score == 8


@pytest.mark.parametrize(
    ("one", "other", "score"),
    [
        ({"typed": 1}, {"items": (SHARES,)}, 1),
        ({"typed": 1}, {}, 1),
        ({"typed": 1}, {"extra": 0.5}, 1.5),
        ({"typed": 1}, {"typed": 1, "extra": 0.5}, None),
        ({"typed": 1}, {"typed": 2}, None),
    ],
)
def test_only_different_scores_conflict_and_both_comments_are_kept(graded, one, other, score):
    marks = mark(result(), comment="A", **one), mark(result(), by="bo", comment="B", **other)
    row = graded(result(), *ITEMS, *marks)
    assert (row.written_score, row.comments) == (score, ["A B"] if score else [])
    assert re.fullmatch("" if score else rf"{WRITTEN}: .*disagree\.", row.notes)


def test_partners_who_were_marked_apart_and_hand_in_new_work_have_a_changed_answer(graded):
    apart = mark(result("Hers."), typed=1), mark(result("His."), student="bo", typed=2)
    row = graded(result("Ours."), *apart, partners={STEM: [["ada", "bo"]]})
    assert row.final_score is None and re.match(f"{WRITTEN}: .*changed", row.notes)


def test_a_whole_file_has_one_score_and_a_good_copy_brings_one_hold(graded):
    whole = mark(UNREADABLE, WHOLE, typed=6.9)
    row = graded(UNREADABLE, whole)
    assert (row.final_score, row.final_max_score) == (6.9, 8) and "<section" not in row.page
    held = graded(result(""), whole)
    assert held.final_score is None and re.fullmatch("[^:]*whole[^:]*:[^:]*", held.notes)
    assert graded(result(""), whole, mark(result(""), WHOLE, replaces=[whole])).final_score == 6


@pytest.mark.parametrize(
    ("fields", "rows", "needed"),
    [
        ({"items": (SHARES,)}, ["given", "missed"], 0),
        ({"points": 0}, ["missed", "missed"], 0),
        ({"typed": 1}, [], 2),
        ({"typed": 2, "items": (SHARES,)}, ["given"], 0),
        ({"items": ("off",), "deducts": True}, ["given"], 0),
        ({"comment": "Hm."}, [], 0),
    ],
)
def test_the_student_is_shown_the_items_that_they_missed(graded, fields, rows, needed):
    page = graded(result(), *ITEMS, item("off", -0.5), mark(result(), **fields), sheets=BARE).page
    assert (re.findall('class="(given|missed)"', page), page.count('<li class="prose">')) == (rows, needed)


def figures(html, table):
    cells = re.findall(
        r'class="number">([^<]*)', re.search(f'(?s)<table class="{table}">.*?</table>', html)[0]
    )
    return [float(text.split()[0].replace("−", "-")) for text in cells]


def test_what_the_student_sees_adds_up(tmp_path):
    rng, results = random.Random(0), {}
    save(tmp_path, *ITEMS, item("third", 2 / 3), item("off", -0.25))
    for id in (f"s{number}" for number in range(60)):
        fields = rng.choice([{"typed": 1.3}, {"points": 0.5}, {"points": 2}, {"deducts": True}, {}])
        fields |= {"items": tuple(rng.sample([SHARES, "third", "off"], rng.randint(1, 2)))}
        results[receipt_of(id, days_late=1)] = result(
            entropy=rng.choice([1.33, 4]), out_of=rng.choice([2, 5])
        )
        save(tmp_path, mark(result(), student=id, extra=rng.choice([0, 0.5]), **fields))
    table = published(grade(tmp_path, results, BARE, **late_rules(0.1)))
    final = {id: row for id, row in table.items() if row["final_score"] and row["days_late"] == "1"}
    assert len(final) > 30
    for id, row in final.items():
        *steps, total = figures(html := page_of(tmp_path, id), "sum")
        assert sum(steps) == pytest.approx(total) == float(row["final_score"])
        assert sum(figures(html, "rubric")) == pytest.approx(float(row["written_score"]))


@pytest.mark.parametrize(("score", "is_told"), [(4, False), (3, True)])
def test_an_exercise_overridden_to_full_marks_loses_the_tutors_complaint(graded, score, is_told):
    assert ("log2" in graded(result("", 1), mark(result("", 1), "entropy", typed=score)).page) == is_told


def test_the_report_counts_each_rubric_item(tmp_path):
    given = {"a": (SHARES,), "b": (SHARES,), "c": (SHARES, EXAMPLE)}
    save(tmp_path, *ITEMS, *(mark(result(), student=id, items=items) for id, items in given.items()))
    published(grade(tmp_path, dict.fromkeys(given, result()), BARE))
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert re.findall(r'"prose">Item (\w+).*>(\d)\D+(\d)</td></tr>', report) == [
        (SHARES, "3", "3"),
        (EXAMPLE, "1", "3"),
    ]
    [topic] = re.findall(r'(?s)<div class="count">.*?</ul>', report)
    assert "Item example" in topic and re.findall(r"feedback/(\w+)/", topic) == ["a", "b"]
