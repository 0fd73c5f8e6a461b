"""Taking in the files of marks that markers send back."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from textwrap import shorten

from treebook_grader.errors import UserError
from treebook_grader.marking.ledger import Ledger, MarksFolder
from treebook_grader.marking.outcomes import cents
from treebook_grader.marking.pile import Pile
from treebook_grader.marking.records import Item, Mark, Record, from_lines
from treebook_grader.wording import counted, some

LARGEST_FILE_MB = 50


def read_file(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(LARGEST_FILE_MB * 2**20 + 1)


def _read_returned(name: str, content: bytes, pile: Pile) -> list[Record]:
    """Refuses a file that is damaged or is for other work, before any of it is taken in."""
    if len(content) > LARGEST_FILE_MB * 2**20:
        raise UserError(f"{name} is over {LARGEST_FILE_MB} MB, so it is not a file of marks.")
    if b"<!doctype html" in content[:100].lower():
        raise UserError(
            f"{name} is a marking page, and holds no new marks. "
            'Ask its marker to open it in the same browser, press "Download my marks" and send that file.'
        )
    records = from_lines(content, name)
    if not records:
        raise UserError(f"{name} holds no marks.")
    marks = [record for record in records if isinstance(record, Mark)]
    if others := sorted({record.lesson for record in records} - {"", *pile.sheets}):
        raise UserError(
            f"{name} has marks for {others[0]}, which this folder does not hold. Is it another week's?"
        )
    if marks and len(_strangers(marks, pile)) == len(
        {student for mark in marks for student in mark.students}
    ):
        raise UserError(f"{name} has marks for no student in this folder. Is it another class's?")
    check_ranges(records, name)
    return records


def check_ranges(records: Sequence[Record], source: str) -> None:
    """A sum with items is not judged here, since another marker may have changed an item meanwhile."""
    for mark in records:
        if (
            isinstance(mark, Mark)
            and not mark.items
            and not 0 <= cents(mark.points or 0) <= cents(mark.out_of)
        ):
            raise UserError(
                f"{source}: {mark.points:g} for {', '.join(mark.students)} is not between 0 and {mark.out_of:g}."
            )


def merge(returned: Sequence[tuple[str, bytes]], pile: Pile, folder: MarksFolder) -> list[str]:
    """Takes in all of the files or none. Returns what the person who merges should know."""
    read = [(name, _read_returned(name, content, pile)) for name, content in returned]
    notes = []
    for name, records in read:
        before = Ledger(folder.records())
        new = folder.add(records)
        marks = [record for record in new if isinstance(record, Mark)]
        answers = {(student, mark.lesson, mark.question) for mark in marks for student in mark.students}
        notes.append(
            f"{name}: marks for {counted(len(answers), 'answer')}." if new else f"{name}: nothing new."
        )
        notes += _repriced(new, before, Ledger(folder.records()))
        if strangers := _strangers(marks, pile):
            notes.append(f"  Kept, but not counted, as they have no such work here: {some(strangers)}.")
    return notes


def conflicts(pile: Pile, ledger: Ledger) -> list[str]:
    """A line for each item in dispute, and for each group of students that two marks disagree about."""
    found = []
    for item in sorted({record.item for record in ledger.records.values() if isinstance(record, Item)}):
        versions = ledger.item(item)
        if len({(cents(each.scaled(each.points, 100)), each.text, each.comment) for each in versions}) > 1:
            sides = "; ".join(f"{each.by} has {each.points:g} for {_quoted(each)}" for each in versions)
            found.append(f"A rubric item of {versions[0].question}: {sides}")
    students: dict[tuple[Mark, ...], list[str]] = defaultdict(list)
    for paper in pile.papers:
        for part in paper.parts:
            if paper.outcome(ledger, part).hold == "conflict":
                students[tuple(ledger.marks(paper.team, paper.lesson, part.name))].append(paper.team[0])
    for marks, ids in students.items():
        gave = [mark.gave.partition(";")[0] or "a comment" for mark in marks]
        sides = "; ".join(f"{mark.by} gave {what}" for mark, what in zip(marks, gave, strict=True))
        detail = ", with other items, credit or comments" * (len(set(gave)) == 1)
        found.append(f"{some(ids)}, {marks[0].question or 'the whole submission'}: {sides}{detail}")
    return found


def _repriced(new: Sequence[Record], before: Ledger, after: Ledger) -> list[str]:
    """One marker's change to an item rescores the other markers' answers too."""
    notes = []
    items = [record for record in new if isinstance(record, Item)]
    for item in sorted({each.item for each in items}):
        old = (before.item(item) or [next(each for each in items if each.item == item)])[-1]
        now, *rivals = after.item(item) or [old]
        if not rivals and old.by != now.by and cents(old.scaled(old.points, now.out_of)) != cents(now.points):
            notes.append(
                f"  {now.by} changed {_quoted(now)} from {old.points:g} to {now.points:g}, for all who got it."
            )
    return notes


def _quoted(item: Item) -> str:
    return f'"{shorten(item.text, 45, placeholder=" ...")}"'


def _strangers(marks: Sequence[Mark], pile: Pile) -> list[str]:
    known = {(student, paper.lesson) for paper in pile.papers for student in paper.team}
    return sorted(
        {student for mark in marks for student in mark.students if (student, mark.lesson) not in known}
    )
