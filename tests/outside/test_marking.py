"""Hand marks after a plain `treebook grade`: entering them in formgrader, and what becomes of them."""

import csv
import json
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect, sync_playwright

from course_cases import completed, key
from nbgrader_route import enter_mark
from treebook_grader.batch.store import Store
from treebook_grader.cli import main
from treebook_grader.errors import UserError
from treebook_grader.outside.marks import EARLIER, read_marks
from treebook_grader.outside.nbgrader_route.marking import nbgrader_id, refresh_marking
from treebook_grader.reports.publish import publish

STEM, WRITTEN = "01_entropy", "entropy_written"
MARKUP = "</pre><script>window.hit=1</script>\n\n<img src=x onerror=window.hit=1> ![a](b) **b** $x$"
ODD_ID = "Zoë <img src=x onerror=window.hit=1> [*]+%"
ROSTER = (
    "Student,ID,SIS User ID,SIS Login ID,Section,01_entropy (77)\n"
    "    Points Possible,,,,,20\n"
    '"Quill, Ada",1,s1,ada,A,\n'
)


def grade(folder):
    places = [str(folder / "class"), *(f"--{name}={folder / file}" for name, file in OPTIONS.items())]
    result = CliRunner().invoke(main, ["grade", *places, "--workers=1"])
    assert result.exit_code == 0, result.output


OPTIONS = {"out": "out", "roster": "roster.csv", "settings": "treebook.toml"}


def hand_in(folder, student, text):
    (folder / "class" / student).mkdir(parents=True, exist_ok=True)
    (folder / "class" / student / f"{STEM}.ipynb").write_text(text)


def refresh(folder):
    store = Store(folder / "out")
    return refresh_marking(store, store.load_index())


def mark(folder, student, *arguments, **more):
    enter_mark(folder / "out" / "marking", nbgrader_id(student), STEM, *arguments, **more)


def row(folder, student):
    with (folder / "out" / "grades.csv").open(encoding="utf-8") as file:
        return next(row for row in csv.DictReader(file) if row["student"] == student)


def uploaded(folder):
    return (folder / "out" / "upload" / "upload-canvas.csv").read_text().splitlines()[-1].rpartition(",")[2]


def page_of(folder, student):
    return (folder / "out" / "feedback" / student / f"{STEM}.html").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marking")
    hand_in(folder, "ada", json.dumps(completed(STEM, written=MARKUP)))
    hand_in(folder, ODD_ID, json.dumps(completed(STEM, written=MARKUP)))
    hand_in(folder, "cut", json.dumps(completed(STEM))[:9000])
    (folder / "roster.csv").write_text(ROSTER)
    (folder / "treebook.toml").write_text(f'lessons = ["{STEM}"]\n')
    grade(folder)
    refresh(folder)
    return folder


@pytest.fixture
def folder(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "a folder")


def republish(folder, written=None, **settings):
    """Stands in for a regrade, with another written answer from everyone or other settings."""
    with Store(folder / "out").opened() as store:
        index = store.load_index()
        index.settings.update(settings)
        for place, entry in enumerate(index.entries):
            result = store.result_of(entry)
            if written is not None and result.written:
                result = replace(result, written=replace(result.written, text=written))
                index.entries[place] = replace(entry, result=result)
        store.save_index(index)
        publish(store, index)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_mark_and_a_comment_typed_into_formgrader_arrive(folder):
    command = [sys.executable, "-m", "treebook_grader", "mark", "out", "--no-browser", "--port=0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as marking:
        try:
            address = re.search(r"http\S+", marking.stdout.readline())[0]
            with sync_playwright() as playwright:
                page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
                page.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda route: route.abort())
                page.set_default_timeout(120_000)
                page.goto(address)
                for _ in ("assignment", "notebook"):
                    page.locator("td.name").get_by_role("link", name=STEM).click()
                    page.wait_for_load_state("networkidle")
                links = page.locator("td.name a.name-shown")
                expect(links).to_have_count(3, timeout=120_000)
                pages = {link.text_content(): link.evaluate("link => link.href") for link in links.all()}
                for who in (next(name for name in pages if "Zoë" in name), "ada"):
                    page.goto(pages[who], wait_until="networkidle")
                    assert MARKUP in page.locator(".nbgrader_cell").first.inner_text()
                    assert page.evaluate("window.hit") is None
                    assert page.locator("img").count() == 0
                assert "Model answer" in page.inner_text("body")
                for box, text in ((WRITTEN, "1.5"), (f"{WRITTEN}-comment", "Which <b>shares</b>?")):
                    with page.expect_response(lambda response: response.request.method == "PUT"):
                        page.fill(f"input#{box}, textarea#{box}", text)
                        page.locator(f"input#{box}, textarea#{box}").blur()
        finally:
            marking.send_signal(signal.SIGINT)
        printed = marking.stdout.read()
    assert marking.returncode == 0
    assert "await a mark: 1" in printed
    assert (row(folder, "ada")["final_score"], uploaded(folder)) == ("19.5", "19.50")
    assert "Which &lt;b&gt;shares&lt;/b&gt;?" in page_of(folder, "ada")
    assert "Model answer" not in page_of(folder, "ada")


def test_marks_survive_an_absence_a_regrade_and_changed_points(folder):
    mark(folder, ODD_ID, WRITTEN, 1.5, comment="Close.")
    mark(folder, ODD_ID, "entropy", 0)
    mark(folder, ODD_ID, "information_content", extra=0.5)
    away = (folder / "class" / ODD_ID).rename(folder / "away")
    grade(folder)
    assert {path.name for path in (refresh(folder) / "autograded").iterdir()} == {"ada", "cut"}
    away.rename(folder / "class" / ODD_ID)
    with (folder / "treebook.toml").open("a") as file:
        file.write(f"seed = 5\n[points]\n{WRITTEN} = 4\n")
    grade(folder)
    score = 18 - key(STEM).lesson.exercises["entropy"].points + 0.5
    found = row(folder, ODD_ID)
    assert [float(found[name]) for name in ("score", "written_score", "final_score")] == [score, 3, score + 3]
    assert read_marks(refresh(folder))[ODD_ID, STEM].scores[WRITTEN] == 3
    republish(folder)
    assert row(folder, ODD_ID) == found


def test_a_mark_outlasts_switching_the_written_question_off(folder):
    mark(folder, "ada", WRITTEN, 1.5)
    for written in (False, True):
        with Store(folder / "out").opened() as store:
            index = store.load_index()
            index.settings["written"] = written
            store.save_index(index)
        marks = read_marks(refresh(folder))["ada", STEM]
    assert (marks.scores, marks.to_confirm) == ({WRITTEN: 1.5}, [])


def test_a_mark_for_a_changed_answer_is_held_until_it_is_confirmed(folder):
    mark(folder, "ada", WRITTEN, 2, comment="Good.")
    for _ in ("before formgrader is opened again", "after once", "after twice"):
        republish(folder, written="Something else.")
        found = row(folder, "ada")
        assert (found["written_score"], found["final_score"], uploaded(folder)) == ("2", "", "")
        assert "Changed after it was marked" in found["notes"]
        assert "Changed after it was marked" in (folder / "out" / "report.html").read_text(encoding="utf-8")
        assert "This is not final" in page_of(folder, "ada")
        assert f"</strong> {EARLIER}Good." in page_of(folder, "ada")
        sheet = refresh(folder) / "autograded" / "ada" / STEM / f"{STEM}.ipynb"
        assert "Changed since you marked it" in sheet.read_text()
    mark(folder, "ada", WRITTEN, 2)
    refresh(folder)
    republish(folder)
    assert uploaded(folder) == "20.00"


def test_unreadable_work_gets_a_score_only_once_every_part_has_a_mark(folder):
    *most, last = key(STEM).lesson.exercises
    for name in (*most, WRITTEN):
        mark(folder, "cut", name, 1)
    republish(folder)
    assert (row(folder, "cut")["status"], row(folder, "cut")["final_score"]) == ("needs_review", "")
    mark(folder, "cut", last, 1)
    republish(folder)
    assert (row(folder, "cut")["status"], row(folder, "cut")["final_score"]) == ("graded", str(len(most) + 2))


def test_marks_that_cannot_be_read_are_refused_and_not_dropped(folder):
    mark(folder, "ada", WRITTEN, 2)
    gradebook = folder / "out" / "marking" / "gradebook.db"
    with closing(sqlite3.connect(gradebook)) as database, database:
        database.execute("UPDATE treebook_answer SET format = 99")
    with pytest.raises(UserError, match="newer treebook"):
        republish(folder)
    gradebook.write_text("This is not a database. " * 9)
    with pytest.raises(UserError, match="Cannot read the marks"):
        refresh(folder)


def test_ids_that_differ_only_in_case_or_signs_stay_apart():
    ids = ["ada", "Ada", "ada ", "a/da", "a_da", "..", "", "李", "王"]
    names = [nbgrader_id(each) for each in ids]
    assert len({name.casefold() for name in names}) == len(ids)
    assert all(re.fullmatch(r"[a-z0-9_~-]+", name) for name in names)


def test_mark_says_when_nothing_was_graded(tmp_path):
    assert "holds no results" in CliRunner().invoke(main, ["mark", str(tmp_path)]).output
