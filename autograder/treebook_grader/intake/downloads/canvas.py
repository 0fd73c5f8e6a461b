"""Canvas: quillada_LATE_4101_880021_hw1.ipynb is name, lateness, user id, attachment id, file."""

import re
from collections.abc import Collection, Sequence

from treebook_grader.intake.entries import Entry
from treebook_grader.intake.handins import Handin
from treebook_grader.results import Student

# A date or a count in somebody's own file name, as in hw_2030_03_ or hw_01_2030_, is not an id.
AFTER_NAME = re.compile(
    r"(?:(?P<late>LATE|late)_)?(?!20\d\d_\d\d?_)(?P<id>anon_[A-Za-z0-9]+|[1-9]\d*|0\d+(?=_\d{5}))_"
    r"(?:(?P<attachment>[1-9]\d*)_(?P<file>.+)|(?:text|link)\.html)"
)


def handins(entries: Sequence[Entry], known: Collection[str] = ()) -> list[Handin]:
    named = [
        (entry, match) for entry in entries if not entry.is_folder and (match := _read(entry.name, known))
    ]
    names: dict[str, set[str]] = {}
    for _, match in named:
        names.setdefault(match["id"], set()).add(_name(match))
    return [
        Handin(
            Student(match["id"], _name(match), "canvas"),
            entry,
            late=bool(match["late"]),
            return_name=_return_name(match) if match["attachment"] else "",
            serial=int(match["attachment"] or 0),
            own_name=match["file"] or "",
        )
        for entry, match in named
        # A number that several people's files share is not a user id.
        if len(names[match["id"]]) == 1
    ]


def _read(name: str, known: Collection[str]) -> re.Match[str] | None:
    """In team_1_4101_880021_hw the first number ends a name. In ada_4101_880021_1_hw the last starts a file's."""
    starts = (0, *(cut.end() for cut in re.finditer("_", name)))
    readings = [match for start in starts if (match := AFTER_NAME.fullmatch(name, start))]
    if not readings:
        return None
    best, *later = [each for each in readings if each["id"] in known] or readings
    for each in later:
        if not best["late"] and each.start() == best.start("attachment"):
            is_label = len(best["id"]) < 4 or re.fullmatch(r"20\d\d", best["id"])
            is_serial = not each["attachment"] or len(each["attachment"]) >= len(each["id"]) >= len(
                best["id"]
            )
            best = each if is_label and is_serial else best
    return best


def _name(match: re.Match[str]) -> str:
    return match.string[: match.start()].removesuffix("_")


def _return_name(match: re.Match[str]) -> str:
    """Canvas takes the first two numbers of a name that comes back for the user and the attachment."""
    name = _name(match)
    if not any(part.isdigit() for part in name.split("_")):
        return match.string
    return f"{'group' * name[0].isdigit()}{name.replace('_', '')}_{match[0]}"
