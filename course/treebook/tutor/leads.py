"""What the lesson knows that makes one edit likelier than another."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

from treebook.exercises import Exercise
from treebook.tutor.edits import Edit
from treebook.tutor.ingredients import Ingredients
from treebook.tutor.probes import short_hash
from treebook.tutor.program import Part

# An edit that costs more than this is an unlikely one.
LIKELY = 2.2

_hashed = cache(short_hash)


@dataclass(frozen=True)
class Leads:
    # The functions that are not to be edited.
    settled: frozenset[str]
    ingredients: Ingredients
    # Hashes of the words in which a listed mistake is wrong. None unless the answer behaves like one.
    suspects: Collection[str] | None

    @classmethod
    def of(cls, exercise: Exercise, suspects: Collection[str] | None) -> "Leads":
        return cls(frozenset(exercise.sealed.get("settled", ())), Ingredients.opened(exercise), suspects)

    def weigh(self, edit: Edit, part: Part, lacking: set[str]) -> tuple[float, float]:
        """How much likelier the edit is, and how much sooner it is worth a try.

        `lacking` are the ingredients that the answer does not use.
        """
        brought, dropped = edit.words(part.node)
        likelier = 0.5 * (not lacking.isdisjoint(brought))
        # One of the lesson's functions in the place of another.
        if likelier and len(brought) == 1 and dropped and dropped <= self.settled - self.ingredients.words:
            likelier = 1.8
        if self.suspects is None:
            return likelier, likelier
        touched = [word for word in brought | dropped if word not in part.sorts and word != "np"]
        if hits := sum(_hashed(word) in self.suspects for word in touched):
            likelier += 0.5 * (hits == len(touched))
            return likelier, likelier + 0.6
        if not touched:
            return likelier, likelier + (0.3 if self.suspects else 0.6)
        # The answer is explained already, and this edit has nothing to do with the explanation.
        return likelier, likelier - 0.6 * (edit.cost - likelier > LIKELY)
