import random

import pytest

from gradebooks.gradebook_samples import BRIGHTSPACE, CANVAS, EXPORTS, MOODLE, STUDENTS
from treebook_grader.people.index import People
from treebook_grader.results import Student

GROUPS = """\
Identifier,Full name,Status,Group,Grade,Maximum Grade
Participant 52,Ada Quill,Submitted,Team Wren,,10
Participant 53,Bo Fenn,Submitted,Team Heron,,10
Participant 54,Cy Marlow,Submitted,Team Heron,,10
"""
PLAIN = """\
id,username,name,email
0041,aquill,Ada Quill,ada@example.edu
204200,b_fenn,Bo Fenn,bo@example.edu
2030,ann,Ann Lee,work@example.org
1,ann-marie,Ann-Marie Roy,amr@example.edu
"""


def people_of(*sources, roster=None):
    return People([[Student(x) if isinstance(x, str) else x for x in each] for each in sources], roster)


def places(people):
    """Where on the roster each person who handed in is."""
    return {one.id: [each.id for each in one.enrolments] for one in people if not one.is_absent}


def absent(people):
    return [person.id for person in people if person.is_absent]


@pytest.mark.parametrize("lms", EXPORTS)
def test_who_is_missing(roster_of, lms):
    people = people_of(STUDENTS[lms], roster=roster_of(EXPORTS[lms]))
    assert [(each.is_listed, each.is_absent) for each in people] == [(True, False)] * 2 + [(True, True)]


@pytest.mark.parametrize("folder", ["0041", "41", "AQuill", "ada@example.edu", "ada", "４１"])
def test_a_folder_may_be_named_for_any_id(roster_of, folder):
    people = people_of([folder], roster=roster_of(PLAIN))
    assert places(people) == {folder: ["0041"]} and not people.of(Student(folder)).is_unconfirmed


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *(
            (f"Essay 1{gap}aquill{gap}my answers", "0041")
            for gap in ("_", "-", " ", ".", " - ", "+", "__", ",")
        ),
        ("Quill_Ada_0041", "0041"),
        ("report[ada@example.edu]2030-03-04", "0041"),
        ("x_b_fenn_notes", "204200"),
        ("204200-entropy", "204200"),
        ("ann-marie_v2", "1"),
        ("ann (1)", "2030"),
        # A given name, a year and a count are ids only by chance.
        ("ann sophie", None),
        ("zed_2030", None),
        ("zed work", None),
        ("hw_1_zed", None),
        ("aquill_b_fenn", None),
        ("Bo Fenn_aquill", None),
    ],
)
def test_an_id_inside_a_name(roster_of, name, expected):
    person = people_of([name], roster=roster_of(PLAIN)).of(Student(name))
    assert [each.id for each in person.enrolments] == ([expected] if expected else [])
    assert not person.is_unconfirmed


def test_a_download_shows_where_its_ids_stand(roster_of):
    names = ["Essay_ann_first go", "Essay_bo_mine", "Essay_bo_mine again", "Essay_cy_x", "Essay_zed_for di"]
    people = people_of(names, roster=roster_of("id\nann\nbo\ncy\ndi\n"))
    assert [people.of(Student(name)).id for name in names[:4]] == ["ann", "bo", "bo", "cy"]
    assert absent(people) == ["di"]


@pytest.mark.parametrize("student", [Student("ada_quill"), Student("9", "quillada", "canvas")])
def test_a_name_alone_is_unconfirmed(roster_of, student):
    person = people_of([student], roster=roster_of("id,name\ns1,Adá Quill\n")).of(student)
    assert (person.enrolments[0].id, person.is_unconfirmed) == ("s1", True)


@pytest.mark.parametrize("name", ["Ada Quill", "Quill, Ada", "ada.quill", "AdaQuill", "aquill Ada Quill"])
def test_brightspace_names_however_they_are_joined(roster_of, name):
    people = people_of([Student("51", name, "brightspace")], roster=roster_of(BRIGHTSPACE))
    assert places(people) == {"51": ["aquill"]} and not people.find("51").is_unconfirmed


def test_namesakes_on_the_roster_are_neither_matched_nor_missing_unless_an_id_tells(roster_of):
    roster = roster_of(BRIGHTSPACE.replace("Fénn,Bo", "Quill,Ada"))
    people = people_of(STUDENTS["brightspace"][:1], roster=roster)
    assert (places(people), absent(people)) == ({"51": []}, ["cmarlow"])
    told = Student("51", "Ada Quill", "brightspace", ("0042",))
    assert places(people_of([told], roster=roster)) == {"51": ["bfenn"]}


@pytest.mark.parametrize(
    ("export", "student"),
    [
        (BRIGHTSPACE.replace("#aquill", "#ada"), Student("51", "Ada May Rook", "brightspace")),
        (CANVAS, Student("9999", "quillada", "canvas")),
        ("id,name\n7301,Di Rook\n", Student("7301", "Ada Quill", "moodle")),
        (GROUPS.replace("Heron", "Crane"), Student("52", "Team Heron", "moodle")),
    ],
    ids=["a first name", "a namesake who left", "numbers that coincide", "a group's number"],
)
def test_what_is_somebody_else(roster_of, export, student):
    roster = roster_of(export)
    people = people_of([student], roster=roster)
    assert places(people) == {student.id: []} and len(absent(people)) == len(roster.people)


def test_missing_students_go_by_the_same_kind_of_id_as_the_others(roster_of):
    roster = roster_of("Roll No,Name,Email\n1,Ada Quill,ada@example.edu\n2,Bo Fenn,bo@example.edu\n")
    assert absent(people_of(["1"], roster=roster)) == ["2"]


def test_ids_in_one_row_of_the_roster_are_one_person_and_a_name_is_not_enough(roster_of):
    people = people_of(STUDENTS["canvas"][:1], ["aquill"], ["S0041", "Ada Quill"], roster=roster_of(CANVAS))
    assert places(people) == {"4101": ["4101"], "Ada Quill": []}
    assert people.of(Student("S0041")) is people.find("AQUILL", by_name=False) is people.find("4101")


def test_one_system_has_one_id_for_a_student(roster_of):
    twice = [Student(number, "Ada Quill", "brightspace") for number in ("51", "59")]
    assert places(people_of(twice, roster=roster_of(BRIGHTSPACE))) == {"51": [], "59": []}


@pytest.mark.parametrize(
    ("sources", "ids"),
    [
        ([["ann", "bo"], ["ann_v2"], ["BO"], ["week1-ann"]], ["ann", "BO"]),
        ([["ann", "bo"], ["ann marie"]], ["ann", "ann marie", "bo"]),
        ([["ann", "ann (1)"]], ["ann", "ann (1)"]),
        ([["Ann", "ann"], ["ANN"]], ["ANN", "Ann", "ann"]),
    ],
)
def test_resubmissions_without_a_roster(sources, ids):
    assert sorted(person.id for person in people_of(*sources)) == sorted(ids)


def test_ids_that_differ_only_in_case_have_keys_of_their_own():
    people = people_of(["Ann", "ann"])
    one, other = people
    assert set(one.keys).isdisjoint(other.keys) and people.find("ANN") is None
    assert people_of(["ann"]).find("ann").keys[0] == other.keys[0]


def test_a_caller_says_whether_a_name_will_do(roster_of):
    people = people_of(STUDENTS["canvas"], roster=roster_of(CANVAS))
    assert [people.find(text).id for text in ("4101", "aquill", "Ada Quill")] == ["4101"] * 3
    assert people.find("Ada Quill", by_name=False) is None and people.find("nobody") is None


@pytest.mark.parametrize("seed", range(20))
def test_the_order_of_the_sources_never_matters(roster_of, seed):
    chance = random.Random(seed)
    names = [
        "aquill",
        "AQuill",
        "S0041",
        "aquill_v2",
        "Ada Quill",
        "bfenn",
        "x-bfenn-y",
        "zed",
        "Zed",
        "zed (1)",
    ]
    pool = [*names, *STUDENTS["canvas"], *STUDENTS["brightspace"]]
    sources = [chance.sample(pool, chance.randint(1, 3)) for _ in range(6)]
    roster = roster_of(CANVAS) if seed % 2 else None

    def summary(sources):
        return [(one.student, one.keys, one.problem) for one in people_of(*sources, roster=roster)]

    assert summary(sources) == summary([each[::-1] for each in chance.sample(sources, 6)])


def test_a_moodle_group_is_a_person_with_members(roster_of):
    people = people_of([Student("52", "Team Heron", "moodle")], roster=roster_of(GROUPS))
    heron = people.find("Cy Marlow")
    assert (heron.id, [each.id for each in heron.members], absent(people)) == (
        "52",
        ["53", "54"],
        ["52 (roster)"],
    )
    assert [each.is_called("Marlow, Cy") for each in heron.members] == [False, True]


@pytest.mark.parametrize(
    ("status", "is_draft", "late"),
    [
        ("Draft (not submitted) - Assignment is overdue by: 2 days", True, True),
        ("Submitted for grading \u2013 2 hours late", False, True),
        ("Brouillon (non remis)", True, False),
        ("Zur Bewertung abgegeben - 1 Tag 2 Stunden zu spät", False, True),
        ("Submitted for grading - Graded - Extension granted until: 7 March 2030", False, False),
    ],
)
def test_a_worksheet_tells_drafts_and_lateness_in_any_language(roster_of, status, is_draft, late):
    ada = STUDENTS["moodle"][0]
    people = people_of(
        [ada], roster=roster_of(MOODLE.replace("Submitted for grading - 2 hours late", status))
    )
    [listed] = people.of(ada).enrolments
    assert (bool(people.of(ada).draft), listed.late) == (is_draft, late)
    assert listed.submitted_at == "2030-03-04T21:15:00"


def test_an_anonymous_moodle_download_matches_once_names_are_revealed(roster_of):
    people = people_of([Student("7301", "Participant", "moodle")], roster=roster_of(MOODLE))
    assert people.find("7301").student.name == "Ada Quill"
