"""The search in the grader, what it earns, and the examples that go with hidden failures."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from classroom import by_name, command
from course_cases import completed, key
from treebook.authoring import expect
from treebook.checking.calls import local
from treebook.checking.outcomes import run_check
from treebook_grader.grading.examples import shrunk
from treebook_grader.running.replies import search_findings
from treebook_grader.study import full_check
from typed_cells import displayed, notebook

STEM = "01_entropy"
SLIP = """def entropy(probabilities):
    bits, at = 0, 0
    while at < len(probabilities):
        if probabilities[at] > 0:
            bits += probabilities[at] * np.log2(probabilities[at])
        at += 1
    return bits"""
RIGHT = SLIP.replace("bits +=", "bits -=")


@pytest.fixture
def graded(grade_notebook):
    def grade(source, name="entropy", others=None, **settings):
        return by_name(grade_notebook(completed(STEM, {**(others or {}), name: source}), **settings))[name]

    return grade


def test_one_edit_from_right_earns_half_and_full_check_agrees(graded):
    result = graded(SLIP)
    assert (result.score, result.mistake) == (2, "sign") and result.line.startswith("bits +=")
    assert result.line in result.advice and result.line not in result.cause
    panel = displayed(full_check, "entropy", names=notebook(STEM, SLIP))
    assert re.findall(r"\d+", panel.heading) == ["2", "4"] and panel.advice == result.advice


@pytest.mark.parametrize(("share", "score"), [(0, 0), (0.9999, 3.99)])
def test_the_share_is_a_setting_and_never_everything(graded, share, score):
    assert graded(SLIP, near_miss_share=share).score == score


def test_the_share_cannot_be_set_to_everything(tmp_path):
    (tmp_path / "treebook.toml").write_text("near_miss_share = 1")
    assert "near_miss_share" in command("handout", "out", ok=False, cwd=tmp_path)


def test_two_edits_get_their_lines_but_no_points(graded):
    result = graded(SLIP.replace("at < len", "at <= len"))
    assert result.score == 0 and result.advice.count("```python") == 2


def test_an_endless_loop_gets_its_line(graded):
    result = graded(RIGHT.replace("at += 1", "at += 0"))
    assert (result.score, result.line, result.mistake) == (2, "at += 0", "did_not_finish")


def test_a_slip_that_only_hidden_tests_show_gets_its_line(graded):
    result = graded(RIGHT.replace("[at] > 0", "[at] > 0.05"))
    assert 2 <= result.score < 4 and result.line == "if probabilities[at] > 0.05:"


def test_a_slip_is_found_over_a_helper_that_is_wrong_too(graded):
    source = key(STEM).sources["label_entropy"].replace("len(labels)", "len(counts)")
    result = graded(source, "label_entropy", {"entropy": "def entropy(p):\n    return 7"})
    assert result.score >= 2 and "len(counts)" in result.line


def test_a_result_rounded_in_any_way_earns_half(graded):
    result = graded(RIGHT.replace("return bits", "return float('%.3f' % bits)"))
    assert (result.score, result.mistake) == (2, "rounded")


@pytest.mark.parametrize(
    "body",
    [
        "return 1",
        "return p",
        "return float(p)",
        "return -{0.125: 3, 0.03: 5.058894, 0.8: 0.321928}.get(p, 0)",
    ],
)
def test_constants_and_copied_values_earn_nothing(graded, body):
    result = graded(f"def information_content(p):\n    {body}", "information_content")
    assert (result.score, result.line) == (0, "")


def test_a_worker_cannot_pass_off_other_text_as_the_line():
    place = {"line": "a hidden input", "kind": "name", "function": "secret"}
    claim = json.dumps({"fault": {"places": [place], "rivals": [{**place, "function": "entropy"}]}})
    fault = search_findings(claim, SLIP).fault
    assert fault.line == "" and not fault.rivals and "secret" not in repr(fault)


def example_in(result, name):
    """The call that the student is shown. Its right result must be shown too."""
    call = re.search(rf"`({name}\(.*?)`", result.observation)[1]
    numbers = map(float, re.findall(r"\d+(?:\.\d+)?", result.observation.partition(call)[2]))
    assert pytest.approx(eval(call, notebook(STEM, "")), abs=1e-4) in numbers
    return call


def test_an_example_does_not_depend_on_the_secret_seed(graded):
    source = RIGHT.replace(
        "    bits, at", "    assert len(probabilities) < 5 and len(probabilities) - 5\n    bits, at"
    )
    first, second = (graded(source, seed=seed) for seed in (11, 12))
    assert example_in(first, "entropy") in second.observation
    assert "by hand" not in first.advice


def test_a_hidden_failure_over_a_wrong_helper_gets_an_example_without_the_answers_own_words(graded):
    source = """def label_entropy(labels):
    counts = np.unique(labels, return_counts=True)[1]
    assert len(counts) < 8, "sec" + "ret"
    return entropy(counts / len(labels))"""
    result = graded(source, "label_entropy", {"entropy": SLIP})
    assert example_in(result, "label_entropy")
    assert "secret" not in result.message


def smallest(stem, name, wrong, *arguments):
    right = local(getattr(key(stem).reference, name))
    exercise = key(stem).lesson.exercises[name]
    failed = run_check(exercise, lambda call: expect(call(*arguments), right(*arguments)), local(wrong))
    assert not failed.passed
    return shrunk(failed, local(wrong), right, {})


def test_thousands_of_shares_shrink_to_a_few_round_ones_that_add_up_to_one():
    shares = np.random.default_rng(0).dirichlet(np.ones(3000))
    example = smallest(STEM, "entropy", lambda p: -p[:3] @ np.log2(p[:3]), shares)
    [few] = example.arguments
    assert len(few) == 4 and few.sum() == pytest.approx(1) and len(example.call) < 60
    assert example.wanted == pytest.approx(-few @ np.log2(few))


def test_a_long_text_shrinks_to_the_character_that_matters():
    def ascii_only(text):
        return {each: text.count(each) / len(text) for each in text if each.isascii()}

    example = smallest("02_huffman", "character_shares", ascii_only, "oak " * 300 + "é" + "elm " * 200)
    assert example.arguments == ("ée",)


def test_a_table_shrinks_and_keeps_its_index():
    table = pd.DataFrame(
        np.random.default_rng(0).integers(3, size=(2000, 2)), range(5000, 3000, -1), ["a", "b"]
    )
    example = smallest("06_id3", "information_gain", lambda rows, a, b: rows[a][0], table, "a", "b")
    assert len(example.arguments[0]) == 2 and "index=[" in example.call


def test_shrinking_does_not_stop_at_a_tie():
    votes = np.array(["oak", *["ash"] * 9, "oak"])
    [few] = smallest("08_random_forest", "majority_vote", lambda votes: max(votes), votes).arguments
    assert sorted(few) == ["ash", "ash", "oak"]
