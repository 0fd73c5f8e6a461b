"""Who has a row in an assignment, and with whose work: the roster, partners, the excused and the dropped."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from treebook_grader.batch.assignment import main_lessons
from treebook_grader.batch.store import Entry, Index, Store
from treebook_grader.gradebooks.matching import Matching, match
from treebook_grader.gradebooks.roster import read_roster
from treebook_grader.policy.penalty import days_begun
from treebook_grader.policy.people import People
from treebook_grader.policy.rules import Policy
from treebook_grader.policy.times import read_time
from treebook_grader.results import LessonResult, Receipt, Status, Student
from treebook_grader.settings import Settings
from treebook_grader.wording import some


@dataclass(frozen=True)
class Row:
    entry: Entry
    partners: tuple[Student, ...] = ()
    handed_in_by: str = ""
    # With any extension.
    due: datetime | None = None
    handed_in: datetime | None = None
    # None for work that is late, or may be, by nobody knows how much.
    days_late: int | None = 0

    @property
    def student(self) -> Student:
        return self.entry.receipt.student

    @property
    def has_work(self) -> bool:
        return self.entry.result is None or self.entry.result.status not in ("missing", "excused")


class ClassList:
    """`rows` are sorted by student and lesson. `notes` say what in the policy could not be followed."""

    def __init__(self, store: Store, index: Index, policy: Policy | None = None) -> None:
        """Without a `policy`, the one that the folder keeps."""
        policy = policy or Settings.model_validate(index.settings)
        self.index, self.policy = index, policy
        self.notes: list[str] = []
        self.matching: Matching | None = None
        entries = index.entries
        if index.roster:
            students = {entry.receipt.student.id: entry.receipt.student for entry in entries}
            self.matching = match(read_roster(store.roster(index)), list(students.values()))
            entries = [self._completed(entry, self.matching) for entry in entries]
        # Without a roster a folder is graded as it comes, and may hold a stray notebook of another week.
        is_decided = index.roster or index.named_lessons or index.course
        main = index.lessons if is_decided else main_lessons(entries)
        self.lessons = [stem for stem in index.lessons if stem in main]
        self.people = People((entry.receipt.student for entry in entries), self.matching)
        self._rows = {(entry.receipt.student.id, entry.lesson): Row(entry) for entry in entries}
        for stem in index.lessons:
            self._share(stem)
            self._add_missing(stem)
            for student in self._named(policy.excused.get(stem, ()), f"[excused] {stem}"):
                # The rest of a group keep their one row. The term knows its members apart.
                if len(self.people.members[student.id]) == 1:
                    self._rows[student.id, stem] = self._without_work(student, stem, "excused")
        self._drop()
        for stem in index.lessons:
            self._time(stem)
        self.rows = [row for _, row in sorted(self._rows.items())]

    def _completed(self, entry: Entry, matching: Matching) -> Entry:
        entry = replace(entry, receipt=matching.complete(entry.receipt))
        held = entry.lesson and matching.held(entry.receipt.student.id)
        return self._for_review(entry, entry.lesson, held) if held else entry

    def _named(self, names: Iterable[str], where: str) -> list[Student]:
        """Without a roster, an id that is not known is someone who handed in nothing."""
        students = {}
        for name in names:
            if found := self.people.find(name):
                students[found] = self.people.students[found]
            elif self.matching:
                self.notes.append(f"{where} names {name}, who is not on the roster.")
            else:
                students[name] = Student(name)
                self.people = People([*self.people.students.values(), Student(name)], None)
        return list(students.values())

    def _without_work(self, student: Student, stem: str, status: Status) -> Row:
        result = LessonResult(stem, status, self.index.sheets[stem].max_score)
        return Row(Entry(Receipt(student), stem, result=result))

    def _add_missing(self, stem: str) -> None:
        if self.matching is None:
            return
        strangers = {student.id for student, _ in self.matching.unmatched}
        for id, student in self.people.students.items():
            # A file that could not be recognised may well be the lesson in question.
            if id not in strangers and (id, "") not in self._rows:
                self._rows.setdefault((id, stem), self._without_work(student, stem, "missing"))

    def _share(self, stem: str) -> None:
        teams = self.policy.partners.get(stem, ())
        assert not isinstance(teams, str)
        named = [self._named(team, f"[partners] {stem}") for team in teams]
        places = Counter(one.id for team in named for one in team)
        groups, idle = defaultdict(list), []
        for (id, lesson), row in self._rows.items():
            if lesson == stem and row.entry.receipt.group and id not in places:
                groups[row.entry.receipt.group, row.entry.work_digest].append(row.student)
        for team in [*named, *groups.values()]:
            handed_in = [self._rows[one.id, stem].entry for one in team if (one.id, stem) in self._rows]
            unread = [self._rows[one.id, ""].entry for one in team if (one.id, "") in self._rows]
            if not (handed_in or unread or self.matching):
                idle += [one.id for one in team]
            if len(team) < 2 or not (handed_in or unread):
                continue
            shared = self._teams_work(handed_in or unread, stem)
            if doubled := [one.id for one in team if places[one.id] > 1]:
                shared = self._for_review(shared, stem, f"[partners] has {some(doubled)} in several teams.")
            for student in team:
                self._credit(student, team, shared, stem)
        if idle:
            self.notes.append(
                f"[partners] {stem}: no work was found for {some(idle)}. A --roster checks ids."
            )

    def _teams_work(self, entries: Sequence[Entry], stem: str) -> Entry:
        """Of different notebooks, the one that came last. Of copies of that, the one that came first."""
        readable = [entry for entry in entries if not entry.problem] or entries

        def order(entry: Entry) -> tuple[int, float]:
            times = [read_time(each.receipt.submitted_at, self.policy) for each in readable]
            time = times[readable.index(entry)]
            return entry.arrival, time.timestamp() if time and all(times) else 0

        last = max(readable, key=order)
        if any(order(each) == order(last) and each.work_digest != last.work_digest for each in readable):
            files = some([each.receipt.file for each in readable])
            reason = f"Partners handed in different work: {files}. Grade the file that counts by itself."
            return self._for_review(last, stem, reason)
        copies = [each for each in readable if each.work_digest == last.work_digest]
        return min(copies, key=lambda each: (bool(each.receipt.late), order(each), each.receipt.student.id))

    def _for_review(self, entry: Entry, stem: str, reason: str) -> Entry:
        result = LessonResult(stem, "needs_review", self.index.sheets[stem].max_score, reason)
        return replace(entry, lesson=stem, result=result)

    def _credit(self, student: Student, team: Sequence[Student], shared: Entry, stem: str) -> None:
        theirs = [self._rows.pop((student.id, lesson), None) for lesson in (stem, "")]
        own = next((row.entry for row in theirs if row), None)
        receipt, owner = shared.receipt, shared.receipt.student.id
        if student.id != owner:
            notes = [f"Handed in by their partner {owner}."]
            if own and own.work_digest != shared.work_digest and shared.result is None:
                notes.append(f"Passed over {own.receipt.file}.")
            return_name = own.receipt.return_name if own else ""
            # Moodle takes feedback for someone who uploaded nothing, unless its numbers are those of groups.
            if not own and student.lms == receipt.student.lms == "moodle" and not receipt.group:
                return_name = f"{student.name.replace('_', ' ') or 'Participant'}_{student.id}"
            receipt = replace(receipt, student=student, notes=tuple(notes), return_name=return_name)
        partners = tuple(one for one in team if one.id != student.id)
        row = Row(replace(shared, receipt=receipt), partners, "" if student.id == owner else owner)
        self._rows[student.id, shared.lesson] = row
        if self.matching and student in self.matching.missing:
            self.matching.credit(student)

    def _drop(self) -> None:
        found = filter(None, map(self.people.find, self.policy.dropped))
        dropped = {id for id in found if len(self.people.members[id]) == 1}
        self._rows = {key: row for key, row in self._rows.items() if key[0] not in dropped}
        if matching := self.matching:
            matching.people = {id: people for id, people in matching.people.items() if id not in dropped}
            matching.unmatched = [each for each in matching.unmatched if each[0].id not in dropped]
            absent = {id for (id, _), row in self._rows.items() if _is_missing(row)}
            matching.missing = [student for student in matching.missing if student.id in absent]

    def _time(self, stem: str) -> None:
        policy = self.policy
        if stem not in policy.due:
            if policy.late.per_day and stem in self.lessons:
                self.notes.append(f"{stem} has no deadline under [due], so it has no late penalty.")
            return
        assert not isinstance(policy.late.times, str)
        extensions = dict(self._moments(policy.extensions, stem, "[extensions]"))
        times = dict(self._moments(policy.late.times, stem, "The file of times"))
        grace, untimed = timedelta(minutes=policy.late.grace_minutes), 0
        for key, row in self._rows.items():
            if key[1] != stem or not row.has_work:
                continue
            receipt = row.entry.receipt
            team = [row.handed_in_by or row.student.id, row.student.id, *(one.id for one in row.partners)]
            due = max([policy.local(policy.due[stem]), *filter(None, map(extensions.get, team))])
            listed = next(filter(None, map(times.get, team)), None)
            if handed_in := listed or read_time(receipt.submitted_at, policy):
                days: int | None = days_begun(due, handed_in, grace)
                submitted_at = listed.isoformat() if listed else receipt.submitted_at
                receipt = replace(receipt, late=bool(days), submitted_at=submitted_at)
            else:
                days = None if receipt.late or (receipt.late is None and receipt.submitted_at) else 0
                untimed += days == 0 and receipt.late is None
            entry = replace(row.entry, receipt=receipt)
            self._rows[key] = replace(row, entry=entry, due=due, handed_in=handed_in, days_late=days)
        if untimed and policy.late.per_day:
            self.notes.append(
                f"{stem}: {untimed} came with no time and no sign of being late, and count as on time."
            )

    def _moments(
        self, table: dict[str, dict[str, datetime]], stem: str, where: str
    ) -> Iterator[tuple[str, datetime]]:
        named = {name: self.policy.local(lessons[stem]) for name, lessons in table.items() if stem in lessons}
        if unknown := [name for name in named if not self.people.find(name)]:
            advice = "Mend the id." if self.matching else "Mend the id, or give a --roster that has it."
            self.notes.append(f"{where} names {some(unknown)} for {stem}, who is nobody here. {advice}")
        for name, moment in sorted(named.items(), key=lambda each: each[1]):
            if found := self.people.find(name):
                yield found, moment


def _is_missing(row: Row) -> bool:
    return row.entry.result is not None and row.entry.result.status == "missing"
