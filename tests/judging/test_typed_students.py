"""How a student types, and in which editor, changes neither their scores nor their written answer."""

import re

import pytest

from classroom import cells_in
from course_cases import COURSE, LESSONS, each_lesson, key
from treebook_grader.copying.traces import take_traces
from treebook_grader.grading.written import answers_for_marker
from treebook_grader.work import Work
from typed_students import EDITORS, typed_student


@each_lesson
def test_typing_never_changes_the_scores(lesson, grade):
    number = LESSONS.index(lesson)
    student = typed_student(key(lesson.stem), number, list(EDITORS)[number % len(EDITORS)], id="made-up")
    plain, typed = (grade(cells_in(file), lesson.stem) for file in (student.plain, student.typed))
    assert typed.status == "graded"
    assert [(each.name, each.score) for each in typed.exercises] == [
        (each.name, each.score) for each in plain.exercises
    ]


@pytest.mark.parametrize("editor", EDITORS)
def test_a_blank_answer_stays_blank_and_a_real_one_is_found_whole(editor):
    seed = list(EDITORS).index(editor)
    for number, staff in enumerate(COURSE):
        student = typed_student(staff, seed, editor, blank=(number + seed) % 2 == 0)
        cells = cells_in(student.typed)
        text = "".join(
            each.text
            for each in answers_for_marker(Work(staff.stem, tuple(cells)), staff.for_notebook(cells))
        )
        if not student.written:
            assert text == "", student.habits
            assert "text" not in {trace.kind for trace in take_traces(cells, staff).found}
        for paragraph in student.written:
            assert paragraph in text, student.habits
            text = text.replace(paragraph, "", 1)
        # At most a label, a heading, and the line of code that held the answer.
        assert len(re.findall(r"\w+", re.sub(r"\*\[In .*\]\*", "", text))) <= 6, student.habits
