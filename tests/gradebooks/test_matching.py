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
        "Monday, 4 March 2030, 9:15 PM",
        False,
        "",
    )
    ada = STUDENTS["canvas"][0]
    assert match(roster_of(CANVAS), [ada]).complete(Receipt(ada)).student.name == "Quill, Ada"


def test_an_anonymous_moodle_download_matches_once_names_are_revealed(roster_of):
    assert pairs(match(roster_of(MOODLE), [Student("7301", "Participant", "moodle")])) == {"7301": ["7301"]}
