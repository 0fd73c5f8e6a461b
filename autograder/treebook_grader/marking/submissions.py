"""The submissions in an output folder that people can mark."""

from dataclasses import replace
from typing import NamedTuple

from treebook_grader.marking.marks import Marks, Owner, read_marks
from treebook_grader.marking.marks_file import content_id
from treebook_grader.marking.marks_folder import MarksFolder
from treebook_grader.marking.outcomes import AnswerToMark
from treebook_grader.policy.classlist import ClassList, Row
from treebook_grader.policy.grades import UnmarkedGrades
from treebook_grader.results import Grade
from treebook_grader.store.folder import Store


class SubmissionToMark(NamedTuple):
    """One submission, which partners share. Its grade has no hand marks yet."""

    owner: Owner
    grade: Grade
    answers: list[AnswerToMark]


class SubmissionsToMark:
    """The work that counts in a folder. Reading it also keeps a copy of each answer as markers will see it."""

    def __init__(self, store: Store) -> None:
        self.version, self.folder, record = store.stamp(), MarksFolder(store), store.load()
        unmarked = UnmarkedGrades(store, record)
        rows = (row for row in unmarked.class_list.rows if row.choice and not row.handed_in_by)
        grades = {owner_of(row, unmarked.class_list): unmarked.of(row) for row in rows}
        self.marks = read_marks(store, grades, record.sheets, record.setup.course)
        self.submissions = [
            SubmissionToMark(owner, grade, self.marks.answers(grade.result, owner))
            for owner, grade in grades.items()
        ]
        # All that a page may show, by digest: the answers, and the problems that were drawn for single students.
        self.texts = self.folder.remember(answer for each in self.submissions for answer in each.answers)
        workings = {each.working for grade in grades.values() for each in grade.result.exercises}
        self.texts |= {content_id(text): (text, {}) for text in workings if text}

    def marks_now(self) -> Marks:
        """Return the marks with those that were given since the folder was read."""
        return replace(self.marks, records=self.folder.records())


def remember_marked_answers(store: Store) -> None:
    """Note what each work's answers were read as, which a folder of an older format has not yet done."""
    if MarksFolder(store).records():
        SubmissionsToMark(store)


def owner_of(row: Row, class_list: ClassList) -> Owner:
    """Return whose marks a row with work has. Partners' rows give the same."""
    assert row.choice
    hand_ins, first = row.choice.ordered, row.handed_in_by or row.person.id
    ids = {row.person.id, *(each.id for each in row.partners)}
    students = [one for each in hand_ins for one in (each.receipt.student, class_list.record.owner_of(each))]
    work = row.choice.hand_in.work_digest
    return Owner(
        row.lesson,
        (first, *sorted(ids - {first})),
        work,
        tuple(sorted({each.work_digest for each in hand_ins} - {work})),
        tuple(sorted({each.id for each in students} - ids)),
    )
