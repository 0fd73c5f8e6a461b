"""Running `treebook` in this process, with a stand-in for judging, so that a term takes seconds.

A notebook says what it scores, as in `SCORE = 0.5`: that share of each exercise's points. An odd seed halves it.
"""

import json
import re
import zipfile
from functools import cache
from pathlib import Path
from unittest.mock import Mock

import pytest

from classroom import command, rows
from course_cases import COURSE, completed
from treebook_grader.batch import jobs
from treebook_grader.intake.recognise import signatures
from treebook_grader.results import ExerciseResult, LessonResult

ONE, TWO, THREE = "01_entropy", "02_huffman", "03_conditional_entropy"
CANVAS = (
    "Student,ID,SIS Login ID,Section,HW (55)\n    Points Possible,,,,18.00\n"
    '"Quill, Ann",41,ann,A,\n"Fenn, Bo",42,bo,A,\n"Marlow, Cy",43,cy,A,\n'
)


@cache
def _cells(stem):
    return json.loads(json.dumps(completed(stem)))


@cache
def _signatures():
    return signatures(COURSE)


def notebook(share=1, stem=ONE):
    whole = _cells(stem)
    cell = {"cell_type": "code", "id": "share", "metadata": {}, "source": f"SCORE = {share}"}
    return json.dumps({**whole, "cells": [*whole["cells"], cell]})


def put(path, text=None):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(notebook() if text is None else text, encoding="utf-8")
    return path


def plain_class(folder, stem=ONE, **shares):
    for student, share in shares.items():
        put(f"{folder}/{student}/work.ipynb", notebook(share, stem))


def download(files, path="submissions.zip"):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)


def canvas_download(stem=ONE, late=(), path="submissions.zip", **shares):
    ids = {"ann": 41, "bo": 42, "cy": 43}
    names = {who: f"{who}_{'LATE_' * (who in late)}{ids[who]}_8800{ids[who]}_hw.ipynb" for who in shares}
    download({names[who]: notebook(share, stem) for who, share in shares.items()}, path)


def run(line, ok=True):
    arguments = line.split()
    return command(*arguments, *(["--workers", "1"] if arguments[0] == "grade" else []), ok=ok)


def column(name, out="graded", table="grades.csv"):
    found = rows(Path(out) / table)
    assert len({row["student"] for row in found}) == len(found)
    return {row["student"]: row[name] for row in found}


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def judged(tmp_path, monkeypatch):
    """Works in an empty folder. Lists the confinement of each notebook that was judged."""
    done = []

    def do(grader, job):
        course = grader.course
        lesson = course[job.work.lesson].lesson
        stated = re.search(r"SCORE = (\S+)", "\n".join(cell.source for cell in job.work.cells))
        share = (float(stated[1]) if stated else 1) / (1 + course.settings.seed % 2)
        exercises = tuple(
            ExerciseResult(name, share * each.points, each.points, code=stated[0] if stated else "")
            for name, each in lesson.automatic.items()
        ) + tuple(
            ExerciseResult(name, 0, each.points, manual=True, text="Because.")
            for name, each in lesson.manual.items()
        )
        result = LessonResult(lesson.stem, "graded", lesson.max_score, "", exercises)
        done.append(grader.confinement)
        return jobs.Done(job.fingerprint, result)

    monkeypatch.setattr(jobs.Grader, "do", do)
    monkeypatch.setattr(jobs.Grader, "start", lambda grader: Mock())
    monkeypatch.setattr("treebook_grader.batch.receiving.signatures", lambda course: _signatures())
    (tmp_path / "course").mkdir()
    monkeypatch.chdir(tmp_path / "course")
    return done
