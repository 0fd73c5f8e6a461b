import numpy as np
import pytest
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.dummy import DummyClassifier
from sklearn.tree import DecisionTreeClassifier

from treebook_solutions import impurity
from treebook_solutions.impurity import misclassification_error, node_impurity, split_gain
from typed_cells import checked

CRITERIA = ("entropy", "gini", "misclassification")
labels = st.lists(st.integers(-1, 2), min_size=1, max_size=20).map(np.array)


@pytest.mark.parametrize(
    ("criterion", "by_hand", "values"),
    [
        ("entropy", impurity.thousand_rows_entropy, [0.4690, 0.5436, 0.4349, 0.0341]),
        ("gini", impurity.thousand_rows_gini, [0.18, 0.21875, 0.175, 0.005]),
        ("misclassification", impurity.thousand_rows_error, [0.1, 0.125, 0.1, 0]),
    ],
)
def test_the_thousand_rows(criterion, by_hand, values):
    left, right = np.repeat([1, 0], [700, 100]), np.ones(200, dtype=int)
    parent, gain = node_impurity(np.append(left, right), criterion), split_gain(left, right, criterion)
    in_code = [parent, node_impurity(left, criterion), parent - gain, gain]
    assert in_code == approx(values, abs=5e-5)
    assert list(by_hand.values()) == approx(in_code, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "typed", "mistake"),
    [
        ("thousand_rows_entropy", [0.469, 0.544, 0.435, 0.034], ""),
        ("thousand_rows_entropy", [0.468, 0.543, 0.434, 0.034], ""),
        ("thousand_rows_entropy", [0.469, 0.543, 0.434, 0.035], ""),
        ("thousand_rows_entropy", [0.468, 0.544, 0.435, 0.033], ""),
        ("thousand_rows_gini", [0.18, 0.218, 0.174, 0.006], ""),
        ("thousand_rows_entropy", [0.467, 0.544, 0.4352, 0.0318], "copied_slip"),
        ("thousand_rows_entropy", [0.467, 0.544, 0.435, 0.032], "copied_slip"),
        ("thousand_rows_entropy", [0.467, 0.5436, 0.4349, 0.0341], "copied_slip"),
        ("thousand_rows_entropy", [0.469, 0.5436, 0.4349, 0.0318], "copied_slip"),
    ],
)
def test_three_decimal_work_passes_and_the_published_slip_does_not(name, typed, mistake):
    result = checked(name, {name: typed})
    assert (result.passed, result.advice.mistake) == (not mistake, mistake)


@pytest.mark.parametrize("classes", [2, 3, 5])
def test_the_ceilings_depend_on_the_number_of_classes(classes):
    ceilings = [node_impurity(np.arange(classes), criterion) for criterion in CRITERIA]
    assert ceilings == approx([np.log2(classes), 1 - 1 / classes, 1 - 1 / classes])


@given(labels)
def test_one_node_agrees_with_scipy_and_scikit_learn(labels):
    assert node_impurity(labels, "entropy") == approx(scipy.stats.entropy(np.bincount(labels + 1), base=2))
    assert misclassification_error(labels) == approx(
        1 - DummyClassifier().fit(labels, labels).score(labels, labels)
    )


@given(labels, labels, st.sampled_from(["entropy", "gini"]))
def test_the_gain_agrees_with_a_scikit_learn_stump(left, right, criterion):
    side, parent = np.repeat([0, 1], [len(left), len(right)]), np.append(left, right)
    tree = DecisionTreeClassifier(criterion=criterion).fit(side[:, None], parent).tree_
    assert node_impurity(parent, criterion) == approx(tree.impurity[0], abs=1e-9)
    assert split_gain(left, right, criterion) == approx(tree.compute_feature_importances(False)[0], abs=1e-9)


@given(st.tuples(*[st.integers(1, 9)] * 4))
def test_when_a_split_gains_nothing(counts):
    a, b, c, d = counts
    left, right = np.repeat([1, 0], [a, b]), np.repeat([1, 0], [c, d])
    same_shares, same_side = a * d == b * c, (a - b) * (c - d) >= 0
    gains = [split_gain(left, right, criterion) for criterion in CRITERIA]
    assert min(gains) > -1e-12
    assert [gain < 1e-12 for gain in gains] == [same_shares, same_shares, same_side]


def test_gini_worked_to_three_decimals_throughout_is_right():
    # The left child's squared shares round to 0.766 and 0.016.
    typed = {"parent": 0.18, "left child": 0.218, "weighted children": 0.174, "gain": 0.006}
    assert checked("thousand_rows_gini", {"thousand_rows_gini": typed}).passed
