"""Made-up classes for the benchmarks, in which no two notebooks are the same."""

import compileall
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

import nbformat

from treebook_grader.building import sample
from treebook_grader.building.generated import worked_path
from treebook_grader.building.sample import typical_slips
from treebook_grader.lessons.loading import Course
from treebook_grader.running.package_folders import KIT_PACKAGES, STAFF_PACKAGES, folders_of

key = Course().__getitem__


IMPORTS = "import numpy, pandas, matplotlib.pyplot"
BIN = Path(sys.executable).parent
# nbgrader looks for alembic on the PATH.
os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"
# As an installer leaves them, and as the peers are.
for package in folders_of([*KIT_PACKAGES, *STAFF_PACKAGES]):
    compileall.compile_dir(package, quiet=2)


def write_class(
    folder: Path, stem: str, size: int, with_outputs: bool = True, all_right: bool = False
) -> None:
    """In turn: the reference's answers, one to three known mistakes, and a correct style from the tests.

    An all-right class has the reference's answers in place of the mistakes.
    """
    staff, rng = key(stem), random.Random(stem)
    styles = staff.folder.other_answers
    code = [name for name, exercise in staff.lesson.exercises.items() if exercise.is_code]
    outputs = {cell.id: cell.get("outputs") for cell in nbformat.read(worked_path(stem), 4).cells}
    for number in range(size):
        changes: dict[str, str | None] = {}
        if number % 3 == 1 and not all_right:
            changes = typical_slips(staff, rng, rng.randint(1, 3))
        elif number % 3 == 2:
            changes = {**dict.fromkeys(code, "# See above."), code[0]: styles[number // 3 % len(styles)]}
        notebook = sample.completed(key(stem), changes)
        for cell in notebook.cells:
            if cell.id.endswith("_answer"):
                cell.source += f"\n# Student {number}"
            if with_outputs and outputs.get(cell.id):
                cell.outputs = outputs[cell.id]
        path = folder / f"student{number:05}" / f"{stem}.ipynb"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(notebook))


def seconds(program: str | Path, *arguments: object, cwd: Path) -> float:
    """The wall time of a command, which must succeed."""
    began = time.perf_counter()
    done = subprocess.run([BIN / program, *map(str, arguments)], cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stdout + done.stderr)
    return time.perf_counter() - began


def imports_seconds() -> float:
    """The wall time of importing what any lesson needs, which no grader of one notebook can beat."""
    return min(seconds("python", "-c", IMPORTS, cwd=BIN) for _ in range(3))
