"""Whose scores moved since the last run, and why."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from treebook_grader.batch.store import Entry, Store
from treebook_grader.results import Grade


@dataclass(frozen=True)
class Change:
    student: str
    lesson: str
    before: float | None
    after: float | None
    why: str


def changes(store: Store, earlier: Sequence[Entry], later: Sequence[Entry]) -> Iterator[Change]:
    known = {(entry.receipt.student.id, entry.lesson): entry for entry in earlier}
    for new in later:
        old = known.get((new.receipt.student.id, new.lesson))
        if old is None or (old.fingerprint, old.result) == (new.fingerprint, new.result):
            continue
        if old.result is None and not store.has(old.fingerprint):
            continue
        before, after = (Grade(entry.receipt, store.result_of(entry)) for entry in (old, new))
        scores = {exercise.name: exercise.score for exercise in before.result.exercises}
        moved = tuple(
            each.name for each in after.result.exercises if scores and scores.get(each.name) != each.score
        )
        if moved or before.score != after.score:
            cause = "tests or settings changed" if old.work_digest == new.work_digest else "new submission"
            if old.fingerprint == new.fingerprint:
                cause = "tried again"
            why = f"{cause}: {', '.join(moved)}" if moved else cause
            yield Change(new.receipt.student.id, new.lesson, before.score, after.score, why)
