"""A kind of exercise takes one file: with no other change it is built, checked, graded and put in the book."""

import csv
import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

import treebook

KIND = '''"""An exercise whose answer is a date."""

from datetime import date

from treebook.checking.seals import open_text, seal_text
from treebook.exercises import Kind
from treebook.verdict import Verdict


class Day(Kind):
    name = "day"
    described = "a date"
    precedence = 9

    def recognises(self, reference):
        return isinstance(reference.value, date)

    def stub(self, exercise, reference):
        return f"{exercise.name} = ...  # A date."

    def solution(self, reference):
        return [f"It is the day {reference.value}."]

    def seal(self, exercise, reference):
        return {"day": seal_text(exercise.name, str(reference.value))}

    def read(self, value):
        return str(value)

    def examine(self, exercise, answers, tests):
        given, right = answers.answer(exercise).value, open_text(exercise.name, exercise.sealed["day"])
        return Verdict(1 if given == right else 0.5 if given[:4] == right[:4] else 0, f"{given} was read.")


KINDS = [Day()]
'''
LESSON = """# Dates

When did the paper come out?

```python
from datetime import date
```

```python exercise="day"
```
"""
ANSWERS = {"right": "date(1948, 7, 1)", "near": '"1948-10-01"', "blank": "..."}


def test_a_kind_in_one_new_file_works_on_every_route(tmp_path):
    kit = tmp_path / "kit" / "treebook"
    shutil.copytree(Path(treebook.__file__).parent, kit)
    (kit / "kinds" / "day.py").write_text(KIND)
    course = tmp_path / "course"

    def run(*arguments):
        command = [sys.executable, "-c", "from treebook_grader.cli import main; main()", *arguments]
        environment = os.environ | {"PYTHONPATH": str(kit.parent)}
        done = subprocess.run(command, cwd=course, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    lesson = course / "lessons" / "dates"
    lesson.mkdir(parents=True)
    (course / "treebook.toml").write_text('lessons = ["dates"]')
    (lesson / "lesson.md").write_text(LESSON)
    (lesson / "answers.py").write_text("from datetime import date\n\nday = date(1948, 7, 1)\n")
    run("build", "--no-run")
    run("handout", "handout", "--lesson", lesson.name)
    [handed_out] = (course / "handout").glob("*.ipynb")

    notebooks = {}
    for student, answer in ANSWERS.items():
        notebooks[student] = nbformat.read(handed_out, 4)
        [stub] = [cell for cell in notebooks[student].cells if cell.id == "day_answer"]
        stub.source = stub.source.replace("...", answer)
        (course / "class" / student).mkdir(parents=True)
        nbformat.write(notebooks[student], course / "class" / student / handed_out.name)
    NotebookClient(notebooks["right"], resources={"metadata": {"path": handed_out.parent}}).execute()
    [check] = [cell for cell in notebooks["right"].cells if cell.id == "day"]
    assert check.outputs[0].data["text/plain"].startswith("✓ `day`: 1948-07-01 was read.")

    run("grade", "class", "--out", "graded", "--workers", "1")
    rows = csv.DictReader((course / "graded" / "grades.csv").read_text(encoding="utf-8-sig").splitlines())
    shares = {row["student"]: float(row["score"]) / float(row["max_score"]) for row in rows}
    assert shares == {"right": 1, "near": 0.5, "blank": 0}

    run("book", "book")
    assert "It is the day 1948-07-01." in (course / "book" / f"{lesson.name}.html").read_text()
