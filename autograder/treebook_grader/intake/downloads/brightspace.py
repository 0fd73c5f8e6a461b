"""Brightspace: `51234-90210 - Ada Quill - Mar 4, 2030 915 PM/hw1.ipynb`, or with ` - ` for the slash.

A site may put a student's id or username before or after the name.
"""

import re
from collections.abc import Sequence

from treebook_grader.intake.entries import Entry
from treebook_grader.intake.handins import Handin
from treebook_grader.intake.times import iso_time
from treebook_grader.results import Student

NAME = re.compile(
    r"(?P<first>\d+)-(?P<second>\d+) ?- (?P<who>.+?) ?- "
    r"(?P<when>(?:(?!- ).)*?(?<!\w)20\d\d(?!\d)(?:(?!- ).)*?\d\d(?:(?!- ).)*?)(?: ?- (?P<file>.+))?"
)
CLOCK = re.compile(r"(?<= )(\d\d?)[_.]?(\d\d)(?=\D*$)")


def handins(entries: Sequence[Entry]) -> list[Handin]:
    named = [(entry, match) for entry in entries if (match := NAME.fullmatch(entry.name))]
    # One number is the student's and one the assignment's. Sources disagree on the order.
    firsts, seconds = ({match[number] for _, match in named} for number in ("first", "second"))
    number = (
        "second" if len(firsts) == 1 < len(seconds) and len({m["who"] for _, m in named}) > 1 else "first"
    )
    return [
        Handin(
            _student(match[number], match["who"]),
            entry,
            iso_time(CLOCK.sub(r"\1:\2", match["when"])) or match["when"],
            own_name=match["file"],
        )
        for entry, match in named
    ]


def _student(number: str, who: str) -> Student:
    fields = [field.strip() for field in re.split(r" ?- |[()]", who) if field.strip()]
    # A lone word beside a name of several is a username. "Team 3" and "Ada Quill 2" hold no id.
    has_full_name = any(" " in field for field in fields)
    ids = [field for field in fields if " " not in field and has_full_name and not field.istitle()]
    words = [word for field in fields if field not in ids for word in re.split(r"[ _]", field)]
    ids += [word for word in words if re.search(r"\d{3}|[^\W\d]\d|@", word)]
    return Student(number, " ".join(word for word in words if word not in ids), "brightspace", tuple(ids))
