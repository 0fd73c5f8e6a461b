"""How long each worked notebook takes to run in a real kernel, and to be graded alone. Start-up is included.

Usage: python benchmarks/notebooks.py [STEM...]
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from classes import key, seconds

from treebook_grader.building.execution import execute
from treebook_grader.building.generated import worked_path
from treebook_grader.building.notebooks import worked_notebook
from treebook_solutions import STEMS

if __name__ == "__main__":
    print("| Worked notebook | Run | Graded alone |\n|---|---|---|")
    for stem in sys.argv[1:] or STEMS:
        notebook, began = worked_notebook(key(stem)), time.perf_counter()
        execute(notebook)
        run = time.perf_counter() - began
        with tempfile.TemporaryDirectory() as folder:
            tries = [
                seconds("treebook", "grade", worked_path(stem), "--out", n, cwd=Path(folder))
                for n in range(3)
            ]
        print(f"| {stem} | {run:.1f} s | {statistics.median(tries):.1f} s |", flush=True)
