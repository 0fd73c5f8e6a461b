"""The way in: a Runner opens submissions. Importing this is quick, so its server can start early."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from treebook_grader.errors import UserError
from treebook_grader.limits import Limits
from treebook_grader.running.launching import ForkServer, FreshProcesses, Launcher, worth_preloading

if TYPE_CHECKING:
    from treebook_grader.running.answers import Kind
    from treebook_grader.running.session import Session

Confinement = Literal["sandbox", "user", "none"]

_WAYS_OUT = "Grade on Linux 5.13 or later (WSL 2 or a virtual machine will do), or pass --unconfined"
_WAYS_OUT_AS_USER = "Let other users read Python but not the staff's files, or pass --unconfined"


class Runner:
    """For use by one thread. `private` paths stay unreadable even inside a folder that is readable."""

    def __init__(
        self, limits: Limits, confinement: Confinement = "sandbox", private: Sequence[Path] = ()
    ) -> None:
        self._confinement, self._private = confinement, [Path(path).resolve() for path in private]
        self._launcher: Launcher | None = None
        if confinement == "none":
            self._launcher = FreshProcesses(limits)
        elif sys.platform == "linux" and (confinement == "sandbox" or os.geteuid() == 0):
            self._launcher = ForkServer(limits, confinement == "user", self._private)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def prepare_for(self, sources: Sequence[str]) -> None:
        """Have the slow libraries that these cells mention load in the background."""
        if self._launcher:
            self._launcher.preload(worth_preloading(sources))

    def self_check(self) -> None:
        """Prove the confinement against canaries, or raise UserError."""
        if self._confinement == "none":
            return
        from treebook_grader.running.canaries import first_breach

        launcher = self._usable_launcher()
        if self._confinement == "sandbox" and (missing := _what_is_missing()):
            raise self._refusal(missing)
        if breach := first_breach(launcher, self._private, sandboxed=self._confinement == "sandbox"):
            raise self._refusal(breach)

    def open(
        self,
        cells: Sequence[tuple[str, str]],
        wanted: Mapping[str, Kind],
        records: Mapping[str, type] | None = None,
        files: Mapping[str, bytes] | None = None,
    ) -> Session:
        """Run `cells`, each a label and its source, beside `files`, and find the `wanted` names.

        `records` are the dataclasses that results may hold. Raises OverBudget.
        """
        from treebook_grader.running.session import Session

        return Session(self._usable_launcher(), cells, wanted, records, files)

    def close(self) -> None:
        if self._launcher:
            self._launcher.close()

    def _usable_launcher(self) -> Launcher:
        if self._launcher is None:
            raise self._refusal(
                _what_is_missing() if sys.platform != "linux" else "only root can switch users"
            )
        return self._launcher

    def _refusal(self, cause: str) -> UserError:
        ways_out = _WAYS_OUT_AS_USER if self._confinement == "user" else _WAYS_OUT
        return UserError(
            f"Students' code cannot be confined here: {cause}. {ways_out} if you trust the code."
        )


def can_sandbox() -> bool:
    return not _what_is_missing()


def _what_is_missing() -> str:
    if sys.platform != "linux":
        return "the sandbox needs Linux"
    from treebook_grader.running.sandbox.walls import what_is_missing

    return what_is_missing()
