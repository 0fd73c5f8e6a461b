"""From the paths that an instructor gives to every hand-in: one for each student, attempt and lesson."""

import pickle
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import sha256
from operator import attrgetter
from os.path import commonprefix
from pathlib import Path

from treebook_grader.errors import UserError
from treebook_grader.files import write
from treebook_grader.intake.choice import FileChoice, attempts, choose
from treebook_grader.intake.entries import Entry, Unreadable, printable
from treebook_grader.intake.layout import Layout
from treebook_grader.intake.lms_downloads import Upload
from treebook_grader.intake.recognise import Signature, signatures
from treebook_grader.intake.student_files import student_files
from treebook_grader.lessons.loading import Course
from treebook_grader.limits import Limits
from treebook_grader.people.ids import normal_id
from treebook_grader.people.index import People
from treebook_grader.results import Receipt, Student
from treebook_grader.store.record import HandIn, MovablePath
from treebook_grader.wording import first_few
from treebook_grader.work import Work


def collect(
    paths: Sequence[Path],
    signatures: Sequence[Signature],
    limits: Limits,
    scratch: Path,
    ignore: Sequence[Path] = (),
    people: People | None = None,
) -> tuple[list[HandIn], list[str]]:
    """Return the hand-ins by student, lesson and time, and notes on what was passed over.

    Their work waits in the output folder's `scratch`, so that a large class need not fit in memory.
    `people` are those on the roster, and those who handed in earlier.
    """
    layout = Layout(signatures, limits, people or People())
    ignored, found, strays = frozenset(map(Path.resolve, (*ignore, scratch))), [], []
    for origin, uploads in _by_student(paths, layout, ignored, scratch.parent):
        files = [each for upload in uploads for each in student_files(upload, signatures, limits)]
        if layout.is_nobodys(files):
            strays.append(uploads[0].entry.where or uploads[0].entry.name)
            continue
        for attempt in attempts(files):
            serial = max(each.upload.serial for each in attempt)
            for lesson, choice in choose(attempt, files, signatures, limits).items():
                hand_in = _hand_in(lesson, choice, serial)
                found.append((origin, hand_in))
                if choice.work:
                    write(scratch / hand_in.result_key, pickle.dumps(choice.work))
    note = f"Passed over as no student's work, since it answers no lesson: {first_few(strays, 20)}."
    notes = [f"{note} A student whom --roster lists always gets a row."] if strays else []
    if not found:
        places = ", ".join(map(str, paths))
        raise UserError(" ".join([f"Nothing to grade: no submission was found in {places}.", *notes]))
    order = attrgetter("receipt.student.id", "lesson", "receipt.submitted_at", "upload")
    return sorted(_keep_namesakes_apart(found, layout.listed), key=order), notes


def waiting_work(hand_in: HandIn, scratch: Path) -> Work:
    """Return the work of a hand-in without a `problem`, from where `collect` left it."""
    return pickle.loads((scratch / hand_in.result_key).read_bytes())


def find_work(folder: Path, stem: str, course: Course, lessons: Sequence[Signature] = ()) -> FileChoice:
    """Return one lesson's work in one student's folder, chosen as `treebook grade` would choose it.

    `lessons` are those to tell apart, where the course does not hold them all.
    """
    lessons, limits = lessons or signatures(course), course.settings.limits
    entry = replace(Entry.on_disk(folder.resolve()), where="")
    files = student_files(Upload(Student(""), entry), lessons, limits)
    choices = choose(files, files, lessons, limits)
    other = f"This assignment is {stem}, but what was handed in is {' and '.join(choices)}."
    return choices.get(stem) or choices.get("") or FileChoice(choices[min(choices)].chosen, other)


def _by_student(
    paths: Sequence[Path], layout: Layout, ignored: frozenset[Path], out: Path
) -> Iterator[tuple[str, list[Upload]]]:
    """Yield each student's uploads in each download, after the origin within which their id means one person."""
    given = {path.resolve(): path for path in paths}
    given = {place: path for place, path in given.items() if not (place.exists() and place.parent in given)}
    # What tells each path from the others.
    names = {place: (place if place.is_dir() else place.with_suffix("")).parts for place in given}
    shared = len(commonprefix(list(names.values())))  # noqa: RUF071 (it is given components)
    downloads = defaultdict(list)
    for place, path in given.items():
        try:
            uploads = layout.uploads(Entry.on_disk(place, "", ignored))
        except FileNotFoundError as error:
            raise UserError(f"There is no file or folder at {path}.") from error
        except (OSError, Unreadable) as error:
            raise UserError(f"Cannot read {path}. {error}") from error
        label, source = printable("/".join(names[place][shared:]) or place.name), MovablePath.of(place, out)
        for upload in uploads:
            where = "/".join(filter(None, [label if len(given) > 1 else "", upload.section])) or label
            # A shell's pattern gives the files of one download one by one.
            folder = place.parent if upload.entry.path == place and upload.student.lms else place
            downloads[folder, upload.section].append((where, replace(upload, source=source)))
    for download in downloads.values():
        # Several plainly named files may hold one id of the roster's.
        plain = {upload.student for _, upload in download if not upload.student.lms}
        claims = layout.people.roster.claims(plain) if layout.people.roster else {}
        owners = {student: claim.people for student, claim in claims.items() if claim.is_certain}
        students = defaultdict(list)
        for where, each in download:
            students[owners.get(each.student, each.student.id), _origin(each.student, where)].append(each)
        yield from ((origin, uploads) for (_, origin), uploads in students.items())


def _hand_in(lesson: str, choice: FileChoice, serial: int) -> HandIn:
    chosen, sent = choice.chosen, choice.chosen.upload
    return HandIn(
        Receipt(sent.student, choice.file, sent.time, sent.late, choice.notes, sent.return_name, sent.group),
        lesson,
        work_digest=_digest(choice, with_outputs=False),
        full_digest=_digest(choice, with_outputs=True),
        problem=choice.problem,
        is_empty=not chosen.may_be_work,
        answered=chosen.answered if choice.work else 0,
        is_main=chosen.is_main,
        upload=serial,
        source=sent.source,
    )


def _digest(choice: FileChoice, with_outputs: bool) -> str:
    """Hash what bears on the result. Cell ids do not, nor do outputs other than those of `check`."""
    digest = sha256(choice.problem.encode())
    if choice.work:
        for cell in choice.work.cells:
            output = cell.output if with_outputs else ""
            digest.update(f"{cell.kind} {len(cell.source)}\n{cell.source}{output}".encode())
            if cell.notebook:
                digest.update(f"{cell.notebook} {cell.label} {cell.id}".encode())
            if cell.attachments:
                digest.update(repr(sorted(cell.attachments.items())).encode())
        for name, content in sorted(choice.work.files.items()):
            digest.update(f"file {name!r} {len(content)}\n".encode() + content)
        digest.update(choice.work.python.encode())
    return digest.hexdigest()


def _origin(student: Student, label: str) -> str:
    """Return where an id is known to mean one person: in all downloads of a system, or in one plain folder."""
    if student.lms == "gradescope":  # Ids there are typed in, and need not be unique.
        return " ".join(student.aliases) or student.lms
    if student.lms in ("moodle", "brightspace"):  # The same number may also stand for a group.
        return student.name
    return label if student.lms in ("", "nbgrader") else student.lms


def _keep_namesakes_apart(found: list[tuple[str, HandIn]], listed: People) -> Iterator[HandIn]:
    """Rename an id that has one lesson from two origins. It may be two people, unless the roster has it."""
    origins = defaultdict(set)
    for origin, each in found:
        origins[each.receipt.student.lms, normal_id(each.receipt.student.id), each.lesson].add(origin)
    clashing = {(lms, id) for (lms, id, _), places in origins.items() if len(places) > 1}
    taken = {each.receipt.student.id for _, each in found}
    for origin, hand_in in found:
        student = hand_in.receipt.student
        if (student.lms, normal_id(student.id)) in clashing and (student.lms or not listed.find(student.id)):
            new_id = f"{student.id} ({origin})"
            while new_id in taken:
                new_id += "+"
            student = replace(student, id=new_id, aliases=(*student.aliases, student.id))
        yield replace(hand_in, receipt=replace(hand_in.receipt, student=student))
