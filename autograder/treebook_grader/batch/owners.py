"""Finding which of the folder's students a new file belongs to, whatever it is called."""

import difflib
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from treebook_grader.batch.records import Entry, Place
from treebook_grader.errors import UserError
from treebook_grader.policy.people import People
from treebook_grader.results import Student
from treebook_grader.wording import some

# What may stand beside an id in a file's name without making it somebody else's, as "marie" does with "ann".
_VERSION = re.compile(
    r"(?:v|hw|homework|week|lab|lesson|assignment|copy|new|final|late|fixed|corrected|updated|revised|again"
    r"|resub\w*|redo|attempt|version)\d*|\d{1,2}"
)


@dataclass
class Owners:
    """`earlier` are the folder's submissions, and `people` their students with any roster."""

    earlier: Sequence[Entry]
    people: People
    out: Path
    notes: list[str] = field(default_factory=list)

    def assign(self, entries: Sequence[Entry], name: str) -> list[Entry]:
        """All of them to the student whom the instructor named."""
        ids = sorted({entry.receipt.student.id for entry in entries})
        if len({entry.lesson for entry in entries}) < len(entries):
            raise UserError(f"--student is for one student's work, and this is that of {some(ids)}.")
        found = self.people.find(name)
        student = self.people.students[found] if found else Student(name)
        if self.earlier and not found:
            self.notes.append(f"{name} is new to this folder. To put a wrong id right, give the file again.")
            return [_as(student, entry) for entry in entries]
        return [replace(_as(student, entry), is_assigned=True) for entry in entries]

    def recognise(self, entries: Sequence[Entry]) -> list[Entry]:
        """The entries under the ids that their students already have here."""
        if not self.earlier:
            return list(entries)
        by_source, known = defaultdict(list), {}
        for entry in entries:
            by_source[entry.source].append(entry)
        by_file = {
            (path, each.receipt.file): each.receipt.student
            for each in self.earlier
            if each.source and not each.is_assigned
            for path in each.source.paths(self.out)
        }
        for source, own in by_source.items():
            assert source
            path, ids = Path(source.absolute), {entry.receipt.student.id for entry in own}
            owner = self._of_path(path, own)
            for entry in own:
                student = entry.receipt.student
                before = by_file.get((path, entry.receipt.file))
                is_namesake = before and (before.id in student.aliases or student.id in before.aliases)
                known[source, student.id] = owner or (before if is_namesake else self._by_id(student))
            if len(ids) == 1 and path.is_file() and not known[source, own[0].receipt.student.id]:
                self._say_unknown(own[0])
        # Two of this run's students stay two, unless each came as a file of their own.
        claims = Counter(
            (known[each.source, each.receipt.student.id] or each.receipt.student).id + "/" + each.lesson
            for each in entries
        )
        renamed = []
        for entry in entries:
            found = known[entry.source, entry.receipt.student.id]
            is_free = found and claims[f"{found.id}/{entry.lesson}"] == 1
            renamed.append(_as(found, entry) if found and is_free else entry)
            if is_free and found and found.id != entry.receipt.student.id:
                self.notes.append(f"Took {entry.receipt.file} as the work of {found.id}.")
        return renamed

    def _by_id(self, student: Student) -> Student | None:
        """Two systems' numbers can coincide by chance, so only a plain name is looked up in another's."""
        if student.id in self.people.students:
            return self.people.students[student.id]
        found = self._known(student.id)
        return found if found and not (found.lms and student.lms) else None

    def _known(self, text: str) -> Student | None:
        found = self.people.by_id(text)
        return self.people.students[found] if found else None

    def _of_path(self, path: Path, entries: Sequence[Entry]) -> Student | None:
        """Whose a whole PATH is, when the names of its files do not say."""
        students = [entry.receipt.student for entry in entries]
        if any(each.lms for each in students) or len({each.lesson for each in entries}) < len(entries):
            return None
        for each in self.earlier:
            if each.source and path in _inner_paths(each.source, each.receipt.file, self.out):
                return each.receipt.student
        lessons = {entry.lesson for entry in entries}
        if any(self._known(each.id) for each in students if each.id not in lessons):
            return None
        if path.is_dir():
            return self._known(path.name)
        return self._in_name(students[0].id, lessons) or self._known(path.parent.name)

    def _in_name(self, name: str, lessons: set[str]) -> Student | None:
        """As in ann_v2, ann (1) or 01_entropy-ann."""
        for stem in filter(None, lessons):
            name = name.replace(stem, " ")
        words = list(re.finditer(r"[^\W_]+", name))[:12]
        found = set()
        for first in range(len(words)):
            for last in range(first, len(words)):
                text, rest = name[words[first].start() : words[last].end()], words[:first] + words[last + 1 :]
                if not _VERSION.fullmatch(text) and all(_VERSION.fullmatch(each[0].lower()) for each in rest):
                    found.add(self._known(text))
        found.discard(None)
        return found.pop() if len(found) == 1 else None

    def _say_unknown(self, entry: Entry) -> None:
        student = entry.receipt.student
        if student.lms:
            return
        alike = [self.people.find(student.id), *difflib.get_close_matches(student.id, self.people.students)]
        self.notes.append(
            f"{entry.receipt.file} does not name anyone here, and is listed as a new student, {student.id}. "
            f"If it is a resubmission, give it again with --student {next(filter(None, alike), 'ID')}."
        )


def _inner_paths(source: Place, file: str, out: Path) -> list[Path]:
    return [path / file for path in source.paths(out)]


def _as(student: Student, entry: Entry) -> Entry:
    """The id stays as it is here, since marks are kept by it. A download says best who that is."""
    given = entry.receipt.student
    if given.lms and (not student.lms or student.id == given.id):
        aliases = given.aliases if student.id == given.id else (given.id, *given.aliases)
        student = replace(given, id=student.id, aliases=aliases)
    return replace(entry, receipt=replace(entry.receipt, student=student))
