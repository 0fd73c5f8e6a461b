"""Do right answers keep their points, do wrong ones lose some, and does the tutor point at the right line?

    python benchmarks/slips.py [--route check|grader] [--only WORD] [--all] [FILE ...]

A file holds right answers, each with replacements that spoil it. The changed lines are the right ones to point at.
Each answer that ends otherwise than it should is printed, or with `--all` every one, and then the tables.
"""

import argparse
import contextlib
import difflib
import linecache
import os
import statistics
import sys
import tomllib
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

os.environ.update(MPLBACKEND="Agg", OPENBLAS_NUM_THREADS="1")

import psutil

from treebook.notebook import commands
from treebook_grader.building import sample
from treebook_grader.grading.notebook import grade_work
from treebook_grader.lessons.loading import Course
from treebook_grader.running.runner import Runner
from treebook_grader.work import Cell, Work

COURSE = Course()
# What these answers use of the imports in the notebooks' first cells.
IMPORTS = """import math, numpy as np, pandas as pd, scipy.stats
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline"""
ENDINGS = ("Right line", "Wrong line", "No line", "Passes")


class Answer(NamedTuple):
    lesson: str
    exercise: str
    name: str
    source: str
    # Empty for a right answer.
    faulty_lines: frozenset[str] = frozenset()


def read(path: Path) -> Iterator[Answer]:
    for entry in tomllib.loads(path.read_text())["answer"]:
        yield (right := Answer(entry["lesson"], entry["exercise"], "right", entry["code"]))
        yield from (spoilt(right, replacements) for replacements in entry["slips"])


def spoilt(right: Answer, replacements: list[str]) -> Answer:
    source = right.source
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in source, old
        source = source.replace(old, new, 1)
    before, after, marked = right.source.split("\n"), source.split("\n"), []
    for action, _, _, start, end in difflib.SequenceMatcher(None, before, after, False).get_opcodes():
        if action != "equal":
            # Where a line is gone, its neighbours and the line that heads them are the place.
            marked += after[max(start - 2, 0) : start + 1] if action == "delete" else after[start:end]
    name = " ".join(" ".join(replacements[1::2]).split()) or f"no {replacements[0].strip()}"
    return right._replace(name=name, source=source, faulty_lines=frozenset(map(str.strip, marked)))


def in_notebook(answer: Answer) -> str | None:
    """Give the line that `check` shows, or None if the visible checks pass."""
    key = COURSE[answer.lesson]
    namespace, filename = {"__treebook_lesson__": answer.lesson}, f"<answer {id(answer)}>"
    text = f"{key.module_text}\n{IMPORTS}\n{answer.source}\n"
    linecache.cache[filename] = (len(text), None, text.splitlines(keepends=True), filename)
    exec(compile(text, filename, "exec"), namespace)
    namespace.update(key.records)
    # A notebook is `__main__`, where generated checks look for the lesson's records.
    vars(sys.modules["__main__"]).update(key.records)
    verdict = commands.visible_verdict(key.lesson.exercises[answer.exercise], namespace)
    return None if verdict.passed else verdict.advice.line


def in_grader(runner: Runner, answer: Answer) -> str | None:
    """Give the line that the grader shows, or None for full marks."""
    notebook = sample.completed(COURSE[answer.lesson], {answer.exercise: answer.source})
    cells = tuple(Cell(cell.cell_type, cell.source, cell.id) for cell in notebook.cells)
    results = grade_work(Work(answer.lesson, cells), runner, COURSE).exercises
    result = next(each for each in results if each.name == answer.exercise)
    return None if result.score == result.max_score else result.line


def cpu_seconds() -> float:
    """Give the CPU time of this process and of all that it has started."""
    total = 0.0
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        with contextlib.suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def measure(route: Callable[[Answer], str | None], answers: list[Answer], shows_all: bool) -> tuple:
    """Give the endings of the right answers and of the wrong ones, and the CPU time of each wrong one."""
    right, wrong, seconds = Counter(), Counter(), []
    for answer in answers:
        began, line = cpu_seconds(), route(answer)
        spent = cpu_seconds() - began
        ending = ENDINGS[3 if line is None else 2 if not line else 0 if line in answer.faulty_lines else 1]
        (wrong if answer.faulty_lines else right)[ending] += 1
        seconds += [spent] if answer.faulty_lines else []
        if shows_all or ending != ("Right line" if answer.faulty_lines else "Passes"):
            print(f"{ending:11}{spent:5.2f} s {answer.exercise} [{answer.name}] {line or ''}", flush=True)
    return right, wrong, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--route", choices=["check", "grader"])
    parser.add_argument("--only", default="", help="a part of a lesson's or an exercise's name")
    parser.add_argument("--all", action="store_true")
    parser.add_argument("--seconds", type=float, default=commands.SECONDS, help="more, on a busy machine")
    options = parser.parse_args()
    commands.SECONDS, paths = (
        options.seconds,
        options.files or [Path(__file__).with_name("unseen_slips.toml")],
    )
    answers = [each for path in paths for each in read(path) if options.only in each.lesson + each.exercise]
    found = {}
    if options.route != "check":
        with Runner(COURSE.settings.limits) as runner:
            found["the grader"] = measure(partial(in_grader, runner), answers, options.all)
    if options.route != "grader":
        found["`check`"] = measure(in_notebook, answers, options.all)
    print(f"\n| Through | {' | '.join(ENDINGS)} | Median | Longest |\n{'|---' * 7}|")
    for route, (_, wrong, seconds) in found.items():
        counts = " | ".join(str(wrong[each]) for each in ENDINGS)
        print(f"| {route} | {counts} | {statistics.median(seconds):.2f} s | {max(seconds):.1f} s |")
    if "the grader" in found:
        print("\n| Answers | Full marks | Lost points |\n|---|---|---|")
        for label, each in zip(("right", "wrong"), found["the grader"][:2], strict=True):
            print(f"| {each.total()} {label} | {each['Passes']} | {each.total() - each['Passes']} |")


if __name__ == "__main__":
    main()
