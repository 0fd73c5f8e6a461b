"""The temporary disk: whether it has room, and measuring and emptying a worker's folder on it."""

import contextlib
import os
import tempfile
import uuid
from pathlib import Path

# What a file or a folder costs at the least, so that a great many empty ones count too.
_BLOCK = 4096
_PROBE = bytes(1 << 17)


def has_room(folder: Path) -> bool:
    """Say whether a trial write succeeds. Free space says nothing of a quota or of the number of files."""
    try:
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(_PROBE)
    except FileNotFoundError:
        return True
    except OSError:
        return False
    return True


def exceeds(folder: Path, limit: float) -> bool:
    """Whether `folder` holds more than `limit` bytes, or a part that cannot be measured."""
    pending, total = [os.fspath(folder)], 0
    while pending:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    with contextlib.suppress(FileNotFoundError):
                        total += max(_BLOCK, entry.stat(follow_symlinks=False).st_size)
                    if total > limit:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return True
    return False


def empty(folder: Path) -> None:
    """Delete all that `folder` holds. Unlike shutil.rmtree, this copes with any depth and any permissions."""
    pending = [folder]
    while pending:
        current = pending.pop()
        for entry in list(current.iterdir()):
            if entry.is_symlink() or not entry.is_dir():
                entry.unlink()
            else:
                entry.chmod(0o700)
                # Moving it to the top keeps every path short.
                pending.append(entry.rename(folder / uuid.uuid4().hex))
        if current != folder:
            current.rmdir()


def remove(folder: Path) -> None:
    with contextlib.suppress(OSError):
        empty(folder)
        folder.rmdir()
