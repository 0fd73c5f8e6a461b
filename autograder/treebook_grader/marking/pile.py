"""The work in an output folder that people can mark, and what of it still needs them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from treebook_grader.batch.store import Index
from treebook_grader.marking.ledger import Ledger
from treebook_grader.marking.marks import Marks
from treebook_grader.marking.outcomes import Outcome, outcome
from treebook_grader.marking.parts import Part
from treebook_grader.results import Grade, LessonSheet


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


def pile_of(unmarked: Iterable[Grade], index: Index, marks: Marks) -> Pile:
    """Partners have one paper between them."""
    digests = {(entry.receipt.student.id, entry.lesson): entry.work_digest for entry in index.entries}
    papers = []
    for grade in unmarked:
        team = [student.id for student in (grade.receipt.student, *grade.partners)]
        # A team's unreadable file has its lesson only in the team's row.
        digest = digests.get((team[0], grade.result.lesson), digests.get((team[0], ""), ""))
        if not grade.handed_in_by and (parts := marks.parts(grade.result, team, digest)):
            papers.append(Paper(grade, team, parts))
    return Pile(papers, index.sheets)
