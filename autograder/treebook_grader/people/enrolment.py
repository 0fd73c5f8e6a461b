"""Who is enrolled, and which of them a download's student is."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from treebook_grader.people.ids import Span, id_forms, name_forms, name_spellings, name_words, spans, squash
from treebook_grader.results import Student
from treebook_grader.wording import called

# These systems' downloads and gradebooks use one id, so a namesake there is somebody else.
SHARE_AN_ID = ("canvas", "moodle", "blackboard")


@dataclass(frozen=True)
class Enrolment:
    """One person on a roster. `id` is the one that the gradebook goes by."""

    id: str
    name: str
    # One for each of the roster's columns of ids, and empty where the cell is.
    ids: tuple[str, ...]
    # The numbers of their rows in the roster's file, nearly always one.
    rows: tuple[int, ...] = ()
    # The rest only Moodle's worksheet tells. `anonymous_name` is its word for "Participant".
    anonymous_name: str = ""
    group: str = ""
    submitted_at: str = ""
    late: bool | None = None
    is_draft: bool = False
    is_locked: bool = False

    def __str__(self) -> str:
        return called(self.name, self.id)


@dataclass(frozen=True)
class Claim:
    """Who on the roster a student may be. Only a group is rightly several."""

    people: tuple[Enrolment, ...] = ()
    is_by_name: bool = False
    is_group: bool = False
    # The id that was found inside a longer name.
    held_id: str = ""
    why_nobody: str = "Nobody on the roster has this id or name."

    @property
    def is_certain(self) -> bool:
        return len(self.people) == 1 and not self.is_by_name


@dataclass
class Enrolled:
    """Everyone on a roster, indexed in each way that a download may know them. `lms` is empty for a plain list."""

    lms: str
    people: tuple[Enrolment, ...]

    def __post_init__(self) -> None:
        self._by_own_id = self._index(lambda person: id_forms(person.id)[:1])
        self._by_exact_id = self._index(lambda person: person.ids)
        self._by_id = self._index(lambda person: (form for each in person.ids for form in id_forms(each)))
        self._by_name = self._index(lambda person: name_spellings(person.name))
        self._by_group = self._index(lambda person: [squash(person.group)])
        self._name_words = {word for person in self.people for word in name_words(person.name)}

    def claims(self, source: Collection[Student]) -> dict[Student, Claim]:
        """Look up the students of one download, whose names may show where in them the id stands."""
        found = {student: self._by_ids(student) for student in source}
        held = {student: self._ids_in(label_of(student)) for student, claim in found.items() if claim is None}
        pairs = {(place, each) for hits in held.values() for span, each in hits for place in span.places}
        places = Counter(place for place, _ in pairs)
        usual = {place for place, count in places.items() if count > max(1, len(source) / 2)}
        return {
            student: claim or self._by_label(label_of(student), held[student], usual)
            for student, claim in found.items()
        }

    def _by_ids(self, student: Student) -> Claim | None:
        ids = (student.id, *student.aliases)
        if student.lms == self.lms and student.lms in SHARE_AN_ID:
            return self._by_shared_id(student, ids)
        if student.lms == "brightspace":
            ids = ids[1:]  # Its own number is in no gradebook.
        exact = [self._by_exact_id.get(each, ()) for each in ids]
        for found in (*exact, *(self._by_id.get(form, ()) for each in ids for form in id_forms(each))):
            if people := tuple(each for each in found if _may_be(student, each)):
                return Claim(people)
        return None

    def _by_shared_id(self, student: Student, ids: Sequence[str]) -> Claim:
        people = next(filter(None, (self._by_own_id.get(form) for id in ids for form in id_forms(id))), ())
        name = squash(student.name)
        is_participant = any(name in (squash(each.name), squash(each.anonymous_name)) for each in people)
        if student.lms == "moodle" and not is_participant:
            # A group's number may also be some participant's.
            if members := self._by_group.get(name):
                return Claim(members, is_group=True)
            if self._by_group:
                return Claim(why_nobody="The worksheet has no group of this name.")
            if people and not _may_be(student, people[0]):
                return Claim(why_nobody=f"The worksheet has this number as {people[0]}.")
        if student.id.startswith("anon_"):
            return Claim(people, why_nobody="The download is anonymous, and the gradebook does not say who.")
        return Claim(people, why_nobody="The gradebook does not have this id.")

    def _ids_in(self, label: str) -> list[tuple[Span, Enrolment]]:
        """Return the ids between a name's separators. `ann` is not among those of `ann-marie`."""
        hits = [(span, each) for span in spans(label) for each in self._by_id.get(id_forms(span.text)[0], ())]
        return [hit for hit in hits if not any(hit[0].is_within(other) for other, _ in hits)]

    def _by_label(self, label: str, held: Sequence[tuple[Span, Enrolment]], usual: set[int]) -> Claim:
        """Match a name that is no id: by an id that plainly stands in it, or else as a person's name."""
        plain = {each: span for span, each in held if usual & span.places or self._is_plain(span, each)}
        if not plain:
            return Claim(next(filter(None, map(self._by_name.get, name_forms(label))), ()), is_by_name=True)
        # One student's id beside another's full name could be either's work.
        named = (self._by_name.get(squash(span.text), ()) for span in spans(label))
        others = [each for people in named if plain.keys().isdisjoint(people) for each in people]
        others = [each for each in others if len(name_words(each.name)) > 1]
        people = tuple(dict.fromkeys([*plain, *others]))
        return Claim(people, held_id=plain[people[0]].text)

    def _is_plain(self, span: Span, person: Enrolment) -> bool:
        """Whether nothing else in the name could make it another's, or the id is one that no chance spells."""
        word = squash(span.text)
        if not span.rest or squash("".join(span.rest)) in name_spellings(person.name):
            return True
        if word.isdigit():
            return len(word) > 4
        if re.search(r"[\d@]", span.text):
            return True
        if person.name:
            is_made_of_name = any(each[:3] in word for each in name_words(person.name) if len(each) > 2)
            return is_made_of_name and not set(name_words(span.text)) <= self._name_words
        return span.text.islower() and len(span.rest) > 1 and all(map(str.istitle, span.rest))

    def _index(self, keys: Callable[[Enrolment], Iterable[str]]) -> dict[str, tuple[Enrolment, ...]]:
        index = defaultdict(list)
        for person in self.people:
            for key in set(keys(person)) - {""}:
                index[key].append(person)
        return {key: tuple(people) for key, people in index.items()}


def label_of(student: Student) -> str:
    """Return what the download calls them. A plain folder's first alias is its name without a lesson or a section."""
    return student.name or (student.aliases[0] if student.aliases and not student.lms else student.id)


def _may_be(student: Student, person: Enrolment) -> bool:
    """Whether their names agree at all, since numbers from different systems coincide by chance."""
    words = name_words(person.name)
    return not student.name or not words or any(word in squash(student.name) for word in words)
