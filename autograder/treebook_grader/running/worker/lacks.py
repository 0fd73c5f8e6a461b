"""Telling an error that may come of what this machine lacks from one that the student would have seen too."""

import dis
import errno
import linecache
import os
import sys
from collections.abc import Iterable
from traceback import walk_tb
from types import ModuleType

import numpy as np

from treebook_grader.running.answers import Lack
from treebook_grader.running.worker.newer_syntax import is_newer

# A module whose name is one slip away from these was meant to be that one.
_USUAL = ("numpy", "pandas", "matplotlib", "scipy", "sklearn", "treebook", "math", "random", "heapq")
_USUAL_TOO = ("collections", "itertools", "functools", "statistics", "dataclasses", "typing", "warnings")
_ALIASES = ("np", "pd", "plt", "pyplot")
_STAFF = ("treebook_solutions", "treebook_grader")
_MACHINE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.ENFILE)


def is_machines_fault(error: BaseException | None) -> bool:
    """A worker's own limits give other errors than these."""
    return isinstance(error, OSError) and error.errno in _MACHINE_ERRORS


def lack_behind(error: BaseException | None) -> Lack:
    match error:
        case ModuleNotFoundError(name=str(name)):
            is_slip = name in _ALIASES or _is_near(name, [*_USUAL, *_USUAL_TOO])
            is_part_of_ours = sys.modules.get(name.partition(".")[0]) is not None
            return "" if is_slip or is_part_of_ours or name.startswith(_STAFF) else "library"
        case ImportError(name=None):
            # This is how one library says that it needs another.
            return "library"
        case ImportError(name=str(name)) if module := sys.modules.get(name):
            return _lack_in(module, getattr(error, "name_from", None) or _imported_at(error))
        case AttributeError() if _is_gone_from_numpy(error):
            return "library"
        case AttributeError(obj=ModuleType() as module, name=str(name)):
            return _lack_in(module, name)
        case SyntaxError(filename=str(path)):
            # In a file of the student's.
            return "newer syntax" if is_newer("".join(linecache.getlines(path))) else "unknown syntax"
        case PermissionError(filename=str(path)) if os.path.lexists(path):
            # It is one of this machine's files, and so not the student's.
            return ""
        case OSError() if error.errno != errno.EFBIG:
            return "file"
    return ""


def _lack_in(module: ModuleType, name: str) -> Lack:
    is_standard = module.__name__.partition(".")[0] in sys.stdlib_module_names
    return "standard name" if is_standard and not _is_near(name, vars(module)) else ""


def _is_gone_from_numpy(error: AttributeError) -> bool:
    """Such as `np.Inf`, which works in numpy 1. The error does not hold the name, but numpy's own frame does."""
    asked = [
        frame.f_locals.get("attr") for frame, _ in walk_tb(error.__traceback__) if frame.f_globals is vars(np)
    ]
    return any(name == "math" or name in vars(np).get("__expired_attributes__", ()) for name in asked)


def _imported_at(error: BaseException) -> str:
    """Before Python 3.12 only the code says which name could not be imported."""
    frames = [frame for frame, _ in walk_tb(error.__traceback__)][-1:]
    steps = [
        step for one in frames for step in dis.get_instructions(one.f_code) if step.offset == one.f_lasti
    ]
    return str(steps[0].argval) if steps else ""


def _is_near(name: str, known: Iterable[str]) -> bool:
    """Whether it is one of them, but for case and one letter that is added, lost, changed or moved."""

    def shortened(word: str) -> set[str]:
        return {word.lower()[:at] + word.lower()[at + 1 :] for at in range(len(word) + 1)}

    own = shortened(name[:100])
    return any(own & shortened(other) for other in known)
