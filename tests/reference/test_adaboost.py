from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import zero_one_loss

from treebook import Stump
from treebook_solutions import adaboost as answers
from treebook_solutions.adaboost import (
    adaboost,
    best_stump,
    boosted_predict,
    importance,
    update_weights,
    weighted_error,
)
from typed_cells import checked

POINTS = np.array([[1, 5], [2, 2], [3, 1], [4, 6], [6, 5], [6, 8], [7, 9], [8, 7], [9, 8], [10, 2]], float)
LABELS = np.array([1, 1, -1, -1, -1, 1, 1, 1, -1, -1])
STUMPS = [Stump(0, 2.5, 1), Stump(0, 8.5, 1), Stump(1, 6.5, -1)]


@st.composite
def data(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    rows = draw(st.integers(6, 16))
    return rng.normal(size=(rows, 2)), rng.permutation(np.resize([-1, 1], rows)), rng.dirichlet(np.ones(rows))


def test_the_three_rounds():
    table = [
        (3 / 10, 0.4236, 0.9165, 3, 0.9165),
        (3 / 14, 0.6496, 0.8207, 3, 0.7521),
        (3 / 22, 0.9229, 0.6863, 0, 0.5162),
    ]
    weights, bound, ensemble = np.full(10, 0.1), 1, []
    for t, (stump, row) in enumerate(zip(STUMPS, table, strict=True)):
        error = weighted_error(weights, LABELS, stump.predict(POINTS))
        best = best_stump(POINTS, LABELS, weights)
        assert weighted_error(weights, LABELS, best.predict(POINTS)) == approx(error)
        alpha = importance(error)
        weights, z = update_weights(weights, LABELS, stump.predict(POINTS), alpha)
        ensemble.append((alpha, stump))
        bound *= z
        wrong = np.sum(boosted_predict(ensemble, POINTS) != LABELS)
        assert (error, alpha, z, wrong, bound) == approx(row, abs=5e-5)
        numbers = list(getattr(answers, f"round_{t}_numbers").values())
        assert numbers == approx([error, alpha, z][: len(numbers)])
        assert t == 2 or list(getattr(answers, f"round_{t}_weights").values()) == approx(weights)
    assert answers.three_round_bound == approx(bound)


def test_the_code_finds_the_same_three_stumps():
    alphas, stumps = zip(*adaboost(POINTS, LABELS, 3), strict=True)
    assert alphas == approx([0.4236, 0.6496, 0.9229], abs=5e-5)
    assert set(stumps) == set(STUMPS)


def test_alpha_at_the_edges():
    assert importance(0.5) == 0
    assert importance(0.9) == approx(-importance(0.1))
    assert importance(1e-6) < importance(0) < np.inf


@pytest.mark.parametrize(
    ("decimals", "z_by_formula", "round_products"), list(product((3, 4), (0, 1), (0, 1)))
)
def test_rounding_at_every_step_is_accepted(decimals, z_by_formula, round_products):
    def keep(value):
        return np.round(value, decimals)

    weights, typed, bound = np.full(10, 0.1), {}, 1
    for t, stump in enumerate(STUMPS):
        wrong = stump.predict(POINTS) != LABELS
        error = keep(weights[wrong].sum())
        alpha = keep(keep(np.log(keep((1 - error) / error))) / 2)
        products = weights * keep(np.exp(np.where(wrong, alpha, -alpha)))
        products = keep(products) if round_products else products
        z = keep(2 * keep(np.sqrt(keep(error * (1 - error)))) if z_by_formula else products.sum())
        weights, bound = keep(products / z), keep(bound * z)
        typed[f"round_{t}_numbers"] = {"error": error, "alpha": alpha, "Z": z}
        if t < 2:
            typed[f"round_{t}_weights"] = weights
    typed["three_round_bound"] = bound
    assert [name for name in typed if not checked(name, typed).passed] == []


@given(data())
def test_no_stump_beats_the_best_by_scikit_learns_loss(case):
    X, y, weights = case
    guesses = best_stump(X, y, weights).predict(X)
    least = weighted_error(weights, y, guesses)
    assert least == approx(zero_one_loss(y, guesses, sample_weight=weights))
    for feature, sign in product((0, 1), (-1, 1)):
        for value in np.sort(X[:, feature])[:-1]:
            assert least <= weights @ (Stump(feature, value, sign).predict(X) != y) + 1e-12


@given(data())
def test_alphas_and_votes_agree_with_scikit_learn_on_its_own_stumps(case):
    X, y, _ = case
    theirs = AdaBoostClassifier(n_estimators=3, random_state=0).fit(X, y)
    assume(len(theirs.estimators_) == 3 and theirs.estimator_errors_.min() > 0)
    weights, ensemble = np.full(len(y), 1 / len(y)), []
    for tree in theirs.estimators_:
        ensemble.append((importance(weighted_error(weights, y, tree.predict(X))), tree))
        weights, _ = update_weights(weights, y, tree.predict(X), ensemble[-1][0])
    # scikit-learn leaves out the half, and multiplies only the wrong rows.
    assert [2 * alpha for alpha, _ in ensemble] == approx(theirs.estimator_weights_)
    clear = abs(theirs.decision_function(X)) > 1e-9
    assert np.array_equal(boosted_predict(ensemble, X)[clear], theirs.predict(X)[clear])


@given(data())
def test_the_training_error_stays_under_the_bound(case):
    X, y, _ = case
    ensemble = adaboost(X, y, 5)
    bound = np.prod([1 / np.cosh(alpha) for alpha, _ in ensemble])
    assert np.mean(boosted_predict(ensemble, X) != y) <= bound


@pytest.mark.parametrize("low", [0.3, 1.0, np.nextafter(1, 2), -1.0, 0.0])
def test_best_stump_parts_two_adjacent_floats(low):
    X, y = np.array([[low], [np.nextafter(low, 2)]]), np.array([1, -1])
    assert best_stump(X, y, np.full(2, 0.5)).predict(X).tolist() == [1, -1]
