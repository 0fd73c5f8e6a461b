"""Whose scores moved since the reports were last written, and why."""

from collections.abc import Iterator, Sequence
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
    def of(cls, row: Row, grade: Grade, record: Record) -> Self:
        hand_in, marks, late = row.choice and row.choice.hand_in, grade.marks, grade.lateness or Lateness()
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


def changes(earlier: Sequence[ReportedRow], later: Sequence[ReportedRow]) -> Iterator[ScoreChange]:
    """List the scores that moved: final ones where both runs have one, or else automatic. A first mark is none."""
    known = {(each.student, each.lesson): each for each in earlier}
    listed = {each.student for each in later}
    for new in later:
        ids = [new.student, *(id for id in new.aliases if id not in listed)]
        old = next(filter(None, (known.get((id, new.lesson)) for id in ids)), None)
        if old is None or not old.work_digest:
            continue
        moved = [name for name, score in new.scores.items() if old.scores.get(name, score) != score]
        has_final = [each.final_score is not None or each.score is None for each in (old, new)]
        is_final = has_final[0] and (has_final[1] or old.score == new.score)
        before, after = (old.final_score, new.final_score) if is_final else (old.score, new.score)
        if before != after:
            what = FINAL if is_final else "score so far" if new.by_hand else "automatic score"
            yield ScoreChange(new.student, new.lesson, before, after, _why(old, new, moved), what)


def _why(old: ReportedRow, new: ReportedRow, moved: Sequence[str]) -> str:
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
