"""What the marks for one answer come to today. page/outcomes.js does the same, and a test compares the two."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeVar

from treebook_grader.marking.marks_file import WHOLE, Item, Mark, MarksLine
from treebook_grader.results import ExerciseResult, LessonResult, LessonSheet
from treebook_grader.work import Cell

# In place of the digest of an answer that the grader could not get at.
UNREAD = "unread"

Version = TypeVar("Version", Item, Mark)
Hold = Literal["", "conflict", "item", "changed", "regraded", "range", "readable"]

WHY_HELD: dict[Hold, str] = {
    "conflict": "Markers disagree.",
    "item": "Markers disagree about a rubric item.",
    "changed": "The answer changed after it was marked.",
    "regraded": "The automatic score moved after it was overridden.",
    "range": "The mark is out of range.",
    "readable": "It was scored as a whole by hand, and can now be graded.",
}


@dataclass
class AnswerToMark:
    """One exercise of a submission, or the whole submission."""

    name: str
    out_of: float
    # The digest of the whole work, which tells one unreadable file from the next.
    work: str
    is_written: bool = False
    # Whether there is no final score until a person gives one here.
    needs_score: bool = False
    automatic: float | None = None
    # None if it could not be read.
    exercise: ExerciseResult | None = None
    # The digests that this same file's answer had when the grader took more of the notebook for it.
    read_as: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return (self.exercise.text or self.exercise.code) if self.exercise else ""

    @cached_property
    def digest(self) -> str:
        if not self.exercise:
            return f"{UNREAD} {self.work[:12]}".strip()
        # Format 1 took stars off the ends of a written answer, and its marks must still fit.
        text = self.text.strip("* \n") if self.is_written else self.text
        return Cell("code", "\n".join([text, *sorted(self.exercise.attachments.values())])).digest

    def is_subject_of(self, mark: Mark) -> bool:
        return mark.answer in (self.digest, *self.read_as) or (mark.answer == UNREAD and not self.exercise)


def answers_to_mark(result: LessonResult, sheet: LessonSheet | None, work: str = "") -> list[AnswerToMark]:
    """List a result's answers. The first is the whole submission, which takes a score only if it was not read.

    A result's own points count, since it may be of another edition than the sheet.
    """
    if result.status not in ("graded", "needs_review"):
        return []
    if sheet and not result.exercises:
        unread = [
            AnswerToMark(name, sheet.points[name], work, name in sheet.rubrics, needs_score=True)
            for name in sheet.rubrics | sheet.points
        ]
        return [AnswerToMark(WHOLE, round(sum(sheet.points.values()), 2), work), *unread]
    # With no doubt to point at, it is the whole of a submission that needs review.
    doubt_all = result.status == "needs_review" and not any(each.doubt for each in result.exercises)
    answers = [AnswerToMark(WHOLE, 0, work)]
    for each in (*result.manual, *result.automatic):
        needs_score = each.attempted if each.manual else doubt_all or bool(each.doubt)
        automatic = None if each.manual and each.attempted else each.score
        answers.append(
            AnswerToMark(each.name, each.max_score, work, each.manual, needs_score, automatic, each)
        )
    return answers


class MarkOutcome(NamedTuple):
    # None if there is none, or if several disagree. Those are then the `rivals`.
    mark: Mark | None = None
    # With any extra credit. None leaves the automatic score, if there is one.
    score: float | None = None
    # Why a person must look again before the score is final.
    hold: Hold = ""
    # An override that raised the score, and that the automatic score has since reached.
    overtaken: bool = False
    rivals: tuple[Mark, ...] = ()


class Ledger:
    """Marks and rubric items, indexed. They form a set, so their order and repetition cannot matter."""

    def __init__(self, records: Iterable[MarksLine]) -> None:
        self.records = {record.id: record for record in records}
        self.by_student: dict[tuple[str, str], list[Mark]] = defaultdict(list)
        versions: dict[str, list[Item]] = defaultdict(list)
        for record in self.records.values():
            if isinstance(record, Item):
                versions[record.item].append(record)
            else:
                for student in record.students:
                    self.by_student[student, record.lesson].append(record)
        # Each item's versions that nothing replaces. Several mean that markers changed it apart.
        self.items = {name: latest(each) for name, each in versions.items()}

    def marks(self, team: Sequence[str], lesson: str) -> list[Mark]:
        """Return every mark that any of the team was ever given."""
        return list({mark.id: mark for id in team for mark in self.by_student.get((id, lesson), ())}.values())

    def outcome(self, marks: Sequence[Mark], answer: AnswerToMark) -> MarkOutcome:
        """Work out an answer's score from its owners' marks. Those for this very answer come first."""
        standing = _standing([mark for mark in marks if mark.question == answer.name], answer)
        current = list(filter(answer.is_subject_of, standing))
        if not (marks := current or standing):
            return MarkOutcome()
        if any(len(set(map(cents, self._prices(item, answer)))) != 1 for m in marks for item in m.items):
            return MarkOutcome(marks[-1], hold="item")
        if not (mark := self._agreed(marks, answer)):
            return MarkOutcome(hold="conflict" if current else "changed", rivals=tuple(marks))
        if answer.name == WHOLE and not answer.out_of and mark.typed is not None:
            return MarkOutcome(mark, hold="readable")
        given, overtaken = self._given(mark, answer), False
        hold: Hold = ""
        if given is not None and not 0 <= given <= cents(answer.out_of):
            return MarkOutcome(mark, hold="range")
        if mark.unconfirmed or not current:
            hold = "changed" if given is not None or mark.extra else ""
        elif given is not None and mark.automatic is not None and answer.automatic is not None:
            then, now = cents(mark.scaled(mark.automatic, answer.out_of)), cents(answer.automatic)
            # Scaling to other points can move a rounded score by a hundredth.
            has_moved = abs(now - then) > 0.015
            if has_moved and then <= given < now and not answer.needs_score:
                given, overtaken = None, True
            elif has_moved and given != now and (given < then or given < now):
                hold = "regraded"
        if given is None and mark.extra and not answer.needs_score:
            given = answer.automatic
        return MarkOutcome(mark, None if given is None else cents(given + mark.extra), hold, overtaken)

    def _agreed(self, marks: Sequence[Mark], answer: AnswerToMark) -> Mark | None:
        """Join marks into one that has every comment. Return None if their scores or extra credit differ."""
        scored = [mark for mark in marks if self._given(mark, answer) is not None]
        extras = {mark.extra for mark in marks if mark.extra}
        if len({(self._given(mark, answer), mark.extra) for mark in scored}) > 1 or len(extras) > 1:
            return None
        # One with rubric items tells the student more.
        chosen = max(reversed(scored or marks), key=lambda mark: bool(mark.items))
        comment = "\n\n".join(dict.fromkeys(mark.comment for mark in marks if mark.comment))
        return chosen.model_copy(update={"comment": comment, "extra": sum(extras)})

    def _prices(self, item: str, answer: AnswerToMark) -> list[float]:
        return [version.worth(answer.out_of) for version in self.items.get(item, ())]

    def _given(self, mark: Mark, answer: AnswerToMark) -> float | None:
        """Return the score before extra credit, or None if the mark gives none."""
        if mark.typed is not None:
            return cents(mark.scaled(mark.typed, answer.out_of))
        from_items = sum(self._prices(item, answer)[-1] for item in mark.items)
        # Items without points are only comments on an exercise that has its score.
        if mark.points is None and not (mark.items and (cents(from_items) or answer.needs_score)):
            return None
        return cents(mark.scaled(mark.start, answer.out_of) + from_items)


def latest(versions: Sequence[Version], kept: Iterable[str] = ()) -> list[Version]:
    """Return the versions that nothing replaces, or whose ids are `kept`, oldest first."""
    replaced = {earlier for version in versions for earlier in version.replaces}.difference(kept)
    return sorted((each for each in versions if each.id not in replaced), key=lambda each: (each.at, each.id))


def cents(points: float) -> float:
    """Round to two decimals, with halves up as on the page."""
    return math.floor(points * 100 + 0.5 + 1e-6) / 100


def _standing(marks: Sequence[Mark], answer: AnswerToMark) -> list[Mark]:
    """Return the marks that stand. One for `answer` does if it was replaced only on other work, for other answers."""
    by_id, own = {mark.id: mark for mark in marks}, {mark.id for mark in marks if answer.is_subject_of(mark)}
    ended = {id for mark in marks for id in own.intersection(mark.replaces) if by_id[id].works == mark.works}
    earlier, later = set[str](), own
    while later := {id for each in later & by_id.keys() for id in by_id[each].replaces} - earlier:
        earlier |= later
    return [mark for mark in latest(marks, own - ended - earlier) if not mark.is_blank]
