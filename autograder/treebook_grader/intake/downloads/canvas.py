"""Canvas: quillada_LATE_4101_880021_hw1.ipynb is name, lateness, user id, attachment id, file."""

import re
from collections.abc import Sequence

from treebook_grader.intake.entries import Entry
from treebook_grader.intake.handins import Handin
from treebook_grader.results import Student

# A date or a count in somebody's own file name, as in hw_2030_03_ or hw_01_2030_, is not an id.
NAME = re.compile(
    r"(?:(?P<name>.*?)_)??(?:(?P<late>LATE|late)_)?(?!20\d\d_\d\d?_)"
    r"(?P<id>anon_[A-Za-z0-9]+|[1-9]\d*|0\d+(?=_\d{5}))_(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html)"
)


def handins(entries: Sequence[Entry]) -> list[Handin]:
    named = [
        (entry, match) for entry in entries if not entry.is_folder and (match := NAME.fullmatch(entry.name))
    ]
    names: dict[str, set[str]] = {}
    for _, match in named:
        names.setdefault(match["id"], set()).add(match["name"] or "")
    return [
        Handin(
            Student(match["id"], match["name"] or "", "canvas"),
            entry,
            late=bool(match["late"]),
            return_name=entry.name if match["attachment"] else "",
            serial=int(match["attachment"] or 0),
            own_name=match["file"] or "",
        )
        for entry, match in named
        # A number that several people's files share is not a user id.
        if len(names[match["id"]]) == 1
    ]
