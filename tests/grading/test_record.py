"""The same hand-ins give the same grades, in any order, and no accident replaces good work."""

import json
import random
import re
import shutil
import time
from functools import cache
from pathlib import Path

import pytest

from classroom import rows
from course_cases import ROOT
from folders import CANVAS, ONE, THREE, column, download, judged, notebook, plain_class, put, run  # noqa: F401
from marking_samples import mark, result, save
from treebook_grader.batch import fingerprints
from treebook_grader.store.folder import Store

IDS = {"ann": 41, "bo": 42, "cy": 43}
POLICY = f'written = false\ntimezone = "UTC"\n[late]\nper_day = 0.1\n[due]\n{ONE} = 2030-03-04T23:59:00\n'
PARTNERS = f'[partners]\n{ONE} = [["ann", "bo"]]\n'
CUT_OFF = notebook()[:9000]


@cache
def blank():
    whole = json.loads((ROOT / "course" / f"{ONE}.ipynb").read_bytes())
    whole["cells"].append({"cell_type": "code", "id": "share", "metadata": {}, "source": "SCORE = 0"})
    return json.dumps(whole)


def emptier(share):
    whole = json.loads(notebook(share))
    whole["cells"] = [cell for cell in whole["cells"] if "def label_entropy" not in "".join(cell["source"])]
    return json.dumps(whole)


def on_canvas(who, upload, late=False):
    return f"{who}_{'LATE_' if late else ''}{IDS[who]}_{880000 + upload}_hw.ipynb"


def on_blackboard(who, upload, late=False):
    return f"HW_{who}_attempt_2030-03-{5 if late else 4:02}-10-{upload:02}-00_hw.ipynb"


def graded(*downloads, options=""):
    for number, files in enumerate(downloads):
        download(files, f"{number}.zip")
        printed = run(f"grade {number}.zip {options}")
    return printed


def ids_of(student, out="graded"):
    return re.findall(r"^  (\w{12})  ", run(f"history {student} --out {out}"), re.MULTILINE)


def advised(student):
    return re.search(r"`treebook (\w+ \w+)`", column("notes")[student])[1]


def list_time(time, student=41):
    put("treebook.toml", POLICY.replace("[late]", '[late]\ntimes = "times.csv"'))
    put("times.csv", f"student,submitted_at\n{student},{time}")


@pytest.fixture(autouse=True)
def final_at_once(judged):  # noqa: F811
    put("treebook.toml", "written = false")


@pytest.mark.parametrize("seed", range(12))
def test_the_order_and_grouping_of_commands_cannot_matter(seed):
    rng = random.Random(seed)
    name = (on_canvas, on_blackboard)[seed % 2]
    put("treebook.toml", POLICY + (PARTNERS if seed % 3 else ""))
    roster = put("roster.csv", CANVAS if name is on_canvas else "id\nann\nbo\ncy")
    works = [notebook(1), notebook(0.75), notebook(0.5), emptier(0.25), blank(), CUT_OFF]
    history = [(rng.choice(list(IDS)), upload, rng.choice(works)) for upload in range(1, 7)]
    history += [(who, 0, notebook(0.125)) for who in ("ann", "cy")]
    files = [(name(who, upload + 1, upload > 4), work) for who, upload, work in history]
    tables = []
    for out in ("one", "other", "third"):
        rng.shuffle(files)
        cuts = sorted(rng.sample(range(1, len(files)), rng.randrange(4)))
        groups = [files[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
        for group in [*groups, rng.choice(groups)]:
            # Every download has the same name.
            download(dict(group))
            run(f"grade submissions.zip --out {out} --roster {roster} --lesson {ONE}")
        columns = ("student", "status", "score", "final_score", "late", "submitted_at", "file", "partners")
        tables.append([[row[each] for each in columns] for row in rows(Path(out) / "grades.csv")])
    assert tables[0] == tables[1] == tables[2]

    team = ("ann", "bo") if seed % 3 else ("ann",)
    last = max(
        each
        for each in ((upload, work) for who, upload, work in history if who in team)
        if each[1] != blank()
    )
    share = None if last[1] == CUT_OFF else float(re.search(r"SCORE = ([\d.]+)", last[1])[1])
    assert tables[0][0][2] == ("" if share is None else f"{18 * share:g}")


@pytest.mark.parametrize("seed", [*range(16), 40, 81])
def test_commands_that_bring_nothing_new_cannot_matter(seed):
    """Among uploads, an emailed file and a listed time: a bare `grade`, a download again, and a blank upload."""
    rng = random.Random(seed)
    name = on_blackboard if seed % 4 == 3 else on_canvas
    roster = put("roster.csv", CANVAS if name is on_canvas else "id\nann\nbo")
    late_from, email = rng.choice([1, 1, 2, 3]), put("mail/ann.ipynb")
    first, second = (
        {
            name("ann", upload, upload >= late_from): rng.choice([notebook(upload / 4), CUT_OFF]),
            name("bo", 1): notebook(),
        }
        for upload in (1, 2)
    )
    steps = [first, *rng.sample([second, email, rng.choice(["2030-03-04 09:00", "2030-03-06 09:00"])], 3)]
    padded = []
    for at, step in enumerate(steps):
        again = rng.choice([each for each in steps[: at + 1] if isinstance(each, dict)])
        padded += [step, rng.choice([None, again]), *[{name("ann", 3, True): blank()}] * (step is second)]
    tables = []
    for out, history in (("bare", steps), ("padded", padded)):
        list_time("")
        for number, step in enumerate([*history, None]):
            if isinstance(step, str):
                list_time(step, "ann")
                continue
            if isinstance(step, dict):
                download(step, step := f"{out}{number}.zip")
            run(f"grade {step or ''} --out {out} --roster {roster}")
        tables.append(
            [column(each, out) for each in ("status", "final_score", "late", "submitted_at", "file")]
        )
    assert tables[0] == tables[1]


def test_the_newer_download_counts_though_the_older_is_graded_last():
    graded({on_canvas("ann", 2): notebook()}, {on_canvas("ann", 1): notebook(0.5)})
    assert column("final_score") == {"41": "18"}


@pytest.mark.parametrize("who", ["ann", "bo"])
@pytest.mark.parametrize("name", [on_blackboard, lambda who, upload: f"{who}.ipynb"], ids=["timed", "plain"])
def test_a_blank_replaces_nothing_and_a_cut_off_file_asks_a_person(who, name):
    put("treebook.toml", POLICY + PARTNERS)
    first = {name("ann", 1): notebook(0.5), name("cy", 1): notebook()}
    graded(first, {name(who, 2): blank(), name("cy", 1): notebook()})
    assert column("final_score") == {"ann": "9", "bo": "9", "cy": "18"}
    graded({name(who, 3): CUT_OFF, name("cy", 1): notebook()})
    assert column("status") == {"ann": "needs_review", "bo": "needs_review", "cy": "graded"}
    run(advised("bo"))
    assert column("final_score") == {"ann": "9", "bo": "9", "cy": "18"}


@pytest.mark.parametrize(("share", "score"), [(0.25, "9"), (1, "")])
def test_emptier_work_with_no_time_does_not_replace_fuller_work(share, score):
    run(f"grade {put('ann.ipynb', notebook(0.5))}")
    run(f"grade {put('ann.ipynb', emptier(share))}")
    assert column("final_score") == {"ann": score}
    run(f"choose {ids_of('ann')[-1]}")
    assert column("final_score") == {"ann": f"{18 * share:g}"}


def test_with_no_evidence_the_later_command_wins_also_when_a_file_is_put_back():
    for share in (1, 0.5, 1):
        plain_class("class", ann=share, bo=0)
        run("grade class")
        assert column("score")["ann"] == f"{18 * share:g}"


def test_work_stays_when_its_folder_is_used_for_another_student():
    plain_class("class", ann=0.5, bo=0.5)
    run("grade class")
    for who in ("ann", "bo"):
        shutil.rmtree("late", ignore_errors=True)
        put(f"late/{who}.ipynb")
        run("grade late")
    assert column("score") == {"ann": "18", "bo": "18"}


@pytest.mark.parametrize("beside", [{}, {"cy": 1}])
def test_an_unreadable_file_stays_until_it_is_withdrawn(beside):
    plain_class("class", ann=1, bo=1)
    plain_class("late", **beside)
    cut = put("late/dee.ipynb", CUT_OFF)
    run("grade class late")
    cut.unlink()
    run("grade late", ok=bool(beside))
    assert column("status")["dee"] == "needs_review"
    run(advised("dee"))
    assert list(column("status")) == ["ann", "bo", *beside]


def test_withdrawing_and_choosing_outlast_the_download_but_not_newer_work():
    old, new = (
        {on_canvas("ann", 1): notebook(0.5), on_canvas("bo", 1): notebook()},
        {on_canvas("ann", 3): notebook()},
    )
    options = f"--roster {put('roster.csv', CANVAS)}"
    graded(old, new, options=options)
    first, second = ids_of("ann")
    assert "18 -> 9" in run(f"withdraw {second} {ids_of('bo')[0]}")
    graded(old, new)
    assert column("score") == {"41": "9", "42": "", "43": ""} and column("status")["42"] == "missing"
    run(f"choose {second} {ids_of('bo')[0]}")
    assert column("score") == {"41": "18", "42": "18", "43": ""}
    run(f"choose {first}")
    graded(new, {on_canvas("ann", 2): notebook(0.75)})
    assert column("score")["41"] == "9"
    graded({on_canvas("ann", 4): notebook(0.25)})
    assert column("score")["41"] == "4.5" and len(ids_of("ann")) == 4
    assert "--out" in run("withdraw 0123", ok=False)


@pytest.mark.parametrize("roster", ["id,name\naquill,Ada Quill\nbo,Bo Fenn", ""])
def test_a_mark_follows_a_file_that_is_renamed_to_its_id(roster):
    file = put("class/Ada Quill.ipynb", notebook(0.5))
    put("class/bo.ipynb")
    run(f"grade class --roster {put('roster.csv', roster)}" if roster else "grade class")
    store = Store(Path("graded"))
    seen = min(map(store.result_of, store.load().gradings.values()), key=lambda result: result.score)
    save(Path("graded"), mark(seen, "entropy", "Ada Quill", points=4))
    file.rename("class/aquill.ipynb")
    run("grade class")
    assert column("final_score") == {"aquill": "11", "bo": "18"}
    assert "Ada Quill" in run(f"withdraw {' '.join(ids_of('aquill'))}")


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("is_asked_for", [False, True])
def test_a_listed_time_belongs_to_one_hand_in(order, is_asked_for):
    one, other = [{on_canvas("ann", 1, True): notebook(0.5)}, {on_canvas("ann", 2, True): notebook()}][
        ::order
    ]
    list_time("" if is_asked_for else "2030-03-05 10:00")
    graded(one)
    list_time("2030-03-05 10:00")
    graded(other)
    assert column("final_score") == {"41": ""}
    shutil.copytree("graded", "../confirmed")
    run(f"{advised('41')} --out ../confirmed --settings treebook.toml")
    assert column("final_score", "../confirmed") == {"41": "16.2"}
    list_time("2030-03-07 10:00")
    run("grade")
    assert column("final_score") == {"41": "12.6"}
    run(f"choose {ids_of('41')[0]}")
    assert column("final_score") == {"41": ""}
    run(advised("41"))
    assert column("final_score") == {"41": "6.3"}


@pytest.mark.parametrize(("name", "id"), [(on_canvas, "41"), (on_blackboard, "ann")])
@pytest.mark.parametrize(("is_late", "time", "score"), [(True, "02-26", "18"), (False, "03-05", "16.2")])
def test_a_listed_time_that_contradicts_the_download_is_a_question(name, id, is_late, time, score):
    list_time(f"2030-{time} 10:00", id)
    graded({name("ann", 1, is_late): notebook()})
    assert column("final_score") == {id: ""}
    run(advised(id))
    assert column("final_score") == {id: score}


def test_a_late_time_is_not_that_of_a_draft_that_was_on_time():
    list_time("")
    graded({on_canvas("ann", 1): notebook(0.5)})
    list_time("2030-03-05 10:00")
    graded({on_canvas("ann", 2, True): notebook()})
    assert column("final_score") == {"41": "16.2"}
    run(f"choose {ids_of('41')[0]}")
    assert column("final_score") == {"41": "9"}


def test_a_time_changes_the_lateness_that_an_emailed_file_took_over():
    list_time("")
    graded({on_canvas("ann", 1, True): CUT_OFF})
    run(f"grade {put('hw.ipynb')} --student 41")
    assert column("final_score") == {"41": ""}
    list_time("2030-03-04 10:00")
    run("grade")
    assert column("final_score") == {"41": "18"}


@pytest.mark.parametrize("later", [blank, lambda: notebook(0.5)], ids=["blank", "same work"])
def test_an_emailed_file_is_as_late_as_the_upload_that_it_replaces(later):
    put("treebook.toml", POLICY)
    graded({on_canvas("ann", 1): notebook(0.5)}, {on_canvas("ann", 2, True): later()})
    run(f"grade {put('hw.ipynb')} --student 41")
    assert column("final_score") == {"41": "18"}


@pytest.mark.parametrize(("name", "id"), [(on_canvas, "41"), (lambda who, upload: f"{who}.ipynb", "ann")])
def test_a_download_under_another_name_does_not_undo_an_emailed_file(name, id):
    graded({name("ann", 1): CUT_OFF, name("bo", 1): notebook()})
    run(f"grade {put('hw.ipynb')} --student {id}")
    run(f"grade {shutil.copy('0.zip', '0(1).zip')}")
    assert column("final_score")[id] == "18"


@pytest.mark.parametrize(("name", "id"), [(on_canvas, "41"), (on_blackboard, "ann")])
def test_an_unreadable_upload_is_the_same_when_its_problem_is_told_in_other_words(name, id):
    graded({name("ann", 1): CUT_OFF, name("bo", 1): notebook()})
    run(f"grade {put('hw.ipynb')} --student {id}")
    graded({name("ann", 1): "%PDF-1.7", name("bo", 1): notebook()})
    assert column("final_score")[id] == "18" and len(ids_of(id)) == 2
    graded({name("ann", 2): "%PDF-1.7", name("bo", 1): notebook()})
    assert column("status")[id] == "needs_review"


def test_an_upload_that_replaces_an_emailed_file_is_reported():
    run(f"grade {put('mail/ann.ipynb')} --roster {put('roster.csv', CANVAS)}")
    printed = graded({on_canvas("ann", 1): notebook(0.5)})
    assert "18 -> 9" in printed
    run(re.search(r"`treebook (choose \w+)`", printed)[1])
    assert column("final_score")["41"] == "18"


def test_putting_a_wrong_student_right_advises_no_withdrawal():
    graded({on_canvas(who, 1): notebook(0.5) for who in ("ann", "bo")})
    run(f"grade {put('hw.ipynb')} --student 42")
    assert "withdraw" not in run("grade hw.ipynb --student 41")
    assert column("score") == {"41": "18", "42": "9"}


def test_marks_return_with_the_answer_that_they_were_given_to():
    store, marks = Store(Path("graded")), []
    for share, points in ((0.5, 3), (0.25, 0)):
        run(f"grade {put('ann.ipynb', notebook(share))}")
        record = store.load()
        hand_in = max(record.hand_ins.values(), key=lambda each: each.arrival)
        seen, works = store.result_of(record.gradings[hand_in.result_key]), (hand_in.work_digest,)
        marks = [mark(seen, "entropy", "ann", replaces=marks, points=points, works=works)]
        save(Path("graded"), *marks)
    for id, score in zip(ids_of("ann"), ("10", "3.5"), strict=True):
        run(f"choose {id}")
        assert column("final_score") == {"ann": score}


def test_a_score_by_hand_for_an_unreadable_file_is_a_final_score():
    plain_class("class", bo=1)
    put("class/ann.ipynb", CUT_OFF)
    run(f"grade class --lesson {ONE}")
    # As a mark on the whole of an unread file is stored.
    given = mark(result(), "", "ann").model_copy(update={"typed": 11, "out_of": 18, "answer": "unread"})
    save(Path("graded"), given)
    assert re.search(rf"ann {ONE}: [^0-9]+ -> 11 .*hand", run("grade"))
    assert column("final_score") == {"ann": "11", "bo": "18"}


@pytest.mark.parametrize(
    "suffix",
    [
        " (Bo's conflicted copy 2030-03-04)",
        ".sync-conflict-20300304-090000-ABCDEFG",
        "_conflict-20300304-090000",
    ],
)
def test_a_conflict_copy_is_no_student(suffix):
    for name, share in (("ann", 1), (f"ann{suffix}", 0.5), (f"bo{suffix}", 1), ("conflict", 1)):
        put(f"class/{name}.ipynb", notebook(share))
    run("grade class")
    assert column("score") == {"ann": "18", "bo": "18", "conflict": "18"}


def test_a_group_is_the_same_however_its_name_is_typed():
    put("groups.csv", "student,group\nann,Red\nbo,red.\ncy,1.1\ndee,11")
    put("treebook.toml", f'written = false\n[partners]\n{ONE} = "groups.csv"')
    plain_class("class", ann=1, cy=0.5, dee=0.25)
    run("grade class")
    assert column("score") == {"ann": "18", "bo": "18", "cy": "9", "dee": "4.5"}


def test_a_worksheets_time_belongs_to_one_upload():
    def moodle(share, day=None):
        download({"Ann Q_7301_assignsubmission_file/hw.ipynb": notebook(share)})
        when = day if isinstance(day, float) else f"{day} March 2030, 9:00 AM"
        head = "Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,"
        row = f'Participant 7301,Ann Q,Submitted for grading,,18.00,Yes,"{when}",-'
        sheet = put("sheet.csv", f"{head}Last modified (submission),Last modified (grade)\n{row}\n")
        run(f"grade submissions.zip --roster {sheet}" if day else "grade submissions.zip")
        return column("final_score")["7301"]

    put("treebook.toml", POLICY)
    assert [moodle(0.5, 4), moodle(1), moodle(1, 6), moodle(0.25, 3)] == ["9", "", "14.4", "14.4"]
    # As a spreadsheet may save it.
    assert moodle(0.75, 47549.375) == "" and column("submitted_at")["7301"] == "47549.375"
    assert moodle(0.75, 7) == "9.45"


@pytest.mark.parametrize("command", ["term graded", "grade"])
def test_the_folder_keeps_its_policy_until_it_is_changed_on_purpose(command):
    put("treebook.toml", POLICY + PARTNERS)
    graded({on_blackboard("ann", 1, late=True): notebook()})
    next_week = (POLICY + PARTNERS).replace(ONE, THREE).replace("0.1", "0.5").replace("UTC", "Asia/Tokyo")
    put("treebook.toml", next_week)
    run(command)
    assert column("final_score") == {"ann": "16.2", "bo": "16.2"}
    put("treebook.toml", f"{next_week}[extensions.bo]\n{ONE} = 2030-03-06")
    run(command)
    assert column("final_score") == {"ann": "18", "bo": "18"}
    run("grade --change-policy")
    assert column("days_late") == {"ann": ""}


def test_the_folder_keeps_its_zone(monkeypatch):
    list_time("2030-03-05 10:00", "bo")
    put("treebook.toml", Path("treebook.toml").read_text().replace('timezone = "UTC"', ""))
    put(f"submitted/bo/hw/{ONE}.ipynb")
    put(f"submitted/ann/hw/{ONE}.ipynb")
    put("submitted/ann/hw/timestamp.txt", "2030-03-05 03:00:00.000000 UTC")
    try:
        for zone, command in (("America/New_York", "grade submitted"), ("Asia/Tokyo", "term graded")):
            monkeypatch.setenv("TZ", zone)
            time.tzset()
            run(command)
    finally:
        monkeypatch.delenv("TZ")
        time.tzset()
    assert column("total", "term", "term.csv") == {"ann": "18", "bo": "16.2"}


@pytest.mark.parametrize("options", ["", "--roster roster.csv"])
def test_a_student_whose_only_file_needs_review_has_no_total(options):
    put("roster.csv", "id\nann")
    run(f"grade {put('ann.ipynb', '{')} {options}")
    run("term graded")
    assert column("total", "term", "term.csv") == {"ann": ""} and column("notes", "term", "term.csv")["ann"]


def test_ids_that_differ_in_case_are_two_students_only_side_by_side():
    download({"Ann.ipynb": notebook(0.5), "ann.ipynb": notebook(), "Bo.ipynb": notebook()}, "one.zip")
    download({f"{who}.ipynb": notebook(1, THREE) for who in ("Ann", "ann", "bo")}, "three.zip")
    run("grade one.zip --out week1")
    run("grade three.zip --out week2")
    run("term week1 week2")
    assert column(ONE, "term", "term.csv") == {"Ann": "9", "ann": "18", "Bo": "18"}
    links = re.findall(r'<a href="([^"#]+)"', Path("term/index.html").read_text())
    assert len(links) == 6 and all(Path("term", link).exists() for link in links)


def test_two_computers_work_survives_a_sync_tool():
    plain_class("class", ann=1, bo=0)
    run("grade class")
    shutil.copytree("graded", "laptop")
    run(f"grade {put('bo.ipynb', notebook(0.5))}")
    run(f"grade {put('cy.ipynb', notebook(0.25))} --out laptop")
    for path in filter(Path.is_file, Path("laptop").rglob("*")):
        place = Path("graded", *path.parts[1:])
        if place.exists():
            place.rename(place.with_stem(f"{place.stem} (conflicted copy)"))
        put(place, path.read_text())
        put(place.with_name(f"._{place.name}"), "\0\5\26\7")
    run("term graded")
    assert column("score") == {"ann": "18", "bo": "9", "cy": "4.5"}


def test_a_result_from_another_seed_is_not_mixed_in_by_a_sync_tool():
    run(f"grade {put('ann.ipynb')}")
    shutil.copytree("graded", "laptop")
    run(f"grade {put('bo.ipynb', notebook(0.5))} --out laptop")
    put("treebook.toml", "written = false\nseed = 1")
    run("grade")
    shutil.copytree("laptop/results", "graded/results", dirs_exist_ok=True)
    run("term graded")
    assert column("score") == {"ann": "9", "bo": ""}
    run("grade")
    assert column("score") == {"ann": "9", "bo": "4.5"}


def test_a_command_that_changes_nothing_adds_nothing_to_the_record():
    plain_class("class", ann=1, bo=0.5)
    for command in ("grade class", "grade", "grade class"):
        run(command)
    assert len(list(Path("graded/results/record").iterdir())) == 1


@pytest.mark.parametrize(("file", "gradings"), [("copying/traces.py", 2), ("reports/pages.py", 1)])
def test_only_code_that_grades_renews_results(monkeypatch, tmp_path, judged, file, gradings):  # noqa: F811
    monkeypatch.setattr(fingerprints, "_GRADER", tmp_path / "engine")
    monkeypatch.setattr(fingerprints, "_grading_code", fingerprints._grading_code.__wrapped__)
    installations = set()
    for code in ("", "", "# An edit."):
        put(tmp_path / "engine" / file, code)
        run(f"grade {put('ann.ipynb')}")
        installations.add(fingerprints.installation.__wrapped__())
    assert (len(judged), len(installations)) == (gradings, 2)


@pytest.mark.parametrize(("limit", "gradings"), [("notebook_mb", 1), ("memory_mb", 2)])
def test_a_limit_on_what_is_read_renews_no_result(judged, limit, gradings):  # noqa: F811
    run(f"grade {put('ann.ipynb')}")
    put("treebook.toml", f"written = false\n[limits]\n{limit} = 900")
    run("grade ann.ipynb")
    assert len(judged) == gradings


def test_two_paths_that_were_graded_apart_add_no_namesake_when_they_are_named_together():
    plain_class("class", ann=1, bo=0.5)
    put("late/bo.ipynb")
    for command in ("grade class", "grade late", "grade class late"):
        run(command)
    assert column("score") == {"ann": "18", "bo": "18"}


def test_a_notebook_that_was_only_run_again_is_the_same_work():
    whole = json.loads(notebook())
    check = next(cell for cell in whole["cells"] if "".join(cell["source"]).startswith("check("))
    check["outputs"] = [{"output_type": "display_data", "metadata": {}, "data": {"text/plain": "✓ Right."}}]
    put("treebook.toml", POLICY)
    graded({on_canvas("ann", 1): notebook()}, {on_canvas("ann", 2, late=True): json.dumps(whole)})
    assert len({each.full_digest for each in Store(Path("graded")).load().hand_ins.values()}) == 2
    assert column("final_score") == {"41": "18"}


def test_folders_that_each_hold_a_file_of_the_same_name_are_not_one_student(judged):  # noqa: F811
    shares = {"ann": 1, "bo": 0.5, "cy": 0}
    for who, share in shares.items():
        put(f"class/{who}/{ONE}.ipynb", notebook(share))
    for paths in (shares, ["bo"]):
        run(f"grade {' '.join(f'class/{who}' for who in paths)}")
        assert column("status") == {f"{ONE} ({who})": "graded" for who in shares}
        assert len(set(column("score").values())) == 3
