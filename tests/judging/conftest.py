import pytest

from classroom import cells_in, with_cells
from course_cases import completed


@pytest.fixture
def cells_of():
    def cells(stem="01_entropy", answers=None, end=(), **options):
        return cells_in(with_cells(completed(stem, answers or {}, **options), *end))

    return cells


@pytest.fixture
def grade(grade_as_usual):
    return grade_as_usual
