"""What is said of a wrong answer is true of it, and its examples can be used."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from course_cases import key
from treebook import Cut, Leaf, Split, check
from treebook.checking.literals import as_code, from_code, replayable
from treebook.checking.pictures import fenced, outline
from treebook.panels import with_code
from typed_cells import checked, displayed, notebook, typed

TERMS = "p[p > 0] * np.log2(p[p > 0])"


@pytest.mark.parametrize(
    ("result", "mistake"),
    [
        ("np.sum(p * np.log(p))", "nats_and_sign"),
        (f"np.sum({TERMS})", "sign"),
        (f"-np.sum({TERMS}) * np.log10(2)", "base_ten"),
        (f"-np.sum({TERMS}) * 3", "constant_factor"),
        (f"-np.sum({TERMS}) + 1", "constant_offset"),
        (f"-{TERMS}", "not_summed"),
        (f"[-np.sum({TERMS})]", "wrong_shape"),
        (f"int(-np.sum({TERMS}))", "integers_for_floats"),
        (f"round(-np.sum({TERMS}), 2)", "rounded"),
        ("1.25", "constant"),
        ("np.sum(p ^ 2)", "caret_for_power"),
        ("np.sum(np.ln(p))", "no_such_logarithm"),
        ("np.sum(np.log(p, 2))", "base_as_argument"),
        ("math.log2(p)", "array_for_number"),
        ("1 if p > 0 else 0", "array_as_condition"),
        ("p[len(p)]", "index_out_of_range"),
    ],
)
def test_a_mistake_that_nobody_listed_is_described(result, mistake):
    assert typed("01_entropy", "entropy", f"def entropy(p):\n    return {result}").advice.mistake == mistake


def test_one_wrong_entry_is_described():
    source = "def gradient_step(w, X, e, r):\n    return np.append((w - r * X.T @ e / len(X))[:-1], 7)"
    assert "last" in typed("04_cross_entropy", "gradient_step", source).advice.text


def test_state_that_outlives_a_call_is_described():
    source = f"terms = []\ndef entropy(p):\n    terms.extend({TERMS})\n    return -sum(terms)"
    assert typed("01_entropy", "entropy", source).advice.mistake == "keeps_state"


@pytest.mark.parametrize(
    ("body", "is_the_cause"),
    [
        ("q = p\n    q[q == 0] = 1\n    q **= -1\n    return p @ np.log2(q)", True),
        ("p.sort()\n    return -p @ np.log2(p + 0.3) * p[0]", False),
    ],
)
def test_a_changed_input_is_named_only_if_it_is_the_cause(body, is_the_cause):
    advice = typed("01_entropy", "entropy", f"def entropy(p):\n    {body}").advice
    assert (advice.mistake == "changes_input") == is_the_cause


def test_a_relation_between_labels_is_not_taken_for_a_cause():
    source = "def majority_vote(votes):\n    return votes[0]"
    assert typed("08_random_forest", "majority_vote", source).advice.mistake in (
        "",
        "position_in_votes",
    )


def test_a_listed_mistake_is_not_named_for_agreeing_on_the_visible_checks_alone():
    source = """def forest_predict(forest, X):
    winners, ballots = [], []
    for row in range(len(X)):
        ballots += [tree.predict(X)[row] for tree in forest]
        winners.append(majority_vote(np.array(ballots)))
    return winners"""
    assert typed("08_random_forest", "forest_predict", source).advice.mistake != "one_tree"


def test_advice_about_a_function_is_not_given_to_someone_who_never_used_it():
    source = "def label_entropy(labels):\n    return entropy(np.array(sorted(set(labels))) / len(labels))"
    assert "np.unique" not in typed("01_entropy", "label_entropy", source).advice.text


def test_a_wrong_tree_is_an_outline_beside_its_table_and_the_call_gives_it_again():
    source = key("06_id3").sources["id3"].replace("branches, majority)", "branches, 'maybe')")
    names = notebook("06_id3", source)
    shown = checked("id3", names).observation
    assert "Split(attribute='skin', default='maybe')   ◀ differs\n├─ 'brown': Leaf(label='no')\n" in shown
    assert with_code(shown.partition("```steps")[0]).count("<tr>") == 8
    assert eval(re.search(r"```call\n(.*)\n", shown)[1], names).default == "maybe"


def test_a_crash_says_what_was_expected_and_is_not_sent_to_work_by_hand():
    said = repr(
        displayed(check, "entropy", names=notebook("01_entropy", "def entropy(p):\n    raise OSError"))
    )
    assert "0.60984" in said and "by hand" not in said


def test_only_the_differing_node_is_marked_however_deep():
    def ladder(label):
        tree = Leaf(label)
        for depth in range(30):
            tree = Cut(0, depth, Leaf(0), tree)
        return tree

    [marked] = [line for line in outline(ladder(1), ladder(2)).split("\n") if "differs" in line]
    assert "Leaf(label=1)" in marked


def test_a_students_text_stays_text_in_a_block():
    html = with_code(fenced("python", "<b>\n```\n<script>") + "\n" + fenced("table", "<i> | b\n<u> | c"))
    assert not re.search("<(b|script|i|u)>", html) and html.count("<pre") == 1


VALUES = st.lists(st.floats() | st.none(), min_size=1, max_size=40)


@settings(derandomize=True, max_examples=10, deadline=None)
@given(VALUES, st.integers(1, 9))
def test_printed_arguments_are_the_arguments(values, step):
    table = pd.DataFrame(
        {"a": values, "b": pd.Categorical(["x"] * len(values))}, range(len(values) * step, 0, -step)
    )
    array = np.array(values, dtype=float)
    tree = Split("a", {1: Leaf(np.str_("x"))}, step)
    again = from_code(as_code((table, array, array > 0, tree)), {"Leaf": Leaf, "Split": Split})
    pd.testing.assert_frame_equal(again[0], table, check_index_type=False)
    assert np.array_equal(again[1], array, equal_nan=True) and again[2].dtype == bool and again[3] == tree


def test_a_printed_generator_draws_the_same():
    used = np.random.default_rng(3)
    used.random()
    for rng in (replayable(used), replayable(used.spawn(1)[0])):
        assert from_code(as_code(rng), {}).random() == rng.random()
