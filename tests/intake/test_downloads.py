import pytest

from intake.intake_samples import ENTROPY, ID3, notebook, summary, under, write, zipped
from treebook_grader.results import Student

WORK = notebook()
CANVAS = {
    "quillada_4101_880021_01_entropy.ipynb": WORK,
    "quillada_LATE_4102_880057_hw1-2.zip": zipped({"hw.ipynb": WORK}),
    "marlowcy_4103_text.html": "<html>",
    "LATE_anon_Qw7x2_880061_hw1.ipynb": WORK,
}
GRADESCOPE = """\
submission_9001:
  :submitters:
  - :name: Ada Quill
    :sid: 0041
    :email: ada@example.edu
  - :name: Bo Fenn
    :sid:
    :email: bo@example.edu
  :history:
  - :created_at: 2030-03-01 10:00:00.000000000 Z
  :results: {tests: [{name: Q1}]}
  :created_at: &1 2030-03-04 21:15:07.123456000 -08:00
submission_9002:
  :submitters:
  - :name: Cy Marlow
    :sid: '43'
  :created_at: *1
"""


def students(submissions):
    return [each.receipt.student for each in submissions]


def test_canvas(handed_in):
    submissions = handed_in(CANVAS)
    assert [
        (each.receipt.student.id, each.receipt.late, each.receipt.return_name) for each in submissions
    ] == [
        ("4101", False, "quillada_4101_880021_01_entropy.ipynb"),
        ("4102", True, "quillada_LATE_4102_880057_hw1-2.zip"),
        ("4103", False, ""),
        ("anon_Qw7x2", True, "LATE_anon_Qw7x2_880061_hw1.ipynb"),
    ]
    assert [each.lesson for each in submissions if not each.problem] == [ENTROPY] * 3


@pytest.mark.parametrize(
    "files",
    [under("hw1", CANVAS), under("a/b", CANVAS), {"hw1.zip": zipped(CANVAS), "roster.csv": "id"}],
    ids=["folder", "two folders", "zip"],
)
def test_a_wrapped_download(handed_in, files):
    assert [each.id for each in students(handed_in(files))] == ["4101", "4102", "4103", "anon_Qw7x2"]


def test_a_file_added_to_a_download_by_hand(from_folder):
    assert students(from_folder(CANVAS | {"di.ipynb": WORK}))[-1] == Student("di")


@pytest.mark.parametrize("stems", [["ada_41_01_entropy"], ["ada_2030_12_31"]], ids=str)
def test_names_that_only_look_like_canvas(from_folder, stems):
    assert [each.id for each in students(from_folder({f"{stem}.ipynb": WORK for stem in stems}))] == stems


@pytest.mark.parametrize(
    ("name", "returned"),
    [
        ("team_1_4101_880021_hw", "team1_4101_880021_hw"),
        ("class_2030_4101_880021_hw", "class2030_4101_880021_hw"),
        ("team_1_LATE_4101_880021_hw", "team1_LATE_4101_880021_hw"),
        ("7_4101_880021_hw", "group7_4101_880021_hw"),
        ("quillada_4101_880021_1_hw", "quillada_4101_880021_1_hw"),
        ("quillada_4101_880021_20301234_hw", "quillada_4101_880021_20301234_hw"),
    ],
)
def test_numbers_beside_canvass_own(from_folder, name, returned):
    [submission] = from_folder({f"{name}.ipynb": WORK})
    assert (submission.receipt.student.id, submission.receipt.return_name) == ("4101", f"{returned}.ipynb")


@pytest.mark.parametrize(
    "who",
    [
        "N01041 - Ada Quill",
        "Ada Quill - N01041 ",
        "N01041 Ada Quill ",
        "Ada_Quill_N01041",
        "Ada Quill (N01041) ",
    ],
)
def test_brightspace_names_that_hold_an_id(from_zip, who):
    files = {f"51-9 - {who}- {day} March, 2030 915 PM - hw.ipynb": notebook(mark=day) for day in ("9", "10")}
    _, submission = from_zip(files)
    assert submission.receipt.student == Student("51", "Ada Quill", "brightspace", ("N01041",))
    assert (submission.receipt.submitted_at, submission.problem) == ("2030-03-10T21:15:00", "")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("4 août 2030 21 h 15", "2030-08-04T21:15:00"),
        ("Montag, 4. Ma\u0308rz 2030, 21:15", "2030-03-04T21:15:00"),
        ("lunes, 4 de marzo de 2030, 9:15 p. m.", "2030-03-04T21:15:00"),
        ("poniedziałek, 4 marca 2030, 21:15", "2030-03-04T21:15:00"),
        ("2030年3月4日 星期一 下午9:15", "2030-03-04T21:15:00"),
        ("2030-03-04 21:15:07 PST", "2030-03-04T21:15:07-08:00"),
        ("2030-03-04T21:15:07+01:00", "2030-03-04T21:15:07+01:00"),
        ("25/03/2030 21:15", "2030-03-25T21:15:00"),
        *(
            (each, "")
            for each in ("04/03/2030 21:15", "4 March 2030", "4 March 21:15", "2030-03-04 21:15 IST", "-", "")
        ),
    ],
)
def test_times_are_read_and_never_guessed(from_folder, text, expected):
    [submission] = from_folder({"submitted/ada/ps1/hw.ipynb": WORK, "submitted/ada/ps1/timestamp.txt": text})
    assert submission.receipt.submitted_at == expected


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_moodle_keeps_namesakes_apart(handed_in, joint):
    files = {
        f"Zoë Quill_{number}_assignsubmission_file{joint}01_entropy.ipynb": WORK for number in (7301, 7302)
    }
    submissions = handed_in(files)
    assert students(submissions) == [Student(number, "Zoë Quill", "moodle") for number in ("7301", "7302")]
    assert submissions[0].receipt.return_name == "Zoë Quill_7301"


@pytest.mark.parametrize("word", ["attempt", "poging"])
def test_blackboard_splits_names_by_the_receipt(handed_in, word):
    first, second = (f"HW_1_a_quill_{word}_2030-03-0{day}-21-15-07" for day in (4, 5))
    receipts = {f"{each}.txt": "Name: Ada Quill (a_quill)\r\nAssignment: HW_1" for each in (first, second)}
    no_file = {f"HW_1_b_quill_{word}_2030-03-04-09-00-00.txt": "Name: Bo Quill (b_quill)\n"}
    _, ada, bo = handed_in(
        receipts | no_file | {f"{first}_z.ipynb": notebook(mark="2"), f"{second}_a.ipynb": WORK}
    )
    assert ada.receipt.student == Student("a_quill", "Ada Quill", "blackboard")
    assert (ada.receipt.file, ada.receipt.submitted_at) == (f"{second}_a.ipynb", "2030-03-05T21:15:07")
    assert (bo.receipt.student.id, bo.is_empty, ada.is_empty) == ("b_quill", True, False)


def test_blackboard_without_receipts(from_zip):
    files = {f"HW_1_{user}_attempt_2030-03-04-21-15-07_hw.ipynb": WORK for user in ("a_quill", "b_quill")}
    assert [each.id for each in students(from_zip(files))] == ["a_quill", "b_quill"]


@pytest.mark.parametrize("joint", ["/", " - "])
@pytest.mark.parametrize("numbers", ["{}-902", "902-{}"])
def test_brightspace(handed_in, joint, numbers):
    attempts = [(51, "Ada Quill-Fenn", "Mar 4, 2030 1215 AM"), (51, "Ada Quill-Fenn", "Mar 4, 2030 915 AM")]
    attempts += [(52, "Bo Fenn", "4 March 2030 2115")]
    files = {
        f"{numbers.format(n)} - {name} - {when}{joint}hw - 2030.ipynb": WORK for n, name, when in attempts
    }
    submissions = handed_in(files | {"index.html": "<html>"})
    assert [(each.receipt.student, each.receipt.submitted_at) for each in submissions] == [
        (Student("51", "Ada Quill-Fenn", "brightspace"), "2030-03-04T00:15:00"),
        (Student("51", "Ada Quill-Fenn", "brightspace"), "2030-03-04T09:15:00"),
        (Student("52", "Bo Fenn", "brightspace"), "2030-03-04T21:15:00"),
    ]


def test_attempts_whose_dates_cannot_be_read_are_not_guessed_at(from_zip):
    files = {f"51-9 - Ada Quill - {day}.03.2030 2115/hw.ipynb": notebook(mark=day) for day in ("9", "10")}
    assert [each.receipt.submitted_at for each in from_zip(files)] == ["", ""]


def test_gradescope_credits_each_member(handed_in):
    files = {"submission_metadata.yml": GRADESCOPE, "submission_9001/hw.ipynb": WORK}
    submissions = handed_in(under("assignment_7_export", files))
    assert students(submissions) == [
        Student("0041", "Ada Quill", "gradescope", ("ada@example.edu",)),
        Student("43", "Cy Marlow", "gradescope"),
        Student("bo@example.edu", "Bo Fenn", "gradescope"),
    ]
    assert [each.receipt.group for each in submissions] == ["submission_9001", "", "submission_9001"]
    assert [(bool(each.problem), each.is_empty) for each in submissions] == [
        (False, False),
        (True, True),
        (False, False),
    ]
    assert {each.receipt.submitted_at for each in submissions} == {"2030-03-04T21:15:07.123456-08:00"}


@pytest.mark.parametrize("marker", ["...\n", "...\r\n", "---\n", "...\n---\n"])
def test_gradescope_leaves_the_markers_of_the_documents_that_it_joined(from_zip, marker):
    log = "  :output: |+\n    A log that ends in a blank line.\n    ...\n\n"
    metadata = GRADESCOPE.replace("submission_9002", log + marker + "submission_9002")
    files = {
        "submission_metadata.yml": metadata,
        "submission_9001/a.ipynb": WORK,
        "submission_9002/a.ipynb": WORK,
    }
    assert summary(from_zip(files))[1] == ("43", ENTROPY, "submission_9002/a.ipynb")


def test_an_unknown_download_is_grouped_by_the_rosters_ids(from_zip):
    files = {"Essay-aq41-first.ipynb": WORK, "Essay-aq41-plot.png": "", "Essay-bf42-mine.ipynb": WORK}
    assert [each.receipt.file for each in from_zip(files, known=["aq41", "bf42"])] == [
        "Essay-aq41-first.ipynb",
        "Essay-bf42-mine.ipynb",
    ]


@pytest.mark.parametrize("given", ["course", "course/submitted"])
def test_nbgrader(tmp_path, collect_paths, given):
    files = {
        "source/ps1/01.ipynb": WORK,
        "submitted/007/ps1/01.ipynb": WORK,
        "submitted/007/ps1/timestamp.txt": "2030-03-04 21:15:07.123456 UTC",
        "submitted/007/ps1/submission_secret.txt": "abc",
        "submitted/007/ps6/06.ipynb": notebook(ID3),
        "submitted/bo/ps1/01.ipynb": WORK,
    }
    write(tmp_path / "course", files)
    assert [
        (each.receipt.student.id, each.lesson, each.receipt.submitted_at, each.receipt.notes)
        for each in collect_paths(tmp_path / given)
    ] == [
        ("007", ENTROPY, "2030-03-04T21:15:07.123456+00:00", ()),
        ("007", ID3, "", ()),
        ("bo", ENTROPY, "", ()),
    ]


def test_nbgraders_exchange(from_folder):
    first, second = (f"ada+ps1+2030-03-0{day} 21:15:07.123456 UTC+x/01.ipynb" for day in (4, 5))
    assert summary(from_folder({first: WORK, second: WORK})) == [
        ("ada", ENTROPY, first),
        ("ada", ENTROPY, second),
    ]
