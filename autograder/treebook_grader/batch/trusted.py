"""Grading notebooks that the user wrote or that we generated, which need no confinement."""

import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from treebook_grader.batch.grading import grade_paths
from treebook_grader.batch.jobs import Conditions, Grader
from treebook_grader.batch.store import Store
from treebook_grader.course.loading import Course
from treebook_grader.results import Grade


def grade_trusted(paths: Sequence[Path], course: Course) -> list[Grade]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Store(Path(folder) / "graded").opened() as store,
        closing(Grader(Conditions(course, trusted=True))) as grader,
    ):
        graded = grade_paths(paths, store, grader, workers=1)
        return [Grade(entry.receipt, store.result_of(entry)) for entry in graded.entries]
