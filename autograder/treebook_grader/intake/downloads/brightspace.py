"""Brightspace: `51234-90210 - Ada Quill - Mar 4, 2030 915 PM/hw1.ipynb`, or with ` - ` for the slash."""

import re
from collections.abc import Sequence
from datetime import datetime

from treebook_grader.intake.entries import Entry
from treebook_grader.intake.handins import Handin
from treebook_grader.results import Student

NAME = re.compile(
    r"(?P<first>\d+)-(?P<second>\d+) - (?P<name>.+?) ?- (?P<when>(?:(?! - ).)*?\b20\d\d\b.*?)(?: - (?P<file>.+))?"
)
TIME = re.compile(
    r"(?:(?P<day_first>\d\d?) )?(?P<month>[a-z]{3})[a-z]*\.?(?: (?P<day>\d\d?))?,? (?P<year>\d{4}),?"
    r"\s(?P<hour>\d\d?)[:_]?(?P<minute>\d\d)\s?(?P<half>[ap]m)?"
)
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def handins(entries: Sequence[Entry]) -> list[Handin]:
    named = [(entry, match) for entry in entries if (match := NAME.fullmatch(entry.name))]
    # One number is the student's and one the assignment's. Sources disagree on the order.
    firsts, seconds = ({match[number] for _, match in named} for number in ("first", "second"))
    number = (
        "second" if len(firsts) == 1 < len(seconds) and len({m["name"] for _, m in named}) > 1 else "first"
    )
    return [
        Handin(
            Student(match[number], match["name"], "brightspace"),
            entry,
            _time(match["when"]),
            own_name=match["file"],
        )
        for entry, match in named
    ]


def _time(words: str) -> str:
    """ISO 8601 where the words are English, or else the words themselves."""
    time = TIME.fullmatch(words.lower())
    if time is None:
        return words
    hour = int(time["hour"]) % 12 + 12 * (time["half"] == "pm") if time["half"] else int(time["hour"])
    try:
        month, day = MONTHS.index(time["month"]) + 1, int(time["day"] or time["day_first"] or 0)
        return datetime(int(time["year"]), month, day, hour, int(time["minute"])).isoformat()
    except ValueError:
        return words
