"""A row's grade before any hand mark or penalty. The reports and the marking page both begin from it."""

from collections.abc import Callable

from treebook_grader.batch.store import Entry
from treebook_grader.own_numbers_in_class import ClassNumbers
from treebook_grader.policy.classlist import ClassList, Row
from treebook_grader.results import Grade, LessonResult


class Unmarked:
    def __init__(self, people: ClassList, result_of: Callable[[Entry], LessonResult]) -> None:
        self._result_of = result_of
        known_as = {
            id: [text for each in members for text in (*each.keys, each.student.name)]
            for id, members in people.people.members.items()
        }
        self.numbers = ClassNumbers(map(self._stored, people.rows), known_as=known_as)

    def grade(self, row: Row) -> Grade:
        return self.numbers.checked(self._stored(row))

    def _stored(self, row: Row) -> Grade:
        result = self._result_of(row.entry)
        return Grade(row.entry.receipt, result, partners=row.partners, handed_in_by=row.handed_in_by)
