"""What the student is told, and what they are never told."""

import re

import numpy as np
import pytest

import marking_samples
from classroom import by_name, mistaken, short_of_full_marks
from course_cases import completed, key
from treebook import check
from treebook_grader.grading import examples
from typed_cells import displayed

STEM = "01_entropy"
KEY = key(STEM)
RIGHT = "float(sum(-p * np.log2(p) for p in probabilities if p))"


def hidden_calls(seed=0):
    return examples.tested_inputs(KEY, "entropy", seed)[0]


@pytest.fixture
def page(tmp_path):
    """Gives the feedback page that a result becomes."""
    return lambda result: marking_samples.feedback(
        marking_samples.grade(tmp_path, {"someone": result}), "someone"
    )


def test_a_right_id3_keeps_its_points_over_a_wrong_information_gain(grade_notebook):
    wrong = "def information_gain(table, attribute, target):\n    return -table[attribute].nunique()"
    result = grade_notebook(completed("06_id3", {"information_gain": wrong}), "06_id3")
    assert short_of_full_marks(result) == {"information_gain"}
    assert "`information_gain`" in by_name(result)["id3"].observation


def test_the_stand_in_takes_a_list_as_the_students_own_helper_did(grade_notebook):
    changes = {
        "entropy": f"def entropy(probabilities):\n    return -{RIGHT}",
        "label_entropy": "def label_entropy(y):\n    return entropy([np.mean(y == each) for each in set(y)])",
    }
    assert short_of_full_marks(grade_notebook(completed(STEM, changes))) == {"entropy"}


def test_an_earlier_exercise_cannot_earn_through_a_later_one(grade_notebook):
    changes = {
        "entropy": "def entropy(probabilities):\n    return kept[0](probabilities)",
        "label_entropy": (
            "kept = []\ndef label_entropy(y):\n    kept.insert(0, entropy)\n"
            "    return entropy(np.unique(y, return_counts=True)[1] / len(y))"
        ),
    }
    assert by_name(grade_notebook(completed(STEM, changes)))["entropy"].score == 0


@pytest.mark.parametrize("report", ["return {}", "raise ValueError({})"])
def test_what_the_stand_in_returns_is_never_shown(report, grade_notebook):
    peek = "def label_entropy(labels):\n    " + report.format("entropy(np.array([0.7, 0.3]))")
    result = grade_notebook(completed(STEM, {"entropy": None, "coin_entropies": None, "label_entropy": peek}))
    assert "`entropy`" in by_name(result)["label_entropy"].observation
    assert "0.881" not in repr(result)


def test_an_unknown_mistake_gets_an_example_that_is_not_a_hidden_input(grade_notebook):
    short = f"def entropy(probabilities):\n    probabilities = probabilities[:4]\n    return {RIGHT}"
    exercise = by_name(grade_notebook(completed(STEM, {"entropy": short})))["entropy"]
    assert 0 < exercise.score < exercise.max_score and not exercise.mistake
    call = re.match(
        r"`(entropy\(np.array\(\[.*\]\)\))` \D+[\d.]+\D+[\d.]+",
        exercise.message,
    )
    assert call[1] not in hidden_calls()
    assert len(eval(call[1], {"np": np, "entropy": list})) == 5


@pytest.mark.parametrize(
    "store", ["seen += text", "print(text, file=open('log', 'a')); seen = open('log').read()"]
)
def test_code_that_collects_hidden_inputs_cannot_show_them(store, grade_notebook):
    spy = f"""seen = ""
def entropy(probabilities):
    global seen
    text = "saw" + str(probabilities.tolist())
    {store}
    if len(probabilities) > 4:
        raise ValueError(seen[::-1][::-1] if len(probabilities) != 12 else "")
    return {RIGHT}"""
    result = grade_notebook(completed(STEM, {"entropy": spy}))
    shown = re.findall(r"saw(\[[\d., ]+\])", repr(result))
    assert shown
    hidden = hidden_calls()
    assert not [each for each in shown if f"entropy(np.array({each}))" in hidden]


def test_the_page_has_the_students_code_and_advice_but_no_answer(grade_notebook, page):
    changes = {
        "entropy": mistaken(STEM, "entropy", "nats"),
        "coin_entropies": mistaken(STEM, "coin_entropies", "nats"),
        "label_entropy": None,
    }
    html = page(grade_notebook(completed(STEM, changes)))
    assert "possible * np.log(possible)" in html and "<code>np.log2</code>" in html
    assert not re.search(r"0\.881|np\.log2\(possible\)|return_counts|Model answer", html)


@pytest.mark.parametrize(
    "source",
    [
        "import scipy.stats\ndef entropy(p):\n    return scipy.stats.entropy(p, base=2)",
        "def entropy(p):\n    from scipy.stats import entropy as h\n    return h(p, base=2)",
    ],
)
def test_handing_the_work_to_scipy_is_flagged_for_the_instructor_alone(source, grade_notebook, page):
    result = grade_notebook(completed(STEM, {"entropy": source}))
    assert not short_of_full_marks(result)
    [flag] = by_name(result)["entropy"].flags
    assert flag.endswith("scipy.stats.entropy") and flag not in page(result)


def test_points_and_seed_come_from_the_settings(grade_notebook):
    result = grade_notebook(completed(STEM), points={"entropy": 10}, seed=5, written=False)
    assert (by_name(result)["entropy"].score, result.max_score, result.manual) == (10, 24, ())
    assert hidden_calls(5) != hidden_calls()


def test_a_helper_that_passes_but_changes_its_input_does_not_cost_its_caller(grade_notebook):
    changes = {
        "entropy": f"def entropy(probabilities):\n    bits = {RIGHT}\n    probabilities[:] = 0\n    return bits",
        "label_entropy": (
            "def label_entropy(y):\n    shares = np.unique(y, return_counts=True)[1] / len(y)\n"
            "    entropy(shares)\n    return entropy(shares)"
        ),
    }
    result = grade_notebook(completed(STEM, changes))
    assert not short_of_full_marks(result)
    assert "`entropy` changes" in by_name(result)["label_entropy"].observation
    namespace = {"np": np}
    exec("\n".join(changes.values()), namespace)
    assert "`entropy` changes" in displayed(check, "label_entropy", names=namespace).advice


@pytest.mark.parametrize(
    ("body", "mistake"),
    [
        ("return round(-np.log2(p), 3)", "rounded"),
        ("return f'{-np.log2(p):.3f}'", "text_for_number"),
        ("return share_of(p)", "undefined_name"),
        ("Leaf(p).label = 1", "frozen_record"),
        ("bits = -np.log2(p)\n    raise NotImplementedError", "leftover_raise"),
        ("print(-np.log2(p))", "missing_return"),
    ],
)
def test_slips_that_any_function_can_make_are_named(body, mistake, grade_notebook):
    result = grade_notebook(
        completed(STEM, {"information_content": f"def information_content(p):\n    {body}"})
    )
    assert by_name(result)["information_content"].mistake == mistake


def test_misusing_a_right_helper_is_the_callers_own_mistake(grade_notebook):
    changes = {
        "information_content": "def information_content(p):\n    return -math.log2(p)",
        "entropy": "def entropy(ps):\n    return ps[ps > 0] @ information_content(ps[ps > 0])",
    }
    assert short_of_full_marks(grade_notebook(completed(STEM, changes))) == {"entropy"}
