"""Time and peak memory of one submission on Gradescope: python benchmarks/gradescope.py [STEM...]

Each zip is built and unpacked, and its own copy of the grader runs as `run_autograder` runs it, under the memory limit
that the default container leaves. The sandbox stands in for the other user, so this needs Linux but not root.
"""

import compileall
import json
import os
import random
import resource
import shutil
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from classes import key, seconds
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_output

from treebook_grader.building.sample import completed, typical_slips
from treebook_grader.lessons.loading import Course

CONTAINER_MB, LIMIT_MB = 768, 268
FILL = "hoard = []\nwhile True:\n    hoard.append(bytearray(b'x') * 2**22)"
FORKS = """import multiprocessing, time
def hoard(_):
    held = bytearray(b'x') * 240 * 2**20
    time.sleep(2)
multiprocessing.Pool(4).map(hoard, range(4), 1)"""
ACCIDENTS = {
    "an endless loop in a cell": "while True:\n    pass",
    "imports scikit-learn and fills its memory": f"import sklearn.ensemble\n{FILL}",
    "four processes that each ask for 240 MB": FORKS,
}


def memory_mb(processes: list[psutil.Process]) -> float:
    """What they would need alone in a container: their own pages, and one copy of the libraries' files."""
    own, mapped = 0, 0
    for process in processes:
        with suppress(OSError, KeyError):
            lines = Path(f"/proc/{process.pid}/smaps_rollup").read_text().splitlines()[1:]
            kb = {name: int(size) for name, size, _ in map(str.split, lines)}
            own, mapped = own + kb["Pss_Anon:"] + kb["Pss_Shmem:"], max(mapped, kb["Rss:"] - kb["Anonymous:"])
    return (own + mapped) / 1024


def run(source: Path, notebook: NotebookNode) -> tuple[float, float, float, str]:
    """Grade a notebook. Returns the wall and CPU seconds, the peak memory of all processes, and the outcome."""
    submission, results = source.with_name("submission"), source.with_name("results.json")
    submission.mkdir(exist_ok=True)
    (submission / "work.ipynb").write_text(json.dumps(notebook))
    command = [sys.executable, "-P", "-m", "treebook_grader.outside.otter_route"]
    settings = {
        "PYTHONPATH": f"{source}/staff:{source}/kit",
        "MPLBACKEND": "Agg",
        "OPENBLAS_NUM_THREADS": "1",
    }
    began, cpu, peak = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), 0.0
    with psutil.Popen(
        [*command, source, submission, results, "sandbox"], env=os.environ | settings
    ) as grader:
        while grader.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, memory_mb([grader, *grader.children(recursive=True)]))
            time.sleep(0.05)
    assert grader.returncode == 0
    wall, cpu = time.perf_counter() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu
    report = json.loads(results.read_bytes())
    out_of = sum(test.get("max_score", 0) for test in report["tests"])
    is_graded = report["extra_data"]["treebook"]["status"] == "graded"
    return wall, cpu, peak, f"{report['score']:g} of {out_of:g}" if is_graded else "needs review"


def with_cell(stem: str, cell: NotebookNode) -> NotebookNode:
    notebook = completed(key(stem))
    notebook.cells.append(cell)
    return notebook


def submissions(stem: str, with_accidents: bool) -> dict[str, NotebookNode]:
    found = {"all right": completed(key(stem))}
    if with_accidents:
        found["three mistakes"] = completed(key(stem), typical_slips(key(stem), random.Random(0), 3))
        pictures = [new_output("display_data", {"image/png": "QUJD" * 250_000})] * 49
        found["a 49 MB notebook"] = with_cell(stem, new_code_cell("", outputs=pictures))
        found |= {name: with_cell(stem, new_code_cell(code)) for name, code in ACCIDENTS.items()}
    return found


if __name__ == "__main__":
    stems = sys.argv[1:] or list(Course().stems)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "treebook.toml").write_text(f"lessons = {stems}\n[limits]\nmemory_mb = {LIMIT_MB}\n")
        print(f"Building {len(stems)} zips: {seconds('treebook', 'gradescope', '.', cwd=folder):.1f} s\n")
        print(
            f"| Lesson | Submission | Wall | CPU | Peak, of {CONTAINER_MB} MB | Outcome |\n|---|---|---|---|---|---|"
        )
        for stem in stems:
            # As setup.sh leaves it.
            shutil.unpack_archive(folder / f"{stem}-autograder.zip", source := folder / stem / "source")
            compileall.compile_dir(source, quiet=2)
            for case, notebook in submissions(stem, stem == "06_id3" or len(stems) == 1).items():
                wall, cpu, peak, outcome = run(source, notebook)
                print(
                    f"| {stem} | {case} | {wall:.1f} s | {cpu:.1f} s | {peak:.0f} MB | {outcome} |",
                    flush=True,
                )
