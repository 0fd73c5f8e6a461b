"""Properties of cuts, trees and forests, for the visible checks and the hidden tests alike.

A check of a random answer looks for something that a right answer soon shows, and stops when it has.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from typing import Any

import numpy as np
from numpy.random import Generator

from treebook.checking.expect import close, is_number, require
from treebook.records import Cut, Leaf

# Given X, y and a number, that many trees from the student's function.
Grower = Callable[[np.ndarray, np.ndarray, int], Iterable[Any]]
# The last column is the best of all, and column 3 the best of those listed. Column 0 is the best of the first three.
FIVE_COLUMNS = [
    [1, 1, 1, 1, 2, 2],
    [1, 3, 5, 2, 4, 5],
    [1, 2, 2, 2, 2, 2],
    [1, 2, 4, 3, 4, 4],
    [1, 2, 3, 4, 5, 6],
]
LISTED_COLUMNS = [2, 3, 1]


def require_cut(
    search: Callable, columns: list, y: list, features: list, wanted: list | None, steady: bool = False
) -> None:
    """`wanted` is the column and the number of rows that go left. With `steady`, all misses look alike."""
    X = np.array(columns, dtype=float).T
    cut = search(X, np.array(y), np.array(features))
    if cut is not None:
        pair = isinstance(cut, list) and len(cut) == 2 and type(cut[0]) is int and is_number(cut[1])
        require(pair, "It should be a pair: a column number, then a threshold.", seen="no pair")
        cut = [cut[0], int(np.sum(X[:, cut[0]] <= cut[1]))]
    advice = f"The best cut is on column {wanted[0]}, and sends {wanted[1]} rows left." if wanted else ""
    require(cut == wanted, advice or "It should be None.", seen="missed" if steady else cut)


def indices(result: Any, size: int) -> list[int]:
    require(isinstance(result, list), "It should be an array.", seen="no array")
    require(all(type(index) is int for index in result), "It should hold integers.", seen="not integers")
    amount = "few" if len(result) < size else "many"
    require(len(result) == size, f"Its length is {len(result)}, but should be {size}.", seen=f"too {amount}")
    return result


def require_every_index(draw: Callable[[], list[int]], n: int, least: int, most: int) -> None:
    met: set[int] = set()
    for calls in range(1, most + 1):
        met.update(draw())
        require(met <= set(range(n)), f"Each number should be from 0 to {n - 1}.", seen="out of range")
        if calls >= least and len(met) == n:
            return
    require(False, f"In {most} calls, some number never came up.", seen="some never drawn")


def nodes(tree: Any, X: np.ndarray, y: np.ndarray) -> Iterator[tuple[Leaf | Cut, np.ndarray, np.ndarray]]:
    """Each node of a well-made tree, with the rows and labels that reach it."""
    require(isinstance(tree, Leaf | Cut), "A tree is made of `Leaf` and `Cut` records.", seen="no record")
    require(len(y), "One side of a cut gets none of the rows.", seen="misplaced")
    if isinstance(tree, Leaf):
        require(tree.label in y.tolist(), "A leaf's label is not one of its rows'.", seen="misplaced")
    else:
        sound = tree.feature in range(X.shape[1]) and is_number(tree.threshold)
        require(sound, "A `Cut` starts with a column number and a threshold.", seen="bad cut")
        left = X[:, tree.feature] <= tree.threshold
        yield from nodes(tree.left, X[left], y[left])
        yield from nodes(tree.right, X[~left], y[~left])
    yield tree, X, y


def leaf_labels(tree: Any, X: np.ndarray, y: np.ndarray) -> frozenset:
    return frozenset(node.label for node, _, _ in nodes(tree, X, y) if isinstance(node, Leaf))


def one_by_one(grow_tree: Callable, rng: Generator) -> Grower:
    return lambda X, y, count: (grow_tree(X, y, rng.spawn(1)[0]) for _ in range(count))


def all_at_once(random_forest: Callable, rng: Generator) -> Grower:
    def grow(X: np.ndarray, y: np.ndarray, count: int) -> list:
        forest = random_forest(X, y, count, rng.spawn(1)[0])
        require(isinstance(forest, list), "It should be a list of trees.", seen="no list")
        require(len(forest) == count, f"It should hold {count} trees, not {len(forest)}.", seen="tree count")
        return forest

    return grow


def require_new_subsets(grow: Grower, labels: np.ndarray) -> None:
    # Four labels need three cuts, each on either of two equal columns. A right tree keeps to one column
    # with probability under 0.27, so all 19 do with probability under 1e-10.
    X, y = np.repeat([[1.0, 1], [2, 2], [3, 3], [4, 4]], 5, axis=0), np.repeat(labels, 5)
    trees = (tree for count in (3, 16) for tree in grow(X, y, count))
    used = ({node.feature for node, _, _ in nodes(tree, X, y) if isinstance(node, Cut)} for tree in trees)
    require({0, 1} in used, "No tree ever used both columns, which are equally good.", seen="one column")


def require_varied_roots(grow: Grower, labels: np.ndarray, best: int, copies: int) -> None:
    # Only column `best` parts the two labels, and half of all subsets hold it. So 36 right trees
    # agree on whether to start with it with probability 3e-11.
    table = np.roll([[1.0, 1, 1, 1], [2, 3, 3, 3], [3, 2, 2, 2], [4, 4, 4, 4]], best, axis=1)
    X, y = np.repeat(table, copies, axis=0), np.repeat(labels[:2], 2 * copies)
    starts = set()
    for tree in (tree for count in (4, 32) for tree in grow(X, y, count)):
        leaf_labels(tree, X, y)
        starts |= {tree.feature == best} if isinstance(tree, Cut) else set()
        if len(starts) == 2:
            return
    problem = f"Some trees should start with column {best}, and some should have to do without it."
    require(False, problem, seen=[len(y), *starts])


def require_own_samples(grow: Grower, labels: np.ndarray) -> None:
    """Each of three rows has a label of its own, so a tree's leaves show which rows it was grown on."""

    def samples(y: np.ndarray, count: int) -> set[frozenset]:
        X = np.arange(len(y), dtype=float)[:, None]
        return {leaf_labels(tree, X, y) for tree in grow(X, y, count)}

    def nested(kinds: set[frozenset]) -> bool:
        return all(one < other or other < one for one, other in combinations(kinds, 2))

    # Three draws take all three rows with probability 2/9, so 80 trees miss that with probability 2e-9.
    for count in (12, 80):
        kinds = samples(labels, count)
        if frozenset(labels.tolist()) in kinds and not nested(kinds):
            require_repeats_kept(grow)
            return
    kinds = samples(np.arange(20), 4)
    fault = "are too small" if not nested(kinds) else "shrink" if len(kinds) > 1 else "are all the same"
    fault = "hold every row" if min(map(len, kinds)) == 20 else fault
    require(False, f"Judging by the leaves, the trees' samples {fault}.", seen=fault)


def require_repeats_kept(grow: Grower) -> None:
    """Four rows have a label each. A tree with three leaves drew one row twice, and cuts that one off first."""
    # Without the repeat the two cuts tie, and the same one always wins. With it, each wins in at least
    # 3 trees out of 16, so 104 trees lack one of them with probability under 1e-9.
    X, y, shapes = np.arange(4.0)[:, None], np.arange(4), set()
    for tree in (tree for count in (10, 24, 70) for tree in grow(X, y, count)):
        if len(leaf_labels(tree, X, y)) == 3:
            shapes.add(isinstance(tree.left, Leaf))
        if len(shapes) == 2:
            return
    require(False, "Judging by the cuts, a row that was drawn twice counts only once.", seen="no repeats")


def outline(tree: Any) -> Any:
    """A leaf's number, or a cut's two outlines. Thresholds may rightly differ, so they are left out."""
    require(isinstance(tree, Leaf | Cut), "A tree is made of `Leaf` and `Cut` records.", seen="no record")
    return tree.label if isinstance(tree, Leaf) else [outline(tree.left), outline(tree.right)]


def columns_used(tree: Leaf | Cut) -> set[int]:
    """The columns that a tree's cuts ask about."""
    if isinstance(tree, Leaf):
        return set()
    return {tree.feature} | columns_used(tree.left) | columns_used(tree.right)


def trees_and_samples(result: Any, n_trees: int, n_rows: int) -> list[tuple[Any, list[int]]]:
    pair = isinstance(result, list) and len(result) == 2 and all(isinstance(part, list) for part in result)
    require(pair, "It should be a pair of lists: the trees, then their samples.", seen="no pair")
    require([*map(len, result)] == [n_trees] * 2, f"Both lists should have {n_trees} entries.", seen="count")
    for tree, rows in zip(*result, strict=True):
        outline(tree)
        require(len(rows) == n_rows, f"Each sample should hold {n_rows} row numbers.", seen="sample size")
        require(set(rows) <= set(range(n_rows)), "A sample holds something that is no row number.", "no rows")
    return list(zip(*result, strict=True))


def require_different_columns(regression_tree: Callable, rng: Generator, y: np.ndarray) -> None:
    """`y` holds two low values and then two high ones, which only one of four columns can part."""
    # Four draws with replacement miss that column in 32% of calls, so 40 calls hide them with probability 3e-7.
    table = np.array([[1.0, 1, 1, 1], [1, 2, 2, 2], [2, 1, 1, 1], [2, 2, 2, 2]])
    for best in rng.permutation(40) % 4:
        tree = regression_tree(np.roll(table, best, axis=1), y, 4, 1, rng.spawn(1)[0])
        outline(tree)
        require(columns_used(tree) == {best}, f"With all four on offer, column {best} should win.", "missed")


def require_any_depth(
    regression_forest: Callable, rng: Generator, n_trees: int = 2, n_rows: int = 60
) -> None:
    # Each value dwarfs those before it, so the rows of a sample are cut off one by one.
    order = rng.permutation(n_rows)
    X, y = order[:, None].astype(float), 4.0**order
    for tree, rows in trees_and_samples(regression_forest(X, y, n_trees, 1, rng), n_trees, n_rows):
        fits = close(tree.predict(X[rows]).tolist(), y[rows].tolist())
        require(fits, "A tree stops before it fits every row of its sample.", seen="shallow")


def require_same_values(permutation_importances: Callable, rng: Generator) -> None:
    """Every row has the same y, so no order of the column changes the error, but other values do."""
    forest = [Cut(0, step + 0.5, Leaf(0.0), Leaf(float(rng.integers(100, 200)))) for step in range(19)]
    rises = permutation_importances(forest, np.arange(20.0)[:, None], np.zeros(20), rng.spawn(1)[0])
    require(close(rises, [0]), "It should be [0], since every row has the same y.", seen="changed")
