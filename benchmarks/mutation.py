"""How many small edits of the reference answers lose points?

    python benchmarks/mutation.py [STEM...]

It tries every edit that the tutor knows, as `treebook build` does for the likeliest, and prints each one that keeps
full marks although some further input tells it from the answer.
"""

import math
import os
import sys

os.environ.update(MPLBACKEND="Agg", OPENBLAS_NUM_THREADS="1")

from classes import key

from treebook_grader.building.weak_tests import try_edits
from treebook_solutions import STEMS


def measure(stem: str) -> list[int]:
    """The numbers of edits that lose points, that give the same results, and that differ but pass."""
    caught = same = differing = 0
    for exercise in key(stem).lesson.exercises.values():
        if exercise.is_code:
            found = try_edits(key(stem), exercise, budget=math.inf)
            caught, same, differing = (
                caught + found.caught,
                same + found.same,
                differing + len(found.survivors),
            )
            for each in found.survivors:
                print(f"{exercise.name}: {each.edited}\n    {each.evidence}", flush=True)
    return [caught, same, differing]


if __name__ == "__main__":
    results = {stem: measure(stem) for stem in sys.argv[1:] or STEMS}
    results["all"] = [sum(column) for column in zip(*results.values(), strict=True)]
    print("| Lesson | Edits | Lose points | No difference found | Differ, and pass |")
    print("|---|---|---|---|---|")
    for title, counts in results.items():
        print(f"| {title} | {sum(counts)} | {' | '.join(map(str, counts))} |")
