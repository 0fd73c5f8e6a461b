"""An output folder's submissions with their hand marks. A mark follows the work, and then the person."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from treebook_grader.marking.marks_file import WHOLE, Item, Mark, MarksLine, content_id
from treebook_grader.marking.marks_folder import GRADEBOOK, MarksFolder, marks_in
from treebook_grader.marking.outcomes import (
    UNREAD,
    WHY_HELD,
    AnswerToMark,
    Ledger,
    answers_to_mark,
    cents,
    latest,
)
from treebook_grader.marking.rubric import first_items
from treebook_grader.policy.classlist import ClassList, Row
from treebook_grader.policy.grades import UnmarkedGrades
from treebook_grader.results import ExerciseResult, Grade, HandMarks, LessonResult, LessonSheet, RubricItem
from treebook_grader.store.folder import Store
from treebook_grader.wording import counted, some

EARLIER = "(On an earlier version of this answer.) "
NOT_READ = "(This answer could not be read automatically.)"


@dataclass(frozen=True)
class Owner:
    """The student or partners behind one submission that counts."""

    lesson: str
    # The one who handed it in comes first.
    ids: tuple[str, ...]
    # The digests of the work that counts, and of their other hand-ins.
    work: str
    other_works: tuple[str, ...] = ()
    # The other ids under which any of those was once filed.
    former_ids: tuple[str, ...] = ()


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


@dataclass
class Marks:
    """A folder's marks, each with the submission that it belongs to today."""

    records: Sequence[MarksLine]
    owners: Sequence[Owner]
    sheets: Mapping[str, LessonSheet]
    readings: Mapping[str, Mapping[str, int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._by: dict[tuple[str, str, str], set[Owner]] = defaultdict(set)
        for owner in self.owners:
            keys = {"work": (owner.work, *owner.other_works), "id": owner.ids, "former": owner.former_ids}
            for kind, values in keys.items():
                for value in filter(None, values):
                    self._by[owner.lesson, kind, value].add(owner)

    @cached_property
    def seeds(self) -> list[Item]:
        return first_items(self.sheets.values(), self.records)

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger([*self.seeds, *map(self.follow, self.records)])

    def find_owner(self, lesson: str, student: str, work: str = "") -> Owner | None:
        """Return who has the work now, or else who has the id. Among identical work, the id decides."""
        keys = ("work", work), ("id", student), ("former", student)
        holders, named, renamed = (self._by.get((lesson, *key), set()) for key in keys)
        choices = holders & named, holders & renamed, holders, named, renamed
        return next((next(iter(each)) for each in choices if len(each) == 1), None)

    def unique_work(self, owner: Owner) -> str:
        """Return the digest for a mark to follow, or "" if a classmate handed in the very same work."""
        return owner.work if self._by.get((owner.lesson, "work", owner.work)) == {owner} else ""

    def follow(self, record: MarksLine) -> MarksLine:
        """Return a mark under the ids that its owners have today. What is stored does not change."""
        if not isinstance(record, Mark):
            return record
        students = []
        for student, work in zip_longest(record.students, record.works, fillvalue=""):
            owner = self.find_owner(record.lesson, student, work)
            students.append(owner.ids[0] if owner and student not in owner.ids else student)
        return record.model_copy(update={"students": tuple(students)})

    @property
    def notes(self) -> list[str]:
        """Name the marks that belong to no submission. A file of no lesson can have had no score."""
        notes = []
        for (student, lesson), marks in sorted(self.ledger.by_student.items()) if self.records else ():
            given = [f"{mark.where} ({mark.summary})" for mark in latest(marks) if not mark.is_blank]
            if given and lesson and not self.find_owner(lesson, student):
                notes.append(
                    f"{student} has no work for {lesson} here, so {counted(len(given), 'mark')} went unused: "
                    f"{some(given)}. `treebook history` lists withdrawn work, and `treebook choose` brings it back "
                    "with its marks."
                )
        return notes

    def answers(self, result: LessonResult, owner: Owner) -> list[AnswerToMark]:
        """List what can be marked. Unread work that has every score keeps the exercises of that time."""
        sheet = self.sheets.get(result.lesson)
        if sheet and not result.exercises:
            marks = latest(self.ledger.marks(owner.ids, owner.lesson))
            unread = [mark for mark in marks if mark.answer.startswith(UNREAD) and mark.has_score]
            scored = {m.question: m.out_of for m in unread if m.question not in (WHOLE, *sheet.rubrics)}
            has_other_exercises = scored.keys() != sheet.points.keys() - sheet.rubrics.keys()
            if has_other_exercises and cents(sum(scored.values())) == sheet.max_score:
                sheet = replace(sheet, points=scored | {name: sheet.points[name] for name in sheet.rubrics})
        answers = answers_to_mark(result, sheet, owner.work)
        # A mark stays when the same file's written answer is read again without what surrounded it.
        written, readings = [each for each in answers if each.is_written], self.readings.get(owner.work, {})
        earlier = sorted(readings.keys() - {each.digest for each in written})
        for answer in written:
            answer.read_as = tuple(digest for digest in earlier if readings[digest] > len(answer.text))
        return answers

    def apply(self, grade: Grade, owner: Owner) -> Grade:
        """Return the grade with its hand marks. Work that needed review is graded once it has its scores."""
        if not (self.records and (given := self.ledger.marks(owner.ids, owner.lesson))):
            return grade
        answers, marks, result = self.answers(grade.result, owner), HandMarks(), grade.result
        for answer in answers:
            marks = self._with_answer(marks, answer, given)
        if marks.whole is not None:
            result = _by_hand(result, answers[0].out_of)
        elif result.status == "needs_review":
            result = _after_review(result, answers[1:], marks)
        exercises = tuple(_overridden(each, marks) for each in result.exercises)
        return replace(grade, result=replace(result, exercises=exercises), marks=marks)

    def _with_answer(self, marks: HandMarks, answer: AnswerToMark, given: Sequence[Mark]) -> HandMarks:
        """Add what one answer's marks come to. A score for the whole stands for every part."""
        name, (mark, score, hold, overtaken, _) = answer.name, self.ledger.outcome(given, answer)
        if hold and marks.whole is None:
            marks.to_confirm.append(name)
            marks.why_held[name] = WHY_HELD[hold]
        if mark is None:
            return marks
        comment = mark.comment if answer.is_subject_of(mark) else on_earlier_answer(mark.comment)
        if name == WHOLE:
            return replace(marks, remark=comment, whole=None if hold else score)
        if comment:
            marks.comments[name] = comment
        if marks.whole is not None:
            return marks
        if score is not None:
            marks.scores[name] = score
        if mark.extra:
            marks.extra_credit[name] = mark.extra
        if overtaken:
            marks.overtaken.append(name)
        elif not hold and (items := self._items(mark, answer, (score or 0) - mark.extra)):
            marks.items[name] = items
            start = mark.start if mark.points in (None, mark.out_of) else mark.automatic or 0
            marks.starts[name] = cents(mark.scaled(start, answer.out_of))
        return marks

    def _items(self, mark: Mark, answer: AnswerToMark, score: float) -> tuple[RubricItem, ...]:
        """List the items that were given, and on a written answer that lost points, those that were missed."""
        items = {name: self.ledger.items[name][-1] for name in mark.items}
        has_credit = any(each.points > 0 for each in items.values())
        is_short = answer.is_written and mark.has_score and score < answer.out_of - 0.005
        # Where deductions account for the loss, the rest of the rubric was met.
        if is_short and (has_credit or not mark.start or not items):
            every = (each for versions in self.ledger.items.values() for each in versions[-1:])
            rubric = (each for each in every if (each.lesson, each.question) == (mark.lesson, mark.question))
            items |= {each.item: each for each in rubric if each.points > 0 and not each.removed}
        # A typed score with no item to its name does not say which were met.
        missed = False if has_credit or score <= 0 else None
        return tuple(
            RubricItem(each.text, cents(each.worth(answer.out_of)), each.comment)
            if each.item in mark.items
            else RubricItem(each.text, cents(each.worth(answer.out_of)), given=missed)
            for each in sorted(items.values(), key=lambda each: each.place)
        )


def read_marks(
    store: Store, owners: Iterable[Owner], sheets: Mapping[str, LessonSheet], course: str = ""
) -> Marks:
    """Read a folder's marks. If it is from an nbgrader `course`, that course's gradebook has the last word."""
    folder = MarksFolder(store)
    records = folder.records()
    if course:
        over_all = {"replaces": tuple(record.id for record in records)}
        records += [mark.model_copy(update=over_all) for mark in marks_in(Path(course) / GRADEBOOK)]
    return Marks(records, list(owners), sheets, folder.readings())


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


def on_earlier_answer(comment: str) -> str:
    return comment and EARLIER + comment.removeprefix(EARLIER)


def _overridden(exercise: ExerciseResult, marks: HandMarks) -> ExerciseResult:
    """Drop the tutor's complaint about an answer to which a person gave full marks."""
    name = exercise.name
    given = cents(marks.scores.get(name, 0) - marks.extra_credit.get(name, 0))
    if name in marks.to_confirm or not exercise.score < exercise.max_score <= given:
        return exercise
    return replace(exercise, mistake="", observation="", advice="", cause="", line="", checks=())


def _by_hand(result: LessonResult, max_score: float) -> LessonResult:
    return replace(result, status="graded", reason=f"Marked by hand. {result.reason}", max_score=max_score)


def _after_review(result: LessonResult, answers: Sequence[AnswerToMark], marks: HandMarks) -> LessonResult:
    """Count work that needed review as graded, if each exercise in doubt has its score."""
    exercises = [each for each in answers if not each.is_written]
    settled = marks.scores.keys() - marks.to_confirm
    if not answers or any(each.needs_score and each.name not in settled for each in exercises or answers):
        return result
    unread = [ExerciseResult(each.name, marks.scores.get(each.name, 0), each.out_of) for each in exercises]
    written = (each for each in answers if each.is_written)
    unread += [ExerciseResult(each.name, 0, each.out_of, manual=True, text=NOT_READ) for each in written]
    graded = _by_hand(result, round(sum(each.out_of for each in exercises), 2))
    return replace(graded, exercises=result.exercises or tuple(unread))
