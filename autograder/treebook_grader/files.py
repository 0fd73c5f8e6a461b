"""Writing a file whole or not at all, and keeping two runs out of one folder."""

import errno
import io
import os
import sys
import zipfile
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from treebook_grader.errors import UserError

LOCK = ".lock"


@contextmanager
def replacing(path: Path, drafts: Path | None = None, durable: bool = False) -> Iterator[Path]:
    """Yield a draft to write to, which takes the place of `path` once it is complete.

    The draft lies beside `path`, or in `drafts` on the same disk. A `durable` file outlasts a power cut.
    """
    draft = (drafts or path.parent) / f".{uuid4().hex}.draft"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        if durable:
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise cannot_write(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write(path: Path, content: str | bytes, drafts: Path | None = None, durable: bool = False) -> None:
    """Write a file, unless it holds this already. Text is written as UTF-8, with its line ends as they are."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    with suppress(OSError):
        if path.lstat().st_size == len(data) > 0 and path.read_bytes() == data and not durable:
            return
    with replacing(path, drafts, durable) as draft:
        draft.write_bytes(data)


def write_all(folder: Path, contents: Mapping[str, bytes]) -> None:
    """Write files, given by their paths within `folder`."""
    for name, content in contents.items():
        write(folder / name, content)


def zipped(members: Iterable[tuple[str, bytes]], executable: Container[str] = (), onto: bytes = b"") -> bytes:
    """Return a zip, or add to the zip `onto`. Every entry is dated 1980, so the same members give the same bytes."""
    with zipfile.ZipFile(buffer := io.BytesIO(onto), "a") as archive:
        for name, content in members:
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the modes count wherever the zip was made.
            entry.external_attr = (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def is_disk_full(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)


def cannot_write(path: Path, error: OSError) -> UserError:
    cause = error.strerror
    if is_disk_full(error):
        cause = "the disk is full. Nothing is lost. Make room and do the same again"
    return UserError(f"Cannot write {path}: {cause}.")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Lock a folder, after waiting for any other holder. A process that is killed lets go."""
    # Only now, so that a command can start its workers sooner.
    from filelock import FileLock, Timeout

    lock = FileLock(folder / LOCK)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with suppress(Timeout):
            lock.acquire(timeout=1)
        if not lock.is_locked:
            print(f"Waiting for another treebook command to finish with {folder} ...", file=sys.stderr)
            lock.acquire()
    except OSError as error:
        raise cannot_write(folder, error) from error
    try:
        yield
    finally:
        lock.release()
