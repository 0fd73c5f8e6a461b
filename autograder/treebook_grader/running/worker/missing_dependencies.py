"""Telling an error that may come of what this machine lacks from one that the student would have seen too."""

import builtins
import errno
import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from traceback import walk_tb
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from treebook.judging.answers import Lack

# A module whose name is one slip away from these was meant to be that one.
_USUAL = ("numpy", "pandas", "matplotlib", "scipy", "sklearn", "treebook", "math", "random", "heapq")
_USUAL_TOO = ("collections", "itertools", "functools", "statistics", "dataclasses", "typing", "warnings")
_ALIASES = ("np", "pd", "plt", "pyplot")
_STAFF = ("treebook_solutions", "treebook_grader")
_MACHINE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.ENFILE)
# Where Python's grammar has grown since 3.11: f-strings, type parameters, and `except` without brackets.
_GROWN_SYNTAX = re.compile(r"""(?i)\b(r?[ft]|[ft]r)["']|^\s*(type \w|(def|class) \w+\[|except [\w.]+,)""")
VERSION_WARNING = vars(pd.errors)["ChainedAssignmentError"]
_UNKNOWN_OPTION = re.compile(r"([\w.]+)\(\) got an unexpected keyword argument")


def is_machines_fault(error: BaseException | None) -> bool:
    """Say whether the machine failed. A worker's own limits give other errors than these."""
    return isinstance(error, OSError) and error.errno in _MACHINE_ERRORS


def lack_behind(error: BaseException | None) -> Lack:
    """Say what another machine might have that would prevent this error, or "" if it would fail anywhere."""
    frames = [frame for frame, _ in walk_tb(getattr(error, "__traceback__", None))]
    match error:
        case ModuleNotFoundError(name=str(name)):
            package = sys.modules.get(name.partition(".")[0])
            if name in _ALIASES or _is_near(name, [*_USUAL, *_USUAL_TOO]) or name.startswith(_STAFF):
                return ""
            return _lack_in(package, name.rpartition(".")[2]) if package else "library"
        case ImportError(name=None):
            # This is how one library says that it needs another.
            return "library"
        case ImportError(name=str(name)) if module := sys.modules.get(name):
            # Before Python 3.12 only the message says which name could not be imported.
            return _lack_in(module, "".join(re.findall(r"import name '(\w+)'", str(error))))
        case AttributeError(obj=owner, name=str(name)) if owner is not None:
            return _lack_in(owner, name)
        case AttributeError() if frames and frames[-1].f_code.co_name == "__getattr__":
            return _version_of(frames[-1].f_globals["__name__"])
        case TypeError() if frames and (option := _UNKNOWN_OPTION.match(str(error))):
            return "" if _is_own(option[1].partition(".")[0], frames[-1].f_globals) else "library version"
        case ValueError() if "read-only" in str(error):
            # Before pandas 3, the array behind a column could be written to.
            return "library version"
        case SyntaxError(text=str(line)) if _GROWN_SYNTAX.search(line):
            return "python version"
        case PermissionError(filename=str(path)) if os.path.lexists(path):
            # It is one of this machine's files, and so not the student's.
            return ""
        case OSError() if error.errno != errno.EFBIG:
            return "file"
        case Exception(__cause__=OSError() as cause):
            # This is how `%run` says that there is no such file.
            return lack_behind(cause)
    return ""


@contextmanager
def version_warnings() -> Iterator[list[warnings.WarningMessage]]:
    """Silence warnings, and collect those by which pandas says that code did otherwise in an earlier version."""
    with warnings.catch_warnings(record=True, action="ignore") as caught:
        warnings.simplefilter("once", VERSION_WARNING)
        yield caught


def _lack_in(owner: Any, name: str) -> Lack:
    """For a missing attribute. A misspelt one, or one of a like container, is the student's own slip."""
    alike: list[type] = [pd.Series, pd.DataFrame]
    if isinstance(owner, np.ndarray | np.generic):
        alike += [np.ndarray, list, dict, str]
    is_container = isinstance(owner, (*alike, np.generic))
    if _is_near(name, dir(owner)) or (is_container and any(hasattr(kind, name) for kind in alike)):
        return ""
    return _version_of(owner.__name__ if isinstance(owner, ModuleType) else type(owner).__module__)


def _version_of(module: str) -> Lack:
    package = module.partition(".")[0]
    if package in sys.stdlib_module_names:
        return "" if package == "builtins" else "python version"
    is_installed = "-packages" in str(getattr(sys.modules.get(package), "__file__", ""))
    return "library version" if is_installed and not package.startswith("treebook") else ""


def _is_own(name: str, namespace: Mapping[str, Any]) -> bool:
    value = namespace.get(name, vars(builtins).get(name))
    return value is not None and not _version_of(getattr(value, "__module__", None) or "builtins")


def _is_near(name: str, known: Iterable[str]) -> bool:
    """Say whether it is one of them, but for case and one letter that is added, lost, changed or moved."""

    def shortened(word: str) -> set[str]:
        return {word.lower()[:at] + word.lower()[at + 1 :] for at in range(len(word) + 1)}

    own = shortened(name[:100])
    return any(own & shortened(other) for other in known)
