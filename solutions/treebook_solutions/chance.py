"""Judging random answers in few calls. Each of these stops as soon as a right answer has shown itself."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from treebook.checking.expect import require

Chances = Mapping[Any, float]

# By Ville's inequality, fair draws ever make a rival 1e9 times as likely with probability under 1e-9.
# A rival that is the truth is cleared with probability under 1 in 200.
_PROVEN, _CLEARED = math.log(1e9), math.log(1 / 200)
_MOST_CALLS = 600


def require_fair(
    draw: Callable[[], Iterable[Hashable]], fair: Chances, rivals: Sequence[Chances], problem: str
) -> None:
    """Wald's sequential test of independent outcomes, against the chances that usual slips would give them."""
    evidence = dict.fromkeys(range(len(rivals)), 0.0)
    for _ in range(_MOST_CALLS):
        outcomes = Counter(draw())
        for rival in list(evidence):
            evidence[rival] += sum(
                n * math.log(rivals[rival][each] / fair[each]) for each, n in outcomes.items()
            )
            require(evidence[rival] < _PROVEN, problem)
            if evidence[rival] < _CLEARED:
                del evidence[rival]
        if not evidence:
            return


def require_fair_ends(draw: Callable[[], list[int]], n: int) -> None:
    """Rounding halves the chance of the first row or the last. Clipping or wrapping round doubles it."""
    rivals = []
    for end in (0, n - 1):
        for factor in (0.5, 2):
            rest = (n - factor) / (n - 1)
            rivals.append({row: (factor if row == end else rest) / n for row in range(n)})
    fair = dict.fromkeys(range(n), 1 / n)
    require_fair(draw, fair, rivals, "The first or the last row is not drawn as often as the others.")


def require_even_spread(drawn: Sequence[int], n: int) -> None:
    # By the Dvoretzky-Kiefer-Wolfowitz inequality, fair draws stray this far with probability about 1e-9.
    below = np.cumsum(np.bincount(drawn, minlength=n)) / len(drawn)
    stray = np.max(abs(below - np.arange(1, n + 1) / n))
    require(stray < math.sqrt(10.7 / len(drawn)), "One part of the table is favoured.")


def require_variety(draw: Callable[[], Hashable], kinds: int, most: int, problem: str) -> None:
    """Within `most` calls, so many different outcomes have to come up."""
    met = set()
    for _ in range(most):
        met.add(draw())
        if len(met) >= kinds:
            return
    require(False, problem)


def require_own_columns(roots: Callable[[np.ndarray, np.ndarray], list[int]]) -> None:
    """`roots` gives the first column of each tree in a new forest of four, which try up to three columns."""
    # Any column parts the labels, so the samples play no part. Two trees start alike with probability under 0.23,
    # so 10 forests are all the same, or each all of a kind, with probability under 1e-18.
    y = np.repeat([0, 1], 20)
    X, forests = np.repeat(y[:, None], 9, axis=1).astype(float), set()
    for _ in range(10):
        forests.add(tuple(roots(X, y)))
        if len(forests) > 1 and any(len(set(forest)) > 1 for forest in forests):
            return
    require(len(forests) > 1, "Different generators gave the trees the same columns.")
    require(False, "All the trees of a forest draw the same columns.")


def require_own_draws(grow: Callable[[np.ndarray, np.ndarray], Any]) -> None:
    """`grow` gives a new tree whose nodes each try one of two columns."""
    # The root cuts either column in the middle. A child that saw both would take the first. The two children draw
    # different ones in half of all trees, so 30 trees hide that with probability under 1e-9.
    y = np.array([0, 1, 1, 1, 8, 8, 8, 9])
    X = np.column_stack([y, [0.0, 0, 1, 1, 8, 8, 9, 9]])
    trees = (grow(X, y) for _ in range(30))
    differ = any(tree.left.feature != tree.right.feature for tree in trees)
    require(differ, "The two children of a node always try the same columns.")
