"""The files that a command writes for people. Only what has changed is made again, and no edit is lost."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from treebook_grader import files
from treebook_grader.digests import digest_of, file_digest, file_stats
from treebook_grader.store.folder import Store

Value = TypeVar("Value")
# A step's stamp, the files that it wrote, and what it returned.
Steps = dict[str, tuple[str, list[str], Any]]


class Outputs:
    """One run's files in an opened folder, by their names within it. `notices` tell of edits that were set aside."""

    def __init__(self, store: Store) -> None:
        self._store, self.names, self.notices = store, list[str](), list[str]()
        self._earlier, self._steps = store.recall("steps", Steps) or {}, Steps()
        # For each file that people may edit, the digests that it may have if they have not.
        self._ours = store.recall("tables", dict[str, list[str]]) or {}

    def step(self, name: str, facts: object, make: Callable[[], Value]) -> Value:
        """Call `make`, unless it last ran on the same facts and its files are untouched. Its value must be JSON."""
        stamp, names, value = self._earlier.get(name, ("", [], None))
        if stamp == self._stamp(facts, names):
            self.names += names
        else:
            start, value = len(self.names), make()
            stamp = self._stamp(facts, names := self.names[start:])
        self._steps[name] = stamp, names, value
        return value

    def write(self, name: str, content: str | bytes) -> None:
        files.write(self._store.folder / name, content, self._store.scratch)
        self.names.append(name)

    def write_table(self, name: str, rows: Iterable[Sequence[str]]) -> None:
        csv.writer(text := io.StringIO()).writerows(rows)
        self.write_editable(name, text.getvalue().encode(errors="replace"))

    def write_editable(self, name: str, content: bytes) -> None:
        """Write a file that people may edit. If they have, their version is set aside."""
        digest = sha256(content).hexdigest()
        if file_digest(self._store.folder / name) != digest:
            self._set_aside(name)
            # Both, in case the run is killed before the new one is in place.
            self._store.remember("tables", self._ours | {name: [*self._ours.get(name, ()), digest]})
        self.write(name, content)
        self._ours[name] = [digest]

    def remove_stale(self) -> None:
        """Remove the pages and upload files that an earlier run wrote and this one did not. Others' files stay."""
        for stale in set(self._store.recall("written", list[str]) or ()) - set(self.names):
            if ".." not in Path(stale).parts and stale.startswith(("feedback/", "upload/", "students/")):
                if stale.startswith("upload/"):
                    self._set_aside(stale)
                with suppress(OSError):
                    (self._store.folder / stale).unlink()
                    (self._store.folder / stale).parent.rmdir()

    def finish(self) -> None:
        """Tell the next run what this one wrote."""
        for name, value in {"written": self.names, "tables": self._ours, "steps": self._steps}.items():
            self._store.remember(name, value)

    def _stamp(self, facts: object, names: Iterable[str]) -> str:
        return digest_of(facts, file_stats(self._store.folder / name for name in names))

    def _set_aside(self, name: str) -> None:
        path = self._store.folder / name
        if path.suffix == ".zip" or (found := file_digest(path)) in ("", *self._ours.get(name, ())):
            return
        # Without a digest of ours, nobody can tell whether it was edited.
        folder = self._store.folder / ("edited" if name in self._ours else "results/replaced")
        copies = (folder / f"{path.stem}-{number}{path.suffix}" for number in count(1))
        copy = next(each for each in copies if file_digest(each) in ("", found))
        files.write(copy, path.read_bytes(), self._store.scratch)
        self.notices.append(
            f"{path} was edited, and edits to it are not read. That version is kept as {copy}. "
            "To change a score, use `treebook mark`."
            if name in self._ours
            else f"The {name} that was here before is kept as {copy}."
        )
