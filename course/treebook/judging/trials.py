"""Running a function through its checks and tests, and again with its helpers ruled out as the cause."""

from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Any

from treebook.checking.calls import CannotLend
from treebook.checking.outcomes import Outcome, Test
from treebook.exercises import VISIBLE_SHARE, Exercise
from treebook.judging.answers import Answers, Caller, Helpers, Shield
from treebook.judging.tests import Tests


@dataclass
class Trial:
    """One function's run through its visible checks and hidden tests, made when it is first asked for."""

    exercise: Exercise
    answers: Answers
    tests: Tests
    helpers: Helpers
    _results: dict[bytes, Any] = field(default_factory=dict)

    @cached_property
    def caller(self) -> Caller:
        return self.answers.caller(self.exercise, self.helpers)

    @cached_property
    def visible(self) -> list[Outcome]:
        function = self.exercise.kind.remembering(self.caller.visible, self._results)
        return [self.answers.run(Test(self.exercise, check), function) for check in self.exercise.checks]

    @cached_property
    def hidden(self) -> list[Outcome]:
        function = self.exercise.kind.remembering(self.caller.hidden, ChainMap({}, self._results))
        return [self.answers.run(test, function) for test in self.tests.hidden(self.exercise)]

    @property
    def share(self) -> float:
        return share_earned(self.visible, self.hidden)


def share_earned(visible: Sequence[Outcome], hidden: Sequence[Outcome]) -> float:
    """Weigh the outcomes. Visible checks count only if a hidden test passes too, so copied values earn nothing."""
    if not hidden:
        return _share_passed(visible)
    if not any(outcome.passed for outcome in hidden):
        return 0.0
    return VISIBLE_SHARE * _share_passed(visible) + (1 - VISIBLE_SHARE) * _share_passed(hidden)


def trial_of(exercise: Exercise, answers: Answers, tests: Tests, helpers: Helpers = Helpers()) -> Trial:  # noqa: B008
    return answers.trials.setdefault((exercise.name, helpers), Trial(exercise, answers, tests, helpers))


def run_trials(answers: Answers, tests: Tests) -> None:
    """Run all visible checks and then all hidden tests. A worker then need not be replaced between exercises."""
    trials = [
        trial_of(exercise, answers, tests)
        for exercise in tests.lesson.exercises.values()
        if _can_be_called(exercise, answers)
    ]
    for stage in ("visible", "hidden"):
        for trial in trials:
            getattr(trial, stage)


def best_trial(exercise: Exercise, answers: Answers, tests: Tests) -> Trial:
    """Give the trial that counts. Where the reference is known, a fault of a helper's costs its caller nothing."""
    own = best = trial_of(exercise, answers, tests)
    if own.share == 1 or not tests.reference(exercise):
        return own
    if faulty := () if unlent_helpers(own) else faulty_helpers(own):
        # On a tie the helped trial counts, because its faults are this function's own.
        best = max(trial_of(exercise, answers, tests, Helpers(faulty)), own, key=lambda trial: trial.share)
    return shielded_trial(best, faulty) if best.share < 1 else best


def faulty_helpers(trial: Trial) -> tuple[str, ...]:
    """Name the earlier exercises that it calls and that do not pass."""
    answers, tests = trial.answers.at_end, trial.tests

    def passes(helper: Exercise) -> bool:
        # A variable keeps its wrong value, even where it was rightly worked out from a faulty helper.
        counted = best_trial if helper.kind.is_definition else trial_of
        return _can_be_called(helper, answers) and counted(helper, answers, tests).share == 1

    return tuple(helper.name for helper in _helpers_of(trial) if not passes(helper))


def unlent_helpers(trial: Trial) -> tuple[str, ...]:
    """Name its faulty helpers if the reference cannot stand in for them, as for a class or a fitted model."""
    if not (faulty := faulty_helpers(trial)):
        return ()
    if not all(trial.tests.lesson.exercises[name].kind.returns_value for name in faulty):
        return faulty
    helped = trial_of(trial.exercise, trial.answers, trial.tests, Helpers(faulty))
    crashes = [each.crash.error for each in [*helped.visible, *helped.hidden] if each.crash]
    # What else it reads of a faulty variable's working may still be wrong, and may not fit the right variable.
    is_mixed = helped.share < 1 and {*faulty} & {*trial.answers.answer(trial.exercise).entangled}
    return faulty if is_mixed or CannotLend.__name__ in crashes else ()


def shielded_trial(trial: Trial, borrowed: tuple[str, ...]) -> Trial:
    """Give `trial`, or a better one in which its right helpers get copies and return the types that are stated.

    Tests pass copies and read any type, so a helper can earn full marks and still trip up its caller.
    """

    def run(shields: dict[str, Shield]) -> Trial:
        return trial_of(
            trial.exercise, trial.answers, trial.tests, Helpers(borrowed, tuple(shields.values()))
        )

    def shield(helper: Exercise) -> Shield:
        needs_shields = bool(best_trial(helper, trial.answers.at_end, trial.tests).helpers.shields)
        return Shield(helper.name, True, True, needs_shields)

    helpers = [each for each in _helpers_of(trial) if each.kind.returns_value and each.name not in borrowed]
    shields = {each.name: shield(each) for each in helpers}
    if not shields or run(shields).share <= trial.share:
        return trial
    # Keep only the shields that matter, so that the student is told of just those quirks.
    for name in list(shields):
        for less in ({"conforms": False}, {"copies": False}):
            fewer = {**shields, name: shields[name]._replace(**less)}  # type: ignore[arg-type]
            if run(fewer).share >= run(shields).share:
                shields = fewer
    return run(shields)


def _helpers_of(trial: Trial) -> list[Exercise]:
    used = trial.answers.answer(trial.exercise).uses
    earlier = takewhile(lambda each: each.name != trial.exercise.name, trial.tests.lesson.exercises.values())
    return [each for each in earlier if each.is_code and each.name in each.kind.by_result(used)]


def _can_be_called(exercise: Exercise, answers: Answers) -> bool:
    return exercise.is_code and (answer := answers.answer(exercise)).state == "found" and answer.value is None


def _share_passed(outcomes: Sequence[Outcome]) -> float:
    return sum(outcome.passed for outcome in outcomes) / len(outcomes)
