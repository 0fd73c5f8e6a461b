import numpy as np
import scipy.stats
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeClassifier

from treebook import load
from treebook_solutions import random_forest as answers

rows = st.lists(st.tuples(*[st.integers(-3, 3)] * 3, st.integers(-1, 1)), min_size=1, max_size=25)
tables = rows.map(np.array).map(lambda table: (table[:, :3].astype(float), table[:, 3]))


def test_the_voters_follow_the_binomial_distribution():
    assert list(answers.three_voters.values()) == approx([*scipy.stats.binom.sf(1, 3, [0.7, 0.4]), 0.7])


def test_the_worked_cut_and_the_given_impurity():
    x, y = np.array([1.0, 2, 3, 5, 7, 8]), np.array(list("RRMRMM"))
    assert [answers.cut_impurity(x, y, t) for t in (2.5, 4, np.inf)] == approx([0.25, 4 / 9, 0.5])


def test_the_bootstrap_by_hand_agrees_with_listing_every_sample():
    samples = [set(sample) for sample in np.ndindex((5,) * 5)]
    counted = np.mean([(0 not in sample, len(sample)) for sample in samples], axis=0)
    assert list(answers.bootstrap_by_hand.values()) == approx(counted)


def test_a_bootstrap_sample_has_n_draws_and_63_per_cent_of_the_rows():
    sample = answers.bootstrap_sample(10_000, np.random.default_rng(0))
    assert len(sample) == 10_000
    assert len(set(sample)) / 10_000 == approx(0.632, abs=0.01)


@given(st.integers(1, 300))
def test_a_subset_is_as_large_as_scikit_learns(n):
    tree = DecisionTreeClassifier(max_features="sqrt").fit(np.zeros((1, n)), [0])
    assert len(set(answers.feature_subset(n, np.random.default_rng(n)))) == tree.max_features_


@given(st.lists(st.integers(-3, 3), min_size=1).map(np.array))
def test_the_vote_is_scipys_mode(votes):
    assert answers.majority_vote(votes) == scipy.stats.mode(votes).mode


@given(tables)
def test_the_best_cut_is_as_good_as_scikit_learns(table):
    X, y = table
    theirs = DecisionTreeClassifier(max_depth=1, random_state=0).fit(X, y).tree_
    leaves = theirs.children_left < 0
    feature, threshold = answers.best_cut(X, y, np.arange(3)) or (0, np.inf)
    wanted = np.average(theirs.impurity[leaves], weights=theirs.n_node_samples[leaves])
    assert answers.cut_impurity(X[:, feature], y, threshold) == approx(wanted)


@given(tables)
def test_a_tree_on_one_column_fits_its_rows_as_well_as_scikit_learns(table):
    X, y = table[0][:, :1], table[1]
    tree = answers.grow_tree(X, y, np.random.default_rng(0))
    assert np.mean(tree.predict(X) == y) == approx(DecisionTreeClassifier().fit(X, y).score(X, y))


def test_values_that_differ_in_their_last_bit_can_be_parted():
    X, y = np.array([[0.3], [0.1 + 0.2]]), np.array([0, 1])
    assert answers.grow_tree(X, y, np.random.default_rng(0)).predict(X).tolist() == [0, 1]


def test_on_sonar_the_forest_beats_one_tree_and_is_close_to_scikit_learns():
    sonar, rng = load("sonar"), np.random.default_rng(0)
    X, y = sonar.drop(columns="Class").to_numpy(), sonar["Class"].to_numpy(dtype=str)
    wrong = np.zeros(3)
    for train, test in KFold(5, shuffle=True, random_state=0).split(X):
        forest = answers.random_forest(X[train], y[train], 35, rng)
        library = RandomForestClassifier(35, random_state=0).fit(X[train], y[train])
        guesses = [
            answers.forest_predict(forest, X[test]),
            library.predict(X[test]),
            forest[0].predict(X[test]),
        ]
        wrong += np.sum(guesses != y[test], axis=1)
    ours, theirs, one_tree = wrong / len(y)
    assert ours == approx(theirs, abs=0.05)
    assert ours < one_tree - 0.05
