"""The hidden tests of 08_random_forest. Those of votes, draws and single trees have modules of their own.

With the bounds given in them all and in the kit, a right answer fails one with probability under 1e-7.
When a tree stops is marked in `grow_tree` alone, so a forest that has a copy of that code does not pay twice.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from treebook import Cut, Leaf
from treebook.authoring import HiddenTests
from treebook.checking.expect import expect, require
from treebook.forest_checks import (
    all_at_once,
    leaf_labels,
    require_new_subsets,
    require_own_samples,
    require_varied_roots,
)
from treebook_solutions.chance import (
    require_fair,
    require_own_columns,
    require_variety,
)
from treebook_solutions.forest_cases import (
    column,
    words,
)

from . import tests_draws, tests_trees, tests_votes

tests = HiddenTests(tests_draws.tests, tests_trees.tests, tests_votes.tests)


@tests.of("random_forest")
def learns_the_labels(random_forest: Callable, rng: Generator) -> None:
    """It returns as many trees as were asked for, whose leaves agree with the rows that reach them."""
    # Whichever column a node is offered can part any two labels, so rules for giving up play no part.
    groups, grow = rng.permutation(np.repeat(range(3), 20)), all_at_once(random_forest, rng)
    X, y = np.column_stack([column(rng, 3)[groups] for _ in range(3)]), words(rng, 3)[groups]
    for tree in [*grow(X, y, 1), *grow(X, y, 2)]:
        # A sample of these 60 rows lacks a label with probability under 1e-10.
        require(len(leaf_labels(tree, X, y)) == 3, "Some label has no leaf.")


@tests.of("random_forest")
def own_samples(random_forest: Callable, rng: Generator) -> None:
    """Every tree has a new sample of the original rows, as large as the table and drawn with replacement."""
    require_own_samples(all_at_once(random_forest, rng), rng.permutation(3))


@tests.of("random_forest")
def not_once_per_tree(random_forest: Callable, rng: Generator) -> None:
    """Columns are drawn at each node, not once for each tree."""
    require_new_subsets(all_at_once(random_forest, rng), rng.permutation(4))


@tests.of("random_forest")
def not_only_bagging(random_forest: Callable, rng: Generator) -> None:
    """The trees differ in their columns as well as in their rows."""
    grow = all_at_once(random_forest, rng)
    require_varied_roots(grow, rng.permutation(2), int(rng.integers(4)), copies=15)


@tests.of("random_forest")
def follows_the_generator(random_forest: Callable, rng: Generator) -> None:
    """Another generator gives another forest, with other rows and other columns."""
    grow, X, y = all_at_once(random_forest, rng), np.arange(5.0)[:, None], rng.permutation(5)
    # No set of rows has a chance above 0.08, so ten trees agree with probability under 1e-9.
    problem = "Different generators gave the first tree the same rows."
    require_variety(lambda: leaf_labels(next(iter(grow(X, y, 1))), X, y), 2, 10, problem)
    require_own_columns(lambda X, y: [tree.feature for tree in grow(X, y, 4)])


@tests.of("random_forest")
def large_forest(random_forest: Callable, rng: Generator) -> None:
    """There can be over a hundred trees, and a table of hundreds of rows gives samples as large as itself."""
    grow, label = all_at_once(random_forest, rng), int(rng.integers(2, 9))
    expect(grow(np.zeros((1, 1)), np.array([label]), 105), [Leaf(label)] * 105)
    # A tree has a cut just if its sample holds the last row, which differs only in a late decimal.
    y = np.arange(420) // 419
    X, missed = 1 + 4e-9 * y[:, None], (1 - 1 / 420) ** 420
    require_fair(
        lambda: [isinstance(tree, Cut) for tree in grow(X, y, 6)],
        {True: 1 - missed, False: missed},
        [{True: 0.35, False: 0.65}],
        "One row in hundreds is in far fewer than 63% of the samples.",
    )
