import re

import nbformat
import pytest

from course_cases import committed, key
from treebook_grader.batch import trusted
from treebook_grader.results import ExerciseResult, Grade, LessonResult, Receipt, Student
from treebook_grader.study import progress
from typed_cells import displayed

STEMS = ("01_entropy", "03_conditional_entropy", "07_adaboost")
FINISHED = {"done": 99, "written": "Because."}


def made_up(stem, done=0, written="", advice="", status="graded"):
    """The first `done` exercises are right. With `advice`, the next is wrong."""
    exercises = tuple(
        ExerciseResult(name, each.points * (n < done), each.points, n < done + bool(advice), advice=advice)
        for n, (name, each) in enumerate(key(stem).lesson.automatic.items())
    )
    answer = ExerciseResult(f"{stem[3:]}_written", 0, 2, bool(written), manual=True, text=written)
    return Grade(
        Receipt(Student("me"), f"{stem}.ipynb"), LessonResult(stem, status, 0, "", (*exercises, answer))
    )


@pytest.fixture
def shown(tmp_path, monkeypatch):
    """Gives what `progress` shows of three lessons in these states, and the lessons that it graded."""
    (tmp_path / ".treebook").mkdir()
    (tmp_path / ".treebook/settings.json").write_text(f'{{"lessons": {list(STEMS)}}}'.replace("'", '"'))

    def shown(*states):
        grades, graded = {}, []
        for stem, state in zip(STEMS, states, strict=True):
            (tmp_path / f"{stem}.ipynb").write_text(repr((stem, state)))
            grades[stem] = made_up(stem, **state)

        def grade(paths, course):
            graded.extend(path.stem for path in paths)
            return [grades[path.stem] for path in paths]

        monkeypatch.setattr(trusted, "grade_trusted", grade)
        return displayed(progress, tmp_path, names={}), graded

    return shown


@pytest.mark.parametrize(
    ("states", "named"),
    [
        ([{}, {}, {}], ["01_entropy.ipynb"]),
        ([{"done": 1}, {}, {}], ["01_entropy.ipynb", "information_content"]),
        ([{"done": 1, "advice": "`log2`"}, {}, {}], ["01_entropy.ipynb", "information_content", "log2"]),
        ([{"done": 99}, {}, {}], ["01_entropy.ipynb", 'solution("entropy_written")']),
        ([{}, FINISHED, {}], ["07_adaboost.ipynb"]),
        ([{}, FINISHED, FINISHED], ["01_entropy.ipynb"]),
        ([FINISHED] * 3, ["practice"]),
    ],
)
def test_what_to_do_next(states, named, shown):
    assert re.findall("`(.*?)`", repr(shown(*states)[0]).partition("\nNext: ")[2]) == named


def test_a_learners_text_is_escaped(shown):
    page = shown({"advice": "<script>"}, {}, {})[0]._repr_html_()
    assert "&lt;script&gt;" in page and "<script>" not in page


def test_a_finished_lesson_has_a_full_bar(shown):
    assert re.findall(r"width:(\d+)%", shown(FINISHED, {}, {})[0]._repr_html_()) == ["100", "0", "0"]


def test_only_what_changed_or_could_not_be_graded_is_graded_again(shown, tmp_path):
    states = [FINISHED, {"done": 1, "advice": "Use log2."}, {"status": "needs_review"}]
    first, graded = shown(*states)
    assert graded == list(STEMS)
    assert shown(*states) == (first, [STEMS[2]])
    assert shown(FINISHED, FINISHED, FINISHED)[1] == list(STEMS[1:])
    settings = tmp_path / ".treebook/settings.json"
    settings.write_text(settings.read_text().replace("{", '{"seed": 5, '))
    assert shown(FINISHED, FINISHED, FINISHED)[1] == list(STEMS)
    (tmp_path / ".treebook-progress.json").write_text("{ broken")
    assert shown(FINISHED, FINISHED, FINISHED)[1] == list(STEMS)


def test_saved_notebooks_are_graded_and_the_best_copy_counts(tmp_path, capsys):
    worked = committed("solutions", "01_entropy")
    tools = 'from treebook_grader.study import full_check, progress\nfull_check("entropy")\nprogress()'
    worked.cells.append(nbformat.v4.new_code_cell(tools))
    nbformat.write(worked, tmp_path / "my second try.ipynb")
    nbformat.write(committed("course", "01_entropy"), tmp_path / "01_entropy.ipynb")
    nbformat.write(committed("course", "02_huffman"), tmp_path / "the handout.ipynb")
    (tmp_path / "link.ipynb").symlink_to(tmp_path / "01_entropy.ipynb")
    nbformat.write(nbformat.v4.new_notebook(), tmp_path / "Untitled.ipynb")
    (tmp_path / "07_adaboost.ipynb").write_text("{ broken")
    progress(tmp_path)
    text = capsys.readouterr().out
    rows, most = {row.split()[0]: row for row in text.splitlines()}, key("01_entropy").lesson.max_score
    assert re.search(rf"\[#{{10}}\] +{most:g} of {most:g} ", rows["01_entropy"])
    assert "no notebook" in rows["03_conditional_entropy"] and "`07_adaboost.ipynb`" in rows["Next:"]
    progress(tmp_path)
    assert capsys.readouterr().out == text


def test_a_folder_without_notebooks(tmp_path, capsys):
    progress(tmp_path)
    assert "treebook study" in capsys.readouterr().out
    with pytest.raises(ValueError, match="absent"):
        progress(tmp_path / "absent")
