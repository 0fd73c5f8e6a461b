import re

import numpy as np
import pytest

import typed_cells
from course_cases import each_lesson, key
from treebook_grader.study import full_check
from treebook_grader.work import WORKED_ID
from treebook_solutions import entropy as reference
from typed_cells import displayed

FEW_OUTCOMES = "def entropy(p):\n    p = p[p > 0][:4]\n    return -np.sum(p * np.log2(p))\n"


def points(panel):
    """What was earned, and out of how much."""
    return tuple(map(float, re.search(r"([\d.]+) of ([\d.]+) point", repr(panel)).groups()))


def notebook(source):
    namespace = {"np": np}
    exec(source, namespace)
    return namespace


@each_lesson
def test_the_reference_gets_every_point(lesson):
    for exercise in lesson.automatic.values():
        panel = displayed(
            full_check, exercise.name, names={**vars(key(lesson.stem).reference), "student_id": WORKED_ID}
        )
        assert panel.mood == "right"
        assert points(panel) == (exercise.points, exercise.points)


def test_a_fault_that_only_a_hidden_test_finds_is_shown_with_its_input():
    panel = displayed(full_check, "entropy", names=notebook(FEW_OUTCOMES))
    failure, thousands = [line for line in panel.folded if not line.passed]
    assert points(panel) == (2.5, 4)
    assert failure.hidden and thousands.hidden and "hidden" in failure.label.lower()
    assert "entropy(np.array([0." in panel.example
    right = eval(
        re.search(r"entropy\(np.array\(.*?\)\)", panel.example)[0], {"np": np, "entropy": reference.entropy}
    )
    assert pytest.approx(right, abs=1e-4) in map(float, re.findall(r"\d\.\d+", panel.example))
    assert "entropy(np.array([0." in panel._repr_html_()


def test_another_seed_gives_other_inputs():
    panels = {
        repr(displayed(full_check, "entropy", seed, names=notebook(FEW_OUTCOMES))) for seed in (0, 0, 1)
    }
    assert len(panels) == 2


def test_a_slip_keeps_its_advice_and_earns_what_the_grader_would_give():
    in_nats = typed_cells.notebook("01_entropy", "def information_content(p):\n    return -np.log(p)\n")
    panel = displayed(full_check, "information_content", names=in_nats)
    assert points(panel) == (1, 2) and "np.log" in panel.advice


def test_a_faulty_helper_costs_its_caller_nothing_as_in_the_grader():
    source = FEW_OUTCOMES + key("01_entropy").sources["label_entropy"]
    panel = displayed(full_check, "label_entropy", names=notebook(source))
    assert panel.mood == "right" and "`entropy`" in panel.footer


@pytest.mark.parametrize(
    ("name", "namespace", "words"),
    [
        ("entropy", {}, 'show_original("entropy")'),
        ("entropy", {"entropy": 0.5}, "another name"),
        (
            "coin_entropies",
            {"coin_entropies": {**reference.coin_entropies, "fair coin": 3}},
            "0.5 of 0.75",
        ),
    ],
)
def test_answers_without_hidden_tests_to_run(name, namespace, words):
    assert words in repr(displayed(full_check, name, names=namespace))


def test_it_reads_the_callers_own_answer(capsys):
    exec('full_check("entropy")', {"full_check": full_check, "entropy": reference.entropy})
    assert "4 of 4" in capsys.readouterr().out


def test_bad_arguments_are_explained():
    with pytest.raises(ValueError, match="'entropy'"):
        full_check("entrpy")
    with pytest.raises(ValueError, match="seed"):
        full_check("entropy", seed=-1)
