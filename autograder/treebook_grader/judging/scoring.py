"""Running an exercise's hidden tests, and what its outcomes are worth."""

from collections.abc import Callable, Sequence
from typing import Any

from treebook.checking.outcomes import Outcome, run_check
from treebook.exercises import VISIBLE_SHARE, Exercise
from treebook_grader.course.answer_key import AnswerKey
from treebook_grader.course.generated_tests import stream


def run_hidden(key: AnswerKey, exercise: Exercise, function: Callable[..., Any], seed: int) -> list[Outcome]:
    """Only `label` and `passed` of these outcomes may be shown: the rest holds hidden inputs."""
    tests = key.tests[exercise.name]
    return [run_check(exercise, test, function, stream(seed, exercise.name, test)) for test in tests]


def share_earned(visible: Sequence[Outcome], hidden: Sequence[Outcome]) -> float:
    """The visible checks count only beside a hidden test, so that copying their values earns nothing."""
    if not any(outcome.passed for outcome in hidden):
        return 0.0
    return VISIBLE_SHARE * _share_passed(visible) + (1 - VISIBLE_SHARE) * _share_passed(hidden)


def _share_passed(outcomes: Sequence[Outcome]) -> float:
    return sum(outcome.passed for outcome in outcomes) / len(outcomes)
