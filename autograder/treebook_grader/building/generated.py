"""The files that are generated from a lesson: committed in a checkout, and under build/ in an instructor's folder."""

import shutil
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

from treebook.exercises import topic_of
from treebook_grader.batch.jobs import Grader
from treebook_grader.building.handout import require_fit_for_students
from treebook_grader.building.notebooks import as_text, student_notebook
from treebook_grader.building.trial_runs import Kernel, require_full_marks, run_worked
from treebook_grader.files import write_all
from treebook_grader.lessons.loading import ROOT


def worked_path(stem: str) -> Path:
    return ROOT / "solutions" / f"{stem}.ipynb"


def build(grader: Grader, stem: str, root: Path, run: bool = True) -> None:
    """Prove a lesson of the grader's course, and only then write its notebooks and its files for the kit."""
    course = grader.course
    key, is_own = replace(course[stem], is_rebuilt=True), stem in course.own
    with Kernel() if run else nullcontext() as kernel:
        require_fit_for_students(course, key)
        worked = kernel and run_worked(key, then_empty=is_own, kernel=kernel)
    if worked:
        if is_own:
            require_full_marks(grader, key, worked)
            write_all(root / "solutions", key.kit_files)
        write_all(root / "solutions", {f"{stem}.ipynb": as_text(worked).encode()})
    shutil.rmtree(root / "course/treebook/lessons" / topic_of(stem), ignore_errors=True)
    write_all(root / "course", {**key.kit_files, f"{stem}.ipynb": as_text(student_notebook(key)).encode()})
