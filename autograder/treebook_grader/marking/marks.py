"""Joining a stored result and its hand marks into a Grade."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from treebook_grader.batch.store import Entry, Index, Store
from treebook_grader.marking.gradebook import GRADEBOOK, MARKER, marks_in
from treebook_grader.marking.ledger import Ledger, MarksFolder
from treebook_grader.marking.outcomes import WHY_HELD, Outcome, cents, outcome
from treebook_grader.marking.parts import UNREAD, Part, parts_of
from treebook_grader.marking.records import WHOLE
from treebook_grader.marking.seen import remember
from treebook_grader.results import (
    ExerciseResult,
    Grade,
    HandMarks,
    LessonResult,
    LessonSheet,
    RubricItem,
    WrittenAnswer,
)

EARLIER = "(On an earlier version of this answer.) "
NOT_READ = "(This answer could not be read automatically.)"


@dataclass(frozen=True)
class Marks:
    ledger: Ledger
    sheets: Mapping[str, LessonSheet]

    def grade(self, entry: Entry, result: LessonResult, team: Sequence[str] = ()) -> Grade:
        """`team` has the ids of any partners who share the entry. Work that needed review is graded once scored."""
        ids, marks = [entry.receipt.student.id, *team], HandMarks()
        if not self.ledger.questions(ids, entry.lesson):
            return Grade(entry.receipt, result)
        parts = self.parts(result, ids, entry.work_digest)
        for part in parts:
            found = outcome(self.ledger, self.ledger.marks(ids, entry.lesson, part.name), part)
            marks = self._with(marks, part, found)
        if result.status == "needs_review":
            result = _after_review(result, parts, marks)
        return Grade(entry.receipt, result, marks)

    def parts(self, result: LessonResult, team: Sequence[str], work_digest: str) -> list[Part]:
        """Unread work that was scored whole keeps the exercises of that time, if the lesson has others now."""
        sheet = self.sheets.get(result.lesson)
        if sheet and not result.exercises:
            scored = {
                name: mark.out_of
                for name in self.ledger.questions(team, result.lesson)
                for mark in self.ledger.marks(team, result.lesson, name)
                if name != sheet.written_name and mark.answer.startswith(UNREAD) and mark.points is not None
            }
            if (
                scored
                and scored.keys() != sheet.points.keys()
                and cents(sum(scored.values())) == sheet.max_score
            ):
                sheet = replace(sheet, points=scored)
        return parts_of(result, sheet, work_digest)

    def _with(self, marks: HandMarks, part: Part, found: Outcome) -> HandMarks:
        name, mark = part.name, found.mark
        if found.hold:
            marks.to_confirm.append(name)
            marks.why_held[name] = WHY_HELD[found.hold]
        if mark is None:
            return marks
        comment = mark.comment if part.is_answer(mark.answer) else on_earlier_answer(mark.comment)
        if name == WHOLE:
            return replace(marks, remark=comment)
        if comment:
            marks.comments[name] = comment
        if found.score is not None:
            marks.scores[name] = found.score
        if mark.extra:
            marks.extra_credit[name] = mark.extra
        if found.overtaken:
            marks.overtaken.append(name)
        elif mark.items and not found.hold:
            items = sorted((self.ledger.item(item)[-1] for item in mark.items), key=lambda item: item.place)
            marks.items[name] = tuple(
                RubricItem(item.text, cents(item.scaled(item.points, part.out_of)), item.comment)
                for item in items
            )
        return marks


def read_marks(store: Store, index: Index) -> Marks:
    """An nbgrader course's marks have one home, which is that course's gradebook."""
    records = open_folder(store).records()
    if index.course:
        entered = marks_in(Path(index.course) / GRADEBOOK)
        earlier = tuple(record.id for record in records)
        records += [mark.model_copy(update={"replaces": earlier}) for mark in entered]
    return Marks(Ledger(records), index.sheets)


def open_folder(store: Store) -> MarksFolder:
    """Copies in the marks of format 1, the first time. Its gradebook is left as it is."""
    folder = MarksFolder(store.folder)
    if not (folder.path / f"{MARKER}.jsonl").exists() and (
        old := marks_in(store.folder / "marking" / GRADEBOOK)
    ):
        marked = {mark.answer for mark in old}
        remember(folder, [part for part in _stored_parts(store) if part.digest in marked])
        folder.add(old)
    return folder


def on_earlier_answer(comment: str) -> str:
    return comment and EARLIER + comment.removeprefix(EARLIER)


def _stored_parts(store: Store) -> Iterator[Part]:
    """Format 1 removed no result, so they include answers that have since been replaced."""
    for path in store.results.glob("*.json"):
        with suppress(ValueError):
            yield from parts_of(store.load(path.stem), None)


def _after_review(result: LessonResult, parts: Sequence[Part], marks: HandMarks) -> LessonResult:
    exercises = [part for part in parts if part.name != WHOLE and not part.is_written]
    settled = marks.scores.keys() - marks.to_confirm
    if not exercises or any(part.needs_score and part.name not in settled for part in exercises):
        return result
    unread = (
        WrittenAnswer(part.name, part.out_of, NOT_READ)
        for part in parts
        if part.is_written and part.text is None
    )
    return replace(
        result,
        status="graded",
        reason=f"Marked by hand. {result.reason}",
        max_score=round(sum(part.out_of for part in exercises), 2),
        exercises=result.exercises
        or tuple(ExerciseResult(part.name, marks.scores[part.name], part.out_of) for part in exercises),
        written=result.written or next(unread, None),
    )
