"""What one run of `treebook grade` adds to an output folder's record, before anything is graded."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from treebook_grader.batch.assignment import (
    lessons_of,
    require_same_assignment,
    require_same_course,
    with_lesson,
)
from treebook_grader.batch.jobs import Grader
from treebook_grader.policy.classlist import ClassList, Ownership
from treebook_grader.policy.keeping import with_policy
from treebook_grader.settings import Policy
from treebook_grader.store.folder import Store
from treebook_grader.store.record import Decision, HandIn, Record
from treebook_grader.wording import some


@dataclass(frozen=True)
class Request:
    """What a command asks of an output folder. With no paths, what the folder holds is graded again."""

    paths: tuple[Path, ...]
    settings_file: Path | None
    nbgrader_course: Path | None
    made_up: bool
    # The options of these names.
    roster: Path | None
    student: str
    lessons: tuple[str, ...]
    change_course: bool
    change_policy: bool
    # What to do with which hand-ins, by their ids.
    decisions: tuple[tuple[str, Literal["chosen", "withdrawn"]], ...] = ()


def update(store: Store, earlier: Record, request: Request, grader: Grader) -> tuple[ClassList, list[str]]:
    """Carry out a request. Returns the class list of the new record, which is not yet saved, and notes."""
    out, course, old, command = (
        store.folder,
        grader.conditions.course,
        earlier.setup,
        earlier.last_command + 1,
    )
    is_trusted = grader.conditions.confinement == "none"
    require_same_course(earlier, course, out, request.change_course)
    named = tuple(course.key(stem).stem for stem in request.lessons) or old.named_lessons
    record = earlier.with_settings_file(request.settings_file, out).with_setup(
        settings=old.settings | course.settings.model_dump(mode="json", exclude=set(Policy.model_fields)),
        made_up=request.made_up or old.made_up,
        course=str(request.nbgrader_course or old.course),
    )
    record, notes = with_policy(
        record, course.settings, course.root or Path(), course.folders, request.change_policy
    )
    record = record.deciding(*(Decision(id, action, command) for id, action in request.decisions))
    before, incoming = None, list[HandIn]()
    if request.paths:
        from treebook_grader.batch.receiving import Receiver

        before = ClassList(store, record, request.roster)
        receiver = Receiver(before, command, request.paths, course)
        now, incoming = receiver.add(request.student, is_trusted, request.roster), receiver.incoming
        if not request.nbgrader_course:
            is_download = any(each.receipt.student.lms not in ("", "nbgrader") for each in incoming)
            require_same_assignment(old, named, before.handed_in(), now.handed_in(incoming), is_download, out)
        for stem in {each.lesson for each in incoming if each.result_key not in record.gradings}:
            grader.expect(stem)
        for each in receiver.submissions:
            if not each.problem and not store.has_work(each.digest):
                store.keep_work(each.digest, each.work())
        notes += dict.fromkeys(receiver.notes)
    else:
        trusted = {id: replace(each, is_trusted=True) for id, each in record.hand_ins.items() if is_trusted}
        now = Ownership(store, record.adding(hand_ins=trusted), request.roster)

    if old.roster and not request.roster:
        notes.append(f"Roster: the copy of {Path(old.roster).name} from the last run. --roster replaces it.")
    roster = store.keep_roster(request.roster) if request.roster else old.roster
    record, held = now.record.with_setup(roster=roster, named_lessons=named), now.handed_in()
    lessons = lessons_of(record.setup, held, now.handed_in(incoming), course)
    for stem in sorted(
        {*lessons, *(stem for _, stem in held if stem and not (lessons and record.setup.is_strict))}
    ):
        record = with_lesson(record, stem, course, store)
    # The gradings are copied, since the batch will add to them.
    class_list = ClassList(store, record.with_setup(lessons=lessons).adding(gradings={}))
    # They now have what this worksheet says of them, which the next one may not.
    completed = {each.id: each for own in class_list.hand_ins.values() for each in own}
    class_list.record = class_list.record.adding(hand_ins=completed)
    return class_list, [*notes, *(_what_counts(before, class_list, incoming) if before else ())]


def _what_counts(before: ClassList, class_list: ClassList, incoming: Sequence[HandIn]) -> Iterator[str]:
    """Yield notes on who was not in this command's paths, on what in them does not count, and on what they replace."""
    lessons, ids = class_list.record.setup.lessons, {each.id for each in incoming}
    counted = {row.choice.hand_in.id for row in before.rows if row.choice and not row.status}
    kept, outdone = [], defaultdict(list)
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
    strays = [each for each in incoming if each.lesson not in ("", *lessons)]
    if others := sorted({each.lesson for each in strays}):
        options = " ".join(f"--lesson {stem}" for stem in sorted([*lessons, others[0]]))
        yield (
            f"{some(sorted(set(map(class_list.owner, strays))))} handed in {some(others)}, which this assignment "
            f"does not have. If the whole class was asked for it, add {options}."
        )
