"""Doing jobs on this machine's cores."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from importlib import import_module
from itertools import chain, islice
from multiprocessing.util import Finalize

import psutil

from treebook_grader.batch.jobs import Done, Grader, Job
from treebook_grader.running.runner import require_support

# ProcessPoolExecutor refuses more there.
_MOST_ON_WINDOWS = 61


def cores() -> int:
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1


def do_locally(jobs: Iterable[Job], grader: Grader, workers: int) -> Generator[Done, None, None]:
    """Grade the jobs in `workers` processes on this machine, each set up like `grader`."""
    if not grader.trusted:
        require_support(grader.confinement)
    if sys.platform == "win32":
        workers = min(workers, _MOST_ON_WINDOWS)
    waiting = iter(jobs)
    if _can_fork(grader):
        # Done once here, before the forks.
        first = list(islice(waiting, 2 * workers))
        grader.start().launcher.prepare("rehearse")
        for job in first:
            grader.prepare_for(job.work)
        import_module("treebook_grader.grading.notebook")
        waiting = chain(first, waiting)
    while suspects := (yield from _until_a_process_dies(waiting, grader, workers)):
        # Any of the jobs under way may have been the cause, so each gets one more try alone.
        for job in suspects:
            if (yield from _until_a_process_dies(iter([job]), grader, 1)):
                yield grader.failed(job, "the process that was grading it was killed, twice")


def _can_fork(grader: Grader) -> bool:
    """A fork saves importing pandas again, but is safe only on Linux and while there is one thread."""
    return sys.platform == "linux" and grader.confinement != "none" and threading.active_count() == 1


def _until_a_process_dies(
    jobs: Iterator[Job], grader: Grader, workers: int
) -> Generator[Done, None, list[Job]]:
    """Returns the jobs that were under way at the death, or none when all are done."""
    trunk = grader.start() if _can_fork(grader) else None
    context = multiprocessing.get_context("fork" if trunk else "spawn")
    running: dict[Future[Done], Job] = {}
    pool = ProcessPoolExecutor(workers, context, initializer=_start, initargs=(replace(grader, trunk=trunk),))
    unsent: list[Job] = []
    try:
        while True:
            # Only a few notebooks are in memory at a time, however large the class.
            unsent = list(islice(jobs, 2 * workers - len(running)))
            while unsent:
                running[pool.submit(_do, unsent[0])] = unsent[0]
                del unsent[0]
            if not running:
                return []
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield future.result()
                del running[future]
    except BrokenProcessPool:
        return [*running.values(), *unsent]
    finally:
        if running:
            for process in (pool._processes or {}).values():
                process.terminate()
        pool.shutdown(cancel_futures=True)


_grader: Grader


def _start(grader: Grader) -> None:
    global _grader
    # The collector would otherwise write to every inherited object, and so copy every page.
    gc.freeze()
    _grader = grader
    Finalize(_grader, _grader.close, exitpriority=1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _do(job: Job) -> Done:
    return _grader.do(job)
