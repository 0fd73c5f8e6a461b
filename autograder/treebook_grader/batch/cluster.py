"""Doing jobs on a Dask cluster. The course and each notebook are sent, so the workers need no shared disk."""

import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Generator, Iterable
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from treebook.evidence import versions
from treebook_grader.batch.fingerprints import code_fingerprint
from treebook_grader.batch.jobs import Done, Grader, Job
from treebook_grader.errors import UserError
from treebook_grader.files import write_all
from treebook_grader.lessons.loading import Course, copied_course, own_files
from treebook_grader.running.launching import require_room

WAIT_SECONDS = 20
# Enough to keep a few hundred cores busy, and few enough to hold in memory.
JOBS_UNDER_WAY = 500
_RESUMES = "The same command resumes the batch."


class _SentBatch:
    """What a worker needs once, with no path of this machine in it."""

    def __init__(self, grader: Grader) -> None:
        self.id, self.versions = uuid.uuid4().hex, versions()
        self.model = replace(grader, course=Course(grader.course.settings), private=())
        self.files = own_files(grader.course, grader.course.folders)

    def grader(self, cleanup: ExitStack) -> Grader:
        if versions() != self.versions:
            raise UserError(
                f"A cluster worker has {versions()}, and this machine has {self.versions}. "
                "Scores could differ. Install the same versions on the worker and restart it."
            )
        require_room()
        root = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="treebook-course-")))
        write_all(root, self.files)
        course = copied_course(root, self.model.course.settings)
        return cleanup.enter_context(replace(self.model, course=course))


def do_on_cluster(jobs: Iterable[Job], grader: Grader, address: str) -> Generator[Done, None, None]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise UserError(
            '--scheduler needs the cluster extra: pip install ".[cluster]" in the checkout.'
        ) from None
    try:
        client = Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {address}: {str(error).splitlines()[0]}") from None
    batch, waiting = _SentBatch(grader), iter(jobs)
    running: dict[Any, Job] = {}
    finished: SimpleQueue[Any] = SimpleQueue()

    def submit(count: int) -> None:
        for job in islice(waiting, count):
            code = code_fingerprint(grader.course.key(job.work.lesson))
            future = client.submit(_do, sent, code, job, pure=False)
            running[future.key] = job
            future.add_done_callback(finished.put)

    with client:
        try:
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
        except TimeoutError:
            raise UserError(f"The Dask scheduler at {address} has no workers.") from None
        # As a task, because what is scattered is lost with the workers that hold it.
        sent = client.submit(_same, batch, pure=False)
        try:
            submit(JOBS_UNDER_WAY)
            while running:
                future = _next_finished(finished, client, address)
                job = running.pop(future.key)
                if future.cancelled():
                    raise UserError(f"The scheduler at {address} has gone. {_RESUMES}")
                try:
                    yield future.result()
                except KilledWorker:
                    yield grader.failed(job, "every cluster worker that took it died")
                submit(1)
        finally:
            if not running:
                client.run(_close, batch.id, on_error="ignore")


def _next_finished(finished: "SimpleQueue[Any]", client: Any, address: str) -> Any:
    """Dask itself would wait for ever once the last worker has left."""
    deadline = None
    while True:
        with suppress(Empty):
            return finished.get(timeout=1)
        try:
            has_workers = bool(client.nthreads())
        except OSError:
            raise UserError(f"The scheduler at {address} has gone. {_RESUMES}") from None
        if has_workers:
            deadline = None
        elif deadline is None:
            print(f"\nThe cluster's last worker has left. Waiting {WAIT_SECONDS} s for one.", file=sys.stderr)
            deadline = time.monotonic() + WAIT_SECONDS
        elif time.monotonic() > deadline:
            raise UserError(f"The Dask scheduler at {address} has no workers left. Start some. {_RESUMES}")


def _same(batch: _SentBatch) -> _SentBatch:
    return batch


def _graders(worker: Any) -> dict[tuple[str, int], tuple[Grader, ExitStack]]:
    """By batch and thread."""
    return vars(worker).setdefault("treebook_graders", {})


def _do(batch: _SentBatch, expected_code: str, job: Job) -> Done:
    from distributed import get_worker

    graders, thread = _graders(get_worker()), threading.get_ident()
    if (batch.id, thread) not in graders:
        # This thread's graders from batches that were cut short would otherwise stay for good.
        for stale in [place for place in list(graders) if place[1] == thread]:
            graders.pop(stale)[1].close()
        cleanup = ExitStack()
        graders[batch.id, thread] = batch.grader(cleanup), cleanup
    grader, _ = graders[batch.id, thread]
    if code_fingerprint(grader.course.key(job.work.lesson)) != expected_code:
        raise UserError(
            "A cluster worker has other tests than this machine. Install the same treebook and restart it."
        )
    return grader.do(job)


def _close(batch: str, dask_worker: Any) -> None:
    graders = _graders(dask_worker)
    for place in [place for place in list(graders) if place[0] == batch]:
        graders.pop(place)[1].close()
