"""One run of `treebook grade` on an output folder, which is one assignment and accumulates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from treebook_grader.batch.assignment import Assignment
from treebook_grader.batch.grading import Means, entry_of, grade_entries, keep_work, take_in
from treebook_grader.batch.origins import origin_of, require_same_course
from treebook_grader.batch.owners import Owners
from treebook_grader.batch.receiving import latest, merged
from treebook_grader.batch.records import Entry, Index, Place
from treebook_grader.batch.store import Store
from treebook_grader.errors import UserError
from treebook_grader.gradebooks.matching import match
from treebook_grader.gradebooks.roster import Roster, read_roster
from treebook_grader.policy.lists import stored_policy
from treebook_grader.policy.people import People
from treebook_grader.settings import Settings
from treebook_grader.wording import some


@dataclass(frozen=True)
class Request:
    """With no paths, what the folder holds is graded again."""

    paths: tuple[Path, ...]
    roster: Path | None = None
    settings_file: Path | None = None
    nbgrader_course: Path | None = None
    student: str = ""
    lessons: tuple[str, ...] = ()
    made_up: bool = False
    may_change_course: bool = False


def starting_point(store: Store, made_up: bool, has_paths: bool) -> Index:
    """The sample class makes way for a real one, and never the other way round."""
    earlier = store.load_index()
    if made_up and earlier.entries and not earlier.made_up:
        raise UserError(
            f"{store.folder} holds a real class. Give the sample a folder of its own, "
            "as in --out sample or `make grade OUT=sample`."
        )
    return Index() if earlier.made_up and (made_up or has_paths) else earlier


def update(store: Store, earlier: Index, request: Request, means: Means) -> tuple[Index, list[str]]:
    """The folder's new index, which is not yet saved, and what to tell the instructor."""
    out, course = store.folder, means.grader.conditions.course
    require_same_course(earlier, course, out, request.may_change_course)
    if earlier.had_settings_file and not request.settings_file:
        raise UserError(
            f"{out} was graded with a settings file, and there is none here. "
            "Name it with --settings, or name an empty file for the defaults."
        )
    # Whatever cannot be read should say so before the grading, not after it.
    settings = course.settings.model_dump(mode="json") | stored_policy(course.settings, course.root or Path())
    named = tuple(course[stem].stem for stem in request.lessons) or earlier.named_lessons
    roster_file = request.roster or (store.roster(earlier) if earlier.roster else None)
    roster = read_roster(roster_file) if roster_file else None
    assignment = Assignment(out, earlier, course, named, bool(roster or named), bool(request.nbgrader_course))

    is_trusted = means.grader.conditions.confinement == "none"
    if request.paths:
        submissions, notes = take_in(request.paths, store, course, roster.ids if roster else frozenset())
        owners = Owners(earlier.received, _people(earlier.entries, roster), out)
        incoming = [entry_of(each, store, is_trusted) for each in submissions]
        incoming = owners.assign(incoming, request.student) if request.student else owners.recognise(incoming)
        received = merged(earlier, incoming, request.paths, out)
        assignment.require_same(incoming, latest(received))
        keep_work(submissions, store)
        notes += owners.notes
    else:
        received = [replace(each, is_trusted=each.is_trusted or is_trusted) for each in earlier.received]
        incoming, notes = [], []

    counting = latest(received)
    lessons = assignment.lessons(counting, incoming)
    then = earlier.format_1_settings
    graded = grade_entries(
        list(assignment.fitted(counting, lessons)),
        store,
        means,
        None if then is None else Settings.model_validate(then),
    )
    stems = sorted({*lessons, *(entry.lesson for entry in graded.entries)} - {""})
    index = Index(
        graded.entries,
        settings,
        roster=store.keep_roster(request.roster) if request.roster else earlier.roster,
        made_up=request.made_up or earlier.made_up,
        course=str(request.nbgrader_course or earlier.course),
        had_settings_file=request.settings_file is not None,
        sheets={stem: course[stem].sheet for stem in stems},
        origins={stem: origin_of(stem, course, out, earlier.origins.get(stem)) for stem in stems},
        received=received,
        lessons=lessons,
        named_lessons=named,
        settings_file=Place.of(request.settings_file, out) if request.settings_file else None,
        term=earlier.term,
        format_1_settings=then,
    )
    if graded.reused:
        notes.append(f"{graded.reused} of {len(graded.entries)} were unchanged, and not graded again.")
    if earlier.roster and not request.roster:
        notes.append(f"Roster: the copy of {earlier.roster} from the last run. --roster replaces it.")
    return index, [*notes, *_what_happened(earlier, index, incoming, counting)]


def _people(entries: Sequence[Entry], roster: Roster | None) -> People:
    students = [entry.receipt.student for entry in entries]
    return People(students, match(roster, students) if roster else None)


def _what_happened(
    earlier: Index, index: Index, incoming: Sequence[Entry], counting: Sequence[Entry]
) -> Iterator[str]:
    def ids(entries: Sequence[Entry]) -> set[str]:
        return {entry.receipt.student.id for entry in entries}

    removed = ids(earlier.entries) - ids(index.entries)
    assigned = {each.work_digest: each.receipt.student.id for each in incoming if each.is_assigned}
    for entry in earlier.entries:
        if (name := entry.receipt.student.id) in removed and entry.work_digest in assigned:
            removed.remove(name)
            yield f"The work that was listed as {name} is now that of {assigned[entry.work_digest]}."
    if removed:
        yield f"Removed {some(sorted(removed))}, whose work is no longer in the path that it came from."
    if incoming and (kept := ids(index.entries) - ids(incoming)):
        yield f"Kept from earlier runs: {some(sorted(kept))}."
    digests = {(entry.receipt.student.id, entry.lesson): entry.work_digest for entry in counting}
    outdone = [
        each for each in incoming if digests.get((each.receipt.student.id, each.lesson)) != each.work_digest
    ]
    if outdone:
        yield (
            f"A later submission still counts for {some(sorted(ids(outdone)))}. "
            "To undo that, give the older file with --student."
        )
    strays = [entry for entry in incoming if entry.lesson not in ("", *index.lessons)]
    if others := sorted({entry.lesson for entry in strays}):
        options = " ".join(f"--lesson {stem}" for stem in sorted([*index.lessons, others[0]]))
        yield (
            f"{some(sorted(ids(strays)))} handed in {some(others)}, which this assignment does not have. "
            f"If the whole class was asked for it, add {options}."
        )
    if uncopied := [entry for entry in index.entries if not entry.source and not entry.result]:
        yield (
            f"An earlier treebook graded {some(sorted(ids(uncopied)))}, and kept no copy of the work. "
            "Those scores stand until you give their download again."
        )
