"""The policy that a folder keeps: what treebook.toml and its CSV files now say, and else what they last said."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from babel.localtime import get_localzone
from pydantic_core import to_jsonable_python

from treebook_grader.errors import UserError
from treebook_grader.gradebooks.roster import readings
from treebook_grader.intake.times import iso_time
from treebook_grader.people.ids import normal_id, squash
from treebook_grader.settings import Policy, read_settings
from treebook_grader.store.folder import Store
from treebook_grader.store.record import Record
from treebook_grader.wording import some

# The titles that a column may have. Ours comes first.
STUDENT = ("student", "canvas_user_id", "id", "user_id", "username", "login_id", "email")
TIME = ("submitted_at", "time", "timestamp", "submitted")
GROUP = ("group", "group_name", "team")
LESSON = ("lesson",)


def with_policy(
    record: Record, policy: Policy, file: Path | None, known: Collection[str] = (), replaces: bool = False
) -> tuple[Record, list[str]]:
    """Return the record under this policy, and notes on what it keeps of its own. With `replaces` it keeps nothing.

    `file` is the policy's own, and `known` are the course's lessons, if it is at hand.
    """
    lessons, root, kept = record.setup.lessons, file.parent if file else Path(), []
    old = (Policy() if replaces else record.setup.policy).model_dump(mode="json")
    new = policy.model_dump(mode="json", include=set(Policy.model_fields))
    if isinstance(policy.late.times, str):
        new["late"]["times"] = _read_times(root / policy.late.times, policy.due, known)
    for stem, teams in policy.partners.items():
        if isinstance(teams, str):
            new["partners"][stem] = _read_teams(root / teams)
    new["timezone"] = new["timezone"] or old["timezone"] or _local_zone()
    if moved_on := [stem for stem in lessons if stem in old["due"] and stem not in new["due"]]:
        # The file is for a later week. It can still add an extension, a time or an excuse for this one.
        kept.append(f"the deadline and late rules of {some(moved_on)}")
        times = _joined(old["late"]["times"], new["late"]["times"])
        new |= {"timezone": old["timezone"] or new["timezone"], "late": old["late"] | {"times": times}}
        new |= {"due": old["due"] | new["due"], "extensions": _joined(old["extensions"], new["extensions"])}
    for table in ("partners", "excused"):
        for stem in lessons:
            if old[table].get(stem) and stem not in new[table] and (moved_on or new[table]):
                kept.append(f"[{table}] for {stem}")
                new[table][stem] = old[table][stem]
    command, times = record.last_command + 1, new["late"]["times"]
    listed = {f"{stem}/{name}": time for name in times for stem, time in times[name].items()}
    before = {key: time for key, (time, _) in record.listed_times.items()}
    changed = {key: (time, command) for key, time in listed.items() if before.get(key) != time}
    note = (
        f"This folder keeps {some(kept)}, which the settings no longer have. "
        "`treebook grade --change-policy` on it drops that."
    )
    record = record.with_setup(settings=record.setup.settings | new).adding(listed_times=changed)
    return record, [note] if kept else []


def with_current_policy(store: Store) -> tuple[Record, list[str]]:
    """Put the folder's record under its own settings file, and save it. A faulty file gives only a note."""
    record, notes = store.load(), list[str]()
    if file := record.setup.own_settings(store.folder):
        try:
            record, notes = with_policy(record, read_settings(file), file)
        except UserError as error:
            return record, [f"{error} Deadlines, partners and excuses stay as they were last graded."]
        store.save(record)
    return record, notes


def _joined(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    return {name: old.get(name, {}) | new.get(name, {}) for name in old | new}


def _local_zone() -> str:
    """Return this computer's zone by name, or else by its present offset."""
    try:
        return Policy(timezone=str(get_localzone())).timezone
    except (LookupError, ValueError):
        offset = datetime.now().astimezone().utcoffset()
        return f"Etc/GMT{-round(offset.total_seconds() / 3600) if offset else 0:+}"


def _read_times(path: Path, due: Collection[str], known: Collection[str]) -> dict[str, dict[str, str]]:
    """Read when work came in, by student and lesson. A time with no offset gets none: its folder has the zone."""
    times: dict[str, dict[str, datetime]] = defaultdict(dict)
    # With one deadline there is no doubt which lesson is meant.
    only = min(due) if len(due) == 1 else ""
    for number, (student, text, stem) in _rows(path, [STUDENT, TIME, LESSON], needed=2 if only else 3):
        if not text:
            continue
        where, stem = f"Row {number} of {path}", stem or only
        # The rows of past weeks may stay when [due] moves on.
        if known and stem not in known:
            raise UserError(f"{where} is for the lesson {stem!r}, which the course does not have.")
        if not student:
            raise UserError(f"{where} names no student.")
        if not (exact := iso_time(text)):
            raise UserError(f"{where} has the time {text!r}, which is unclear. Write it as 2030-03-05 14:20.")
        moment = datetime.fromisoformat(exact)
        if times[student].setdefault(stem, moment) != moment:
            raise UserError(f"{where} gives {student} a second time for {stem}. Keep the one that counts.")
    return to_jsonable_python(times)


def _read_teams(path: Path) -> list[list[str]]:
    teams = defaultdict(list)
    for _, (student, group) in _rows(path, [STUDENT, GROUP], needed=2):
        if student and group:
            teams[normal_id(group).rstrip(".")].append(student)
    return list(teams.values())


def _rows(path: Path, columns: Sequence[Sequence[str]], needed: int) -> Iterator[tuple[int, list[str]]]:
    """Yield each row's number, and its cells in these columns, of which the first `needed` must be there."""
    for table in readings(path):
        for first, header in enumerate(table.rows[:20], start=1):
            titles = list(map(squash, header))
            known = [[title for title in map(squash, names) if title in titles] for names in columns]
            places = [titles.index(found[0]) if found else -1 for found in known]
            if -1 in places[:needed]:
                continue
            if table.damage:
                raise UserError(f"{path} is damaged: {table.damage}.")
            for number, row in enumerate(table.rows[first:], start=first + 1):
                if "".join(row[len(header) :]).strip():
                    raise UserError(f"Row {number} of {path} has more cells than the header.")
                cells = [row[at].strip() if 0 <= at < len(row) else "" for at in places]
                if row != header:
                    yield number, cells
            return
    raise UserError(f"{path} needs the columns {', '.join(names[0] for names in columns[:needed])}.")
