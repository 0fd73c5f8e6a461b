import pytest

from intake.intake_samples import ENTROPY, cells, handout, notebook, saved, summary, under


def owners(submissions):
    return " ".join(each.receipt.student.id + "?" * bool(each.problem) for each in submissions)


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("morning/ann/hw evening/bo/hw", "ann bo"),
        ("morning/ann_hw1 morning/al_hw1 evening/bo", "al_hw1 ann_hw1 bo"),
        ("red/ann/hw red/al/hw blue/bo/hw", "al ann bo"),
        ("red/1041 red/1042 blue/1043 blue/1044", "1041 1042 1043 1044"),
        ("spring/ann/hw spring/bo/hw", "ann bo"),
        ("section_a/lee/hw section_b/lee/hw", "lee (section_a) lee (section_b)"),
        ("ann/hw1/a bo/week 1/a", "ann bo"),
        ("ann/stuff/a bo/stuff/a", "ann bo"),
        ("ann/old/a ann/final/a bo/v1/a bo/v2/a", "ann bo"),
        ("ann/stuff/a bo/hw", "ann bo"),
        ("red/ann/hw blue/bo/hw", "blue? red?"),
        ("red/ann/hw red/al/hw bo/hw", "bo red?"),
    ],
)
def test_students_inside_sections(from_folder, paths, expected):
    names = paths.replace("week 1", "week_1").split()
    assert owners(from_folder({f"{name}.ipynb": notebook() for name in names})) == expected


@pytest.mark.parametrize("known", [("Ann", "Bo"), ("red", "blue")])
def test_a_roster_settles_it(from_folder, known):
    files = {"red/ann/hw.ipynb": notebook(), "blue/bo/hw.ipynb": notebook()}
    assert set(owners(from_folder(files, known=known)).split()) == {each.lower() for each in known}


def test_an_instructors_own_folders_are_not_students(from_folder):
    own = {
        "treebook.toml": "",
        "lessons/orbits/lesson.md": "",
        "lessons/orbits/answers.py": "def entropy(probabilities):\n    return 1",
        "handed-out/orbits/1.json": '{"cells": []}',
        "build/solutions/orbits.ipynb": notebook(),
        "alone/01_entropy.ipynb": saved([("code", "# treebook: " + "A" * 300_000), *cells(answered=0)]),
        "graded/.lock": "",
        "graded/results/index.json": "",
    }
    files = own | under("handout", handout()) | under("week3", handout()) | {"spring/ann/a.ipynb": notebook()}
    assert summary(from_folder(files, known=["ann"])) == [("ann", ENTROPY, "spring/ann/a.ipynb")]


BELONGINGS = {"make_plots.py": "print(1)", "run.sh": "ls", "syllabus.pdf": "%PDF-1.7", "figures/a.png": ""}


@pytest.mark.parametrize(
    ("work", "known", "expected"),
    [
        ("submissions/ann.ipynb", [], "ann"),
        ("ann_41_880_hw.ipynb", [], "41"),
        ("ann.ipynb", [], "ann figures? syllabus?"),
        ("submissions/ann.ipynb", ["make_plots"], "ann figures? make_plots? syllabus?"),
    ],
)
def test_nor_are_their_own_files(from_folder, notes, work, known, expected):
    assert owners(from_folder(BELONGINGS | {"treebook.toml": "", work: notebook()}, known=known)) == expected
    assert "run.sh" in notes[0]


def test_a_script_is_a_students_if_anything_says_so(tmp_path, monkeypatch, from_folder, collect_paths):
    tries = {"bo.py": "def entropy(a, b): ...\n" + "print(1)\n" * 9, "cy_01_entropy.py": "print(1)"}
    files = tries | {"ann.ipynb": notebook(), "tools.py": "print(1)"}
    assert owners(from_folder(files)) == "ann bo? cy_01_entropy? tools?"
    monkeypatch.chdir(tmp_path / "class")
    assert owners(from_folder(files)) == "ann bo? cy_01_entropy?"
    assert owners(collect_paths(tmp_path / "class/tools.py")) == "tools?"


def test_an_untouched_standalone_notebook_in_the_current_folder_is_a_students(
    tmp_path, monkeypatch, from_folder
):
    blank = saved([("code", "# treebook: " + "A" * 300_000), *cells(answered=0)])
    (tmp_path / "class").mkdir()
    monkeypatch.chdir(tmp_path / "class")
    assert owners(from_folder({"ann/hw.ipynb": notebook(), "bo/hw.ipynb": blank})) == "ann bo"
