"""What a learner may ask of an exercise: the grader's verdict in their own kernel, and the solution."""

import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import dropwhile
from typing import Any

from IPython.display import display

from treebook.catalogue import find, questions
from treebook.exercises import Exercise
from treebook.judging.answers import Answers
from treebook.judging.by_hand import examine_by_hand, numbers_in
from treebook.judging.judge import judge
from treebook.judging.tests import Tests
from treebook.notebook.commands import TESTS, not_run_panel, panel_of
from treebook.notebook.history import worked_for
from treebook.notebook.kernel_answers import KernelAnswers
from treebook.notebook.start import begin_in
from treebook.own_numbers import ID, batch_of, clean_id
from treebook.panels import Panel
from treebook.verdict import Verdict
from treebook_grader.grading.error_carried_forward import OpenKey
from treebook_grader.grading.full_tests import FullTests
from treebook_grader.lessons.drawn import WORKED_ID, Drawn
from treebook_grader.study.learner import Page, learners_course
from treebook_grader.wording import code_block


@dataclass
class _LearnersTests(Tests):
    """The visible checks. With no feedback to wait for, the learner's own numbers are judged too."""

    shows_hidden: bool = True

    def own_problem(self, exercise: Exercise, answers: Answers) -> Verdict | None:
        return _judge_own(self.names, exercise, answers.answer(exercise).value)


def begin(stem: str) -> None:
    """Say which lesson this notebook is, and that its reader has no instructor."""
    namespace = sys._getframe(1).f_globals
    begin_in(namespace, stem)
    namespace[TESTS] = _LearnersTests


def full_check(name: str, seed: int = 0) -> None:
    """Score your answer with its visible checks and its hidden tests. Another `seed` gives other inputs."""
    if not isinstance(seed, int) or seed < 0:
        raise ValueError("The seed is a whole number, 0 or more.")
    namespace = sys._getframe(1).f_globals
    display(full_panel(find(name, namespace), namespace, seed))


def full_panel(exercise: Exercise, namespace: Mapping[str, Any], seed: int = 0) -> Panel:
    """Judge an answer, and show the points that the grader would give it."""
    key, name = learners_course()[exercise.lesson], exercise.name
    if panel := not_run_panel(exercise, namespace):
        return panel

    answers = KernelAnswers(key.lesson, namespace, vars(key.reference))
    tests = FullTests(key, seed, partial(_judge_own, namespace), shows_hidden=True)
    verdict = judge(exercise, answers, tests)
    score = verdict.score(exercise.points) if verdict.is_judged else 0
    points = f"{score:g} of {exercise.points:g} {'point' if exercise.points == 1 else 'points'}."
    notes = list(verdict.notes)
    if exercise.is_code and not score and any(line.passed for line in verdict.lines):
        notes.append("Visible checks count only once a hidden test passes.")
    if not verdict.passed:
        hint = f'Run `hint("{name}")`, or as a last resort' if exercise.hints else "As a last resort, run"
        notes.append(f'Stuck? {hint} `solution("{name}")`.')
    if not (exercise.is_code and verdict.attempted):
        return replace(panel_of(exercise, verdict), footer=" ".join([points, *notes]))
    sorts = {True: "Hidden", False: "Visible"}
    lines = tuple(replace(line, label=f"{sorts[line.hidden]}: {line.label}") for line in verdict.lines)
    shown = replace(verdict, summary=points, lines=lines)
    return replace(panel_of(exercise, shown), footer=" ".join(notes))


def solution(name: str) -> None:
    """Reveal an exercise's worked solution, or a written question's model answer."""
    course, namespace = learners_course(), sys._getframe(1).f_globals
    try:
        exercise = find(name, namespace)
    except ValueError:
        # A question is found even where this notebook's kit does not list it.
        if not (asked := [key.unsealed[name] for key in course if name in list(key.questions)]):
            raise
        exercise = asked[0]
    display(Page("\n\n".join([f"**Solution to `{exercise.name}`**", *_worked(exercise, namespace)])))


def _worked(exercise: Exercise, namespace: Mapping[str, Any]) -> Iterator[str]:
    """Yield the answer, and what only the worked notebook has after it, up to the next heading or figure."""
    key = learners_course()[exercise.lesson]
    if exercise.name in key.drawn_names:
        yield _shown_problem(namespace, exercise).worked
        return
    yield from exercise.kind.solution(key.references[exercise.name])
    rest = dropwhile(lambda part: (part.role, part.text) != ("exercise", exercise.name), key.parts)
    for part in list(rest)[1:]:
        if part.worked_only and part.role in ("prose", "code"):
            yield code_block(part.text, "python") if part.role == "code" else part.text
        elif part.role != "given" and (part.role != "prose" or re.search(r"(?m)^#+ ", part.text)):
            return


def _judge_own(namespace: Mapping[str, Any], exercise: Exercise, value: Any) -> Verdict | None:
    """Give None while the id is missing or has changed since the problem was worked, which the kit explains."""
    if not (id := clean_id(namespace.get(ID))) or worked_for(exercise.name, namespace) not in ("", id):
        return None
    problem = OpenKey(_shown_problem(namespace, exercise), numbers_in(exercise, value))
    return examine_by_hand(exercise, value, problem)


def _shown_problem(namespace: Mapping[str, Any], exercise: Exercise) -> Drawn:
    """Give the problem that the learner's kit shows. Without an id, it is the worked notebook's."""
    batch = replace(learners_course()[exercise.lesson].batch, name=batch_of(questions(exercise)["draw"]))
    return batch.problem_for(exercise.name, clean_id(namespace.get(ID)) or WORKED_ID)
