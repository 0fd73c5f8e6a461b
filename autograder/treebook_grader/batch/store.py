"""The output folder: results and work kept for the next run, and files that appear whole or not at all."""

import json
import shutil
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any, TextIO, TypeVar, cast

from pydantic import TypeAdapter

from treebook_grader import files
from treebook_grader.batch.records import Entry, Index
from treebook_grader.errors import UserError
from treebook_grader.results import RESULTS_FORMAT, LessonResult
from treebook_grader.work import Work

__all__ = ["INDEX", "OWN_NAMES", "Entry", "Index", "Store"]

Record = TypeVar("Record")

INDEX = "results/index.json"
OWN_NAMES = (
    *(".partial", "results", "feedback", "marking", "marks", "upload", "edited"),
    *("grades.csv", "exercises.csv", "similar.csv", "similar.html", "report.html"),
)


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.results = folder / "results"
        self.scratch = folder / ".partial"
        # What the instructor should be told of tables that were set aside.
        self.notices: list[str] = []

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

    def write(self, path: Path, content: str | bytes) -> None:
        files.write(path, content, self.scratch)

    @contextmanager
    def table(self, path: Path) -> Iterator[TextIO]:
        draft = self.scratch / f"table-{path.name}"
        with draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
            yield file
        self.place(draft, path)

    def place(self, draft: Path, path: Path) -> None:
        """For a file that people may edit. If they have, their version is kept."""
        name, digest = path.relative_to(self.folder).as_posix(), _digest(draft)
        ours = self.recall("tables", dict[str, list[str]]) or {}
        if _digest(path) != digest:
            self._set_aside(path)
            # Both, in case the run is killed before the new one is in place.
            self.remember("tables", ours | {name: [*ours.get(name, ()), digest]})
            with files.replacing(path, self.scratch) as moved:
                draft.replace(moved)
        if ours.get(name) != [digest]:
            self.remember("tables", ours | {name: [digest]})

    def _set_aside(self, path: Path) -> None:
        name = path.relative_to(self.folder).as_posix()
        ours, found = self.recall("tables", dict[str, list[str]]) or {}, _digest(path)
        if found and found not in ours.get(name, ()) and path.suffix != ".zip":
            # Format 1 kept no digests, so nobody can tell whether its tables were edited.
            folder = self.folder / "edited" if name in ours else self.results / "replaced"
            copies = (folder / f"{path.stem}-{number}{path.suffix}" for number in count(1))
            copy = next(each for each in copies if _digest(each) in ("", found))
            self.write(copy, path.read_bytes())
            self.notices.append(
                f"{path} was edited, and edits to it are not read. That version is kept as {copy}. "
                "To change a score, use `treebook mark`."
                if name in ours
                else f"The {name} that was here before is kept as {copy}."
            )

    def keep_only(self, paths: Sequence[Path]) -> None:
        """Remove the pages and upload files that an earlier run wrote and this one did not. Others' files stay."""
        current = [path.relative_to(self.folder).as_posix() for path in paths]
        for stale in set(self.recall("written", list[str]) or ()) - set(current):
            if ".." not in Path(stale).parts and stale.startswith(("feedback/", "upload/", "students/")):
                if stale.startswith("upload/"):
                    self._set_aside(self.folder / stale)
                (self.folder / stale).unlink(missing_ok=True)
                with suppress(OSError):
                    (self.folder / stale).parent.rmdir()
        self.remember("written", current)

    def keep_roster(self, roster: Path) -> str:
        """Copy the roster in, so that the upload file can be written again after marking."""
        self.write(self.results / "roster" / roster.name, roster.read_bytes())
        return roster.name

    def roster(self, index: Index) -> Path:
        return self.results / "roster" / index.roster

    def keep_work(self, digest: str, work: Work) -> None:
        """So that it can be graded again when the download is long gone."""
        own_files = {name: b64encode(content).decode() for name, content in work.files.items()}
        self._save(self._work_path(digest), {**vars(work), "files": own_files})

    def has_work(self, digest: str) -> bool:
        path = self._work_path(digest)
        return path.exists() and path.stat().st_size > 0

    def forget_work(self, digest: str) -> None:
        self._work_path(digest).unlink(missing_ok=True)

    def work_of(self, entry: Entry) -> Work | None:
        """None for a submission that had nothing to grade, and for one of format 1."""
        try:
            work = self._load(self._work_path(entry.work_digest), Work)
        except (FileNotFoundError, ValueError):
            return None
        own_files = {name: b64decode(content) for name, content in work.files.items()}
        return replace(work, lesson=entry.lesson, files=own_files)

    def _work_path(self, digest: str) -> Path:
        return self.results / "work" / f"{digest}.json"

    def has(self, fingerprint: str) -> bool:
        return self.recall(fingerprint, LessonResult) is not None

    def save(self, fingerprint: str, result: LessonResult) -> None:
        self.remember(fingerprint, result)

    def load(self, fingerprint: str) -> LessonResult:
        return self._load(self.results / f"{fingerprint}.json", LessonResult)

    def result_of(self, entry: Entry) -> LessonResult:
        if result := entry.result or self.recall(entry.fingerprint, LessonResult):
            return result
        reason = "Its stored result is lost. Run `treebook grade` on this folder again."
        return LessonResult(entry.lesson, "needs_review", reason=reason)

    def save_index(self, index: Index) -> None:
        self._save(self.folder / INDEX, index, durable=True)

    def load_index(self) -> Index:
        """Empty when no run has finished here."""
        try:
            index = self._load(self.folder / INDEX, Index)
        except (FileNotFoundError, NotADirectoryError):
            return Index()
        except ValueError:
            raise UserError(
                f"{self.folder / INDEX} is damaged. Restore it, or delete it and grade every download again. "
                "Your marks are not in it."
            ) from None
        if index.entries and not index.received:
            from treebook_grader.batch.format_1 import upgraded

            return upgraded(index, self.result_of)
        return index

    def remember(self, name: str, record: Any) -> None:
        self._save(self.results / f"{name}.json", record)

    def recall(self, name: str, kind: type[Record]) -> Record | None:
        try:
            return self._load(self.results / f"{name}.json", kind)
        except (FileNotFoundError, ValueError):
            # After a power cut a file can be there and empty.
            return None

    def _save(self, path: Path, record: Any, durable: bool = False) -> None:
        text = json.dumps({"format": RESULTS_FORMAT, "data": record}, default=vars)
        files.write(path, text, self.scratch, durable)

    def _load(self, path: Path, kind: type[Record]) -> Record:
        match json.loads(path.read_bytes()):
            case {"format": int(format), "data": data} if format <= RESULTS_FORMAT:
                return cast(Record, _adapter(cast(Any, kind)).validate_python(data))
            case {"format": int(format)} if format > RESULTS_FORMAT:
                raise UserError(
                    f"{self.folder} was written by a newer treebook. Upgrade, or choose another folder."
                )
        raise ValueError(f"{path} is not a stored record.")


def _digest(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest() if path.is_file() else ""


@cache
def _adapter(kind: Any) -> TypeAdapter:
    return TypeAdapter(kind)
