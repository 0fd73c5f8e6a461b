"""Reading a folder of format 1 or format 2 as today's records. Nothing else knows of those formats."""

import json
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from pydantic import TypeAdapter

from treebook_grader.digests import digest_of
from treebook_grader.results import RESULTS_FORMAT, LessonResult, LessonSheet, Receipt
from treebook_grader.settings import Settings
from treebook_grader.store.record import Decision, Grading, HandIn, MovablePath, Record


@dataclass(frozen=True)
class _IndexRow:
    """A row of the index: in "entries" the work that counted, and in "received" all that had come in."""

    receipt: Receipt
    lesson: str
    work_digest: str = ""
    fingerprint: str = ""
    result: LessonResult | None = None
    # Format 1 has none of these, and no "received".
    problem: str = ""
    source: MovablePath | None = None
    arrival: int = 0
    is_assigned: bool = False
    is_trusted: bool = False


def upgraded_record(index: dict[str, Any], stored_result: Callable[[str], LessonResult | None]) -> Record:
    """Return the record that gives the grades of that index. Raises ValueError if it is no index."""
    read = TypeAdapter(list[_IndexRow]).validate_python
    entries, received = read(index.get("entries")), read(index.get("received", []))
    # The index has the fields of a setup, beside its sheets and origins.
    record = TypeAdapter(Record).validate_python(index | {"setup": index})
    graded = {(each.lesson, each.work_digest): each for each in entries if each.fingerprint}
    results = {
        key: each.result if each.source and each.result else stored_result(each.fingerprint) or each.result
        for key, each in graded.items()
    }
    then = Settings.model_validate(
        (index.get("format_1_settings") or {}) if received else record.setup.settings
    )
    if not received:
        # Format 1 kept results, but not the work, the lessons or where anything came from.
        received = [
            entry if entry.fingerprint or not entry.result else replace(entry, problem=entry.result.reason)
            for entry in entries
        ]
        scored = {each.lesson: each for each in reversed(results.values()) if each and each.exercises}
        stems = sorted({entry.lesson for entry in entries} - {""})
        record = record.with_setup(lessons=tuple(stem for stem in stems if stem in (then.lessons or stems)))
        record = record.adding(sheets={stem: _sheet(stem, then, scored.get(stem)) for stem in stems})
    readings = defaultdict(list)
    for entry in received:
        key = entry.lesson, entry.work_digest
        hand_in = _hand_in(entry, result := results.get(key))
        record.hand_ins[hand_in.id] = hand_in
        readings[entry.source].append(hand_in.id)
        if counted := graded.get(key):
            terms = _scoring_terms(result, then) if result and not counted.source else ""
            record.gradings[hand_in.result_key] = Grading(counted.fingerprint, "", counted.result, terms)
        if entry.is_assigned:
            # --student also overruled the times.
            record.owners[hand_in.id] = entry.receipt.student
            record = record.deciding(Decision(hand_in.id, "chosen", entry.arrival))
    times, command = record.setup.settings.get("late", {}).get("times", {}), record.last_command + 1
    return record.adding(
        readings={digest_of(ids): tuple(ids) for ids in readings.values()},
        listed_times={f"{stem}/{who}": (at, command) for who in times for stem, at in times[who].items()},
    )


def upgraded_data(content: bytes, stored: dict[str, Any]) -> Any:
    """Give the data of a stored file, whose `content` was read as `stored`, in today's format."""
    is_current = stored["format"] == RESULTS_FORMAT
    return (stored if is_current else json.loads(content, object_hook=_upgraded_object))["data"]


def _upgraded_object(stored: dict[str, Any]) -> dict[str, Any]:
    """Make the one written question of a stored result or sheet an exercise like the others."""
    match stored:
        case {"exercises": list(exercises), "written": {"text": str(text)} as written}:
            attempted = bool(text or written.get("attachments"))
            exercises.append({**written, "score": 0, "attempted": attempted, "manual": True})
        case {"written_name": str(name), "written_points": points, "rubric": str(rubric)} if points:
            stored["points"][name], stored["statements"][name] = points, stored["question"]
            stored["rubrics"] = {name: rubric}
    return stored


def carried_over(old: Grading, result: LessonResult, settings: Settings, version: str) -> Grading:
    """Let a result of format 1, whose work was not kept, hold for this version while its terms are the same."""
    return replace(old, version=version) if old.terms == _scoring_terms(result, settings) else old


def _scoring_terms(result: LessonResult, settings: Settings) -> str:
    """Return a digest of all that the instructor controls of this result."""
    stem, names = result.lesson, [each.name for each in result.exercises]
    worth = [(settings.points_of(stem, name, -1), settings.skips(stem, name)) for name in names]
    return digest_of(settings.seed, settings.written, worth)


def _hand_in(entry: _IndexRow, result: LessonResult | None) -> HandIn:
    receipt = entry.receipt
    # Canvas's upload number was kept only as a part of this name.
    upload = re.search(r"(?:^|_)(?:anon_\w+?|\d+)_(\d+)_", receipt.return_name)
    return HandIn(
        receipt,
        entry.lesson,
        entry.work_digest,
        entry.problem,
        answered=sum(each.attempted for each in result.automatic) if result and result.exercises else 1,
        upload=int(upload[1]) if upload and receipt.student.lms == "canvas" else 0,
        source=entry.source,
        arrival=entry.arrival,
        is_trusted=entry.is_trusted,
    ).identified()


def _sheet(stem: str, settings: Settings, result: LessonResult | None) -> LessonSheet:
    """Make a lesson's sheet. The points are the result's own, since a fork may have had other exercises."""
    from treebook_grader.lessons.loading import Course

    supplied, sheet = Course(settings), LessonSheet(stem, stem, {}, {})
    if stem in supplied.folders:
        keys = supplied[stem].editions.values()
        sheet = next((key for key in keys if key.edition.format == 1), supplied[stem]).sheet
    if result is None:
        return sheet
    points = {each.name: each.max_score for each in result.exercises}
    statements = {name: sheet.statements.get(name, "") for name in points}
    rubrics = {each.name: sheet.rubrics.get(each.name, "") for each in result.manual}
    return replace(sheet, points=points, statements=statements, rubrics=rubrics)
