"""How one assignment learns what the earlier ones cost in slip days: by reading their folders."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from treebook_grader.batch.store import INDEX, Index, Store
from treebook_grader.errors import UserError
from treebook_grader.policy.classlist import ClassList, Row
from treebook_grader.policy.people import Member
from treebook_grader.settings import Settings
from treebook_grader.wording import some


@dataclass(frozen=True)
class Delay:
    """How late someone was with a lesson. None comes with what the instructor can do about it."""

    days: int | None
    question: str = ""


class Week:
    def __init__(self, store: Store, people: ClassList, is_named: bool) -> None:
        self.name, self.lessons, self.is_named = os.path.relpath(store.folder), people.lessons, is_named
        # As they were when the folder was last written.
        self.deadlines = Settings.model_validate(people.index.settings).due
        self._known = {key for each in people.people.members.values() for one in each for key in one.keys}
        self._rows: dict[tuple[str, str], Row] = {}
        self._late: dict[str, list[Member]] = defaultdict(list)
        for row in filter(lambda each: each.has_work, people.rows):
            for member in people.people.members[row.student.id]:
                self._rows |= {(key, row.entry.lesson): row for key in member.keys}
                if row.days_late != 0:
                    self._late[row.entry.lesson].append(member)

    def delay(self, member: Member, stem: str) -> Delay | None:
        """None for someone who has no work here."""
        for lesson in (stem, ""):
            for key in member.keys:
                if row := self._rows.get((key, lesson)):
                    if not lesson and row.entry.receipt.late is not False:
                        return Delay(None, f"their file in {self.name} could not be read. Settle that first.")
                    return Delay(row.days_late, f"their {stem} was late and has no time. Give that time.")
        return None

    def may_hide(self, member: Member, stem: str) -> bool:
        """Whether they could be one of those who were late here, under another kind of id."""
        return self._known.isdisjoint(member.keys) and any(
            other.student.lms != member.student.lms or not (other.is_traceable and member.is_traceable)
            for other in self._late[stem]
        )


class Weeks:
    """This folder and the course's others, all under this run's policy. The others are read only if needed."""

    def __init__(self, store: Store, people: ClassList) -> None:
        self.store, self.people, self.policy = store, people, people.policy

    def before(self, stem: str) -> list[str]:
        """By the class's deadlines, so that an extension does not change the order."""
        due = {
            each: week.deadlines[each]
            for week in self._others
            for each in week.lessons
            if each in week.deadlines
        }
        due |= self.policy.due
        order = sorted(due, key=lambda each: (self.policy.local(due[each]), each))
        return order[: order.index(stem)]

    def delay(self, member: Member, stem: str) -> Delay:
        if stem not in self.policy.due:
            return Delay(None, f"{stem} was graded with a deadline that [due] lacks. Put it back there.")
        if stem in self._own.lessons:
            weeks = [self._own]
        else:
            weeks = [week for week in self._others if stem in week.lessons]
            weeks = [week for week in weeks if week.is_named] or weeks
        if not weeks:
            return Delay(
                None,
                f"no results of {stem} were found. Grade it, or name its folder and this one to `treebook term`.",
            )
        found = {week.name: delay for week in weeks if (delay := week.delay(member, stem))}
        if len({delay.days for delay in found.values()}) > 1:
            return Delay(None, f"{some(found)} disagree on {stem}. Name those that count to `treebook term`.")
        if not found and (hiding := [week.name for week in weeks if week.may_hide(member, stem)]):
            return Delay(None, f"{hiding[0]} has other ids. Grade both with a --roster that links them.")
        return next(iter(found.values()), Delay(0))

    def later_folders(self) -> list[str]:
        """Those whose slip days depend on this one."""
        own = set(self._own.lessons)
        return [
            week.name
            for week in self._others
            if any(stem in self.policy.due and own & set(self.before(stem)) for stem in week.lessons)
        ]

    @cached_property
    def _own(self) -> Week:
        return Week(self.store, self.people, is_named=True)

    @cached_property
    def _others(self) -> list[Week]:
        weeks = []
        for folder, is_named in _candidates(self.store, self.people.index):
            # A folder that cannot be read is one that was not found, and is asked about.
            with suppress(UserError, OSError):
                store = Store(folder)
                index = store.load_index()
                if is_named or self._is_of_this_course(store, index):
                    weeks.append(Week(store, ClassList(store, index, self.policy), is_named))
        return weeks

    def _is_of_this_course(self, store: Store, index: Index) -> bool:
        ours, theirs = self.people.index.settings_file, index.settings_file
        own_file = ours and ours.find(self.store.folder)
        if index.made_up or not own_file:
            return False
        if their_file := theirs and theirs.find(store.folder):
            return their_file.parent == own_file.parent
        return store.folder.is_relative_to(own_file.parent)


def _candidates(store: Store, index: Index) -> Iterator[tuple[Path, bool]]:
    """The folders last named with this one to `treebook term`, its neighbours, and those by the settings."""
    own = store.folder.resolve()
    named = set(filter(None, (place.find(own) for place in index.term)))
    found = list(own.parent.glob(f"*/{INDEX}"))
    if settings := index.settings_file and index.settings_file.find(own):
        found += [*settings.parent.glob(f"*/{INDEX}"), *settings.parent.glob(f"*/*/{INDEX}")]
    for folder in sorted({*named, *(path.parents[1].resolve() for path in found)} - {own}):
        yield folder, folder in named
