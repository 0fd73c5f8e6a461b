"""Work out whose each file is: from a download's names, or else from the folders."""

import re
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from treebook_grader.intake.archives import is_zip, open_zip
from treebook_grader.intake.downloads import blackboard, brightspace, canvas, gradescope, moodle, nbgrader
from treebook_grader.intake.entries import Entry, Unreadable, contents, is_kit, names_in, own_stem
from treebook_grader.intake.handins import Handin
from treebook_grader.intake.home import is_course_material
from treebook_grader.intake.paperwork import is_paperwork
from treebook_grader.intake.sections import Holds, who_is_in
from treebook_grader.limits import Limits
from treebook_grader.results import Student

SYSTEMS = (gradescope.handins, moodle.handins, brightspace.handins, blackboard.handins)
WRAPPER_NAMES = {"submissions", "submitted"}
DEEPEST_WRAPPER = 4
OTTER_MARK = "__zip_filename__"
UNKNOWN_OWNER = (
    "Cannot tell whether {0} is one student's folder or holds several students. Give a --roster, "
    "or give {0} as a PATH of its own if it holds several, or else move the notebook to its top."
)


@dataclass
class Layout:
    lessons: Sequence[str]
    limits: Limits
    scratch: Path
    # Keeps the downloads open.
    stack: ExitStack
    # The roster's ids and names, in lower case.
    known: Collection[str] = ()

    def handins(self, given: Entry) -> list[Handin]:
        """Everything in a path that the instructor gave. Raises Unreadable for a bad archive or folder."""
        if not given.is_folder and (named := _named_by_system([given], self.known)):
            return named
        if not given.is_folder and not is_zip(given):
            if given.suffix == ".zip":
                raise Unreadable("The zip is damaged, or not a zip at all.")
            return [] if is_paperwork(given) else [_plain(given)]
        given.where = ""  # Files are named by their path below it.
        folder = self._enter(given, self.stack)
        if not given.is_folder and (self._is_one_students(folder) or _is_wrapped_handout(folder)):
            return [Handin(_plain(given).student, folder)]
        return self._in_folder(folder, depth=0)

    def _enter(self, entry: Entry, stack: ExitStack) -> Entry:
        if entry.is_folder:
            return entry
        return open_zip(entry, self.limits, self.scratch, stack)

    def _in_folder(self, folder: Entry, depth: int) -> list[Handin]:
        entries = [entry for entry in contents(folder) if not is_kit(entry)]
        if submitted := nbgrader.submitted_folder(entries):
            return self._in_folder(submitted, depth + 1)
        found = _named_by_system(entries, self.known)
        taken = {handin.entry for handin in found}
        rest = [
            each for each in entries if not (each in taken or is_paperwork(each) or is_course_material(each))
        ]
        is_alone = len(rest) == 1 and not found
        classes = [
            each for each in rest if depth < DEEPEST_WRAPPER and self._holds_a_class(each, folder, is_alone)
        ]
        rest = [each for each in rest if each not in classes]
        holds = who_is_in(rest, self.lessons, self.known)
        for entry in rest:
            if collected := nbgrader.handins([entry]):
                found += collected
            elif holds.get(entry) is Holds.STUDENTS and depth < DEEPEST_WRAPPER:
                classes.append(entry)
            elif holds.get(entry, Holds.ONE_STUDENT) is Holds.ONE_STUDENT:
                found.append(_plain(entry))
            else:
                found.append(replace(_plain(entry), doubt=UNKNOWN_OWNER.format(entry.where)))
        for entry in classes:
            section = self._in_folder(self._enter(entry, self.stack), depth + 1)
            found += [replace(each, section=each.section or entry.where) for each in section]
        return found

    def _holds_a_class(self, entry: Entry, parent: Entry, is_alone: bool) -> bool:
        """Whether a folder or zip is a wrapper or a download, rather than one student's."""
        if not entry.is_folder and not is_zip(entry):
            return False
        if PurePosixPath(entry.name).stem.lower() in WRAPPER_NAMES:
            return True
        with ExitStack() as stack:
            try:
                folder = self._enter(entry, stack)
                inside = contents(folder)
            except Unreadable:
                return False
            students = _students_in_download(inside)
            if students > 1 or (is_alone and (students or nbgrader.submitted_folder(inside))):
                return True
            if not is_alone or self._is_one_students(folder):
                return False
            if len(inside) == 1 and names_in(inside[0]) and _students_in_download(contents(inside[0])) > 1:
                return True
            # Zipping a folder wraps it once more, and so does unzipping on Windows.
            return entry.is_folder and (parent.path is None or entry.name == parent.name)

    def _is_one_students(self, folder: Entry) -> bool:
        """A copy of the handout, an Otter export, or notebooks that all still have their lessons' names."""
        inside = contents(folder)
        if any(is_kit(entry) or entry.name == OTTER_MARK for entry in inside):
            return True
        work = [entry for entry in inside if not is_paperwork(entry)]
        as_handed_out = rf"(?:{'|'.join(map(re.escape, self.lessons))})(?:-Copy\d+| \(\d+\))?\.\w+"
        return bool(work) and all(re.fullmatch(as_handed_out, entry.name) for entry in work)


def _is_wrapped_handout(folder: Entry) -> bool:
    """The folder inside has the same name in every student's zip, so it cannot name the student."""
    inside = contents(folder)
    return len(inside) == 1 and inside[0].is_folder and any(map(is_kit, inside[0].children()))


def _students_in_download(entries: Sequence[Entry]) -> int:
    """0 for a student's own folder, where fig_1_2_loss.png only happens to look like a name of Canvas's."""
    handins = _named_by_system(entries)
    named = {handin.entry for handin in handins}
    work = [entry for entry in entries if entry.is_folder or entry.suffix in (".ipynb", ".py", ".zip")]
    if 2 * sum(entry in named for entry in work) <= len(work):
        return 0
    return len({handin.student.id for handin in handins})


def _named_by_system(entries: Sequence[Entry], known: Collection[str] = ()) -> list[Handin]:
    found: list[Handin] = []
    for system in SYSTEMS:
        found += system(entries)
        taken = {handin.entry for handin in found}
        entries = [entry for entry in entries if entry not in taken]
    # Canvas comes last, since its names are the least telling.
    return found + canvas.handins(entries, known)


def _plain(entry: Entry) -> Handin:
    return Handin(Student(own_stem(entry)), entry)
