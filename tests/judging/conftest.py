import pytest

from course_cases import COURSE, completed
from treebook_grader.batch.trusted import best_confinement
from treebook_grader.judging.judge import judge
from treebook_grader.limits import Limits
from treebook_grader.running.runner import Runner
from treebook_grader.work import Cell, Work


@pytest.fixture(scope="session")
def runner():
    with Runner(Limits(), best_confinement()) as runner:
        yield runner


@pytest.fixture
def cells_of():
    def cells(stem="01_entropy", answers=None, end=(), **options):
        notebook = completed(stem, answers or {}, **options)
        made = [Cell(cell.cell_type, cell.source, cell.id) for cell in notebook.cells]
        return made + [Cell("code", source) for source in end]

    return cells


@pytest.fixture
def grade(runner):
    def graded(cells, stem="01_entropy", **work):
        return judge(Work(stem, tuple(cells), **work), runner, COURSE)

    return graded
