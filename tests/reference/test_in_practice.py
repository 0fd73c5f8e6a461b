"""The answers of 12_in_practice against sklearn.metrics, and the project's bar against sound and unsound models."""

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

import typed_cells
from course_cases import key
from treebook_solutions import in_practice as answers


@pytest.mark.parametrize("seed", range(10))
def test_the_measures_agree_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(60) < rng.integers(1, 40)).astype(int)
    scores, miss_cost = (rng.integers(0, 8, 60) + 2 * y) / 10, rng.uniform(0.5, 12)
    flags = (scores >= seed / 8).astype(int)
    wanted = metrics.precision_recall_fscore_support(y, flags, average="binary", zero_division=0)[:2]
    assert answers.precision_recall(y, flags) == approx(wanted)
    assert answers.roc_auc(y, scores) == approx(metrics.roc_auc_score(y, scores))

    rates, recalls, _ = metrics.roc_curve(y, scores, drop_intermediate=False)
    costs = miss_cost * (1 - recalls) * y.sum() + rates * (1 - y).sum()
    threshold = answers.cheapest_threshold(y, scores, miss_cost)
    # The curve's first point flags nobody, which no score does.
    assert answers.cost(y, scores >= threshold, miss_cost) == approx(costs[1:].min())


def test_the_screening_by_hand():
    y, flags = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [7, 3, 9, 181], axis=1)
    assert answers.screening_by_hand == approx(
        {
            "accuracy": metrics.accuracy_score(y, flags),
            "precision": metrics.precision_score(y, flags),
            "recall": metrics.recall_score(y, flags),
            "false positive rate": metrics.roc_curve(y, flags)[0][1],
        }
    )


def project_share(flag_patients):
    return typed_cells.share(key("12_in_practice"), "flag_patients", flag_patients)


@pytest.mark.parametrize("model", [DecisionTreeClassifier(), RandomForestClassifier(15)], ids=str)
@pytest.mark.parametrize(("left_out", "share"), [(["file_number"], 1), ([], 0)])
def test_an_untuned_model_clears_the_bar_unless_it_has_the_leak(model, left_out, share):
    def flag_patients(known, new):
        columns = new.columns.drop(left_out)
        return model.set_params(random_state=0).fit(known[columns], known.hypothyroid).predict(new[columns])

    assert project_share(flag_patients) == share


@pytest.mark.parametrize("rule", ["age < 0", "weekday > 0", "suspected == 1", "file_number >= 5000"])
def test_a_baseline_earns_nothing(rule):
    assert project_share(lambda known, new: new.eval(rule)) == 0
