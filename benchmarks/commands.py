"""Seconds for the instructor's other commands: python benchmarks/commands.py [OTHER_CHECKOUT]

Another checkout, such as an earlier release after its `make grade`, is timed in turn with this one.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from classes import seconds, write_class

RUNS = 3
# For each row, the commands that prepare it and then the one that is timed. Each runs in a new folder.
WORK = {
    "`handout` of the course": ["handout out"],
    "`build` of a new lesson": ["new orbits", "build"],
    "`gradescope`, 13 zips": ["gradescope out"],
    "`grade`, one student, nothing changed": ["grade class", "grade"],
}


def command_seconds(checkout: Path, commands: list[str]) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_class(folder / "class", "06_id3", 1)
        return [seconds(checkout / ".venv/bin/treebook", *each.split(), cwd=folder) for each in commands][-1]


def fresh_clone_seconds(checkout: Path) -> float:
    """`make grade` installs everything, so this depends on the network and on the installer's cache."""
    with tempfile.TemporaryDirectory() as clone:
        subprocess.run(["git", "clone", "--quiet", checkout, clone], check=True)
        began = time.perf_counter()
        subprocess.run(["make", "grade"], cwd=clone, check=True, capture_output=True)
        return time.perf_counter() - began


if __name__ == "__main__":
    checkouts = [Path(__file__).resolve().parents[1], *(Path(each).resolve() for each in sys.argv[1:])]
    print(f"| Work | {' | '.join(each.name for each in checkouts)} |\n{'|---' * (len(checkouts) + 1)}|")
    for title, commands in WORK.items():
        runs = [[command_seconds(each, commands) for each in checkouts] for _ in range(RUNS)]
        times = map(median, zip(*runs, strict=True))
        print(f"| {title} | {' | '.join(f'{each:.2f} s' for each in times)} |", flush=True)
    times = map(fresh_clone_seconds, checkouts)
    print(f"| `make grade` in a fresh clone | {' | '.join(f'{each:.0f} s' for each in times)} |")
