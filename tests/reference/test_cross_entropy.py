import numpy as np
import scipy.optimize
import scipy.special
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss, mean_squared_error

from treebook import load
from treebook_solutions.cross_entropy import (
    cross_entropy,
    gradient_step,
    kl_divergence,
    logistic_loss,
    one_label_costs,
    softmax,
    softmax_loss,
    squared_loss,
    two_house_step,
)

generators = st.integers(0, 10**6).map(np.random.default_rng)
paired_counts = (
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=8)
    .map(np.array)
    .filter(lambda counts: counts.sum(axis=0).all())
)


def test_one_label():
    assert list(one_label_costs.values()) == approx([0.5146, 0.3567, 1.7370], abs=5e-5)
    assert cross_entropy(np.array([1.0, 0.0]), np.array([0.7, 0.3])) == approx(0.5146, abs=5e-5)
    assert cross_entropy(np.array([0.7, 0.3]), np.array([1.0, 0.0])) == np.inf
    assert log_loss([1], [0.7], labels=[0, 1]) == approx(one_label_costs["label True, in nats"])


def test_the_step_by_hand_is_the_step_in_code():
    X, y, weights = np.array([[1.0, 1, 2], [1, 2, 3]]), np.array([2.0, 8]), np.array([1.0, 2, 0])
    stepped = gradient_step(weights, X, X @ weights - y, 0.1)
    assert list(two_house_step.values()) == approx([squared_loss(y, X @ weights), *stepped])


@given(paired_counts)
def test_cross_entropy_is_scipys_entropy_plus_its_divergence(counts):
    true, predicted = (counts / counts.sum(axis=0)).T
    excess = scipy.stats.entropy(true, predicted, base=2)
    assert kl_divergence(true, predicted) == approx(excess, abs=1e-12)
    assert cross_entropy(true, predicted) == approx(scipy.stats.entropy(true, base=2) + excess)


@given(generators)
def test_the_losses_agree_with_the_libraries(rng):
    scores, y = rng.normal(0, 3, (6, 3)), rng.integers(3, size=6)
    probabilities = np.array([softmax(row) for row in scores])
    assert probabilities == approx(scipy.special.softmax(scores, axis=1))
    assert softmax_loss(y, probabilities) * np.log(2) == approx(log_loss(y, probabilities, labels=[0, 1, 2]))
    first = probabilities[:, 0]
    assert logistic_loss(y % 2, first) * np.log(2) == approx(log_loss(y % 2, first, labels=[0, 1]))
    assert 2 * squared_loss(y, first) == approx(mean_squared_error(y, first))


@given(generators)
def test_one_step_follows_the_slope_of_all_three_losses(rng):
    X, y, weights = rng.normal(size=(8, 3)), rng.integers(2, size=8), rng.uniform(-1, 1, 3)
    others = X @ rng.normal(size=(3, 2))

    def three_classes(w):
        return scipy.special.softmax(np.column_stack([X @ w, others]), axis=1)

    for loss, errors in [
        (lambda w: squared_loss(y, X @ w), X @ weights - y),
        (
            lambda w: logistic_loss(y, scipy.special.expit(X @ w)) * np.log(2),
            scipy.special.expit(X @ weights) - y,
        ),
        (lambda w: softmax_loss(y, three_classes(w)) * np.log(2), three_classes(weights)[:, 0] - (y == 0)),
    ]:
        slopes = scipy.optimize.approx_fprime(weights, loss)
        assert gradient_step(weights, X, errors, 0.5) == approx(weights - 0.5 * slopes, abs=1e-5)


def descend(features, y, link, rate, steps):
    X = np.column_stack([np.ones(len(y)), features])
    weights = np.zeros(X.shape[1])
    for _ in range(steps):
        weights = gradient_step(weights, X, link(X @ weights) - y, rate)
    return weights


def test_descent_finds_scikit_learns_line_for_sacramento():
    houses = load("sacramento")
    features, y = scipy.stats.zscore(houses[["sqft", "beds"]].to_numpy()), houses["price"].to_numpy()
    line = LinearRegression().fit(features, y)
    assert descend(features, y, np.positive, 0.8, 100) == approx([line.intercept_, *line.coef_])


def test_descent_finds_scikit_learns_logistic_regression_for_the_penguins():
    penguins = load("penguins").dropna()
    features = scipy.stats.zscore(penguins[["bill_depth_mm", "body_mass_g"]].to_numpy())
    y = (penguins["sex"] == "male").to_numpy(dtype=int)
    model = LogisticRegression(C=1e9, tol=1e-8).fit(features, y)
    wanted = [*model.intercept_, *model.coef_[0]]
    assert descend(features, y, scipy.special.expit, 2, 1500) == approx(wanted, abs=1e-3)


def test_cross_entropy_takes_the_lists_that_a_students_loss_may_pass_it():
    assert cross_entropy([0, 1], [0.75, 0.25]) == 2


def test_softmax_takes_scores_of_any_size():
    for scores in ([1000, 1001], np.array([-1000.0, -1001.0])):
        assert softmax(scores) == approx(scipy.special.softmax(scores))
