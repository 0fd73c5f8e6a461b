"""Drives a class through nbgrader's real commands, as an instructor and as each student."""

import csv
import multiprocessing
import os
import sqlite3
import sys
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from treebook_grader.cli import main

# Each command gets its own process, forked from one that has spent the seconds that importing nbgrader takes.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    [
        "treebook_grader.cli",
        "pytest",
        "nbgrader.apps.nbgraderapp",
        "treebook_grader.building.handout",
        "treebook_grader.batch.updating",
        "treebook_grader.grading.notebook",
        "treebook_grader.outside.nbgrader_route.hook",
    ]
)


@dataclass
class Outcome:
    # Of the auto-graded exercises. Work that needs review has none.
    scores: dict[tuple[str, str], float]
    # Every file in the release, and in every student's folder after fetching the lesson and its feedback.
    received: list[Path]
    # The rows of `nbgrader export`, and each student's fetched feedback page.
    export: dict[str, dict[str, str]]
    feedback: dict[str, Path]


def through_nbgrader(folder, submissions, stem):
    """`submissions` has a folder per student, whose files for this lesson have `stem` in their names."""
    course = Course(folder, stem)
    course.release()
    students = sorted(each.name for each in submissions.iterdir() if any(each.glob(f"*{stem}*")))
    for student in students:
        course.submit(
            student, {path.name: path.read_bytes() for path in (submissions / student).glob(f"*{stem}*")}
        )
    for command in ("collect", "autograde", "generate_feedback", "release_feedback"):
        course.run(command, stem)
    feedback = {student: course.fetch_feedback(student) for student in students}
    places = [course.root / "release", course.homes]
    received = [path for place in places for path in place.rglob("*") if path.is_file()]
    return Outcome(course.scores(), received, course.export(), feedback)


class Course:
    def __init__(self, folder, stem):
        self.folder, self.stem = folder, stem
        self.root, self.homes = folder / "course", folder / "homes"
        # The machine's own set-up, which instructor and students share.
        (folder / "exchange").mkdir(parents=True, exist_ok=True)
        (folder / "jupyter").mkdir(exist_ok=True)
        (folder / "jupyter" / "nbgrader_config.py").write_text(
            f"c.Exchange.root = {str(folder / 'exchange')!r}\nc.CourseDirectory.course_id = 'course'\n"
        )

    def create(self):
        settings = self.folder / "chosen.toml"
        settings.write_text(f'lessons = ["{self.stem}"]\nseed = 0\n')
        arguments = ["nbgrader", str(self.root), "--settings", str(settings)]
        result = CliRunner().invoke(main, arguments, env={"JUPYTER_CONFIG_DIR": str(self.folder / "jupyter")})
        assert result.exit_code == 0, result.output

    def release(self):
        self.create()
        self.run("generate_assignment", self.stem)
        self.run("release_assignment", self.stem)

    def fetch(self, student):
        (self.homes / student).mkdir(parents=True)
        self.run("fetch_assignment", self.stem, student=student)
        return self.homes / student / self.stem

    def submit(self, student, files):
        """`files` take the place of the notebook that was handed out."""
        work = self.homes / student / self.stem
        if not work.exists():
            self.fetch(student)
        (work / f"{self.stem}.ipynb").unlink(missing_ok=True)
        for name, content in files.items():
            (work / name).write_bytes(content)
        self.run("submit", self.stem, "--student", student, student=student)
        # What is left is what the student was given.
        for name in files:
            (work / name).unlink()

    def fetch_feedback(self, student):
        self.run("fetch_feedback", self.stem, student=student)
        return max((self.homes / student / self.stem / "feedback").glob("*/*.html"))

    def export(self):
        self.run("export")
        with (self.root / "grades.csv").open() as file:
            return {row["student_id"]: row for row in csv.DictReader(file) if row["assignment"] == self.stem}

    def scores(self):
        query = f"SELECT student_id, name, auto_score FROM ({_GRADES}) WHERE assignment = ? AND kind = 'code'"
        with closing(sqlite3.connect(self.root / "gradebook.db")) as database:
            rows = database.execute(query, [self.stem]).fetchall()
        return {(student, name): score for student, name, score in rows if score is not None}

    def run(self, *arguments, student="", fails=False, environment=None):
        """Returns all that the command printed."""
        environment = {
            **os.environ,
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "JUPYTER_CONFIG_DIR": str(self.folder / "jupyter"),
            # Each student has their own cache of submissions.
            "JUPYTER_DATA_DIR": str(self.folder / "data" / (student or "instructor")),
            **(environment or {}),
        }
        with tempfile.NamedTemporaryFile("r") as log:
            place = self.homes / student if student else self.root
            process = _PROCESSES.Process(target=_nbgrader, args=(arguments, place, environment, log.name))
            process.start()
            process.join()
            printed = log.read()
        assert bool(process.exitcode) == fails, printed
        return printed


_GRADES = """
    SELECT grade.*, student_id, base_cell.name, assignment.name AS assignment, grade_cells.cell_type AS kind
    FROM grade
    JOIN base_cell ON base_cell.id = grade.cell_id
    JOIN grade_cells ON grade_cells.id = grade.cell_id
    JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
    JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id
    JOIN assignment ON assignment.id = submitted_assignment.assignment_id
"""


def enter_mark(course, student, stem, name, score=None, extra=None, comment=None):
    """Stores what formgrader stores. `student` is nbgrader's id."""
    from nbgrader.api import Gradebook

    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as gradebook:
        grade = gradebook.find_grade(name, stem, stem, student)
        grade.manual_score, grade.extra_credit = score, extra
        grade.needs_manual_grade = score is None and grade.auto_score is None
        if comment:
            cell = name if name.endswith("_written") else f"{name}_answer"
            gradebook.find_comment(cell, stem, stem, student).manual_comment = comment
        gradebook.db.commit()


def _nbgrader(arguments, place, environment, log):
    from nbgrader.apps.nbgraderapp import main as nbgrader

    with Path(log).open("w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    os.chdir(place)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv = ["nbgrader", *arguments]
    nbgrader()
