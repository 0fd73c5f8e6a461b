"""Files that a release wrote, kept in tests/stored/ and never edited, still open whole."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from classroom import command, rows, short_of_full_marks, treebook
from course_cases import key

STORED = Path(__file__).parents[1] / "stored" / "format-1"
FORMAT_2, FORMAT_3 = STORED.with_name("format-2"), STORED.with_name("format-3")


def test_a_completed_notebook_gets_the_same_verdict(grade_notebook):
    result = grade_notebook(json.loads((STORED / "completed.ipynb").read_bytes()))
    assert short_of_full_marks(result) == {"entropy"} and not result.problems
    assert "A made-up answer" in result.manual[0].text


@pytest.mark.parametrize("stored", [STORED, FORMAT_2, FORMAT_3], ids=lambda path: path.name)
def test_handed_out_exercises_keep_their_names_and_entries(stored):
    for stem, exercises in json.loads((stored / "exercises.json").read_bytes()).items():
        assert {name: list(key(stem).lesson.exercises[name].entries) for name in exercises} == exercises


def test_results_and_marks_give_the_same_reports(tmp_path):
    shutil.copytree(STORED / "results", tmp_path / "results")
    (tmp_path / "marking").mkdir()
    with closing(sqlite3.connect(tmp_path / "marking" / "gradebook.db")) as database:
        database.executescript((STORED / "gradebook.sql").read_text(encoding="utf-8"))
    command("term", ".", "--out", tmp_path / "term", cwd=tmp_path)
    (row,) = rows(tmp_path / "grades.csv")
    assert (row["score"], row["written_score"], row["final_score"]) == ("14", "1.5", "15.5")
    page = (tmp_path / "feedback/made-up/01_entropy.html").read_text(encoding="utf-8")
    assert "This is in nats" in page and "Add an example." in page


@pytest.mark.parametrize(
    ("folder", "scores", "said"),
    [
        (FORMAT_2, ("17", "1.5", "18.5"), ("logarithm", "Add an example.", "Says that the shares matter.")),
        (FORMAT_3, ("17", "1", "18"), ("Add an example.", "depends on the shares")),
    ],
    ids=["format-2", "format-3"],
)
def test_a_stored_folder_gives_the_same_reports_and_regrades_with_its_marks(tmp_path, folder, scores, said):
    week = shutil.copytree(folder, tmp_path / "course") / "week1"
    command("term", "week1", cwd=week.parent)
    stored = rows(week / "grades.csv")
    treebook("grade", "made-up.ipynb", "--out", "week1", "--change-course", cwd=week.parent)
    for (row,) in (stored, rows(week / "grades.csv")):
        assert (row["score"], row["written_score"], row["final_score"]) == scores
    page = (week / "feedback/made-up/01_entropy.html").read_text(encoding="utf-8")
    assert all(words in page for words in said)


def test_a_sync_tools_copy_of_a_format_2_index_loses_nobody(tmp_path):
    week = shutil.copytree(FORMAT_2, tmp_path / "course") / "week1"
    index = week / "results" / "index.json"
    index.with_name("index (conflicted copy).json").write_text(index.read_text().replace("made-up", "other"))
    for _ in range(2):
        command("term", "week1", cwd=week.parent)
        assert {row["student"]: row["score"] for row in rows(week / "grades.csv")} == {
            "made-up": "17",
            "other": "16",
        }


def test_results_of_a_newer_release_are_refused_and_not_overwritten(tmp_path):
    (tmp_path / "results").mkdir()
    (tmp_path / "results/index.json").write_text('{"format": 99, "data": {}}')
    assert "newer" in command("grade", "--out", tmp_path, ok=False, cwd=tmp_path)
    assert json.loads((tmp_path / "results/index.json").read_bytes())["format"] == 99
