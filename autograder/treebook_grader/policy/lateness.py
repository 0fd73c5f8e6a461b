"""When work was due, when it came in, and what that costs. Slip days depend on the earlier weeks' folders."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

from treebook_grader.errors import UserError
from treebook_grader.people.index import Person
from treebook_grader.policy.classlist import ClassList, Row
from treebook_grader.policy.counting import CountedHandIn, read_time
from treebook_grader.results import Grade, Lateness, Receipt
from treebook_grader.store.folder import Store, output_folders
from treebook_grader.store.record import HandIn
from treebook_grader.wording import counted, some

NO_TIME = (
    "Late work needs its time. List it with the columns student, lesson and submitted_at, in the CSV file "
    'that [late] names, as in times = "times.csv". Then grade again.'
)
NEW_WORKSHEET = (
    "The worksheet's time is that of another upload, or a spreadsheet has made it unclear. "
    "Grade again with a new worksheet as --roster."
)


def days_begun(due: datetime, handed_in: datetime, grace: timedelta = timedelta()) -> int:
    """Count the late days that have begun. Each ends at the deadline's time of day, also when the clocks change."""
    if handed_in.timestamp() <= due.timestamp() + grace.total_seconds():
        return 0
    on_the_clock = handed_in.astimezone(due.tzinfo).replace(tzinfo=None) - due.replace(tzinfo=None)
    return max(1, -((grace - on_the_clock) // timedelta(days=1)))


def shown(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M}{f':{moment:%S}' if moment.second else ''} {moment:%Z}"


def slip_days_spent(days: int, allowance: int, earlier: Sequence[int | str]) -> int | str:
    """Count the slip days that a lesson takes. They go to the lessons that were due first.

    An earlier lesson's days may be a text, which says why they are not known. If that matters, it is returned.
    """
    spent = min(days, max(0, allowance - sum(each for each in earlier if isinstance(each, int))))
    return spent and next((each for each in earlier if isinstance(each, str)), spent)


def share_lost(days: int, slip_days: int, per_day: float) -> float:
    return min(1.0, round((days - slip_days) * per_day, 9))


class Week:
    """Who was how late in one folder, by that folder's own policy. `notes` name the policy's unusable times."""

    def __init__(self, class_list: ClassList) -> None:
        self._class, self._policy = class_list, (policy := class_list.policy)
        self.name, self.lessons = os.path.relpath(class_list.store.folder), class_list.lessons
        self.deadlines = {stem: policy.local(policy.due[stem]) for stem in self.lessons if stem in policy.due}
        self.notes: list[str] = []
        # By student and lesson: the receipt with the time that counts, and how late that is, before any penalty.
        self._timings: dict[tuple[str, str], tuple[Receipt, Lateness | None]] = {}
        for stem in class_list.record.setup.lessons:
            if stem in policy.due:
                self._time(stem)
            elif policy.late.per_day and stem in self.lessons:
                self.notes.append(f"{stem} has no deadline under [due], so it has no late penalty.")
        # Another week knows a student by these keys.
        self._known = {key for person in class_list.people for one in person.members for key in one.keys}
        worked = [(one, row) for row in class_list.rows if row.choice for one in row.person.members]
        self._rows = {(key, row.lesson): row for one, row in worked for key in one.keys}
        late = [(one, row.lesson) for one, row in worked if self.timing(row)[1]]
        self._late_ids = {(stem, one.student.lms, one.is_traceable) for one, stem in late}

    def timing(self, row: Row) -> tuple[Receipt, Lateness | None]:
        return self._timings.get(row.key, (row.receipt, None))

    def days_late(self, member: Person, stem: str) -> int | str | None:
        """Return how late someone of another week was, or why that is not known. None if they have no work here."""
        rows = (self._rows.get((key, lesson)) for lesson in (stem, "") for key in member.keys)
        if (row := next(filter(None, rows), None)) is None:
            return None
        if not row.lesson and row.receipt.late is not False:
            return f"their file in {self.name} could not be read. Settle that first."
        late = self.timing(row)[1] or Lateness()
        return f"their {stem} was late and has no time. Give that time." if late.question else late.days

    def may_hide(self, member: Person, stem: str) -> bool:
        """Whether they could be one of those who were late here, under another kind of id."""
        return self._known.isdisjoint(member.keys) and any(
            lesson == stem and not (lms == member.student.lms and is_traceable and member.is_traceable)
            for lesson, lms, is_traceable in self._late_ids
        )

    def _time(self, stem: str) -> None:
        policy, untimed = self._policy, 0
        extended = self._moments(policy.extensions, stem, "[extensions]")
        listed = self._moments(policy.late.times, stem, "The file of times")
        for row in (each for each in self._class.rows if each.lesson == stem and each.choice):
            team = [row.handed_in_by or row.person.id, row.person.id, *(one.id for one in row.partners)]
            due = max([policy.local(policy.due[stem]), *(extended[id][1] for id in team if id in extended)])
            receipt, question = self._receipt(row, due, [listed[id] for id in team if id in listed])
            late, facts = None, f"This was due by {shown(due)}"
            if question:
                late = Lateness(0, 0, 0, f"{facts}. When it came in has yet to be confirmed.", question)
            elif time := read_time(receipt.submitted_at, policy):
                receipt = replace(receipt, late=bool(days := self._days(due, time)))
                facts += f" and came in at {shown(time)}: {counted(days, 'day')} late."
                late = Lateness(days, explanation=facts) if days else None
            untimed += not late and receipt.late is None
            self._timings[row.key] = receipt, late
        if untimed and policy.late.per_day:
            note = f"{stem}: {untimed} came with no time and no sign of being late, and count as on time."
            self.notes.append(note)

    def _receipt(self, row: Row, due: datetime, listed: list[tuple[str, datetime]]) -> tuple[Receipt, str]:
        """Return the row's receipt with any listed time that is its own, and the question that its time leaves."""
        assert row.choice
        receipt, choice, work, doubt = row.receipt, row.choice, row.choice.hand_in, ""
        for name, time in listed:
            stated_in = self._class.record.listed_times[f"{row.lesson}/{name}"][1]
            # Only a time that is listed after a file has come can change the lateness that it took over.
            is_since = work.arrival >= stated_in
            own = [work if each.id == work.id and is_since else each for each in choice.ordered]
            possible = [each for each in own if self._allows(each.receipt, time, due, row.lesson)]
            if self._is_for(row.lesson, choice, possible, stated_in):
                return replace(receipt, submitted_at=time.isoformat()), ""
            # Work that was on time does not need a time that may well be another hand-in's.
            is_anothers = any(each.answered or each.problem for each in possible)
            if not is_anothers or self._is_late(receipt, due) is not False:
                why = "may be that of another hand-in" if is_anothers else "contradicts the download"
                doubt = f"The listed time, {shown(time)}, {why}. Change it to the time of {receipt.file}"
        if doubt:
            return receipt, f"{doubt}, or confirm it with `treebook choose {work.id}`."
        has_times = any(each.receipt.submitted_at for each in choice.ordered)
        may_be_late = receipt.late or receipt.submitted_at or (receipt.late is None and has_times)
        if not may_be_late or read_time(receipt.submitted_at, self._policy):
            return receipt, ""
        return receipt, NEW_WORKSHEET if has_times and receipt.student.lms == "moodle" else NO_TIME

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

    def _is_for(self, stem: str, choice: CountedHandIn, possible: list[HandIn], stated_in: int) -> bool:
        """Whether a time that was listed in that command is surely that of the work that counts."""

        def counted_before(command: int, among: list[HandIn]) -> bool:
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

    def _moments(self, table: Any, stem: str, where: str) -> dict[str, tuple[str, datetime]]:
        """Return, by person, the name that a table of times has for them and their latest moment in it."""
        times = sorted((self._policy.local(own[stem]), name) for name, own in table.items() if stem in own)
        found = {name: self._class.people.find(name) for _, name in times}
        if unknown := some(name for name, person in found.items() if not person):
            advice = "Fix the id." if self._class.roster else "Fix the id, or give a --roster that has it."
            self.notes.append(f"{where} names {unknown} for {stem}, who is nobody here. {advice}")
        return {person.id: (name, time) for time, name in times if (person := found[name])}


class LatePenalties:
    """Works out the lateness `of` each row of a class list."""

    def __init__(self, class_list: ClassList) -> None:
        self._class, self._policy, self.week = class_list, class_list.policy, Week(class_list)

    def of(self, row: Row) -> Lateness | None:
        """Return what the row's lateness costs. None for work that was on time, or has no deadline."""
        rule, (_, late) = self._policy.late, self.week.timing(row)
        if not late or late.question:
            return late if rule.per_day else None
        if not rule.per_day:
            return late
        days, facts = late.days, late.explanation
        earlier, free = self._before(row.lesson) if rule.slip_days else [], 0
        for member in row.person.members:
            spent = slip_days_spent(days, rule.slip_days, [self._days_late(member, stem) for stem in earlier])
            if isinstance(spent, str):
                explanation = f"{facts} Your slip days have yet to be counted."
                return Lateness(days, 0, 0, explanation, f"Slip days cannot be counted, since {spent}")
            # A group that has one row has one score.
            free = max(free, spent)
        share = share_lost(days, free, rule.per_day)
        if free:
            facts += f" That used {free} of your {counted(rule.slip_days, 'slip day')}."
        elif rule.slip_days:
            facts += " You had no slip days left."
        cost = f"At {100 * rule.per_day:g}% a day, the penalty is {100 * share:g}% of the points earned."
        return Lateness(days, free, share, f"{facts} {cost if share else 'There is no penalty.'}")

    def notes_on(self, grades: Sequence[Grade]) -> Iterator[str]:
        """Yield a line for each deadline, and one for each question however many students it concerns."""
        policy, asked = self._policy, defaultdict(list)
        zone = policy.timezone or 'this computer\'s zone; timezone = "Europe/Berlin" sets another'
        for stem in sorted({grade.result.lesson for grade in grades} & policy.due.keys()):
            late = [each.lateness for each in grades if each.result.lesson == stem and each.lateness]
            yield (
                f"{stem} was due by {shown(policy.local(policy.due[stem]))} ({zone}). "
                f"{len(late)} late, {sum(bool(each.share_lost) for each in late)} with a penalty."
            )
        for grade in grades:
            if grade.lateness and grade.lateness.question:
                asked[grade.result.lesson, grade.lateness.question].append(grade.student.id)
        for (stem, question), students in asked.items():
            yield f"No final score in {stem} for {some(students)}. {question}"

    def later_folders(self) -> list[str]:
        """List the folders whose slip days depend on this one."""
        stems = {stem for week in self._others for stem in week.deadlines}
        later = {stem for stem in stems if set(self.week.lessons).intersection(self._before(stem))}
        return [week.name for week in self._others if later.intersection(week.deadlines)]

    def _before(self, stem: str) -> list[str]:
        """List the lessons that were due earlier for the class, so that an extension does not change the order."""
        due = {each: self._policy.local(moment) for each, moment in self._policy.due.items()}
        for week in (*self._others, self.week):
            due |= week.deadlines
        return [each for each in sorted(due) if (due[each], each) < (due[stem], stem)]

    def _days_late(self, member: Person, stem: str) -> int | str:
        """Return how late someone was with an earlier lesson, or what the instructor must settle first."""
        weeks = [week for week in self._others if stem in week.lessons]
        weeks = [self.week] if stem in self.week.lessons else list(filter(self._others.get, weeks)) or weeks
        if not weeks:
            return f"no results of {stem} were found. Grade it, or name its folder and this one to `treebook term`."
        if stale := [week.name for week in weeks if stem not in week.deadlines]:
            return f"{stale[0]} was graded before {stem} had a deadline. Run `treebook term`."
        found = {week.name: days for week in weeks if (days := week.days_late(member, stem)) is not None}
        if len(set(found.values())) > 1:
            return f"{some(found)} disagree on {stem}. Name those that count to `treebook term`."
        if not found and (hiding := [week.name for week in weeks if week.may_hide(member, stem)]):
            return f"{hiding[0]} has other ids. Grade both with a --roster that links them."
        return next(iter(found.values()), 0)

    @cached_property
    def _others(self) -> dict[Week, bool]:
        """The course's other weeks, and whether each was last named with this one to `treebook term`.

        The rest lie beside this one, or up to two levels below the settings file.
        """
        own, setup, weeks = self._class.store.folder.resolve(), self._class.record.setup, {}
        named, settings = set(filter(None, (each.find(own) for each in setup.term))), setup.own_settings(own)
        nearby = [*output_folders(own.parent, ["*"]), *output_folders(settings.parent)] if settings else []
        for folder in sorted({*named, *map(Path.resolve, nearby)} - {own}):
            # A folder that cannot be read is one that was not found, and is asked about.
            with suppress(UserError, OSError):
                record = Store(folder).load()
                theirs = record.setup.own_settings(folder)
                homes = [theirs.parent] if theirs else [folder, *folder.parents]
                if folder in named or (settings and settings.parent in homes and not record.setup.made_up):
                    weeks[Week(ClassList(Store(folder), record))] = folder in named
        return weeks
