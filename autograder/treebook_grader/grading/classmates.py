"""The second pass over a class: finding the faulty lines of a wrong answer by borrowing from classmates' right ones.

Only places in the student's own code come back, and only the advice changes. No score depends on a classmate.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from heapq import nsmallest

from treebook.judging.diagnosis import Diagnosis
from treebook.judging.judge import examine
from treebook.tutor.borrowing import likeness
from treebook.tutor.errors import ENDLESS
from treebook.tutor.probes import short_hash
from treebook.verdict import Advice
from treebook_grader.grading.full_tests import FullTests
from treebook_grader.grading.own_numbers import ShownProblems
from treebook_grader.grading.sources import open_answers
from treebook_grader.lessons.loading import Course
from treebook_grader.results import LessonResult
from treebook_grader.running.cell_records import OverBudget
from treebook_grader.running.runner import Runner
from treebook_grader.work import Work

# The code of some right answers, by the exercise's name.
Sources = Mapping[str, Iterable[str]]

# The nearest are chosen among a pool, so that a large class does not take quadratic time.
_NEAREST, _POOL = 30, 300


def right_answers_in(results: Iterable[LessonResult]) -> dict[str, list[str]]:
    """Gather functions that earned full marks in one lesson. One more hand-in seldom changes the choice."""
    found: dict[str, set[str]] = {}
    for each in (each for result in results for each in result.exercises):
        if each.score == each.max_score and f"def {each.name}" in each.code:
            found.setdefault(each.name, set()).add(each.code)
    return {name: nsmallest(_POOL, sorted(codes), key=short_hash) for name, codes in found.items()}


def nearest_answers(result: LessonResult, right: Sources) -> dict[str, list[str]]:
    """Choose the right answers that are most like each wrong one for which no line was found."""
    return {
        each.name: nsmallest(_NEAREST, right[each.name], key=lambda one: (-likeness([one], [each.code]), one))
        for each in result.exercises
        if each.name in right and each.score < each.max_score and each.code and not each.line
        # One that never ends would use up its time limits again.
        if each.mistake != ENDLESS.mistake
    }


def with_lines_from(
    sources: Sources, result: LessonResult, work: Work, runner: Runner, course: Course
) -> LessonResult:
    """Run the notebook again, and add to its result the lines that `sources` help to find."""
    key = course[work.lesson].for_notebook(work.cells)
    shown_problems, exercises = ShownProblems(key, work.cells), {each.name: each for each in result.exercises}
    tests = FullTests(key, key.settings.seed, shown_problems.judge)
    try:
        with open_answers(work, key, runner, shown_problems.id) as answers:
            for name, codes in sources.items():
                exercise, stored = key.lesson.exercises[name], exercises[name]
                # It may have been graded as it stood at its check.
                found = answers.answer(exercise).source == stored.code and examine(exercise, answers, tests)
                known = Advice(stored.mistake, stored.cause)
                if isinstance(found, Diagnosis) and (advice := found.with_lines_from(known, codes)).line:
                    exercises[name] = replace(stored, advice=advice.text, line=advice.line)
    except OverBudget:
        return result
    return replace(result, exercises=tuple(exercises.values()))
