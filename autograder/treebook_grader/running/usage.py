"""Measuring, from outside, what a worker and all that it started are using."""

import contextlib
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import psutil

from treebook_grader.running import scratch


@dataclass
class Usage:
    alive: bool = False
    # Whether a signal has suspended it.
    paused: bool = False
    cpu_seconds: float = 0
    # Whether a thread is running or waiting for a processor. Only Linux says.
    runnable: bool = False
    processes: int = 0
    threads: int = 0
    resident_bytes: int = 0


def family(leader: int) -> list[psutil.Process]:
    members = []
    if sys.platform == "win32":
        with contextlib.suppress(psutil.Error):
            members = [psutil.Process(leader), *psutil.Process(leader).children(recursive=True)]
        return members
    for pid in psutil.pids():
        try:
            if pid == leader or os.getpgid(pid) == leader:
                members.append(psutil.Process(pid))
        except (OSError, psutil.Error):
            continue
    return members


def measure(leader: int, members: list[psutil.Process]) -> Usage:
    usage = Usage(processes=len(members))
    for member in members:
        with contextlib.suppress(psutil.Error, OSError), member.oneshot():
            status, threads = member.status(), member.num_threads()
            usage.alive |= member.pid == leader and status != psutil.STATUS_ZOMBIE
            usage.paused |= member.pid == leader and status == psutil.STATUS_STOPPED
            usage.cpu_seconds += sum(member.cpu_times()[:4])
            usage.threads += threads
            usage.resident_bytes += member.memory_info().rss
            usage.runnable |= status == psutil.STATUS_RUNNING or (threads > 1 and _is_runnable(member.pid))
    return usage


def so_far(pid: int) -> tuple[float, int]:
    """Give one process's CPU seconds and resident bytes."""
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(pid)
        return sum(process.cpu_times()[:4]), process.memory_info().rss
    return 0, 0


def unshared_bytes(members: list[psutil.Process]) -> int:
    """Measure the processes' memory, counting shared pages once. It is slower than resident memory."""
    total = 0
    for member in members:
        with contextlib.suppress(psutil.Error):
            try:
                memory = member.memory_full_info()
                total += getattr(memory, "pss", memory.uss)
            except psutil.AccessDenied:
                total += member.memory_info().rss // len(members)
    return total


def overfills(folder: Path, members: list[psutil.Process], limit: int) -> bool:
    """Say whether the folder, with the files that were deleted while open, takes more than `limit` bytes."""
    deleted = {}
    for member in members if sys.platform == "linux" else ():
        with contextlib.suppress(OSError):
            for descriptor in Path(f"/proc/{member.pid}/fd").iterdir():
                if (status := descriptor.stat()).st_nlink == 0:
                    deleted[status.st_ino] = status.st_size
    return scratch.exceeds(folder, limit - sum(deleted.values())) or sum(deleted.values()) > limit


def _is_runnable(pid: int) -> bool:
    if sys.platform != "linux":
        return False
    states = (task.joinpath("stat").read_bytes() for task in Path(f"/proc/{pid}/task").iterdir())
    return any(state.rpartition(b")")[2].startswith(b" R") for state in states)
