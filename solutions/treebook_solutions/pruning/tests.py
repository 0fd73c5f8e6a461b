"""The hidden tests of 10_pruning."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from treebook.authoring import HiddenTests
from treebook_solutions.extremes import (
    LOOKALIKES,
    ODD_INTEGERS,
    SMOOTHING,
    VERY_MANY,
    Cases,
    nearly_pure,
    twin_columns,
)

from .answers import Fork, Tip, weakest_link
from .exercises import require_fold

tests = HiddenTests()

Tree = Tip | Fork


def joined(rng: Generator, left: Tree, right: Tree, saving: float) -> Fork:
    label, feature, threshold = int(rng.integers(2)), int(rng.integers(5)), int(rng.integers(20)) + 0.5
    return Fork(left.cost + right.cost + saving, label, feature, threshold, left, right)


def random_tree(rng: Generator, leaves: int, unit: float = 1, least: int = 0) -> Any:
    """Costs are multiples of `unit`, a power of two, so that every way of adding them is exact."""
    if leaves == 1:
        return Tip(int(rng.integers(6)) * unit, int(rng.integers(2)))
    on_left = int(rng.integers(1, leaves))
    left, right = (random_tree(rng, count, unit, least) for count in (on_left, leaves - on_left))
    return joined(rng, left, right, int(rng.integers(least, 13)) * unit)


# Costs this small vanish when rounded, yet lie further apart than any allowance for rounding errors.
TINY = 2**-22


def odd_trees(rng: Generator) -> Cases:
    """Tiny costs, huge ones and equal subtrees. No long chain: a right answer may work out a branch twice."""
    # The readable one comes first, since it may become a visible check.
    twin = random_tree(rng, 2, least=1)
    yield joined(rng, twin, twin, 20)
    yield from (random_tree(rng, 4, unit, least=1) for unit in (TINY, 2**40))


@tests.inputs("link_strength", tolerance=3 * SMOOTHING)
@tests.inputs("weakest_link", tolerance=3 * SMOOTHING)
def any_tree(rng: Generator) -> Cases:
    """Costs can be tiny or huge, and two subtrees can be equal."""
    yield from odd_trees(rng)


@tests.inputs("link_strength", sizes=(3, 8, 130))
def trees(rng: Generator, size: int) -> Fork:
    return random_tree(rng, size, least=1)


@tests.inputs("link_strength", sizes=(2, 4))
def small_savings(rng: Generator, size: int) -> Fork:
    """It is right for two leaves, for costs that are not whole, and when nothing is saved."""
    if rng.random() < 0.25:
        return joined(rng, random_tree(rng, 1), random_tree(rng, 1), 0)
    return random_tree(rng, size, unit=1 / 64)


@tests.inputs("weakest_link", sizes=(3, 6))
def weak_on_the_left(rng: Generator, size: int) -> Fork:
    """It finds the weakest link when that is on the left."""
    return joined(rng, random_tree(rng, size - 1, least=1), random_tree(rng, 1), 40)


@tests.inputs("weakest_link", sizes=(4, 7))
def weak_on_the_right(rng: Generator, size: int) -> Fork:
    """It finds the weakest link when that is on the right."""
    return joined(rng, random_tree(rng, 1), random_tree(rng, size - 1, least=1), 40)


@tests.inputs("weakest_link", sizes=(4, 6))
def weak_roots(rng: Generator, size: int) -> Fork:
    """It finds the weakest link when that is the root."""
    left, right = (random_tree(rng, size // 2, least=8) for _ in range(2))
    return joined(rng, left, right, int(rng.integers(3)))


@tests.inputs("weakest_link", sizes=(1, 3))
def strong_links(rng: Generator, size: int) -> Tree:
    """It is right for a lone Tip, and when every link is very strong."""
    return random_tree(rng, size, unit=2**24, least=1)


@tests.inputs("weakest_link", sizes=(2, 3))
def faint_links(rng: Generator, size: int) -> Tree:
    """It is right for links of strength 0, or nearly 0."""
    saving = 0 if size == 2 else int(rng.integers(1, 9)) / 1024
    return joined(rng, random_tree(rng, size - 1, unit=1 / 256), random_tree(rng, 1), saving)


@tests.inputs("weakest_link", sizes=(9, 130))
def trees_with_a_weak_spot(rng: Generator, size: int) -> Fork:
    return random_tree(rng, size, unit=8 if size > 100 else 1, least=1)


@tests.inputs("prune", sizes=(4, 9, 130))
def trees_and_prices(rng: Generator, size: int) -> tuple[Tree, float]:
    # Only a branch of 17 leaves or more can tie with such a price.
    return random_tree(rng, size), int(rng.integers(1, 8)) + 1 / 16


@tests.inputs("prune", sizes=(3, 6))
def exact_ties(rng: Generator, size: int) -> tuple[Tree, float]:
    """In an exact tie it takes the smaller tree, even at a price of 0."""
    alpha = int(rng.integers(4))
    tied = joined(rng, random_tree(rng, 1), random_tree(rng, 1), alpha)
    return joined(rng, tied, random_tree(rng, size - 2), 20), alpha


@tests.inputs("prune", sizes=(3, 5))
def weak_below_strong(rng: Generator, size: int) -> tuple[Tree, float]:
    """It keeps a good question whose branch is weak only because of what hangs below it."""
    alpha = int(rng.integers(4, 9))
    weak = random_tree(rng, size - 1, unit=1 / 8)
    return joined(rng, random_tree(rng, 1), weak, alpha + 0.5), alpha


@tests.inputs("prune", sizes=(3, 5))
def whole_branches(rng: Generator, size: int) -> tuple[Tree, float]:
    """It cuts a branch that does not pay as a whole, even if a question low in it would."""
    alpha = int(rng.integers(4, 9))
    branch = random_tree(rng, 1)
    for saving in [alpha + 1] * (size - 2) + [0]:
        branch = joined(rng, branch, random_tree(rng, 1), saving)
    return branch, alpha


@tests.inputs("prune", sizes=(3, 5))
def strong_below_weak(rng: Generator, size: int) -> tuple[Tree, float]:
    """It keeps a question that saves nothing by itself, if those below it pay for it."""
    return joined(rng, random_tree(rng, size - 1, least=10), random_tree(rng, 1), 0), int(rng.integers(1, 5))


@tests.inputs("prune", sizes=(4,))
def all_or_nothing(rng: Generator, size: int) -> tuple[Tree, float]:
    """It is right for a lone Tip, for a price that cuts everything, and for one just too low to cut."""
    tree = random_tree(rng, int(rng.choice([1, size, size])), unit=1 / 64, least=1)
    if isinstance(tree, Tip) or rng.random() < 0.5:
        return tree, 1000
    return tree, weakest_link(tree) - 1 / 4096


@tests.inputs("prune", tolerance=3 * SMOOTHING)
def any_tree_at_its_weakest(rng: Generator) -> Cases:
    """Costs and prices can be tiny or huge, and two subtrees can be equal."""
    for tree, unit in zip(odd_trees(rng), (1, TINY, 2**40), strict=True):
        # Strengths are sixths of the unit, so neither price makes a tie.
        yield from ((tree, weakest_link(tree) + side * unit / 4) for side in (-1, 1))


@tests.of("split_fold")
def even_folds(split_fold: Callable[..., Any], rng: Generator) -> None:
    """Every fold is right when k divides n."""
    for k in (2, int(rng.integers(3, 8))):
        n = k * int(rng.integers(2, 9))
        for fold in range(k):
            require_fold(split_fold, n, k, fold)


@tests.of("split_fold")
def uneven_folds(split_fold: Callable[..., Any], rng: Generator) -> None:
    """Every fold is right when some rows are left over, in a small table and in a large one."""
    for rounds in (int(rng.integers(1, 5)), int(rng.integers(100, 200))):
        k = int(rng.integers(3, 11))
        n = k * rounds + int(rng.integers(1, k))
        for fold in range(k):
            require_fold(split_fold, n, k, fold)
    require_fold(split_fold, VERY_MANY, 300, int(rng.integers(257, 300)))


@tests.of("split_fold")
def one_row_each(split_fold: Callable[..., Any], rng: Generator) -> None:
    """It is right when there are as many folds as rows."""
    for n in (2, int(rng.integers(5, 15))):
        for fold in range(n):
            require_fold(split_fold, n, n, fold)


@tests.inputs("gain_ratio", sizes=(6, 30, 400))
def columns_of_words(rng: Generator, size: int) -> tuple[np.ndarray, np.ndarray]:
    x = rng.choice(4, size, p=[0.5, 0.25, 0.15, 0.1])
    y = np.where(rng.random(size) < 0.6, x % 3, rng.integers(3, size=size))
    return np.array(["no", "yes", "maybe"])[y], np.array(["north", "south", "east", "west"])[x]


@tests.inputs("gain_ratio", sizes=(5, 300))
def row_numbers(rng: Generator, size: int) -> tuple[np.ndarray, np.ndarray]:
    """It is right for a column of row numbers, and for one that sets a single row apart."""
    x = rng.permutation(size) - 2
    return rng.integers(-1, 2, size), x if rng.random() < 0.5 else (x == 0).astype(int)


@tests.inputs("gain_ratio")
def odd_columns(rng: Generator) -> Cases:
    """Values that look alike stay apart, and a column can set one row apart from thousands."""
    yield from twin_columns(rng)
    yield from (tuple(rng.choice(classes, (2, 60))) for classes in (LOOKALIKES, ODD_INTEGERS))
    x = nearly_pure(rng, VERY_MANY)
    yield x | (np.arange(VERY_MANY) < 9), x


@tests.inputs("gain_ratio")
def nothing_to_split(rng: Generator) -> Cases:
    """It is right when x has only one value, and when y has."""
    same, pair, mixed = np.full(7, rng.integers(3, 90)), rng.permutation(2), rng.permutation(7) % 3
    yield from ((y, np.array([0])) for y in (same[:1], np.array([0])))
    yield from ((pair, same[:2]), (same, mixed), (mixed, mixed))
