"""The hidden tests of 12_in_practice."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator
from sklearn.model_selection import cross_val_score

from treebook import Cut, Leaf, load
from treebook.authoring import HiddenTests, expect, require
from treebook.checking.expect import is_number
from treebook_solutions.extremes import Cases

from .exercises_project import IGNORES_KNOWN, flags_for, require_the_bar

tests = HiddenTests()


def _diagnoses(rng: Generator, size: int) -> np.ndarray:
    """With both kinds of patient, and either may be the rare one."""
    return rng.permutation([0, 1, *(rng.random(size - 2) < rng.choice([0.1, 0.3, 0.8])).astype(int)])


@tests.inputs("precision_recall", sizes=(6, 30, 2000))
def patients(rng: Generator, size: int) -> tuple[np.ndarray, np.ndarray]:
    y = _diagnoses(rng, size)
    return y, (rng.random(size) < np.where(y, 0.7, 0.3)).astype(int)


@tests.inputs("precision_recall", sizes=(1, 5))
def all_or_none(rng: Generator, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Nobody or everybody may be flagged, and nobody or everybody may be ill."""
    y, flags = (rng.random((2, size)) < rng.choice([0, 0.5, 1], (2, 1))).astype(int)
    return y, flags


@tests.of("precision_recall")
def zero_divisors(precision_recall: Callable, rng: Generator) -> None:
    """A share of nobody is 0, and a single patient can be enough for 1."""
    some = _diagnoses(rng, 4)
    for y, flags in [(some, 0 * some), (0 * some, some), (0 * some, 0 * some)]:
        expect(precision_recall(y, flags), [0, 0])
    expect(precision_recall(np.array([1]), np.array([1])), [1, 1])


@tests.inputs("roc_auc", sizes=(5, 400))
def distinct_scores(rng: Generator, size: int) -> tuple[np.ndarray, np.ndarray]:
    y = _diagnoses(rng, size)
    return y, 1 / (1 + np.exp(rng.normal(size=size) - y))


@tests.inputs("roc_auc", sizes=(4, 40))
def tied_scores(rng: Generator, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Many patients may share a score."""
    y = _diagnoses(rng, size)
    return y, (rng.integers(0, 4, size) + y) / 4


@tests.inputs("roc_auc", sizes=(4, 30))
def any_scores(rng: Generator, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Scores may be large, negative or very close, and may point the wrong way."""
    y = _diagnoses(rng, size)
    return y, rng.choice([-3, 0, 120]) + (rng.integers(0, 9, size) - 2 * y) * rng.choice([4e-10, 7.0, 7e9])


@tests.inputs("roc_auc")
def many_patients(rng: Generator) -> Cases:
    """Every patient counts, also when just one is ill, or there are over a thousand."""
    yield np.array([0, 1, 0]), np.array([-rng.random(), 0, 0])
    yield (np.arange(1100) % 275 == 274).astype(int), rng.random(1100)


def _require_cheapest(function: Callable, y: np.ndarray, scores: np.ndarray, miss_cost: float) -> None:
    threshold = function(y, scores, miss_cost)
    require(is_number(threshold) and threshold in scores.tolist(), "It should be one of the scores.")
    flagged = scores >= np.append(threshold, np.unique(scores))[:, None]
    costs = miss_cost * np.sum(~flagged & (y == 1), axis=1) + np.sum(flagged & (y == 0), axis=1)
    paid, least = costs[0], costs.min()
    require(paid <= least + 1e-9, f"That threshold costs {paid:g}, and another costs {least:g}.")


@tests.of("cheapest_threshold")
def any_miss_cost(cheapest_threshold: Callable, rng: Generator) -> None:
    """No score is a cheaper threshold, whatever a miss costs."""
    for size in (5, 12, 40, 300):
        y = rng.permutation(np.arange(size) % 3 == 0).astype(int)
        scores = 1 / (1 + np.exp(rng.normal(size=size) - y))
        for miss_cost in (0.4, 1, 2.5, 10):
            _require_cheapest(cheapest_threshold, y, scores, miss_cost)


@tests.of("cheapest_threshold")
def shared_scores(cheapest_threshold: Callable, rng: Generator) -> None:
    """Patients with the same score are flagged together."""
    for size in (6, 9, 12, 20, 30, 60):
        y = rng.permutation(np.arange(size) % 3 == 0).astype(int)
        scores = (rng.integers(0, 4, size) + y + rng.integers(5)) / 8
        for miss_cost in (0.7, 1.5, 4):
            _require_cheapest(cheapest_threshold, y, scores, miss_cost)


@tests.of("cheapest_threshold")
def either_end(cheapest_threshold: Callable, rng: Generator) -> None:
    """The lowest score or the highest may be the cheapest, and there may be only one."""
    scores = np.sort(rng.choice(1000, 4, replace=False)) / 1000
    for y, miss_cost in [
        ([1, 0, 0, 1], 2 + 1e-6),
        ([1, 0, 0, 1], 2 - 1e-6),
        ([0, 0, 0, 0], 3),
        ([1, 1, 1, 1], 3),
        ([1, 0, 0, 0], 0.4),
        ([1, 0, 1, 1], 1e-6),
    ]:
        order = rng.permutation(4)
        _require_cheapest(cheapest_threshold, np.array(y)[order], scores[order], miss_cost)
    _require_cheapest(cheapest_threshold, np.array([0]), scores[:1], 2)
    _require_cheapest(cheapest_threshold, np.array([1, 0, 1]), scores[1:] - 4, 5000)


@tests.of("cheapest_threshold")
def extreme_scores(cheapest_threshold: Callable, rng: Generator) -> None:
    """Scores may be 0, very close or huge, and one costly miss may outweigh a thousand false alarms."""
    for centre, step in [(0, 1.0), (0.5, 4e-10), (0, 1e12)]:
        ranks = rng.permutation(5) - 2
        _require_cheapest(cheapest_threshold, (ranks >= 0).astype(int), centre + step * ranks, 3)
    # The last patient is ill, and has a low score.
    scores = np.append(rng.choice([0.1, 0.5], 1100, p=[0.05, 0.95]), [0.9, 0.2])
    _require_cheapest(cheapest_threshold, (np.arange(1102) >= 1100).astype(int), scores, 1e12)


def _screened(rng: Generator, rows: int, gaps: float) -> tuple[np.ndarray, np.ndarray]:
    y = rng.permutation(np.arange(rows) % 3 == 0).astype(int)
    X = np.round(rng.normal(size=(rows, 4)) + y[:, None], 2)
    X[rng.random(X.shape) < gaps] = np.nan
    return X, y


@tests.inputs("leaf_size_aucs")
def sizes_in_turn(rng: Generator) -> Cases:
    """Each size gets its own tree's mean AUC, in the order given, even if it is listed twice."""
    yield *_screened(rng, 93, gaps=0), [int(rng.integers(5, 12)), 1, 1]


@tests.inputs("leaf_size_aucs")
def with_gaps(rng: Generator) -> Cases:
    """The table may have gaps, which are left to the tree."""
    yield *_screened(rng, 152, gaps=0.2), [2, int(rng.integers(31, 40))]


# These two draw nothing, so that feedback never has a new input to show that holds a held-back patient.
@tests.of("flag_patients")
def held_back(flag_patients: Callable, rng: Generator) -> None:
    """Learning from all 2,000 patients, it clears the bar on those held back, without the leak."""
    require_the_bar(flag_patients, load("thyroid"), load("held_back"))


@tests.of("flag_patients")
def fewer_known(flag_patients: Callable, rng: Generator) -> None:
    """It also does so after learning from only the last 1,500, and other known labels give other flags."""
    known, later = load("thyroid")[500:].reset_index(drop=True), load("held_back")
    require_the_bar(flag_patients, known, later)
    # In this table as many are ill, but they are those with the highest FTI, where the real ones have the lowest.
    known = known.assign(hypothyroid=(known["FTI"] > known["FTI"].quantile(0.95)).astype(int))
    flags = flags_for(flag_patients, known, later)[0] == 1
    is_taught = flags[later["FTI"] > known["FTI"].quantile(0.95)].mean() > 1 / 3
    has_forgotten = flags[later["hypothyroid"] == 1].mean() < 1 / 2
    require(is_taught or has_forgotten, IGNORES_KNOWN)


def one_cut(X: np.ndarray, y: np.ndarray, rng: Generator) -> Cut:
    return Cut(0, np.median(X[:, 0]), Leaf(y[X[:, 0].argmin()]), Leaf(y[X[:, 0].argmax()]))


@tests.use("OwnTree", visible=True)
def fit_and_predict(OwnTree: Callable, rng: Generator) -> Iterator:
    """After `fit`, it knows the labels, and predicts with the tree that was grown."""
    X = rng.random((6, 2))
    model = OwnTree(one_cut).fit(X, np.where(X[:, 0] > np.median(X[:, 0]), "ill", "well"))
    yield model.classes_
    yield model.predict(rng.random((4, 2)))


@tests.use("OwnTree", visible=True)
def cross_validated(OwnTree: Callable, rng: Generator) -> Iterator:
    """`cross_val_score` can copy it, fit it and score it."""
    X, y = rng.random((20, 2)), np.arange(20) % 2
    yield cross_val_score(OwnTree(one_cut, seed=1), X, y, cv=2, error_score="raise")


@tests.use("OwnTree")
def fitted_again(OwnTree: Callable, rng: Generator) -> Iterator:
    """Each `fit` grows a new tree, with a new generator made from the present seed."""
    model = OwnTree(lambda X, y, rng: Leaf(y[rng.integers(len(y))]), seed=int(rng.integers(1000)))
    for labels in rng.integers(0, 100, (3, 30)):
        yield model.fit(np.zeros((30, 1)), labels).predict(np.zeros((2, 1)))
        yield model.classes_
    model.set_params(seed=int(rng.integers(1000)))
    yield model.fit(np.zeros((30, 1)), np.arange(30)).predict(np.zeros((1, 1)))
