"""Fresh by-hand problems. Each kind is a module whose `draw(rng)` makes one."""

import secrets

import numpy as np

from treebook_grader.study.problems import boosting, coin, table
from treebook_grader.study.problems.problem import Problem

KINDS = {"coin": coin.draw, "table": table.draw, "boosting": boosting.draw}


def practice(kind: str, seed: int | None = None) -> Problem:
    """A new "coin", "table" or "boosting" problem, with `.check(...)` and `.steps()`. A seed repeats one."""
    if not isinstance(kind, str) or kind not in KINDS:
        raise ValueError(
            f"There are no problems of kind {kind!r}. Choose from {', '.join(map(repr, KINDS))}."
        )
    if seed is None:
        seed = secrets.randbelow(1_000_000)
    if not isinstance(seed, int | np.integer) or seed < 0:
        raise ValueError("The seed is a whole number, 0 or more.")
    rng = np.random.default_rng(seed)
    while True:
        problem = Problem(kind, int(seed), KINDS[kind](rng))
        if problem.tells_slips_apart():
            return problem
