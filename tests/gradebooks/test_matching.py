import pytest

from gradebooks.gradebook_samples import BRIGHTSPACE, CANVAS, EXPORTS, MOODLE, STUDENTS
from treebook_grader.gradebooks.matching import match
from treebook_grader.results import Receipt, Student

GROUPS = """\
Identifier,Full name,Status,Group,Grade,Maximum Grade
Participant 52,Ada Quill,Submitted,Team Wren,,10
Participant 53,Bo Fenn,Submitted,Team Heron,,10
Participant 54,Cy Marlow,Submitted,Team Heron,,10
"""


def pairs(matching):
    return {student: [person.id for person in people] for student, people in matching.people.items()}


@pytest.mark.parametrize("lms", EXPORTS)
def test_who_is_missing(roster_of, lms):
    matching = match(roster_of(EXPORTS[lms]), STUDENTS[lms])
    assert (len(matching.people), matching.unmatched) == (2, [])
    assert ["Marlow" in student.name for student in matching.missing] == [True]
    assert len(matching.notes) == (2 if lms == "brightspace" else 0)


@pytest.mark.parametrize("folder", ["0041", "41", "AQuill", "ada@example.edu", "ada"])
def test_a_folder_may_be_named_for_any_id(roster_of, folder):
    matching = match(roster_of("id,username,email\n0041,aquill,ada@example.edu\n"), [Student(folder)])
    assert (pairs(matching), matching.notes, matching.missing) == ({folder: ["0041"]}, [], [])


@pytest.mark.parametrize("student", [Student("ada_quill"), Student("9", "quillada", "canvas")])
def test_a_match_by_name_is_announced(roster_of, student):
    matching = match(roster_of("id,name\ns1,Adá Quill\n"), [student])
    assert matching.notes == [f"Matched {student.id} to Adá Quill (s1) by name alone."]


def test_brightspace_names_that_start_with_the_username(roster_of):
    matching = match(roster_of(BRIGHTSPACE), [Student("51", "aquill Ada Quill", "brightspace")])
    assert (pairs(matching), matching.notes) == ({"51": ["aquill"]}, [])


@pytest.mark.parametrize("name", ["Ada Quill", "Quill, Ada", "Quill Ada", "ada.quill", "AdaQuill"])
def test_brightspace_names_however_they_are_joined(roster_of, name):
    matching = match(roster_of(BRIGHTSPACE), [Student("51", name, "brightspace")])
    assert (pairs(matching), matching.unconfirmed) == ({"51": ["aquill"]}, set())


def test_an_id_in_a_brightspace_name_tells_namesakes_apart(roster_of):
    roster = roster_of(BRIGHTSPACE.replace("Fénn,Bo", "Quill,Ada"))
    assert pairs(match(roster, [Student("51", "Ada Quill", "brightspace", ("0042",))])) == {"51": ["bfenn"]}


def test_a_first_name_is_not_somebody_elses_username(roster_of):
    roster = roster_of(BRIGHTSPACE.replace("#aquill", "#ada"))
    assert pairs(match(roster, [Student("51", "Ada May Rook", "brightspace")])) == {}


def test_missing_students_go_by_the_same_kind_of_id_as_the_others(roster_of):
    roster = roster_of("Roll No,Name,Email\n1,Ada Quill,ada@example.edu\n2,Bo Fenn,bo@example.edu\n")
    assert [each.id for each in match(roster, [Student("1")]).missing] == ["2"]


@pytest.mark.parametrize(
    ("status", "is_draft", "late"),
    [
        ("Draft (not submitted) - Assignment is overdue by: 2 days", True, True),
        ("Brouillon (non remis)", True, False),
        ("Zur Bewertung abgegeben - 1 Tag 2 Stunden zu spät", False, True),
        ("Submitted for grading - Graded - Extension granted until: 7 March 2030", False, False),
    ],
)
def test_a_worksheets_status_in_any_language(roster_of, status, is_draft, late):
    ada = STUDENTS["moodle"][0]
    matching = match(roster_of(MOODLE.replace("Submitted for grading - 2 hours late", status)), [ada])
    assert (bool(matching.held(ada.id)), matching.complete(Receipt(ada)).late) == (is_draft, late)


def test_namesakes_on_the_roster_are_neither_matched_nor_missing(roster_of):
    matching = match(roster_of(BRIGHTSPACE.replace("Fénn,Bo", "Quill,Ada")), STUDENTS["brightspace"][:1])
    assert [why for _, why in matching.unmatched] == [
        "This could be Ada Quill (aquill) or Ada Quill (bfenn)."
    ]
    assert [student.id for student in matching.missing] == ["cmarlow"]


def test_two_submissions_never_share_a_row(roster_of):
    assert pairs(match(roster_of(CANVAS), [Student("aquill"), Student("S0041")])) == {}
    assert pairs(match(roster_of(CANVAS), [Student("aquill"), Student("Ada Quill")])) == {"aquill": ["4101"]}


def test_a_namesake_who_left_the_course_is_somebody_else(roster_of):
    matching = match(roster_of(CANVAS), [Student("9999", "quillada", "canvas")])
    assert (len(matching.unmatched), len(matching.missing)) == (1, 3)


def test_numbers_that_coincide_are_no_match(roster_of):
    matching = match(roster_of("id,name\n7301,Di Rook\n"), STUDENTS["moodle"][:1])
    assert (matching.people, [student.id for student in matching.missing]) == ({}, ["7301 (roster)"])


def test_a_moodle_group_credits_its_members_and_not_whoever_has_its_number(roster_of):
    heron = Student("52", "Team Heron", "moodle")
    assert pairs(match(roster_of(GROUPS), [heron])) == {"52": ["53", "54"]}
    assert pairs(match(roster_of(GROUPS.replace("Heron", "Crane")), [heron])) == {}


def test_the_roster_completes_a_receipt(roster_of):
    matching = match(roster_of(MOODLE), STUDENTS["moodle"])
    ada, bo = (matching.complete(Receipt(student)) for student in STUDENTS["moodle"])
    assert (ada.late, ada.submitted_at, bo.late, bo.submitted_at) == (
        True,
        "2030-03-04T21:15:00",
        False,
        "",
    )
    ada = STUDENTS["canvas"][0]
    assert match(roster_of(CANVAS), [ada]).complete(Receipt(ada)).student.name == "Quill, Ada"


def test_an_anonymous_moodle_download_matches_once_names_are_revealed(roster_of):
    assert pairs(match(roster_of(MOODLE), [Student("7301", "Participant", "moodle")])) == {"7301": ["7301"]}
