"""Adding a run's submissions to those that the folder holds, and saying which of them count."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from treebook_grader.batch.records import Entry, Index, Place


def merged(index: Index, incoming: Sequence[Entry], paths: Sequence[Path], out: Path) -> list[Entry]:
    """A PATH that is given again replaces what came from it. All else stays."""
    earlier = index.received
    places = [Place.of(path, out) for path in paths]
    students = {entry.receipt.student.id for entry in incoming}
    is_alone = len(students) == 1 and (incoming[0].is_assigned or not any(map(Path.is_dir, paths)))
    arrival = 1 + max((entry.arrival for entry in earlier), default=0)
    history = defaultdict(list)
    for entry in earlier:
        history[_key(entry)].append(entry)
    fresh = []
    for entry in incoming:
        seen = [each.arrival for each in history[_key(entry)] if _is_same_work(each, entry)]
        # Work that the class's download brings a second time does not undo a resubmission.
        is_news = is_alone or not seen
        fresh.append(replace(entry, arrival=arrival if is_news else max(seen)))
    arrived = {_key(entry): entry for entry in fresh}
    sources = {entry.source for entry in earlier}
    gone = {source for source in sources if source is None or not source.find(out)}
    again = {source for source in sources if source and any(map(source.is_same, places))}
    # A file that was once given alone, and has now been read with the rest of its folder.
    folders = {Path(place.absolute) for place in places}
    inside = {
        source
        for source in sources
        if source and any(not folders.isdisjoint(path.parents) for path in source.paths(out))
    }
    digests = {entry.work_digest for entry in incoming}
    from_again = {entry.receipt.student.id for entry in earlier if entry.source in again}

    def is_replaced(entry: Entry) -> bool:
        student, new = entry.receipt.student.id, arrived.get(_key(entry))
        if entry.source in gone and new and _is_same_work(entry, new):
            return True
        if entry.source in again:
            # Every student's resubmission may well be saved under one name.
            return student in students or entry.work_digest in digests or not (entry.is_assigned and is_alone)
        is_read_again = entry.source not in gone or student in from_again
        return entry.source in inside and is_read_again and not entry.is_assigned

    # Among the rows, a wrong lesson stands under the lesson that was asked for.
    current = {_key(entry): entry for entry in (*index.entries, *latest(earlier))}
    fresh = [_in_place_of(current, entry) for entry in fresh]
    return [*(entry for entry in earlier if not is_replaced(entry)), *fresh]


def latest(received: Iterable[Entry]) -> list[Entry]:
    """For each student and lesson, the submission that counts."""
    chosen: dict[tuple[str, str], Entry] = {}
    last_readable: dict[str, int] = defaultdict(lambda: -1)
    for entry in sorted(received, key=lambda each: each.arrival):
        if _key(entry) not in chosen or not _is_older_download(entry, chosen[_key(entry)]):
            chosen[_key(entry)] = entry
        if entry.lesson:
            last_readable[entry.receipt.student.id] = entry.arrival
    return [
        entry
        for (student, lesson), entry in sorted(chosen.items())
        if lesson or entry.arrival >= last_readable[student]
    ]


def _key(entry: Entry) -> tuple[str, str]:
    return entry.receipt.student.id, entry.lesson


def _is_same_work(old: Entry, new: Entry) -> bool:
    """Format 1 left pictures, raw cells and own files out of its digests."""
    return old.work_digest == new.work_digest or (not old.source and old.receipt.file == new.receipt.file)


def _is_older_download(entry: Entry, other: Entry) -> bool:
    if entry.is_assigned:
        return False
    try:
        times = [datetime.fromisoformat(each.receipt.submitted_at) for each in (entry, other)]
        return times[0] < times[1]
    except (ValueError, TypeError):
        return False


def _in_place_of(current: dict[tuple[str, str], Entry], entry: Entry) -> Entry:
    """A file that did not come through the LMS goes back there, and counts as late, as the one that did."""
    receipt = entry.receipt
    own = (each for key in (_key(entry), (receipt.student.id, "")) if (each := current.get(key)))
    old = next(own, None)
    if old is None or receipt.return_name or receipt.submitted_at or receipt.late is not None:
        return entry
    before = old.receipt
    if before.submitted_at or before.late:
        receipt = replace(
            receipt, notes=(*receipt.notes, "It keeps the time of the submission that it replaces.")
        )
    receipt = replace(
        receipt, return_name=before.return_name, submitted_at=before.submitted_at, late=before.late
    )
    return replace(entry, receipt=receipt)
