"""Finding the faulty line: the one on which a small edit makes the answer pass."""

import ast
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from heapq import heapify, heappop, heappush
from time import perf_counter
from typing import Any, NamedTuple

from treebook.checking.calls import Crash
from treebook.checking.pictures import fenced
from treebook.checking.variables import ADDED
from treebook.tutor.edits import GAPS, KINDS, Edit, small_edits
from treebook.tutor.program import Changes, Program, StudentFunction

# Given a version of the answer, it raises unless that passes. A visible check is one.
Test = Callable[[Callable[..., Any]], object]

# For a test of the answer as it stands, and for each test of an edit that has already fixed one.
_FIRST_RUN_WORK, _MOST_WORK = 250_000, 1_500_000
_LEAST_WORK, _ENOUGH_TO_OBSERVE, _WORK_OF_AN_EDIT = 400, 15_000, 20
# An edit may do this much more work on a test than the answer did. One that needs more waits its turn.
_TIGHT, _LOOSE, _WAIT = 6, 120, 1.2
# For a test of a version with several changes: this many times the answer's own work on it, and a little more.
_ROOM, _SPARE_WORK = 10, 8000
# An edit of another line that is at most this much less likely is a rival.
_RIVALRY = 0.35


@dataclass(frozen=True)
class Place:
    """A line of the student's, and the kind of thing to look at in it."""

    line: str
    kind: str
    function: str
    # The functions, constants and operators that the edit takes out or puts in. They would give the answer away.
    words: tuple[str, ...] = field(default=(), repr=False)
    # Where the function has several lines with this text, which of them it is, from 1. Otherwise 0.
    occurrence: int = 0

    @classmethod
    def at(cls, part: StudentFunction, number: int, kind: str, words: tuple[str, ...] = ()) -> "Place":
        alike = [each for each in part.numbers if part.line(each) == part.line(number)]
        occurrence = alike.index(number) + 1 if len(alike) > 1 and number in alike else 0
        return cls(part.line(number), kind, part.name, words, occurrence)

    def shown(self, exercise: str) -> str:
        """Write the end of a sentence that begins "Look at this line"."""
        owner = "" if self.function in (exercise, "<lambda>") else f" of your `{self.function}`"
        which = f" (the {_ordinal(self.occurrence)} that reads like this)" if self.occurrence else ""
        return f"{owner}{which}:\n{fenced('python', self.line)}\n{KINDS[self.kind]}"


@dataclass(frozen=True)
class Fault:
    """One place for each change that is needed. `rivals` are other lines where one edit would do as well."""

    places: tuple[Place, ...]
    rivals: tuple[Place, ...] = ()
    # Whether one small edit is enough.
    is_slip: bool = False
    # Where one borrowed statement is enough, its position in `RightAnswers.statements`. Otherwise -1.
    borrowed: int = -1

    @property
    def line(self) -> str:
        """Empty if so many lines would do that to pick one would be a guess."""
        return self.places[0].line if len(self.rivals) < 2 and all(each.line for each in self.places) else ""

    def pointer(self, exercise: str) -> str:
        """Show the student's own lines, each with the kind of thing to look at."""
        by_line: dict[tuple[str, str, int], Place] = {}
        for place in self.places:
            by_line.setdefault((place.function, place.line, place.occurrence), place)
        first, *others = by_line.values()
        change = "One small change" if self.is_slip else "One change"
        if others:
            change = f"Changes at {'two' if len(others) == 1 else 'three'} places"
        elif self.places[1:]:
            change = "Changes at and beside one line"
        elif first.kind in GAPS:
            change = "One more step"
        then = "Then look" if others else "If that line is as you meant it, look"
        said = [f"{change} would make it pass. Look at this line{first.shown(exercise)}"]
        said += [f"{then} at this one{each.shown(exercise)}" for each in others or self.rivals]
        return "\n".join(said) if self.line else ""


class Candidate(NamedTuple):
    # How unlikely the edit is, in the light of how the answer fails.
    cost: float
    part: StudentFunction
    edit: Edit

    @property
    def changes(self) -> Changes:
        return {self.part: self.edit.apply(self.part.node)}

    @property
    def place(self) -> Place:
        words = differing_words(ast.unparse(self.part.node), ast.unparse(self.changes[self.part]))
        foreign = tuple(word for word in words if word not in self.part.sorts)
        return Place.at(self.part, self.edit.line, self.edit.kind, foreign)


class EditTester:
    """Runs `tests` on one version after another, first those that rule out most for least work.

    It begins by running them on the answer as it stands, in their order, and notes its lines and values.
    """

    def __init__(self, program: Program, tests: Sequence[Test], budget: float) -> None:
        self.program, self._meter, self._tests = program, program.meter, list(tests)
        # Of the answer as it stands: the line that each failing test crashed on, and the work of each.
        self.failures: dict[Test, str] = {}
        self._work: dict[Test, float] = dict.fromkeys(tests, _FIRST_RUN_WORK)
        # Since then: the work that edits have spent on each test, and how many of them it has ruled out.
        self._spent, self._ruled_out = Counter[Test](), Counter[Test]()
        self._limit = self._meter.work + budget
        version, enough = program.version({}, noted=True), self._meter.work + _ENOUGH_TO_OBSERVE
        for test in tests:
            began, failure = self._meter.work, self._run(test, version, _FIRST_RUN_WORK)
            self._work[test] = 0 if self._meter.ran_out else self._meter.work - began
            if failure is not None:
                # Where the failing test is slow, a quick one that passes may rule out most edits.
                enough += 0 if self.failures else 2 * self._work[test]
                self.failures[test] = failure
            if self.failures and self._meter.work > enough:
                break
        self._tests.sort(key=self._price)

    def may_go_on(self) -> bool:
        self._meter.pulse()
        is_in_time = perf_counter() <= self._meter.deadline
        return self._meter.work < self._limit and is_in_time and self.program.is_contained

    def passes(self, changes: Changes, room: float) -> bool:
        """Test a version. Until it fixes a test, it may do `room` times the answer's own work on each."""
        version, has_fixed = self.program.version(changes), False
        for test in self._tests:
            began, usual = self._meter.work, room * max(self._work[test], _LEAST_WORK)
            failure = self._run(test, version, _MOST_WORK if has_fixed else min(usual, self._limit - began))
            self._spent[test] += int(self._meter.work - began)
            if failure is not None:
                self._ruled_out[test] += 1
                self._tests.sort(key=self._price)
                return False
            has_fixed |= test in self.failures
        return True

    def losses(self, changes: Changes, before: Mapping[Test, int] | None = None) -> dict[Test, int] | None:
        """Give 1 for each test that a version fails, or 2 if it crashes there. None if it is no better than `before`.

        To save work, it has to do better on the first or the last test that `before` failed.
        """
        version, losses, failed = self.program.version(changes), dict[Test, int](), list(before or ())
        targets = dict.fromkeys(failed[:1] + failed[-1:])
        for number, test in enumerate(targets | dict.fromkeys(self._tests), 1):
            usual = min(_ROOM * self._work[test] + _SPARE_WORK, _FIRST_RUN_WORK)
            if (failure := self._run(test, version, usual)) is not None:
                losses[test] = 2 if failure or self._meter.ran_out else 1
            if before is not None and losses:
                is_better = number != len(targets) or any(losses.get(one, 0) < before[one] for one in targets)
                if not is_better or sum(losses.values()) >= sum(before.values()):
                    return None
        return losses

    def _price(self, test: Test) -> float:
        """Give the work that it takes this test to rule out one edit."""
        usual = 5 * (self._work[test] + 300)
        return (self._spent[test] + usual) / (self._ruled_out[test] + (5 if test in self.failures else 1))

    def _run(self, test: Test, version: Callable[..., Any], allowance: float) -> str | None:
        """Give None for a pass, "" for a wrong result, and otherwise the line that crashed."""
        self._meter.allow(allowance)
        self._meter.work += 60
        self.program.seed()
        try:
            test(version)
        except Exception as error:
            return (error.line or error.error) if isinstance(error, Crash) else ""
        return "" if self._meter.ran_out else None


def find_slip(tester: EditTester, is_right: Callable[[Candidate], bool]) -> Fault | None:
    """Try each small edit in its turn, until none is left that could be as likely as the best one found.

    `is_right` has the last word on each edit that passes the tester.
    """
    queue = [(each.cost, number, _TIGHT, each) for number, each in enumerate(_candidates(tester))]
    heapify(queue)
    # The likeliest edit that passes, and then its rivals.
    best, lines_found, limit = list[Candidate](), set[str](), math.inf
    while queue and queue[0][0] <= limit + _WAIT and tester.may_go_on():
        turn, number, room, candidate = heappop(queue)
        if candidate.cost > limit or (line := candidate.part.line(candidate.edit.line)) in lines_found:
            continue
        if not tester.passes(candidate.changes, room):
            if tester.program.meter.ran_out and room == _TIGHT:
                heappush(queue, (turn + _WAIT, number, _LOOSE, candidate))
        elif is_right(candidate):
            lines_found.add(line)
            ranked = sorted([*best, candidate], key=lambda each: each.cost)
            best = [each for each in ranked if each.cost <= ranked[0].cost + _RIVALRY]
            # Once three lines would do, only a far likelier edit can still settle it.
            limit = best[0].cost + (_RIVALRY if len(best) < 3 else -_RIVALRY)
    return Fault((best[0].place,), tuple(each.place for each in best[1:]), is_slip=True) if best else None


def _candidates(tester: EditTester) -> Iterator[Candidate]:
    """Yield each edit of the answer, and of the student's own helpers that ran."""
    program, crashes = tester.program, set(tester.failures.values())
    for part in program.parts:
        node, is_answer = part.node, part is program.answer
        has_run = part.lines_run or isinstance(node, ast.Lambda)
        if not is_answer and (part.name in program.steady or not has_run):
            continue
        lines = {each.lineno for each in ast.walk(node) if isinstance(each, ast.stmt) and each is not node}
        edits, idle = small_edits(node, part.sorts, program.outer_names()), lines - part.lines_run
        program.meter.work += _WORK_OF_AN_EDIT * len(edits)
        for edit in (each for each in edits if not part.line(each.line).endswith(ADDED)):
            cost = edit.cost + 0.1 * (not is_answer) + 1.5 * (edit.line in idle)
            # Of two lines that are alike, the later was copied from the earlier, and not quite adapted.
            cost -= 0.3 * (part.line(edit.line) in crashes) + 1e-4 * (edit.line - node.lineno)
            yield Candidate(cost, part, edit)


def differing_words(before: str, after: str) -> list[str]:
    old, new = (Counter(re.findall(r"\w+|[-+*/@^~%<>=!]+", text)) for text in (before, after))
    return sorted((old - new) + (new - old))


def _ordinal(number: int) -> str:
    ending = "th" if number // 10 % 10 == 1 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return {1: "first", 2: "second", 3: "third"}.get(number, f"{number}{ending}")
