"""treebook nbgrader: what it writes, and what it refuses to touch."""

import nbformat
import pytest
from click.testing import CliRunner

from course_cases import completed
from nbgrader_route import Course
from treebook_grader.cli import main

STEM = "01_entropy"


@pytest.fixture
def write(tmp_path):
    def run(settings=f'lessons = ["{STEM}"]'):
        (tmp_path / "given.toml").write_text(settings)
        arguments = ["nbgrader", str(tmp_path / "course"), "--settings", str(tmp_path / "given.toml")]
        return CliRunner().invoke(main, arguments, env={"JUPYTER_CONFIG_DIR": str(tmp_path / "none")})

    return run


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_second_run_changes_nothing_even_after_a_rename(write, tmp_path):
    assert write().exit_code == 0
    (tmp_path / "course" / "source" / STEM).rename(tmp_path / "course" / "source" / "hw1")
    before = files(tmp_path / "course")
    assert "Kept the assignment hw1" in write().output
    assert "Change them there" in write("seed = 3").output
    assert files(tmp_path / "course") == before


def test_an_assignment_of_the_same_name_is_not_overwritten(write, tmp_path):
    own = tmp_path / "course" / "source" / STEM / f"{STEM}.ipynb"
    own.parent.mkdir(parents=True)
    own.write_text("{}")
    assert "an assignment of your own" in write().output
    assert files(tmp_path / "course") == {own: b"{}"}


def test_a_release_has_todays_points_and_none_of_the_answers_typed_into_the_source(tmp_path):
    course = Course(tmp_path, STEM)
    course.create()
    source = course.root / "source" / STEM / f"{STEM}.ipynb"
    tried = completed(STEM)
    tried.cells.append(nbformat.v4.new_markdown_cell("Due on Friday."))
    nbformat.write(tried, source)
    with (course.root / "treebook.toml").open("a") as file:
        file.write("[points]\nentropy = 7\n")
    course.run("generate_assignment", STEM, "--no-db")
    released = nbformat.read(course.root / "release" / STEM / f"{STEM}.ipynb", 4)
    cells = {cell.id: cell for cell in released.cells}
    assert cells["entropy"].metadata.nbgrader.points == 7
    assert cells["entropy_answer"].source.endswith("raise NotImplementedError")
    assert released.cells[-1].source == "Due on Friday."

    tried.cells = [cell for cell in tried.cells if cell.id != "entropy"]
    nbformat.write(tried, source)
    refusal = course.run("generate_assignment", STEM, "--no-db", "--force", fails=True)
    assert "are not those of" in refusal
    assert "Traceback" not in refusal
