"""Finding up to three places at which changes make an answer pass, where no single small edit does.

A repair counts only if every change in it is needed, and if the result is still mostly the student's own work.
"""

import ast
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from treebook.checking.variables import ADDED
from treebook.tutor import borrowing
from treebook.tutor.borrowing import Change, Listing, RightAnswers, depth, hunks, parsed, patched, tokens
from treebook.tutor.edits import GAPS, Edit, small_edits
from treebook.tutor.program import Changes, StudentFunction
from treebook.tutor.search import EditTester, Fault, Place, Test

# It has the last word on a version that passes the tester.
Judge = Callable[[Changes], bool]

MOST_PLACES = 3
# How many changes of each sort are tried on a version, and how many of the best versions are taken further.
_SPLICES, _BLENDS, _EDITS, _BEAM = 300, 400, 120, 2
_WORK_OF_A_CHANGE = 30
# The costliest small edit that may be one change of several. Any two unlikely ones could make up for anything.
_LIKELY = 2.6


class _Version(NamedTuple):
    listing: Listing
    cost: float
    # As `EditTester.losses` gives them.
    losses: Mapping[Test, int]


class RepairSearch:
    """A beam search, which takes further the versions that fail fewest tests. `part` is the answer's function."""

    def __init__(self, part: StudentFunction, tester: EditTester, right: RightAnswers, judge: Judge) -> None:
        self._part, self._tester, self._right, self._is_right = part, tester, right, judge
        self._written = borrowing.listing_of(part.node)
        self._tried, self._improved = {self._written}, list[_Version]()
        # The lines whose typos were fixed. No other change may hide a second slip behind one.
        self._fixed = Counter[str]()
        # The kind of the small edit that made a line, by its text.
        self._kinds: dict[str, str] = {}
        self._statements: dict[str, ast.stmt] = {}
        self._likely_edits = cache(self._list_edits)

    def run(self) -> Fault | None:
        listing = self._written
        for _ in range(MOST_PLACES):
            if not (typo := next(self._edits(listing, 1, "spelling"), None)):
                break
            listing = typo.listing
        fixed = {new.strip() for old, new in zip(self._written, listing, strict=True) if old != new}
        self._fixed = Counter(line for line in map(str.strip, listing) if line in fixed)
        start = _Version(listing, 0, self._losses(listing, None) or {})
        if fixed and not start.losses and (fault := self._fault(listing)):
            return fault
        for change in self._cheapest(self._right.splices(listing), _SPLICES):
            if fault := self._try(start, change):
                return fault if fixed or fault.places[1:] else replace(fault, borrowed=change.statement)
        if not self._tester.may_go_on():
            return None
        queue = [(change, start) for change in self._edits(listing, _EDITS)]
        for step in range(MOST_PLACES):
            for change, version in sorted(queue, key=lambda each: each[0].cost + each[1].cost):
                if fault := self._try(version, change):
                    return fault
            if step + 1 == MOST_PLACES or not self._tester.may_go_on():
                break
            queue = list(self._next_changes())
            blends = self._right.blends(listing) if step == 0 else ()
            queue += [(change, start) for change in self._cheapest(blends, _BLENDS)]
        return None

    def _next_changes(self) -> Iterator[tuple[Change, _Version]]:
        """Take further the versions that were improved by the likeliest changes, and those that were improved most."""
        improved, self._improved = sorted(self._improved, key=lambda each: each.cost), []
        best = sorted(improved, key=lambda each: sum(each.losses.values()))
        for listing, version in {one.listing: one for one in improved[: 2 * _BEAM] + best[:_BEAM]}.items():
            yield from ((change, version) for change in self._edits(listing, _EDITS // 2))
            yield from ((one, version) for one in self._cheapest(self._right.splices(listing), _SPLICES // 4))

    def _list_edits(self, listing: Listing) -> tuple[Any, list[Edit]]:
        edits = small_edits(function := parsed(listing), self._part.sorts, self._tester.program.outer_names())
        return function, [each for each in edits if each.cost <= _LIKELY]

    def _edits(self, listing: Listing, most: int, kind: str = "") -> Iterator[Change]:
        (function, edits), program = self._likely_edits(listing), self._tester.program
        for edit in [each for each in edits if kind in ("", each.kind)][:most]:
            program.meter.work += _WORK_OF_A_CHANGE * len(listing)
            new = borrowing.listing_of(edit.apply(function))
            self._kinds = {line: edit.kind for line in new if line not in listing} | self._kinds
            yield Change(edit.cost, new)

    def _cheapest(self, changes: Iterable[Change], most: int) -> list[Change]:
        ranked = sorted(changes)
        self._tester.program.meter.work += _WORK_OF_A_CHANGE * len(ranked)
        return ranked[:most]

    def _losses(self, listing: Listing, before: Mapping[Test, int] | None) -> dict[Test, int] | None:
        try:
            return self._tester.losses({self._part: parsed(listing, self._statements)}, before)
        except SyntaxError:
            return None

    def _try(self, version: _Version, change: Change) -> Fault | None:
        cost, listing, _ = change
        undoes_a_fix = self._fixed and self._fixed - Counter(map(str.strip, listing))
        if listing in self._tried or undoes_a_fix or not self._tester.may_go_on():
            return None
        self._tried.add(listing)
        if losses := self._losses(listing, version.losses):
            self._improved.append(_Version(listing, version.cost + cost, losses))
        return self._fault(listing) if losses == {} else None

    def _fault(self, listing: Listing) -> Fault | None:
        """Give the places of a version that passes the tests, if it counts as a repair."""
        needed, unread = list(hunks(self._written, listing)), {*borrowing.scope_of(self._written).unread}
        for hunk in list(needed):
            others = [each for each in needed if each != hunk]
            if others and self._losses(patched(self._written, *others), {}) == {}:
                needed = others
        for each in dict.fromkeys([patched(self._written, *needed), listing]):
            places = tuple(sorted(dict.fromkeys(self._places(each)), key=lambda place: place.kind in GAPS))
            can_show = 0 < len(places) <= MOST_PLACES and not any(one.line.endswith(ADDED) for one in places)
            # One change that leaves a variable unread has only got round the line that sets it.
            if len(places) == 1 and not unread.issuperset(borrowing.scope_of(each).unread):
                continue
            if can_show and self._is_own_work(each) and self._is_right({self._part: parsed(each)}):
                return Fault(places)
        return None

    def _is_own_work(self, listing: Listing) -> bool:
        """Say whether the student's code does most of the work. Their lines count only if it fails without them."""
        written, needed, idle_until = self._written, list[str](), 0
        added = [tokens(*new) - tokens(*written[start:end]) for start, end, new in hunks(written, listing)]
        borrowed = sum(map(len, added))
        for at, line in enumerate(listing[1:], 1):
            nothing = () if line.lstrip().startswith("el") else borrowing.indented(("pass",), depth(line))
            end = borrowing.block_end(listing, at)
            if at < idle_until or self._losses(patched(listing, (at, end, nothing)), {}) == {}:
                idle_until = max(idle_until, end)
                continue
            needed.append(line)
            own = len(tokens(*needed)) - borrowed
            if own >= 1.5 * borrowed and 5 * own >= 2 * len(tokens(*written[1:])):
                return True
        return False

    def _places(self, listing: Listing) -> Iterator[Place]:
        """Yield each line of the student's that a version changes, moves or drops, or beside which it adds one."""
        written, numbers = self._written, _line_numbers(self._part)
        before, after = ({*map(str.strip, each)} for each in (written, listing))

        def place(at: int, kind: str) -> Place:
            return Place.at(self._part, numbers[at], kind)

        for start, end, lines in hunks(written, listing):
            gone = [at for at in range(start, end) if written[at].strip() not in map(str.strip, lines)]
            new = [line for line in lines if line.strip() not in map(str.strip, written[start:end])]
            # Where lines are added too, those that stand in for the student's are the most alike.
            old, shifts = [written[at] for at in gone], range(max(len(new) - len(gone), 0) + 1)
            fits = [borrowing.likeness(old, new[n : n + len(old)]) for n in shifts]
            shift = fits.index(max(fits))
            added, new = [*new[:shift], *new[shift + len(gone) :]], new[shift:]
            for n, at in enumerate(gone):
                is_moved = written[at].strip() in after and len(listing) >= len(written)
                if n < len(new):
                    yield place(at, self._kinds.get(new[n], "line"))
                elif n == 0 or depth(written[at]) <= depth(written[gone[n - 1]]):
                    # Where fewer lines stand in for several, the rest may have been merged and not dropped.
                    yield place(at, "place" if is_moved else "line" if new else "extra")
            if not gone and not new:
                yield place(start, "place")
            if added and (len(listing) > len(written) or not before.issuperset(map(str.strip, added))):
                # A gap is described by a line that stands at the same depth.
                gap, level = end if gone and not shift else start, depth(added[0])
                if gap < len(written) and depth(written[gap]) == level:
                    yield place(gap, "before")
                else:
                    yield place(max(at for at in range(gap) if depth(written[at]) <= level), "after")


def _line_numbers(part: StudentFunction) -> list[int]:
    """Give, for each line of a function's listing, the number of the line on which the student wrote it."""
    listing, numbers = borrowing.listing_of(part.node), list[int]()
    pairs = zip(ast.walk(parsed(listing)), ast.walk(borrowing.bare(part.node)), strict=False)
    statements = ast.stmt | ast.ExceptHandler
    written = {new.lineno: getattr(old, "lineno", 0) for new, old in pairs if isinstance(new, statements)}
    for at in range(1, len(listing) + 1):
        # The tree does not say where an `else` stands.
        following = next((written[each] for each in sorted(written) if each >= at), part.node.lineno)
        between = range(numbers[-1] + 1, following) if at not in written else ()
        numbers.append(next((each for each in between if part.line(each).startswith("else")), following))
    return numbers
