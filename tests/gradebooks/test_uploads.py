"""From a download and an export to the file for the gradebook. Three quarters of the points is 7.50 of 10."""

import csv
import io
import re
from types import SimpleNamespace

import pytest

from course_cases import key
from folders import ONE, THREE, notebook
from gradebooks.gradebook_samples import ADA, BLACKBOARD, BO, BRIGHTSPACE, CANVAS, EXPORTS, MOODLE
from marking_samples import grade, mark, published, result, save

TWO_COLUMNS = CANVAS.replace("Current Score", "HW 3: Conditional entropy (5503)").replace(
    "(read only)", "100"
)
WORK = notebook(0.75)
ADAS = {ADA["canvas"]: WORK}
BOTH_LESSONS = ADAS | {"quillada_4101_880031_three.ipynb": notebook(0.25, THREE)}


def rows(text, delimiter=","):
    return list(csv.reader(io.StringIO(text), delimiter=delimiter))


def notes_with(upload, *facts):
    return [note for note in upload.notes if all(fact in note for fact in facts)]


def is_refused(upload, *facts):
    return upload.path is None and notes_with(upload, *facts)


def changes(export, upload):
    """The old and new value of every uploaded cell that differs from the export's."""
    before, after = (
        list(csv.DictReader(io.StringIO(text))) for text in (export, upload.path.read_text("utf-8"))
    )
    key = next(title for title in ("ID", "Identifier", "Username") if title in before[0])
    old = {row[key]: row for row in before}
    return [
        (old[row[key]][title], new)
        for row in after
        for title, new in row.items()
        if old[row[key]][title] != new
    ]


@pytest.mark.parametrize(
    ("lms", "expected"),
    [
        (
            "canvas",
            "Student,ID,SIS User ID,SIS Login ID,Section,HW1 (5501)\n    Points Possible,,,,,10.00\n"
            '"Quill, Ada",4101,S0041,aquill,Section A,7.50\n',
        ),
        (
            "blackboard",
            '"Last Name","First Name","Username","Student ID","HW1 [Total Pts: 10 Score] |60417"\n'
            '"Quill","Ada","aquill","0041","7.50"\n',
        ),
        (
            "brightspace",
            "OrgDefinedId,Username,HW1 Points Grade <Numeric MaxPoints:10 Weight:5>,End-of-Line Indicator\n"
            "#0041,#aquill,7.50,#\n",
        ),
    ],
    ids=lambda value: value[:11],
)
def test_no_stale_cell_goes_back(upload_for, lms, expected):
    assert upload_for(EXPORTS[lms], {ADA[lms]: WORK}).path.read_text("utf-8") == expected


def test_moodle_gets_no_stale_comments(upload_for):
    upload = upload_for(MOODLE, {ADA["moodle"]: WORK})
    assert rows(upload.path.read_text("utf-8"))[0] == rows(MOODLE)[0][:-1]


@pytest.mark.parametrize(
    ("export", "file", "listed"),
    [
        (CANVAS, "Ada Quill.ipynb", "4101"),
        (BRIGHTSPACE, ADA["brightspace"].replace("Ada Quill", "Ada Quill (N99999)"), "aquill"),
    ],
    ids=["file name", "another id"],
)
def test_a_match_by_name_stays_out_where_an_id_could_have_matched(upload_for, export, file, listed):
    upload = upload_for(export, {file: WORK})
    assert changes(export, upload) == [] and notes_with(upload, listed, "HW1", "name")


def test_a_whole_class_that_awaits_its_marks_is_one_note(upload_for):
    export = "Student,ID,Section,HW1 (1)\nPoints Possible,,,10\n"
    export += "".join(f"S{n},{n},A,\n" for n in range(100, 115))
    files = {f"s_{n}_880{n}_hw.ipynb": WORK for n in range(100, 115)}
    [note] = upload_for(export, files, written=True).notes
    assert re.findall(r"\((\d+)\)", note) == [str(n) for n in range(100, 112)] and " 3 " in note


@pytest.mark.parametrize("lms", EXPORTS)
def test_one_scaled_score_and_no_other_cell(upload_for, lms):
    upload = upload_for(EXPORTS[lms], {ADA[lms]: WORK, BO[lms]: WORK[:9000]})
    assert [new for _, new in changes(EXPORTS[lms], upload)] == ["7.50"]
    [line] = [line for line in upload.path.read_text("utf-8").splitlines() if "7.50" in line]
    assert "quill" in line.lower() and notes_with(upload, "Fénn", "review")


def test_an_answer_that_awaits_its_mark_does_not_go_out(upload_for):
    upload = upload_for(CANVAS, ADAS | {BO["canvas"]: "%PDF"}, written=True)
    assert changes(CANVAS, upload) == []
    assert notes_with(upload, "4101", "HW1", "mark") and notes_with(upload, "4102", "HW1", "review")


def test_a_hand_mark_goes_out_with_the_automatic_score(tmp_path):
    grade(tmp_path, {"aquill": result()}, roster=CANVAS)
    save(tmp_path, mark(result(), student="aquill", points=1))
    published(tmp_path)
    assert changes(CANVAS, SimpleNamespace(path=tmp_path / "upload/upload-canvas.csv")) == [("", "8.75")]


def test_an_earned_zero_goes_out_and_a_replaced_score_is_announced(upload_for):
    upload = upload_for(CANVAS, {BO["canvas"]: notebook(0)})
    assert changes(CANVAS, upload) == [("6.50", "0.00")] and notes_with(upload, "4102", "6.50", " 0 ", "HW1")


@pytest.mark.parametrize(
    ("lms", "export", "why"),
    [("canvas", CANVAS.replace("6.50", "EX"), "excused"), ("moodle", MOODLE.replace("Yes", "No"), "locked")],
    ids=["excused", "locked"],
)
def test_cells_that_the_gradebook_protects(upload_for, lms, export, why):
    upload = upload_for(export, {BO[lms]: WORK})
    assert changes(export, upload) == [] and notes_with(upload, "Fénn", why)


def test_moodle_gets_no_more_than_its_maximum(upload_for):
    upload = upload_for(MOODLE, {ADA["moodle"]: notebook(1.1)})
    assert changes(MOODLE, upload) == [("", "10.00")] and notes_with(upload, "7301", " 11 ")


def test_a_column_is_found_by_its_subject_but_not_by_part_of_it(upload_for):
    upload = upload_for(TWO_COLUMNS, {ADA["canvas"]: notebook(0.75, THREE)})
    assert changes(TWO_COLUMNS, upload) == [("81.50", "75.00")]
    assert is_refused(upload_for(TWO_COLUMNS, ADAS), ONE, "[columns]", "HW1 (5501)")


@pytest.mark.parametrize("title", ["HW1", "hw 1", "HW1 (5501)"])
def test_the_instructor_names_the_column(upload_for, title):
    upload = upload_for(TWO_COLUMNS, ADAS, f'[columns]\n{ONE} = "{title}"')
    assert changes(TWO_COLUMNS, upload) == [("", "7.50")]


def test_an_unknown_title_lists_the_real_ones(upload_for):
    assert is_refused(upload_for(CANVAS, ADAS, f'[columns]\n{ONE} = "HW9"'), "HW9", "HW1 (5501)")


def test_an_earlier_lesson_that_came_along_replaces_no_mark(upload_for):
    upload = upload_for(TWO_COLUMNS, BOTH_LESSONS, f'[columns]\n{ONE} = "HW1"')
    assert changes(TWO_COLUMNS, upload) == [("", "7.50")] and notes_with(upload, "81.50", " 25 ", "[columns]")


def test_lessons_in_one_column_are_added_only_when_all_are_final(upload_for):
    files = BOTH_LESSONS | {BO["canvas"]: WORK}
    one, three = (key(stem).lesson.max_score for stem in (ONE, THREE))
    upload = upload_for(CANVAS, files, f'[columns]\n{ONE} = "HW1"\n{THREE} = "HW1"')
    assert changes(CANVAS, upload) == [("", f"{(7.5 * one + 2.5 * three) / (one + three):.2f}")]
    assert is_refused(upload_for(CANVAS, files), ONE, THREE, "[columns]")


def test_what_a_spreadsheet_did_is_undone_for_the_importer(upload_for):
    header, *body = rows(MOODLE)
    saved = "Week 1\n" + "\n".join(";".join(row) for row in [[title.upper() for title in header], *body])
    written = rows(upload_for(saved.encode("utf-16"), {ADA["moodle"]: WORK}).path.read_text("utf-8"))
    assert {"Identifier", "Grade", "Last modified (grade)"} <= set(written[0])
    assert (written[1][4], written[2:]) == ("7.50", [row[:-1] for row in body[1:]])


def test_a_systems_own_form_is_kept(upload_for):
    local = "\ufeffStudent;ID;Section;HW1 (5501)\r\nPoints Possible;;;10,00\r\nQuill, Ada;4101;A;\r\n"
    assert upload_for(local, ADAS).path.read_bytes() == local.replace("A;", "A;7,50").encode()
    tabs = BLACKBOARD.replace('","', '"\t"').replace("\n", "\r\n")
    path = upload_for(tabs.encode("utf-16"), {ADA["blackboard"]: WORK}).path
    assert path.suffix == ".xls"
    assert path.read_bytes().decode("utf-16").endswith('"aquill"\t"0041"\t"7.50"\r\n')


def test_a_students_name_is_no_formula(upload_for):
    export = MOODLE.replace("Cy Marlow", "=1+1")
    assert changes(export, upload_for(export, {ADA["moodle"]: WORK[:9000]})) == [("=1+1", "'=1+1")]


def test_without_a_maximum_points_go_out_unscaled_and_say_so(upload_for):
    export = BRIGHTSPACE.replace(" <Numeric MaxPoints:10 Weight:5>", "")
    upload = upload_for(export, {"aquill.ipynb": WORK})
    assert changes(export, upload) == [("", "13.50")] and notes_with(upload, "HW1", "maximum")


@pytest.mark.parametrize(
    ("lms", "export", "fact"),
    [
        ("canvas", CANVAS.replace("10.00", '"1,000"'), "1,000"),
        ("canvas", CANVAS.replace("10.00", "0.00"), "0.00"),
        ("moodle", MOODLE.replace("Maximum Grade", "Scale"), "points"),
    ],
    ids=["ambiguous", "zero", "scale"],
)
def test_columns_that_cannot_be_filled(upload_for, lms, export, fact):
    assert is_refused(upload_for(export, {ADA[lms]: WORK}), "export.csv", fact)


def test_a_plain_roster_has_notes_but_no_file(upload_for):
    upload = upload_for("id\nada\n", {"ada.ipynb": WORK, "zed.ipynb": WORK})
    [note] = upload.notes
    assert upload.path is None and "zed" in note and "roster" in note and "ada" not in note
