"""When each row's work was due, and when it came in."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from treebook_grader.people.index import Person
from treebook_grader.policy.classlist import ClassList, Row
from treebook_grader.policy.counting import CountedHandIn, read_time
from treebook_grader.results import Receipt
from treebook_grader.store.record import HandIn
from treebook_grader.wording import some

NO_TIME = (
    "Late work needs its time. List it with the columns student, lesson and submitted_at, in the CSV file "
    'that [late] names, as in times = "times.csv". Then grade again.'
)
NEW_WORKSHEET = (
    "The worksheet's time is that of another upload, or a spreadsheet has made it unclear. "
    "Grade again with a new worksheet as --roster."
)


@dataclass(frozen=True)
class Timing:
    # With the time and lateness that count.
    receipt: Receipt
    # With any extension.
    due: datetime | None = None
    handed_in: datetime | None = None
    # None for work that is late, or may be, by nobody knows how much. `question` then asks for the time.
    days_late: int | None = 0
    question: str = ""


def days_begun(due: datetime, handed_in: datetime, grace: timedelta = timedelta()) -> int:
    """Count the late days that have begun. Each ends at the deadline's time of day, also when the clocks change."""
    if handed_in.timestamp() <= due.timestamp() + grace.total_seconds():
        return 0
    on_the_clock = handed_in.astimezone(due.tzinfo).replace(tzinfo=None) - due.replace(tzinfo=None)
    return max(1, -((grace - on_the_clock) // timedelta(days=1)))


def shown(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}{f':{moment:%S}' if moment.second else ''} {moment:%Z}"


class Week:
    """Who was how late in one folder, by that folder's own policy. `notes` name the policy's unusable times."""

    def __init__(self, class_list: ClassList) -> None:
        self._class, self._policy = class_list, (policy := class_list.policy)
        self.name, self.lessons = os.path.relpath(class_list.store.folder), class_list.lessons
        self.deadlines = {stem: policy.local(policy.due[stem]) for stem in self.lessons if stem in policy.due}
        self.notes: list[str] = []
        self._timings: dict[tuple[str, str], Timing] = {}
        for stem in class_list.record.setup.lessons:
            if stem in policy.due:
                self._time(stem)
            elif policy.late.per_day and stem in self.lessons:
                self.notes.append(f"{stem} has no deadline under [due], so it has no late penalty.")
        # Another week knows a student by these keys.
        self._known = {key for person in class_list.people for one in person.members for key in one.keys}
        worked = [(one, row) for row in class_list.rows if row.choice for one in row.person.members]
        self._rows = {(key, row.lesson): row for one, row in worked for key in one.keys}
        late = [(one, row.lesson) for one, row in worked if self.timing(row).days_late != 0]
        self._late_ids = {(stem, one.student.lms, one.is_traceable) for one, stem in late}

    def timing(self, row: Row) -> Timing:
        return self._timings.get((row.person.id, row.lesson)) or Timing(row.receipt)

    def days_late(self, member: Person, stem: str) -> int | str | None:
        """Return how late someone of another week was, or why that is not known. None if they have no work here."""
        rows = (self._rows.get((key, lesson)) for lesson in (stem, "") for key in member.keys)
        if (row := next(filter(None, rows), None)) is None:
            return None
        if not row.lesson and row.receipt.late is not False:
            return f"their file in {self.name} could not be read. Settle that first."
        days = self.timing(row).days_late
        return f"their {stem} was late and has no time. Give that time." if days is None else days

    def may_hide(self, member: Person, stem: str) -> bool:
        """Whether they could be one of those who were late here, under another kind of id."""
        return self._known.isdisjoint(member.keys) and any(
            lesson == stem and not (lms == member.student.lms and is_traceable and member.is_traceable)
            for lesson, lms, is_traceable in self._late_ids
        )

    def _time(self, stem: str) -> None:
        policy, untimed = self._policy, 0
        extensions = self._moments(policy.extensions, stem, "[extensions]")
        listed = self._moments(policy.late.times, stem, "The file of times")
        for row in self._class.rows:
            if row.lesson == stem and row.choice:
                team = [row.handed_in_by or row.person.id, row.person.id, *(one.id for one in row.partners)]
                due = max(
                    [policy.local(policy.due[stem]), *(extensions[id][1] for id in team if id in extensions)]
                )
                timing = self._timing(row, row.choice, due, [listed[id] for id in team if id in listed])
                untimed += timing.days_late == 0 and timing.receipt.late is None
                self._timings[row.person.id, stem] = timing
        if untimed and policy.late.per_day:
            self.notes.append(
                f"{stem}: {untimed} came with no time and no sign of being late, and count as on time."
            )

    def _timing(
        self, row: Row, choice: CountedHandIn, due: datetime, listed: list[tuple[str, datetime]]
    ) -> Timing:
        receipt, counted, doubt = row.receipt, choice.hand_in, ""
        handed_in = read_time(receipt.submitted_at, self._policy)
        for name, time in listed:
            stated_in = self._class.record.listed_times[f"{row.lesson}/{name}"][1]
            # Only a time that is listed after a file has come can change the lateness that it took over.
            is_since = counted.arrival >= stated_in
            own = [counted if each.id == counted.id and is_since else each for each in choice.ordered]
            possible = [each for each in own if self._allows(each.receipt, time, due, row.lesson)]
            if self._is_for(row.lesson, choice, possible, stated_in):
                handed_in, receipt, doubt = time, replace(receipt, submitted_at=time.isoformat()), ""
                break
            # Work that was on time does not need a time that may well be another hand-in's.
            is_anothers = any(each.answered or each.problem for each in possible)
            if not is_anothers or self._is_late(receipt, due) is not False:
                why = "may be that of another hand-in" if is_anothers else "contradicts the download"
                doubt = f"The listed time, {shown(time)}, {why}. Change it to the time of {receipt.file}"
        if doubt:
            return Timing(
                receipt, due, None, None, f"{doubt}, or confirm it with `treebook choose {counted.id}`."
            )
        if handed_in:
            days = self._days(due, handed_in)
            return Timing(replace(receipt, late=bool(days)), due, handed_in, days)
        has_times = any(each.receipt.submitted_at for each in choice.ordered)
        if receipt.late or receipt.submitted_at or (receipt.late is None and has_times):
            is_stale = has_times and receipt.student.lms == "moodle"
            return Timing(receipt, due, None, None, NEW_WORKSHEET if is_stale else NO_TIME)
        return Timing(receipt, due)

    def _days(self, due: datetime, time: datetime) -> int:
        return days_begun(due, time, timedelta(minutes=self._policy.late.grace_minutes))

    def _is_late(self, receipt: Receipt, due: datetime) -> bool | None:
        own = read_time(receipt.submitted_at, self._policy)
        return bool(self._days(due, own)) if own else receipt.late

    def _allows(self, receipt: Receipt, time: datetime, due: datetime, stem: str) -> bool:
        """Whether the source agrees on whether that was late. It need not know of an extension or the grace."""
        if is_late := self._is_late(receipt, due):
            return time > self._policy.local(self._policy.due[stem])
        return is_late is None or not self._days(due, time)

    def _is_for(self, stem: str, choice: CountedHandIn, possible: Sequence[HandIn], stated_in: int) -> bool:
        """Whether a time that was listed in that command is surely that of the work that counts."""

        def counted_before(command: int, among: Sequence[HandIn]) -> bool:
            then = self._class.choose(among, stem, command)
            return then is not None and then.hand_in.work_key == choice.hand_in.work_key

        # It was written down for the work that then counted, or else for the first to come.
        first = min((each.arrival for each in possible), default=0)
        is_meant = counted_before(max(stated_in, first + 1), possible)
        if choice.chosen_in is not None and choice.chosen_in >= stated_in:
            # Choosing what counts already is what confirms a time.
            return is_meant or counted_before(choice.chosen_in, choice.ordered)
        news = [each for each in possible if each.arrival >= stated_in and each.is_work_on(stem)]
        return is_meant and all(each.work_key == choice.hand_in.work_key for each in news)

    def _moments(self, table: Any, stem: str, where: str) -> Mapping[str, tuple[str, datetime]]:
        """Return, by person, the name that a table of times has for them and their latest moment in it."""
        find = self._class.people.find
        named = {
            name: self._policy.local(lessons[stem]) for name, lessons in table.items() if stem in lessons
        }
        if unknown := [name for name in named if not find(name)]:
            advice = "Fix the id." if self._class.roster else "Fix the id, or give a --roster that has it."
            self.notes.append(f"{where} names {some(unknown)} for {stem}, who is nobody here. {advice}")
        return {
            one.id: (name, named[name])
            for name in sorted(named, key=named.__getitem__)
            if (one := find(name))
        }
