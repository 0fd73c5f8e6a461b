"""A mark means what its marker meant, belongs to the work that was marked, and is explained to the student."""

import random
import re
from dataclasses import replace

import pytest

from marking_samples import SHEET, STEM, UNREADABLE, WRITTEN, item, mark, result
from treebook_grader.marking.marks import Marks, Owner
from treebook_grader.marking.marks_file import WHOLE
from treebook_grader.marking.marks_folder import MarksFolder
from treebook_grader.marking.outcomes import WHY_HELD, answers_to_mark
from treebook_grader.marking.rubric import read_rubric
from treebook_grader.reports.pages import feedback_page
from treebook_grader.reports.summary import ClassSummary
from treebook_grader.results import Grade, Lateness, Receipt, Student
from treebook_grader.store.folder import Store

ADA, PAIR = Owner(STEM, ("ada",), "w1"), Owner(STEM, ("ada", "bo"), "w1")
SHARES, EXAMPLE = (each.item for each in read_rubric(SHEET, WRITTEN).items)


def graded(now, *records, owner=ADA, others=(), readings=None):
    marks = Marks(records, [owner, *others], {STEM: SHEET}, readings or {})
    return marks.apply(Grade(Receipt(Student(owner.ids[0])), now), owner)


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
    assert [note.split()[0] for note in marks.notes] == ([] if who_has_it else ["ada"])


def test_a_mark_stays_when_the_same_file_is_read_as_less_but_not_as_more(tmp_path):
    first, folder = result("Shares.\n\nA badge."), MarksFolder(Store(tmp_path))
    folder.remember(answers_to_mark(first, SHEET, "w1"))

    def final(text, work="w1"):
        owner = replace(ADA, work=work)
        return graded(
            result(text), mark(first, points=1), owner=owner, readings=folder.readings()
        ).final_score

    assert [final("Shares."), final(""), final("Shares, and a good deal more."), final("", "w2")] == [
        7,
        7,
        None,
        None,
    ]


def test_a_typed_score_stays_when_an_item_is_repriced():
    old = item("a", 1)
    assert (
        graded(result(), old, item("a", 0.5, replaces=[old]), mark(result(), typed=2, items=("a",))).earned
        == 8
    )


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
def test_only_different_scores_conflict_and_both_comments_are_kept(one, other, score):
    grade = graded(
        result(), mark(result(), comment="A", **one), mark(result(), by="bo", comment="B", **other)
    )
    assert grade.written_score == score
    assert (grade.marks.comments, grade.marks.why_held) == (
        ({WRITTEN: "A\n\nB"}, {}) if score else ({}, {WRITTEN: WHY_HELD["conflict"]})
    )


def test_partners_who_were_marked_apart_and_hand_in_new_work_have_a_changed_answer():
    apart = mark(result("Hers."), typed=1), mark(result("His."), student="bo", typed=2)
    assert graded(result("Ours."), *apart, owner=PAIR).marks.why_held == {WRITTEN: WHY_HELD["changed"]}


def test_a_whole_file_has_one_score_and_a_good_copy_brings_one_hold():
    whole = mark(UNREADABLE, WHOLE, typed=6.9)
    grade = graded(UNREADABLE, whole)
    assert (grade.final_score, grade.final_max_score, grade.result.exercises) == (6.9, 8, ())
    assert graded(result(""), whole).marks.to_confirm == [WHOLE]
    assert graded(result(""), whole, mark(result(""), WHOLE, replaces=[whole])).final_score == 6


@pytest.mark.parametrize(
    ("fields", "given"),
    [
        ({"items": (SHARES,)}, [True, False]),
        ({"points": 0}, [False, False]),
        ({"typed": 1}, [None, None]),
        ({"typed": 2, "items": (SHARES,)}, [True]),
        ({"items": ("off",), "deducts": True}, [True]),
        ({"comment": "Hm."}, []),
    ],
)
def test_the_student_is_shown_the_items_that_they_missed(fields, given):
    grade = graded(result(), item("off", -0.5), mark(result(), **fields))
    assert [each.given for each in grade.marks.items.get(WRITTEN, ())] == given
    assert feedback_page(grade, SHEET).count('class="missed"') == given.count(False)


def figures(html, table):
    cells = re.findall(
        r'class="number">([^<]*)', re.search(f'(?s)<table class="{table}">.*?</table>', html)[0]
    )
    return [float(text.split()[0].replace("−", "-")) for text in cells]


def test_what_the_student_sees_adds_up():
    rng, items = random.Random(0), [item("third", 2 / 3), item("off", -0.25)]
    checked = 0
    for _ in range(60):
        fields = rng.choice([{"typed": 1.3}, {"points": 0.5}, {"points": 2}, {"deducts": True}, {}])
        fields |= {"items": tuple(rng.sample([SHARES, "third", "off"], rng.randint(1, 2)))}
        now = result(entropy=rng.choice([1.33, 4]), out_of=rng.choice([2, 5]))
        grade = graded(now, *items, mark(result(), extra=rng.choice([0, 0.5]), **fields))
        if grade.final_score is not None:
            grade = replace(grade, lateness=Lateness(1, 0, 0.1))
            html = feedback_page(grade, SHEET)
            *steps, total = figures(html, "sum")
            assert sum(steps) == pytest.approx(total) == grade.final_score
            assert sum(figures(html, "rubric")) == pytest.approx(grade.written_score)
            checked += 1
    assert checked > 30


@pytest.mark.parametrize(("score", "is_told"), [(4, False), (3, True)])
def test_an_exercise_overridden_to_full_marks_loses_the_tutors_complaint(score, is_told):
    grade = graded(result("", 1), mark(result("", 1), "entropy", typed=score))
    assert ("log2" in feedback_page(grade, SHEET)) == is_told


def test_the_report_counts_each_rubric_item():
    given = {"a": (SHARES,), "b": (SHARES,), "c": (SHARES, EXAMPLE)}
    marks = {id: mark(result(), student=id, items=items) for id, items in given.items()}
    grades = [graded(result(), each, owner=Owner(STEM, (id,), "")) for id, each in marks.items()]
    lesson = ClassSummary(grades, {STEM: SHEET}).lessons[STEM]
    assert (list(lesson.items[WRITTEN].values()), lesson.by_rubric[WRITTEN]) == ([3, 1], 3)
    assert [(topic.kind, list(topic.grades)) for topic in lesson.to_reteach] == [("missed", ["a", "b"])]
