"""What an output folder remembers from one run to the next. Changing these needs a new RESULTS_FORMAT."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from treebook_grader.results import LessonResult, LessonSheet, Receipt


@dataclass(frozen=True)
class Place:
    """A path that is still known after the output folder has moved, with it or without it."""

    absolute: str
    # From the output folder.
    relative: str

    @classmethod
    def of(cls, path: Path, out: Path) -> "Place":
        path, out = path.resolve(), out.resolve()
        return cls(str(path), os.path.relpath(path, out) if path.drive == out.drive else str(path))

    def paths(self, out: Path) -> tuple[Path, Path]:
        return Path(os.path.normpath(out.resolve() / self.relative)), Path(self.absolute)

    def find(self, out: Path) -> Path | None:
        return next((path for path in self.paths(out) if os.path.exists(path)), None)  # noqa: PTH110 (it never raises)

    def is_same(self, other: "Place") -> bool:
        return self.absolute == other.absolute or self.relative == other.relative


@dataclass(frozen=True)
class Entry:
    """One student's lesson. A result that may be reused is in its own file, named by `fingerprint`."""

    receipt: Receipt
    lesson: str
    work_digest: str = ""
    fingerprint: str = ""
    result: LessonResult | None = None
    # Why there is nothing to grade.
    problem: str = ""
    # The PATH that it came from, and the number of the run that first brought it. Format 1 had neither.
    source: Place | None = None
    arrival: int = 0
    # Whether the instructor said whose it is, and whether they trusted it to run unconfined.
    is_assigned: bool = False
    is_trusted: bool = False


@dataclass(frozen=True)
class Origin:
    """Which course a lesson's results come from."""

    digest: str
    # Where the lesson has been seen with that digest. An edit made there is its author's.
    homes: tuple[Place, ...]
    is_own: bool
    # Where pip got treebook from, for a supplied lesson.
    installs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Index:
    """What the folder holds, and all else that is needed to write its reports again."""

    # The submissions that count, with their results.
    entries: list[Entry] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    # The file name of the copy of the roster, under results/roster/.
    roster: str = ""
    made_up: bool = False
    # The nbgrader course whose submissions these are, and whose gradebook holds their hand marks.
    course: str = ""
    had_settings_file: bool = False
    # By stem, for each lesson among the entries.
    sheets: dict[str, LessonSheet] = field(default_factory=dict)
    origins: dict[str, Origin] = field(default_factory=dict)
    # Every submission that came in, also those that a later one has replaced.
    received: list[Entry] = field(default_factory=list)
    # The assignment's lessons, and those that the instructor named as such.
    lessons: tuple[str, ...] = ()
    named_lessons: tuple[str, ...] = ()
    settings_file: Place | None = None
    # The other folders that were last named with this one to `treebook term`.
    term: tuple[Place, ...] = ()
    # The settings behind any results of format 1, which cannot be worked out again.
    format_1_settings: dict[str, Any] | None = None
