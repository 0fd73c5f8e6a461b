import pytest

from course_cases import COURSE
from intake.intake_samples import (
    ENTROPY,
    FOREST,
    HEADERS,
    ID3,
    SIGNATURES,
    answered_in,
    cells,
    problem_of,
    saved,
)
from treebook_grader.intake.recognise import Signature, signatures

OTHER_WORK = ("code", "data = read()\nmodel = fit(data)\nprint(model)\nplot(model)\nsave(model)\nprint(1)")


def found(contents, stamp=None):
    return answered_in(saved(contents, stamp))


def functions(*headers):
    return [("code", f"def {header}:\n    return 1") for header in headers]


@pytest.mark.parametrize("answered", [0, 1, 3])
def test_counts_answers_without_metadata(answered):
    assert found(cells(answered=answered)) == {ENTROPY: answered}


@pytest.mark.parametrize(
    ("source", "answered"),
    [
        ("coin_entropies = ...  # Replace the dots.", 0),
        ('coin_entropies = {"a": ..., 2: [..., ...]}', 0),
        ('coin_entropies = {"a": 1, "b": ...}', 1),
        ('coin_entropies = {"a": "b", "c": ...}', 1),
        ('coin_entropies: str = "..."', 1),
        ("def entropy(p):\n    return 1\n    raise NotImplementedError", 1),
        (
            "def entropy(\n    p: tuple[int, ...] = (),\n) -> dict[str, int]:\n    raise NotImplementedError()",
            0,
        ),
        ("%%time\ndef entropy(p): return 1", 1),
        ("entropy = lambda p: 1", 1),
        ("def entropy(p)\n    return (", 1),
        ('"""\ndef entropy(p):\n    return 1\n"""\n# def entropy(p): return 1', 0),
    ],
)
def test_tells_stubs_from_answers(source, answered):
    assert found([*cells(answered=0), ("code", source)]) == {ENTROPY: answered}


@pytest.mark.parametrize("headers", [HEADERS[ENTROPY], HEADERS[ENTROPY][:2], ["entropy(probabilities)"]])
def test_bare_functions_are_their_lesson(headers):
    assert found([("code", "import numpy as np"), *functions(*headers)]) == {ENTROPY: len(headers)}


@pytest.mark.parametrize(
    "contents",
    [
        functions("predict(x)"),
        [("markdown", "# Entropy"), *functions("entropy(probabilities)"), OTHER_WORK],
        [
            ("markdown", "# Homework 3"),
            *functions("entropy(y)", "information_gain(y, x)", "predict(x)"),
            OTHER_WORK,
        ],
        [*functions("entropy(y)"), ("code", 'grader.check("entropy")'), OTHER_WORK],
        [OTHER_WORK],
    ],
)
def test_another_courses_notebook_is_no_lesson(contents):
    assert found(contents) == {}


def test_code_outweighs_stale_metadata():
    assert found(functions(*HEADERS[ID3], "entropy(y)"), stamp=ENTROPY) == {ID3: 3}
    assert found([*cells(answered=0), *functions(*HEADERS[FOREST])], stamp=ENTROPY) == {FOREST: 2}


def test_metadata_alone_is_not_work_that_earned_nothing():
    assert ENTROPY in problem_of(saved([OTHER_WORK], ENTROPY))


def test_two_lessons_in_one_file_are_both_found():
    assert found(cells(ENTROPY) + cells(ID3, answered=1), stamp=ID3) == {ENTROPY: 3, ID3: 1}
    assert found(cells(ID3) + functions(*HEADERS[FOREST])) == {ID3: 3, FOREST: 2}


@pytest.mark.parametrize("answered", [0, 1, 3])
def test_helpers_named_like_earlier_exercises_are_not_that_lesson(answered):
    assert found(cells(ID3, answered) + functions("entropy(p)", "label_entropy(y)")) == {ID3: answered}


@pytest.mark.parametrize("answered", [0, 1, 3])
def test_an_earlier_lessons_functions_pasted_in_with_their_checks_are_helpers(answered):
    pasted = [cell for cell in cells(ENTROPY) if cell[0] == "code"]
    assert found(cells(ID3, answered) + pasted) == {ID3: answered}
    assert found(functions(*HEADERS[ENTROPY], *HEADERS[ID3])) == {ID3: 3}


@pytest.mark.parametrize("kind", ["markdown", "raw"])
def test_answers_in_cells_of_the_wrong_kind_still_count(kind):
    turned = [(kind if text.startswith(("def ", "coin")) else was, text) for was, text in cells()]
    assert found(turned) == {ENTROPY: 3}


def test_a_small_lesson_that_shares_a_name():
    names = frozenset({"predict"})
    small = Signature("orbits", "Orbits", names, names, frozenset({"predict(planet)"}))

    def lessons(contents, own=small):
        return list(answered_in(saved(contents), [*SIGNATURES, own]))

    answer = [*functions("predict(planet)"), ("code", 'check("predict")')]
    assert (
        lessons(answer)
        == lessons(answer[:1])
        == lessons([("markdown", "# Orbits"), answer[0], OTHER_WORK])
        == ["orbits"]
    )
    assert lessons(cells(ID3)) == lessons(cells(ID3)[1:]) == lessons(functions(*HEADERS[ID3])) == [ID3]
    assert lessons([*functions("predict(x)"), answer[1]]) == []


def test_three_functions_with_our_parameters_are_their_lesson_among_long_helpers():
    ours = functions("bootstrap_sample(n, rng)", "feature_subset(n_features, rng)", "majority_vote(votes)")
    notebook = saved([*ours, OTHER_WORK, OTHER_WORK])
    assert list(answered_in(notebook, signatures(COURSE))) == ["08_random_forest"]
