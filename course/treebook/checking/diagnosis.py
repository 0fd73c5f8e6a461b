"""Recognising a known mistake from what the visible checks saw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from treebook.checking.expect import close
from treebook.checking.outcomes import Outcome
from treebook.exercises import Exercise


@dataclass(frozen=True)
class Advice:
    mistake: str
    text: str


MISSING_RETURN = Advice(
    "missing_return",
    "Your function gives back None, which is what Python does when it reaches the end without a `return`. "
    "Printing a value or storing it in a variable does not hand it back: finish with `return`. If you "
    "have one, note that a list's `.sort()`, `.reverse()` and `.append()` change it and give back None.",
)
LEFTOVER_RAISE = Advice(
    "leftover_raise",
    "Your code still reaches the line `raise NotImplementedError`. Delete it, and `return` your result.",
)
TEXT_FOR_NUMBER = Advice(
    "text_for_number",
    "Your function returns its number inside a string. Return the number itself, unrounded, and format it "
    "only where you print it.",
)
ROUNDED = Advice(
    "rounded",
    "The result is right, but rounded. Return it in full, because later steps build on it. Round only what "
    "you print.",
)
FROZEN_RECORD = Advice(
    "frozen_record",
    "That record cannot be changed once it is made. Build a new one from the parts you want.",
)
UNDEFINED_NAME = Advice(
    "undefined_name",
    "It uses a name that has no value yet. Check its spelling, and that the cell which defines it has been run. "
    "Each notebook starts afresh, so functions from another lesson are not there.",
)
_BY_ERROR = {"FrozenInstanceError": FROZEN_RECORD, "NameError": UNDEFINED_NAME}


def fingerprint(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """What each failed check saw, by its label."""
    return {outcome.label: outcome.seen for outcome in outcomes if not outcome.passed}


def diagnose(
    exercise: Exercise, outcomes: Sequence[Outcome], known: Sequence[dict[str, Any]]
) -> Advice | None:
    """The known mistake that explains the failures best. Each of `known` has an id, advice and results."""
    failed = [outcome for outcome in outcomes if not outcome.passed]
    if not failed:
        return None
    if any(outcome.crash and outcome.crash.error == "NotImplementedError" for outcome in failed):
        return LEFTOVER_RAISE
    results = [outcome.result for outcome in outcomes if not outcome.crash]
    if len(failed) == len(outcomes) and results and all(result is None for result in results):
        return MISSING_RETURN
    seen = fingerprint(outcomes)
    best = max(known, key=lambda mistake: _likeness(seen, mistake["results"]), default=None)
    if best and _likeness(seen, best["results"]):
        return Advice(best["id"], best["advice"])
    if exercise.kind == "function" and results and all(_is_numeral(result) for result in results):
        return TEXT_FOR_NUMBER
    if all(outcome.only_rounded for outcome in failed):
        return ROUNDED
    return _BY_ERROR.get(failed[0].crash.error) if failed[0].crash else None


def _likeness(seen: dict[str, Any], theirs: dict[str, Any]) -> float:
    """1 for the same results, 0 for too little evidence, and in between for this mistake plus another."""
    if not theirs.keys() <= seen.keys():
        return 0
    same = [theirs[label] for label in theirs if close(seen[label], theirs[label])]
    if len(same) == len(seen):
        return 1
    # Many faults raise the same error or give 0 or nan. Few give the same fraction by chance, twice.
    telling = sum(_has_fraction(result) for result in same)
    return len(same) / len(seen) if telling >= 2 and 2 * len(same) >= len(theirs) else 0


def _has_fraction(result: Any) -> bool:
    if isinstance(result, list):
        return any(map(_has_fraction, result))
    return isinstance(result, float) and not close(result, round(result))


def _is_numeral(result: Any) -> bool:
    return isinstance(result, str) and "." in result and result.lstrip("-").replace(".", "", 1).isdigit()
