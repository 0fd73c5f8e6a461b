"""The way in: a Runner opens submissions. Importing this is quick, so its server can start early."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from treebook_grader.errors import UserError
from treebook_grader.limits import Limits
from treebook_grader.running.launching import ForkServer, FreshProcesses, Launcher, Process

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


class _NoWorkers(Launcher):
    """Refuses only when a worker is asked for, since a run may have nothing to grade."""

    def __init__(self, limits: Limits, confinement: Confinement) -> None:
        super().__init__(limits)
        self._refusal = CannotConfine(_what_is_missing(confinement), confinement)

    def start(self, modules: Sequence[str]) -> Process:
        raise self._refusal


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
        # Sessions that serve every submission, by whatever their user knows them by.
        self.shared: dict[object, Session] = {}
        self.launcher: Launcher
        if confinement == "none":
            self.launcher = FreshProcesses(limits)
        elif sys.platform == "linux" and (confinement == "sandbox" or os.geteuid() == 0):
            server = trunk.launcher if trunk and isinstance(trunk.launcher, ForkServer) else None
            self.launcher = ForkServer(limits, confinement == "user", self._private, server)
        else:
            self.launcher = _NoWorkers(limits, confinement)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def self_check(self) -> None:
        """Prove the confinement against canaries, or raise CannotConfine."""
        if self._confinement == "none":
            return
        require_support(self._confinement)
        from treebook_grader.running.canaries import first_breach

        if breach := first_breach(self.launcher, self._private, sandboxed=self._confinement == "sandbox"):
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

        return Session(self.launcher, cells, wanted, records, files)

    @cached_property
    def transcripts(self) -> Transcripts:
        from treebook_grader.running.replay import Transcripts

        return Transcripts()

    def close(self) -> None:
        for session in self.shared.values():
            session.close()
        self.launcher.close()


def require_support(confinement: Confinement) -> None:
    """Raise CannotConfine if this machine lacks what is needed. Only a self-check proves that it holds."""
    if confinement != "none" and (missing := _what_is_missing(confinement)):
        raise CannotConfine(missing, confinement)


def can_sandbox() -> bool:
    return not _what_is_missing("sandbox")


def _what_is_missing(confinement: Confinement) -> str:
    if sys.platform != "linux":
        return "the sandbox needs Linux"
    if confinement == "user":
        return "only root can switch users" if os.geteuid() else ""
    from treebook_grader.running.sandbox.confinement import what_is_missing

    return what_is_missing()
