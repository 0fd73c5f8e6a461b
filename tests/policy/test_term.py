"""Late work, partners, excuses and totals, through the commands."""

import errno
import os
import re
import shutil
import zipfile
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from classroom import rows
from folders import (
    CANVAS,
    ONE,
    THREE,
    canvas_download,
    column,
    download,
    judged,  # noqa: F401
    notebook,
    plain_class,
    put,
    run,
)
from marking_samples import marking

DUE = f"[due]\n{ONE} = 2030-03-04T23:59:00\n{THREE} = 2030-03-11T23:59:00\n"
LATE = "[late]\nper_day = 0.1\n"


def settings(*parts, top=""):
    put("treebook.toml", "\n".join([f'written = false\ntimezone = "UTC"\n{top}', *parts]))


def timed_class(folder, stem=ONE, **times):
    """As Blackboard names its files. A time is a day of March and an hour."""
    for student, (day, hour) in times.items():
        put(f"{folder}/HW_{student}_attempt_2030-03-{day:02}-{hour:02}-00-00_hw.ipynb", notebook(1, stem))


def said(printed, *facts):
    """Whether one line has all these facts."""
    return any(all(fact in line for fact in facts) for line in printed.splitlines())


def uploaded(out="graded"):
    found = rows(Path(out) / "upload/upload-canvas.csv")
    return {row["ID"]: row["HW (55)"] for row in found if row["ID"] and row["HW (55)"]}


def test_a_penalty_follows_the_settings_and_never_causes_grading(judged):  # noqa: F811
    timed_class("class", ann=(4, 23), bo=(5, 0), cy=(7, 12))
    settings(DUE)
    run("grade class")
    assert set(column("final_score").values()) == {"18"} and column("days_late")["cy"] == "3"
    for _ in range(2):
        settings(DUE, LATE)
        printed = run("grade class")
        assert column("final_score") == {"ann": "18", "bo": "16.2", "cy": "12.6"}
    assert "23:59 UTC" in printed and "->" not in printed
    assert column("penalty")["cy"] == "5.4" and column("score")["cy"] == "18"
    assert "3 days" in Path(f"graded/feedback/cy/{ONE}.html").read_text()
    settings(DUE, LATE, f"[extensions.cy]\n{ONE} = 2030-03-07\n[extensions.x.y]\n{ONE} = 2030-03-07")
    printed = run("grade")
    assert said(printed, "cy", "12.6 -> 18", "penalty") and said(printed, "x.y", ONE)
    assert column("late") == {"ann": "no", "bo": "yes", "cy": "no"} and len(judged) == 1


def test_the_time_zone_places_the_deadline():
    put(f"submitted/ann/hw/{ONE}.ipynb")
    put("submitted/ann/hw/timestamp.txt", "2030-03-05 03:00:00.000000 UTC")
    for zone, score in (("America/New_York", "18"), ("Europe/Berlin", "16.2")):
        put("treebook.toml", f'written = false\ntimezone = "{zone}"\n{DUE}{LATE}')
        assert zone in run("grade submitted")
        assert column("final_score") == {"ann": score}


def test_late_work_with_no_time_is_asked_about_and_a_file_of_times_settles_it():
    settings(DUE, LATE)
    canvas_download(ann=1, bo=1, late=["bo"])
    assert said(run(f"grade submissions.zip --roster {put('e.csv', CANVAS)}"), ONE, "42", "times")
    assert column("final_score")["42"] == "" and uploaded() == {"41": "18.00"}
    settings(DUE, LATE, 'times = "times.csv"')
    put("times.csv", f"student;lesson;submitted_at\nbo;{ONE};03/06/2030 09:00")
    assert said(run("grade", ok=False), " 2 ", "times.csv", "03/06/2030 09:00")
    put("times.csv", f"student;lesson;submitted_at\nbo;{ONE};2030-03-06 09:00")
    run("grade")
    assert uploaded() == {"41": "18.00", "42": "14.40"}


def test_slip_days_go_to_the_earlier_week_whichever_is_graded_first():
    settings(DUE, LATE, "slip_days = 2")
    timed_class("a", ann=(5, 12), bo=(4, 12), cy=(9, 12))
    timed_class("b", THREE, ann=(13, 12), bo=(13, 12), cy=(11, 12))
    assert said(run("grade b --out week2"), THREE, ONE, "ann", "bo")
    assert [who for who, score in column("final_score", "week2").items() if score] == ["cy"]
    assert said(run("grade a --out week1"), "week2", "treebook term")
    run("grade --out week2")
    alone = column("final_score", "week2")
    assert column("slip_days", "week2") == {"ann": "1", "bo": "2", "cy": ""}
    run("term week2 week1")
    assert column(THREE, "term", "term.csv") == alone
    assert column(ONE, "term", "term.csv") == {"ann": "18", "bo": "18", "cy": "12.6"}

    settings(DUE, LATE, "slip_days = 2", f"[extensions.ann]\n{ONE} = 2030-03-06")
    assert said(run("term week1 week2"), "1 ", "week2", "ann")
    assert column("final_score", "week2") == column(THREE, "term", "term.csv") != alone


def test_folders_that_disagree_or_lie_far_away_count_once_they_are_named():
    settings(DUE, LATE, "slip_days = 1")
    timed_class("a", ann=(5, 12))
    timed_class("trial", ann=(4, 12))
    timed_class("b", THREE, ann=(12, 12))
    run("grade a --out week1")
    run("grade trial")
    assert said(run("grade b --out week2"), "graded", "week1", ONE)
    assert column("final_score", "week2") == {"ann": ""}
    assert said(run("term week1 graded", ok=False), "ann", ONE, "week1", "graded")
    shutil.move("week1", "../elsewhere")
    run("term ../elsewhere week2")
    run("grade b --out week2")
    assert (column("slip_days", "week2"), column("late", "week2")) == ({"ann": "0"}, {"ann": "yes"})


def test_an_untimed_earlier_week_holds_up_a_later_penalty():
    settings(DUE, LATE, "slip_days = 2", f"[late.times.41]\n{THREE} = 2030-03-12T09:00:00")
    for stem, out in ((ONE, "week1"), (THREE, "week2")):
        canvas_download(stem, ann=1, late=["ann"])
        printed = run(f"grade submissions.zip --out {out}")
    assert said(printed, "41", THREE, ONE) and column("final_score", "week2") == {"41": ""}
    run("term week1 week2")
    assert column("total", "term", "term.csv") == {"41": ""}


@pytest.mark.parametrize("teams", ['[["ann", 42]]', '"groups.csv"'])
def test_partners_share_one_submission(teams):
    put(
        "groups.csv",
        "name,canvas_user_id,user_id,login_id,group_name\nAnn,41,,ann,Heron\nBo,42,,bo,Heron\nCy,43,,cy,",
    )
    settings(f"[partners]\n{ONE} = {teams}")
    canvas_download(ann=0.5, cy=1)
    run(f"grade submissions.zip --roster {put('e.csv', CANVAS)}")
    assert uploaded() == {"41": "9.00", "42": "9.00", "43": "18.00"}
    assert column("partners") == {"41": "42", "42": "41", "43": ""}
    assert Path(f"graded/feedback/42/{ONE}.html").exists()


def test_partners_who_hand_in_different_work_are_asked_about():
    settings(f'[partners]\n{ONE} = [["ann", "bo", "cy"]]')
    plain_class("class", ann=1, bo=0.5)
    run("grade class")
    assert set(column("status").values()) == {"needs_review"}
    run("grade class/bo/work.ipynb")
    assert column("final_score") == {"ann": "9", "bo": "9", "cy": "9"}


def test_the_total_leaves_out_the_excused_and_dropped_and_counts_missing_work_as_0():
    settings(f'[excused]\n{THREE} = ["bo"]', top='dropped = ["di"]')
    put("roster.csv", "id,name\nann,=Ann\nbo,Bo\ncy,Cy\ndi,Di\neve,Eve")
    plain_class("a", ann=1, bo=0.5, cy=1, di=1)
    put("a/eve.ipynb", "{")
    plain_class("b", THREE, ann=0, di=1)
    run("grade a --roster roster.csv --out week1")
    assert said(run("grade b --roster roster.csv --out week2"), "bo", "excused")
    assert column("status", "week2") == {"ann": "graded", "bo": "excused", "cy": "missing", "eve": "missing"}
    assert "di" not in column("status", "week1") and not Path("week1/feedback/di").exists()
    run("term week1 week2 --out term")
    table = {row["student"]: row for row in rows(Path("term/term.csv"))}
    assert {who: row["total"] for who, row in table.items()} == {
        "ann": "18",
        "bo": "9",
        "cy": "18",
        "eve": "",
    }
    assert table["bo"]["percent"] == "50" and table["cy"]["max_total"] == table["ann"]["max_total"]
    assert table["ann"]["name"] == "'=Ann" and table["cy"]["notes"] == f"{THREE}: missing."
    assert "excused" in Path("term/students/bo.html").read_text()
    assert "--out term" in run("term week1 --out week2", ok=False)


def test_moodles_students_are_followed_though_their_numbers_change():
    settings()
    for stem, out, first in ((ONE, "week1", 7301), (THREE, "week2", 7401)):
        names = (
            f"{name}_{at}_assignsubmission_file/hw.ipynb" for at, name in enumerate(["Ann Q", "Bo F"], first)
        )
        download({name: notebook(1, stem) for name in names})
        run(f"grade submissions.zip --out {out}")
    run("term week1 week2")
    assert list(column("percent", "term", "term.csv").values()) == ["100", "100"]


def test_a_large_class_gets_a_short_account():
    put("treebook.toml", DUE + LATE)
    put("e.csv", "Student,ID,Section,HW (55)\n" + "".join(f"S{n},{n},A,\n" for n in range(100, 170)))
    download({f"s_LATE_{n}_880{n}_hw.ipynb": notebook() for n in range(100, 160)})
    printed = run("grade submissions.zip --roster e.csv")
    assert len(printed) < 2000 and len(re.findall(r"(?m)^60 .*treebook mark", printed)) == 1


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("[late]\nper_day = 10", ["late.per_day", " 1"]),
        ("[late]\nslipdays = 1", ["slipdays", "late.slip_days"]),
        ('[late]\ntimezone = "UTC"', ["timezone", "above"]),
        ('[due]\ntimezone = "UTC"', ["timezone", "above"]),
        ('timezone = "Berlin"', ["timezone", "Europe/"]),
        (f"[extensions.ann]\n{ONE} = 3", [f"extensions.ann.{ONE}", "date"]),
        ("[due]\n1_entropy = 2030-03-04", ["'1_entropy'", "lesson"]),
        (f'[partners]\n{ONE} = ["ann", "bo"]', [f"partners.{ONE}", "list"]),
        ('[late]\ntimes = "nowhere.csv"', ["nowhere.csv", os.strerror(errno.ENOENT)]),
    ],
)
def test_a_fault_in_the_policy_is_named(text, facts):
    put("treebook.toml", text)
    assert said(run(f"grade {put('ann.ipynb')}", ok=False), *facts)


def test_a_time_is_read_only_if_it_has_one_meaning():
    """Each time is handed in twice: with a deadline at that moment, and with one a second before."""
    meanings = {
        "2030-03-04 21:15": "2030-03-04T21:15:00+01:00",
        "2030-03-04T21:15:07Z": "2030-03-04T22:15:07+01:00",
        "2030-03-04 21:15:07 -0800": "2030-03-05T06:15:07+01:00",
        "Monday, 4 March 2030, 9:15 PM": "2030-03-04T21:15:00+01:00",
        "3/14/2030 21:15": "2030-03-14T21:15:00+01:00",
        "14.03.2030 21:15 CET": "2030-03-14T21:15:00+01:00",
    } | dict.fromkeys(["03/04/2030 21:15", "2030-03-04", "21:15", "", "2030-03-04 21:15 CST"])
    lines, expected = [f'timezone = "Europe/Berlin"\n[due]\n{ONE} = 2020-01-01\n[extensions]'], {}
    for number, (text, meant) in enumerate(meanings.items()):
        for seconds, late in enumerate(["no", "yes"] if meant else [""]):
            expected[student := f"s{number}{late}"] = late
            put(f"submitted/{student}/hw/hw.ipynb")
            put(f"submitted/{student}/hw/timestamp.txt", text)
            if meant:
                due = datetime.fromisoformat(meant) - timedelta(seconds=seconds)
                lines.append(f"{student}.{ONE} = {due.isoformat()}")
    put("treebook.toml", "\n".join(lines))
    run("grade submitted")
    assert column("late") == expected


def test_a_deadline_that_was_deleted_does_not_hand_its_slip_days_back():
    settings(DUE, LATE, "slip_days = 1")
    timed_class("a", ann=(5, 12))
    timed_class("b", THREE, ann=(12, 12))
    run("grade a --out week1")
    settings(f"[due]\n{THREE} = 2030-03-11", LATE, "slip_days = 1")
    run("grade b --out week2")
    assert (column("slip_days", "week2"), column("days_late", "week2")) == ({"ann": "0"}, {"ann": "1"})


def test_a_stray_notebook_is_no_lesson_of_the_term():
    settings()
    plain_class("a", ann=1, bo=1)
    plain_class("a", THREE, cy=1)
    run("grade a")
    assert f"--lesson {THREE}" in run("term graded")
    assert column("percent", "term", "term.csv") == {"ann": "100", "bo": "100", "cy": ""}


def test_putting_a_wrong_lesson_right_keeps_its_lateness_and_its_way_back_to_canvas():
    settings(DUE, LATE)
    download({"ann_41_880041_hw.ipynb": notebook(), "bo_LATE_42_880042_hw.ipynb": notebook(1, THREE)})
    assert said(
        run(f"grade submissions.zip --lesson {ONE} --roster {put('e.csv', CANVAS)}"),
        "42",
        f"--lesson {THREE}",
    )
    assert THREE not in run(f"grade {put('hw.ipynb')} --student bo")
    assert column("late")["42"] == "yes" and uploaded() == {"41": "18.00"}
    assert "bo_LATE_42_880042_hw.ipynb" in feedback_for("canvas")


@pytest.mark.parametrize("name", ["Bo Fenn", "Fenn, Bo"])
def test_a_full_name_may_be_written_either_way_round(name):
    settings(f'[excused]\n{ONE} = ["{name}"]')
    canvas_download(ann=1, bo=1)
    assert "42 Fenn, Bo" in run(f"grade submissions.zip --roster {put('e.csv', CANVAS)}")
    assert column("status")["42"] == "excused"


def test_marking_writes_the_reports_with_an_extension_granted_since_grading():
    settings(DUE, LATE)
    timed_class("class", ann=(5, 12), bo=(5, 12))
    run("grade class")
    settings(DUE, LATE, f"[extensions.ann]\n{ONE} = 2030-03-06")
    assert "16.2 -> 18" in marking("graded")
    for text, fact in (("[due", "TOML"), (f"[due]\n{THREE} = 2030-03-11", "--change-policy")):
        settings(text)
        assert fact in marking("graded")
        assert column("final_score") == {"ann": "18", "bo": "16.2"}


def test_the_term_asks_for_another_upload_when_a_score_becomes_final():
    settings(DUE, LATE, "slip_days = 2")
    timed_class("a", ann=(5, 12))
    timed_class("b", THREE, ann=(13, 12))
    run("grade b --out week2")
    run("grade a --out week1")
    assert said(run("term week1 week2"), "1 ", "week2", "ann", "Upload")
    assert not said(run("term week1 week2"), "week2", "ann")


def feedback_for(lms):
    with zipfile.ZipFile(f"graded/upload/feedback-{lms}.zip") as feedback:
        return sorted(name.partition("/")[0] for name in feedback.namelist())


def test_partners_who_both_uploaded_to_canvas_both_get_feedback():
    settings(f'[partners]\n{ONE} = [["41", "42"]]')
    canvas_download(ann=1, bo=1)
    run("grade submissions.zip")
    assert feedback_for("canvas") == ["ann_41_880041_hw.ipynb", "bo_42_880042_hw.ipynb"]


@pytest.mark.parametrize(
    ("uploader", "reached"), [("Ann Q_7301", ["Ann Q_7301", "Bo F_7302"]), ("Herons_52", ["Herons_52"])]
)
def test_a_partner_who_uploaded_nothing_gets_moodle_feedback_unless_numbers_are_groups(uploader, reached):
    settings(f'[partners]\n{ONE} = [["Ann Q", "Bo F"]]')
    put(
        "sheet.csv",
        "Identifier,Full name,Status,Group,Grade,Maximum Grade,Grade can be changed,"
        "Last modified (submission),Last modified (grade)\n"
        "Participant 7301,Ann Q,Submitted for grading,Herons,,18.00,Yes,-,-\n"
        "Participant 7302,Bo F,No submission,Owls,,18.00,Yes,-,-\n",
    )
    download({f"{uploader}_assignsubmission_file/hw.ipynb": notebook()})
    run("grade submissions.zip --roster sheet.csv")
    assert feedback_for("moodle") == [f"{each}_assignsubmission_file" for each in reached]
