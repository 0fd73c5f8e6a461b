import pytest

from course_cases import COURSE


@pytest.fixture(autouse=True)
def supplied_course_loaded_once(monkeypatch):
    """Each call of a study tool would load every lesson afresh, and these tests make hundreds."""
    monkeypatch.setattr("treebook_grader.study.learner.Course", lambda: COURSE)
