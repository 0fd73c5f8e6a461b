import gc
import os
import shutil
from functools import partial

import pytest
from hypothesis import settings

# For its quicker start.
import treebook_grader.cli  # noqa: F401

os.environ["MPLBACKEND"] = "Agg"
os.environ["OPENBLAS_NUM_THREADS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests wait for a server, a kernel or a browser."""
    return os.cpu_count() + 1


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a module's fixture go to one process, so that it is set up once."""
    for item in items:
        scopes = {each.scope for found in item._fixtureinfo.name2fixturedefs.values() for each in found}
        if "module" in scopes and not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
    gc.freeze()


@pytest.fixture(scope="session")
def usual_runner():
    with runner_with() as runner:
        yield runner


@pytest.fixture(scope="session")
def grade_notebook():
    """Grades a notebook as a batch would, under limits short enough for a test to run into."""
    with runner_with(cell_cpu_seconds=1.5, call_cpu_seconds=1.5) as runner:
        yield partial(grade, runner)


@pytest.fixture(scope="session")
def grade_as_usual(usual_runner):
    return partial(grade, usual_runner)


def runner_with(**limits):
    from treebook_grader.limits import Limits
    from treebook_grader.running.runner import Runner, can_sandbox

    return Runner(Limits(**limits), "sandbox" if can_sandbox() else "none")


def grade(runner, notebook, stem="01_entropy", course=None, files=None, python="", **settings):
    """Grade a notebook, or a list of cells, under the supplied course unless another is given."""
    from classroom import cells_in
    from course_cases import COURSE
    from treebook_grader.grading.notebook import grade_work
    from treebook_grader.work import Work

    cells = notebook if isinstance(notebook, list) else cells_in(notebook)
    course = course or COURSE
    work = Work(stem, tuple(cells), files or {}, python=python)
    return grade_work(work, runner, course.with_settings(**settings) if settings else course)


@pytest.fixture
def grade_under():
    """Grades a notebook under the limits that are given."""

    def grade_under(notebook, stem="01_entropy", **limits):
        with runner_with(**limits) as runner:
            return grade(runner, notebook, stem)

    return grade_under


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=next(found, None))
