"""The facts of one assignment, from which its grades are worked out. Changing them needs a new RESULTS_FORMAT."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self

from treebook_grader.digests import digest_of
from treebook_grader.errors import UserError
from treebook_grader.results import LessonResult, LessonSheet, Receipt, Student
from treebook_grader.settings import Policy


@dataclass(frozen=True)
class MovablePath:
    """A path that is still known after the output folder has moved, with it or without it."""

    absolute: str
    # From the output folder.
    relative: str

    @classmethod
    def of(cls, path: Path, out: Path) -> "MovablePath":
        path, out = path.resolve(), out.resolve()
        return cls(str(path), os.path.relpath(path, out) if path.drive == out.drive else str(path))

    def paths(self, out: Path) -> tuple[Path, Path]:
        """Return where it is if it moved with `out`, which is resolved, and where it is if it stayed."""
        return Path(os.path.normpath(out / self.relative)), Path(self.absolute)

    def find(self, out: Path) -> Path | None:
        return next(filter(os.path.exists, self.paths(out.resolve())), None)

    def is_same(self, other: "MovablePath | None") -> bool:
        return other is not None and (self.absolute == other.absolute or self.relative == other.relative)


@dataclass(frozen=True)
class HandIn:
    """One student's work on one lesson, as its source gave it. `lesson` is "" if none was recognised."""

    receipt: Receipt
    lesson: str
    # Running the notebook again does not change it.
    work_digest: str
    # Why there is nothing to grade, and whether that is because it holds no file that could be work.
    problem: str = ""
    is_empty: bool = False
    # How many exercises are more than stubs, and whether they are in the lesson's own notebook.
    answered: int = 1
    is_main: bool = True
    # Rises with every upload, where a download has that.
    upload: int = 0
    # Why the LMS does not count it as submitted.
    draft: str = ""
    # The PATH that it was last read from, and the number of the command that brought it.
    source: MovablePath | None = None
    arrival: int = 0
    # Whether the instructor let it run unconfined.
    is_trusted: bool = False
    # Of the work with what `check` last showed in it, which bears on the result.
    full_digest: str = ""
    id: str = ""

    def identified(self, owner: str = "") -> Self:
        """Return it with an id that is the same wherever and whenever it is read. `owner` is from --student."""
        said = self.receipt
        facts = said.student.id, owner, self.lesson, self.work_digest, said.submitted_at, self.upload
        return replace(self, id=digest_of(*facts, bool(said.late)))

    @property
    def has_evidence(self) -> bool:
        """Whether its source says when it came, so that the order of commands need not."""
        return bool(self.upload or self.receipt.submitted_at)

    @property
    def is_loose(self) -> bool:
        """Whether its file was given by itself, and not within a folder or zip."""
        return self.source is not None and Path(self.source.absolute).name == Path(self.receipt.file).name

    def is_work_on(self, lesson: str) -> bool:
        """Whether it can be graded as that lesson, and is not untouched."""
        return self.lesson == lesson and bool(self.answered) and not self.problem

    def paths(self, out: Path) -> set[Path]:
        """Return where its file may be now. `out` is resolved."""
        sources = self.source.paths(out) if self.source else ()
        return {path if self.is_loose else path / self.receipt.file for path in sources}

    @property
    def work_key(self) -> str:
        """A key that is the same for all hand-ins of the same work."""
        return f"{self.lesson}/{self.work_digest}"

    @property
    def stored_as(self) -> str:
        """The digest under which the folder keeps its copy."""
        return self.full_digest or self.work_digest

    @property
    def result_key(self) -> str:
        return f"{self.lesson}/{self.stored_as}"


@dataclass(frozen=True)
class Decision:
    """A hand-in that the instructor chose or withdrew."""

    hand_in: str
    action: Literal["chosen", "withdrawn"]
    command: int


def withdrawn(decisions: Iterable[Decision]) -> set[str]:
    """Return the ids of the hand-ins that take no part."""
    last = {each.hand_in: each.action for each in sorted(decisions, key=lambda each: each.command)}
    return {id for id, action in last.items() if action == "withdrawn"}


@dataclass(frozen=True)
class Grading:
    """Where one work's result is. One that may be reused is in its own file, named by `fingerprint`."""

    fingerprint: str
    # Of the tests and the seed. The result counts only while that is its lesson's.
    version: str = ""
    result: LessonResult | None = None
    # For work of which no copy was kept: the settings under which its result stands.
    terms: str = ""


@dataclass(frozen=True)
class LessonOrigin:
    """Which course a lesson's results come from."""

    digest: str
    # Where the lesson has been seen with that digest. An edit made there is its author's.
    homes: tuple[MovablePath, ...]
    is_own: bool


@dataclass(frozen=True)
class Setup:
    """How the assignment is graded. Each field is a fact of its own, and its latest value holds."""

    # Those of treebook.toml, with the content of the files that its policy names.
    settings: dict[str, Any] = field(default_factory=dict)
    settings_file: MovablePath | None = None
    had_settings_file: bool = False
    # The path of the roster's copy, below results/roster/.
    roster: str = ""
    made_up: bool = False
    # The nbgrader course whose submissions these are, and whose gradebook holds their hand marks.
    course: str = ""
    # The assignment's lessons, and those that the instructor named as such.
    lessons: tuple[str, ...] = ()
    named_lessons: tuple[str, ...] = ()
    # The other folders that were last named with this one to `treebook term`.
    term: tuple[MovablePath, ...] = ()

    @property
    def policy(self) -> Policy:
        return Policy(**{key: value for key, value in self.settings.items() if key in Policy.model_fields})

    def own_settings(self, out: Path) -> Path | None:
        """Find the settings file that the folder was graded with."""
        return self.settings_file.find(out) if self.settings_file else None

    @property
    def is_strict(self) -> bool:
        """Whether a hand-in of another lesson needs review, as it does with a roster or named lessons."""
        return bool(self.roster or self.named_lessons)


@dataclass(frozen=True)
class Record:
    """Tables to which commands add rows, and from which none is removed. Two records merge by their union."""

    setup: Setup = field(default_factory=Setup)
    # These two are by a hand-in's id. `owners` has those that belong to another than their source says.
    hand_ins: dict[str, HandIn] = field(default_factory=dict)
    owners: dict[str, Student] = field(default_factory=dict)
    # The ids of hand-ins that lay side by side in one PATH, where similar names are different people.
    readings: dict[str, tuple[str, ...]] = field(default_factory=dict)
    decisions: dict[str, Decision] = field(default_factory=dict)
    # By `HandIn.result_key`.
    gradings: dict[str, Grading] = field(default_factory=dict)
    # By "lesson/student": the last time that the policy listed, and the command that first saw it.
    listed_times: dict[str, tuple[str, int]] = field(default_factory=dict)
    # These three are by lesson.
    sheets: dict[str, LessonSheet] = field(default_factory=dict)
    origins: dict[str, LessonOrigin] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)

    @property
    def last_command(self) -> int:
        arrivals = [each.arrival for each in self.hand_ins.values()]
        decided = [each.command for each in self.decisions.values()]
        return max([0, *arrivals, *decided, *(command for _, command in self.listed_times.values())])

    def adding(self, **rows: dict[str, Any]) -> Self:
        return replace(self, **{table: getattr(self, table) | new for table, new in rows.items()})

    def deciding(self, *decisions: Decision) -> Self:
        return self.adding(decisions={digest_of(each): each for each in decisions})

    def with_setup(self, **changes: Any) -> Self:
        return replace(self, setup=replace(self.setup, **changes))

    def with_settings_file(self, file: Path | None, out: Path) -> Self:
        if self.setup.had_settings_file and not file:
            raise UserError(
                f"{out} was graded with a settings file, and there is none here. "
                "Name it with --settings, or name an empty file for the defaults."
            )
        return self.with_setup(settings_file=file and MovablePath.of(file, out), had_settings_file=bool(file))

    def owner_of(self, hand_in: HandIn) -> Student:
        return self.owners.get(hand_in.id, hand_in.receipt.student)
