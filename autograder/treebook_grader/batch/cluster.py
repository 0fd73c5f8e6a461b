"""Doing jobs on a Dask cluster. A job carries its notebook, so the workers need no shared disk."""

import threading
import uuid
from collections.abc import Generator, Iterable
from dataclasses import replace
from itertools import islice
from typing import Any

from treebook_grader.batch.fingerprints import code_fingerprint
from treebook_grader.batch.jobs import Conditions, Done, Grader, Job, failed
from treebook_grader.errors import UserError

WAIT_SECONDS = 20
# Enough to keep a few hundred cores busy, and few enough to hold in memory.
JOBS_UNDER_WAY = 500


def do_on_cluster(jobs: Iterable[Job], conditions: Conditions, address: str) -> Generator[Done, None, None]:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise UserError(
            '--scheduler needs the cluster extra: pip install ".[cluster]" in the checkout.'
        ) from None
    try:
        client = Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {address}: {str(error).splitlines()[0]}") from None
    batch, waiting, conditions = uuid.uuid4().hex, iter(jobs), replace(conditions, private=())
    running: dict[Any, Job] = {}
    finishing = as_completed(loop=client.loop)

    def submit(count: int) -> None:
        for job in islice(waiting, count):
            future = client.submit(
                _do, batch, conditions, code_fingerprint(conditions.course[job.work.lesson]), job, pure=False
            )
            running[future.key] = job
            finishing.add(future)

    with client:
        try:
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
        except TimeoutError:
            raise UserError(f"The Dask scheduler at {address} has no workers.") from None
        try:
            submit(JOBS_UNDER_WAY)
            for future in finishing:
                job = running.pop(future.key)
                if future.cancelled():
                    raise UserError(
                        f"The scheduler at {address} has gone. The same command resumes the batch."
                    )
                try:
                    yield future.result()
                except KilledWorker:
                    yield failed(job, conditions.course, "every cluster worker that took it died")
                submit(1)
        finally:
            if not running:
                client.run(_close, batch, on_error="ignore")


def _graders() -> dict[tuple[str, int], Grader]:
    from distributed import get_worker

    return vars(get_worker()).setdefault("treebook_graders", {})


def _do(batch: str, conditions: Conditions, expected_code: str, job: Job) -> Done:
    if code_fingerprint(conditions.course[job.work.lesson]) != expected_code:
        raise UserError(
            "A cluster worker has other tests than this machine. Install the same treebook and restart it."
        )
    graders, thread = _graders(), threading.get_ident()
    # This thread's graders from batches that were cut short would otherwise stay for good.
    for stale in [place for place in list(graders) if place[1] == thread and place[0] != batch]:
        graders.pop(stale).close()
    return graders.setdefault((batch, thread), Grader(conditions)).do(job)


def _close(batch: str, dask_worker: Any) -> None:
    graders = vars(dask_worker).get("treebook_graders", {})
    for place in [place for place in list(graders) if place[0] == batch]:
        graders.pop(place).close()
