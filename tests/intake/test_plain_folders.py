import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from intake.intake_samples import ENTROPY, ID3, handout, notebook, summary, under, write, zipped
from treebook_grader.people.ids import safe_names


def test_the_student_is_the_subfolder_or_else_the_stem(handed_in, work_of):
    files = {
        "ada/deep/x.ipynb": notebook(),
        "007.ipynb": notebook(ID3),
        "cy.b.ipynb.txt": notebook(),
        "di": notebook(),
    }
    paperwork = {"README.md": "# Class", "roster.csv": "id\nada", "notes.txt": "Due Monday", ".DS_Store": ""}
    submissions = handed_in(files | paperwork)
    assert summary(submissions) == [
        ("007", ID3, "007.ipynb"),
        ("ada", ENTROPY, "ada/deep/x.ipynb"),
        ("cy.b", ENTROPY, "cy.b.ipynb.txt"),
        ("di", ENTROPY, "di"),
    ]
    assert work_of(submissions[0]).cells[0].source.startswith("# Growing a tree")


def test_one_subfolder_is_one_student(from_folder):
    files = {"ada/a.ipynb": notebook(), "ada/b.ipynb": notebook(answered=1)}
    assert summary(from_folder(files)) == [("ada", ENTROPY, "ada/a.ipynb")]


def test_a_zips_wrapper_folder_is_not_a_student(from_zip):
    submissions = from_zip(under("week 1", {"ada.ipynb": notebook(), "bo/01_entropy.ipynb": notebook()}))
    assert [each.receipt.student.id for each in submissions] == ["ada", "bo"]


@pytest.mark.parametrize("wrapper", [".", "treebook", "my course"])
def test_a_zipped_handout_gives_only_the_lesson_that_was_done(from_folder, from_zip, wrapper):
    files = under(wrapper, handout(ID3))
    for [submission] in (from_folder({"ada.zip": zipped(files)}), from_zip(files, name="ada.zip")):
        assert (submission.receipt.student.id, submission.lesson, submission.problem) == ("ada", ID3, "")
        assert submission.receipt.notes == ()


def test_a_handout_with_no_work_needs_review_once(handed_in):
    blank, _ = handed_in(under("ada", handout()) | {"bo.ipynb": notebook()})
    assert blank.lesson == ""
    assert "answers" in blank.problem


def test_an_untouched_notebook_handed_in_on_its_own_is_graded(from_folder):
    assert summary(from_folder({"ada.ipynb": notebook(answered=0)})) == [("ada", ENTROPY, "ada.ipynb")]


def test_a_folder_without_a_notebook_needs_review(tmp_path, from_folder):
    (tmp_path / "class/ada").mkdir(parents=True)
    submissions = from_folder(
        {"bo/README.md": "Sorry", "cy.pdf": "%PDF-1.7", "di.zip": zipped({}), "ed.rar": "Rar!"}
    )
    assert all(each.problem for each in submissions)
    assert [each.receipt.student.id for each in submissions if each.is_empty] == ["ada", "bo", "di"]
    assert "PDF" in submissions[2].problem and "RAR" in submissions[4].problem


def test_output_folders_are_not_students(tmp_path, from_folder):
    files = {
        "ada.ipynb": notebook(),
        "out/a.ipynb": notebook(),
        "old/grades.csv": "",
        "old/exercises.csv": "",
    }
    assert summary(from_folder(files, ignore=[tmp_path / "class/out"])) == [("ada", ENTROPY, "ada.ipynb")]


def test_links_and_pipes_are_not_read(tmp_path, from_folder):
    write(tmp_path, {"answers/01.ipynb": notebook(), "class/ada/README.md": ""})
    (tmp_path / "class/ada/hw.ipynb").symlink_to(tmp_path / "answers/01.ipynb")
    (tmp_path / "class/bo").symlink_to(tmp_path / "answers")
    os.mkfifo(tmp_path / "class/cy.ipynb")
    ada, bo, cy = from_folder({})
    assert ada.problem == bo.problem and "link" in ada.problem
    assert "ordinary" in cy.problem


def test_namesakes_under_two_paths_are_not_merged(tmp_path, collect_paths):
    files = {
        "a/lee.ipynb": notebook(),
        "b/lee.ipynb": notebook(),
        "a/bo.ipynb": notebook(),
        "b/bo.ipynb": notebook(ID3),
    }
    write(tmp_path, files)
    submissions = collect_paths(tmp_path / "a", tmp_path / "b", tmp_path / "a")
    assert [each.receipt.student.id for each in submissions] == ["bo", "bo", "lee (a)", "lee (b)"]


def test_a_file_given_beside_its_folder_counts_once(tmp_path, collect_paths):
    write(tmp_path, {"a/lee.ipynb": notebook()})
    assert summary(collect_paths(tmp_path / "a", tmp_path / "a/lee.ipynb")) == [("lee", ENTROPY, "lee.ipynb")]


def test_the_digest_follows_the_cells_only(from_folder):
    rerun = notebook().replace('"execution_count": null', '"execution_count": 3')
    a, b, c = from_folder({"a.ipynb": notebook(), "b.ipynb": rerun, "c.ipynb": notebook(mark="2")})
    assert a.full_digest == b.full_digest != c.full_digest


@pytest.mark.parametrize("harmless", ["ada", "0041", "Ada Quill", "zoë", "a.b@example.edu", "lee (a)"])
def test_a_harmless_id_is_its_own_file_name(harmless):
    assert safe_names([harmless]) == {harmless: harmless}


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.sets(st.text("aA./\\~ \0é", max_size=4) | st.sampled_from(["con", "NUL.txt", "é" * 200, "\udc80"])))
def test_file_names_are_distinct_single_components(ids):
    names = safe_names(ids).values()
    assert len({name.casefold() for name in names}) == len(ids)
    for name in names:
        assert name.strip(". ") == name not in ("", "con", "NUL.txt")
        assert len(name.encode()) < 255 and not set(name) & set("/\\\0")


def test_a_students_folder_is_theirs_whatever_else_it_holds(handed_in):
    extras = {
        "fig_1_2_loss.png": "",
        "fig_2_3_gain.png": "",
        "pyvenv.cfg": "",
        "submission_metadata.yml": "a: [",
    }
    submissions = handed_in(under("ada", extras | {"hw.ipynb": notebook()}) | {"bo.ipynb": notebook()})
    assert summary(submissions) == [("ada", ENTROPY, "ada/hw.ipynb"), ("bo", ENTROPY, "bo.ipynb")]


def test_a_readme_that_a_shell_pattern_picked_up_is_no_student(tmp_path, collect_paths):
    write(tmp_path, {"README.md": "", "ada.ipynb": notebook()})
    assert summary(collect_paths(tmp_path / "README.md", tmp_path / "ada.ipynb")) == [
        ("ada", ENTROPY, "ada.ipynb")
    ]
