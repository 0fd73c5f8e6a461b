"""An output folder is one assignment, and it accumulates."""

import errno
import json
import os
import re
import shutil
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from jinja2 import Template

from classroom import rows, treebook
from course_cases import COURSE
from folders import (
    CANVAS,
    ONE,
    THREE,
    canvas_download,
    column,
    contents,
    download,
    judged,  # noqa: F401
    notebook,
    plain_class,
    put,
    run,
)
from marking_samples import mark, save
from treebook_grader import files
from treebook_grader.results import CheckResult
from treebook_grader.store.folder import Store

STORED = Path(__file__).parents[1] / "stored" / "format-1"


@pytest.fixture
def canvas():
    put("treebook.toml", "written = false")
    put("export.csv", CANVAS)
    canvas_download(ann=0.5, bo=1, late=["ann"])
    run("grade submissions.zip --roster export.csv")


def uploaded():
    return {row["ID"]: row["HW (55)"] for row in rows(Path("graded/upload/upload-canvas.csv")) if row["ID"]}


@pytest.mark.parametrize("students", [{"ann": 1, "bo": 1}, {"ann": 1}])
def test_next_weeks_download_is_refused_and_changes_nothing(canvas, students):
    before = contents("graded")
    canvas_download(THREE, **students)
    assert f"--out {THREE}" in run("grade submissions.zip", ok=False)
    assert contents("graded") == before


def test_a_stray_notebook_of_next_weeks_lesson_does_not_let_that_week_in():
    plain_class("class", ann=1, bo=1)
    plain_class("class", THREE, cy=1)
    run("grade class")
    assert column("lesson") == {"ann": ONE, "bo": ONE, "cy": THREE}
    plain_class("late", THREE, cy=0)
    run("grade late")
    plain_class("class", THREE, ann=1, bo=1)
    assert f"--out {THREE}" in run("grade class", ok=False)


def test_the_way_out_of_the_refusal_makes_one_assignment_of_two_lessons(canvas):
    canvas_download(THREE, path="second.zip", ann=1, bo=1)
    options = run("grade second.zip", ok=False).rpartition("add ")[2].strip(".\n")
    run(f"grade second.zip {options}")
    run("grade submissions.zip")
    assert [row["lesson"] for row in rows(Path("graded/grades.csv"))] == [ONE, THREE] * 3


def test_the_sample_makes_way_for_a_real_class_but_not_the_reverse(monkeypatch):
    monkeypatch.setattr("treebook_grader.building.sample.STUDENTS_WITH_SLIPS", 0)
    monkeypatch.setattr("treebook_grader.building.sample._sample_lessons", lambda course: [THREE])
    run("grade --sample")
    plain_class("class", ann=1)
    run("grade class")
    assert list(column("score")) == ["ann"] == [path.name for path in Path("graded/feedback").iterdir()]
    assert "made up" not in Path("graded/report.html").read_text()
    assert "--out sample" in run("grade --sample", ok=False)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("quillann_41_990041_hw-1.ipynb", ""),
        ("41.ipynb", ""),
        ("Ann.ipynb", ""),
        ("ann_resubmitted_v2.ipynb", ""),
        ("mail/ann/01_entropy.ipynb", ""),
        ("whatever.ipynb", "--student ann"),
    ],
)
def test_a_resubmitted_file_updates_that_student_alone(canvas, name, options):
    put(name)
    assert re.search(f"41 {ONE}: 9 -> 18 .*submission", run(f"grade {name} {options}"))
    assert column("status") == {"41": "graded", "42": "graded", "43": "missing"}
    assert (uploaded()["41"], uploaded()["42"]) == ("18.00", "18.00")
    assert Path(f"graded/feedback/42/{ONE}.html").exists()
    # The first download once more does not bring the old work back.
    assert re.search(r"\b41\b.*`treebook history`", run("grade submissions.zip"))
    assert uploaded()["41"] == "18.00"


def test_a_file_that_names_nobody_replaces_nobody_until_the_instructor_says_whose_it_is(canvas):
    put("ann-marie.ipynb")
    assert "--student" in run("grade ann-marie.ipynb")
    assert column("score") == {"41": "9", "42": "18", "43": "", "ann-marie": "18"}
    run("grade ann-marie.ipynb --student ann")
    assert column("score") == {"41": "18", "42": "18", "43": ""}
    assert column("late")["41"] == "yes"
    put("ann-marie.ipynb", notebook(0))
    run("grade ann-marie.ipynb --student bo")
    assert column("score") == {"41": "18", "42": "0", "43": ""}


def test_a_file_or_folder_within_the_class_is_its_students():
    plain_class("class", ann=0, bo=0)
    run("grade class")
    plain_class("class", ann=1, bo=0.5)
    run("grade class/ann/work.ipynb")
    run("grade class/bo")
    assert column("score") == {"ann": "18", "bo": "9"}
    shutil.rmtree("class/ann")
    assert re.search(r"\bann\b", run("grade class"))
    assert column("score") == {"ann": "18", "bo": "9"}


def test_a_readable_copy_replaces_a_broken_file():
    put("class/ann.ipynb", "{")
    put("class/bo.ipynb")
    run("grade class")
    run(f"grade {put('ann.ipynb')}")
    run("grade class")
    assert column("status") == {"ann": "graded", "bo": "graded"}


def test_a_second_download_adds_under_any_path(canvas):
    Path("later").mkdir()
    canvas_download(path="later/submissions.zip", cy=1)
    run("grade later/submissions.zip")
    assert column("score") == {"41": "9", "42": "18", "43": "18"}
    canvas_download(ann=1)
    run("grade submissions.zip")
    assert column("score") == {"41": "18", "42": "18", "43": "18"}


def test_moved_folders_are_still_known(monkeypatch, judged):  # noqa: F811
    plain_class("class", ann=1, bo=0.5, cy=0)
    run("grade class")
    monkeypatch.chdir(Path.cwd().rename(Path.cwd().with_name("moved")))
    run(f"grade {put('cy.ipynb')}")
    Path("class").rename("week1")
    run("grade week1")
    assert column("score") == {"ann": "18", "bo": "9", "cy": "18"} and len(judged) == 3


def test_a_new_seed_regrades_everyone_though_the_download_is_gone(canvas):
    Path("submissions.zip").unlink()
    put("treebook.toml", "written = false\nseed = 1")
    assert re.search(f"42 {ONE}: 18 -> 9 .*settings", run(f"grade {put('cy.ipynb')}"))
    assert sorted(uploaded().values()) == ["4.50", "9.00", "9.00"]
    put("treebook.toml", "written = false")
    run("grade")
    assert uploaded()["42"] == "18.00"


def test_trusting_one_file_never_runs_the_others_unconfined(canvas, judged):  # noqa: F811
    judged.clear()
    run(f"grade {put('cy.ipynb', notebook(0))} --unconfined")
    put("treebook.toml", "seed = 1")
    assert re.search(r"\b41\b.*\b42\b", run("grade cy.ipynb --unconfined", ok=False))
    assert judged == ["none"]


def test_with_a_roster_the_wrong_lesson_is_one_students_trouble():
    put("roster.csv", "id\nann\nbo\ncy\ndi")
    plain_class("class", ann=1, bo=1, di=1)
    plain_class("class", THREE, cy=1)
    put("class/di/old.ipynb", notebook(1, THREE))
    run("grade class --roster roster.csv")
    assert set(column("lesson").values()) == {ONE}
    assert column("status") == {"ann": "graded", "bo": "graded", "cy": "needs_review", "di": "graded"}
    assert THREE in column("notes")["cy"] and "old.ipynb" in column("notes")["di"]
    run(f"grade {put('cy.ipynb')}")
    assert column("score")["cy"] == "18"


def test_settings_for_a_later_week_do_not_spoil_a_regrade():
    plain_class("class", ann=1)
    run("grade class")
    put("treebook.toml", f'lessons = ["{THREE}"]')
    run("grade class")
    assert column("score") == {"ann": "18"}
    run("grade class --out other")
    assert column("status", "other") == {"ann": "needs_review"}


def test_edits_to_grades_csv_are_kept_and_pointed_out(canvas):
    table = Path("graded/grades.csv")
    edited = table.read_bytes().replace(b",9,", b",11,")
    table.write_bytes(edited)
    assert "edited/grades-1.csv" in run("grade submissions.zip")
    assert Path("graded/edited/grades-1.csv").read_bytes() == edited != table.read_bytes()
    assert "edited" not in run("grade submissions.zip")


def test_a_full_disk_at_any_write_loses_nothing(canvas, monkeypatch):
    put("ann.ipynb")
    real, room = Path.replace, [0]

    def replace(draft, path):
        room[0] -= 1
        if room[0] < 0:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(draft, path)

    monkeypatch.setattr(Path, "replace", replace)
    for writes in range(4):
        room[0] = writes
        assert "disk" in run("grade ann.ipynb", ok=False)
        assert column("score")["42"] == "18"
    room[0] = 1000
    printed = run("grade ann.ipynb")
    assert "9 -> 18" in printed and "edited" not in printed


def test_a_second_run_waits_for_the_first(tmp_path):
    events = []

    def second():
        with files.locked(tmp_path):
            events.append("second")

    with files.locked(tmp_path):
        (thread := threading.Thread(target=second)).start()
        thread.join(0.1)
        events.append("first")
    thread.join()
    assert events == ["first", "second"]


def test_a_damaged_record_is_not_taken_for_an_empty_folder(canvas):
    put(*Path("graded/results/record").iterdir(), "")
    assert "results/record/000001-" in run(f"grade {put('ann.ipynb')}", ok=False)


def test_an_authors_edits_regrade_and_a_stock_install_is_refused(judged, monkeypatch):  # noqa: F811
    own = shutil.copytree(COURSE.folders[ONE], f"lessons/{ONE}")
    download({"ann.ipynb": notebook(), "bo.ipynb": notebook()})
    for edit in ("# One.\n", "# Two.\n"):
        with Path(own, "answers.py").open("a") as file:
            file.write(edit)
        run("grade submissions.zip")
    assert len(judged) == 2
    monkeypatch.chdir(shutil.copytree("graded", "../assistant/graded").rpartition("/")[0])
    before = contents("graded")
    assert "--change-course" in run("grade", ok=False)
    assert contents("graded") == before
    run("term graded")
    run("grade --change-course")


def test_a_folder_of_format_1_accumulates_and_never_mixes_two_gradings():
    shutil.copytree(STORED / "results", "graded/results")
    assert "copy" in run(f"grade {put('ann.ipynb')}")
    assert column("score") == {"ann": "18", "made-up": "14"}
    put("treebook.toml", "seed = 1")
    run("grade")
    assert column("status")["made-up"] == "needs_review"
    put("treebook.toml", "")
    run("grade")
    assert column("score")["made-up"] == "14"
    assert "14 -> 18" in run(f"grade {put('made-up.ipynb')}")


def test_a_forks_folder_of_format_1_opens_but_is_not_rescored():
    results = Path(shutil.copytree(STORED / "results", "graded/results"))
    for path in results.iterdir():
        put(path, json.dumps(json.loads(path.read_bytes())).replace(ONE, "10_neighbours"))
    assert "10_neighbours" in run("grade", ok=False)
    run("term graded")
    assert column("score") == {"made-up": "14"}


def test_a_download_and_a_resubmission_named_together_stay_one_student(canvas):
    run(f"grade {put('ann.ipynb')}")
    run("grade ann.ipynb submissions.zip")
    assert column("score") == {"41": "18", "42": "18", "43": ""}


def test_scores_that_moved_are_what_partners_get_with_an_override():
    teams = f'written = false\n[partners]\n{ONE} = [["ann", "bo"]]'
    put("treebook.toml", f"seed = 1\n{teams}")
    plain_class("class", ann=1)
    run("grade class")
    store = Store(Path("graded"))
    seen = store.result_of(*store.load().gradings.values())
    save(Path("graded"), mark(seen, "entropy", "ann", points=3))
    assert re.search(rf"bo {ONE}: 9 -> 10 .*hand.*\bentropy", run("grade"))
    put("treebook.toml", teams)
    assert re.search(f"bo {ONE}: 10 -> 18 .*settings", run("grade"))
    assert column("final_score") == {"ann": "18", "bo": "18"}


def test_work_that_is_given_to_its_student_is_not_said_to_be_removed(canvas):
    run(f"grade {put('mystery.ipynb', notebook(0.25))}")
    printed = run("grade mystery.ipynb --student ann")
    assert re.search(r"\bmystery .* 41\b", printed) and "withdraw" not in printed


def test_the_tables_of_format_1_are_kept_and_not_called_edited():
    shutil.copytree(STORED / "results", "graded/results")
    put("graded/grades.csv", "student,score\nmade-up,14\n")
    printed = run("grade")
    assert "edited" not in printed and "results/replaced/grades-1.csv" in printed
    assert Path("graded/results/replaced/grades-1.csv").read_text() == "student,score\nmade-up,14\n"
    assert "replaced" not in run("grade")


def test_a_resubmission_writes_no_other_students_page():
    def files_of_pages():
        return {page.parent.name: page.stat().st_ino for page in Path("graded/feedback").glob("*/*.html")}

    plain_class("class", ann=1, bo=0.5)
    run("grade class")
    before = files_of_pages()
    plain_class("again", bo=1)
    run("grade again")
    assert {student for student, file in files_of_pages().items() if file != before[student]} == {"bo"}


@pytest.fixture
def rendered(monkeypatch):
    """Lists the template of each page that is rendered from now on."""
    names, render = [], Template.render
    monkeypatch.setattr(
        Template, "render", lambda page, values: names.append(page.name) or render(page, values)
    )
    return names


def test_a_rerun_renders_only_what_changed_or_was_lost(canvas, rendered):
    before = contents("graded")
    run("grade")
    assert not rendered and contents("graded") == before
    Path(f"graded/feedback/41/{ONE}.html").write_text("Overwritten.")
    for name in ("grades.csv", "upload/feedback-canvas.zip"):
        Path("graded", name).unlink()
    run("grade")
    assert rendered == ["feedback.html"]
    assert all(path.read_bytes() == old for path, old in before.items() if "results" not in path.parts)
    run(f"grade {put('ann.ipynb')}")
    assert rendered[1:] == ["feedback.html", "similar.html", "report.html"]


def test_feedback_that_is_rendered_during_grading_is_what_a_later_run_would_write(rendered):
    put("treebook.toml", f'[partners]\n{ONE} = [["s1", "partner"]]')
    plain_class("class", **{f"s{number}": number / 16 for number in range(12)})
    run("grade class")
    drafted = contents("graded/feedback")
    assert rendered.count("feedback.html") == len(drafted) == 13
    shutil.rmtree("graded/feedback")
    run("grade")
    assert contents("graded/feedback") == drafted


@pytest.mark.parametrize("attachments", [{}, {"a.png": "data:image/png;base64,AAAA"}])
def test_a_page_follows_all_of_its_result_under_the_same_fingerprint(attachments, rendered):
    run(f"grade {put('ann.ipynb')}")
    [grading] = (store := Store(Path("graded"))).load().gradings.values()
    result, page = store.result_of(grading), Path(f"graded/feedback/ann/{ONE}.html")
    for label in ("first label", "another label"):
        first = replace(result.exercises[0], checks=(CheckResult(label, True, False),))
        written = replace(result.exercises[-1], attachments=attachments)
        with store.opened():
            store.remember(grading.fingerprint, replace(result, exercises=(first, written)))
        run("grade")
        assert label in page.read_text("utf-8") and all(
            url in page.read_text("utf-8") for url in attachments.values()
        )
    rendered.clear()
    run("grade")
    assert not rendered


def test_a_rerun_with_nothing_to_do_loads_no_lesson_and_no_template(tmp_path):
    run(f"grade {put('ann.ipynb')}")
    imports = treebook("grade", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr.split()
    assert "pydantic" in imports and not {"numpy", "pandas", "jinja2", "markdown_it", "IPython"} & set(
        imports
    )
