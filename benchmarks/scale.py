"""Time and peak memory for ever larger classes of 01_entropy: python benchmarks/scale.py [SIZE...]"""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from classes import BIN, write_class


def memory_mb(processes: list[psutil.Process]) -> float:
    """Proportional set size, which counts a page that processes share only once."""
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e6


def measure(folder: Path, size: int) -> None:
    write_class(folder / "class", "01_entropy", size, with_outputs=False)
    command = [BIN / "treebook", "grade", "class", "--out", "out"]
    began, peak = time.perf_counter(), 0.0
    with psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as batch:
        while batch.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, memory_mb([batch, *batch.children(recursive=True)]))
            # Each look takes a share of a core, which a long batch need not pay as often.
            with contextlib.suppress(psutil.TimeoutExpired):
                batch.wait(max(0.5, size / 2000))
    taken = time.perf_counter() - began
    assert (folder / "out/grades.csv").read_text().count(",graded,") == size
    print(f"| {size:,} | {taken:.0f} s | {1000 * taken / size:.0f} ms | {peak:.0f} MB |", flush=True)


if __name__ == "__main__":
    print("| Submissions | Time | Each | Peak memory, all processes |\n|---|---|---|---|")
    for size in map(int, sys.argv[1:] or (100, 1_000, 10_000)):
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder), size)
