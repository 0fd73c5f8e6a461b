"""Who has a row in an assignment, and with whose work: the roster, partners, the excused and the dropped."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from treebook_grader.digests import file_digest
from treebook_grader.gradebooks.roster import Roster, read_roster
from treebook_grader.intake.times import iso_time
from treebook_grader.people.index import People, Person
from treebook_grader.policy.counting import CountedHandIn, choose
from treebook_grader.results import LessonResult, Receipt, Status, Student
from treebook_grader.store.folder import Store
from treebook_grader.store.record import Decision, HandIn, Record, withdrawn
from treebook_grader.wording import some

# The students as each download or folder names them.
Downloads = frozenset[frozenset[Student]]


@dataclass(frozen=True)
class Row:
    """One student's lesson. Without a `choice` they are missing or excused."""

    person: Person
    lesson: str
    receipt: Receipt
    choice: CountedHandIn | None = None
    # Set when the row needs no stored result.
    status: Status | None = None
    reason: str = ""
    # The commands that would end its review.
    advice: str = ""
    partners: tuple[Student, ...] = ()
    handed_in_by: str = ""

    @property
    def key(self) -> tuple[str, str]:
        return self.person.id, self.lesson

    @property
    def work(self) -> HandIn | None:
        return self.choice.hand_in if self.choice else None


def main_lessons(handed_in: Iterable[tuple[str, str]], preferred: Iterable[str] = ()) -> set[str]:
    """Return the commonest lesson of (student, lesson) pairs, and any that half its students also handed in."""
    students = defaultdict(set)
    for student, lesson in handed_in:
        if lesson:
            students[lesson].add(student)
    most = max(map(len, students.values()), default=0)
    tied = {stem for stem, own in students.items() if len(own) == most}
    top = tied.intersection(preferred) or tied
    theirs = set().union(*(students[stem] for stem in top))
    return top | {stem for stem, own in students.items() if 2 * len(own & theirs) >= most}


@lru_cache(1)
def _people(sources: Downloads, path: Path | None, _digest: object) -> tuple[Roster | None, People]:
    """Read the roster, and index everyone. A command makes several class lists of the same people."""
    roster = read_roster(path) if path else None
    return roster, People(sources, roster)


class Ownership:
    """The people of a record, and whose each of its hand-ins is."""

    def __init__(self, store: Store, record: Record, roster: Path | None = None) -> None:
        """A `roster` takes the place of the record's."""
        setup, policy = record.setup, record.setup.policy
        self.store, self.record, self.policy = store, record, policy
        if setup.roster and not roster:
            roster = store.results / "roster" / setup.roster
        # Someone whose work is all withdrawn has handed in nothing.
        self.withdrawn = withdrawn(record.decisions.values())
        owners = {id: record.owner_of(each) for id, each in record.hand_ins.items()}
        live = (set(ids) - self.withdrawn for ids in record.readings.values())
        sources = frozenset(frozenset(owners[id] for id in ids) for ids in live)
        self.roster, self.people = _people(sources, roster, roster and file_digest(roster))
        # Without a roster, a partner or an excused student who is not known handed in nothing.
        named = {name for stem in setup.lessons for team in policy.partners.get(stem, ()) for name in team}
        named |= {name for stem in setup.lessons for name in policy.excused.get(stem, ())}
        if unknown := [Student(name) for name in named if not (self.roster or self.people.find(name))]:
            self.people = People([*sources, unknown])
        # By person, with the withdrawn ones.
        self.hand_ins: dict[str, list[HandIn]] = defaultdict(list)
        for hand_in in record.hand_ins.values():
            self.hand_ins[self.owner(hand_in)].append(hand_in)
        for person in self.people:
            self._apply_worksheet(person)

    def owner(self, hand_in: HandIn) -> str:
        """Return the id of the person whose it is."""
        student = self.record.owner_of(hand_in)
        if hand_in.id not in self.withdrawn:
            return self.people.of(student).id
        return (self.people.find(student.id) or student).id

    def handed_in(self, among: Iterable[HandIn] | None = None) -> set[tuple[str, str]]:
        """Return who handed in which lesson, with "" for a file of none."""
        hand_ins = self.record.hand_ins.values() if among is None else among
        return {(self.owner(each), each.lesson) for each in hand_ins if each.id not in self.withdrawn}

    def _apply_worksheet(self, person: Person) -> None:
        """Apply what Moodle's worksheet says of one upload: the one that has its time, or else the last to arrive."""
        own = self.hand_ins[person.id]
        uploads = [each for each in own if each.receipt.student.lms == "moodle" and each.receipt.return_name]
        if not uploads:
            return
        said = person.enrolments[0] if person.is_listed else Receipt(person.student)
        last = max(each.arrival for each in uploads)
        timed = [each for each in uploads if "" != each.receipt.submitted_at == said.submitted_at]
        untimed = [each for each in uploads if each.draft or not iso_time(each.receipt.submitted_at)]
        for each in timed or [each for each in untimed if each.arrival == last]:
            receipt = replace(each.receipt, submitted_at=said.submitted_at, late=said.late)
            own[own.index(each)] = replace(each, receipt=receipt, draft=person.draft)


class ClassList(Ownership):
    """The rows that a record comes to, by student and lesson. `notes` say what of the policy could not be followed."""

    def __init__(self, store: Store, record: Record, roster: Path | None = None) -> None:
        super().__init__(store, record, roster)
        setup, policy, self.notes = record.setup, self.policy, list[str]()
        self._decisions: dict[str, list[Decision]] = defaultdict(list)
        for decision in record.decisions.values():
            self._decisions[decision.hand_in].append(decision)
        self._own = [row for person in self.people for row in self._own_rows(person)]
        self._rows = {row.key: row for row in self._own}
        # Without a roster a folder is graded as it comes, and may hold a stray notebook of another week.
        main = setup.lessons if setup.is_strict or setup.course else main_lessons(self._rows)
        self.lessons = [stem for stem in setup.lessons if stem in main]
        for stem in setup.lessons:
            self._share(stem)
            self._add_without_work(stem)
        dropped = {one.id for one in map(self.people.find, policy.dropped) if one and len(one.members) == 1}
        self.rows = [row for key, row in sorted(self._rows.items()) if key[0] not in dropped]

    def choose(self, hand_ins: list[HandIn], stem: str, before: float = math.inf) -> CountedHandIn | None:
        """Choose the hand-in that counts among these, or that counted `before` that command."""
        decisions = [one for each in hand_ins for one in self._decisions[each.id] if one.command < before]
        return choose([each for each in hand_ins if each.arrival < before], decisions, stem, self.policy)

    def stored_result(self, hand_in: HandIn, whole: bool = False) -> LessonResult | None:
        """Return a hand-in's result if it is by the lesson's present tests, so that gradings are never mixed.

        Unless it is asked for `whole`, it may be only the store's summary.
        """
        grading = self.record.gradings.get(hand_in.result_key)
        is_current = grading and grading.version == self.record.versions.get(hand_in.lesson, "")
        return self.store.result_of(grading, whole) if grading and is_current else None

    def to_grade(self) -> list[HandIn]:
        """List the hand-ins that count, and those that would if partners parted or the dropped came back."""
        rows = (*self._own, *self._rows.values())
        choices = [row.choice for row in rows if row.choice and (not row.status or row.choice.emptier)]
        wanted = (each for choice in choices for each in (choice.hand_in, choice.emptier) if each)
        return list({each.id: each for each in wanted}.values())

    def _named(self, names: Iterable[str], table: str, stem: str) -> list[Person]:
        found = {name: self.people.find(name) for name in names}
        if unknown := [name for name, person in found.items() if not person]:
            self.notes.append(f"[{table}] {stem} names {some(unknown)}, who is not on the roster.")
        return list(dict.fromkeys(filter(None, found.values())))

    def _own_rows(self, person: Person) -> list[Row]:
        setup, own = self.record.setup, self.hand_ins[person.id]
        stems = {each.lesson for each in own if each.id not in self.withdrawn}
        # A file of no lesson gets the assignment's only one, so that it can be scored by hand.
        is_astray = stems - {*setup.lessons, ""} or (stems == {""} and len(setup.lessons) == 1)
        if setup.is_strict and setup.lessons and is_astray:
            stems = set(setup.lessons)
        elif len(stems) == 2 or (len(stems) > 2 and max(own, key=lambda each: each.arrival).lesson):
            stems -= {""}
        return [row for stem in stems for row in self._team_rows([person], stem, is_only=len(stems) == 1)]

    def _team_rows(self, team: Sequence[Person], stem: str, is_only: bool) -> list[Row]:
        """Make a row for each member. A file of no lesson takes part if this is the only lesson that it can be."""
        setup = self.record.setup

        def takes_part(lesson: str) -> bool:
            if lesson == stem:
                return True
            return bool(setup.is_strict and stem and lesson not in setup.lessons) if lesson else is_only

        theirs = [each for one in team for each in self.hand_ins[one.id] if takes_part(each.lesson)]
        if (choice := self.choose(theirs, stem)) is None:
            return []
        counted, (reason, options) = choice.hand_in, self._obstacle(choice, stem)
        advice = " ".join(f"`treebook choose {each.id}` counts {each.receipt.file}." for each in options)
        if counted.problem and not (options or counted.has_evidence):
            advice = f"If it is no student's work, `treebook withdraw {counted.id}` drops it."
        return [
            Row(
                person,
                stem,
                self._receipt(person, choice),
                choice,
                "needs_review" if reason else None,
                reason,
                advice,
                tuple(one.student for one in team if one is not person),
                "" if person.id == self.owner(counted) else self.owner(counted),
            )
            for person in team
        ]

    def _obstacle(self, choice: CountedHandIn, stem: str) -> tuple[str, Sequence[HandIn]]:
        """Say why the hand-in that counts cannot simply be graded, if it cannot, and list those to choose among."""
        counted, emptier = choice.hand_in, choice.emptier
        if counted.lesson not in (stem, ""):
            return f"This is {counted.lesson}, and the assignment is {stem}.", ()
        if stem and stem not in self.record.setup.lessons:
            return f"This is {stem}, which is not among the lessons in the course's settings.", ()
        if counted.problem:
            return counted.problem, [each for each in choice.ordered if each.is_work_on(stem)][-1:]
        if choice.tied:
            tied = [counted, *choice.tied]
            return f"Nothing says which of {some(each.receipt.file for each in tied)} came last.", tied
        later = emptier and self.stored_result(emptier)
        if emptier and later and later.score > (self.stored_result(counted) or later).score:
            reason = "Later work scores more than earlier work, but answers fewer exercises."
            return reason, [counted, emptier]
        return counted.draft if choice.chosen_in is None else "", ()

    def _receipt(self, person: Person, choice: CountedHandIn) -> Receipt:
        """Return that of the work that counts, with this person's own name and way back to the LMS."""
        counted, student = choice.hand_in, person.student
        receipt, owner = counted.receipt, self.owner(counted)
        own = [each.receipt.return_name for each in choice.ordered if self.owner(each) == person.id]
        return_name = next(filter(None, reversed(own)), "")
        # Moodle takes feedback for someone who uploaded nothing, unless its numbers are those of groups.
        is_moodle = student.lms == receipt.student.lms == "moodle"
        if is_moodle and not own and not self.people.of(receipt.student).teammates:
            return_name = f"{student.name.replace('_', ' ') or 'Participant'}_{student.id}"
        others = [each for each in choice.ordered if each.work_key != counted.work_key]
        notes = receipt.notes if person.id == owner else (f"Handed in by their partner {owner}.",)
        notes += tuple(f"Passed over {each.receipt.file}. {choice.why_not[each.id]}" for each in others[-5:])
        group = student.name if person.teammates else receipt.group
        return replace(receipt, student=student, notes=notes, return_name=return_name, group=group)

    def _share(self, stem: str) -> None:
        """Replace each partner's own row with the team's."""
        named = [self._named(team, "partners", stem) for team in self.policy.partners.get(stem, ())]
        places = Counter(one.id for team in named for one in team)
        groups, idle = defaultdict(list), []
        for (id, lesson), row in self._rows.items():
            if lesson == stem and row.work and row.receipt.group and id not in places:
                groups[row.receipt.group, row.work.work_digest].append(row.person)
        others = set(self.record.setup.lessons) - {stem}
        for team in (each for each in [*named, *groups.values()] if len(each) > 1):
            is_only = not any((one.id, lesson) in self._rows for one in team for lesson in others)
            rows = self._team_rows(team, stem, is_only)
            idle += [] if rows or self.roster else [one.id for one in team]
            if doubled := some(one.id for one in team if places[one.id] > 1):
                reason = f"[partners] has {doubled} in several teams."
                rows = [replace(row, status="needs_review", reason=reason) for row in rows]
            for row in rows:
                if is_only:
                    self._rows.pop((row.person.id, ""), None)
                self._rows[row.key] = row
        if who := some(idle):
            self.notes.append(f"[partners] {stem}: no work was found for {who}. A --roster checks ids.")

    def _add_without_work(self, stem: str) -> None:
        for person in self.people:
            has_work = any((person.id, lesson) in self._rows for lesson in (stem, ""))
            # Someone whom an unmatched hand-in may belong to is not said to have handed in nothing.
            if not has_work and person.is_listed and (person.is_absent or self.hand_ins[person.id]):
                self._rows[person.id, stem] = Row(person, stem, Receipt(person.student), status="missing")
        for person in self._named(self.policy.excused.get(stem, ()), "excused", stem):
            # The rest of a group keep their one row. The term knows its members apart.
            if len(person.members) == 1:
                self._rows[person.id, stem] = Row(person, stem, Receipt(person.student), status="excused")
