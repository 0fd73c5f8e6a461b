"""How long each worked notebook takes in a real kernel, start-up included."""

import time

from treebook.lessons import STEMS
from treebook_grader.building.execution import execute
from treebook_grader.building.notebooks import worked_notebook
from treebook_grader.keys import key

if __name__ == "__main__":
    print("| Worked notebook | Time |\n|---|---|")
    for stem in STEMS:
        notebook, began = worked_notebook(key(stem)), time.perf_counter()
        execute(notebook)
        print(f"| {stem} | {time.perf_counter() - began:.1f} s |", flush=True)
