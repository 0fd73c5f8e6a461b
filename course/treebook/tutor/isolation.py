"""Keeping trial runs from printing, drawing on the shared random generators or touching files."""

import contextlib
import io
import logging
import os
import random
import sys
import threading
import warnings
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_TRUNC
_CHANGES = {
    "os.remove",
    "os.rename",
    "os.rmdir",
    "os.mkdir",
    "os.truncate",
    "os.chdir",
    "os.link",
    "os.symlink",
}
_CHANGES |= {"os.system", "os.fork", "subprocess.Popen", "sqlite3.connect", "builtins.input"}
_trying: set[int] = set()


@contextlib.contextmanager
def isolated() -> Iterator[None]:
    _watch_files()
    states, logged = (random.getstate(), np.random.get_state()), logging.root.manager.disable
    try:
        _trying.add(threading.get_ident())
        logging.disable()
        with (
            contextlib.redirect_stdout(io.StringIO()),
            contextlib.redirect_stderr(io.StringIO()),
            warnings.catch_warnings(action="ignore"),
            np.errstate(),
        ):
            yield
    finally:
        _trying.discard(threading.get_ident())
        logging.disable(logged)
        random.setstate(states[0])
        np.random.set_state(states[1])


def harmless_open(file: Any, mode: str = "r", *more: Any, **options: Any) -> Any:
    """What is written goes nowhere."""
    if set(mode) & set("wax+"):
        return io.BytesIO() if "b" in mode else io.StringIO()
    return open(file, mode, *more, **options)  # noqa: PTH123


@cache
def _watch_files() -> None:
    """Python cannot remove an audit hook, so there is one, which is idle outside trial runs."""

    def refuse(event: str, details: tuple[Any, ...]) -> None:
        if not _trying or (event != "open" and event not in _CHANGES):
            return
        if threading.get_ident() in _trying and (event != "open" or details[2] & _WRITING):
            raise PermissionError("a trial run may not change files")

    sys.addaudithook(refuse)
