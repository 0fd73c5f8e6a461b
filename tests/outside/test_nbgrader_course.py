"""treebook nbgrader: what it writes, and what it refuses to touch."""

import re
import shutil
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner

from classroom import hand_in
from course_cases import completed, key
from nbgrader_route import Course
from own_lessons import STEM as OWN
from own_lessons import own_course, worked
from treebook_grader.cli import main
from treebook_grader.lessons.loading import load_course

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
    assert "hw1" in write().output
    assert str(tmp_path / "course/treebook.toml") in write("seed = 3").output
    assert files(tmp_path / "course") == before


def test_a_new_course_gets_a_private_seed_or_that_of_the_handout_and_keeps_it(write, tmp_path):
    def seed_of_source():
        course = load_course(tmp_path / "course/treebook.toml")
        source = nbformat.read(tmp_path / "course" / "source" / STEM / f"{STEM}.ipynb", 4)
        assert [cell.source for cell in source.cells] == [cell.source for cell in course[STEM].edition.cells]
        return course.settings.seed

    write()
    drawn = seed_of_source()
    shutil.rmtree(tmp_path / "course/source")
    write()
    assert seed_of_source() == drawn > 0
    shutil.rmtree(tmp_path / "course")
    (tmp_path / "handed-out").mkdir()
    (tmp_path / "handed-out/seed.txt").write_text("1234567890")
    write()
    assert seed_of_source() == 1234567890


def test_an_assignment_of_the_same_name_is_not_overwritten(write, tmp_path):
    own = tmp_path / "course" / "source" / STEM / f"{STEM}.ipynb"
    own.parent.mkdir(parents=True)
    own.write_text("{}")
    refused = write()
    assert refused.exit_code == 1 and str(own.parent) in refused.output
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
    assert re.search(f"(?s)source/{STEM}.*treebook nbgrader", refusal)
    assert "Traceback" not in refusal


def released_cells(course):
    notebook = nbformat.read(course.root / "release" / course.stem / f"{course.stem}.ipynb", 4)
    return {cell.id: cell.source for cell in notebook.cells}


def hand_in_to(course, student, notebook):
    hand_in(course.root / "submitted" / student / course.stem / "work.ipynb", notebook)
    return course.root / "submitted" / student / course.stem


def test_a_course_of_format_1_releases_grades_and_exports_its_own_exercises(tmp_path):
    course = Course(tmp_path, STEM)
    course.create()
    stored = nbformat.read(Path(__file__).parents[1] / "stored" / "format-1" / "completed.ipynb", 4)
    nbformat.write(stored, course.root / "source" / STEM / f"{STEM}.ipynb")
    course.run("generate_assignment", STEM)
    cells = released_cells(course)
    assert list(cells) == [cell.id for cell in stored.cells]
    assert cells["entropy_answer"].endswith("raise NotImplementedError")
    hand_in_to(course, "ada", stored)
    course.run("autograde", STEM)
    row = course.export()["ada"]
    assert 14 <= float(row["raw_score"]) < 18 and float(row["max_score"]) == 20


def test_an_instructors_lesson_follows_their_edits_and_doubtful_work_is_held(tmp_path, monkeypatch):
    teaching = own_course(tmp_path / "teaching", "seed = 0\n")
    course, earlier = Course(tmp_path, OWN), worked(teaching)
    monkeypatch.chdir(teaching.root)

    def write():
        environment = {"JUPYTER_CONFIG_DIR": str(tmp_path / "jupyter")}
        return CliRunner().invoke(main, ["nbgrader", str(course.root)], env=environment).output

    def edit(root, old, new):
        path = root / "lessons" / OWN / "lesson.md"
        path.write_text(path.read_text().replace(old, new))

    write()
    source = course.root / "source" / OWN / f"{OWN}.ipynb"
    notebook = nbformat.read(source, 4)
    notebook.cells.append(nbformat.v4.new_markdown_cell("Due on Friday."))
    nbformat.write(notebook, source)
    edit(teaching.root, "Mars", "Venus")
    assert OWN in write() and "Venus" in (course.root / "lessons" / OWN / "lesson.md").read_text()
    with (course.root / "treebook.toml").open("a") as file:
        file.write('header = "Astronomy 101"')
    course.run("generate_assignment", OWN)
    header, title, *_, last = released_cells(course).values()
    assert (header, last) == ("Astronomy 101", "Due on Friday.") and "Venus?" in title
    assert not list(course.root.glob("release/**/lessons/**/answers.py"))

    imports = "from mytools import predict"
    hand_in_to(course, "earlier", earlier)
    (hand_in_to(course, "tools", worked(teaching, predict=imports)) / "mytools.py").write_text(
        teaching[OWN].sources["predict"]
    )
    hand_in_to(course, "lacking", worked(teaching, predict=imports))
    log = course.run("autograde", OWN)
    scores = {student: row["score"] for student, row in course.export().items()}
    full = f"{teaching[OWN].lesson.max_score:.1f}"
    assert scores == {"earlier": full, "tools": full, "lacking": ""}
    assert re.search("lacking .*mytools", log)

    edit(teaching.root, "Venus", "Saturn")
    edit(course.root, "Venus", "Earth")
    refusal = write()
    assert refusal.startswith("Error") and refusal.count(f"lessons/{OWN}") == 2
    assert "Earth" in (course.root / "lessons" / OWN / "lesson.md").read_text()


def test_a_generated_solution_has_the_answers(tmp_path):
    course = Course(tmp_path, "00_start")
    course.create()
    for command in ("generate_assignment", "generate_solution"):
        course.run(command, "00_start")
    cells = nbformat.read(course.root / "solution/00_start/00_start.ipynb", as_version=4).cells
    answers = {cell.id.removesuffix("_answer"): cell.source for cell in cells if cell.id.endswith("_answer")}
    assert answers == {name: key("00_start").sources[name] for name in key("00_start").names}
