"""The three commands that a student uses in a notebook: check, hint and ready."""

import difflib
import sys
from collections.abc import Mapping
from typing import Any

from IPython.display import display

from treebook.catalogue import candidates
from treebook.checking.by_hand import review_by_hand
from treebook.checking.plain import plain
from treebook.checking.review import Line, Review
from treebook.exercises import HINT_STEPS, VISIBLE_SHARE, Exercise, Lesson
from treebook.own_numbers import form_verdict
from treebook.panels import Panel
from treebook.reviewing import review_answer


def check(name: str) -> None:
    """Run an exercise's visible checks on your answer, as in `check("entropy")`."""
    namespace = sys._getframe(1).f_globals
    display(verdict(find(name, namespace), namespace))


def hint(name: str, step: int = 1) -> None:
    """Show a hint: step 1 is the idea, step 2 the formula and step 3 an outline."""
    exercise = find(name, sys._getframe(1).f_globals)
    if not (steps := len(exercise.hints)):
        display(Panel("waiting", f"`{exercise.name}` has no hints. Its check says what goes wrong."))
        return
    step = min(max(step, 1), steps)
    heading = f"Hint {step} of {steps} for `{exercise.name}`: {HINT_STEPS[step - 1].lower()}"
    more = f'For more, run `hint("{exercise.name}", {step + 1})`.' if step < steps else ""
    display(Panel("waiting", heading, advice=exercise.hints[step - 1], footer=more))


def ready(*names: str) -> bool:
    """Whether these exercises pass their visible checks. If not, say which ones the cell is waiting for."""
    namespace = sys._getframe(1).f_globals
    reviews = {name: review(find(name, namespace), namespace) for name in names}
    waiting = [
        f"`{name}` ({'its check does not pass yet' if result.lines else 'not attempted'})"
        for name, result in reviews.items()
        if not result.passed
    ]
    if waiting:
        display(Panel("waiting", f"This cell waits for {', '.join(waiting)}."))
    return not waiting


def find(name: Any, namespace: Mapping[str, Any]) -> Exercise:
    """The exercise of that name in the notebook's lesson. A function stands for its own name."""
    name = getattr(name, "__name__", name)
    exercises = {
        key: exercise for each in reversed(candidates(namespace)) for key, exercise in each.exercises.items()
    }
    if not isinstance(name, str):
        raise ValueError('Give the name of the exercise in quotes, as in check("entropy").')
    if name not in exercises:
        guesses = "".join(
            f" Did you mean {guess!r}?" for guess in difflib.get_close_matches(name, exercises, 1)
        )
        raise ValueError(f"There is no exercise called {name!r}.{guesses}")
    return exercises[name]


def lesson_of(exercise: Exercise, namespace: Mapping[str, Any]) -> Lesson:
    return next(lesson for lesson in candidates(namespace) if lesson.stem == exercise.lesson)


def review(exercise: Exercise, namespace: Mapping[str, Any], searches: bool = False) -> Review:
    """With `searches`, it also looks for the faulty line, which can take two seconds."""
    if exercise.is_code:
        return review_answer(exercise, namespace, lesson_of(exercise, namespace) if searches else None)
    return review_by_hand(exercise, plain(namespace.get(exercise.name)), exercise.sealed)


def verdict(exercise: Exercise, namespace: Mapping[str, Any]) -> Panel:
    if exercise.is_drawn:
        return form_verdict(exercise, namespace)
    result = review(exercise, namespace, searches=True)
    name, footer = f"`{exercise.name}`", _points(exercise)
    stuck = f'Stuck? Run `hint("{exercise.name}")`. {footer}'
    if not result.lines:
        return Panel("waiting", f"{name}: not attempted. Fill in its cell, run it, then check.", footer=stuck)
    if exercise.kind in ("number", "choice"):
        heading = f"{name}: right." if result.passed else f"{name}: {result.lines[0].observation}"
        lines: tuple[Line, ...] = ()
    else:
        counted = "visible checks pass" if exercise.is_code else "entries are right"
        heading = f"{name}: {sum(line.passed for line in result.lines)} of {len(result.lines)} {counted}."
        lines = result.lines
    if result.passed:
        return Panel("right", heading, lines, result.advice, footer)
    return Panel("wrong", heading, lines, result.advice, stuck)


def _points(exercise: Exercise) -> str:
    points = exercise.points
    worth = f"Worth {points:g} point{'s' * (points != 1)}"
    if not exercise.is_code:
        return f"{worth}; 0 stay hidden."
    return f"{worth}; {points * (1 - VISIBLE_SHARE):g} stay hidden, for tests on other inputs."
