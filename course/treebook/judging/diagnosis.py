"""Explaining a function's trial: what went wrong, on which line, and whether it is a near miss."""

import contextlib
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from treebook.checking.calls import Crash, Stopped, TooSlow
from treebook.checking.comparison import Rule, close
from treebook.checking.failures import in_brief, in_full, is_ordinary, without_result
from treebook.checking.libraries import uninvited
from treebook.checking.outcomes import Comparison, Outcome, clearest, run_visible
from treebook.checking.seals import what_differs
from treebook.checking.sizes import size
from treebook.judging.answers import Function, Helpers
from treebook.judging.trials import Trial, faulty_helpers, shielded_trial
from treebook.tutor import errors, probes
from treebook.tutor.borrowing import RightAnswers
from treebook.tutor.descriptions import ROUNDED, described, is_rounding
from treebook.tutor.edits import GAPS
from treebook.tutor.examination import Findings, SearchRequest
from treebook.tutor.search import Fault
from treebook.tutor.stepping import steps_table
from treebook.verdict import Advice, Line, Verdict

# In units of work, each about a microsecond: for one small edit, for a larger repair, and for one from a class.
BUDGET, REPAIR_BUDGET, CLASS_BUDGET = 2_000_000, 1_500_000, 3_000_000
# An answer that behaves just like a listed mistake is explained already, and gets only the likelier repairs.
LISTED_BUDGET = 500_000
# For trying edits on the hidden tests, in entries of their inputs. An edit that has begun may finish.
_TRIALS_BUDGET, _CALL_WORK = 1_000_000, 1000
NEAR_MISS = "It is only a small slip from right, so it earns more than its tests alone would give."
# The labels that the build gives to generated checks, which say no more than the example beside them.
_GENERATED_LABEL = re.compile(r"Example \d+ |It is right( on |\.)")
_SLOW = (
    "It is right on every input on which it finished. Look for a loop inside a loop, or for work that is done "
    "again in each turn and could be done once."
)
_MISSING_RETURN = (
    "Your function gives back None, which is what Python does when it reaches the end without a `return`. "
    "Printing a value or storing it in a variable does not hand it back: finish with `return`. If you "
    "have one, note that a list's `.sort()`, `.reverse()` and `.append()` change it and give back None."
)
_KEEPS_STATE = (
    "It gives different results for the same input, depending on the calls before it. Something outlives each "
    "call: a variable outside the function, or a default value such as `{}` or `[]`. Make a new one inside."
)
_CHANGES_INPUT = "It changes the `{}` that it is given. If it needs the original later, work on a copy."
# How a helper that passes its own checks can still trip up its caller, by the field of its Shield.
_QUIRKS = {
    "copies": "changes what it is given; make it work on a copy",
    "conforms": "returns the right values in another type than the exercise states, such as a list for an "
    "array; convert its result",
}


@dataclass
class Diagnosis:
    """The examination of a function. All beyond `share` is worked out only for its `verdict`."""

    trial: Trial

    def __post_init__(self) -> None:
        trial, self._exercise, self._tests = self.trial, self.trial.exercise, self.trial.tests
        self.share = trial.share
        # The visible checks that fail and then the hidden tests. A wrong result says more than slowness.
        failed = [each for each in [*trial.visible, *trial.hidden] if not each.passed]
        self._failed = sorted(failed, key=lambda each: isinstance(each.crash, TooSlow))
        # True of a right answer too: neither has a faulty line.
        self._is_only_slow = all(isinstance(each.crash, TooSlow) for each in failed)
        # Whether a limit ended a call. A wrong result on a visible check says more than that on a hidden test.
        crashes = [each.crash for each in trial.visible if not each.passed] or [each.crash for each in failed]
        self._was_stopped = any(isinstance(one, Stopped) and type(one) is not TooSlow for one in crashes)
        # Whether its results may hold the reference's, which must not be shown.
        self._is_discreet = bool(trial.helpers.borrowed) and not self._tests.shows_hidden

    def verdict(self) -> Verdict:
        trial, exercise = self.trial, self._exercise
        verdict = Verdict(
            self.share,
            f"{sum(each.passed for each in trial.visible)} of {len(trial.visible)} visible checks pass.",
            notes=tuple(_help_given(trial.helpers)),
            flags=tuple(uninvited(trial.answers.answer(exercise).libraries, exercise)),
        )
        if verdict.passed:
            return replace(verdict, lines=self._lines(None))
        if blame := self._blame_helpers():
            return replace(verdict, lines=self._lines(None), observation=self._observation(), advice=blame)
        # These come before the search, which shows the worker what it must never quote.
        observation = "\n".join(filter(None, [self._observation(), self._steps()]))
        fresh = self._fresh_results()
        least = self._near_miss_score()
        return replace(
            verdict,
            lines=self._lines(self._example),
            observation=observation,
            advice=self._advice(fresh),
            notes=(*verdict.notes, NEAR_MISS) if least else verdict.notes,
            least_score=least,
        )

    def with_lines_from(self, advice: Advice, sources: Iterable[str]) -> Advice:
        """Point at the places that lines of these further right answers would repair. No score depends on it."""
        fault = None if self._is_only_slow else self._repair(self._right_answers(*sources), CLASS_BUDGET)
        return self._pointing(advice, fault)

    def _advice(self, fresh: Sequence[Comparison]) -> Advice:
        exercise, advice = self._exercise, self._pointing(self._cause(fresh), self._findings.fault)
        if self._shown and self.trial.hidden and len(exercise.hints) >= 3 and not advice.text:
            return Advice("", f'`hint("{exercise.name}", 3)` has an outline.')
        return advice

    def _cause(self, fresh: Sequence[Comparison]) -> Advice:
        """Decide what is said first. It is true of the example that is shown, and may be empty.

        Of a hidden outcome it uses only the kind of error, to pick one of our own sentences.
        """
        kind, shown, findings = self._exercise.kind, self._shown, self._findings
        crash, places = (shown or self._failed[0]).crash, findings.fault.places if findings.fault else ()
        others = [each for each in self.trial.visible if shown and each.label != shown.label]
        outcomes = [shown, *others] if shown else []
        error, kinds = crash and errors.meaning(crash), {place.kind for place in places}
        # It may return a None that it set itself. Then what fixes it has nothing to do with `return`.
        may_lack_return = not error and (not kinds or bool(kinds & {"return", "unkept", *GAPS}))
        if self._is_only_slow:
            return Advice("slow", _SLOW)
        if isinstance(crash, Stopped):
            return errors.ENDLESS
        if self._is_rounded:
            return ROUNDED
        if error and (error.mistake == "leftover_raise" or not shown):
            return error
        if kind.returns_value and may_lack_return and _gives_nothing(outcomes, fresh):
            return Advice("missing_return", _MISSING_RETURN)
        if findings.keeps_state:
            return Advice("keeps_state", _KEEPS_STATE)
        if places and "^" in places[0].words:
            return errors.CARET
        if known := probes.named(self._resembling, findings.fault) or error:
            return known
        description = described(outcomes, fresh, self._is_discreet) if kind.returns_value else None
        if description and (may_lack_return or description.mistake != "sometimes_none"):
            return description
        names = self._exercise.sealed.get("parameters", [])[len(kind.added_arguments) :]
        # A changed input is often harmless. It is the cause only if copying is what fixes the answer.
        if findings.changed_argument in range(len(names)) and kinds == {"copy"}:
            return Advice("changes_input", _CHANGES_INPUT.format(names[findings.changed_argument or 0]))
        return Advice()

    def _pointing(self, advice: Advice, fault: Fault | None) -> Advice:
        if not fault:
            return advice
        return replace(advice, pointer=fault.pointer(self._exercise.name), line=fault.line)

    def _blame_helpers(self) -> Advice | None:
        """Name a helper that is at fault, where no reference could stand in for it."""
        if self._tests.reference(self._exercise):
            return None
        if names := _listed(faulty_helpers(self.trial)):
            advice = f"It uses {names}, whose own check does not pass yet. Fix that first, then check again."
            return Advice("", advice)
        shielded = shielded_trial(self.trial, ())
        return Advice("", _quirks(shielded.helpers)) if shielded.share == 1 else None

    @cached_property
    def _is_searched(self) -> bool:
        return not self._is_only_slow and self._exercise.kind.is_worth_searching(self._failed[0].result)

    @cached_property
    def _probes(self) -> list[probes.Probe]:
        return probes.probes_of(self._exercise, self._tests.names)

    @cached_property
    def _resembling(self) -> list[tuple[probes.Known, bool]]:
        caller, known = self.trial.caller, self._exercise.sealed["mistakes"]
        if self._was_stopped or not self._is_searched:
            return []
        with caller.probing() as function:
            return list(probes.resembled(self.trial.visible, known, self._probes, function, caller.source))

    @cached_property
    def _findings(self) -> Findings:
        if not self._is_searched:
            return Findings()
        budget, right = LISTED_BUDGET if self._resembling else REPAIR_BUDGET, self._right_answers()
        # The search that decides a score comes first, before the answer's code is near any right one.
        found = self._search(budget=BUDGET, repair_budget=0 if right.bodies else budget)
        is_settled = found.fault or not right.bodies
        return found if is_settled else replace(found, fault=self._repair(right, budget))

    def _right_answers(self, *further: str) -> RightAnswers:
        sources = [*further, *self._tests.right_answers(self._exercise)]
        return RightAnswers.of(self._exercise.name, sources, self.trial.caller.source)

    def _repair(self, right: RightAnswers, budget: float) -> Fault | None:
        fault = self._search(calls=(), repair_budget=budget, right_answers=right).fault
        return fault and replace(fault, is_slip=False)

    def _search(self, **asked: Any) -> Findings:
        """Have the answer searched where it lives. A fault is believed only if some version passed the hidden tests."""
        trial, visible = self.trial, self.trial.visible
        failing = [at for at, each in enumerate(visible) if not each.passed]
        hidden = [each.arguments for each in trial.hidden if not each.passed and each.arguments is not None]
        smallest = sorted(hidden, key=size)[:1]
        request = SearchRequest(
            failing=sorted(failing, key=lambda at: size(visible[at].arguments)),
            calls=[call for at in failing if (call := visible[at].arguments)][:2] or smallest,
            must_change=[] if failing else smallest,
            gives_one_value=probes.gives_one_value(visible),
            seconds=self._tests.seconds,
        )
        work, verdicts = 0, list[bool]()

        def is_right(version: Function) -> bool:
            def counted(*arguments: Any) -> Any:
                nonlocal work
                work += _CALL_WORK + size(arguments)
                return remembered(*arguments)

            remembered = self._exercise.kind.remembering(version, {})
            verdicts.append(work <= _TRIALS_BUDGET and self._passes_hidden(counted))
            return verdicts[-1]

        found = trial.caller.search(replace(request, **asked), is_right if trial.hidden else None)
        return found if any(verdicts) or not trial.hidden else replace(found, fault=None)

    def _passes_hidden(self, function: Function) -> bool:
        """Run the hidden tests, first those that it failed on small inputs, which are likeliest to fail soon."""
        tests = zip(self._tests.hidden(self._exercise), self.trial.hidden, strict=True)
        ordered = sorted(tests, key=lambda pair: (size(pair[1].arguments) > 1000, pair[1].passed))
        return all(test(function).passed for test, _ in ordered)

    def _near_miss_score(self) -> float:
        """Give the points of an answer that is one line from right, or only rounded, if its tests earn less."""
        points = self._exercise.points
        promised = math.ceil(round(100 * points * self._tests.near_miss_share, 6)) / 100
        least = min(promised, round(points - 0.01, 2))
        return least if least > round(points * self.share, 2) and (self._is_rounded or self._is_near()) else 0

    def _is_near(self) -> bool:
        if not (fault := self._findings.fault) or fault.is_slip:
            return bool(fault)
        # Code that has seen whole right answers could pass by running one, so it is asked again with that one line.
        statements = self._right_answers().statements
        if fault.borrowed not in range(len(statements)):
            return False
        again = self._repair(RightAnswers((), [statements[fault.borrowed]]), LISTED_BUDGET)
        return again is not None and again.borrowed == 0

    @cached_property
    def _is_rounded(self) -> bool:
        """Whether it would pass everything, had it not cut its results short."""
        exercise, first, rule = self._exercise, self._failed[0], Rule.of(self._exercise)
        reference = exercise.kind.returns_value and self._tests.reference(exercise)
        if not reference or any(each.crash or each.arguments is None for each in self._failed):
            return False

        def unrounded(arguments: tuple[Any, ...], result: Any) -> Any:
            with contextlib.suppress(Crash):
                return right if is_rounding(result, right := reference(*arguments), rule) else result
            return result

        def mended(*arguments: Any) -> Any:
            return unrounded(arguments, self.trial.caller.hidden(*arguments))

        wanted = unrounded(first.arguments or (), first.result)
        if wanted is first.result or close(first.result, wanted, rule):
            return False
        return all(each.passed for each in run_visible(exercise, mended)) and self._passes_hidden(mended)

    @cached_property
    def _example(self) -> Outcome | None:
        """A failure that may be shown, found only if the visible checks have no ordinary one."""
        trial, visible = self.trial, [each for each in self.trial.visible if not each.passed]
        is_stopped = isinstance(self._failed[0].crash, Stopped)
        if any(map(is_ordinary, visible)) or is_stopped or not clearest(trial.hidden):
            return None
        function = self._exercise.kind.remembering(trial.caller.visible, {})
        found = self._tests.example(self._exercise, trial.hidden, function)
        return found if found and (not visible or is_ordinary(found)) else None

    @cached_property
    def _shown(self) -> Outcome | None:
        """The one failure that the observation and the advice are about: an ordinary input, if any fails."""
        visible = self.trial.visible
        failed = clearest([*filter(is_ordinary, visible)]) or self._example or clearest(visible)
        return failed and probes.with_wanted(failed, self._tests.names)

    def _observation(self) -> str:
        exercise, shown = self._exercise, self._shown
        failed = shown or self._failed[0]
        if isinstance(failed.crash, Stopped):
            can_paste = shown and len(failed.call) in range(1, 300) and not exercise.kind.imports
            return f"`{failed.call if can_paste else exercise.name}` did not finish. {failed.crash.message}"
        evidence = "" if not shown else without_result(shown) if self._is_discreet else in_full(shown)
        if not shown and failed.arguments == () and failed.has_wanted and not failed.crash:
            evidence = what_differs(failed.result, failed.wanted, Rule.of(exercise))
        if evidence and _GENERATED_LABEL.match(failed.label):
            return evidence
        should = f"What should hold: {failed.label}"
        return f"{should}\n{evidence}" if "\n" in evidence else f"{evidence} {should}".strip()

    def _steps(self) -> str:
        """Step through the example that is shown, unless its values may not be shown or are too many to read."""
        shown, may_show = self._shown, self._exercise.kind.returns_value and not self._is_discreet
        if not (may_show and shown and shown.call) or isinstance(shown.crash, TooSlow):
            return ""
        found = self.trial.caller.search(SearchRequest(step_through=shown.arguments), None)
        return steps_table(found.steps, found.ending, shown)

    def _fresh_results(self) -> list[Comparison]:
        """Compare it with the reference on the probes, which a description of its results has to fit too."""
        exercise, results = self._exercise, list[Comparison]()
        reference = exercise.kind.returns_value and self._tests.reference(exercise)
        if not reference or self._was_stopped or self._is_only_slow:
            return []
        with self.trial.caller.probing() as function:
            for call in (each.arguments for each in self._probes if each.is_exact):
                with contextlib.suppress(Crash):
                    results.append(Comparison(call, function(*call), reference(*call), "", Rule.of(exercise)))
        return results

    def _lines(self, example: Outcome | None) -> tuple[Line, ...]:
        """List the checks and tests. Only the observation shows a failure with its tables and trees."""

        def line(outcome: Outcome, is_hidden: bool) -> Line:
            if self._is_discreet or (is_hidden and not self._tests.shows_hidden):
                return Line(outcome.label, outcome.passed, "", is_hidden)
            seen = outcome.problem if outcome.passed else in_brief(outcome)
            return Line(outcome.label, outcome.passed, seen, is_hidden)

        visible = [probes.with_wanted(each, self._tests.names) for each in self.trial.visible]
        hidden = self.trial.hidden
        if example and self._tests.shows_hidden:
            hidden = [example if each is clearest(hidden) else each for each in hidden]
        return (*(line(each, False) for each in visible), *(line(each, True) for each in hidden))


def _gives_nothing(outcomes: Sequence[Outcome], fresh: Sequence[Comparison]) -> bool:
    results = [each.result for each in outcomes if each.arguments is not None and not each.crash]
    is_often = sum(not each.passed for each in outcomes) >= min(2, len(outcomes))
    return is_often and {*map(type, results), *(type(each.got) for each in fresh)} == {type(None)}


def _help_given(helpers: Helpers) -> Iterator[str]:
    if names := _listed(helpers.borrowed):
        yield f"This was graded with a correct {names} in place of yours, so that one mistake costs only once."
    if quirks := _quirks(helpers):
        yield f"{quirks} That cost nothing here."


def _quirks(helpers: Helpers) -> str:
    found = [(one.name, quirk) for quirk in _QUIRKS for one in helpers.shields if getattr(one, quirk)]
    return " ".join(f"Your `{name}` {_QUIRKS[quirk]}." for name, quirk in found)


def _listed(names: Sequence[str]) -> str:
    return " and ".join(f"`{name}`" for name in names)
