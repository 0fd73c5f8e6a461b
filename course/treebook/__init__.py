"""The student's kit: checks, hints, data and the records that trees are made of."""

from treebook.datasets import load
from treebook.notebook import check, hint, ready
from treebook.records import Cut, Leaf, Split, Stump

__all__ = ["Cut", "Leaf", "Split", "Stump", "check", "hint", "load", "ready"]
