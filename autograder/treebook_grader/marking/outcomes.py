"""What the marks for one part come to today. page/outcomes.js does the same, and a test compares the two."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from treebook_grader.marking.ledger import Ledger
from treebook_grader.marking.parts import Part
from treebook_grader.marking.records import Mark

Hold = Literal["", "conflict", "item", "changed", "regraded", "range"]

WHY_HELD: dict[Hold, str] = {
    "conflict": "Markers disagree",
    "item": "Markers disagree about a rubric item",
    "changed": "Changed after it was marked",
    "regraded": "The automatic score moved after it was overridden",
    "range": "The mark is out of range",
}


@dataclass(frozen=True)
class Outcome:
    # None if there is none, or if several disagree.
    mark: Mark | None = None
    # With any extra credit. None leaves the automatic score, if there is one.
    score: float | None = None
    # Why a person must look again before the score is final.
    hold: Hold = ""
    # An override that raised the score, and that the automatic score has since reached.
    overtaken: bool = False


def outcome(ledger: Ledger, marks: Sequence[Mark], part: Part) -> Outcome:
    marks = [mark for mark in marks if not mark.is_blank]
    marks = [mark for mark in marks if part.is_answer(mark.answer)] or marks
    if not marks:
        return Outcome()
    if len({_substance(mark, part) for mark in marks}) > 1:
        return Outcome(hold="conflict")
    mark = marks[-1]
    versions = [ledger.item(item) for item in mark.items]
    worth = [[each.scaled(each.points, part.out_of) for each in item] for item in versions]
    if any(len(set(map(cents, points))) != 1 for points in worth):
        return Outcome(mark, hold="item")
    given = _given(mark, sum(points[-1] for points in worth), part)
    hold: Hold = ""
    overtaken = False
    if given is not None and not 0 <= given <= cents(part.out_of):
        return Outcome(mark, hold="range")
    if mark.unconfirmed or not part.is_answer(mark.answer):
        hold = "changed" if given is not None or mark.extra else ""
    elif given is not None and mark.automatic is not None and part.automatic is not None:
        then, now = cents(mark.scaled(mark.automatic, part.out_of)), cents(part.automatic)
        # Scaling to other points can move a rounded score by a hundredth.
        has_moved = abs(now - then) > 0.015
        if has_moved and then <= given < now and not part.needs_score:
            given, overtaken = None, True
        elif has_moved and given != now and (given < then or given < now):
            hold = "regraded"
    if given is None and mark.extra and not part.needs_score:
        given = part.automatic
    return Outcome(mark, None if given is None else cents(given + mark.extra), hold, overtaken)


def cents(points: float) -> float:
    """Rounds halves up, as the page does."""
    return math.floor(points * 100 + 0.5 + 1e-6) / 100


def _given(mark: Mark, from_items: float, part: Part) -> float | None:
    if mark.points is not None:
        return cents(mark.scaled(mark.points, part.out_of) + from_items)
    # Items without points are only comments on an exercise that has its score.
    if mark.items and (cents(from_items) or part.needs_score):
        return cents(mark.scaled(mark.automatic or 0, part.out_of) + from_items)
    return None


def _substance(mark: Mark, part: Part) -> object:
    points = None if mark.points is None else cents(mark.scaled(mark.points, part.out_of))
    return points, frozenset(mark.items), mark.extra, mark.comment
