"""Copies are found, and what honest students have in common is no evidence."""

import random
from dataclasses import replace
from functools import cache
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from classroom import rows
from course_cases import key
from made_up_students import STEM, disguised, filled, honest_class, traced, written
from marking_samples import grade, published
from treebook_grader.copying.comparison import similar_pairs
from treebook_grader.copying.traces import take_traces
from treebook_grader.work import Cell

KEY = key(STEM)
HONEST = honest_class(KEY, 300, seed=11)
ODD = {
    "entropy": """def entropy(probabilities):
    total, at = 0.0, len(probabilities)
    while at > 0:
        at -= 1
        try:
            total = total - float(probabilities[at]) * math.log(probabilities[at]) / math.log(2)
        except ValueError:
            pass  # nothing to add
    return max(total, 0.0)""",
    "label_entropy": """def label_entropy(labels):
    kinds, counts = sorted(map(str, labels)), [1]
    for p, q in zip(kinds, kinds[1:]):
        if p == q:
            counts[-1] += 1
        else:
            counts.append(1)
    return entropy(np.divide(counts, sum(counts)))""",
}


@cache
def honest_grades():
    return [traced(KEY, student, cells) for student, cells in HONEST.items()]


def listed(others, **notebooks):
    grades = [traced(KEY, student, cells) for student, cells in notebooks.items()]
    return {(pair.a.id, pair.b.id) for pair in similar_pairs([*honest_grades()[1 : 1 + others], *grades])}


def reference(text="", **changes):
    return filled(KEY, {**KEY.sources, **changes}, text)


@pytest.mark.parametrize("size", [3, 12, 300])
def test_students_who_work_alone_give_no_pair(size):
    grades = honest_grades()
    assert not any(similar_pairs(grades[start : start + size]) for start in range(0, 300, size))


@pytest.mark.parametrize(("copies", "others"), [(2, 0), (2, 1), (2, 10), (5, 0), (5, 7), (5, 295), (10, 2)])
def test_identical_notebooks_are_found(copies, others):
    ring = dict.fromkeys("abcdefghij"[:copies], HONEST["s0000"])
    assert listed(others, **ring) == set(combinations(ring, 2))


@pytest.mark.parametrize(("copies", "others"), [(2, 1), (5, 7), (5, 295)])
def test_new_names_comments_and_prose_do_not_hide_copied_code(copies, others):
    rng = random.Random(0)
    ring = {name: disguised(KEY, reference(**ODD), rng, rewrite=True) for name in "abcde"[:copies]}
    assert listed(others, **ring) == set(combinations(ring, 2))


def test_a_lightly_reworded_answer_is_found():
    text = (
        "Picture ten drawers of socks where nearly every sock lives in the top one. You would hardly need to ask "
        "which drawer to open, so the surprise is tiny, maybe a fifth of a bit. My brother has two drawers that "
        "he fills evenly, and finding his socks costs one whole question every single morning."
    )
    reworded = text.replace("Picture", "Imagine").replace("tiny", "small").replace("brother", "cousin")
    assert listed(299, a=reference(text), b=reference(reworded)) == {("a", "b")}


@pytest.mark.parametrize(
    "text", ["", "I don't know", "Sorry, I did not have the time to answer this question."]
)
def test_what_honest_students_share_is_no_evidence(text):
    shared = {
        name: KEY.wrong_source(name, mistakes[-1].ways[-1])
        for name in KEY.names
        if (mistakes := KEY.mistakes.of(name))
    }
    shared["coin_entropies"] = "coin_entropies = {'fair coin': 1.443, '0.7/0.3 coin': 1.271}"
    shared["entropy"] = (
        "def entropy(ps):\n    h = 0\n    for p in ps:\n        if p > 0:\n"
        "            h -= p * np.log2(p)\n    return h"
    )
    hint = Cell("markdown", " ".join(KEY.unsealed["entropy"].hints))
    set_up = Cell(
        "code", f"# treebook: set-up\n# {written(random.Random(0))}\n{'x' * 300_000}", "treebook_begin"
    )
    one, other = (
        [set_up, *reference(text, **shared, loaded_die=f"loaded_die = {letter!r}"), hint] for letter in "ab"
    )
    assert not listed(1, a=one, b=other)


def test_notebooks_that_were_barely_begun_are_no_pair():
    begun = filled(KEY, {"entropy": KEY.sources["entropy"]}, "I don't know")
    assert not listed(1, a=begun, b=begun, c=KEY.edition.cells, d=KEY.edition.cells)


@pytest.mark.parametrize(("id", "is_evidence"), [("9f3c1a7e", True), ("cell-0042", False), ("", False)])
def test_the_drawn_id_of_an_added_cell_is_evidence(id, is_evidence):
    a, b = ([*HONEST[student], Cell("code", "", id)] for student in ("s0000", "s0009"))
    assert bool(listed(3, a=a, b=b)) == is_evidence


def test_a_cell_that_the_whole_of_a_small_class_has_was_handed_out():
    added = Cell("markdown", "Due on Friday.", "9f3c1a7e")
    assert not listed(0, **{student: [added, *HONEST[student]] for student in list(HONEST)[:4]})


def test_partners_are_no_pair_but_whoever_copies_them_is():
    a, b, c = (traced(KEY, student, HONEST["s0000"]) for student in "abc")
    a, b = replace(a, partners=(b.receipt.student,)), replace(b, partners=(a.receipt.student,))
    assert not similar_pairs([a, b])
    assert [(pair.a.id, pair.b.id) for pair in similar_pairs([a, b, c])] == [("a", "c"), ("b", "c")]


def test_a_ring_is_shown_once_and_its_text_stays_text(tmp_path):
    notebooks = dict.fromkeys(("=a", "b", "c", "d", "e"), reference("<script>alert(1)</script> " * 9, **ODD))
    results = {
        id: traced(KEY, id, cells).result for id, cells in (notebooks | {"f": HONEST["s0000"]}).items()
    }
    published(grade(tmp_path, results))
    pairs, page = rows(tmp_path / "similar.csv"), (tmp_path / "similar.html").read_text(encoding="utf-8")
    assert list(pairs[0]) == ["student_a", "student_b", "lesson", "evidence"]
    found = {(row["student_a"], row["student_b"], row["lesson"]) for row in pairs}
    assert found == {(*pair, STEM) for pair in combinations(["'=a", *"bcde"], 2)}
    assert (page.count("<section"), page.count('<div class="box">')) == (1, 4)
    assert "<script>alert" not in page and "<mark>def entropy" in page


PIECES = [
    "def entropy(",
    "coin_entropies = ",
    '"""',
    "'",
    "#",
    "\n",
    "    ",
    "1e999",
    "0.123",
    "é",
    "\ud800",
    "\\",
]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_traces_need_no_valid_code_and_ignore_the_order_of_cells(source):
    one, other = Cell("code", source), Cell("code", ODD["label_entropy"])
    forth, back = (take_traces(cells, KEY).found for cells in ([one, other], [other, one]))
    assert {each for each in forth if each.kind == "code"} == {each for each in back if each.kind == "code"}
