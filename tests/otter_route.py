"""Drives a class through the real `otter run`, on a zip made by `treebook gradescope`."""

import json
import shutil
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from treebook_grader.cli import main
from treebook_grader.lessons.loading import copied_course
from treebook_grader.outside.otter_route.grading import ASSIGNMENT, COURSE, Assignment, reports
from treebook_grader.running.runner import Runner, can_sandbox

# Importing Otter takes seconds, so one process runs its command line for several students.
_OTTER = """
import gc, json, sys
gc.set_threshold(100_000)
sys.modules["rfc3987_syntax"] = None
from otter.cli import cli

for arguments in json.loads(sys.argv[1]):
    cli(arguments, standalone_mode=False)
"""


@dataclass
class Outcome:
    # By student and exercise. Work that needs review has none.
    scores: dict[tuple[str, str], float]
    # Each student's results.json.
    results: dict[str, Path]


def through_otter(folder, submissions, stem, really):
    """`submissions` has a folder per student, whose files for this lesson have `stem` in their names.

    `otter run` takes seconds for each, so only those in `really` go through it. The zip's grading of the others
    is done in this process.
    """
    autograder, commands, results = build(folder, stem), [], {}
    with grading_with(autograder) as report_on:
        for student in sorted(each for each in submissions.iterdir() if any(each.glob(f"*{stem}*"))):
            place = folder / "students" / student.name
            results[student.name] = place / "results.json"
            if student.name in really:
                # In a folder, since Otter stops by itself at a loose notebook that it cannot read.
                files = {f"work/{path.name}": path.read_bytes() for path in student.glob(f"*{stem}*")}
                commands.append(otter_run(autograder, zipped(place / "work.zip", files), place))
            else:
                place.mkdir(parents=True)
                results[student.name].write_text(json.dumps(report_on(student)))
    assert len(commands) == len(really)
    done = otter(commands)
    assert done.returncode == 0, done.stdout + done.stderr
    scores = {
        (student, name): score
        for student, path in results.items()
        for name, score in scores_in(json.loads(path.read_bytes())).items()
    }
    return Outcome(scores, results)


@contextmanager
def grading_with(autograder, limits=None):
    """Gives a function from a student's folder to the zip's results for it, worked out in this process."""
    shutil.unpack_archive(autograder, source := autograder.with_name("source"))
    assignment = Assignment.model_validate_json((source / ASSIGNMENT).read_bytes())
    course = copied_course(source / COURSE, assignment.settings)
    with Runner(limits or assignment.settings.limits, "sandbox" if can_sandbox() else "none") as runner:
        yield lambda folder: list(reports(assignment, course, folder, runner))[-1]


def is_held(report):
    """Whether the student is told at once, in the heading and the first entry, that there is no score yet."""
    first = report["tests"][0]
    is_told = (first["visibility"], first["status"]) == ("visible", "failed") and report["output"].startswith(
        first["name"]
    )
    return is_told and report["extra_data"]["treebook"]["status"] == "needs_review" and not scores_in(report)


def build(folder, stem, settings=""):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "chosen.toml").write_text(f'lessons = ["{stem}"]\n{settings}')
    result = CliRunner().invoke(main, ["gradescope", str(folder), "--settings", str(folder / "chosen.toml")])
    assert result.exit_code == 0, result.output
    return folder / f"{stem}-autograder.zip"


def zipped(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def otter_run(autograder, submission, out):
    return ["run", "--no-logo", "-a", str(autograder), "-o", str(out), str(submission)]


def otter(commands, python=sys.executable, **options):
    """-P, like the `otter` script, keeps the current folder off the import path."""
    command = [python, "-P", "-c", _OTTER, json.dumps(commands)]
    return subprocess.run(command, capture_output=True, text=True, **options)


def scores_in(report):
    return {test["extra_data"]["exercise"]: test["score"] for test in report["tests"] if "extra_data" in test}
