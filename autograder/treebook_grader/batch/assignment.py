"""Which lessons an output folder is for. That is decided for the class, and never student by student."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from treebook_grader.batch.records import Entry, Index
from treebook_grader.course.loading import Course
from treebook_grader.errors import UserError
from treebook_grader.wording import some


def main_lessons(entries: Sequence[Entry], preferred: Collection[str] = ()) -> set[str]:
    """The commonest lesson, and any that at least half of its students handed in with it."""
    students = defaultdict(set)
    for entry in entries:
        if entry.lesson:
            students[entry.lesson].add(entry.receipt.student.id)
    most = max(map(len, students.values()), default=0)
    tied = {stem for stem, own in students.items() if len(own) == most}
    top = tied.intersection(preferred) or tied
    theirs = set().union(*(students[stem] for stem in top))
    return top | {stem for stem, own in students.items() if 2 * len(own & theirs) >= most}


@dataclass(frozen=True)
class Assignment:
    """`earlier` is what the folder held before this run, and `named` the lessons given with --lesson."""

    out: Path
    earlier: Index
    course: Course
    named: tuple[str, ...]
    # With a roster or named lessons, one who hands in another lesson needs review.
    is_strict: bool
    is_nbgrader: bool = False

    def require_same(self, incoming: Sequence[Entry], after: Sequence[Entry]) -> None:
        """Every Canvas download has the same name, so it is the lessons that tell next week's from this."""
        before, new = self._main(self.earlier.entries), main_lessons(incoming, self.earlier.lessons)
        if self.is_nbgrader or not before:
            return
        if self.named and new == main_lessons(self.earlier.received, self.earlier.lessons):
            fits = True
        elif self.named:
            fits = bool(before.intersection(self.named)) and not (new and new.isdisjoint(self.named))
        elif not new:
            fits = any(entry.lesson for entry in after) or len(after) == 1
        elif new <= before:
            fits = True
        elif new & before:
            # A folder can gather lessons as the term goes on. A download is for one assignment.
            fits = not any(entry.receipt.student.lms not in ("", "nbgrader") for entry in incoming)
        else:
            fits = not self.is_strict and new <= set(self.earlier.lessons) and self._main(after) >= before
        if not fits:
            both = " ".join(f"--lesson {stem}" for stem in sorted(before | new))
            raise UserError(
                f"{self.out} holds {some(sorted(before))}, and this is {some(sorted(new)) or 'no lesson at all'}. "
                f"Nothing was changed. Give another assignment a folder of its own, as in --out "
                f"{min(new - before, default='week2')}."
                + (f" If they are one assignment, add {both}." if len(before | new) > len(before) else "")
            )

    def lessons(self, entries: Sequence[Entry], incoming: Sequence[Entry]) -> tuple[str, ...]:
        if self.named:
            return tuple(sorted(self.named))
        found = {entry.lesson for entry in entries} - {""}
        main = self._main(entries)
        if self.earlier.lessons:
            # Wrong uploads that were put right one by one do not add up to a second lesson.
            main = main & {*self.earlier.lessons, *main_lessons(incoming)} or main
        # The settings may by now be for a later week. A whole class does not hand in the wrong lesson.
        is_class = len({entry.receipt.student.id for entry in entries if entry.lesson in main}) > 1
        allowed = {*self.course.stems, *self.earlier.lessons, *(main if is_class else ())}
        return tuple(sorted((main if self.is_strict and not self.is_nbgrader else found) & allowed))

    def fitted(self, entries: Sequence[Entry], lessons: Sequence[str]) -> Iterator[Entry]:
        """The rows of the assignment. Other lessons are for review, or passed over if the right ones came too."""
        by_student = defaultdict(list)
        for entry in entries:
            by_student[entry.receipt.student.id].append(entry)
        for own in by_student.values():
            strays = [entry for entry in own if entry.lesson and entry.lesson not in lessons]
            if not (self.is_strict and lessons):
                outside = "This is {}, which is not among the lessons in the course's settings."
                own = [
                    _refused(one, one.lesson, outside.format(one.lesson)) if one in strays else one
                    for one in own
                ]
                strays = []
            lacking = [stem for stem in lessons if all(entry.lesson != stem for entry in own)]
            for stem in lacking if strays else ():
                yield _refused(strays[0], stem, f"This is {strays[0].lesson}, and the assignment is {stem}.")
            passed = [] if lacking else strays
            notes = [
                f"Passed over {one.receipt.file}. {one.lesson} is not part of this assignment."
                for one in passed
            ]
            for entry in own:
                if entry in strays or (strays and not entry.lesson):
                    continue
                if not entry.lesson and len(lessons) == len(own) == 1 and self.is_strict:
                    # So that it can be scored by hand.
                    entry = replace(entry, lesson=lessons[0], result=None)
                yield replace(entry, receipt=replace(entry.receipt, notes=(*entry.receipt.notes, *notes)))

    def _main(self, entries: Sequence[Entry]) -> set[str]:
        settings = self.course.settings
        hints = (self.earlier.named_lessons, self.earlier.lessons, settings.lessons, settings.columns)
        if entries is self.earlier.entries and self.earlier.named_lessons:
            return set(self.earlier.named_lessons)
        return main_lessons(entries, next(filter(None, hints), ()))


def _refused(entry: Entry, stem: str, problem: str) -> Entry:
    return replace(entry, lesson=stem, problem=problem, fingerprint="", result=None)
