"""Marking apart: a page for each marker, and taking in the files of marks that they send back."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path
from textwrap import shorten

from treebook_grader import files
from treebook_grader.errors import UserError
from treebook_grader.marking.marks import Marks, SubmissionsToMark, SubmissionToMark
from treebook_grader.marking.marks_file import Item, Mark, MarksLine, from_lines
from treebook_grader.marking.marks_folder import FORMGRADER, file_name
from treebook_grader.marking.outcomes import cents
from treebook_grader.marking.pages import page, students_on, work_of
from treebook_grader.marking.rubric import RUBRIC
from treebook_grader.wording import counted, some

LARGEST_FILE_MB = 50
LARGEST_FILE = LARGEST_FILE_MB * 2**20
TOO_LARGE = f"is over {LARGEST_FILE_MB} MB, so it is not a file of marks."


def split(work: SubmissionsToMark, markers: Sequence[str], out: Path) -> Iterator[str]:
    """Write each marker's page in the output folder `out`, and yield lines that say who has what.

    A submission stays with an earlier page that holds it, whose marker may have marked it by now.
    """
    _check_names(markers)
    pages = {out / "marks" / "pages" / f"{file_name(marker)}.html": marker for marker in markers}
    spelt = {path.name.casefold(): path for path in pages}
    earlier = sorted(out.glob("marks/pages/[!.]*.html"), key=lambda path: path.stat().st_mtime_ns)
    holders = {
        student: spelt.get(path.name.casefold(), path)
        for path in earlier
        for student in students_on(path.read_text("utf-8", "replace"))
    }
    awaits = {each.owner for each in work.submissions if _awaits_marker(each, work.marks)}
    dealt: dict[Path, list[SubmissionToMark]] = {path: [] for path in pages}
    kept, turns = Counter[str](), cycle(pages)
    # What awaits a mark is dealt first, and so evenly.
    for group in sorted(_alike(work), key=lambda group: not any(each.owner in awaits for each in group)):
        owners = [each.owner for each in group]
        ids = ((owner.lesson, id) for owner in owners for id in (*owner.ids, *owner.former_ids))
        holder, waiting = next(filter(None, map(holders.get, ids)), None), len(awaits.intersection(owners))
        if holder and (waiting or holder in pages):
            kept[holder.stem] += waiting
        else:
            holder = next(turns)
        dealt.setdefault(holder, []).extend(group)
    for path, share in dealt.items():
        if path in pages:
            shown = work_of(share, work.marks, work.texts, drawn=True)
            files.write(path, page(shown, work.folder, pages[path], file=path.name))
        waiting = sum(each.owner in awaits for each in share)
        yield f"{pages.get(path, 'Still out')}: {path}  ({waiting} of {len(share)} submissions await a mark)"
    if staying := ", ".join(f"{count} with {marker}" for marker, count in kept.items() if count):
        yield f"\nAn earlier split is not merged yet, so its submissions stay where they were: {staying}."
        yield "To deal a marker's share again, merge what they have done, delete their page and split again."


def merge(work: SubmissionsToMark, returned: Sequence[tuple[str, bytes]]) -> list[str]:
    """Take in all of the files, given by name and content, or none. Return what the person who merges should know."""
    notes = []
    for name, records in [(name, _read_returned(name, content, work.marks)) for name, content in returned]:
        new = work.folder.add(records)
        answers = {(id, m.lesson, m.question) for m in new if isinstance(m, Mark) for id in m.students}
        gain = f"marks for {counted(len(answers), 'answer')}" if new else "nothing new"
        notes.append(f"{name}: {gain}.")
        # New points for an item rescore the other markers' answers too.
        items = {each.id: each for each in work.folder.records() if isinstance(each, Item)}
        notes += [
            f"  {now.by} changed {_quoted(now)} from {old.points:g} to {now.points:g}, for all who got it."
            for now in new
            for old in filter(None, map(items.get, now.replaces))
            if isinstance(now, Item) and cents(old.worth(now.out_of)) != cents(now.points)
        ]
    return notes


def conflicts(work: SubmissionsToMark) -> Iterator[str]:
    """Yield a line for each item in dispute, and for each group of students that two marks disagree about."""
    ledger = work.marks_now().ledger
    for _, versions in sorted(ledger.items.items()):
        if len({(cents(each.worth(100)), each.text, each.comment) for each in versions}) > 1:
            prices = "; ".join(f"{each.by} has {each.points:g} for {_quoted(each)}" for each in versions)
            yield f"A rubric item of {versions[0].question}: {prices}"
    students: dict[tuple[Mark, ...], list[str]] = defaultdict(list)
    for owner, _, answers in work.submissions:
        for answer in answers:
            if (found := ledger.outcome(ledger.marks(owner.ids, owner.lesson), answer)).hold == "conflict":
                students[found.rivals].append(owner.ids[0])
    for rivals, ids in students.items():
        yield f"{some(ids)}, {rivals[0].where}: {'; '.join(mark.summary for mark in rivals)}"


def read_sent(content: bytes, source: str) -> list[MarksLine]:
    """Parse marks, and refuse a score out of range. A sum with items is not judged, as an item may have changed."""
    records = from_lines(content, source)
    for mark in (record for record in records if isinstance(record, Mark)):
        score = mark.typed if mark.typed is not None or mark.items else mark.points
        if not 0 <= cents(score or 0) <= cents(mark.out_of):
            students = some(mark.students)
            raise UserError(f"{source}: {score:g} for {students} is not between 0 and {mark.out_of:g}.")
    return records


def _read_returned(name: str, content: bytes, here: Marks) -> list[MarksLine]:
    """Parse a marker's file, and refuse one that is damaged or is for other work."""
    if len(content) > LARGEST_FILE:
        raise UserError(f"{name} {TOO_LARGE}")
    if b"<!doctype html" in content[:100].lower():
        raise UserError(
            f"{name} is a marking page, and holds no new marks. "
            'Ask its marker to open it in the same browser, press "Download my marks" and send that file.'
        )
    if not (records := read_sent(content, name)):
        raise UserError(f"{name} holds no marks.")
    if other := min({record.lesson for record in records} - {"", *here.sheets}, default=""):
        raise UserError(f"{name} has marks for {other}, which is not here. Is it another week's?")
    marks = [record for record in map(here.follow, records) if isinstance(record, Mark)]
    if marks and not any(here.find_owner(mark.lesson, id) for mark in marks for id in mark.students):
        raise UserError(f"{name} has marks for no student in this folder. Is it another class's?")
    return records


def _awaits_marker(submission: SubmissionToMark, marks: Marks) -> bool:
    """Say whether a score is lacking. A file of no lesson can only be given a comment."""
    grade = marks.apply(submission.grade, submission.owner)
    return grade.earned is None and bool(submission.owner.lesson or not grade.marks.remark)


def _alike(work: SubmissionsToMark) -> list[list[SubmissionToMark]]:
    """Group identical written answers, which go to one marker and count once."""
    groups: dict[tuple[str, str], list[SubmissionToMark]] = defaultdict(list)
    for each in work.submissions:
        written = (answer.digest for answer in each.answers if answer.is_written and answer.text)
        groups[each.owner.lesson, " ".join(written) or f"only {each.owner.ids[0]}"].append(each)
    return [groups[key] for key in sorted(groups)]


def _check_names(markers: Sequence[str]) -> None:
    if not markers:
        raise UserError("--split needs the markers' names, as in --split ana,bo,cy.")
    names = [file_name(marker).casefold() for marker in markers]
    for marker, name in zip(markers, names, strict=True):
        if names.count(name) > 1:
            raise UserError(f"--split names {marker} twice. Give each marker a name of their own.")
        if name in (RUBRIC, FORMGRADER):
            raise UserError(f"A marker cannot be called {marker}: treebook signs some records so.")


def _quoted(item: Item) -> str:
    return f'"{shorten(item.text, 45, placeholder=" ...")}"'
