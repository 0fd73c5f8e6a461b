"""The output folder: results kept for the next run, and files that appear whole or not at all."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, TextIO, TypeVar, cast

from pydantic import TypeAdapter

from treebook_grader import files
from treebook_grader.course.loading import Course
from treebook_grader.errors import UserError
from treebook_grader.results import RESULTS_FORMAT, LessonResult, LessonSheet, Receipt
from treebook_grader.settings import Settings

Record = TypeVar("Record")


@dataclass(frozen=True)
class Entry:
    """One student's lesson. A result that may be reused is in its own file, named by `fingerprint`."""

    receipt: Receipt
    lesson: str
    work_digest: str = ""
    fingerprint: str = ""
    result: LessonResult | None = None


@dataclass(frozen=True)
class Index:
    """What the last finished run graded, and all else that is needed to write its reports again."""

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


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.results = folder / "results"
        self.scratch = folder / ".partial"

    @contextmanager
    def opened(self) -> Iterator["Store"]:
        """Needed for writing. Waits for any other run, and clears away what a killed one left."""
        is_new = not self.folder.exists()
        with files.locked(self.folder):
            try:
                shutil.rmtree(self.scratch, ignore_errors=True)
                self.scratch.mkdir()
                yield self
            except OSError as error:
                if files.is_disk_full(error):
                    raise files.cannot_write(self.folder, error) from error
                raise
            finally:
                shutil.rmtree(self.scratch, ignore_errors=True)
                if is_new and {path.name for path in self.folder.iterdir()} <= {files.LOCK}:
                    shutil.rmtree(self.folder, ignore_errors=True)

    @contextmanager
    def writing(self, path: Path) -> Iterator[TextIO]:
        with (
            files.replacing(path, self.scratch) as draft,
            draft.open("w", encoding="utf-8", errors="replace", newline="") as file,
        ):
            yield file

    def write(self, path: Path, content: str | bytes) -> None:
        files.write(path, content, self.scratch)

    def place(self, draft: Path, path: Path) -> None:
        with files.replacing(path, self.scratch) as moved:
            draft.replace(moved)

    def keep_only(self, paths: Sequence[Path]) -> None:
        """Remove the pages and upload files that an earlier run wrote and this one did not. Others' files stay."""
        listing = self.results / "written.json"
        current = [path.relative_to(self.folder).as_posix() for path in paths]
        with suppress(FileNotFoundError, ValueError):
            for stale in set(self._load(listing, list[str])) - set(current):
                if ".." not in Path(stale).parts and stale.startswith(("feedback/", "upload/")):
                    (self.folder / stale).unlink(missing_ok=True)
                    with suppress(OSError):
                        (self.folder / stale).parent.rmdir()
        self._save(listing, current)

    def keep_roster(self, roster: Path) -> str:
        """Copy the roster in, so that the upload file can be written again after marking."""
        self.place(
            Path(shutil.copyfile(roster, self.scratch / "roster")), self.results / "roster" / roster.name
        )
        return roster.name

    def has(self, fingerprint: str) -> bool:
        try:
            self.load(fingerprint)
        except (OSError, ValueError):
            # After a power cut a file can be there and empty.
            return False
        return True

    def save(self, fingerprint: str, result: LessonResult) -> None:
        self._save(self.results / f"{fingerprint}.json", result)

    def load(self, fingerprint: str) -> LessonResult:
        return self._load(self.results / f"{fingerprint}.json", LessonResult)

    def result_of(self, entry: Entry) -> LessonResult:
        return entry.result or self.load(entry.fingerprint)

    def save_index(self, index: Index) -> None:
        self._save(self.results / "index.json", index)

    def load_index(self) -> Index:
        """Empty when no run has finished here."""
        try:
            index = self._load(self.results / "index.json", Index)
        except (FileNotFoundError, ValueError):
            return Index()
        # Format 1 kept no sheets, and had only the supplied lessons.
        supplied = Course(Settings.model_validate(index.settings))
        lacking = {entry.lesson for entry in index.entries} - {"", *index.sheets}
        return replace(index, sheets={**index.sheets, **{stem: supplied[stem].sheet for stem in lacking}})

    def _save(self, path: Path, record: Any) -> None:
        self.write(path, json.dumps({"format": RESULTS_FORMAT, "data": record}, default=vars))

    def _load(self, path: Path, kind: type[Record]) -> Record:
        stored = json.loads(path.read_bytes())
        if stored["format"] > RESULTS_FORMAT:
            raise UserError(
                f"{self.folder} was written by a newer treebook. Upgrade, or choose another folder."
            )
        return _adapter(cast(Any, kind)).validate_python(stored["data"])


@cache
def _adapter(kind: Any) -> TypeAdapter:
    return TypeAdapter(kind)
