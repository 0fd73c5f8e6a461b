"""Running the tests on one edited version after another, with the tests that rule out most for least first."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, Literal

from treebook.checking.calls import Crash
from treebook.tutor.program import Changes, Program

# Given a version of the answer, it raises unless that passes. A visible check is one.
Test = Callable[[Callable[..., Any]], object]
# A version that gets "further" fails too, but it has mended a test or a crash.
Verdict = Literal["passes", "further", "fails"]

# For a test of the answer as it stands, and for each test of an edit that has already mended one.
_FIRST_RUN_WORK, _MOST_WORK = 250_000, 1_500_000
_LEAST_WORK, _ENOUGH_TO_OBSERVE = 400, 15_000


class Trials:
    """`tests` has the failing ones first."""

    def __init__(self, program: Program, tests: Sequence[Test]) -> None:
        self._program, self._meter, self._tests = program, program.meter, list(tests)
        # Of the version that was last observed: the line that each failing test crashed on, and the work of each.
        self.failures: dict[Test, str] = {}
        self._work: dict[Test, float] = dict.fromkeys(self._tests, _FIRST_RUN_WORK)
        # Since then: the work that edits have spent on each test, and how many of them it has ruled out.
        self._spent, self._ruled_out = Counter[Test](), Counter[Test]()

    def observe(self, changes: Changes) -> None:
        """Run tests on a version until some fail, noting its lines and values."""
        version, self.failures = self._program.version(changes, noted=True), {}
        enough = self._meter.work + (0 if changes else _ENOUGH_TO_OBSERVE)
        for test in self._tests:
            began = self._meter.work
            failure = self._run(test, version, _FIRST_RUN_WORK)
            self._work[test] = 0 if self._meter.ran_out else self._meter.work - began
            if failure is not None:
                # Where the failing test is slow, a quick one that passes may rule out most edits.
                enough += 0 if changes or self.failures else 2 * self._work[test]
                self.failures[test] = failure
            if self.failures and self._meter.work > enough:
                break
        self._spent.clear()
        self._ruled_out.clear()
        self._tests.sort(key=self._price)

    def verdict(self, changes: Changes, room: float, most: float) -> Verdict:
        """Until it mends a test, it may do `room` times the observed version's work on each, and at most `most`."""
        version, has_mended = self._program.version(changes), False
        for test in self._tests:
            began, usual = self._meter.work, room * max(self._work[test], _LEAST_WORK)
            failure = self._run(test, version, _MOST_WORK if has_mended else min(usual, most))
            self._spent[test] += int(self._meter.work - began)
            if failure is not None:
                self._ruled_out[test] += 1
                self._tests.sort(key=self._price)
                got_past = self.failures.get(test) and not failure and not self._meter.ran_out
                return "further" if has_mended or got_past else "fails"
            has_mended |= test in self.failures
        return "passes"

    def _price(self, test: Test) -> float:
        """The work that it takes this test to rule out one edit."""
        usual = 5 * (self._work[test] + 300)
        return (self._spent[test] + usual) / (self._ruled_out[test] + (5 if test in self.failures else 1))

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
