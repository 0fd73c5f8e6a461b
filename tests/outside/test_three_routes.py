"""The sample class, accidents and all, through treebook grade, real nbgrader and real Otter."""

import html
import json
import re

import pytest

from classroom import command, hand_in, rows, with_cells
from course_cases import completed
from course_settings import course_with
from nbgrader_route import through_nbgrader
from otter_route import through_otter
from secrets_of_the_course import leaks
from treebook_grader.building.sample import write_sample_class

STEM = "01_entropy"
NO_ANSWERS_OF_THEIR_OWN = "made-up-not-started"


@pytest.fixture(scope="module")
def submissions(tmp_path_factory):
    folder = write_sample_class(
        tmp_path_factory.mktemp("routes") / "class", course_with(f'lessons = ["{STEM}"]')
    )
    crashing = completed(STEM, {"entropy": "def entropy(p):\n    import os\n    os._exit(1)"})
    hand_in(folder / "made-up-crash" / f"{STEM}.ipynb", with_cells(crashing, "hoard = bytearray(10**11)"))
    pasted = completed(STEM)
    pasted.cells += pasted.cells[5:15]
    hand_in(folder / "made-up-pasted" / f"{STEM} (1).ipynb", pasted)
    return folder


@pytest.fixture(scope="module")
def direct(submissions):
    out = submissions.parent / "out"
    command("grade", submissions, "--out", out, "--workers=1")
    return out


def scores_and_advice(out):
    table = rows(out / "exercises.csv")
    scores = {(row["student"], row["exercise"]): float(row["score"]) for row in table}
    assert len(set(scores.values())) > 4 and "made-up-cut-off-file" not in {student for student, _ in scores}
    # Each route marks up code in its own way, so advice is known by its longest run of plain words.
    advice = [
        (row["student"], max(re.findall(r"[\w ]+", row["message"]), key=len).strip())
        for row in table
        if row["mistake"] == "nats"
    ]
    assert advice
    return scores, advice


def assert_nothing_leaks(pages):
    """A page quotes its student's own answers, so answers are looked for on the page of one who gave none."""
    assert not leaks(pages.values(), kinds=("worked prose", "hidden test"))
    assert not leaks([pages[NO_ANSWERS_OF_THEIR_OWN]])


def test_our_own_pages_hold_no_secret(direct):
    assert_nothing_leaks({page.parent.name: page for page in direct.glob("feedback/*/*.html")})


def test_nbgrader_gives_the_same_scores_and_advice(submissions, direct, tmp_path):
    scores, advice = scores_and_advice(direct)
    outcome = through_nbgrader(tmp_path, submissions, STEM)
    assert outcome.scores == scores
    assert all(words in html.unescape(outcome.feedback[each].read_text()) for each, words in advice)
    exported = {student: row["score"] for student, row in outcome.export.items()}
    assert (
        exported["made-up-cut-off-file"]
        == exported["made-up-all-right"]
        == ""
        != exported["made-up-half-done"]
    )
    assert_nothing_leaks(outcome.feedback)
    # Every student fetched the same files, so one student's and the release itself stand for all.
    files = [path for path in outcome.received if {"release", NO_ANSWERS_OF_THEIR_OWN} & set(path.parts)]
    assert not leaks(files)


def test_otter_gives_the_same_scores_and_advice(submissions, direct, tmp_path):
    scores, advice = scores_and_advice(direct)
    outcome = through_otter(tmp_path, submissions, STEM, really={"made-up-crash", "made-up-cut-off-file"})
    assert outcome.scores == scores
    assert all(
        any(words in test["output"] for test in json.loads(outcome.results[each].read_bytes())["tests"])
        for each, words in advice
    )
    assert_nothing_leaks(outcome.results)
