import pytest

from course_cases import each_lesson, key
from treebook_grader.study import solution


@each_lesson
def test_a_solution_holds_its_own_code_and_no_other(lesson, capsys):
    code = {name: key(lesson.stem).sources[name] for name, each in lesson.exercises.items() if each.is_code}
    for name in lesson.automatic:
        solution(name)
        text = capsys.readouterr().out
        assert {other for other, source in code.items() if source in text} == {name} & code.keys()
        assert "Model answer" not in text


@each_lesson
def test_the_written_question_has_its_model_answer(lesson, capsys):
    for name in lesson.manual:
        solution(name)
        text = capsys.readouterr().out
        assert "Model answer" in text and "Rubric" in text


@pytest.mark.parametrize(
    ("name", "shown", "kept_back"),
    [
        ("round_0_numbers", ["0.4236", "F, G and H are positive"], "0.0714"),
        ("three_round_bound", ["**0.5162**", "The missing factor"], "cumprod"),
        ("loaded_die", ["**b**", "**a.**", "**d.**"], "np.unique"),
        ("id3", ["The order matters"], "Here that question"),
    ],
)
def test_the_worked_prose_stops_at_the_next_exercise(name, shown, kept_back, capsys):
    solution(name)
    text = capsys.readouterr().out
    assert all(part in text for part in shown) and kept_back not in text


@pytest.mark.parametrize(
    ("typo", "meant"), [("entrpy", "entropy"), ("01_entropy_written", "entropy_written")]
)
def test_a_mistyped_name_gets_a_suggestion(typo, meant):
    with pytest.raises(ValueError, match=f"'{meant}'"):
        solution(typo)
