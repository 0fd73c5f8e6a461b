"""The nbgrader course under OUT/marking/, made from the stored results so that formgrader can show them."""

import json
import re
import shutil
from hashlib import sha256
from pathlib import Path

from nbgrader.api import Gradebook
from sqlalchemy import URL

from treebook_grader.batch.store import Index, Store
from treebook_grader.course.loading import Course
from treebook_grader.errors import UserError
from treebook_grader.marking.gradebook import GRADEBOOK
from treebook_grader.outside.nbgrader_route.assignments import CONFIG, Assignment
from treebook_grader.outside.nbgrader_route.recording import (
    put_alembic_on_path,
    record,
    set_points,
    submission,
)
from treebook_grader.outside.nbgrader_route.sheet import marking_sheet
from treebook_grader.results import Student
from treebook_grader.settings import Settings

COURSE_ID = "marking"
CONFIG_TEXT = f"""# Written by `treebook mark`. The marks are in {GRADEBOOK}; all else here can be made again.
c = get_config()
c.CourseDirectory.course_id = "{COURSE_ID}"
c.CourseDirectory.db_url = "sqlite:///{GRADEBOOK}"
c.Exchange.root = "exchange"
"""


def refresh_marking(store: Store, index: Index) -> Path:
    """Students who are not in this run leave formgrader's lists, and their marks stay in its gradebook."""
    folder, settings = store.folder / "marking", Settings.model_validate(index.settings)
    course = Course(settings)
    entries = [entry for entry in index.entries if entry.lesson in course.stems]
    if not entries:
        raise UserError(f"{store.folder} holds no lesson to mark.")
    for made in ("source", "submitted", "autograded"):
        shutil.rmtree(folder / made, ignore_errors=True)
    (folder / "exchange").mkdir(parents=True, exist_ok=True)
    (folder / CONFIG).write_text(CONFIG_TEXT, encoding="utf-8")
    put_alembic_on_path()
    with Gradebook(URL.create("sqlite", database=str(folder / GRADEBOOK)), COURSE_ID) as gradebook:
        for stem in sorted({entry.lesson for entry in entries}):
            # Formgrader lists assignments and counts submissions by their folders.
            (folder / "source" / stem).mkdir(parents=True)
            gradebook.update_or_create_assignment(stem)
            gradebook.update_or_create_notebook(stem, stem)
            points = course[stem].lesson.points
            set_points(gradebook, Assignment(stem, stem, stem), points, course[stem].written_name)
        for entry in entries:
            student, stem, result = entry.receipt.student, entry.lesson, store.result_of(entry)
            name = nbgrader_id(student.id)
            gradebook.update_or_create_student(name, **_shown_as(student))
            [submitted] = submission(gradebook, stem, name).notebooks
            to_confirm = record(gradebook, submitted, student.id, result, course[stem].written_name)
            points = course[stem].lesson.points
            sheet = marking_sheet(course[stem], points, result, entry.receipt.notes, to_confirm)
            for step in ("submitted", "autograded"):
                (folder / step / name / stem).mkdir(parents=True)
            (folder / "autograded" / name / stem / f"{stem}.ipynb").write_text(json.dumps(sheet), "utf-8")
    return folder


def nbgrader_id(student_id: str) -> str:
    """nbgrader puts ids into paths, patterns, addresses and pages as they are. This depends on the id alone."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", student_id):
        return student_id
    readable = re.sub(r"[^a-z0-9]+", "_", student_id.lower())[:24]
    return f"{readable}~{sha256(student_id.encode(errors='surrogatepass')).hexdigest()[:12]}"


def _shown_as(student: Student) -> dict[str, str | None]:
    """Formgrader shows "last, first" where it has both, and does not escape them."""
    if not student.name and nbgrader_id(student.id) == student.id:
        return {"last_name": None, "first_name": None}
    name, student_id = (re.sub(r"[^\w .,'@()-]", "?", text) for text in (student.name, student.id))
    return {"last_name": name or student_id, "first_name": student_id if name else "(id)"}
