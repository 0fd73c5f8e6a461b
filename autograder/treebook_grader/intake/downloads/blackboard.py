"""Blackboard: HW1_aquill_attempt_2030-03-04-21-15-07_hw1.ipynb, beside a receipt that ends in .txt."""

import re
from collections.abc import Sequence
from os.path import commonprefix

from treebook_grader.intake.entries import Entry, Unreadable
from treebook_grader.intake.handins import Handin
from treebook_grader.intake.text import decode
from treebook_grader.intake.times import iso_time
from treebook_grader.results import Student

# The head is the assignment and the username, either of which may hold underscores.
NAME = re.compile(
    r"(?P<head>.+?_.+?)_(?P<word>[^\W\d_]+)_(?P<day>\d{4}-\d\d-\d\d)-(?P<clock>\d\d-\d\d-\d\d)(?P<rest>_.+|\.txt)"
)
FIRST_LINE_OF_RECEIPT = re.compile(r"[^:\n]+: *(?P<name>.*) \((?P<username>[^()\n]+)\)")


def handins(entries: Sequence[Entry]) -> list[Handin]:
    named = [(entry, match) for entry in entries if (match := NAME.fullmatch(entry.name))]
    students = {
        match["head"]: student
        for entry, match in named
        if match["rest"] == ".txt" and (student := _from_receipt(entry, match["head"]))
    }
    # A receipt vouches for a download in which "attempt" is translated.
    named = [
        (entry, match) for entry, match in named if match["word"] == "attempt" or match["head"] in students
    ]
    assignments = {head.removesuffix(student.id) for head, student in students.items()}
    heads = sorted({match["head"] for _, match in named})
    shared = commonprefix(heads)  # noqa: RUF071 (these are not paths)
    for head in heads:
        if head not in students:
            students[head] = _from_head(head, assignments, shared[: shared.rfind("_") + 1])
    return [
        Handin(
            students[match["head"]],
            entry,
            iso_time(f"{match['day']} {match['clock'].replace('-', ':')}"),
            own_name=match["rest"].partition("_")[2],
        )
        for entry, match in named
    ]


def _from_receipt(receipt: Entry, head: str) -> Student | None:
    try:
        text, _ = decode(receipt.read(min(receipt.size, 1 << 16)))
    except Unreadable:
        return None
    line = FIRST_LINE_OF_RECEIPT.match(text.lstrip()[:500])
    if line and head.endswith(f"_{line['username']}"):
        return Student(line["username"], line["name"], "blackboard")
    return None


def _from_head(head: str, assignments: set[str], shared: str) -> Student:
    if known := [assignment for assignment in assignments if head.startswith(assignment)]:
        return Student(head.removeprefix(max(known, key=len)), lms="blackboard")
    # What all heads share may take in the start of the usernames, so a roster may know a longer one.
    longer = tuple(head[cut.end() :] for cut in re.finditer("_", shared[:-1]))
    return Student(head.removeprefix(shared), lms="blackboard", aliases=longer)
