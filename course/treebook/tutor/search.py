"""Finding the faulty line: the one on which a small edit makes the answer pass."""

import ast
import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from heapq import heapify, heappop, heappush
from itertools import count
from typing import Any

from treebook.checking.calls import Crash
from treebook.tutor.edits import Edit, rarer_edits, small_edits
from treebook.tutor.ingredients import Ingredients
from treebook.tutor.probes import short_hash
from treebook.tutor.program import Changes, Part, Program
from treebook.tutor.syntax import words_in

# Given a version of the answer, it raises unless that passes. A visible check is one.
Test = Callable[[Callable[..., Any]], object]

# A version may do this much more work on a test than the answer did. One that needs more waits its turn.
_TIGHT, _LEAST_WORK, _LOOSE, _WAIT = 6, 2500, 20, 1.2
# For a test of the answer as it stands, and for each test of an edit that has already mended one.
_FIRST_RUN_WORK, _MOST_WORK = 250_000, 1_500_000
_ENOUGH_TO_OBSERVE = 15_000
# An edit of another line that is at most this much less likely is a rival.
_RIVALRY = 0.35
# Each of two edits must be at least this likely, or together they could make up for anything.
_LIKELY = 2.2
# The turn at which the rarer edits join in.
_RARE = 1.5
# The budget is made for a test of this much work, and stretches for a slower one.
_USUAL_RUN, _MOST_STRETCH = 2000, 3
LOG: list[Any] = []


@dataclass(frozen=True)
class Place:
    line: str
    kind: str
    function: str
    # The functions, constants and operators that the edit takes out or puts in. They would give the answer away.
    words: tuple[str, ...] = field(default=(), repr=False)
    # Where the function has several lines with this text, which of them it is, from 1. Otherwise 0.
    occurrence: int = 0


@dataclass(frozen=True)
class Fault:
    """One place for each edit that is needed. `rivals` are other lines where one edit would do as well."""

    places: tuple[Place, ...]
    rivals: tuple[Place, ...] = ()

    @property
    def line(self) -> str:
        """Empty if so many lines would do that to pick one would be a guess."""
        return self.places[0].line if len(self.rivals) < 2 and all(each.line for each in self.places) else ""


@dataclass(frozen=True)
class Candidate:
    steps: tuple[tuple[Part, Edit], ...] = ()
    # How unlikely its last edit is, in the light of all that is known, and when to try it.
    cost: float = 0
    turn: float = 0

    @property
    def changes(self) -> Changes:
        changes: dict[Part, Any] = {}
        for part, edit in self.steps:
            changes[part] = edit.apply(changes.get(part, part.node))
        return changes

    @property
    def places(self) -> tuple[Place, ...]:
        changes = self.changes
        return tuple(
            Place(
                part.line(edit.line),
                edit.kind,
                part.name,
                tuple(
                    word
                    for word in differing_words(ast.unparse(part.node), ast.unparse(changes[part]))
                    if word not in part.sorts
                ),
                part.occurrence(edit.line),
            )
            for part, edit in self.steps
        )


def differing_words(before: str, after: str) -> list[str]:
    old, new = (Counter(re.findall(r"\w+|[-+*/@^~%<>=!]+", text)) for text in (before, after))
    return sorted((old - new) + (new - old))


@dataclass(frozen=True)
class Leads:
    """What the lesson knows that makes one edit likelier than another."""

    # The functions that are not to be edited.
    settled: Collection[str] = ()
    ingredients: Ingredients = field(default_factory=Ingredients)
    # Hashes of the words in which a listed mistake is wrong. None unless the answer behaves like one.
    suspects: Collection[str] | None = None

    def weigh(self, edit: Edit, part: Part, lacking: set[str]) -> tuple[float, float]:
        """How much likelier they make the edit, and how much sooner it is worth a try."""
        brought, dropped = edit.words(part.node)
        likelier = 0.5 * (not lacking.isdisjoint(brought))
        # One of the lesson's functions in the place of another.
        if likelier and len(brought) == 1 and dropped and dropped <= {*self.settled} - self.ingredients.words:
            likelier = 1.8
        if self.suspects is None:
            return likelier, likelier
        touched = [word for word in brought | dropped if word not in part.sorts and word != "np"]
        hits = sum(_hashed(word) in self.suspects for word in touched)
        if hits:
            likelier += 0.5 * (hits == len(touched))
            return likelier, likelier + 0.6
        if not touched:
            return likelier, likelier + (0.3 if self.suspects else 0.6)
        # The answer is explained already, and this edit has nothing to do with the explanation.
        return likelier, likelier - 0.6 * (edit.cost - likelier > _LIKELY)


_hashed = cache(short_hash)


class Search:
    """`tests` has the failing ones first."""

    def __init__(
        self, program: Program, tests: Sequence[Test], leads: Leads, budget: float = math.inf
    ) -> None:
        self._program, self._meter, self._tests = program, program.meter, list(tests)
        self._leads, self._budget, self._end = leads, budget, math.inf
        self._limit = math.inf
        self._work: dict[Test, float] = dict.fromkeys(self._tests, _FIRST_RUN_WORK)
        self._failures: dict[Test, str] = {}
        # For each test, the work that edits have spent on it and how many of them it has ruled out.
        self._spent, self._ruled_out = Counter[Test](), Counter[Test]()
        program.steady = leads.settled
        # Edits after which the answer gets further than it did.
        self._promising: list[Candidate] = []

    def run(self, is_right: Callable[[Candidate], bool], pairs_budget: float = math.inf) -> Fault | None:
        """`is_right` has the last word on each candidate that passes the tests. Its work is not counted."""

        def confirmed(candidate: Candidate) -> bool:
            work = self._meter.work
            verdict = is_right(candidate)
            self._meter.work = work
            return verdict

        # Where it passes all of these tests, `is_right` alone can tell the edits apart.
        self._observe({})
        # A slow function is owed about as many tries as a quick one.
        stretch = min(max(self._work[self._tests[0]] / _USUAL_RUN, 1), _MOST_STRETCH)
        self._end = self._meter.work + self._budget * stretch
        singles = self._priced(Candidate(), lambda part, node, outer: small_edits(node, part.sorts, outer))
        found: list[Candidate] = []
        for candidate in self._passing(singles, found, self._rarer):
            if confirmed(candidate):
                found.append(candidate)
                LOG.append(
                    (
                        round(candidate.cost, 2),
                        candidate.steps[0][1].cost,
                        int(self._meter.work),
                        candidate.places[0],
                    )
                )
                self._limit = min(self._limit, candidate.cost + _RIVALRY) if len(found) < 3 else -math.inf
        if found:
            best, *others = sorted(found, key=lambda each: each.cost)
            return Fault(
                best.places, tuple(each.places[0] for each in others if each.cost <= best.cost + _RIVALRY)
            )
        self._end = self._meter.work + pairs_budget
        likeliest = sorted(singles, key=lambda each: each.cost)
        promising = [each for each in self._promising if each.steps[0][1].cost <= _LIKELY]
        for self._limit, firsts in [
            (_LIKELY, promising[:6]),
            (_LIKELY, likeliest[:4]),
            (1.6, likeliest[4:40]),
        ]:
            for first in firsts:
                for candidate in self._passing(self._seconds(first), []):
                    if confirmed(candidate):
                        return Fault(candidate.places)
        return None

    def _may_go_on(self) -> bool:
        self._meter.pulse()
        return self._meter.work < self._end and not self._meter.is_late and self._program.is_contained

    def _rarer(self) -> list[Candidate]:
        ingredients = self._leads.ingredients
        return self._priced(
            Candidate(), lambda part, node, outer: rarer_edits(node, part.sorts, outer, ingredients)
        )

    def _seconds(self, first: Candidate) -> list[Candidate]:
        if not (self._may_go_on() and self._observe(first.changes)):
            return []
        return self._priced(first, lambda part, node, outer: small_edits(node, part.sorts, outer))

    def _priced(
        self, start: Candidate, edits_of: Callable[[Part, Any, dict[str, str]], list[Edit]]
    ) -> list[Candidate]:
        """Each further edit of `start`, with its cost in the light of how `start` fails."""
        changes, crashes, outer = start.changes, set(self._failures.values()), self._program.outer_names()
        lacking = self._leads.ingredients.words - words_in([part.node for part in self._program.parts])
        candidates = []
        for part in self._program.parts:
            is_answer = part is self._program.answer
            is_lambda = isinstance(part.node, ast.Lambda)
            if not is_answer and (part.name in self._leads.settled or not (part.lines_run or is_lambda)):
                continue
            node = changes.get(part, part.node)
            statements = [each for each in ast.walk(node) if isinstance(each, ast.stmt) and each is not node]
            idle = {each.lineno for each in statements} - part.lines_run
            edits = edits_of(part, node, outer)
            self._meter.work += 20 * len(edits)
            for edit in edits:
                if any(done is part and _invents(first, edit) for done, first in start.steps):
                    continue
                cost = edit.cost + 0.1 * (not is_answer) + 1.5 * (edit.line in idle)
                # Of two lines that are alike, the later was copied from the earlier, and not quite adapted.
                cost -= 0.3 * (part.line(edit.line) in crashes) + 1e-4 * (edit.line - part.node.lineno)
                likelier, sooner = (0, 0) if start.steps else self._leads.weigh(edit, part, lacking)
                candidates.append(Candidate((*start.steps, (part, edit)), cost - likelier, cost - sooner))
        return candidates

    def _observe(self, changes: Changes) -> bool:
        """Run tests on a version as it stands until some fail, and put the most telling first."""
        version, self._failures = self._program.version(changes, noted=True), {}
        enough = self._meter.work + (0 if changes else _ENOUGH_TO_OBSERVE)
        for test in self._tests:
            began = self._meter.work
            failure = self._run(test, version, _FIRST_RUN_WORK)
            self._work[test] = 0 if self._meter.ran_out else self._meter.work - began
            if failure is not None:
                enough += 0 if changes or self._failures else 2 * self._work[test]
                self._failures[test] = failure
            if self._failures and self._meter.work > enough:
                break
        self._spent.clear()
        self._ruled_out.clear()
        self._tests.sort(key=self._price)
        return bool(self._failures)

    def _price(self, test: Test) -> float:
        """The work that it takes this test to rule out one edit."""
        usual = 5 * (self._work[test] + 300)
        return (self._spent[test] + usual) / (self._ruled_out[test] + (5 if test in self._failures else 1))

    def _passing(
        self,
        candidates: list[Candidate],
        found: list[Candidate],
        more: Callable[[], list[Candidate]] = list,
    ) -> Iterator[Candidate]:
        """Those that pass every test, cheapest first, up to a limit that may fall as it goes.

        `more` is asked only once the likely candidates have had their turn.
        """
        order = count()
        queue: list[tuple[float, int, float, Candidate | None]] = [(_RARE, -1, 0, None)]
        queue += [(each.turn, next(order), _TIGHT, each) for each in candidates]
        heapify(queue)
        while queue and queue[0][0] <= self._limit + _WAIT and self._may_go_on():
            turn, _, room, candidate = heappop(queue)
            if candidate is None:
                queue += [
                    (each.turn, next(order), _TIGHT, each) for each in (more() if turn < self._limit else ())
                ]
                heapify(queue)
            elif candidate.cost > self._limit or any(_same_line(candidate, each) for each in found):
                continue
            elif self._passes(candidate, room):
                yield candidate
            elif self._meter.ran_out and room == _TIGHT:
                heappush(queue, (turn + _WAIT, next(order), _TIGHT * _LOOSE, candidate))

    def _passes(self, candidate: Candidate, room: float) -> bool:
        version, has_mended = self._program.version(candidate.changes), False
        for test in self._tests:
            began, usual = self._meter.work, max(room * self._work[test], room * _LEAST_WORK / _TIGHT)
            failure = self._run(test, version, _MOST_WORK if has_mended else min(usual, self._end - began))
            self._spent[test] += int(self._meter.work - began)
            if failure is not None:
                got_past = self._failures.get(test) and not failure and not self._meter.ran_out
                if (has_mended or got_past) and len(candidate.steps) == 1:
                    self._promising.append(candidate)
                self._ruled_out[test] += 1
                self._tests.sort(key=self._price)
                return False
            has_mended |= test in self._failures
        return True

    def _run(self, test: Test, version: Callable[..., Any], allowance: float) -> str | None:
        """None for a pass, and otherwise the line that crashed, if one did."""
        self._meter.allow(allowance)
        self._meter.work += 60
        self._program.seed()
        try:
            test(version)
        except Crash as crash:
            return crash.line
        except Exception:
            return ""
        return "" if self._meter.ran_out else None


def _invents(first: Edit, second: Edit) -> bool:
    """Regrouping an expression and then changing it makes a new formula, which undoes nobody's slip."""
    return (
        "brackets" in (first.kind, second.kind)
        and first.overlaps(second)
        and first.cost + second.cost > _LIKELY
    )


def _same_line(one: Candidate, other: Candidate) -> bool:
    (part, edit), (other_part, other_edit) = one.steps[0], other.steps[0]
    return part.line(edit.line) == other_part.line(other_edit.line)
