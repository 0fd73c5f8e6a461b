"""Intake reads stubs by their looks, so a lesson with a new kind of stub must show up here."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from course_cases import COURSE
from intake.intake_samples import answered_in
from treebook_grader.intake.recognise import signatures

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", sorted(path.name for path in (ROOT / "course").glob("*.ipynb")))
def test_a_handout_is_untouched_and_its_solution_complete(name):
    course = signatures(COURSE)
    [own] = [each for each in course if each.lesson == Path(name).stem]
    handout, solution = ((ROOT / folder / name).read_bytes() for folder in ("course", "solutions"))
    assert answered_in(handout, course) == {own.lesson: 0}
    assert answered_in(solution, course) == {own.lesson: len(own.names)}


def test_reading_a_class_again_loads_no_lesson_and_no_heavy_library(tmp_path):
    script = f"""
import sys, pathlib
from treebook_grader.gradebooks import feedback_zip, roster, upload
from treebook_grader.intake.collect import find_work
from treebook_grader.lessons.loading import Course
assert find_work(pathlib.Path({str(tmp_path)!r}), "01_entropy", Course()).work
print(*sys.modules)
"""
    shutil.copy(ROOT / "solutions/01_entropy.ipynb", tmp_path)
    heavy = {"numpy", "pandas", "nbformat", "jupytext", "openpyxl", "babel"}
    # The first run fills the lessons' cache, which a test in another environment may replace meanwhile.
    runs = (subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(4))
    assert any(heavy.isdisjoint(modules.split()) for modules in runs)
