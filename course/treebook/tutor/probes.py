"""Further inputs, kept with digests of what the right answer and each listed mistake make of them.

They earn no points. They only keep the tutor from naming a mistake, or a line, that fits the checks by luck.
"""

import contextlib
import hashlib
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from treebook.checking.calls import Crash
from treebook.checking.literals import as_code, from_code
from treebook.checking.outcomes import Outcome
from treebook.checking.plain import is_number, is_record, is_set, parts_of, plain
from treebook.checking.seals import open_text
from treebook.exercises import Exercise

# The first character of the digest of a crash, or of a result that holds nan.
BROKEN = "!"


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
    differ = [
        mine != other for probe, mine, other in pairs if not (probe.is_random or mine.startswith(BROKEN))
    ]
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
