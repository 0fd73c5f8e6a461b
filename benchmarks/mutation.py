"""How many small edits of the reference answers lose points?

    python benchmarks/mutation.py [--all] [--budget WORK] [STEM...]

It makes the edits that the tutor knows, one at a time, and runs the visible checks and hidden tests on each. An edit
that passes them is then compared with the answer on further inputs, as in `treebook build`, and is printed if it
differs. `--all` also prints those in which no difference was found: most are the same function, but only reading tells.

Each answer gets a budget of counted work, which goes to its likeliest slips, and its slowest tests are run only on an
edit that differs. `--budget inf` runs every test on every edit, which takes far longer.
"""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial

os.environ.update(MPLBACKEND="Agg", OPENBLAS_NUM_THREADS="1")

from classes import key

from treebook_grader.building.weak_tests import MutationResults, try_edits
from treebook_solutions import STEMS


def measure(budget: float, stem: str, name: str) -> MutationResults:
    return try_edits(key(stem), key(stem).lesson.exercises[name], budget)


def row(title: str, findings: list[MutationResults]) -> str:
    each = [(one.caught, len(one.same), len(one.survivors)) for one in findings]
    counts = [sum(column) for column in zip(*each, strict=True)]
    return f"| {title} | {sum(counts)} | {' | '.join(map(str, counts))} |"


def main(stems: list[str], shows_all: bool, budget: float) -> None:
    by_lesson: dict[str, list[MutationResults]] = {stem: [] for stem in stems}
    exercises = [
        (stem, name)
        for stem in stems
        for name, each in key(stem).lesson.exercises.items()
        if each.kind.is_definition
    ]
    with ProcessPoolExecutor() as pool:
        results = pool.map(partial(measure, budget), *zip(*exercises, strict=True))
        for (stem, name), found in zip(exercises, results, strict=True):
            by_lesson[stem].append(found)
            for survivor in found.survivors:
                print(f"{name}: {survivor.edited[:100]}\n    {survivor.evidence}", flush=True)
            for edited in found.same if shows_all else ():
                print(f"{name}, no difference found: {edited}", flush=True)
    print("\n| Lesson | Edits tried | Lose points | No difference found | Differ, and pass |")
    print("|---|---|---|---|---|")
    for stem, findings in by_lesson.items():
        print(row(stem, findings))
    print(row("all", [one for findings in by_lesson.values() for one in findings]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stems", nargs="*", metavar="STEM")
    parser.add_argument("--all", action="store_true")
    parser.add_argument("--budget", type=float, default=3e6, help="in units of about a microsecond")
    options = parser.parse_args()
    main(options.stems or list(STEMS), options.all, options.budget)
