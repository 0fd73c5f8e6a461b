"""What one run of `treebook grade` adds to an output folder's record, before anything is graded.

Which lessons the folder is for, and whose version of them, is decided for the class and never student by student.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from treebook_grader.batch.fingerprints import installation
from treebook_grader.batch.jobs import Grader
from treebook_grader.digests import digest_of, file_stats
from treebook_grader.errors import UserError
from treebook_grader.lessons.folders import LessonFolder
from treebook_grader.lessons.loading import HANDED_OUT, Course, supplied_folders
from treebook_grader.policy.classlist import ClassList, Ownership, main_lessons
from treebook_grader.policy.keeping import with_policy
from treebook_grader.results import LessonSheet
from treebook_grader.store.folder import Store
from treebook_grader.store.record import Decision, HandIn, LessonOrigin, MovablePath, Record, Setup
from treebook_grader.wording import some

# Who handed in which lesson, with "" for a file of none.
HandedIn = Collection[tuple[str, str]]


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
    out, course, old = store.folder, grader.course, earlier.setup
    is_trusted, command = grader.confinement == "none", earlier.last_command + 1
    _require_same_course(earlier, course, out, request.change_course)
    named = tuple(course.key(stem).stem for stem in request.lessons) or old.named_lessons
    record = earlier.with_settings_file(request.settings_file, out).with_setup(
        settings=old.settings | course.settings.scoring,
        made_up=request.made_up or old.made_up,
        course=str(request.nbgrader_course or old.course),
    )
    settings, stems = course.settings, course.folders
    record, notes = with_policy(record, settings, request.settings_file, stems, request.change_policy)
    record = record.deciding(*(Decision(id, action, command) for id, action in request.decisions))
    receiver, incoming = None, list[HandIn]()
    if request.paths:
        from treebook_grader.batch.receiving import Receiver

        before = ClassList(store, record, request.roster)
        receiver = Receiver(before, command, request.paths, course)
        now = Ownership(store, receiver.add(request.student, is_trusted, request.roster), request.roster)
        incoming = receiver.incoming
        if not request.nbgrader_course:
            _require_same_assignment(old, named, before.handed_in(), now, incoming)
        for stem in {each.lesson for each in incoming if each.result_key not in record.gradings}:
            grader.expect(stem)
        receiver.keep_work()
        notes += dict.fromkeys(receiver.notes)
    else:
        trusted = {id: replace(each, is_trusted=True) for id, each in record.hand_ins.items() if is_trusted}
        now = Ownership(store, record.adding(hand_ins=trusted), request.roster)

    if old.roster and not request.roster:
        notes.append(f"Roster: the copy of {Path(old.roster).name} from the last run. --roster replaces it.")
    roster = store.keep_roster(request.roster) if request.roster else old.roster
    record, held = now.record.with_setup(roster=roster, named_lessons=named), now.handed_in()
    lessons = _lessons_of(record.setup, held, now.handed_in(incoming), course)
    strays = () if lessons and record.setup.is_strict else {stem for _, stem in held if stem}
    for stem in sorted({*lessons, *strays}):
        record = _with_lesson(record, stem, course, store)
    class_list = ClassList(store, record := record.with_setup(lessons=lessons), request.roster)
    # Hand-ins keep what this worksheet says of them, which the next may not. The batch adds to a copy of the gradings.
    completed = {each.id: each for own in class_list.hand_ins.values() for each in own}
    class_list.record = record.adding(hand_ins=completed, gradings={})
    return class_list, [*notes, *(receiver.what_counts(class_list) if receiver else ())]


def _require_same_assignment(
    setup: Setup, named: Collection[str], held: HandedIn, now: Ownership, hand_ins: list[HandIn]
) -> None:
    """Refuse next week's work. Every Canvas download has the same name, so it is the lessons that tell.

    `setup` is the folder's before this command, and `named` are the lessons given with --lesson now or then.
    """
    incoming, out = now.handed_in(hand_ins), now.store.folder
    commonest, new = main_lessons(held, setup.lessons), main_lessons(incoming, setup.lessons)
    before = set(setup.named_lessons) or commonest
    if not before or (named and new == commonest):
        return
    if not new:
        fits = len(incoming) == 1 or len(incoming) < len(held)
    elif named:
        fits = not before.isdisjoint(named) and not new.isdisjoint(named)
    elif new & before:
        # A folder can gather lessons as the term goes on. A download is for one assignment.
        fits = new <= before or all(each.receipt.student.lms in ("", "nbgrader") for each in hand_ins)
    else:
        stays = main_lessons([*held, *incoming], before) == before
        fits = not setup.is_strict and new <= set(setup.lessons) and stays
    if not fits:
        both = " ".join(f"--lesson {stem}" for stem in sorted(before | new))
        advice = f" If they are one assignment, add {both}." if new - before else ""
        raise UserError(
            f"{out} holds {some(sorted(before))}, and this is {some(sorted(new)) or 'no lesson at all'}. "
            "Nothing was changed. Give another assignment a folder of its own, "
            f"as in --out {min(new - before, default='week2')}.{advice}"
        )


def _lessons_of(setup: Setup, held: HandedIn, incoming: HandedIn, course: Course) -> tuple[str, ...]:
    """Return the assignment's lessons, now that the folder holds all this."""
    if setup.named_lessons:
        return tuple(sorted(setup.named_lessons))
    main = main_lessons(held, setup.lessons or course.settings.lessons or course.settings.columns)
    if setup.lessons:
        # Wrong uploads that were put right one by one do not add up to a second lesson.
        main = main & {*setup.lessons, *main_lessons(incoming)} or main
    # The settings may by now be for a later week. A whole class does not hand in the wrong lesson.
    is_class = len({student for student, lesson in held if lesson in main}) > 1
    allowed = {*course.chosen, *setup.lessons, *(main if is_class else ())}
    found = main if setup.is_strict and not setup.course else {lesson for _, lesson in held}
    return tuple(sorted(found & allowed))


def _require_same_course(record: Record, course: Course, out: Path, may_differ: bool) -> None:
    """Refuse another course's lesson of the same name. Its author's later edits are no other course."""
    advice = (
        "Grade where that course is, or name its treebook.toml with --settings. "
        "`treebook mark` and `treebook term` work without it."
    )
    for stem, sheet in record.sheets.items():
        if stem not in course.folders:
            raise UserError(f"{out} was graded with {stem}, which this course lacks. {advice}")
        if then := record.origins.get(stem):
            is_same = any(
                now.digest == then.digest or any(map(now.homes[0].is_same, then.homes))
                for now in _origins(stem, course, out)
            )
        else:
            is_same = stem in course.own or sheet.points.keys() <= {*course[stem].names, *sheet.rubrics}
        if not is_same and not may_differ:
            version = "an instructor's own" if then and then.is_own else "another install's"
            raise UserError(
                f"{out} was graded with {version} {stem}, which differs from this course's. {advice} "
                "To rescore everyone with this course instead, add --change-course."
            )


def _with_lesson(record: Record, stem: str, course: Course, store: Store) -> Record:
    """Return the record with the lesson's sheet, version and origin as the course has them today."""
    origin, then = next(_origins(stem, course, store.folder)), record.origins.get(stem)
    if then and then.digest == origin.digest:
        origin = replace(origin, homes=tuple(dict.fromkeys(then.homes + origin.homes)))
    # Loading a lesson takes longer than all the rest of a run that has nothing to grade.
    places = [course.folders[stem], supplied_folders().get(stem), course.root and course.root / HANDED_OUT]
    found = (path for place in places if place for path in place.rglob("*"))
    paths = sorted(path for path in found if path.parent.name != "__pycache__")
    settings = course.settings.scoring, course.chosen
    sources = digest_of(installation(), origin.digest, settings, file_stats(paths))
    known = store.recall(f"lesson-{stem}", tuple[str, LessonSheet, str])
    if not known or known[0] != sources:
        known = sources, course.key(stem).sheet, digest_of(course.key(stem).fingerprint, course.settings.seed)
        store.remember(f"lesson-{stem}", known)
    return record.adding(sheets={stem: known[1]}, versions={stem: known[2]}, origins={stem: origin})


def _origins(stem: str, course: Course, out: Path) -> Iterator[LessonOrigin]:
    """Yield the lesson that the course uses, and then the supplied one that it was edited from."""
    if own := course.own.get(stem):
        yield LessonOrigin(course.folder(stem).digest, (MovablePath.of(own, out),), is_own=True)
    if supplied := supplied_folders().get(stem):
        yield LessonOrigin(
            LessonFolder(stem, supplied).digest, (MovablePath.of(supplied, out),), is_own=False
        )
