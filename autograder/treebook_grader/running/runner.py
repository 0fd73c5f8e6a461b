"""The way in: a Runner opens submissions. Importing this is quick, so its server can start early."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from treebook_grader.errors import UserError
from treebook_grader.limits import Limits
from treebook_grader.running.launching import ForkServer, FreshProcesses, Launcher, Preparation

if TYPE_CHECKING:
    from treebook_grader.running.cell_records import CellToRun
    from treebook_grader.running.replay import Transcripts
    from treebook_grader.running.session import Session

Confinement = Literal["sandbox", "user", "none"]


class CannotConfine(UserError):
    def __init__(self, cause: str, confinement: Confinement) -> None:
        super().__init__(cause, confinement)
        self.finding = f"Students' code cannot be confined here: {cause}."
        self._remedy = (
            "Let other users read Python but not the staff's files"
            if confinement == "user"
            else "Grade on Linux 5.13 or later (WSL 2 or a virtual machine will do)"
        )

    def offering(self, option: str) -> str:
        """The whole message, for a command on which `option` does without confinement."""
        return f"{self.finding} {self._remedy}, or pass {option} if you trust the code."

    def __str__(self) -> str:
        return self.offering("--unconfined")


class Runner:
    """Opens submissions in workers.

    For use by one thread. `private` paths stay unreadable even inside a folder that is readable.

    A `trunk` has the same arguments, and belongs to the process that this one was forked from. It saves loading
    the workers' libraries again.
    """

    def __init__(
        self,
        limits: Limits,
        confinement: Confinement = "sandbox",
        private: Sequence[Path] = (),
        trunk: Runner | None = None,
    ) -> None:
        self._confinement, self._private = confinement, [Path(path).resolve() for path in private]
        self._launcher: Launcher | None = None
        # Sessions that serve every submission, by whatever their user knows them by.
        self.shared: dict[object, Session] = {}
        if confinement == "none":
            self._launcher = FreshProcesses(limits)
        elif sys.platform == "linux" and (confinement == "sandbox" or os.geteuid() == 0):
            server = trunk._launcher if trunk and isinstance(trunk._launcher, ForkServer) else None
            self._launcher = ForkServer(limits, confinement == "user", self._private, server)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def disk_filled(self) -> bool:
        """Whether any worker has ended on a full disk, since this was last asked."""
        launcher = self.launcher()
        filled, launcher.disk_filled = launcher.disk_filled, False
        return filled

    def prepare(self, task: Preparation, *details: Any) -> None:
        """Have something done in the background, once for all later workers."""
        if self._launcher:
            self._launcher.prepare(task, *details)

    def self_check(self) -> None:
        """Prove the confinement against canaries, or raise CannotConfine."""
        if self._confinement == "none":
            return
        require_support(self._confinement)
        from treebook_grader.running.canaries import first_breach

        launcher = self.launcher()
        if breach := first_breach(launcher, self._private, sandboxed=self._confinement == "sandbox"):
            raise CannotConfine(breach, self._confinement)

    def open(
        self,
        cells: Sequence[CellToRun],
        wanted: Mapping[str, str],
        records: Mapping[str, type] | None = None,
        files: Mapping[str, bytes] | None = None,
    ) -> Session:
        """Run `cells` beside `files`, and find the `wanted` names. Each has the name of its kind.

        `records` are the dataclasses that results may hold. Raises OverBudget.
        """
        from treebook_grader.running.session import Session

        return Session(self.launcher(), cells, wanted, records, files)

    @cached_property
    def transcripts(self) -> Transcripts:
        from treebook_grader.running.replay import Transcripts

        return Transcripts()

    def close(self) -> None:
        for session in self.shared.values():
            session.close()
        if self._launcher:
            self._launcher.close()

    def launcher(self) -> Launcher:
        if self._launcher is None:
            require_support(self._confinement)
        assert self._launcher
        return self._launcher


def require_support(confinement: Confinement) -> None:
    """Raise CannotConfine if this machine lacks what is needed. Only a self-check proves that it holds."""
    if confinement == "user" and sys.platform == "linux":
        if os.geteuid() != 0:
            raise CannotConfine("only root can switch users", confinement)
    elif confinement != "none" and (missing := _what_is_missing()):
        raise CannotConfine(missing, confinement)


def can_sandbox() -> bool:
    return not _what_is_missing()


def _what_is_missing() -> str:
    if sys.platform != "linux":
        return "the sandbox needs Linux"
    from treebook_grader.running.sandbox.confinement import what_is_missing

    return what_is_missing()
