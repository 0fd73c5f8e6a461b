"""Every record of an output folder. Merging is a union of sets, so order and repetition cannot matter."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from pathvalidate import sanitize_filename

from treebook_grader import files
from treebook_grader.marking.records import Item, Mark, Record, from_lines, to_line

Version = TypeVar("Version", Item, Mark)


class Ledger:
    def __init__(self, records: Iterable[Record] = ()) -> None:
        self.records = {record.id: record for record in records}
        self._marks: dict[tuple[str, str, str], list[Mark]] = defaultdict(list)
        self._questions: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        self._items: dict[str, list[Item]] = defaultdict(list)
        for record in self.records.values():
            if isinstance(record, Item):
                self._items[record.item].append(record)
            else:
                for student in record.students:
                    self._marks[student, record.lesson, record.question].append(record)
                    self._questions[student, record.lesson][record.question] = None

    def marks(self, team: Sequence[str], lesson: str, question: str) -> list[Mark]:
        """Those that nothing replaces, oldest first. Partners' marks count whichever of them handed in."""
        found = {mark.id: mark for each in team for mark in self._marks.get((each, lesson, question), ())}
        return _latest(list(found.values()))

    def questions(self, team: Sequence[str], lesson: str) -> list[str]:
        return list({name: None for each in team for name in self._questions.get((each, lesson), ())})

    def item(self, item: str) -> list[Item]:
        """The versions that nothing replaces, oldest first."""
        return _latest(self._items.get(item, []))


def _latest(versions: list[Version]) -> list[Version]:
    replaced = {earlier for version in versions for earlier in version.replaces}
    return sorted((each for each in versions if each.id not in replaced), key=lambda each: (each.at, each.id))


class MarksFolder:
    """A file for each marker. It has a lock of its own, so that a long regrade does not hold up a save."""

    def __init__(self, out: Path) -> None:
        self.path = out / "marks"
        self._read: dict[Path, tuple[bytes, list[Record]]] = {}

    def records(self) -> list[Record]:
        return [record for path in sorted(self.path.glob("[!.]*.jsonl")) for record in self._records_in(path)]

    def add(self, records: Iterable[Record]) -> list[Record]:
        """Returns those that were new, once they are on the disk."""
        with files.locked(self.path):
            known = {record.id for record in self.records()}
            new = list({record.id: record for record in records if record.id not in known}.values())
            by_file: dict[Path, list[Record]] = defaultdict(list)
            # Items go first, so that no saved mark lacks its item.
            for record in sorted(new, key=lambda record: record.kind):
                by_file[self.path / f"{file_name(record.by)}.jsonl"].append(record)
            for path, added in by_file.items():
                append(path, "".join(map(to_line, added)))
        return new

    def _records_in(self, path: Path) -> list[Record]:
        """A server asks every few seconds, and most often only the end of one file is new."""
        content = path.read_bytes()
        before, records = self._read.get(path, (b"", []))
        if content != before:
            if before.endswith(b"\n") and content.startswith(before):
                lines_before = b"\n" * before.count(b"\n")
                records = records + from_lines(lines_before + content[len(before) :], str(path))
            else:
                records = from_lines(content, str(path))
            self._read[path] = content, records
        return records


def append(path: Path, lines: str) -> None:
    """The file is replaced whole, so that a killed process leaves no half line."""
    before = path.read_bytes() if path.exists() else b""
    gap = b"\n" if before and not before.endswith(b"\n") else b""
    files.write(path, before + gap + lines.encode(errors="backslashreplace"), durable=True)


def file_name(marker: str) -> str:
    return sanitize_filename(marker, "_", max_len=80).lstrip(".") or "marker"
