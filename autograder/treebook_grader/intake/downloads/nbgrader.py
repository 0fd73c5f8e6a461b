"""nbgrader: submitted/<student>/<assignment>/, and the exchange's <student>+<assignment>+<time>/."""

import re
from collections.abc import Sequence

from treebook_grader.intake.entries import Entry, Unreadable, inside, names_in
from treebook_grader.intake.handins import Handin
from treebook_grader.intake.times import iso_time
from treebook_grader.results import Student

EXCHANGE_NAME = re.compile(r"(?P<student>[^+]+)\+[^+]+\+(?P<when>\d{4}-\d\d-\d\d [^+]+)(?:\+.+)?")
COURSE_NAMES = {"nbgrader_config.py", "gradebook.db", "source", "release", "autograded"}
TIMESTAMP = "timestamp.txt"


def handins(entries: Sequence[Entry]) -> list[Handin]:
    found = []
    for entry in entries:
        if match := EXCHANGE_NAME.fullmatch(entry.name):
            found.append(
                Handin(
                    Student(match["student"], lms="nbgrader"), entry, iso_time(match["when"]) or match["when"]
                )
            )
        elif (
            names_in(entry)
            and (parts := inside(entry))
            and any(TIMESTAMP in names_in(each) for each in parts)
        ):
            found += [Handin(Student(entry.name, lms="nbgrader"), each, _timestamp(each)) for each in parts]
    return found


def submitted_folder(entries: Sequence[Entry]) -> Entry | None:
    """In a course directory only submitted/ is students' work: source/ holds the answers."""
    if COURSE_NAMES.isdisjoint(entry.name for entry in entries):
        return None
    return next((entry for entry in entries if entry.name == "submitted" and entry.is_folder), None)


def _timestamp(assignment: Entry) -> str:
    try:
        files = assignment.children() if assignment.is_folder else []
        stamps = [each.read(100) for each in files if each.name == TIMESTAMP and not each.is_folder]
    except Unreadable:
        return ""
    return iso_time(stamps[0].decode("ascii", "ignore")) if stamps else ""
