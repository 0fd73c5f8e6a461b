"""Seconds per submission for treebook, stock nbgrader and stock Otter, on the same notebooks in one run.

treebook grades whole classes, with hidden tests, the tutor's search and the reports. The peers get the first notebooks
of each class, and run only the visible checks, with no search. Each lesson's row is printed as soon as it is known.
"""

import argparse
import copy
import io
import json
import tempfile
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import Any

import nbformat
from classes import IMPORTS, imports_seconds, key, seconds, write_class

from treebook.checking.calls import invoke
from treebook.checking.outcomes import run_visible
from treebook.exercises import Exercise
from treebook_grader.batch.local import cores
from treebook_grader.building.notebooks import student_notebook
from treebook_grader.work import Cell
from treebook_solutions import STEMS

COLUMNS = (
    *("Lesson", "One alone", "One more", "Without replay", "Own compute", "Right class", "nbgrader, right"),
    *("Mixed class", "nbgrader, mixed, no figures", "Otter, mixed"),
)
# What `check` does, up to its search for a faulty line.
CHECK = (
    "from treebook.catalogue import find; from treebook.notebook.commands import standing; "
    "assert not standing(find({name!r}, {names}), {names})"
)
# The made-up notebooks share their answers' code. This grades as if no two ever gave the same bytes for a test.
WITHOUT_REPLAY = (
    "python",
    "-c",
    "import os; os.environ['OPENBLAS_NUM_THREADS'] = '1'; "
    "from treebook_grader.cli import main; from treebook_grader.running import replay; "
    "assert replay._KEPT_FOR_EACH_TEST; replay._KEPT_FOR_EACH_TEST = 0; main()",
)
OTTER_TEST = """from otter.test_files import test_case
OK_FORMAT, name = False, {name!r}
@test_case(points=1)
def visible(env):
    {check}
"""
# The stubs are in place already, and a beginner's experiment may take longer than the default 30 s.
NBGRADER_CONFIG = """c.ClearSolutions.enabled = False
c.Execute.timeout = 600
c.CourseDirectory.course_id = 'peer'
"""


def treebook_seconds(folder: Path, submissions: Path, count: int, replays: bool = True) -> float:
    """The wall time of one whole command."""
    out = Path(tempfile.mkdtemp(dir=folder))
    taken = seconds(
        *(["treebook"] if replays else WITHOUT_REPLAY), "grade", submissions, "--out", out, cwd=folder
    )
    assert (out / "grades.csv").read_text().count(",graded,") == len(list(out.glob("feedback/*/*"))) == count
    return taken


def own_compute(stem: str, size: int) -> float:
    """The mean CPU time that a notebook of the right class spends in the calls that the checks and tests make."""
    staff, spent = key(stem), [0.0]

    def call(answer: Callable[..., Any], exercise: Exercise, *arguments: Any) -> Any:
        arguments, began = copy.deepcopy(arguments), time.thread_time()
        try:
            with redirect_stdout(io.StringIO()):
                return invoke(answer, arguments, exercise.kind)
        finally:
            spent[-1] += time.thread_time() - began

    styles = staff.folder.other_answers
    # The reference goes twice, since the first time pays for what the libraries put off.
    for source in ["", "", *styles]:
        namespace = dict(vars(staff.reference))
        with redirect_stdout(io.StringIO()):
            exec(source, namespace)
        spent.append(0)
        for exercise in (each for each in staff.lesson.automatic.values() if each.is_code):
            function = partial(call, exercise.kind.tested(exercise.name, namespace), exercise)
            outcomes = run_visible(exercise, function) + staff.run_hidden(exercise, function, 0)
            assert all(each.passed for each in outcomes)
    reference, *others = spent[2:]
    return mean(others[number // 3 % len(others)] if number % 3 == 2 else reference for number in range(size))


def for_peers(notebook: nbformat.NotebookNode, stem: str, with_displays: bool) -> nbformat.NotebookNode:
    """The notebook with checks that do not search, and perhaps without its figures and experiments."""
    displays = set() if with_displays else key(stem).edition.display
    notebook.cells = [
        cell
        for cell in notebook.cells
        if "nbgrader" in cell.metadata or Cell("code", cell.source).digest not in displays
    ]
    for cell in notebook.cells:
        if cell.id in key(stem).lesson.automatic:
            cell.source = CHECK.format(name=cell.id, names="globals()")
    return notebook


class Nbgrader:
    """One course for the whole run, since making its gradebook takes seconds."""

    def __init__(self, course: Path) -> None:
        self.course, self.start_up = course, 0.0
        (course / "nbgrader_config.py").write_text(NBGRADER_CONFIG)

    def seconds(self, stem: str, notebooks: list[Path], size: int, is_right: bool) -> float:
        """For each notebook of a class of `size`, over which nbgrader's start-up is spread, as ours is."""
        course, name = self.course, f"{stem}_{'right' if is_right else 'mixed'}"

        def write(notebook: nbformat.NotebookNode, place: str) -> None:
            (course / place / name).mkdir(parents=True)
            nbformat.write(for_peers(notebook, stem, is_right), course / place / name / f"{stem}.ipynb")

        write(student_notebook(key(stem)), "source")
        seconds("nbgrader", "generate_assignment", name, cwd=course)
        released = nbformat.read(course / "release" / name / f"{stem}.ipynb", 4)
        metadata = {cell.id: cell.metadata for cell in released.cells}
        for path in notebooks:
            notebook = nbformat.read(path, 4)
            for cell in notebook.cells:
                cell.metadata = metadata.get(cell.id, cell.metadata)
            write(notebook, f"submitted/{path.parent.name}")
        taken = seconds("nbgrader", "autograde", name, cwd=course)
        # A second time, it finds nothing to do.
        self.start_up = self.start_up or seconds("nbgrader", "autograde", name, cwd=course)
        graded = [nbformat.read(path, 4) for path in course.glob(f"autograded/*/{name}/*.ipynb")]
        checks = [cell for each in graded for cell in each.cells if cell.id in key(stem).lesson.automatic]
        failed = any(output.output_type == "error" for cell in checks for output in cell.outputs)
        assert len(graded) == len(notebooks) and checks and not (is_right and failed)
        return (taken - self.start_up) / len(notebooks) + self.start_up / size


def otter_seconds(folder: Path, stem: str, notebooks: list[Path]) -> float:
    (folder / "tests").mkdir(parents=True)
    for name in key(stem).lesson.automatic:
        test = OTTER_TEST.format(name=name, check=CHECK.format(name=name, names="env"))
        (folder / "tests" / f"{name}.py").write_text(test)
    seconds("otter", "generate", "--output-path", "autograder.zip", cwd=folder)
    taken = 0.0
    for path in notebooks:
        notebook = for_peers(nbformat.read(path, 4), stem, with_displays=True)
        # Otter runs its own tests at the end.
        notebook.cells = [cell for cell in notebook.cells if cell.id not in key(stem).lesson.automatic]
        nbformat.write(notebook, folder / path.name)
        taken += seconds("otter", "run", path.name, "--autograder", "autograder.zip", cwd=folder)
        assert any(test.get("score") for test in json.loads((folder / "results.json").read_text())["tests"])
    return taken / len(notebooks)


def measure(folder: Path, stem: str, nbgrader: Nbgrader, options: argparse.Namespace) -> list[str]:
    """A row of the table."""
    size = options.size
    write_class(folder / "mixed", stem, size)
    write_class(folder / "right", stem, size, all_right=True)
    right, mixed = (sorted(folder.glob(f"{name}/*/*.ipynb")) for name in ("right", "mixed"))

    def ours() -> list[float]:
        classes = [(right[0].parent, 1), (folder / "right", size), (folder / "mixed", size)]
        return [treebook_seconds(folder, *each) for each in classes]

    # treebook's runs are short and a machine's speed drifts, so they stand on both sides of the peers'.
    runs = [ours() for _ in range(options.runs // 2)]
    on_right = nbgrader.seconds(stem, right[: options.sample], size, is_right=True)
    runs.append(ours())
    on_mixed = nbgrader.seconds(stem, mixed[: options.sample], size, is_right=False)
    runs += [ours() for _ in range(options.runs - len(runs))]
    otter = otter_seconds(folder / "otter", stem, mixed[: options.otter]) if options.otter else None
    alone, for_right, for_mixed = map(median, zip(*runs, strict=True))

    def beside(theirs: float | None, whole: float) -> str:
        return f"{theirs:.2f} s ({theirs * size / whole:.0f}×)" if theirs else "not run"

    unlike = treebook_seconds(folder, folder / "right", size, False) - treebook_seconds(
        folder, right[0].parent, 1, False
    )
    one_more = [(for_right - alone) / (size - 1), unlike / (size - 1)]
    each = [*one_more, own_compute(stem, size) / cores(), for_right / size]
    return [
        *(stem, f"{alone:.1f} s", *(f"{1000 * one:.0f} ms" for one in each), beside(on_right, for_right)),
        *(f"{1000 * for_mixed / size:.0f} ms", beside(on_mixed, for_mixed), beside(otter, for_mixed)),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stems", nargs="*", metavar="STEM", default=STEMS, help="all lessons by default")
    parser.add_argument("--size", type=int, default=100, help="notebooks in each class, at least 2")
    parser.add_argument("--sample", type=int, default=3, help="how many nbgrader gets: one of each sort")
    parser.add_argument("--otter", type=int, default=1, help="how many Otter gets")
    parser.add_argument("--runs", type=int, default=1, help="treebook's time is the median of so many")
    options = parser.parse_args()
    print(f"`{IMPORTS}` takes {imports_seconds():.2f} s.\n")
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|", flush=True)
    with tempfile.TemporaryDirectory() as course:
        nbgrader = Nbgrader(Path(course))
        for stem in options.stems:
            with tempfile.TemporaryDirectory() as folder:
                print(f"| {' | '.join(measure(Path(folder), stem, nbgrader, options))} |", flush=True)
