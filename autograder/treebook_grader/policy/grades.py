"""Each row's grade before any hand mark. The reports and the marking page both begin from it."""

from dataclasses import replace
from pathlib import Path

from treebook_grader.policy.classlist import ClassList, Row
from treebook_grader.policy.lateness import LatePenalties
from treebook_grader.policy.own_numbers_in_class import ClassNumbers
from treebook_grader.results import Grade, LessonResult
from treebook_grader.store.folder import Store
from treebook_grader.store.record import HandIn, Record
from treebook_grader.wording import number

NO_COPY = "It has to be graded again, and no copy of it was kept. Give its file or its download again."
NOT_GRADED = "It has no result under the present tests. Run `treebook grade` on this folder again."


class UnmarkedGrades:
    """The grades before hand marks: a function of the record, and for slip days of the other weeks' records.

    The class list says who has a row and with whose work. The row's grade is that work's result, with what the
    whole class shows about own numbers, and what lateness costs. Nothing is written.
    """

    def __init__(self, store: Store, record: Record) -> None:
        self.class_list = class_list = ClassList(store, record)
        self.penalties = LatePenalties(class_list)
        known_as = {
            person.id: [text for each in person.members for text in (*each.ids, each.student.name)]
            for person in class_list.people
        }
        self._numbers = ClassNumbers(map(self._alone, class_list.rows), known_as)
        self.notes = [*class_list.notes, *self.penalties.week.notes, *self._numbers.notes]

    def of(self, row: Row, whole: bool = True) -> Grade:
        lines = history(row, self.class_list) if row.choice and len(row.choice.ordered) > 1 else []
        grade = self._numbers.checked(self._alone(row, whole))
        return replace(grade, lateness=self.penalties.of(row), history=tuple(lines), advice=row.advice)

    def _alone(self, row: Row, whole: bool = False) -> Grade:
        counted, result, reason = row.work, None, row.reason
        if counted and not row.status and not (result := self.class_list.stored_result(counted, whole)):
            reason = NOT_GRADED if self.class_list.store.has_work(counted.stored_as) else NO_COPY
        if result is None:
            sheet = self.class_list.record.sheets.get(row.lesson)
            most = sheet.max_score if sheet else None
            result = LessonResult(row.lesson, row.status or "needs_review", most, reason)
        receipt = self.penalties.week.timing(row)[0]
        return Grade(receipt, result, partners=row.partners, handed_in_by=row.handed_in_by)


def history(row: Row, class_list: ClassList) -> list[str]:
    """Return a line for each hand-in that could count for a row with work, oldest first."""
    assert row.choice
    counts, why_not = "It needs review." if row.status else "It counts.", row.choice.why_not
    lines = [f"{describe(each, class_list)} {why_not.get(each.id, counts)}" for each in row.choice.ordered]
    return [*lines, row.advice] if row.advice else lines


def describe(hand_in: HandIn, class_list: ClassList) -> str:
    """Describe a hand-in: its id and file, the source's evidence, and its automatic score if that is known."""
    receipt, result = hand_in.receipt, class_list.stored_result(hand_in)
    within = f"{Path(hand_in.source.absolute).name}: " if hand_in.source and not hand_in.is_loose else ""
    score = f"automatic score {number(result.score)}" if result and result.exercises else ""
    facts = [within + receipt.file, receipt.submitted_at, "late" if receipt.late else "", score]
    return f"{hand_in.id}  {', '.join(filter(None, facts))}."
