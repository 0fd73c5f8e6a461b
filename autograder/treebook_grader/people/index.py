"""The one index of who is who in an assignment."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from treebook_grader.people.enrolment import Claim, Enrolled, Enrolment, label_of
from treebook_grader.people.ids import id_forms, name_forms, name_spellings, normal_id, spans, squash
from treebook_grader.results import Student
from treebook_grader.wording import called

DRAFT = (
    "Moodle has this as a draft, which was not submitted. To count it, submit it for the student "
    "in Moodle, and grade again with a new worksheet."
)


@dataclass(eq=False)
class Person:
    """One student or one team. `student` is how grades.csv shows them. In one `People`, each is one object."""

    student: Student
    # Their place on the roster, or each member's, and whether that match rests on a name alone.
    enrolments: tuple[Enrolment, ...] = ()
    is_by_name: bool = False
    # Why they are not on the roster, if there is one.
    problem: str = ""
    # Only a name matches the roster, though the download could have given an id. They are not uploaded.
    is_unconfirmed: bool = False
    # On the roster, and nothing that was handed in is or may be theirs.
    is_absent: bool = False
    teammates: tuple["Person", ...] = ()
    # The names of plain files that were taken to be theirs.
    file_ids: tuple[str, ...] = ()
    # What nobody else here is known by, most certain first. It links them to another assignment's people.
    keys: tuple[str, ...] = ()

    def __str__(self) -> str:
        return called(self.student.name, self.id)

    @property
    def id(self) -> str:
        return self.student.id

    @property
    def ids(self) -> tuple[str, ...]:
        """Every id of theirs, as its source spelt it."""
        return self.id, *self.student.aliases, *self.file_ids

    @property
    def members(self) -> tuple["Person", ...]:
        """A team's members. Anyone else is their own only member."""
        return self.teammates or (self,)

    @property
    def is_listed(self) -> bool:
        return bool(self.enrolments)

    @property
    def is_traceable(self) -> bool:
        """Whether another assignment can know them. Moodle's numbers and anonymous ids are new for each."""
        is_passing = self.student.lms == "moodle" or self.id.startswith("anon_")
        return not is_passing or bool(set(self.keys) - {f"={self.id}", normal_id(self.id)})

    @property
    def draft(self) -> str:
        """Why what is in the download does not count as handed in, or else nothing."""
        return DRAFT if self.enrolments and self.enrolments[0].is_draft else ""

    @property
    def forms(self) -> list[str]:
        """Their normal ids. Moodle has none that lasts, so there the name serves as one."""
        forms = [form for id in self.ids for form in id_forms(id)]
        if self.student.lms == "moodle" and self.student.name:
            forms.append(f"name:{name_forms(self.student.name)[1]}")
        return list(dict.fromkeys(forms))

    @property
    def spellings(self) -> set[str]:
        """Their name in any order, and their ids without dots and dashes."""
        ids = {squash(form) for id in self.ids for form in id_forms(id)}
        return name_spellings(self.student.name) | (ids - {""})

    def is_called(self, text: str) -> bool:
        """Whether this is an id or the name of theirs, even one that others share."""
        return not self.spellings.isdisjoint(name_forms(normal_id(text)))


class People:
    """Everyone who handed in work or is on the roster. The order of the arguments never matters.

    `sources` holds, for each download or folder, the students as it names them. Students are one person
    if they have the same id, or the roster has them in one row. A plainly named file also joins whoever
    goes by that name in another source. So `Ann` resubmits for `ann`, but is somebody else beside her.

        people = People([[Student("ann"), Student("bo")], [Student("ann_v2")]])
        people.of(Student("ann_v2")).id == "ann"
    """

    def __init__(self, sources: Iterable[Iterable[Student]] = (), roster: Enrolled | None = None) -> None:
        self.roster = roster
        given = [set(source) for source in sources]
        ranked = sorted(set().union(*given), key=lambda s: (s.id, s.lms, len(s.aliases), s.name, s.aliases))
        fullest = {student.id: student for student in ranked}
        given = [{fullest[each.id] for each in source} for source in given]
        # Each student's best claim on the roster, from any source that they are in.
        claims = dict.fromkeys(fullest.values(), Claim(why_nobody=""))
        found = [each for source in given for each in roster.claims(source).items()] if roster else []
        claims.update(sorted(found, key=lambda each: not each[1].is_by_name))
        self._by_exact_id: dict[str, Person] = {}
        self._by_key: dict[str, Person] = {}
        self._by_name: dict[str, set[Person]] = defaultdict(set)
        self._join_unlisted(self._enrol(claims), given)
        if roster:
            self._add_absent(roster, {listed for claim in claims.values() for listed in claim.people})
        self._people = sorted(set(self._by_exact_id.values()), key=lambda person: person.id)
        self._index()

    def __iter__(self) -> Iterator[Person]:
        return iter(self._people)

    def of(self, student: Student) -> Person:
        """Return whose a hand-in is. A student of none of the sources is a stranger."""
        return self._by_exact_id.get(student.id) or Person(student)

    def find(self, text: str, by_name: bool = True) -> Person | None:
        """Return the one person whose id or name this is. A group's member stands for the group."""
        person = self._by_exact_id.get(text) or self._by_key.get(normal_id(text))
        if person or not by_name:
            return person
        named = next(filter(None, map(self._by_name.get, name_forms(text))), set[Person]())
        return next(iter(named)) if len(named) == 1 else None

    def _enrol(self, claims: dict[Student, Claim]) -> dict[Student, str]:
        """Make a person of those who share a place on the roster. Return why each of the rest has none."""
        claimants = defaultdict(list)
        for student, claim in claims.items():
            for listed in claim.people if len(claim.people) == 1 or claim.is_group else ():
                claimants[listed].append(student)
        problems, places = {}, defaultdict(list)
        for student, claim in claims.items():
            others = (other for listed in claim.people for other in claimants[listed] if other != student)
            if not claim.people:
                problems[student] = claim.why_nobody
            elif len(claim.people) > 1 and not claim.is_group:
                problems[student] = f"This could be {' or '.join(map(str, claim.people[:5]))}."
            elif rival := next((each for each in others if _stands_in_the_way(each, student, claims)), None):
                problems[student] = f"Both this and {rival.id} could be {claim.people[0]}."
            else:
                places[claim.people].append(student)
        taken = {student.id for student in claims}
        for students in places.values():
            person = _listed(students, claims, taken)
            self._by_exact_id |= dict.fromkeys([person.id, *(each.id for each in students)], person)
        return problems

    def _join_unlisted(self, problems: dict[Student, str], sources: Sequence[set[Student]]) -> None:
        """Give each student who is not on the roster to the person they plainly are, or to a new one."""
        # By id, the numbers of the sources that have it, and by normal id, who goes by it.
        seen_in, by_form, twins = defaultdict(set), defaultdict(set), set()
        for number, source in enumerate(sources):
            uses = Counter(normal_id(each.id) for each in source)
            twins |= {form for form, count in uses.items() if count > 1}
            for student in source:
                seen_in[student.id].add(number)
        for id, person in self._by_exact_id.items():
            seen_in[person.id] |= seen_in[id]
            for form in person.forms:
                by_form[form].add(person)
        for student in sorted(problems, key=lambda each: (not each.lms, len(each.id), each.id)):
            names = [] if student.lms else [student.id]
            # An id such as `lee (a)` was lengthened to keep it apart from its namesakes.
            is_namesake = any(student.id.startswith(f"{alias} (") for alias in student.aliases)
            if names and not is_namesake and all(len(sources[number]) == 1 for number in seen_in[student.id]):
                names += [span.text for span in spans(label_of(student)) if not span.rest]
            found = list({each for form in set(map(normal_id, names)) - twins for each in by_form[form]})
            if len(found) == 1 and seen_in[found[0].id].isdisjoint(seen_in[student.id]):
                person = found[0]
                person.file_ids += (student.id,)
                seen_in[person.id] |= seen_in[student.id]
            else:
                person = Person(student, problem=problems[student])
                for form in person.forms:
                    by_form[form].add(person)
            self._by_exact_id[student.id] = person

    def _add_absent(self, roster: Enrolled, claimed: set[Enrolment]) -> None:
        """Add the rest of the roster, by the kind of id that the hand-ins go by."""
        present = {(one.id, each.ids) for one in self._by_exact_id.values() for each in one.enrolments}
        uses = Counter(ids.index(id) for id, ids in present if id in ids and not roster.lms)
        column = max(sorted(uses), key=uses.__getitem__, default=0)
        for listed in (each for each in roster.people if each not in claimed):
            id = (listed.ids[column] if listed.ids else "") or listed.id
            id = f"{id} (roster)" if id in self._by_exact_id else id
            self._by_exact_id[id] = replace(_from_roster(listed, id, roster.lms), is_absent=True)

    def _index(self) -> None:
        members = [(person, member, member.forms) for person in self._people for member in person.members]
        own = Counter(normal_id(member.id) for _, member, _ in members)
        uses = Counter(form for _, _, forms in members for form in forms)
        for person, member, forms in members:
            first = normal_id(member.id)
            keys = [form for form in forms if (own if form == first else uses)[form] == 1]
            # The exact id comes first, since only that tells Ann from ann.
            member.keys = (f"={member.id}", *keys)
            self._by_key |= dict.fromkeys(keys, person)
            for spelling in member.spellings | person.spellings:
                self._by_name[spelling].add(person)


def _listed(students: list[Student], claims: dict[Student, Claim], taken: set[str]) -> Person:
    """Return the person whom these students are, as an LMS names them or else as the roster most nearly does."""
    listed = claims[students[0]].people[0]
    students.sort(key=lambda s: (not s.lms, bool(claims[s].held_id), claims[s].is_by_name, s.id != listed.id))
    first, claim = students[0], claims[students[0]]
    person = Person(first, claim.people, claim.is_by_name, is_unconfirmed=_is_unconfirmed(first, claim))
    if claim.is_group:
        members = tuple(_from_roster(each, each.id, first.lms) for each in claim.people)
        return replace(person, teammates=members)
    # A file's long name gives way to the id that stands in it.
    id = claim.held_id if claim.held_id and not first.lms and claim.held_id not in taken else first.id
    ids = [one for each in students for one in (each.id, *each.aliases)]
    ids += () if person.is_unconfirmed else (listed.id, *listed.ids)
    aliases = tuple(each for each in dict.fromkeys(ids) if each not in ("", id))
    return replace(person, student=Student(id, listed.name or first.name, first.lms, aliases))


def _from_roster(listed: Enrolment, id: str, lms: str) -> Person:
    aliases = tuple(each for each in listed.ids if each not in ("", id))
    return Person(Student(id, listed.name, lms, aliases), (listed,))


def _is_unconfirmed(student: Student, claim: Claim) -> bool:
    has_no_id = student.lms in ("brightspace", "moodle") and not student.aliases
    return claim.is_by_name and not has_no_id


def _stands_in_the_way(other: Student, student: Student, claims: dict[Student, Claim]) -> bool:
    """Whether another's claim to the same place on the roster puts this student's in doubt."""
    ours, theirs = claims[student], claims[other]
    # One system never has two ids for one student.
    are_two = (bool(student.lms) and student.lms == other.lms) or ours.people != theirs.people
    is_as_strong = ours.is_by_name or not theirs.is_by_name
    return _is_unconfirmed(student, ours) or (are_two and is_as_strong)
