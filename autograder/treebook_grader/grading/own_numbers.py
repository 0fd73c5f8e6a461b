"""Judging problems on a student's own numbers, by what their notebook says of the problem that it showed."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treebook.checking.seals import is_close
from treebook.exercises import Exercise
from treebook.judging.by_hand import examine_by_hand, numbers_in
from treebook.own_numbers import batch_of
from treebook.problems import Part
from treebook.verdict import Verdict
from treebook_grader.grading.error_carried_forward import OpenKey, slips_in
from treebook_grader.lessons.answer_key import AnswerKey
from treebook_grader.lessons.drawn import Drawn
from treebook_grader.lessons.upgrades import upgraded_draw
from treebook_grader.results import ExerciseResult, OwnNumbersRecord
from treebook_grader.work import Cell, typed_ids

_DRAW = re.compile(r"""\bdraw *= *["']([0-9a-f]{4}-[0-9a-f]{3,6})["']""")
_MOST_IDS = 10
# Answers of which this share counts on a problem were plainly worked on it.
_MOST_PARTS = 0.8
# The odds that a worked part is its answer, and that it is a known slip, against its being anything else.
_RIGHT, _SLIP = 4.0, 0.5
# How much likelier than the id's problem the others must be. benchmarks/own_numbers.py measures what it costs.
_LEAST_ODDS = 3.0
_MOST_TRIED = 8
_NO_ID = "The notebook has no id, so it is not known which problem was worked."
_NO_DRAW = "The cell that showed the problem is gone, so it is not known which problem was worked."
_EDITED = "The lesson's problems have been edited since this notebook was handed out."


@dataclass(frozen=True)
class ShownProblems:
    """A notebook, with what its text says of the problems that it showed."""

    key: AnswerKey
    cells: Sequence[Cell]

    @cached_property
    def ids(self) -> list[str]:
        return typed_ids(self.cells)[:_MOST_IDS]

    @property
    def id(self) -> str:
        return next(iter(self.ids), "")

    def record(self, results: Sequence[ExerciseResult]) -> OwnNumbersRecord:
        """Give what must be compared across the class: the id, and which handout the notebook is from."""
        key, today = self.key, self.key.today
        no_batch = "" if _draws_in(today.edition.cells) else "none"

        def batch_in(cells: Sequence[Cell]) -> str:
            return next(map(batch_of, _draws_in(cells)), no_batch)

        handed_out = tuple(batch_in(edition.cells) for edition in key.handed_out)
        if not (batch := batch_in([*self.cells, *key.edition.cells])):
            worth = today.lesson.points
            gained = [one.name for one in results if one.score and one.max_score > worth.get(one.name, inf)]
            return OwnNumbersRecord("", handed_out, tuple(gained))
        # A seed that was set vouches for its batch, but says nothing against a notebook without one.
        handed_out += (batch_in(today.edition.cells),) if key.settings.seed else ()
        drawn = tuple(name for name in key.lesson.exercises if name in key.drawn_names)
        return OwnNumbersRecord(batch, handed_out, drawn, self.id)

    def judge(self, exercise: Exercise, value: Any) -> Verdict:
        """Score the id's problem, unless the answers fit another better. A person then decides."""
        name, numbers, draws = exercise.name, numbers_in(exercise, value), _draws_in(self.cells)

        def verdict_on(problem: Drawn) -> Verdict:
            return examine_by_hand(exercise, value, OpenKey(problem, numbers))

        def scored(problem: Drawn, doubt: str = "") -> Verdict:
            return replace(verdict_on(problem), working=problem.worked, doubt=doubt)

        # The student's kit may come from another of the course's handouts than their notebook.
        recorded = [draw for edition in self.key.handed_out for draw in _draws_in(edition.cells)]
        names = dict.fromkeys(map(batch_of, [*draws[:1], self.key.batch.name, *recorded]))
        batches = [replace(self.key.batch, name=each) for each in names]
        named = [batch.problem_for(name, id) for id in self.ids for batch in batches]
        own = named[0] if named else None
        share = verdict_on(own).share if own else 0
        if own and share * len(exercise.entries) >= len(numbers) - 1e-9:
            return scored(own)
        stated = [upgraded_draw(one, batches[0], name) for one in draws]
        is_edited = draws and batches[0].draw(name) not in stated
        if own and is_edited:
            return scored(own, _EDITED)
        drawn = [problem for batch in batches[:2] for problem in batch.all_of(name)]
        least = share if own else 0.5
        other = _likelier_problem(numbers, own, named[1:], drawn, lambda one: verdict_on(one).share > least)
        if other:
            is_own = other in named[: len(batches)] and verdict_on(other).share >= _MOST_PARTS
            return scored(other, "" if is_own else self._whose(round(share * exercise.points, 2)))
        if own:
            return scored(own, _NO_DRAW if not draws and share < _MOST_PARTS else "")
        return Verdict(observation="No id was typed.", doubt=_NO_ID if numbers else "")

    def _whose(self, own_score: float) -> str:
        if self.ids:
            not_own = f"better than the one for the id `{self.ids[0]}`, on which they earn {own_score:g}"
        else:
            not_own = "but the notebook has no id"
        return (
            f"These answers fit the problem that is shown with them, {not_own}. The score is for the one shown. "
            "The id may have been changed after the work was done, or the answers may be another student's. "
            "One or two parts can also fit by chance."
        )


def _draws_in(cells: Sequence[Cell]) -> list[str]:
    return [draw for cell in cells if "draw" in cell.source for draw in _DRAW.findall(cell.source)]


def _likelier_problem(
    numbers: Mapping[str, float],
    own: Drawn | None,
    named: Sequence[Drawn],
    batch: Sequence[Drawn],
    earns_more: Callable[[Drawn], bool],
) -> Drawn | None:
    """Find the problem that `numbers` fit best and earn more on, if such fit far better than the id's `own`.

    `named` are those of the notebook's other ids and batches, which need less evidence than the rest of the `batch`.
    """
    if own:
        # Such a number says nothing that the earlier ones have not said.
        key = OpenKey(own, numbers)
        numbers = {e: n for e, n in numbers.items() if key.is_right(e, n) or not key.follows(e, n)}
    problems = [own or batch[0], *named, *batch]
    fit = np.ones(len(problems))
    for entry, number in numbers.items():
        parts = [next(part for part in each.sheet.parts if part.name == entry) for each in problems]
        fit *= _likelihoods(number, parts)
    priors = [0, *(1 / len(named) for _ in named), *(1 / len(batch) for _ in batch)]
    odds = priors * fit / (fit[0] if own else 1)
    best = [at for at in np.argsort(-odds, kind="stable")[:_MOST_TRIED] if earns_more(problems[at])]
    return problems[int(best[0])] if odds[best].sum() > _LEAST_ODDS else None


def _likelihoods(number: float, parts: Sequence[Part]) -> NDArray[np.float64]:
    """Say how much likelier each problem makes this number than chance does. A rare match counts for more."""
    right = np.array([is_close(number, part.value, part.tolerance) for part in parts])
    exact = right & np.array([abs(number - part.value) <= part.tolerance / 8 for part in parts])
    slip = np.array([bool(slips_in(part, number)) for part in parts])
    hits = (_RIGHT / 2, right), (_RIGHT / 2, exact), (_SLIP, slip)
    return 1 + np.sum([odds * hit / (hit.mean() or 1) for odds, hit in hits], axis=0)
