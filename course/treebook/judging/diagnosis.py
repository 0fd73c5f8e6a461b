"""Explaining a function's trial: what went wrong, on which line, and whether it is a near miss."""

import contextlib
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from treebook.checking.calls import Crash, Stopped, TooSlow
from treebook.checking.comparison import Rule, close, paired
from treebook.checking.failures import in_brief, in_full, is_ordinary, without_result
from treebook.checking.libraries import uninvited
from treebook.checking.outcomes import Comparison, Outcome, clearest, run_visible
from treebook.checking.seals import what_differs
from treebook.checking.sizes import size
from treebook.judging.answers import Function, Helpers
from treebook.judging.trials import Trial, faulty_helpers, shielded_trial
from treebook.tutor import errors, listed
from treebook.tutor.advice import Findings, advise, pointer
from treebook.tutor.borrowing import RightAnswers
from treebook.tutor.descriptions import ROUNDED, ROUNDINGS, rounded
from treebook.tutor.examination import SearchRequest, failed_calls, failing_checks
from treebook.tutor.faults import Fault
from treebook.tutor.probes import gives_one_value, probes_of, with_wanted
from treebook.tutor.stepping import steps_table
from treebook.verdict import Advice, Line, Verdict

# In units of work, each about a microsecond: for one small edit, and then for a larger repair.
BUDGET, REPAIR_BUDGET = 2_000_000, 1_500_000
# For a repair from classmates' answers, which have more lines to try.
CLASS_BUDGET = 3_000_000
# An answer that behaves just like a listed mistake is explained already, and gets only the likelier repairs.
LISTED_BUDGET = 500_000
# For trying edits on the hidden tests, in entries of their inputs. An edit that has begun may finish.
_TRIALS_BUDGET, _CALL_WORK = 1_000_000, 1000
NEAR_MISS = "It is only a small slip from right, so it earns more than its tests alone would give."
# The labels that the build gives to generated checks, which say no more than the example beside them.
_GENERATED_LABEL = re.compile(r"Example \d+ |It is right( on |\.)")
SLOW = Advice(
    "slow",
    "It is right on every input on which it finished. Look for a loop inside a loop, or for work that is done "
    "again in each turn and could be done once.",
)


@dataclass
class Diagnosis:
    """The examination of a function. All beyond `share` is worked out only for its `verdict`."""

    trial: Trial

    @property
    def share(self) -> float:
        return self.trial.share

    def verdict(self) -> Verdict:
        trial, exercise = self.trial, self.trial.exercise
        verdict = Verdict(
            trial.share,
            f"{sum(each.passed for each in trial.visible)} of {len(trial.visible)} visible checks pass.",
            notes=tuple(_help_given(trial.helpers)),
            flags=tuple(uninvited(trial.answers.answer(exercise).libraries, exercise)),
        )
        if verdict.passed:
            return replace(verdict, lines=self._lines(None))
        if blamed := self._blame_helpers():
            return replace(verdict, lines=self._lines(None), observation=self._observation(), advice=blamed)
        # These come before the search, which shows the worker what it must never quote.
        observation, fresh = (
            "\n".join(filter(None, [self._observation(), self._steps()])),
            self._fresh_results(),
        )
        least = self._near_miss_score()
        return replace(
            verdict,
            lines=self._lines(self._example),
            observation=observation,
            advice=self._advice(fresh),
            notes=(*verdict.notes, NEAR_MISS) if least > verdict.score(exercise.points) else verdict.notes,
            least_score=least,
        )

    def with_lines_from(self, advice: Advice, sources: Iterable[str]) -> Advice:
        """Point at the places that lines of these further right answers would repair. No score depends on it."""
        exercise = self.trial.exercise
        right = RightAnswers.of(
            exercise.name, [*sources, *self.trial.tests.right_answers(exercise)], self.trial.caller.source
        )
        fault = None if self._is_only_slow else self._repair(right, CLASS_BUDGET)
        return replace(advice, pointer=pointer(exercise, fault), line=fault.line if fault else "")

    @cached_property
    def _failed(self) -> list[Outcome]:
        """The visible checks that fail and then the hidden tests. A wrong result says more than slowness."""
        failed = [each for each in [*self.trial.visible, *self.trial.hidden] if not each.passed]
        return sorted(failed, key=lambda each: isinstance(each.crash, TooSlow))

    @property
    def _is_only_slow(self) -> bool:
        return isinstance(self._failed[0].crash, TooSlow)

    @property
    def _was_stopped(self) -> bool:
        """Whether a limit ended a call. A wrong result on a visible check says more than that on a hidden test."""
        failed = [each for each in self.trial.visible if not each.passed] or self._failed
        return any(isinstance(each.crash, Stopped) and not isinstance(each.crash, TooSlow) for each in failed)

    @property
    def _is_discreet(self) -> bool:
        """Whether its results may hold the reference's, which must not be shown."""
        return bool(self.trial.helpers.borrowed) and not self.trial.tests.shows_hidden

    def _blame_helpers(self) -> Advice | None:
        """Name a helper that is at fault, where no reference could stand in for it."""
        trial = self.trial
        if trial.tests.reference(trial.exercise):
            return None
        if faulty := faulty_helpers(trial):
            advice = f"It uses {_listed(faulty)}, whose own check does not pass yet. Fix that first, then check again."
            return Advice("", advice)
        shielded = shielded_trial(trial, ())
        return Advice("", _quirks(shielded.helpers)) if shielded.share == 1 else None

    @cached_property
    def _request(self) -> SearchRequest:
        trial, visible = self.trial, self.trial.visible
        failed = [each.arguments for each in trial.hidden if not each.passed and each.arguments is not None]
        smallest = sorted(failed, key=size)[:1]
        return SearchRequest(
            failing=failing_checks(visible),
            calls=failed_calls(visible) or smallest,
            must_change=[] if clearest(visible) else smallest,
            gives_one_value=gives_one_value(visible),
            seconds=trial.tests.seconds,
        )

    @cached_property
    def _right_answers(self) -> RightAnswers:
        exercise = self.trial.exercise
        return RightAnswers.of(
            exercise.name, self.trial.tests.right_answers(exercise), self.trial.caller.source
        )

    @cached_property
    def _findings(self) -> Findings:
        """Find the listed mistakes that it resembles, and its faulty lines."""
        trial, exercise = self.trial, self.trial.exercise
        # Any wrong truth value is one edit from the right one.
        if self._is_only_slow or (exercise.kind.is_variable and isinstance(self._failed[0].result, bool)):
            return Findings()
        known = [] if self._was_stopped else exercise.sealed["mistakes"]
        with trial.caller.probing() as function:
            probes = probes_of(exercise, trial.tests.names)
            resembling = listed.resembled(trial.visible, known, probes, function, trial.caller.source)
        budget = LISTED_BUDGET if resembling else REPAIR_BUDGET
        if self._right_answers.bodies:
            # The search that decides a score comes first, before the answer's code is near any right one.
            found = self._search(replace(self._request, budget=BUDGET))
            found = replace(found, fault=found.fault or self._repair(self._right_answers, budget))
        else:
            found = self._search(replace(self._request, budget=BUDGET, repair_budget=budget))
        return replace(found, resembling=resembling, is_discreet=self._is_discreet)

    def _repair(self, right: RightAnswers, budget: float) -> Fault | None:
        fault = self._search(
            replace(self._request, calls=(), repair_budget=budget, right_answers=right)
        ).fault
        return fault and replace(fault, is_slip=False)

    def _search(self, request: SearchRequest) -> Findings:
        """Have the answer searched where it lives. A fault is believed only if some version passed the hidden tests."""
        if not self.trial.hidden:
            return self.trial.caller.search(request, None)
        work, has_passed = 0, False

        def is_right(version: Function) -> bool:
            def counted(*arguments: Any) -> Any:
                nonlocal work
                work += _CALL_WORK + size(arguments)
                return remembered(*arguments)

            nonlocal has_passed
            remembered = self.trial.remembering(version, {})
            passes = work <= _TRIALS_BUDGET and self._passes_hidden(counted)
            has_passed |= passes
            return passes

        found = self.trial.caller.search(request, is_right)
        return found if has_passed else replace(found, fault=None)

    def _passes_hidden(self, function: Function) -> bool:
        """Run the hidden tests, first those that it failed on small inputs, which are likeliest to fail soon."""
        tests = sorted(
            zip(self.trial.tests.hidden(self.trial.exercise), self.trial.hidden, strict=True),
            key=lambda pair: (size(pair[1].arguments) > 1000, pair[1].passed),
        )
        return all(test(function).passed for test, _ in tests)

    def _near_miss_score(self) -> float:
        """Give the least that an answer earns which is one line from right, or only rounded. It is never all."""
        points = self.trial.exercise.points
        least = math.ceil(round(100 * points * self.trial.tests.near_miss_share, 6)) / 100
        is_worth_asking = least > round(points * self.share, 2)
        if not (is_worth_asking and (self._is_rounded or self._is_one_line_away())):
            return 0
        return max(0, min(least, round(points - 0.01, 2)))

    def _is_one_line_away(self) -> bool:
        if not (fault := self._findings.fault) or fault.is_slip:
            return bool(fault)
        # Code that has seen whole right answers could pass by running one, so it is asked again with that one line.
        statements = self._right_answers.statements
        if fault.borrowed not in range(len(statements)):
            return False
        again = self._repair(RightAnswers((), [statements[fault.borrowed]]), LISTED_BUDGET)
        return again is not None and again.borrowed == 0

    @cached_property
    def _is_rounded(self) -> bool:
        """Whether it would pass everything, had it not cut its results short."""
        trial, first = self.trial, self._failed[0]
        reference = trial.tests.reference(trial.exercise)
        if not (reference and trial.exercise.kind.returns_value):
            return False
        if any(each.crash or each.arguments is None for each in self._failed):
            return False

        rule = Rule.of(trial.exercise)

        def unrounded(*arguments: Any) -> Any:
            result = trial.caller.hidden(*arguments)
            with contextlib.suppress(Crash):
                right = reference(*arguments)
                return right if _is_rounding(result, right, rule) else result
            return result

        try:
            wanted = reference(*first.arguments or ())
        except Crash:
            return False
        return (
            _is_rounding(first.result, wanted, rule)
            and not close(first.result, wanted, rule)
            and all(each.passed for each in run_visible(trial.exercise, unrounded))
            and self._passes_hidden(unrounded)
        )

    @cached_property
    def _example(self) -> Outcome | None:
        """Find a failure that may be shown, if the visible checks have no ordinary one."""
        trial = self.trial
        visible = [each for each in trial.visible if not each.passed]
        if any(map(is_ordinary, visible)) or any(
            isinstance(each.crash, Stopped) for each in self._failed[:1]
        ):
            return None
        if all(each.passed for each in trial.hidden):
            return None
        found = trial.tests.example(trial.exercise, trial.hidden, trial.remembering(trial.caller.visible, {}))
        return found if found and (not visible or is_ordinary(found)) else None

    @cached_property
    def _shown(self) -> Outcome | None:
        """Choose the one failure that the observation and the advice are about: an ordinary input, if any fails."""
        visible = self.trial.visible
        failed = clearest([*filter(is_ordinary, visible)]) or self._example or clearest(visible)
        return failed and with_wanted(failed, self.trial.tests.names)

    def _observation(self) -> str:
        trial, shown = self.trial, self._shown
        failed = shown or self._failed[0]
        if isinstance(failed.crash, Stopped):
            can_paste = shown and len(failed.call) in range(1, 300) and not trial.exercise.kind.draws
            return f"`{failed.call if can_paste else trial.exercise.name}` did not finish. {failed.crash.message}"
        evidence = "" if not shown else without_result(shown) if self._is_discreet else in_full(shown)
        if not shown and failed.arguments == () and failed.has_wanted and not failed.crash:
            evidence = what_differs(failed.result, failed.wanted, Rule.of(trial.exercise))
        if evidence and _GENERATED_LABEL.match(failed.label):
            return evidence
        should = f"What should hold: {failed.label}"
        return f"{should}\n{evidence}" if "\n" in evidence else f"{evidence} {should}".strip()

    def _steps(self) -> str:
        """Step through the example that is shown, unless its values may not be shown or are too many to read."""
        shown = self._shown
        if not (shown and shown.call) or self._is_discreet or isinstance(shown.crash, TooSlow):
            return ""
        if not self.trial.exercise.kind.returns_value:
            return ""
        found = self.trial.caller.search(SearchRequest(step_through=shown.arguments), None)
        return steps_table(found.run, shown)

    def _fresh_results(self) -> list[Comparison]:
        """Compare it with the reference on the probes, which a description of its results has to fit too."""
        trial, exercise = self.trial, self.trial.exercise
        reference, results = trial.tests.reference(exercise), list[Comparison]()
        if not (reference and exercise.kind.returns_value) or self._was_stopped or self._is_only_slow:
            return []
        with trial.caller.probing() as function:
            for probe in probes_of(exercise, trial.tests.names):
                with contextlib.suppress(Crash):
                    if probe.is_exact:
                        got, wanted = function(*probe.arguments), reference(*probe.arguments)
                        results.append(Comparison(probe.arguments, got, wanted, "", Rule.of(exercise)))
        return results

    def _advice(self, fresh: Sequence[Comparison]) -> Advice:
        """Choose the advice. Of a hidden outcome it uses only the kind of error, to pick one of our sentences."""
        if self._is_only_slow:
            return SLOW
        trial, shown = self.trial, self._shown
        crash = (shown or self._failed[0]).crash
        cause = errors.ENDLESS if isinstance(crash, Stopped) else ROUNDED if self._is_rounded else None
        if not shown:
            return advise(
                trial.exercise, [], fresh, self._findings, cause or (errors.meaning(crash) if crash else None)
            )
        others = [each for each in trial.visible if each.label != shown.label]
        advice = advise(trial.exercise, [shown, *others], fresh, self._findings, cause)
        if advice.text or not trial.hidden or len(trial.exercise.hints) < 3:
            return advice
        return Advice("", f'`hint("{trial.exercise.name}", 3)` has an outline.')

    def _lines(self, example: Outcome | None) -> tuple[Line, ...]:
        """List the checks and tests. Only the observation shows a failure with its tables and trees."""
        trial = self.trial
        visible = [with_wanted(each, trial.tests.names) for each in trial.visible]
        hidden = [example if example and each is clearest(trial.hidden) else each for each in trial.hidden]

        def line(outcome: Outcome, is_hidden: bool) -> Line:
            if self._is_discreet or (is_hidden and not trial.tests.shows_hidden):
                return Line(outcome.label, outcome.passed, "", is_hidden)
            seen = outcome.problem if outcome.passed else in_brief(outcome)
            return Line(outcome.label, outcome.passed, seen, is_hidden)

        return (
            *(line(each, False) for each in visible),
            *(line(each, True) for each in (hidden if trial.tests.shows_hidden else trial.hidden)),
        )


def _help_given(helpers: Helpers) -> Iterator[str]:
    if names := _listed(helpers.borrowed):
        yield f"This was graded with a correct {names} in place of yours, so that one mistake costs only once."
    if quirks := _quirks(helpers):
        yield f"{quirks} That cost nothing here."


def _quirks(helpers: Helpers) -> str:
    """Say how helpers that pass their own checks still trip up their caller."""
    said = [
        f"Your `{each.name}` changes what it is given; make it work on a copy."
        for each in helpers.shields
        if each.copies
    ]
    said += [
        f"Your `{each.name}` returns the right values in another type than the exercise states, such as a list "
        "for an array; convert its result."
        for each in helpers.shields
        if each.conforms
    ]
    return " ".join(said)


def _listed(names: Sequence[str]) -> str:
    return " and ".join(f"`{name}`" for name in names)


def _is_rounding(result: Any, right: Any, rule: Rule) -> bool:
    def agrees(got: Any, wanted: Any, places: int) -> bool:
        if isinstance(wanted, list) and isinstance(items := paired(got, wanted, rule), list):
            return all(agrees(*pair, places) for pair in zip(items, wanted, strict=True))
        return close(got, wanted, rule) or close(got, rounded(wanted, places), rule)

    return any(agrees(result, right, places) for places in ROUNDINGS)
