"""A copy of each answer that was put before a marker, so that a changed one can be shown beside it."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from treebook_grader import files
from treebook_grader.marking.ledger import MarksFolder, append
from treebook_grader.marking.parts import Part


@dataclass(frozen=True)
class Seen:
    text: str
    attachments: dict[str, str] = field(default_factory=dict)


def remember(folder: MarksFolder, parts: Iterable[Part]) -> dict[str, Seen]:
    """Returns these answers and all earlier ones, by digest."""
    path, seen = folder.path / "seen" / "answers.jsonl", {}
    with files.locked(folder.path):
        for line in path.read_bytes().splitlines() if path.exists() else ():
            # No score depends on this file.
            with suppress(ValueError, TypeError):
                digest, text, attachments = json.loads(line)
                seen[digest] = Seen(text, attachments)
        now = {part.digest: Seen(part.text, part.attachments) for part in parts if part.text is not None}
        if new := [
            [digest, each.text, each.attachments] for digest, each in now.items() if digest not in seen
        ]:
            append(path, "".join(json.dumps(each) + "\n" for each in new))
    return seen | now
