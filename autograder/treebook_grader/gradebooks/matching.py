"""Find each student on the roster: by id, or else by a name that nobody shares, and never silently so."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from treebook_grader.gradebooks.formats import squash
from treebook_grader.gradebooks.roster import Person, Roster
from treebook_grader.results import Receipt, Student


@dataclass
class Matching:
    roster: Roster
    # By student id. Only a group has several.
    people: dict[str, tuple[Person, ...]] = field(default_factory=dict)
    # On the roster, and handed in nothing.
    missing: list[Student] = field(default_factory=list)
    unmatched: list[tuple[Student, str]] = field(default_factory=list)
    # The matches that rest on a name alone, for the instructor to confirm.
    notes: list[str] = field(default_factory=list)

    def complete(self, receipt: Receipt) -> Receipt:
        """The receipt with what only the roster knows: the full name, and Moodle's time and lateness."""
        people, format = self.people.get(receipt.student.id, ()), self.roster.format
        if len(people) != 1 or people[0].group:
            return receipt
        row = self.roster.table.rows[people[0].rows[0]]
        if format.submitted_at is not None and not receipt.submitted_at:
            receipt = replace(receipt, submitted_at=row[format.submitted_at].strip("- "))
        if format.status is not None and row[format.status].lower().startswith("submitted"):
            receipt = replace(receipt, late=bool(re.search(r"\blate\b", row[format.status].lower())))
        return replace(receipt, student=replace(receipt.student, name=people[0].name or receipt.student.name))


@dataclass(frozen=True)
class Claim:
    people: Sequence[Person]
    by_name: bool = False
    is_group: bool = False
    why_nobody: str = "Nobody on the roster has this id or name."


def match(roster: Roster, students: Sequence[Student]) -> Matching:
    directory = Directory(roster)
    students = list({student.id: student for student in students}.values())
    claims = {student.id: directory.look_up(student) for student in students}
    claimants: dict[str, list[Student]] = defaultdict(list)
    for student in students:
        for person in claims[student.id].people:
            claimants[person.id].append(student)
    matching = Matching(roster)
    for student in students:
        claim = claims[student.id]
        rivals = [
            other.id
            for person in claim.people
            for other in claimants[person.id]
            if other is not student and (claim.by_name or not claims[other.id].by_name)
        ]
        if why := _obstacle(student, claim, rivals):
            matching.unmatched.append((student, why))
            continue
        matching.people[student.id] = tuple(claim.people)
        if claim.by_name:
            matching.notes.append(f"Matched {student.id} to {claim.people[0]} by name alone.")
    # Someone whom an unmatched submission may belong to is not reported as having handed in nothing.
    matching.missing = [_absentee(each, roster, claims) for each in roster.people if each.id not in claimants]
    return matching


def _obstacle(student: Student, claim: Claim, rivals: Sequence[str]) -> str:
    if not claim.people:
        if student.lms == "canvas" and student.id.startswith("anon_"):
            return "The download is anonymous, and the gradebook does not say who this is."
        return claim.why_nobody
    if len(claim.people) > 1 and not claim.is_group:
        return f"This could be {' or '.join(map(str, claim.people[:5]))}."
    return f"Both this and {rivals[0]} could be {claim.people[0]}." if rivals else ""


def _absentee(person: Person, roster: Roster, taken: Iterable[str]) -> Student:
    student_id = f"{person.id} (roster)" if person.id in taken else person.id
    return Student(student_id, person.name, roster.lms, person.other_ids)


class Directory:
    """The roster, indexed in each way that a student may be known."""

    def __init__(self, roster: Roster) -> None:
        def index(keys: Callable[[Person], Iterable[str]]) -> dict[str, list[Person]]:
            people = defaultdict(list)
            for person in roster.people:
                for key in set(keys(person)) - {""}:
                    people[key].append(person)
            return dict(people)

        self.lms = roster.lms
        # Moodle's word for "Participant", which is everyone's name in an anonymous download.
        first_row = roster.table.rows[roster.people[0].rows[0]]
        self.anonymous = (
            squash(first_row[roster.format.ids[0]]).rstrip("0123456789") if self.lms == "moodle" else ""
        )
        self.by_own_id = index(lambda person: [person.id.casefold()])
        self.by_id = index(lambda person: [each.casefold() for each in (person.id, *person.other_ids)])
        self.by_loose_id = index(lambda person: map(_loose, (person.id, *person.other_ids)))
        self.by_name = index(lambda person: _spellings(person.name))
        self.by_group = index(lambda person: [squash(person.group)])

    def look_up(self, student: Student) -> Claim:
        ids = [each.casefold() for each in (student.id, *student.aliases)]
        if student.lms == self.lms and self.lms in ("canvas", "moodle", "blackboard"):
            return self._by_own_id(student, ids)
        if student.lms == "brightspace":
            # Its number is internal, but some sites put the username before the name.
            words = student.name.casefold().split()
            ids = words[:1] if len(words) > 2 else []
        for found in (*map(self.by_id.get, ids), *(self.by_loose_id.get(_loose(each)) for each in ids)):
            if people := [each for each in found or [] if _may_be(student, each)]:
                return Claim(people)
        name = student.name or (student.aliases[0] if student.aliases and not student.lms else student.id)
        return Claim(self.by_name.get(squash(name), []), by_name=True)

    def _by_own_id(self, student: Student, ids: Sequence[str]) -> Claim:
        """The download and the gradebook use one id, so a namesake is somebody else."""
        people: list[Person] = next(filter(None, map(self.by_own_id.get, ids)), [])
        if self.lms == "moodle":  # A group's number may also be some participant's.
            if members := self.by_group.get(squash(student.name)):
                return Claim(members, is_group=True)
            if people and squash(student.name) != self.anonymous and not _may_be(student, people[0]):
                return Claim(
                    [], why_nobody=f"The worksheet has this number as {people[0]}, not {student.name}."
                )
        return Claim(people, why_nobody="The gradebook does not have this id.")


def _loose(identifier: str) -> str:
    """A spreadsheet drops leading zeros, and a folder is often named for the start of an email address."""
    return identifier.lstrip("0") if identifier.isdigit() else identifier.casefold().partition("@")[0]


def _spellings(name: str) -> list[str]:
    """The name starting at each of its words, so that "Quill, Ada" is also "Ada Quill"."""
    words = re.split(r"[\s,]+", name)[:8]
    return [squash("".join(words[at:] + words[:at])) for at in range(len(words))]


def _may_be(student: Student, person: Person) -> bool:
    """Numbers from different systems coincide by chance. Then the names have no word in common."""
    words = [word for word in map(squash, re.split(r"[\s,-]+", person.name)) if word]
    return not student.name or not words or any(word in squash(student.name) for word in words)
