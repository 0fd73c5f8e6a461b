"""What late work costs. Slip days depend on the earlier weeks, whose folders are read if they are needed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from treebook_grader.errors import UserError
from treebook_grader.people.index import Person
from treebook_grader.policy.classlist import ClassList, Row
from treebook_grader.policy.timing import Week, shown
from treebook_grader.results import Grade, Lateness
from treebook_grader.store.folder import INDEX, Store
from treebook_grader.wording import counted, some


def slip_days_spent(days: int, allowance: int, earlier: Sequence[int | str]) -> int | str:
    """Count the slip days that a lesson takes. They go to the lessons that were due first.

    An earlier lesson's days may be a text, which says why they are not known. If that matters, it is returned.
    """
    spent = min(days, max(0, allowance - sum(each for each in earlier if isinstance(each, int))))
    return spent and next((each for each in earlier if isinstance(each, str)), spent)


def share_lost(days: int, slip_days: int, per_day: float) -> float:
    return min(1.0, round((days - slip_days) * per_day, 9))


class LatePenalties:
    """Works out the lateness `of` each row of a class list."""

    def __init__(self, class_list: ClassList) -> None:
        self._class, self._policy, self.week = class_list, class_list.policy, Week(class_list)

    def of(self, row: Row) -> Lateness | None:
        """Return what the row's lateness costs. None for work that was on time, or has no deadline."""
        rule, timing = self._policy.late, self.week.timing(row)
        due, days = timing.due, timing.days_late
        if due is None or days == 0 or (days is None and not rule.per_day):
            return None
        if days is None or timing.handed_in is None:
            explanation = f"This was due by {shown(due)}. When it came in has yet to be confirmed."
            return Lateness(explanation=explanation, question=timing.question)
        facts = f"This was due by {shown(due)} and came in at {shown(timing.handed_in)}: {counted(days, 'day')} late."
        if not rule.per_day:
            return Lateness(days, explanation=facts)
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
        own = set(self.week.lessons)
        return [
            week.name for week in self._others if any(own & {*self._before(stem)} for stem in week.deadlines)
        ]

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
        places = [(own.parent, "*"), (settings.parent, "*"), (settings.parent, "*/*")] if settings else []
        nearby = {path.parents[1].resolve() for top, depth in places for path in top.glob(f"{depth}/{INDEX}")}
        for folder in sorted((named | nearby) - {own}):
            # A folder that cannot be read is one that was not found, and is asked about.
            with suppress(UserError, OSError):
                record = Store(folder).load()
                theirs = record.setup.own_settings(folder)
                homes = [theirs.parent] if theirs else [folder, *folder.parents]
                if folder in named or (settings and settings.parent in homes and not record.setup.made_up):
                    weeks[Week(ClassList(Store(folder), record))] = folder in named
        return weeks
