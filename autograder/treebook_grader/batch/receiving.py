"""Adding what a command's paths hold to the record. Which of it counts is not decided here."""

import difflib
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from treebook_grader.digests import digest_of
from treebook_grader.errors import UserError
from treebook_grader.intake.collect import collect, waiting_work
from treebook_grader.intake.recognise import signatures
from treebook_grader.lessons.loading import Course, staff_paths
from treebook_grader.policy.classlist import ClassList, Ownership
from treebook_grader.results import Student
from treebook_grader.store.record import Decision, HandIn, Record
from treebook_grader.wording import some

OWN_NAMES = (
    *(".partial", "results", "feedback", "marking", "marks", "upload", "edited"),
    *("grades.csv", "exercises.csv", "similar.csv", "similar.html", "report.html"),
)


class Receiver:
    """Reads one command's paths, as additions to the record of `before`. `notes` are for the instructor."""

    def __init__(self, before: ClassList, command: int, paths: Sequence[Path], course: Course) -> None:
        self._before, self._command, self._out = before, command, before.store.folder.resolve()
        self._held, self._people = before.record.hand_ins, before.people
        self._counted = {row.key: row.work for row in before.rows if not row.status}
        self._in_file = defaultdict(list)
        for old in self._held.values():
            for path in old.paths(self._out):
                self._in_file[path].append(old)
        # The output folder is not a submission, unless the submissions themselves are kept in it.
        holds_them = any(path.resolve().is_relative_to(self._out) for path in paths)
        ours = [self._out / name for name in OWN_NAMES] if holds_them else [self._out]
        ours += staff_paths(course) if course.own else []
        limits, scratch = course.settings.limits, before.store.scratch
        self.incoming, self.notes = collect(paths, signatures(course), limits, scratch, ours, self._people)
        self._sources = {each.source for each in self.incoming if each.source}

    def add(self, student: str, is_trusted: bool, roster: Path | None) -> Record:
        """Return the record with the `incoming` hand-ins, which get their ids here. `student` is from --student."""
        named, record = self._named(student) if student else None, self._before.record
        found = (replace(self._as_before(each), is_trusted=is_trusted) for each in self.incoming)
        self.incoming = incoming = [each.identified(named.id if named else "") for each in found]
        readings = defaultdict(set)
        for each in incoming:
            readings[each.source].add(each.id)
        # An unreadable file says nothing of itself, but it is the same if its whole download has come again.
        downloads = filter({each.id for each in incoming}.issuperset, record.readings.values())
        repeated = {id for ids in downloads if len(ids) > 1 for id in ids}
        assigned = dict(self._assigned(named))
        record = record.adding(
            hand_ins={each.id: each for each in incoming},
            readings={digest_of(sorted(own)): tuple(sorted(own)) for own in readings.values()},
            owners=dict(self._renamed(assigned)) | assigned,
        )
        owner = Ownership(self._before.store, record, roster).owner
        has_folder = any(Path(each.absolute).is_dir() for each in self._sources)
        is_alone = bool(named) or (len(set(map(owner, incoming))) == 1 and not has_folder)
        if named:
            known = {each.work_key for each in self._before.hand_ins.get(named.id, ())}
            chosen = [each.id for each in incoming if each.work_key in known]
            record = record.deciding(*(Decision(id, "chosen", self._command) for id in chosen))
        elif is_alone and self._held:
            self._say_whose(incoming[0], owner(incoming[0]))
        dated = {each.id: self._dated(each, owner(each), is_alone, each.id in repeated) for each in incoming}
        return record.adding(hand_ins=dated)

    def keep_work(self) -> None:
        store = self._before.store
        for each in self.incoming:
            if not each.problem and not store.has_work(each.full_digest):
                store.keep_work(each.full_digest, waiting_work(each, store.scratch))

    def what_counts(self, class_list: ClassList) -> Iterator[str]:
        """Yield notes on who was not in the paths, on what in them does not count, and on what they replace."""
        lessons, ids = class_list.record.setup.lessons, {each.id for each in self.incoming}
        kept, outdone = [], defaultdict(list)
        counted = {work.id for work in self._counted.values() if work}
        for id, choice in ((row.person.id, row.choice) for row in class_list.rows if row.choice):
            work, brought = choice.hand_in, [each for each in choice.ordered if each.id in ids]
            if not brought:
                kept.append(id)
            elif all(each.work_key != work.work_key for each in brought):
                outdone[choice.why_not[brought[-1].id]].append(id)
            for old in choice.ordered if work.receipt.student.lms and work.id in ids else ():
                if old.id in counted and not old.receipt.student.lms and old.work_key != work.work_key:
                    yield (
                        f"Passed over {old.receipt.file} for {id}. It has no time of its own, and this upload "
                        f"was given later. `treebook choose {old.id}` counts it again."
                    )
        if kept:
            yield f"Kept from earlier runs: {some(dict.fromkeys(kept))}."
        for why, students in outdone.items():
            yield f"Passed over what came for {some(students)}. {why} `treebook history` shows what counts."
        strays = [each for each in self.incoming if each.lesson not in ("", *lessons)]
        if others := sorted({each.lesson for each in strays}):
            options = " ".join(f"--lesson {stem}" for stem in sorted([*lessons, others[0]]))
            yield (
                f"{some(sorted(set(map(class_list.owner, strays))))} handed in {some(others)}, which this assignment "
                f"does not have. If the whole class was asked for it, add {options}."
            )

    def _as_before(self, hand_in: HandIn) -> HandIn:
        """Give a file that comes again what it was first known by."""
        new = hand_in.receipt.student
        if hand_in.problem and hand_in.has_evidence:
            # Its digest is that of its problem, which a later release may word differently.
            for old in self._before.hand_ins.get(self._people.of(new).id, ()):
                if old.problem and _upload(old) == _upload(hand_in):
                    return replace(hand_in, lesson=old.lesson, work_digest=old.work_digest)
        # Namesakes in two paths of one command get longer ids.
        for known in (each.receipt.student for each in self._same_file(hand_in)):
            if not new.lms and (known.id in new.aliases or new.id in known.aliases):
                return replace(hand_in, receipt=replace(hand_in.receipt, student=known))
        return hand_in

    def _same_file(self, hand_in: HandIn) -> list[HandIn]:
        """List the held hand-ins that were read from the same file, however it was reached."""
        return [old for path in hand_in.paths(self._out) for old in self._in_file[path]] if self._held else []

    def _named(self, name: str) -> Student:
        pairs = {(each.receipt.student.id, each.lesson) for each in self.incoming}
        if len(pairs) > len({lesson for _, lesson in pairs}):
            students = some(sorted(dict(pairs)))
            raise UserError(f"--student is for one student's work, and this is that of {students}.")
        person = self._people.find(name)
        if self._held and not person:
            self.notes.append(f"{name} is new to this folder. To put a wrong id right, give the file again.")
        return person.student if person else Student(name)

    def _assigned(self, named: Student | None) -> Iterator[tuple[str, Student]]:
        """Yield hand-ins' ids with their owners. The same work in the same file has one: the last that was named."""
        said = self._before.record.owners
        for each in self.incoming if named or said else ():
            same = [old for old in self._same_file(each) if old.work_digest == each.work_digest]
            same = [old for old in same if named or old.id in said]
            if named or same:
                owner = named or said[same[-1].id]
                yield from (self._transfer(old, owner) for old in same)
                yield each.id, owner

    def _renamed(self, assigned: dict[str, Student]) -> Iterator[tuple[str, Student]]:
        """Yield the new owners of plainly named work that has left its file, and is back under another name."""
        before, ids = self._before, {each.id for each in self.incoming}
        fresh = [each for each in self.incoming if each.id not in self._held and each.answered]
        new = {each.work_key: assigned.get(each.id, each.receipt.student) for each in fresh}
        settled = before.withdrawn | assigned.keys()
        for old in self._held.values():
            if old.work_key not in new or old.receipt.student.lms or old.id in settled:
                continue
            is_absent = old.id not in ids and any(each.is_same(old.source) for each in self._sources)
            is_gone = is_absent or (old.is_loose and not any(map(Path.exists, old.paths(self._out))))
            person, now = self._people.of(before.record.owner_of(old)), new[old.work_key]
            if not is_gone or person.id == self._people.of(now).id:
                continue
            # Two students' work can be the same, so the old name must be one that nothing else vouches for.
            is_one_of_many = len(before.hand_ins[person.id]) == 1 and not ids.isdisjoint(self._held)
            if (person.problem or person.is_unconfirmed) if before.roster else is_one_of_many:
                yield self._transfer(old, now)
            else:
                self.notes.append(
                    f"{now.id} has the same work as {person.id}, whose file is gone. "
                    f"If it was renamed: treebook withdraw {old.id}"
                )

    def _transfer(self, old: HandIn, owner: Student) -> tuple[str, Student]:
        if (former := self._before.owner(old)) != self._people.of(owner).id:
            self.notes.append(f"The work that was listed as {former} is now that of {owner.id}.")
        return old.id, owner

    def _dated(self, hand_in: HandIn, owner: str, is_alone: bool, is_known: bool) -> HandIn:
        """Give it its arrival. What a class's download brings a second time is no news, and undoes no resubmission."""
        own, old = self._before.hand_ins.get(owner, []), self._held.get(hand_in.id, hand_in)
        earlier = [each.arrival for each in own if _is_repeated(each, hand_in, is_known)]
        last, counted = max(earlier, default=self._command), self._counted.get((owner, hand_in.lesson))
        since = [each.source for each in own if each.arrival > last and each.source]
        is_put_back = any(source.is_same(hand_in.source) for source in since)
        is_resent = is_alone and not (counted and counted.work_key == hand_in.work_key)
        is_first = not any(each.source for each in own)
        is_news = is_first or ((is_put_back or is_resent) and not old.has_evidence)
        # The receipt may since have been completed from a worksheet.
        receipt = replace(hand_in.receipt, submitted_at=old.receipt.submitted_at, late=old.receipt.late)
        return replace(hand_in, receipt=receipt, draft=old.draft, arrival=self._command if is_news else last)

    def _say_whose(self, hand_in: HandIn, owner: str) -> None:
        student, is_known = hand_in.receipt.student, self._people.find(owner)
        if is_known and owner != student.id:
            self.notes.append(f"Took {hand_in.receipt.file} as the work of {owner}.")
        elif not (is_known or student.lms):
            alike = difflib.get_close_matches(owner, [each.id for each in self._people], n=1)
            example = f", as in --student {shlex.quote(alike[0])}" if alike else ""
            self.notes.append(
                f"Listed as new: {owner}. If that is a resubmission, give the file again with --student ID{example}."
            )


def _upload(hand_in: HandIn) -> tuple[object, ...]:
    return Path(hand_in.receipt.file).name, hand_in.upload, hand_in.receipt.submitted_at


def _is_repeated(old: HandIn, new: HandIn, is_known: bool) -> bool:
    """Whether it is the same upload. Work of which no copy was kept is known by its file's name."""
    if not old.source:
        return old.receipt.file == new.receipt.file
    if new.problem:
        # Its digest is only that of the problem.
        return old.id == new.id and (is_known or new.has_evidence or old.source.is_same(new.source))
    is_same_time = new.receipt.submitted_at in ("", old.receipt.submitted_at)
    return old.work_key == new.work_key and new.upload in (0, old.upload) and is_same_time
