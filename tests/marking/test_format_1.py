"""Marks that were entered in formgrader."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from marking_samples import WRITTEN, feedback, marking, published, stored

STORED = Path(__file__).parents[1] / "stored" / "format-1"


@pytest.fixture
def out(tmp_path):
    shutil.copytree(STORED / "results", tmp_path / "results")
    (tmp_path / "marking").mkdir()
    with closing(sqlite3.connect(tmp_path / "marking/gradebook.db")) as database:
        database.executescript((STORED / "gradebook.sql").read_text(encoding="utf-8"))
    return tmp_path


def enter(out, name, table, values):
    """As formgrader and format 1 left the row of one exercise."""
    key, ours = {"grade": ("id", "grade_id"), "comment": ("id", "comment_id")}.get(
        table, ("grade_id", "grade_id")
    )
    with closing(sqlite3.connect(out / "marking/gradebook.db")) as database, database:
        chosen = f"SELECT {ours} FROM treebook_answer WHERE name = '{name}'"
        database.execute(f"UPDATE {table} SET {values} WHERE {key} = ({chosen})")


def test_overrides_extra_credit_and_comments_arrive_and_the_gradebook_is_untouched(out):
    enter(out, "entropy", "grade", "manual_score = 3, extra_credit = 0.25")
    enter(out, "loaded_die", "grade", "extra_credit = 0.5")
    enter(out, "information_content", "grade", "manual_score = 3")
    enter(out, "label_entropy", "comment", "manual_comment = 'Très bien.'")
    before = (out / "marking/gradebook.db").read_bytes()
    row = published(out)["made-up"]
    assert (row["score"], row["written_score"], row["final_score"]) == ("18.75", "1.5", "20.25")
    assert (out / "marking/gradebook.db").read_bytes() == before
    shutil.rmtree(out / "marking")
    assert published(out)["made-up"] == row
    assert "Très bien." in feedback(out, "made-up")


def test_a_mark_that_awaited_confirmation_still_does_until_it_is_confirmed(out):
    enter(out, WRITTEN, "treebook_answer", "changed = 1")
    enter(out, WRITTEN, "grade", "needs_manual_grade = 1")
    row = published(out)["made-up"]
    assert (row["written_score"], row["final_score"]) == ("1.5", "")
    (old,) = stored(out)
    confirmed = old | {"id": "new", "by": "ana", "replaces": [old["id"]], "unconfirmed": False}
    (out / "sent.jsonl").write_text(json.dumps(confirmed))
    marking(out, "--merge", out / "sent.jsonl")
    assert published(out)["made-up"]["final_score"] == "15.5"


def test_a_mark_for_a_question_that_was_switched_off_keeps_its_share(out):
    enter(out, WRITTEN, "treebook_answer", "out_of = 0, share = 0.25")
    enter(out, WRITTEN, "grade", "manual_score = 0")
    assert published(out)["made-up"]["written_score"] == "0.5"


def test_marks_that_cannot_be_read_are_refused_and_not_dropped(out):
    enter(out, WRITTEN, "treebook_answer", "format = 99")
    assert re.search(r"gradebook\.db.*newer", marking(out, ok=False))
    (out / "marking/gradebook.db").write_text("This is not a database. " * 9)
    assert re.search(r"gradebook\.db.*database", marking(out, ok=False))
