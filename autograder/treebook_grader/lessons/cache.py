"""Keeping what is slow to work out from a lesson between runs, in the lesson's own `__pycache__`.

That folder is as private as the answers beside it, is never handed out, and may be deleted at any time.
"""

import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

import treebook_data
from treebook_grader.digests import repr_digest
from treebook_grader.errors import UserError
from treebook_grader.files import write
from treebook_grader.lessons.folders import PACKAGE_PREFIX, LessonFolder

# A fork has the code that its parent loaded, and so keeps its parent's time.
_STARTED = psutil.Process().create_time()


def cached(folder: LessonFolder, name: str, compute: Callable[[], Any], *inputs: object) -> Any:
    """Return the JSON value of `compute()`, from an earlier run if nothing that it could have used has changed.

    That is the lesson's files, the `inputs`, Python, the shared data, and all code that the earlier run had loaded.
    """
    path = folder.path / "__pycache__" / f"{name}.json"

    def key(files: list[str]) -> str:
        stamps = [(each.st_mtime_ns, each.st_size) for each in map(os.stat, files)]
        python = (sys.prefix, sys.version, os.getenv("PYTHONPATH"), treebook_data.FOLDER)
        return repr_digest((folder.digest, inputs, python, stamps))

    with suppress(OSError, ValueError, LookupError, TypeError):
        stored = json.loads(path.read_bytes())
        if stored["key"] == key(stored["files"]):
            return stored["value"]
    value = json.loads(json.dumps(compute()))
    # A folder that cannot be written only makes each run slower.
    with suppress(OSError, UserError):
        files = _files_in_use()
        # This process may still hold the earlier text of a file that was edited while it ran.
        if max(map(os.path.getmtime, files)) < _STARTED:
            write(path, json.dumps({"key": key(files), "files": files, "value": value}))
    return value


def _files_in_use() -> list[str]:
    """List the shared data and the loaded modules. An installed library's first file stands for all of it."""
    files = [str(path) for path in treebook_data.FOLDER.glob("*.*")]
    for name, module in list(sys.modules.items()):
        file = getattr(module, "__dict__", {}).get("__file__") or ""
        is_within_a_library = "." in name and "-packages" in file and not name.startswith("treebook")
        # The lesson's own modules are in its digest.
        if not (is_within_a_library or name.startswith(PACKAGE_PREFIX)) and Path(file).is_file():
            files.append(file)
    return files
