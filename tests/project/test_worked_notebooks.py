from course_cases import each_lesson, key
from treebook_grader.building.execution import execute
from treebook_grader.building.notebooks import worked_notebook


@each_lesson
def test_the_worked_notebook_runs_cleanly_in_a_real_kernel(lesson):
    outputs = [
        each for cell in execute(worked_notebook(key(lesson.stem))).cells for each in cell.get("outputs", [])
    ]
    assert not [
        each.text for each in outputs if each.get("name") == "stderr" and "font cache" not in each.text
    ]
    shown = [each.get("data", {}) for each in outputs]
    assert any("image/png" in data for data in shown)
    assert (
        not [data for data in shown if "This cell waits" in data.get("text/plain", "")]
        or lesson.stem == "00_start"
    )
