"""The answers of 11_gradient_boosting against scikit-learn, and against the losses that they descend."""

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import minimize_scalar
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from sklearn.metrics import root_mean_squared_error

from treebook import load
from treebook.authoring import expect
from treebook_solutions import adaboost
from treebook_solutions import gradient_boosting as answers

SALES = load("sacramento")
X = SALES[["sqft", "beds", "baths", "latitude", "longitude"]].to_numpy(dtype=float)
PRICES = SALES["price"].to_numpy() / 1000


@pytest.mark.parametrize(("depth", "rate"), [(1, 1.0), (2, 0.1), (4, 0.3)])
def test_training_predictions_are_scikit_learns(depth, rate):
    library = GradientBoostingRegressor(n_estimators=25, max_depth=depth, learning_rate=rate, random_state=0)
    library.fit(X, PRICES)
    model = answers.gradient_boost(X, PRICES, 25, depth, rate)
    assert answers.ensemble_predict(model, X) == approx(library.predict(X))
    stages = [root_mean_squared_error(PRICES, each) for each in library.staged_predict(X)]
    assert answers.staged_errors(model, X, PRICES) == approx([PRICES.std(), *stages])


def test_the_classifier_starts_as_scikit_learns_and_descends_the_log_loss():
    y = (PRICES > 300).astype(int)
    model = answers.boost_classifier(X, y, 4, 2, 1.5)
    library = GradientBoostingClassifier(n_estimators=1, learning_rate=1e-12).fit(X, y)
    scores = library.decision_function(X)
    assert model.start == approx(scores[0])
    for tree in model.trees:
        below, above = (np.logaddexp(0, (1 - 2 * y) * (scores + step)) for step in (-1e-5, 1e-5))
        downhill, leaves = (below - above) / 2e-5, tree.predict(X)
        for leaf in np.unique(leaves):
            assert leaf == approx(downhill[leaves == leaf].mean(), abs=1e-8)
        scores = scores + 1.5 * leaves


@pytest.mark.parametrize("seed", range(30))
def test_noise_in_the_last_decimals_never_decides_between_equal_cuts(seed):
    rng = np.random.default_rng(seed)
    table, targets = rng.integers(0, 4, (9, 4)).astype(float), rng.integers(0, 2, 9) - 1 / 3
    noisy = targets + rng.normal(size=9) * 1e-14
    expect(answers.fit_tree(table, noisy, 3), answers.fit_tree(table, targets, 3))


def test_the_rounds_by_hand_are_what_the_code_does():
    areas, prices = np.array([[1000.0], [1400], [2000], [2800]]), np.array([2.0, 3, 7, 10])
    after_one, after_two = (answers.gradient_boost(areas, prices, rounds, 1, 0.5) for rounds in (1, 2))
    first, second = after_two.trees
    assert (first.threshold, second.threshold) == (1700, 2400)
    assert list(answers.two_rounds_by_hand.values()) == [
        after_two.start,
        first.left.label,
        answers.ensemble_predict(after_one, areas)[0],
        second.left.label,
        *answers.ensemble_predict(after_two, areas)[2:],
    ]


def test_the_best_step_on_the_exponential_loss_is_adaboosts_alpha():
    margins = np.array([-1] + [1] * 9)
    best = minimize_scalar(lambda step: np.mean(np.exp(-step * margins)))
    assert answers.step_by_hand["best step"] == approx(best.x) == adaboost.importance(0.1)
    assert answers.step_by_hand["loss after the best step"] == approx(best.fun)
