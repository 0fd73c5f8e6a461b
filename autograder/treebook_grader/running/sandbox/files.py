"""Landlock: which files a worker may open, and which processes it may signal or inspect."""

import contextlib
import os
import stat
from collections.abc import Iterable
from pathlib import Path

import py_landlock as landlock
from py_landlock import AccessFs, abi

from treebook_grader.running.sandbox.readable import import_folders

_READ = AccessFs.READ_FILE | AccessFs.READ_DIR
_NEVER = AccessFs.EXECUTE | AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.MAKE_SOCK | AccessFs.MAKE_SYM
_FOR_FILES = AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE


def version() -> int:
    """Landlock's version, or 0 if this kernel has none."""
    try:
        return landlock.get_abi_version()
    except (landlock.LandlockError, OSError):
        return 0


def scopes_signals() -> bool:
    return version() >= abi.MIN_SCOPE_ABI


def ruleset(readable: Iterable[Path], scratch: Path) -> int:
    """A file descriptor that any number of workers can `enforce`, each getting a domain of its own."""
    supported = landlock.get_abi_version()
    handled = abi.get_supported_fs(supported)
    attributes = landlock.RulesetAttr()
    attributes.handled_access_fs = handled
    attributes.handled_access_net = abi.get_supported_net(supported)
    attributes.scoped = abi.get_supported_scope(supported)
    rules = landlock.create_ruleset(attributes)
    for path, access in [
        *((path, _READ) for path in readable),
        # `import` lists these, even when some of their entries are hidden.
        *((folder, AccessFs.READ_DIR) for folder in import_folders()),
        (Path(os.devnull), _FOR_FILES),
        (scratch, handled & ~_NEVER),
    ]:
        with contextlib.suppress(FileNotFoundError, PermissionError):
            rule = landlock.PathBeneathAttr()
            rule.parent_fd = os.open(path, os.O_PATH)
            is_folder = stat.S_ISDIR(os.fstat(rule.parent_fd).st_mode)
            rule.allowed_access = access & (handled if is_folder else handled & _FOR_FILES)
            landlock.add_rule(rules, rule)
            os.close(rule.parent_fd)
    return rules


def enforce(rules: int) -> None:
    landlock.restrict_self(landlock.RulesetFd(rules), None)
