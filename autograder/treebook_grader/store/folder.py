"""The facts in an output folder's results/. Each file appears whole or not at all.

results/record/ has a file for each command that changed the record, with only the rows that it added. No such
file is ever written again, so a sync tool has nothing to choose between, and a copy of one changes nothing.
"""

import json
import shutil
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar
from uuid import uuid4

from pydantic import BeforeValidator, TypeAdapter

from treebook_grader import files
from treebook_grader.digests import file_digest, file_stats
from treebook_grader.errors import UserError
from treebook_grader.results import RESULTS_FORMAT, LessonResult
from treebook_grader.store.record import Grading, HandIn, Record
from treebook_grader.store.upgrading import upgraded_data, upgraded_record
from treebook_grader.work import Work

Stored = TypeVar("Stored")
# A record as JSON: its tables by name, and their rows by key.
Tables = dict[str, dict[str, Any]]

# It says that this is an output folder, and of which format.
INDEX = "results/index.json"
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def _without_details(result: Any) -> Any:
    """Drop the checks and workings from a result's JSON. They take half of its memory."""
    with suppress(LookupError, TypeError):
        for exercise in result["exercises"]:
            exercise["checks"], exercise["working"] = (), ""
    return result


_Summary = Annotated[LessonResult, BeforeValidator(_without_details)]


class Store:
    """One output folder."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.results, self.scratch = folder, folder / "results", folder / ".partial"
        # A command needs each result and each file of the record several times.
        self._summaries = dict[str, LessonResult]()
        self._record_file = cache(partial(self._read, kind=Tables))

    @contextmanager
    def opened(self) -> Iterator[Self]:
        """Lock the folder for writing. Waits for any other run, and clears away what a killed one left."""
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

    def load(self) -> Record:
        """Load the union of all that commands have recorded. It is empty when none has finished here."""
        with _unless_damaged(self.results / "record"):
            return _adapter(Record).validate_python(self._tables())

    def load_graded(self, advice: str) -> Record:
        """Load the record. Raises UserError, with the advice, if nothing was ever graded here."""
        if not (record := self.load()).hand_ins:
            raise UserError(f"{self.folder} holds no results. {advice}")
        return record

    def save(self, record: Record) -> None:
        """Add the rows that are new or changed, as one file."""
        for name, (index, tables) in self._upgrades().items():
            self._write(self.results / "record" / name, tables, durable=True)
            files.write(self.results / "replaced" / f"index-{name}", index.read_bytes(), self.scratch)
        self._write(self.folder / INDEX, {})
        held, added = self._tables(), {}
        for table, rows in _as_tables(record).items():
            old = held.get(table, {})
            if new := {key: row for key, row in rows.items() if key not in old or old[key] != row}:
                added[table] = new
        if added:
            number = 1 + max((int(path.name[:6]) for path in self._record_files()), default=0)
            name = f"{number:06}-{datetime.now(UTC):%Y%m%dT%H%M%S}-{uuid4().hex[:8]}.json"
            self._write(self.results / "record" / name, added, durable=True)

    def clear(self) -> None:
        """Forget the record, as the sample class does to make way for a real one."""
        shutil.rmtree(self.results / "record", ignore_errors=True)
        (self.folder / INDEX).unlink(missing_ok=True)

    def stamp(self) -> str:
        """Return a text that changes whenever the record does, without loading the record."""
        return " ".join(path.name for path in self._record_files())

    def keep_roster(self, roster: Path) -> str:
        """Copy the roster in, so that the upload can be written again after marking. Returns the copy's name."""
        name = f"{file_digest(roster)[:12]}/{roster.name}"
        files.write(self.results / "roster" / name, roster.read_bytes(), self.scratch)
        return name

    def keep_work(self, digest: str, work: Work) -> None:
        """Store a copy of the work, so that it can be graded again when the download is long gone."""
        own_files = {name: b64encode(content).decode() for name, content in work.files.items()}
        self._write(self.results / f"work/{digest}.json", {**vars(work), "files": own_files})

    def has_work(self, digest: str) -> bool:
        return any(size for size, _ in file_stats([self.results / f"work/{digest}.json"]))

    def work_of(self, hand_in: HandIn) -> Work | None:
        """Load the copy of a hand-in's work. A damaged one is deleted, so that the work can be given again."""
        if work := self.recall(f"work/{hand_in.stored_as}", Work):
            own_files = {name: b64decode(content) for name, content in work.files.items()}
            return replace(work, lesson=hand_in.lesson, files=own_files)
        (self.results / f"work/{hand_in.stored_as}.json").unlink(missing_ok=True)
        return None

    def result(self, fingerprint: str) -> LessonResult | None:
        return self.recall(fingerprint, LessonResult)

    def summary(self, fingerprint: str) -> LessonResult | None:
        """Load a result without what only a page shows. It stays in memory, unless it has pictures."""
        if fingerprint in self._summaries:
            return self._summaries[fingerprint]
        if (summary := self.recall(fingerprint, _Summary)) and not summary.has_pictures:
            self._summaries[fingerprint] = summary
        return summary

    def result_of(self, grading: Grading, whole: bool = True) -> LessonResult | None:
        return grading.result or (self.result if whole else self.summary)(grading.fingerprint)

    def stamp_of(self, grading: Grading) -> object:
        """Return facts that change whenever that result does, and are far shorter than it."""
        return grading, file_stats([self.results / f"{grading.fingerprint}.json"])

    def remember(self, name: str, value: Any) -> None:
        """Keep a result, or something else that can be worked out again."""
        self._write(self.results / f"{name}.json", value)

    def recall(self, name: str, kind: type[Stored]) -> Stored | None:
        # After a power cut a file can be there and empty.
        with suppress(FileNotFoundError, ValueError):
            return self._read(self.results / f"{name}.json", kind)
        return None

    def _record_files(self) -> list[Path]:
        return sorted((self.results / "record").glob("[0-9]" * 6 + "-*.json"))

    def _tables(self) -> Tables:
        parts = {name: tables for name, (_, tables) in self._upgrades().items()}
        for path in self._record_files():
            with _unless_damaged(path):
                parts[path.name] = self._record_file(path)
        merged: Tables = {}
        for name in sorted(parts):
            for table, rows in parts[name].items():
                merged.setdefault(table, {}).update(rows)
        return merged

    def _upgrades(self) -> dict[str, tuple[Path, Tables]]:
        """Find each earlier format's index that is not yet in the record, a sync tool's copies included.

        Returns each with its tables, by the name of the record file that will hold them.
        """
        found, held = {}, self.stamp()
        for path in self.results.glob("*index*.json"):
            if not path.name.startswith(".") and (digest := file_digest(path)[:12]) not in held:
                with suppress(ValueError) if held else _unless_damaged(path):
                    if data := self._read(path, dict[str, Any]):
                        record = upgraded_record(data, self.result)
                        found[f"000000-{record.last_command:06}-{digest}.json"] = path, _as_tables(record)
        return found

    def _write(self, path: Path, value: Any, durable: bool = False) -> None:
        text = json.dumps({"format": RESULTS_FORMAT, "data": value}, default=vars)
        files.write(path, text, self.scratch, durable)

    def _read(self, path: Path, kind: type[Stored]) -> Stored:
        match json.loads(content := path.read_bytes()):
            case {"format": int(format)} if format > RESULTS_FORMAT:
                raise UserError(f"{self.folder} is from a newer treebook. Upgrade, or choose another folder.")
            case {"format": int(), "data": _} as stored:
                return _adapter(kind).validate_python(upgraded_data(content, stored))
        raise ValueError(f"{path} was not written by treebook.")


def output_folders(top: Path, depths: Iterable[str] = ("*", "*/*")) -> list[Path]:
    """List the output folders that lie one or two levels below `top`."""
    return [path.parents[1] for depth in depths for path in top.glob(f"{depth}/{INDEX}")]


def _as_tables(record: Record) -> Tables:
    return json.loads(json.dumps(record, default=vars))


@contextmanager
def _unless_damaged(path: Path) -> Iterator[None]:
    try:
        yield
    except ValueError:
        advice = "Restore it, or delete it and grade every download again. Your marks are not in it."
        raise UserError(f"{path} is damaged. {advice}") from None
