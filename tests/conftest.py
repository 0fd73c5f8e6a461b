import json
import os
import shutil

import pytest
from hypothesis import settings

os.environ["MPLBACKEND"] = "Agg"
os.environ["OPENBLAS_NUM_THREADS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def grade_notebook():
    """Grades a notebook as a batch would, under limits short enough for a test to run into."""
    yield from grading(cell_cpu_seconds=1.5, call_cpu_seconds=1.5)


@pytest.fixture(scope="session")
def grade_as_usual():
    yield from grading()


def grading(**chosen_limits):
    from treebook_grader.batch.trusted import best_confinement
    from treebook_grader.course.loading import Course
    from treebook_grader.intake.notebooks import parse
    from treebook_grader.judging.judge import judge
    from treebook_grader.limits import Limits
    from treebook_grader.running.runner import Runner
    from treebook_grader.settings import Settings
    from treebook_grader.work import Work

    def grade(notebook, stem="01_entropy", **settings):
        cells = parse(json.dumps(notebook).encode()).cells
        return judge(Work(stem, cells), runner, Course(Settings(**settings)))

    with Runner(Limits(**chosen_limits), best_confinement()) as runner:
        yield grade


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=next(found, None))
