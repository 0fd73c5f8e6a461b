"""Short digests, by which stored things are named and changes are noticed."""

import json
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from stat import S_ISREG


def digest_of(*facts: object, length: int = 12) -> str:
    """Return a digest of facts as JSON, in which a record is its fields."""
    return sha256(json.dumps(facts, default=vars).encode()).hexdigest()[:length]


def repr_digest(value: object, length: int = 16) -> str:
    """Return a digest of a value's `repr`, for one that JSON cannot hold, or that handouts already name so."""
    return sha256(repr(value).encode()).hexdigest()[:length]


def file_digest(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest() if path.is_file() else ""


def file_stats(paths: Iterable[Path]) -> list[tuple[int, int]]:
    """Return the size and time of each file that is there. They tell of a change more cheaply than its content."""
    found = []
    for path in paths:
        with suppress(OSError):
            found += [(each.st_size, each.st_mtime_ns)] if S_ISREG((each := path.stat()).st_mode) else []
    return found
