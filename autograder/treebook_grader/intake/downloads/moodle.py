"""Moodle: Ada Quill_7301_assignsubmission_file/hw1.ipynb, or the same with `_` for the slash."""

import re
from collections.abc import Sequence

from treebook_grader.intake.entries import Entry
from treebook_grader.intake.handins import Handin
from treebook_grader.results import Student

NAME = re.compile(r"(?P<name>.+?)(?:_(?P<id>\d+))?_assignsubmission_[a-z0-9]+(?:_(?P<file>.*))?")


def handins(entries: Sequence[Entry]) -> list[Handin]:
    return [
        Handin(
            # Only the default group has no number.
            Student(match["id"] or match["name"], match["name"], "moodle"),
            entry,
            return_name=f"{match['name'].replace('_', ' ')}_{match['id']}" if match["id"] else "",
            own_name=match["file"],
        )
        for entry in entries
        if (match := NAME.fullmatch(entry.name))
    ]
