"""Whose scores moved since the reports were last written, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from treebook_grader.policy.classlist import Row
from treebook_grader.results import Grade, Lateness
from treebook_grader.store.record import Record

FINAL = "final score"


@dataclass(frozen=True)
class ReportedRow:
    """What the reports said of one row."""

    student: str
    lesson: str
    score: float | None
    final_score: float | None
    days_late: int
    share_lost: float
    work_digest: str
    fingerprint: str
    # By exercise: what counted, and what a person gave.
    scores: dict[str, float]
    by_hand: dict[str, float]
    # A student's row goes by another of their ids once their first upload is in.
    aliases: tuple[str, ...] = ()

    @classmethod
    def of(cls, record: Record, row: Row, grade: Grade) -> Self:
        hand_in, marks, late = row.work, grade.marks, grade.lateness or Lateness()
        grading = hand_in and record.gradings.get(hand_in.result_key)
        automatic = [each for each in grade.result.exercises if not (each.manual and each.attempted)]
        return cls(
            grade.student.id,
            row.lesson,
            grade.score,
            grade.final_score,
            late.days,
            late.share_lost,
            hand_in.work_digest if hand_in else "",
            grading.fingerprint if grading else "",
            {each.name: each.score for each in automatic} | marks.scores,
            marks.scores | ({} if marks.whole is None else {"": marks.whole}),
            grade.student.aliases,
        )


@dataclass(frozen=True)
class ScoreChange:
    student: str
    lesson: str
    before: float | None
    after: float | None
    why: str
    # Which score `before` and `after` both are.
    what: str = FINAL


class Changes:
    """What differs between the rows that two runs reported."""

    def __init__(self, earlier: Sequence[ReportedRow], later: Sequence[ReportedRow]) -> None:
        known, listed = {(one.student, one.lesson): one for one in earlier}, {one.student for one in later}
        self.scores: list[ScoreChange] = []
        # The students and lessons whose scores moved or became final.
        self.to_upload: set[tuple[str, str]] = set()
        gone = [one for one in earlier if one.student not in listed]
        self.has_new_delays = not earlier or any(one.days_late for one in gone)
        for new in later:
            ids = [new.student, *(id for id in new.aliases if id not in listed)]
            old = next(filter(None, (known.get((id, new.lesson)) for id in ids)), None)
            self.has_new_delays |= new.days_late != (old.days_late if old else 0)
            change = _change(old, new) if old and old.work_digest else None
            self.scores += [change] if change else []
            # A score that waited for another week was left out of the upload.
            if change or (new.final_score is not None and (not old or old.final_score is None)):
                self.to_upload.add((new.student, new.lesson))


def _change(old: ReportedRow, new: ReportedRow) -> ScoreChange | None:
    """Compare the final scores where both runs have one, or else the automatic ones. A first mark is no change."""
    has_final = [each.final_score is not None or each.score is None for each in (old, new)]
    is_final = has_final[0] and (has_final[1] or old.score == new.score)
    before, after = (old.final_score, new.final_score) if is_final else (old.score, new.score)
    what = FINAL if is_final else "score so far" if new.by_hand else "automatic score"
    change = ScoreChange(new.student, new.lesson, before, after, _why(old, new), what)
    return change if before != after else None


def _why(old: ReportedRow, new: ReportedRow) -> str:
    moved = [name for name, score in new.scores.items() if old.scores.get(name, score) != score]
    if not new.work_digest:
        return "no longer counted"
    if old.work_digest != new.work_digest:
        cause = "another submission"
    elif old.fingerprint != new.fingerprint and (moved or old.score != new.score):
        cause = "tests or settings changed"
    elif old.by_hand != new.by_hand:
        cause = "marked by hand"
    elif moved or old.score != new.score:
        cause = "tried again"
    else:
        return "waits for an answer from you" if new.final_score is None else "late penalty changed"
    causes = [f"{cause}: {', '.join(moved)}" if moved else cause]
    return "; ".join(causes if old.share_lost == new.share_lost else [*causes, "late penalty changed"])
