"""Inputs for the hidden tests of the lessons on cuts, and plain definitions to judge the results by."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.random import Generator

from treebook.checking.expect import is_number, require

WORDS = np.array(["alder", "beech", "birch", "fir", "hornbeam", "larch", "lime", "pine"])
# A wrong formula for the threshold can land in the gap about one of these centres, but not about all.
CENTRES = (0, -2000, 2000)
# A centre and a step for values that lie close together. Single precision merges the last three kinds.
CLOSE = ((3, 0.1), (0.1, 0.001), (0.2, 0.00001), (1.7e9, 0.125), (1, 4e-9), (-2, 4e-9))


def words(rng: Generator, count: int) -> np.ndarray:
    return rng.permutation(WORDS)[:count]


def integers(rng: Generator, count: int) -> np.ndarray:
    """Distinct labels. The first is negative and none is 0 or 1, so none is a likely position or truth value."""
    return np.append(-rng.integers(2, 9), 10 + rng.permutation(30)[: count - 1])


def column(rng: Generator, rows: int) -> np.ndarray:
    """Distinct values of both signs, in no order, with gaps of uneven width."""
    return (rng.permutation(8 * rows)[:rows] - 4 * rows) / 20


def spaced(rng: Generator, rows: int) -> np.ndarray:
    """A rising column with no gap under 1, so that a slip with close values costs only the test of those."""
    return 25 * np.sort(column(rng, rows))


def crowded(rng: Generator, *closer: tuple[float, float]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Tables of one column with four close values and a far one, and a mask that parts the close ones."""
    for centre, step in (*CLOSE, *closer):
        x, order = centre + np.append(step * np.arange(1, 5), 2), rng.permutation(5)
        yield x[order, None], order <= rng.integers(3)


def needles(rng: Generator, rows: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Tables, each with a mask that just one of its many cuts makes."""
    # The last of more columns than the sonar has.
    low = np.array([True, False, True, False])
    yield np.column_stack([*[[0.0, 0, 1, 1]] * 69, 1.0 - low]), low
    # A search that skips gaps misses one of two that are a prime apart. One that stops early misses the last.
    ranks = rng.permutation(rows)
    for count in (rows - 1 - rng.choice([131, 137, 139, 149]), rows - 1):
        yield spaced(rng, rows)[ranks, None], ranks < count
    # Fewer values in more rows, the last of which is alone in being high.
    x = np.append(rng.integers(6, size=2 * rows), 6.0)
    yield x[:, None], x < 6


def listed_columns(rng: Generator, place: int) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """A table, which of its rows are high, and three columns, of which the one at `place` parts them best."""
    # Column 0 parts the rows perfectly but is not listed, and the winner does with one row astray.
    ranks, features = np.tile([0, 2, 4, 6, 1, 3, 5, 7], (6, 1)), (3 + rng.permutation(3)).tolist()
    ranks[0], ranks[features[place]] = range(8), [0, 1, 2, 5, 3, 4, 6, 7]
    X, order = np.column_stack([spaced(rng, 8)[rank] for rank in ranks]), rng.permutation(8)
    return X[order], order // 4, features


def repeats(rng: Generator) -> Iterator[tuple[np.ndarray, np.ndarray, list[int]]]:
    """Tables of repeated values, with 0s and 1s to part, and columns of which some or all cannot be cut."""
    X = spaced(rng, 3)[[[1, 0, 0], [1, 1, 0], [1, 1, 0], [1, 1, 2], [1, 1, 2], [1, 2, 2]]]
    yield X, np.array([0, 0, 0, 1, 1, 1]), [0, 1]
    yield X[1:5], np.array([0, 1, 0, 1]), [1, 2]
    yield X[1:5], np.array([0, 0, 1, 1]), [0, 1]
    # A cut within the middle run would be perfect, and the gap before it beats the gap after it.
    yield spaced(rng, 3)[[0, 0, 1, 1, 1, 2], None], np.array([0, 0, 0, 1, 1, 1]), [0]
    yield X[2:4], np.array([0, 1]), [2]
    yield X[2:4], np.array([1, 1]), [2]


def require_parted(cut: Any, X: np.ndarray, low: np.ndarray) -> None:
    require(cut is not None, "There is a cut that leaves rows on both sides.")
    feature, threshold = cut
    require(np.all((X[:, feature] <= threshold) == low), "Another cut parts the rows perfectly.")


def winners(votes: Iterable[Any]) -> list[Any]:
    counts = Counter(votes)
    return [label for label, count in counts.items() if count == max(counts.values())]


def impurity(x: list[float], y: list[Any], threshold: float) -> float:
    sides: tuple[dict, dict] = ({}, {})
    for value, label in zip(x, y, strict=True):
        side = sides[value > threshold]
        side[label] = side.get(label, 0) + 1
    return 1 - sum(sum(n * n for n in side.values()) / sum(side.values()) for side in sides if side) / len(y)


def require_best(
    cut: Any,
    X: np.ndarray,
    y: np.ndarray,
    features: list[int],
    score: Callable[[list[float], list[Any], float], float] = impurity,
    beaten: str = "Another cut has a lower impurity.",
) -> None:
    columns, labels = {feature: X[:, feature].tolist() for feature in features}, y.tolist()
    scores = [score(x, labels, low) for x in columns.values() for low, _ in pairwise(sorted(set(x)))]
    if not scores:
        require(cut is None, "No listed column can be cut, so it should be None.")
        return
    require(cut is not None, "There is a cut that leaves rows on both sides.")
    feature, threshold = cut
    require(type(feature) is int and feature in features, "The column is not one of those listed.")
    x = columns[feature]
    require(is_number(threshold) and min(x) <= threshold < max(x), "One side of the cut has no rows.")
    require(score(x, labels, threshold) < min(scores) + 1e-8, beaten)
