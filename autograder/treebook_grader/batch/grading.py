"""From the instructor's paths to a stored result for every submission."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from tqdm import tqdm

from treebook_grader.batch.cluster import do_on_cluster
from treebook_grader.batch.fingerprints import result_fingerprint
from treebook_grader.batch.format_1 import still_holds
from treebook_grader.batch.jobs import Grader, Job
from treebook_grader.batch.local import cores, do_locally
from treebook_grader.batch.records import Entry, Place
from treebook_grader.batch.store import OWN_NAMES, Store
from treebook_grader.course.loading import Course
from treebook_grader.errors import UserError
from treebook_grader.intake.collect import Submission, collect
from treebook_grader.intake.recognise import signatures
from treebook_grader.results import LessonResult
from treebook_grader.settings import Settings
from treebook_grader.wording import some

# tqdm's watcher thread would rule out forking the grading processes.
tqdm.monitor_interval = 0

NO_COPY = "It has to be graded again, and no copy of it was kept. Give its file or its download again."


@dataclass(frozen=True)
class Graded:
    entries: list[Entry]
    # How many entries needed no grading, because neither the work nor the tests had changed.
    reused: int


@dataclass(frozen=True)
class Means:
    """`grader` does the work itself if one worker is enough, and otherwise only lends its conditions."""

    grader: Grader
    workers: int | None = None
    scheduler: str | None = None
    progress: bool = False


def grade_paths(paths: Sequence[Path], store: Store, grader: Grader, workers: int | None = None) -> Graded:
    """Just what is in the paths, with no regard to what the folder holds."""
    submissions, _ = take_in(paths, store, grader.conditions.course)
    keep_work(submissions, store)
    entries = [entry_of(each, store, is_trusted=True) for each in submissions]
    return grade_entries(entries, store, Means(grader, workers))


def take_in(
    paths: Sequence[Path], store: Store, course: Course, known: frozenset[str] = frozenset()
) -> tuple[list[Submission], list[str]]:
    # The output folder is not a submission, unless the submissions themselves are kept in it.
    holds_them = any(path.resolve().is_relative_to(store.folder.resolve()) for path in paths)
    ours = [store.folder / name for name in OWN_NAMES] if holds_them else [store.folder]
    return collect(paths, signatures(course), course.settings.limits, store.scratch, ours, known)


def entry_of(submission: Submission, store: Store, is_trusted: bool) -> Entry:
    return Entry(
        submission.receipt,
        submission.lesson,
        submission.digest,
        problem=submission.problem,
        source=Place.of(submission.source, store.folder),
        is_trusted=is_trusted,
    )


def keep_work(submissions: Sequence[Submission], store: Store) -> None:
    for each in submissions:
        if not each.problem and not store.has_work(each.digest):
            store.keep_work(each.digest, each.work())


def grade_entries(
    entries: Sequence[Entry], store: Store, means: Means, format_1_settings: Settings | None = None
) -> Graded:
    """Brings every entry up to date, so that one folder never mixes two gradings."""
    conditions, course = means.grader.conditions, means.grader.conditions.course
    planned: list[Entry] = []
    # Identical notebooks are graded once.
    to_do: dict[str, Entry] = {}
    for entry in entries:
        if entry.problem:
            planned.append(replace(entry, result=_for_review(entry, course, entry.problem)))
        elif entry.source is None:
            holds = format_1_settings and still_holds(store.result_of(entry), format_1_settings, course)
            planned.append(entry if holds else replace(entry, result=_for_review(entry, course, NO_COPY)))
        else:
            key, digest = course[entry.lesson], entry.work_digest
            fingerprint = result_fingerprint(key, digest, "none" if entry.is_trusted else "sandbox")
            if not store.has(fingerprint):
                fingerprint = result_fingerprint(key, digest, conditions.confinement)
                if fingerprint in to_do or not store.has(fingerprint):
                    to_do[fingerprint] = entry
            planned.append(replace(entry, fingerprint=fingerprint))
    strangers = [entry.receipt.student.id for entry in to_do.values() if not entry.is_trusted]
    if strangers and conditions.confinement == "none":
        raise UserError(
            f"The work of {some(strangers)} in {store.folder} has to be graded again, and you have not "
            "trusted it with --unconfined. Leave that option out, or name those files too."
        )
    passing = _do(to_do, store, means) if to_do else {}
    reused = sum(bool(each.source and each.fingerprint) and each.fingerprint not in to_do for each in planned)
    return Graded(
        [replace(each, result=passing.get(each.fingerprint, each.result)) for each in planned], reused
    )


def _do(to_do: dict[str, Entry], store: Store, means: Means) -> dict[str, LessonResult]:
    """Stores each result that will last, and returns the others."""
    conditions, passing = means.grader.conditions, {}

    def jobs() -> Iterator[Job]:
        for fingerprint, entry in to_do.items():
            if work := store.work_of(entry):
                yield Job(fingerprint, work)
            else:
                store.forget_work(entry.work_digest)
                passing[fingerprint] = _for_review(entry, conditions.course, NO_COPY)

    if means.scheduler:
        finishing = do_on_cluster(jobs(), conditions, means.scheduler)
    elif (workers := min(means.workers or cores(), len(to_do))) > 1:
        finishing = do_locally(jobs(), means.grader, workers)
    else:
        finishing = (means.grader.do(job) for job in jobs())
    bar = tqdm(
        total=len(to_do), desc="Grading", unit=" notebooks", disable=not means.progress, mininterval=0.5
    )
    with bar, closing(finishing):
        for done in finishing:
            if done.lasting:
                store.save(done.fingerprint, done.result)
            else:
                passing[done.fingerprint] = done.result
            bar.update()
    return passing


def _for_review(entry: Entry, course: Course, reason: str) -> LessonResult:
    max_score = course[entry.lesson].lesson.max_score if entry.lesson else None
    return LessonResult(entry.lesson, "needs_review", max_score, reason)
