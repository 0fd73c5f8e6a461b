"""The work in an output folder that people can mark, and what of it still needs them."""

from collections.abc import Mapping
from dataclasses import dataclass

from treebook_grader.batch.store import Store
from treebook_grader.marking.ledger import Ledger
from treebook_grader.marking.marks import read_marks
from treebook_grader.marking.outcomes import Outcome, outcome
from treebook_grader.marking.parts import Part
from treebook_grader.marking.records import content_id
from treebook_grader.marking.seen import Seen
from treebook_grader.policy.classlist import ClassList
from treebook_grader.policy.unmarked import Unmarked
from treebook_grader.results import ExerciseResult, Grade, LessonSheet


@dataclass(frozen=True)
class Paper:
    """One submission. Its grade has no hand marks yet."""

    grade: Grade
    team: list[str]
    parts: list[Part]

    @property
    def lesson(self) -> str:
        return self.grade.result.lesson

    def outcome(self, ledger: Ledger, part: Part) -> Outcome:
        return outcome(ledger, ledger.marks(self.team, self.lesson, part.name), part)

    def awaits_marker(self, ledger: Ledger) -> bool:
        outcomes = ((part, self.outcome(ledger, part)) for part in self.parts)
        return any(found.hold or (part.needs_score and found.score is None) for part, found in outcomes)


@dataclass(frozen=True)
class Pile:
    papers: list[Paper]
    sheets: Mapping[str, LessonSheet]

    def workings(self) -> dict[str, Seen]:
        """The problems that were drawn for single students, as Markdown to show beside their answers."""
        exercises = (each for paper in self.papers for each in paper.grade.result.exercises)
        return {working_key(each): Seen(each.working) for each in exercises if each.working}


def working_key(exercise: ExerciseResult) -> str:
    return exercise.working and content_id(exercise.working)


def read_pile(store: Store) -> Pile:
    """Partners have one paper between them."""
    index = store.load_index()
    people = ClassList(store, index)
    results = {id(row.entry): store.result_of(row.entry) for row in people.rows}
    unmarked = Unmarked(people, lambda entry: results[id(entry)])
    marks, papers = read_marks(store, index), []
    for row in people.rows:
        if row.has_work and not row.handed_in_by:
            grade, team = unmarked.grade(row), [each.id for each in (row.student, *row.partners)]
            papers.append(Paper(grade, team, marks.parts(grade.result, team, row.entry.work_digest)))
    return Pile(papers, index.sheets)
