import json

import pytest

from intake.intake_samples import ENTROPY, handout, notebook, summary, under, write


def owners(submissions):
    return " ".join(each.receipt.student.id + "?" * bool(each.problem) for each in submissions)


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("week1/ann/hw late/bo/hw", "ann bo"),
        ("red/ann_hw1 red/al_hw1 blue/bo blue/cy", "al_hw1 ann_hw1 bo cy"),
        ("red/ann/hw red/al/hw blue/bo/hw", "al ann bo"),
        ("red/1041 red/1042 blue/1043 blue/1044", "1041 1042 1043 1044"),
        ("spring/ann/hw spring/bo/hw", "ann bo"),
        ("red/lee/hw red/al/hw red/di/hw blue/bo/hw blue/lee/hw", "al bo di lee (blue) lee (red)"),
        ("ann/hw1/a bo/week 1/a", "ann bo"),
        ("ann/stuff/a bo/stuff/a", "ann bo"),
        ("ann/old/a ann/final/a bo/v1/a bo/v2/a", "ann bo"),
        ("ann/stuff/a bo/hw", "ann bo"),
        ("ann/Untitled ann/Untitled1 ann/Untitled2 ann/mine bo/hw", "ann bo"),
        ("ann/01_entropy ann/old/a ann/spare/a bo/hw", "ann bo"),
        ("red/ann red/al red/cy red/di bo", "bo red?"),
        ("late/ann/hw bo/hw", "ann bo"),
        ("red/ann/hw blue/bo/hw", "blue? red?"),
        ("red/ann/hw red/al/hw bo/hw", "bo red?"),
    ],
)
def test_students_inside_sections(from_folder, paths, expected):
    names = paths.replace("week 1", "week_1").split()
    assert owners(from_folder({f"{name}.ipynb": notebook() for name in names})) == expected


def test_the_same_class_in_two_folders(from_folder):
    files = {f"{day}/{name}x/hw.ipynb": notebook() for day in ("monday", "friday") for name in "abcdefgh"}
    assert {each.receipt.student.aliases for each in from_folder(files)} == {
        (f"{name}x",) for name in "abcdefgh"
    }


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
        "graded/.lock": "",
        "graded/results/index.json": "",
    }
    files = own | under("handout", handout()) | under("week3", handout()) | {"spring/ann/a.ipynb": notebook()}
    assert summary(from_folder(files, known=["ann"])) == [("ann", ENTROPY, "spring/ann/a.ipynb")]


@pytest.mark.parametrize(
    "strays",
    [
        {"make_plots.py": "print(1)"},
        {"__init__.py": ""},
        {"unfinished.py": "def rename(:"},
        {"unzip_all.sh": "#!/bin/sh\nunzip a.zip"},
        {"curve.R": "hist(marks)"},
        {"fetch": "#!/usr/bin/env python\ndef main():\n    pass"},
        {"tools/rename.py": "import os", "tools/README.md": ""},
    ],
    ids=min,
)
@pytest.mark.parametrize("known", [(), ["ann"]])
def test_a_stray_script_is_named_and_gets_no_row(handed_in, notes, strays, known):
    assert owners(handed_in(strays | {"ann.ipynb": notebook()}, known=known)) == "ann"
    assert len(notes) == 1 and min(strays).partition("/")[0] in notes[0]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("bo.py", "print(1)", "bo?"),
        ("hw_bo_final.py", "print(1)", "hw_bo_final?"),
        ("cy.py", "def entropy(probabilities):\n    return 1", "cy"),
        ("cy_01_entropy.py", "print(1)", "cy_01_entropy?"),
        ("cy.py", "def entropy(y):\n    return 1\n" + "print(1)\n" * 9, "cy?"),
        ("cy.json", '{"cells": []}', "cy?"),
        ("cy.pdf", "%PDF-1.7", "cy?"),
        ("cy.ipynb", "print(1)", "cy?"),
        ("cy_43_880_tools.py", "print(1)", "43?"),
    ],
)
def test_what_may_be_a_students_gets_a_row(from_folder, notes, name, content, expected):
    submissions = from_folder({name: content, "zoe.ipynb": notebook()}, known=["bo", "zoe"])
    assert (owners(submissions), notes) == (f"{expected} zoe", [])


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("ann", "ann"),
        ("ann/01_entropy.ipynb", "ann"),
        ("ann/bo_v2.ipynb", "bo_v2"),
        ("zed/01_entropy.ipynb", "01_entropy"),
    ],
)
def test_a_path_given_by_itself_is_the_students_whose_name_it_has(tmp_path, collect_paths, given, expected):
    write(tmp_path, {given if "." in given else f"{given}/mine.ipynb": notebook()})
    assert owners(collect_paths(tmp_path / given, earlier=["ann", "bo", "01_entropy"])) == expected


def test_a_lessons_name_is_no_part_of_a_students(from_folder):
    [submission] = from_folder({"01_entropy-ann.ipynb": notebook()})
    assert submission.receipt.student.aliases == ("ann",)


@pytest.mark.parametrize(("second", "expected"), [("bo", "cy red?"), ("ann", "cy red")])
def test_a_folder_with_two_students_ids_goes_to_a_person(from_folder, second, expected):
    def typed(id):
        whole = json.loads(notebook())
        whole["cells"].append({"cell_type": "code", "source": f'student_id = "{id}"'})
        return json.dumps(whole)

    files = {"red/ann.ipynb": typed("ann"), "red/bo.ipynb": typed(second), "cy/hw.ipynb": typed("cy")}
    assert owners(from_folder(files)) == expected
