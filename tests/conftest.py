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
def grade_notebook(tmp_path_factory):
    """Grades a notebook as a batch would, under limits short enough for a test to run into."""
    yield from grading(tmp_path_factory, cell_cpu_seconds=1.5, call_cpu_seconds=1.5)


@pytest.fixture(scope="session")
def grade_as_usual(tmp_path_factory):
    yield from grading(tmp_path_factory)


def grading(tmp_path_factory, **chosen_limits):
    from treebook_grader.batch.trusted import best_confinement
    from treebook_grader.course.loading import Course
    from treebook_grader.intake.notebooks import read_cells
    from treebook_grader.judging.judge import judge
    from treebook_grader.limits import Limits
    from treebook_grader.running.runner import Runner
    from treebook_grader.settings import Settings
    from treebook_grader.work import Work

    limits, path = (
        Limits(**chosen_limits),
        tmp_path_factory.mktemp("work") / "a.ipynb",
    )

    def grade(notebook, stem="01_entropy", **settings):
        path.write_text(json.dumps(notebook), encoding="utf-8")
        return judge(Work(stem, read_cells(path, limits)), runner, Course(Settings(**settings)))

    with Runner(limits, best_confinement()) as runner:
        yield grade


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=next(found, None))
