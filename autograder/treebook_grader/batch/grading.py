"""From the instructor's paths to a stored result for every submission."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from treebook_grader.batch.cluster import do_on_cluster
from treebook_grader.batch.fingerprints import result_fingerprint
from treebook_grader.batch.jobs import Grader, Job
from treebook_grader.batch.local import cores, do_locally
from treebook_grader.batch.store import Entry, Store
from treebook_grader.course.loading import Course
from treebook_grader.intake.collect import Submission, collect
from treebook_grader.intake.recognise import signatures
from treebook_grader.results import LessonResult

# tqdm's watcher thread would rule out forking the grading processes.
tqdm.monitor_interval = 0


@dataclass(frozen=True)
class Graded:
    entries: list[Entry]
    # How many entries needed no grading, because neither the work nor the tests had changed.
    reused: int


def grade_paths(
    paths: Sequence[Path],
    store: Store,
    grader: Grader,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Graded:
    """`grader` does the work itself if one worker is enough, and otherwise only lends its conditions."""
    conditions, course = grader.conditions, grader.conditions.course
    settings = course.settings
    submissions = collect(
        paths, signatures(course), settings.limits, store.scratch, _own_output(store, paths)
    )
    fingerprints = [
        ""
        if _obstacle(each, course)
        else result_fingerprint(course[each.lesson], each.digest, conditions.confinement)
        for each in submissions
    ]
    # Identical notebooks are graded once.
    wanted = {
        fingerprint: each for fingerprint, each in zip(fingerprints, submissions, strict=True) if fingerprint
    }
    to_do = {fingerprint: each for fingerprint, each in wanted.items() if not store.has(fingerprint)}
    passing: dict[str, LessonResult] = {}

    def jobs() -> Iterator[Job]:
        for fingerprint, each in to_do.items():
            yield Job(fingerprint, each.work())

    if to_do:
        if scheduler:
            finishing = do_on_cluster(jobs(), conditions, scheduler)
        elif (workers := min(workers or cores(), len(to_do))) > 1:
            finishing = do_locally(jobs(), conditions, workers)
        else:
            finishing = (grader.do(job) for job in jobs())
        bar = tqdm(total=len(to_do), desc="Grading", unit=" notebooks", disable=not progress, mininterval=0.5)
        with bar, closing(finishing):
            for done in finishing:
                if done.lasting:
                    store.save(done.fingerprint, done.result)
                else:
                    passing[done.fingerprint] = done.result
                bar.update()

    entries = [
        Entry(
            each.receipt,
            each.lesson,
            each.digest,
            fingerprint,
            passing.get(fingerprint) if fingerprint else _for_review(each, course, _obstacle(each, course)),
        )
        for fingerprint, each in zip(fingerprints, submissions, strict=True)
    ]
    return Graded(entries, reused=sum(bool(each) and each not in to_do for each in fingerprints))


def _obstacle(submission: Submission, course: Course) -> str:
    if submission.problem or submission.lesson in course.stems:
        return submission.problem
    return f"This is {submission.lesson}, which is not among the lessons in the course's settings."


def _for_review(submission: Submission, course: Course, reason: str) -> LessonResult:
    max_score = course[submission.lesson].lesson.max_score if submission.lesson else None
    return LessonResult(submission.lesson, "needs_review", max_score, reason)


def _own_output(store: Store, paths: Sequence[Path]) -> list[Path]:
    """The output folder is not a submission, unless the submissions themselves are kept in it."""
    if not any(path.resolve().is_relative_to(store.folder.resolve()) for path in paths):
        return [store.folder]
    names = (
        ".partial",
        "results",
        "feedback",
        "marking",
        "upload",
        "grades.csv",
        "exercises.csv",
        "report.html",
        "similar.csv",
        "similar.html",
    )
    return [store.folder / name for name in names]
