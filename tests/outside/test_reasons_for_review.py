"""On both routes a student learns why their file could not be read, and only staff why a score is in doubt."""

import pytest

from course_cases import key
from treebook.verdict import Verdict
from treebook_grader.outside.nbgrader_route.feedback import for_student, marking_sheet
from treebook_grader.outside.otter_route.report import Report
from treebook_grader.results import ExerciseResult, LessonResult

STEM, REASON = "01_entropy", "It may be borrowed"
DOUBTED = (ExerciseResult("entropy", 0, 4, doubt=REASON),)


def on_gradescope(result):
    whole = Report(key(STEM).lesson, verdicts={"entropy": Verdict()}).of(result)
    shown = [test for test in whole["tests"] if test["visibility"] != "hidden"]
    return str(whole["tests"]), str([whole["output"], shown])


def in_nbgrader(result):
    sheet = marking_sheet(key(STEM), result, (), ())
    return str(sheet), str(for_student(sheet))


@pytest.mark.parametrize("route", [on_gradescope, in_nbgrader])
@pytest.mark.parametrize(("exercises", "is_told"), [((), True), (DOUBTED, False)], ids=["unread", "doubted"])
def test_who_sees_the_reason(route, exercises, is_told):
    staff, student = route(LessonResult(STEM, "needs_review", 18, REASON, exercises))
    assert (REASON in staff, REASON in student) == (True, is_told)
