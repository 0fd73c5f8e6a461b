"""Recognising a mistake that the lesson lists, and only where the answer really behaves like it.

Probes are further inputs, kept with digests of what the right answer and each listed mistake make of them. They
earn no points. They only keep the tutor from naming a mistake, or a line, that fits the checks by luck.
"""

import contextlib
import hashlib
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from treebook.checking.calls import Crash
from treebook.checking.comparison import close
from treebook.checking.literals import as_code, from_code
from treebook.checking.outcomes import Outcome
from treebook.checking.plain import is_number, is_record, is_set, parts_of, plain
from treebook.checking.seals import open_text
from treebook.exercises import Exercise
from treebook.tutor.program import UNFINISHED
from treebook.tutor.search import Fault, Place
from treebook.tutor.syntax import NUMPY
from treebook.verdict import Advice

# The first character of the digest of a crash, or of a result that holds nan.
BROKEN = "!"
# An id, its advice, what the failed checks saw, its responses to the probes, and the words in which it is wrong.
Known = Mapping[str, Any]
_PERHAPS = "Several mistakes give these results, so see whether this one is yours."
_REARRANGING = ("order", "brackets", "index", "arguments", "name", "function")
_ADDING = ("missing", "index", "arguments", "update")


@dataclass(frozen=True)
class Probe:
    arguments: tuple[Any, ...]
    right: str
    # False where ties or conventions allow several right results.
    is_exact: bool

    @property
    def is_random(self) -> bool:
        return any(isinstance(each, np.random.Generator) for each in self.arguments)


def probes_of(exercise: Exercise, names: Mapping[str, Any]) -> list[Probe]:
    """Unseal an exercise's probes. `names` holds the lesson's records, without which there are none."""
    with contextlib.suppress(NameError, TypeError):
        sealed = exercise.sealed.get("probes", [])
        return [Probe(from_code(open_text(exercise.name, code), names), *facts) for code, *facts in sealed]
    return []


def with_wanted(outcome: Outcome, names: Mapping[str, Any]) -> Outcome:
    """Add the right result that the build kept, to a visible check that crashed or that tests a property."""
    if (exercise := outcome.exercise) and not (outcome.passed or outcome.has_wanted):
        with contextlib.suppress(NameError, TypeError, KeyError):
            code = open_text(exercise.name, exercise.sealed["wanted"][short_hash(outcome.call, 8)])
            return replace(outcome, wanted=plain(from_code(code, names)))
    return outcome


def gives_one_value(outcomes: Sequence[Outcome]) -> bool:
    """Say whether the wrong results are labels or numbers, on which only a tie can part answers that work alike."""
    return all(isinstance(each.result, str | int | float) for each in outcomes if not each.passed)


def often_differ(probes: Sequence[Probe], ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Say whether two answers' responses differ more often than ties would explain."""
    pairs = zip(probes, ours, theirs, strict=False)
    differ = [one != other for probe, one, other in pairs if not (probe.is_random or one.startswith(BROKEN))]
    return sum(differ) > max(len(differ) / 3, 1)


def response(function: Callable[..., Any], arguments: tuple[Any, ...]) -> str:
    """Give the digest of a call's result, or of its error."""
    try:
        return digest(function(*arguments))
    except Crash as crash:
        return BROKEN + short_hash(crash.gist)


def digest(result: Any) -> str:
    text = _coarse(result)
    return (BROKEN if "<nan>" in text else "") + short_hash(text)


def short_hash(text: str, letters: int = 4) -> str:
    hashed = hashlib.sha256(text.encode(errors="replace")).digest()
    return "".join(chr(97 + byte % 26) for byte in hashed[:letters])


def _coarse(value: Any) -> str:
    if is_number(value):
        if not abs(value) < 1e300:
            return "<nan>" if value != value else str(value > 0)
        # The odd offset keeps round numbers away from the edges of the bands.
        return str(math.floor(math.asinh(value) * 3000 + 0.371))
    if isinstance(value, list):
        items = [*map(_coarse, value)]
        return f"[{','.join(sorted(items) if is_set(value) else items)}]"
    if isinstance(value, dict):
        return str(sorted((as_code(key), _coarse(item)) for key, item in value.items()))
    return type(value).__name__ + _coarse(parts_of(value)) if is_record(value) else repr(value)


def fingerprint(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """Give what each failed check saw, by its label."""
    return {outcome.label: outcome.seen for outcome in outcomes if not outcome.passed}


def resembled(
    outcomes: Sequence[Outcome], known: Sequence[Known], probes: Sequence[Probe], function: Any, source: str
) -> Iterator[tuple[Known, bool]]:
    """Yield the mistakes that it behaves like, the closest first, each with whether that is beyond coincidence."""
    seen, words = fingerprint(outcomes), set(re.findall(r"\w+", source))
    responses = cache(lambda: [response(function, probe.arguments) for probe in probes])
    alike = [(_likeness(seen, each["results"]), each) for each in known if seen]
    for likeness, mistake in sorted(alike, key=lambda pair: -pair[0]):
        quoted, theirs = mistake.get("quotes", "").split(), mistake.get("probes", "").split()
        # Advice about a function that the student never used is not about their code.
        if not likeness or (source and quoted and words.isdisjoint(quoted)):
            continue
        agreed = _agreement(probes, responses(), theirs, likeness == 1)
        if agreed is None or (gives_one_value(outcomes) and often_differ(probes, responses(), theirs)):
            continue
        fractions = {str(each) for each in mistake["results"].values() if _has_fraction(each)}
        is_certain = agreed + len(fractions) >= 3
        # Nor is advice to write what they have written.
        if is_certain or not any(each in "".join(source.split()) for each in mistake.get("remedies", ())):
            yield mistake, is_certain


def named(resembling: Sequence[tuple[Known, bool]], fault: Fault | None) -> Advice | None:
    """Name the closest mistake. If the likeness is slight, any slip found must be about the same thing."""
    places = [*fault.places, *fault.rivals] if fault and fault.is_slip else []
    for mistake, is_certain in resembling:
        results = list(mistake["results"].values())
        # Very different faults make a function give one and the same number whatever it is given.
        is_constant = len(results) > 1 and is_number(results[0]) and close(results[1:], results[:-1])
        if is_constant and not (places and _touches(places[0].words, mistake)):
            if not places:
                return Advice(mistake["id"], f"{_PERHAPS} {mistake['advice']}")
        elif is_certain or not places or any(_concerns(place, mistake) for place in places):
            return Advice(mistake["id"], mistake["advice"])
    return None


def _touches(words: Iterable[str], mistake: Known) -> bool:
    """Say whether the mistake is wrong in one of these words, or its advice quotes one."""
    quoted = re.findall(r"\w+", " ".join(re.findall(r"`([^`]+)`", mistake["advice"])))
    hashes = {*mistake.get("words", "").split(), *(short_hash(word) for word in quoted if word != "np")}
    return not hashes.isdisjoint(map(short_hash, words))


def _concerns(place: Place, mistake: Known) -> bool:
    """Say whether the edit at a place could undo the mistake."""
    wrong, words = mistake.get("words", "").split(), [word for word in place.words if word != NUMPY]
    if not wrong and place.kind in _REARRANGING:
        return True
    # An edit that rearranges its line, or adds to it, is about whatever that line holds.
    if place.kind in _ADDING or (place.kind in _REARRANGING and not words):
        words += re.findall(r"\w+", place.line)
    return _touches(words, mistake)


def _agreement(probes: Sequence[Probe], ours: list[str], theirs: list[str], is_alone: bool) -> int | None:
    """Count the different wrong results that the two share, or give None if any probe tells them apart."""
    shared = set()
    for probe, mine, other in zip(probes, ours, theirs, strict=False):
        # A slow way of making a mistake can outrun a probe's allowance, which says nothing of its result.
        if mine in (other, BROKEN + short_hash(Crash(UNFINISHED).gist)):
            shared |= set() if mine == probe.right or mine.startswith(BROKEN) else {mine}
        elif mine.startswith(BROKEN):
            # Beside this mistake it may have another, which breaks it here.
            if is_alone:
                return None
        elif probe.is_exact or other.startswith(BROKEN) or (mine == probe.right and not probe.is_random):
            return None
    return len(shared)


def _likeness(seen: dict[str, Any], theirs: dict[str, Any]) -> float:
    """Give 1 for the same results, 0 for too little evidence, and in between for this mistake plus another."""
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
