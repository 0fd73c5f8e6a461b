import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.ensemble import RandomForestRegressor
from sklearn.inspection import permutation_importance
from sklearn.metrics import root_mean_squared_error
from sklearn.tree import DecisionTreeRegressor

from treebook import load
from treebook_solutions import forest_regression as answers

rows = st.lists(st.tuples(*[st.integers(-3, 3)] * 3, st.integers(-50, 50)), min_size=1, max_size=25)
tables = rows.map(lambda rows: np.array(rows, dtype=float)).map(lambda table: (table[:, :3], table[:, 3]))


@pytest.fixture(scope="module")
def houses():
    sales = load("sacramento").sample(400, random_state=0)
    X = sales[["sqft", "beds", "baths", "latitude", "longitude"]].to_numpy(dtype=float)
    return X, sales["price"].to_numpy() / 1000


@pytest.fixture(scope="module")
def library(houses):
    """Shallow trees leave every row's prediction quick to work out; 40 of them miss every row at least once."""
    return RandomForestRegressor(40, max_depth=3, oob_score=True, random_state=0).fit(*houses)


def test_the_values_by_hand():
    assert list(answers.price_cut_by_hand.values()) == approx([6.8, 2 / 3, 0.8, 6])
    assert answers.variance_reduction(np.array([1.0, 2, 3, 6, 8]), np.arange(5) < 3) == approx(6)
    # The variance of a mean is the mean of the covariance matrix.
    variances = [np.where(np.eye(n), 400, 400 * rho).mean() for n, rho in [(10, 0), (10, 0.3), (1000, 0.3)]]
    assert list(answers.variance_of_average.values()) == approx(variances, abs=0.3)


@given(tables)
def test_the_best_cut_reduces_the_variance_as_much_as_scikit_learns(table):
    X, y = table
    cut = answers.variance_cut(X, y, np.arange(3))
    reduction = answers.variance_reduction(y, X[:, cut[0]] <= cut[1]) if cut else 0
    theirs = DecisionTreeRegressor(max_depth=1, random_state=0).fit(X, y).predict(X)
    assert reduction == approx(np.var(theirs), abs=1e-9)


@given(st.integers(0, 1000), st.integers(1, 4))
def test_a_tree_predicts_as_scikit_learns_does(seed, depth):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(50, size=(30, 3)).astype(float), rng.normal(size=30)
    ours = answers.regression_tree(X, y, 3, depth, rng).predict(X)
    assert ours == approx(DecisionTreeRegressor(max_depth=depth, random_state=0).fit(X, y).predict(X))


def test_the_average_and_the_out_of_bag_error_are_scikit_learns(houses, library):
    X, y = houses
    assert answers.average_prediction(library.estimators_, X) == approx(library.predict(X))
    ours = answers.out_of_bag_error(library.estimators_, library.estimators_samples_, X, y)
    assert ours == approx(root_mean_squared_error(y, library.oob_prediction_))


def test_the_importances_are_close_to_scikit_learns(houses, library):
    theirs = permutation_importance(library, *houses, scoring="neg_root_mean_squared_error", random_state=0)
    # scikit-learn averages five shuffles of each column.
    ours = [
        answers.permutation_importances(library.estimators_, *houses, np.random.default_rng(seed))
        for seed in range(5)
    ]
    assert np.mean(ours, axis=0) == approx(theirs.importances_mean, rel=0.1, abs=2)


def test_a_forest_beats_its_trees_comes_close_to_scikit_learns_and_cannot_extrapolate(houses):
    (X, X_test), (y, y_test) = (np.split(part, 2) for part in houses)
    forest, _ = answers.regression_forest(X, y, 25, 2, np.random.default_rng(0))
    error = answers.rmse(y_test, answers.average_prediction(forest, X_test))
    assert error < min(answers.rmse(y_test, tree.predict(X_test)) for tree in forest)
    theirs = RandomForestRegressor(25, max_features=2, random_state=0).fit(X, y).predict(X_test)
    assert error == approx(answers.rmse(y_test, theirs), rel=0.06)
    largest = X[X[:, 0].argmax()]
    price, mansion = answers.average_prediction(forest, np.array([largest, largest * [10, 1, 1, 1, 1]]))
    assert mansion == price
