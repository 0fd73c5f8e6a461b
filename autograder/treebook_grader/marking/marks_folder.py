"""Where marks are stored: in an output folder's marks/, or in the gradebook.db of nbgrader or of format 1."""

import json
import secrets
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing, suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from pathvalidate import sanitize_filename

from treebook_grader import files
from treebook_grader.errors import UserError
from treebook_grader.marking.marks_file import NEWER, Mark, MarksLine, content_id, from_lines, to_line
from treebook_grader.marking.outcomes import AnswerToMark, answers_to_mark
from treebook_grader.store.folder import Store

GRADEBOOK = "gradebook.db"
# Our one table in nbgrader's database. It says which answer each of its grades is for.
TABLE, TABLE_FORMAT = "treebook_answer", 1
# In place of a marker's name, which formgrader does not record.
FORMGRADER = "formgrader"

_QUERY = f"""
    SELECT ours.*, auto_score, manual_score, extra_credit, needs_manual_grade, manual_comment
    FROM {TABLE} AS ours
    JOIN grade ON grade.id = ours.grade_id
    LEFT JOIN comment ON comment.id = ours.comment_id
    WHERE manual_score IS NOT NULL OR extra_credit != 0 OR manual_comment != ''
"""

# An answer as it was put before a marker: its text and its pictures.
SeenAnswer = tuple[str, dict[str, str]]


class MarksFolder:
    """The marks, in a file for each marker. It has its own lock, so that a regrade holds up no save."""

    def __init__(self, store: Store) -> None:
        """Open marks/. The first time, copy in the marks of format 1, whose gradebook is left as it is."""
        self.path = store.folder / "marks"
        is_copied = (self.path / f"{FORMGRADER}.jsonl").exists()
        if not is_copied and (old := marks_in(store.folder / "marking" / GRADEBOOK)):
            # Format 1 removed no result, so these hold the answers that have been replaced too.
            results = filter(None, (store.result(path.stem) for path in store.results.glob("*.json")))
            self.remember(answer for result in results for answer in answers_to_mark(result, None))
            self.add(old)

    @cached_property
    def key(self) -> str:
        """What keeps a browser from mixing up two folders, even two that had one path."""
        with files.locked(self.path):
            if not (self.path / ".id").exists():
                files.write(self.path / ".id", secrets.token_hex(8))
        return content_id((self.path / ".id").read_text("utf-8"), str(self.path))

    def records(self) -> list[MarksLine]:
        paths = sorted(self.path.glob("[!.]*.jsonl"))
        return [record for path in paths for record in from_lines(path.read_bytes(), str(path))]

    def add(self, records: Iterable[MarksLine]) -> list[MarksLine]:
        """Save records, and return those that were new."""
        with files.locked(self.path):
            known = {record.id for record in self.records()}
            new = list({record.id: record for record in records if record.id not in known}.values())
            lines: dict[str, list[str]] = defaultdict(list)
            # Items go first, so that no saved mark lacks its item.
            for record in sorted(new, key=lambda record: record.kind):
                lines[file_name(record.by)].append(to_line(record))
            for name, added in lines.items():
                self._append(name, added)
        return new

    def remember(self, answers: Iterable[AnswerToMark]) -> dict[str, SeenAnswer]:
        """Keep a copy of each answer, to show beside a changed one. Return all that are kept, by digest."""
        read = [(each, each.exercise.attachments) for each in answers if each.exercise]
        self._log("readings", {(each.work, each.digest): len(each.text) for each, _ in read if each.work})
        kept = self._log("answers", {(each.digest, each.text): pictures for each, pictures in read})
        return {digest: (text, pictures) for (digest, text), pictures in kept.items()}

    def readings(self) -> dict[str, dict[str, int]]:
        """Return, for each work, the digest and length of every text that was taken for one of its answers."""
        found: dict[str, dict[str, int]] = defaultdict(dict)
        for (work, digest), length in self._logged("readings").items():
            found[work][digest] = length
        return found

    def _logged(self, name: str) -> dict[tuple[str, str], Any]:
        """Read a file under seen/. A damaged row is skipped, since to lose one can at worst hold a mark."""
        path, rows = self.path / "seen" / f"{name}.jsonl", {}
        for line in path.read_bytes().splitlines() if path.exists() else ():
            with suppress(ValueError, TypeError):
                first, second, value = json.loads(line)
                rows[first, second] = value
        return rows

    def _log(self, name: str, rows: dict[tuple[str, str], Any]) -> dict[tuple[str, str], Any]:
        """Add the rows that a file under seen/ lacks, and return all."""
        with files.locked(self.path):
            known = self._logged(name)
            if new := [json.dumps([*key, value]) + "\n" for key, value in rows.items() if key not in known]:
                self._append(f"seen/{name}", new)
        return known | rows

    def _append(self, name: str, lines: Iterable[str]) -> None:
        """Add lines by replacing the whole file, so that a killed process leaves no half line."""
        path = self.path / f"{name}.jsonl"
        before = path.read_bytes().removesuffix(b"\n") + b"\n" if path.exists() else b""
        files.write(path, before + "".join(lines).encode(errors="backslashreplace"), durable=True)


def file_name(marker: str) -> str:
    return sanitize_filename(marker, "_", max_len=80).lstrip(".") or "marker"


def marks_in(gradebook: Path) -> list[Mark]:
    """Return a gradebook's marks, dated when it was last written, which is all that is known."""
    if not gradebook.exists():
        return []
    at = datetime.fromtimestamp(gradebook.stat().st_mtime, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    try:
        with closing(sqlite3.connect(gradebook, timeout=30)) as database:
            database.row_factory = sqlite3.Row
            has_ours = database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [TABLE]).fetchone()
            return [_mark(row, at) for row in database.execute(_QUERY)] if has_ours else []
    except sqlite3.Error as error:
        raise UserError(f"Cannot read the marks in {gradebook}: {error}.") from None


def check_format(version: int) -> None:
    if version > TABLE_FORMAT:
        raise UserError(f"{GRADEBOOK}: {NEWER}")


def _mark(row: sqlite3.Row, at: str) -> Mark:
    check_format(row["format"])
    points, out_of, automatic = row["manual_score"], row["out_of"], row["auto_score"]
    extra = row["extra_credit"] or 0
    if points is not None and not out_of and row["share"] is not None:
        # The question was switched off, and the mark was kept as a share.
        points, out_of, automatic = row["share"], 1, None
    if points is not None and not 0 <= points <= out_of:
        # nbgrader's API takes such a score, and it has counted in full.
        within = min(max(points, 0), out_of)
        points, extra = within, extra + points - within
    return Mark(
        id=content_id(*row),
        at=at,
        by=FORMGRADER,
        lesson=row["lesson"],
        question=row["name"],
        students=(row["student"],),
        gave="" if points is None else f"{points:g} of {out_of:g}",
        typed=points,
        out_of=out_of,
        extra=extra,
        comment=row["manual_comment"] or "",
        answer=row["digest"],
        automatic=automatic,
        unconfirmed=bool(row["changed"] and row["needs_manual_grade"]),
    )
