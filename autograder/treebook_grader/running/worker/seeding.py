"""Making unseeded randomness repeatable: every run draws the same, and no two draws in a run do."""

import os
import random
from typing import Any

import numpy as np

_seeds = random.Random(0)
_seed = random.Random.seed


def install() -> None:
    # Every unseeded numpy generator, old or new, asks this function for its entropy.
    vars(np.random.bit_generator)["randbits"] = _seeds.getrandbits
    random.Random.seed = _seed_repeatably  # type: ignore[method-assign]
    random.seed = vars(random)["_inst"].seed
    if hasattr(os, "register_at_fork"):
        # Otherwise each process of a pool would grow the same trees.
        os.register_at_fork(before=_seeds.random, after_in_child=lambda: reseed(_seeds.getrandbits(64)))


def reseed(seed: int) -> None:
    _seeds.seed(seed)
    random.seed()
    np.random.seed(_seeds.getrandbits(32))


def next_draws() -> tuple[float, ...]:
    """Draw once from each unseeded source. After the same seed, it is the same unless something else has drawn."""
    return _seeds.random(), random.random(), np.random.random()


def _seed_repeatably(self: random.Random, a: Any = None, version: int = 2) -> None:
    _seed(self, _seeds.getrandbits(128) if a is None else a, version)
