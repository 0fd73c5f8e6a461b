"""Ever larger classes of 01_entropy: python benchmarks/scale.py [SIZE...]

Each is graded, graded again with nothing changed, and then given one resubmission.
"""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from classes import BIN, IMPORTS, imports_seconds, seconds, write_class


def memory_mb(processes: list[psutil.Process]) -> float:
    """Proportional set size, which counts a page that processes share only once."""
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e6


def first_run(folder: Path, size: int) -> tuple[float, float]:
    """Grade the class. Returns the wall time, and the peak memory of all processes."""
    began, peak = time.perf_counter(), 0.0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen([BIN / "treebook", "grade", "class"], cwd=folder, **quiet) as batch:
        while batch.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, memory_mb([batch, *batch.children(recursive=True)]))
            # Each look takes a share of a core, which a long batch need not pay as often.
            with contextlib.suppress(psutil.TimeoutExpired):
                batch.wait(max(0.5, size / 2000))
    taken = time.perf_counter() - began
    assert (folder / "graded/grades.csv").read_text().count(",graded,") == size
    return taken, peak


def later_run(folder: Path, *paths: str) -> tuple[float, int]:
    """Grade into the same folder. Returns the wall time, and how many feedback pages were written."""

    def pages() -> set[tuple[Path, int]]:
        return {(page, page.stat().st_mtime_ns) for page in folder.glob("graded/feedback/*/*.html")}

    before = pages()
    return seconds("treebook", "grade", *paths, cwd=folder), len(pages() - before)


def measure(folder: Path, size: int) -> None:
    write_class(folder / "class", "01_entropy", size, with_outputs=False)
    taken, peak = first_run(folder, size)
    unchanged, written = later_run(folder)
    assert written == 0
    # The second student, who made mistakes, hands in right answers.
    right = (folder / "class/student00000/01_entropy.ipynb").read_text()
    (folder / "student00001.ipynb").write_text(right.replace("# Student 0", "# Mended"))
    resubmitted, written = later_run(folder, "student00001.ipynb")
    first = f"{taken:.0f} s | {1000 * taken / size:.0f} ms | {peak:.0f} MB"
    print(f"| {size:,} | {first} | {unchanged:.2f} s | {resubmitted:.1f} s | {written} |", flush=True)


if __name__ == "__main__":
    print(f"`{IMPORTS}` takes {imports_seconds():.2f} s.\n")
    print("| Submissions | Time | Each | Peak memory | Nothing changed | One resubmission | Pages it wrote |")
    print("|---|---|---|---|---|---|---|")
    for size in map(int, sys.argv[1:] or (100, 1_000, 10_000)):
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), size)
