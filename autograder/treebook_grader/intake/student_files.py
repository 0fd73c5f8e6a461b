"""Look through what one student handed in: say what each file is, and which files their notebook may need."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from pathlib import PurePosixPath

from treebook_grader.intake.entries import (
    DEEPEST_FOLDER,
    KIT_NAME,
    MEGABYTE,
    Entry,
    UnpackingAllowance,
    Unreadable,
)
from treebook_grader.intake.lms_downloads import Upload
from treebook_grader.intake.notebooks import Notebook, other_format, parse, read_bounded, unrun_notebook
from treebook_grader.intake.recognise import Finding, NoLessonFound, Signature, guess_lesson, recognise
from treebook_grader.limits import Limits

DEEPEST_ZIP = 3
PAPERWORK_NAMES = {"index.html", "Makefile", "LICENSE", "README", "__zip_filename__", "nbgrader_config.py"}
PAPERWORK_SUFFIXES = {
    *(".md", ".txt", ".json", ".yml", ".yaml", ".toml", ".cfg", ".ini", ".lock", ".log", ".db", ".otter"),
    *(".csv", ".tsv", ".xls", ".xlsx", ".pyc"),
}
ARCHIVE_SUFFIXES = {".zip", ".rar", ".7z", ".gz", ".tgz", ".tar"}
PRINTOUT_SUFFIXES = {".pdf", ".html", ".htm", ".docx"}
# Any other file, such as a second notebook or a picture, comes along only if the work names it.
OWN_FILE_SUFFIXES = {".py", ".csv", ".tsv", ".json", ".npy", ".npz", ".data", ".dat"}
WORK_NAME = re.compile(r"(?i)\.(?:ipynb|py)(?:\.txt|\.json)?$")
NOTEBOOK_START = re.compile(rb'[^{\w]{0,100}\{.*"(?:cells|nbformat|worksheets|kernelspec)"', re.DOTALL)
SCRIPT_LINE = re.compile(rb"(?m)^(?:def \w+\(|from treebook |# %%|# In\[)")
UNREAD = Notebook(())


class FileKind(Enum):
    """What a file is, in the order of how much each kind says about why nothing could be graded."""

    LESSON = auto()
    BROKEN = auto()  # A notebook or an archive that cannot be read, and so may hide work.
    FOREIGN = auto()  # A sound notebook or script of no lesson.
    OTHER = auto()
    PAPERWORK = auto()
    KIT = auto()


@dataclass(frozen=True, kw_only=True)
class StudentFile(Finding):
    """One of a student's files, with one lesson that it holds or else the `cause` why it cannot be graded."""

    upload: Upload
    entry: Entry
    kind: FileKind
    cause: str = "No notebook was handed in."
    notebook: Notebook = UNREAD

    @property
    def may_be_work(self) -> bool:
        return self.kind not in (FileKind.PAPERWORK, FileKind.KIT)

    @property
    def is_script(self) -> bool:
        """Whether it is a module or a program, in any language, with no sign of a lesson."""
        if self.kind is FileKind.OTHER:
            head = self.entry.head
            return bool(head) and b"\0" not in head and not other_format(head) and not self.lesson
        is_notebook = self.entry.suffix == ".ipynb" or self.notebook.is_json
        return self.kind is FileKind.FOREIGN and not is_notebook and not self.lesson

    @property
    def text(self) -> str:
        return "\n".join(cell.source for cell in self.notebook.cells)

    @property
    def place(self) -> PurePosixPath:
        """Its path among the student's files, as if each zip were unpacked where it lies."""
        top = self.upload.entry
        if self.entry is top and not top.is_folder:
            return PurePosixPath(top.name if self.upload.own_name is None else self.upload.own_name)
        *folders, name = self.entry.where.removeprefix(top.where).split("/")
        return PurePosixPath(*(each for each in folders if not each.lower().endswith(".zip")), name)


def is_paperwork(entry: Entry) -> bool:
    """Whether it is a README, a roster or a receipt, which loose in a class's folder is nobody's work."""
    if entry.name in PAPERWORK_NAMES:
        return not entry.is_folder
    return entry.suffix in PAPERWORK_SUFFIXES and not _looks_like_work(entry)


def _looks_like_work(entry: Entry) -> bool:
    """Whether its name or its first bytes are those of a notebook or a script."""
    head = entry.head.replace(b"\0", b"")  # Enough to see through UTF-16.
    is_script = entry.suffix in ("", ".txt") and SCRIPT_LINE.search(head)
    return bool(WORK_NAME.search(entry.name) or is_script or NOTEBOOK_START.match(head))


def student_files(upload: Upload, signatures: Sequence[Signature], limits: Limits) -> list[StudentFile]:
    """Return at least one file: all in the upload's folders and zips, each once for every lesson in it."""
    handed_out = {name for each in signatures for name in each.files if not name.endswith((".ipynb", ".zip"))}

    def walk(entry: Entry, allowance: UnpackingAllowance | None, zips: int) -> Iterator[StudentFile]:
        file, data, notebook = partial(StudentFile, upload=upload, entry=entry), b"", UNREAD
        try:
            if entry.is_kit or is_paperwork(entry) or (entry.name in handed_out and not entry.is_folder):
                yield file(kind=FileKind.KIT if entry.is_kit else FileKind.PAPERWORK)
            elif entry.is_folder or entry.is_zip:
                if zips + entry.is_zip > DEEPEST_ZIP or entry.where.count("/") > DEEPEST_FOLDER:
                    raise Unreadable("It lies too deep inside other zips or folders.")
                allowance = allowance or (entry.allowance(limits) if entry.is_zip else None)
                for child in entry.as_folder(limits, allowance).contents:
                    yield from walk(child, allowance, zips + entry.is_zip)
            elif entry.suffix == ".py" and not entry.size:
                raise NoLessonFound("The file is empty.")
            elif _looks_like_work(entry):
                notebook = parse(data := read_bounded(entry, limits))
                for each in recognise(notebook, signatures, entry.where):
                    yield file(kind=FileKind.LESSON, cause="", notebook=notebook, **vars(each))
            else:
                cause = other_format(entry.read(100)) or "The file is not a notebook."
                raise Unreadable(cause if entry.size else "The file is empty.")
        except Unreadable as error:
            lesson = guess_lesson(entry.name, data.decode(errors="ignore"), signatures)
            if isinstance(error, NoLessonFound):
                kind, lesson = FileKind.FOREIGN, error.lesson or lesson
            elif (
                entry.is_folder or entry.is_zip or entry.suffix in ARCHIVE_SUFFIXES or _looks_like_work(entry)
            ):
                kind = FileKind.BROKEN
            else:
                kind, lesson = FileKind.OTHER, lesson if entry.suffix in PRINTOUT_SUFFIXES else ""
            yield file(kind=kind, lesson=lesson, cause=str(error), notebook=notebook)

    found = list(walk(upload.entry, None, zips=0))
    return found or [StudentFile(upload=upload, entry=upload.entry, kind=FileKind.PAPERWORK)]


def own_files(
    chosen: StudentFile, others: Sequence[StudentFile], limits: Limits
) -> dict[PurePosixPath, tuple[StudentFile, bytes]]:
    """Return the modules, notebooks and data that come with a notebook, by path from its folder."""

    def distance(file: StudentFile) -> tuple:
        """Of the files that would have one path, the nearer counts, and then the later."""
        upload, is_below = file.upload, file.place.is_relative_to(chosen.place.parent)
        is_same = (upload is chosen.upload, upload.when == chosen.upload.when)
        return *is_same, is_below, upload.order, -len(file.place.parts)

    waiting: dict[PurePosixPath, StudentFile] = {}
    others = [each for each in others if each.entry is not chosen.entry and not each.entry.is_folder]
    for file in sorted(others, key=distance, reverse=True):
        for path in _paths(file, chosen):
            waiting.setdefault(path, file)
    taken: dict[PurePosixPath, tuple[StudentFile, bytes]] = {}
    room, text = limits.own_files_mb * MEGABYTE, chosen.text
    while len(taken) < limits.own_files:
        named = (path for path in waiting if is_named(path, text))
        usual = (path for path in waiting if path.suffix.lower() in OWN_FILE_SUFFIXES)
        if not (wanted := next(named, None) or next(usual, None)):
            break
        file = waiting.pop(wanted)
        clashes = any(wanted.is_relative_to(path) or path.is_relative_to(wanted) for path in taken)
        with suppress(Unreadable):
            if not clashes and (content := _content(file, room)) is not None:
                taken[wanted] = file, content
                room -= len(content)
                text += file.text
    return taken


def _paths(file: StudentFile, chosen: StudentFile) -> list[PurePosixPath]:
    """Return the paths that the work may know a file by. One outside its folder is put below it."""
    shared = next(folder for folder in chosen.place.parents if file.place.is_relative_to(folder))
    path = file.place.relative_to(shared)
    if not path.name or ".." in path.parts or KIT_NAME.fullmatch(path.parts[0].removesuffix(".py")):
        return []
    return [path.with_name(as_written(path.name)), path] if file.upload.serial else [path]


def _content(file: StudentFile, room: float) -> bytes | None:
    if file.notebook.is_json:
        content = unrun_notebook(file.notebook.cells)
        return content if len(content) <= room else None
    return file.entry.read() if file.entry.size <= room else None


def as_written(name: str) -> str:
    """Return a file's name without the number that Canvas and browsers add to one they have seen before."""
    return re.sub(r"(?<=.)(?:-\d+| ?\(\d+\))(?=\.\w+$)", "", name)


def is_named(path: PurePosixPath, text: str) -> bool:
    """Whether the text of a notebook mentions the file."""
    if path.suffix in (".py", ".ipynb"):
        return path.stem in text and bool(re.search(rf"\b{re.escape(path.stem)}\b", text))
    return path.name in text
