"""Finding which of the folder's students a new file belongs to, whatever it is called."""

import difflib
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from treebook_grader.batch.records import Entry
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
        return [replace(_as(student, entry), is_assigned=True) for entry in entries]

    def recognise(self, entries: Sequence[Entry]) -> list[Entry]:
        """The entries under the ids that their students already have here."""
        if not self.earlier:
            return list(entries)
        by_path = defaultdict(list)
        for entry in entries:
            assert entry.source
            by_path[Path(entry.source.absolute)].append(entry)
        # Each entry, whose it seems to be, and whether that is certain.
        guesses: list[tuple[Entry, Student | None, bool]] = []
        strangers = []
        for path, own in by_path.items():
            owner = self._of_path(path, own)
            for entry in own:
                student, before = entry.receipt.student, self._files.get(path / entry.receipt.file)
                if before and _is_again(before, entry, path):
                    guesses.append(
                        (replace(entry, is_assigned=before.is_assigned), before.receipt.student, True)
                    )
                    continue
                found = owner or self._by_id(student)
                guesses.append((entry, found, False))
                if not (found or student.lms) and len(own) == 1 and path.is_file():
                    strangers.append(entry)
        # Two of this run's students stay two, unless they are known to be one.
        claims = Counter(((found or each.receipt.student).id, each.lesson) for each, found, _ in guesses)
        renamed, taken = [], []
        for entry, found, is_sure in guesses:
            is_free = found and (is_sure or claims[found.id, entry.lesson] == 1)
            renamed.append(_as(found, entry) if found and is_free else entry)
            if (now := renamed[-1].receipt.student.id) != entry.receipt.student.id:
                taken.append(f"{entry.receipt.file} as the work of {now}")
        self.notes += [f"Took {some(taken, 3)}."] if taken else []
        self.notes += [self._unknown(strangers)] if strangers else []
        return renamed

    @cached_property
    def _files(self) -> dict[Path, Entry]:
        return {
            path / each.receipt.file: each
            for each in self.earlier
            if each.source
            for path in each.source.paths(self.out)
        }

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
        if before := self._files.get(path):
            return before.receipt.student
        lessons = {entry.lesson for entry in entries}
        if any(self._known(each.id) for each in students if each.id not in lessons):
            return None
        if path.is_dir():
            return self._known(path.name)
        return self._in_name(students[0].id, lessons) or self._known(path.parent.name)

    def _in_name(self, name: str, lessons: set[str]) -> Student | None:
        """As in ann_v2, ann (1) or week1-ann."""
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

    def _unknown(self, entries: Sequence[Entry]) -> str:
        first = entries[0].receipt.student.id
        alike = [self.people.find(first), *difflib.get_close_matches(first, self.people.students)]
        example = next(filter(None, alike), "") if len(entries) == 1 else ""
        return (
            f"Listed as new: {some(each.receipt.student.id for each in entries)}. If that is a resubmission, "
            f"give the file again with --student ID{f', as in --student {shlex.quote(example)}' if example else ''}."
        )


def _is_again(before: Entry, entry: Entry, path: Path) -> bool:
    """Whether a file that was read from this very place before is still that student's."""
    if before.work_digest == entry.work_digest and (before.is_assigned or path.name == entry.receipt.file):
        return True
    old, new = before.receipt.student, entry.receipt.student
    return not before.is_assigned and (old.id in new.aliases or new.id in (old.id, *old.aliases))


def _as(student: Student, entry: Entry) -> Entry:
    """The id stays as it is here, since marks are kept by it. A download says best who that is."""
    given = entry.receipt.student
    if given.lms and (not student.lms or student.id == given.id):
        aliases = given.aliases if student.id == given.id else (given.id, *given.aliases)
        student = replace(given, id=student.id, aliases=aliases)
    return replace(entry, receipt=replace(entry.receipt, student=student))
