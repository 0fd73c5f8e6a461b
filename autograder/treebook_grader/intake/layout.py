"""Work out whose each file is: from a download's names, or else from the folders."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from treebook_grader.intake.entries import Entry, Unreadable
from treebook_grader.intake.lms_downloads import Upload, named_by_system, nbgrader_submitted, nbgrader_uploads
from treebook_grader.intake.recognise import Signature
from treebook_grader.intake.student_files import FileKind, StudentFile, is_paperwork
from treebook_grader.lessons.loading import HANDED_OUT
from treebook_grader.limits import Limits
from treebook_grader.people.ids import VERSION_WORD, WORD, spans
from treebook_grader.people.index import People
from treebook_grader.results import Student
from treebook_grader.settings import DEFAULT_FILE

DEEPEST_WRAPPER = 4
# Fewer names than this in a folder may well be one student's versions.
FEWEST_IN_A_SECTION = 4
# As in "ada (Bo's conflicted copy 2030-03-04).ipynb" and "ada.sync-conflict-20300304-090000-ABCDEFG.ipynb".
CONFLICT_COPY = re.compile(
    r"(?i)(?<=.)(?: \([^()]*\b[ck]onfli[^()]*(?:\(\d+\))?\)|[._](?:sync-)?conflict-\d[\w-]*)"
)
# The folders that treebook keeps in an instructor's course, known by their own path or one that they hold.
COURSE_MATERIAL = re.compile(
    r"handed-out|[^/]+/lesson\.md|lessons/[^/]+/lesson\.md"
    r"|build/(?:course|solutions)|solutions/treebook_solutions"
)
UNKNOWN_OWNER = (
    "Cannot tell whether {0} is one student's folder or holds several students. Give a --roster, "
    "or give {0} as a PATH of its own if it holds several, or else move the notebook to its top."
)


class Layout:
    """Finds the students in a path, through wrappers, sections and downloads."""

    def __init__(self, signatures: Sequence[Signature], limits: Limits, people: People) -> None:
        self._limits, self._functions = limits, {name for each in signatures for name in each.functions}
        # Those on the roster, and with them those who handed in earlier.
        self.listed, self.people = People(roster=people.roster), people
        self._lessons = [each.lesson for each in signatures]
        self._lessons += [one.name.removesuffix(".ipynb") for each in signatures for one in each.templates]
        self._topics = _words(" ".join(self._lessons))

    def uploads(self, given: Entry) -> list[Upload]:
        """Return everything in a path that the instructor gave. Raises Unreadable for a bad archive or folder."""
        if not given.is_folder and (named := named_by_system([given], self.listed.find)):
            return named
        if not (given.is_folder or given.is_zip or given.suffix == ".zip"):
            return [] if is_paperwork(given) else [Upload(self._owner(given), given)]
        given.where = ""  # Files are named by their path below it.
        folder = given.as_folder(self._limits)
        # The handout's own folder has the same name for every student.
        is_wrapped_handout = len(folder.contents) == 1 and _holds_kit(folder.contents[0])
        if given.is_zip and (is_wrapped_handout or self._is_one_students(folder)):
            return [Upload(self._owner(given), given)]
        if given.is_folder and self._is_somebodys(folder):
            return [self._plain(folder)]
        return self._in_folder(folder, depth=0)

    def is_nobodys(self, files: Sequence[StudentFile]) -> bool:
        """Whether one name's files are the instructor's own handout or scripts, and no student's."""
        student, entry = files[0].upload.student, files[0].upload.entry
        sent = [each for each in files if each.may_be_work]
        if student.lms or not sent or any(each.answered or each.kind is FileKind.BROKEN for each in sent):
            return False
        if any(each.kind is FileKind.LESSON for each in sent):
            return _may_be_the_handout(entry) and not self.listed.find(student.id)
        defined = {name for each in sent for name in re.findall(r"def (\w+)", each.text)}
        is_known = any(self.people.find(span.text) for span in spans(student.id))
        return all(each.is_script for each in sent) and not is_known and self._functions.isdisjoint(defined)

    def _in_folder(self, folder: Entry, depth: int) -> list[Upload]:
        if submitted := nbgrader_submitted(folder):
            return self._in_folder(submitted, depth + 1)
        found = named_by_system(folder.contents, self.listed.find)
        taken = {upload.entry for upload in found} | set(filter(is_paperwork, folder.contents))
        rest = [each for each in folder.contents if each not in taken and not _is_course_material(each)]
        is_alone, may_go_deeper = len(rest) == 1 and not found, depth < DEEPEST_WRAPPER
        wrappers = {each for each in rest if may_go_deeper and self._wraps_a_class(each, folder, is_alone)}
        sections, doubtful = self._sections([each for each in rest if each not in wrappers])
        for entry in rest:
            if entry not in wrappers and (collected := nbgrader_uploads(entry)):
                found += collected
            elif entry in wrappers or (entry in sections and may_go_deeper):
                inner = self._in_folder(entry.as_folder(self._limits), depth + 1)
                found += [replace(each, section=each.section or entry.where) for each in inner]
            else:
                doubt = UNKNOWN_OWNER.format(entry.where) if entry in doubtful or entry in sections else ""
                found.append(replace(self._plain(entry), doubt=doubt))
        return found

    def _wraps_a_class(self, entry: Entry, parent: Entry, is_alone: bool) -> bool:
        """Whether a folder or zip is a wrapper or a download, rather than one student's."""
        if not (entry.is_folder or entry.is_zip):
            return False
        if PurePosixPath(entry.name).stem.lower() in ("submissions", "submitted"):
            return True
        try:
            folder = entry.as_folder(self._limits)
        except Unreadable:
            return False
        students = _students_in_download(folder)
        if students > 1 or (is_alone and (students or nbgrader_submitted(folder))):
            return True
        if not is_alone or self._is_one_students(folder):
            return False
        # Zipping a folder wraps it once more, and so does unzipping on Windows.
        is_added = entry.is_folder and (parent.path is None or entry.name == parent.name)
        return is_added or (len(folder.contents) == 1 and _students_in_download(folder.contents[0]) > 1)

    def _is_one_students(self, folder: Entry) -> bool:
        """Whether it is a copy of the handout, an Otter export, or notebooks with their lessons' names."""
        if _holds_kit(folder) or "__zip_filename__" in folder.names:
            return True
        work = [each for each in folder.contents if not is_paperwork(each)]
        as_handed_out = rf"(?:{'|'.join(map(re.escape, self._lessons))})(?:-Copy\d+| \(\d+\))?\.\w+"
        return bool(work) and all(re.fullmatch(as_handed_out, each.name) for each in work)

    def _plain(self, entry: Entry) -> Upload:
        """Name the student after the file or folder. That name without the lesson's is an alias."""
        name, label = _stem(entry), self._label(entry)
        return Upload(Student(name, aliases=(label,) if label not in ("", name) else ()), entry)

    def _label(self, entry: Entry) -> str:
        """Return its name without any lesson's, or nothing if no word of that could be a student's."""
        name = _stem(entry)
        for lesson in self._lessons:
            name = name.replace(lesson, "").strip(" _-.") if lesson in name else name
        words = set(WORD.findall(name.casefold())) - self._topics
        return "" if all(map(VERSION_WORD.fullmatch, words)) else name

    def _holds_an_id(self, entry: Entry) -> bool:
        return any(self.people.find(span.text, by_name=False) for span in spans(self._label(entry)))

    def _owner(self, file: Entry) -> Student:
        """Return whose a file given by itself is. late/ann/hw.ipynb is Ann's, if she is known."""
        folder = file.path.parent.name if file.path else ""
        is_theirs = not VERSION_WORD.fullmatch(folder) and self.people.find(folder, by_name=False)
        return Student(folder) if is_theirs and not self._holds_an_id(file) else self._plain(file).student

    def _is_somebodys(self, folder: Entry) -> bool:
        """Whether a folder given by itself has a known student's name, and holds nobody else's work."""
        if not (self._label(folder) and self.people.find(folder.name, by_name=False)):
            return False
        named = list(filter(self._label, _parts(folder)))
        return len(named) < 2 and not (named_by_system(named) or any(map(self._holds_an_id, named)))

    def _sections(self, neighbours: Sequence[Entry]) -> tuple[set[Entry], set[Entry]]:
        """Return the folders that hold several students, and those that may. The rest are one student's."""
        parts = {each: _parts(each) for each in neighbours if each.is_folder}
        # Students' names differ, while the names that they give their work recur.
        uses = Counter(name for found in parts.values() for name in set(map(_folded, found)))
        sections, unclear = set(), {}
        for folder, found in parts.items():
            if self.listed.find(folder.name) or _holds_kit(folder):
                continue
            is_nameless = not (self._label(folder) or folder.name.isdigit())
            holds_listed = any(self.listed.find(self._label(each) or _stem(each)) for each in found)
            if holds_listed or (is_nameless and any(map(self._label, found))):
                sections.add(folder)
            elif students := self._possible_students(folder, found, uses):
                unclear[folder] = students
        # The unclear ones are like their neighbours, where those agree.
        others = filter(_holds_work, set(neighbours) - sections - unclear.keys())
        has_students = any(self._label(each) or _stem(each).isdigit() for each in others)
        subfolders = {folder: sum(each.is_folder for each in found) for folder, found in unclear.items()}
        crowded = {folder for folder, students in unclear.items() if len(students) > 1}
        large = {folder for folder, students in unclear.items() if len(students) >= FEWEST_IN_A_SECTION}
        doubtful = large | {folder for folder in unclear if subfolders[folder] > 1}
        if has_students:
            return sections, doubtful
        has_only_folders = any(all(part.is_folder for part in parts[each]) for each in crowded)
        if sections or large or has_only_folders or len(crowded) > 1:
            return sections | unclear.keys(), set()
        odd = {each for each in unclear if len(parts) > 1 and (subfolders[each] or crowded)}
        return sections, doubtful | odd | {each for each in crowded if len(unclear[each]) > 2}

    def _possible_students(self, folder: Entry, parts: Sequence[Entry], uses: Counter[str]) -> list[Entry]:
        """Return the parts that are not named after a version, a day, their folder or one another."""
        names = set(map(_folded, parts))
        students = [
            part
            for part in filter(self._label, parts)
            # So many names that recur are the same students again, as in two weeks' folders.
            if (uses[name := _folded(part)] == 1 or len(parts) >= 2 * FEWEST_IN_A_SECTION)
            and not re.match(r"\d{4}-\d\d-\d\d", name)
            and _words(name).isdisjoint(_words(folder.name))
            and (name.isdigit() or names.isdisjoint(name[:end] for end in range(1, len(name))))
        ]
        has_own_notebook = any(not each.is_folder and not self._label(each) for each in parts)
        return [] if has_own_notebook and len(students) < FEWEST_IN_A_SECTION else students


def _may_be_the_handout(entry: Entry) -> bool:
    """Whether an untouched folder or file is the instructor's. Only its name or its place can say so."""
    if entry.path is None:
        return False
    has_settings = any(entry.path.with_name(name).exists() for name in (DEFAULT_FILE.name, HANDED_OUT))
    is_home = has_settings or entry.path.parent == Path.cwd()
    return "handout" in entry.name.lower() or (is_home and _holds_kit(entry))


def _is_course_material(entry: Entry) -> bool:
    """Whether it is the kit, an instructor's lessons, the record of handouts, or what `treebook build` writes."""
    paths = [entry.name, *(f"{entry.name}/{name}" for name in entry.names)]
    paths += [f"{entry.name}/{each.name}/{name}" for each in entry.contents for name in each.names]
    return entry.is_kit or any(map(COURSE_MATERIAL.fullmatch, paths))


def _students_in_download(folder: Entry) -> int:
    """Count them. In a student's own folder, fig_1_2_loss.png only happens to look like Canvas's."""
    uploads = named_by_system(folder.contents)
    work = {each for each in folder.contents if each.is_folder or each.suffix in (".ipynb", ".py", ".zip")}
    is_download = 2 * len(work & {each.entry for each in uploads}) > len(work)
    return len({each.student.id for each in uploads}) if is_download else 0


def _holds_kit(folder: Entry) -> bool:
    return any(each.is_kit for each in folder.children)


def _holds_work(entry: Entry, suffixes: Sequence[str] = (".ipynb", ".zip")) -> bool:
    return any(each.suffix in suffixes for each in entry.walk(depth=6))


def _parts(folder: Entry) -> list[Entry]:
    """Return its notebooks and zips, and the folders that hold any. A script beside those may be a module."""
    found = list(filter(_holds_work, folder.contents))
    return found or [each for each in folder.contents if each.is_folder and _holds_work(each, (".py",))]


def _stem(entry: Entry) -> str:
    """Return the name without its ending, or the two endings of ada.ipynb.txt, or what a sync tool added."""
    name = CONFLICT_COPY.sub("", entry.name)
    return name if entry.is_folder else re.sub(r"(?i)(?<=.)\.(?:ipynb|py|tar)$", "", PurePosixPath(name).stem)


def _folded(entry: Entry) -> str:
    return _stem(entry).casefold()


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", name.casefold()))
