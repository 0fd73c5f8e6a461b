"""What only the whole class shows about own numbers: whose id was typed, and which notebook was handed out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice

from treebook.own_numbers import clean_id
from treebook_grader.people.ids import WORD, normal_id
from treebook_grader.results import Grade, OwnNumbersRecord, Student
from treebook_grader.wording import first_few
from treebook_grader.work import WORKED_ID

# What the course says that it handed out counts as one more notebook, and breaks a tie.
_COURSES_VOTE = 1.5
# In a class of this size, ids that mostly match nobody are of a kind that the download does not hold.
_LEAST_TO_TELL = 5
_MOST_NAMED = 3
_LONGEST_NUMBER = 10
_CANNOT_TELL = (
    "Most of the ids that students typed match nothing that is known of them, so only missing and shared "
    "ids are flagged. Give a roster that holds those ids to have the rest checked."
)


class ClassNumbers:
    """Compares own numbers across a class, and adds to each grade what the class shows. It keeps little."""

    def __init__(self, grades: Iterable[Grade], known_as: Mapping[str, Sequence[str]] | None = None) -> None:
        """`known_as` holds whatever else a roster knows each student by."""
        self._known_as, self._names_of = known_as or {}, cache(self._spellings)
        self._batches: dict[str, Counter[str]] = defaultdict(Counter)
        self._typists: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        self._owners: dict[str, set[str]] = defaultdict(set)
        is_own = []
        for grade in grades:
            for name in self._names_of(grade.student):
                self._owners[name].add(grade.student.id)
            if (numbers := grade.result.own_numbers) and not grade.handed_in_by:
                self._batches[grade.result.lesson][numbers.batch] += 1
                if numbers.typed_id:
                    self._typists[grade.result.lesson, numbers.typed_id][grade.student.id] = None
                    is_own.append(self._is_own(numbers.typed_id, grade))
        self._can_tell = len(is_own) < _LEAST_TO_TELL or 2 * sum(is_own) >= len(is_own)
        self.notes = [] if self._can_tell else [_CANNOT_TELL]

    def checked(self, grade: Grade) -> Grade:
        result = grade.result
        if not (numbers := result.own_numbers):
            return grade
        flags, doubt = tuple(self._flags(grade, numbers)), self._doubt(result.lesson, numbers)
        if not (flags or doubt):
            return grade
        exercises = tuple(
            replace(each, flags=(*each.flags, *flags), doubt=each.doubt or (doubt if each.score else ""))
            if each.name in numbers.exercises
            else each
            for each in result.exercises
        )
        result = replace(result, exercises=exercises)
        if doubt and result.status == "graded" and any(each.doubt for each in exercises):
            result = replace(result, status="needs_review", reason=doubt)
        return replace(grade, result=result)

    def _flags(self, grade: Grade, numbers: OwnNumbersRecord) -> Iterator[str]:
        if not (typed := numbers.typed_id):
            if numbers.batch:
                yield "no id was typed"
            return
        team = {student.id for student in (grade.student, *grade.partners)}
        typists = self._typists[grade.result.lesson, typed]
        # A whole class may have typed one id, so the list is not gone through for each of them.
        if others := list(islice((id for id in typists if id not in team), _MOST_NAMED)):
            more = len(typists) - len(team & typists.keys()) - len(others)
            yield f"the id {typed} was also typed by {', '.join(others)}{f' and {more} more' if more else ''}"
        if self._is_own(typed, grade):
            return
        if owners := sorted(self._owners.get(_plain(typed), set()) - team):
            yield f"the id {typed} is that of {first_few(owners, _MOST_NAMED)}"
        elif typed == WORKED_ID:
            yield "the id is that of the worked notebook"
        elif self._can_tell or self._is_own("".join(WORD.findall(typed)).lstrip("0"), grade):
            yield f"the id {typed} is not one that this student is known by"

    def _doubt(self, lesson: str, numbers: OwnNumbersRecord) -> str:
        if numbers.batch in numbers.handed_out:
            return ""
        counts, vouched = self._batches[lesson], numbers.handed_out
        if numbers.typed_id == WORKED_ID and len(counts) <= 1:
            # An instructor is trying the worked notebook, which is drawn with seed 0.
            return ""
        rivals = [counts[each] + _COURSES_VOTE * (each in vouched) for each in {*counts, *vouched} if each]
        if max(rivals, default=0) <= counts[numbers.batch]:
            return ""
        if numbers.batch:
            return (
                "This notebook's problem was drawn with another seed than the class's. The score is for the "
                "problem that it showed. It may come from another year's handout."
            )
        return (
            "This is the lesson's earlier notebook, which gives more points to the fixed by-hand exercises. "
            "The class was handed the newer one."
        )

    def _is_own(self, typed: str, grade: Grade) -> bool:
        # With no LMS, the student is named after their file, as in bo123_homework.
        typed, words = _plain(typed), [] if grade.student.lms else WORD.findall(grade.student.id)
        team = (grade.student, *grade.partners)
        return any(typed in self._names_of(each) for each in team) or typed in map(_plain, words)

    def _spellings(self, student: Student) -> set[str]:
        """Return the usual spellings of their ids, their name either way round, and their addresses and logins.

        Each spelling picks another problem, so a student who could pad their id could choose a friend's.
        """
        texts = {student.id, student.name, *student.aliases, *self._known_as.get(student.id, ())}
        texts |= {text.partition("@")[0] for text in texts} | {" ".join(reversed(student.name.split(",")))}
        texts |= {joint.join(words) for words in map(WORD.findall, texts) for joint in ("", ".", "-", "_")}
        return set(map(_plain, texts)) - {""}


def _plain(id: str) -> str:
    """Read an id as the kit does, but without the zeros that a spreadsheet drops from a student number."""
    id = clean_id(id)
    return normal_id(id) if id.isdigit() and len(id) <= _LONGEST_NUMBER else id
