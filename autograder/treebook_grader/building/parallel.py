"""Working on several lessons at once."""

import multiprocessing
import signal
import sys
import threading
from collections.abc import Callable, Collection
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

from treebook_grader.batch.local import cores

Item = TypeVar("Item")
Value = TypeVar("Value")


def map_on_cores(function: Callable[[Item], Value], items: Collection[Item]) -> list[tuple[Item, Value]]:
    """Pair each item with the function's value, in their order. All three must pickle.

    Only a fork starts quickly enough to pay, and that is safe only on Linux and while there is one thread.
    """
    workers = min(cores(), len(items)) if sys.platform == "linux" and threading.active_count() == 1 else 1
    if workers <= 1:
        return [(item, function(item)) for item in items]
    # Ctrl-C ends them without a traceback each.
    fork, quiet = multiprocessing.get_context("fork"), (signal.SIGINT, signal.SIG_DFL)
    with ProcessPoolExecutor(workers, fork, signal.signal, quiet) as pool:
        return list(zip(items, pool.map(function, items), strict=True))
