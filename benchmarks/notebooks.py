"""What a student waits for in each lesson, in seconds of processor time.

    python benchmarks/notebooks.py [STEM...]

The worked notebook runs in a real kernel. Then each exercise is checked with the first of its listed mistakes,
and each slider is moved to both ends. `progress()` is timed once this notebook has been saved, and again with
nothing changed. "Graded alone" is the whole of `treebook grade`, by the clock.
"""

import io
import json
import os
import shutil
import statistics
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from time import perf_counter

from classes import key, seconds
from nbformat.v4 import new_code_cell

from treebook_grader.building.generated import worked_path
from treebook_grader.building.notebooks import worked_notebook
from treebook_grader.building.trial_runs import Kernel
from treebook_grader.study import progress
from treebook_solutions import STEMS

os.environ["OPENBLAS_NUM_THREADS"] = "1"

FIRST_CELL = """
import time as _time, ipywidgets as _widgets
_clock, _made = [], []
get_ipython().events.register("post_run_cell", lambda _: _clock.append(_time.process_time()))
_widgets.Widget.on_widget_constructed(_made.append)
"""
LAST_CELL = """
_redraws = []
for _slider in [each for each in _made if hasattr(each, "stops")]:
    for _value in {_slider.min, _slider.max} - {_slider.value}:
        _began = _time.process_time()
        _slider.value = _value
        _redraws.append(_time.process_time() - _began)
print([_clock, _redraws])
"""


def in_a_kernel(stem: str) -> list[str]:
    staff, notebook = key(stem), worked_notebook(key(stem))
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    own = len(cells)
    for name in staff.names:
        for mistake in staff.mistakes.of(name)[:1]:
            sources = staff.wrong_source(name, mistake.ways[0]), f'check("{name}")', staff.sources[name]
            cells += map(new_code_cell, sources)
    notebook.cells = [new_code_cell(FIRST_CELL), *cells, new_code_cell(LAST_CELL)]
    with Kernel() as kernel:
        clock, redraws = json.loads(kernel.execute(notebook).cells[-1].outputs[-1].text)
    spent = {at: clock[at + 1] - clock[at] for at in range(len(cells))}
    checks = {
        at: cell.source.split('"')[1] for at, cell in enumerate(cells) if cell.source.startswith("check(")
    }
    right, wrong = ([at for at in checks if (at < own) == is_right] for is_right in (True, False))

    def typical_and_worst(places: list[int]) -> str:
        worst = max(places, key=spent.get)
        return f"{statistics.median(map(spent.get, places)):.2f}; {spent[worst]:.2f} `{checks[worst]}`"

    return [
        f"{clock[own]:.1f}",
        f"{max(map(spent.get, range(own))):.1f}",
        typical_and_worst(right),
        typical_and_worst(wrong),
        f"{statistics.median(redraws):.2f}; {max(redraws):.2f}" if redraws else "",
    ]


def progress_seconds(folder: Path) -> float:
    """By the clock, since the workers are other processes."""
    began = perf_counter()
    with redirect_stdout(io.StringIO()):
        progress(folder)
    return perf_counter() - began


if __name__ == "__main__":
    print(
        "| Lesson | Whole notebook | Slowest cell | `check`, right (median; worst) | `check`, wrong | Redraw "
        "| `progress()`, by the clock (changed; unchanged) | Graded alone |\n" + "|---" * 8 + "|"
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        progress_seconds(folder)
        for stem in sys.argv[1:] or STEMS:
            shutil.copy(worked_path(stem), folder)
            waits = f"{progress_seconds(folder):.1f}; {progress_seconds(folder):.2f}"
            graded = seconds("treebook", "grade", worked_path(stem), "--out", stem, cwd=folder)
            print(f"| {' | '.join([stem, *in_a_kernel(stem), waits, f'{graded:.1f}'])} |", flush=True)
