"""The hidden tests of the random rows and columns in 08_random_forest."""

import math
from collections.abc import Callable
from itertools import combinations

from numpy.random import Generator

from treebook.authoring import HiddenTests
from treebook.checking.expect import require
from treebook.forest_checks import (
    indices,
    require_every_index,
)
from treebook_solutions.chance import (
    require_even_spread,
    require_fair,
    require_fair_ends,
    require_variety,
)

tests = HiddenTests()


@tests.of("bootstrap_sample")
def sample_size(bootstrap_sample: Callable, rng: Generator) -> None:
    """A table of any size gives as many draws as it has rows, with repeats."""
    for n in (1, 2, int(rng.integers(5, 20)), int(rng.integers(101, 200))):
        sample = indices(bootstrap_sample(n, rng.spawn(1)[0]), n)
        require(set(sample) <= set(range(n)), "Some number is not a row of the table.")
    # Over 100 draws are all different, or all among a fifth of the rows, with probability under 1e-40.
    require(n / 5 < len(set(sample)) < n, "The number of distinct rows is not that of independent draws.")


@tests.of("bootstrap_sample")
def first_to_last(bootstrap_sample: Callable, rng: Generator) -> None:
    """From call to call the sample changes, and the first and last rows are as likely as any other."""
    n, samples = int(rng.integers(5, 8)), []

    def draw() -> list[int]:
        samples.append(indices(bootstrap_sample(n, rng.spawn(1)[0]), n))
        require(set(samples[-1]) <= set(range(n)), "Some number is not a row of the table.")
        return samples[-1]

    require_fair_ends(draw, n)
    # Some row is missed with probability 7 / e^25 < 1e-10.
    known = iter(list(samples))
    require_every_index(lambda: next(known, None) or draw(), n, least=1, most=25)
    # A sample of two rows is 00, 01 or 11. One is missing from 80 with probability 2 * 0.75^80 < 1e-9.
    problem = "A table of two rows should sometimes give both, and sometimes either one twice."
    require_variety(lambda: sum(indices(bootstrap_sample(2, rng.spawn(1)[0]), 2)), 3, 80, problem)


@tests.of("bootstrap_sample")
def even_chances(bootstrap_sample: Callable, rng: Generator) -> None:
    """A large sample holds about 63% of the rows, spread evenly over the table."""
    # By McDiarmid's inequality, the share is 0.06 away with probability under 1e-9.
    n = int(rng.integers(3000, 3100))
    sample = indices(bootstrap_sample(n, rng.spawn(1)[0]), n)
    require(abs(len(set(sample)) / n - 0.632) < 0.06, "The share of distinct rows is far from 63%.")
    require(set(sample) <= set(range(n)), "Some number is not a row of the table.")
    require_even_spread(sample, n)


@tests.of("feature_subset")
def subset_size(feature_subset: Callable, rng: Generator) -> None:
    """It picks the square root of the number of columns, rounded down, from all over the table."""
    root = int(rng.integers(20, 30))
    for n in (1, 2, 3, 4, 8, root**2 - 1, root**2):
        chosen = indices(feature_subset(n, rng.spawn(1)[0]), math.isqrt(n))
        require(set(chosen) <= set(range(n)), "Some number is not a column of the table.")
    # Twenty of 400 columns lie within a fifth of the table with probability under 1e-11.
    require(max(chosen) - min(chosen) > n / 5, "The columns are all close together.")


def _distinct_columns(feature_subset: Callable, rng: Generator, n: int) -> list[int]:
    chosen = feature_subset(n, rng.spawn(1)[0])
    require(len(set(indices(chosen, len(chosen)))) == len(chosen) > 1, "The columns should be different.")
    require(set(chosen) < set(range(n)), "It should hold some of the table's columns, but not all.")
    return chosen


@tests.of("feature_subset")
def no_repeats(feature_subset: Callable, rng: Generator) -> None:
    """A subset never holds a column twice, and changes from call to call."""
    # Draws with replacement would show a repeat in about two calls out of five.
    n = int(rng.integers(25, 30)) ** 2
    subsets = [_distinct_columns(feature_subset, rng, n) for _ in range(12)]
    require(len(set(map(frozenset, subsets))) > 1, "Every call gave the same columns.")
    require_even_spread([feature for subset in subsets for feature in subset], n)


@tests.of("feature_subset")
def any_column(feature_subset: Callable, rng: Generator) -> None:
    """Every column can be chosen, and every pair of four columns is as likely as any other."""
    # Some column is missed with probability at most 5 * 0.6^45 < 1e-9.
    require_every_index(lambda: _distinct_columns(feature_subset, rng, 5), 5, least=1, most=45)
    met = []

    def draw() -> list[tuple[int, ...]]:
        met.append(tuple(sorted(indices(_distinct_columns(feature_subset, rng, 4), 2))))
        return met[-1:]

    # Rounding halves the chances of the first column and the last.
    pairs = list(combinations(range(4), 2))
    rounded = dict.fromkeys(pairs, 0.15) | {(0, 3): 1 / 15, (1, 2): 1 / 3}
    require_fair(draw, dict.fromkeys(pairs, 1 / 6), [rounded], "The middle columns are favoured.")
    # Some pair is missed with probability at most 6 * (5/6)^125 < 1e-9.
    known = iter(list(met))
    require_variety(lambda: next(known, None) or draw()[0], 6, 125, "Some pair of columns never comes up.")
