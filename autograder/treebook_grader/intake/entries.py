"""Files and folders, seen alike on disk and in a zip. No name from a zip is ever used to write a file."""

import os
import posixpath
import re
import shutil
import stat
import unicodedata
import weakref
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from treebook_grader.limits import Limits

MEGABYTE = 1 << 20
# The most of one file that is held in memory.
LARGEST_READ_MB = 50
# Notebooks shrink about tenfold. A small zip may always hold a few notebooks of the greatest size.
GREATEST_EXPANSION, FREE_NOTEBOOKS = 200, 2
DEEPEST_FOLDER, LONGEST_PATH = 64, 1024
ZIPS_IN_DISGUISE = {".docx", ".xlsx", ".pptx", ".odt", ".ods", ".odp", ".pages", ".numbers", ".npz", ".whl"}
DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError, OverflowError)
KIT_NAME = re.compile(r"treebook(_[a-z]+)?")
CLUTTER = {"__MACOSX", "__pycache__", "site-packages", "node_modules", "Thumbs.db", "desktop.ini"}
# A folder that holds all the names of one of these sets is an environment, or the output of an earlier run.
ENVIRONMENTS = ({"pyvenv.cfg"}, {"conda-meta"})
OUTPUT_FOLDERS = ({"grades.csv", "exercises.csv"}, {"results", ".lock"}, {"term.csv"})
# What editors and spreadsheets save. Others, such as UTF-7, would find escapes in plain code.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "iso8859-9", "mac-roman"),
    *("cp874", "cp932", "cp949", "big5", "gb18030", *(f"cp{page}" for page in range(1250, 1259))),
)


class Unreadable(Exception):
    """The message is the cause, in a sentence for instructor and student."""


@dataclass
class UnpackingAllowance:
    """What a student's zip, and every zip inside it, may still unpack to."""

    size: float
    files: int


@dataclass(eq=False)
class Entry:
    """A file or folder. Only one on disk has a `path`. A zip stays open while any of its entries is in use."""

    name: str
    # Its path below what the instructor gave.
    where: str
    kind: int = stat.S_IFDIR
    size: int = 0
    packed_size: int = 0
    opener: Callable[[], IO] | None = None
    path: Path | None = None
    ignored: frozenset[Path] = frozenset()

    @classmethod
    def on_disk(cls, path: Path, parent: str = "", ignored: frozenset[Path] = frozenset()) -> "Entry":
        status, name = path.lstat(), printable(path.name)
        where, kind, size = posixpath.join(parent, name), stat.S_IFMT(status.st_mode), status.st_size
        return cls(name, where, kind, size, size, partial(path.open, "rb"), path, ignored)

    @property
    def is_folder(self) -> bool:
        return self.kind == stat.S_IFDIR

    @cached_property
    def suffix(self) -> str:
        return "" if self.is_folder else PurePosixPath(self.name).suffix.lower()

    @cached_property
    def children(self) -> list["Entry"]:
        """All that a folder holds. One that cannot be listed holds nothing, and `as_folder` gives the cause."""
        with suppress(OSError):
            paths = set(self.path.iterdir()) - self.ignored if self.path and self.is_folder else ()
            return [Entry.on_disk(path, self.where, self.ignored) for path in paths]
        return []

    @cached_property
    def names(self) -> set[str]:
        return {each.name for each in self.children}

    @cached_property
    def contents(self) -> list["Entry"]:
        """The children by name, without what tools and operating systems leave behind."""
        return sorted((each for each in self.children if not each.is_clutter), key=lambda each: each.name)

    @property
    def is_clutter(self) -> bool:
        if self.name in CLUTTER or self.name.startswith((".", "~$")):
            return True
        is_marked = any(marks <= self.names for marks in ENVIRONMENTS + OUTPUT_FOLDERS)
        # After `python -m venv .` a student's own folder is an environment too.
        return is_marked and not any(each.suffix == ".ipynb" for each in self.children)

    @property
    def is_kit(self) -> bool:
        """Whether it is one of the course's packages. A student may also call their whole folder `treebook`."""
        return bool(KIT_NAME.fullmatch(self.name)) and "__init__.py" in self.names

    @cached_property
    def head(self) -> bytes:
        """The first bytes, if there are any to be had. Reading the whole file reports why not."""
        try:
            return self.read(4096)
        except Unreadable:
            return b""

    @property
    def is_zip(self) -> bool:
        return self.suffix not in ZIPS_IN_DISGUISE and self.head.startswith((b"PK\x03\x04", b"PK\x05\x06"))

    def walk(self, depth: int = DEEPEST_FOLDER) -> Iterator["Entry"]:
        """Yield this entry and all below it, other than clutter and the files of the course's packages."""
        yield self
        for each in self.contents if depth and not self.is_kit else ():
            yield from each.walk(depth - 1)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open the file. Raises Unreadable, also for an error during reading."""
        # A link could lead to the solutions or to a classmate's work, and a pipe would never end.
        if self.kind == stat.S_IFLNK:
            raise Unreadable("The file is a link, and links are not followed.")
        if self.kind != stat.S_IFREG or not self.opener:
            raise Unreadable("The file is not an ordinary file.")
        try:
            with self.opener() as stream:
                yield stream
        except DAMAGE as error:
            cause = f"could not be read: {getattr(error, 'strerror', error)}"
            raise Unreadable(f"The file {cause if self.path else 'is damaged inside its zip'}.") from error

    def read(self, at_most: int | None = None) -> bytes:
        with self.open() as stream:
            # Always a count, so that a zip that understates a size cannot fill the memory.
            return stream.read(at_most or self.size + 1)

    def allowance(self, limits: Limits) -> UnpackingAllowance:
        free = FREE_NOTEBOOKS * limits.notebook_mb * MEGABYTE
        return UnpackingAllowance(free + GREATEST_EXPANSION * self.packed_size, limits.archive_files)

    def as_folder(self, limits: Limits, allowance: UnpackingAllowance | None = None) -> "Entry":
        """Return this folder, or this zip as a folder once it is checked. Raises Unreadable.

        A zip with no `allowance` is a class's download, where one student's huge file must not stop the rest.
        """
        if self.is_folder:
            if self.path and not os.access(self.path, os.R_OK | os.X_OK):
                raise Unreadable("The folder could not be opened: Permission denied.")
            return self
        largest = float("inf") if allowance else min(limits.notebook_mb, LARGEST_READ_MB) * MEGABYTE
        allowance = allowance or self.allowance(limits)
        archive = self._archive(limits, allowance)
        sizes = [member.file_size for member in archive.infolist()]
        if len(sizes) > allowance.files:
            raise Unreadable(f"The zip holds more than {limits.archive_files:,} files (archive_files).")
        readable = sum(size for size in sizes if size <= largest)
        _check_expansion(sum(sizes), readable > allowance.size, limits)
        allowance.size -= readable
        allowance.files -= len(sizes)
        return _tree(archive, Entry(self.name, self.where))

    def _archive(self, limits: Limits, allowance: UnpackingAllowance) -> ZipFile:
        try:
            if self.path:
                return ZipFile(self.path)
            # Inside its own zip, seeking backwards would unpack this one again for every file.
            _check_expansion(self.size, self.size > allowance.size, limits)
            copy = TemporaryFile()  # noqa: SIM115
            with self.open() as stream:
                shutil.copyfileobj(stream, copy)
            weakref.finalize(archive := ZipFile(copy), copy.close)
            return archive
        except DAMAGE as error:
            raise Unreadable("The zip is damaged or cut off (truncated).") from error


def _check_expansion(size: int, is_over_allowance: bool, limits: Limits) -> None:
    unpacked = f"The zip would unpack to {size / MEGABYTE:,.0f} MB"
    if size > limits.archive_mb * MEGABYTE:
        raise Unreadable(f"{unpacked}, over the limit of {limits.archive_mb:g} MB (archive_mb).")
    if is_over_allowance:
        raise Unreadable(f"{unpacked}, out of all proportion to its own size.")


def _tree(archive: ZipFile, root: Entry) -> Entry:
    """Return the empty folder `root` with the zip's members in it."""
    folders: dict[tuple[Entry, str], Entry] = {}
    for info in archive.infolist():
        name = info.filename.replace("\\", "/")
        if not info.flag_bits & 0x800:
            with suppress(UnicodeError):  # macOS and Info-ZIP write UTF-8 without saying so.
                name = name.encode("cp437").decode()
        parts = [printable(part) for part in name.split("/") if part not in ("", ".")]
        if ".." in parts or (parts and re.match(r"/|[A-Za-z]:/", name)):
            raise Unreadable(f"The zip holds a path that leads outside it: {name[:100]!r}.")
        if len(name) > LONGEST_PATH:
            raise Unreadable(f"The zip holds a path of over {LONGEST_PATH} characters.")
        file_name = parts.pop() if parts and not name.endswith("/") else None
        folder = root
        for part in parts:
            if (folder, part) not in folders:
                folders[folder, part] = _add(folder, part)
            folder = folders[folder, part]
        if file_name:
            file = _add(folder, file_name)
            file.kind = stat.S_IFLNK if stat.S_ISLNK(info.external_attr >> 16) else stat.S_IFREG
            file.size, file.packed_size = info.file_size, info.compress_size
            file.opener = partial(_open_member, archive, info)
    # The links in a virtual environment are harmless, since clutter is never looked at.
    if link := next((each for each in root.walk() if each.kind == stat.S_IFLNK), None):
        raise Unreadable(f"The zip holds a link, {link.name!r}, and links are not followed.")
    return root


def _add(folder: Entry, name: str) -> Entry:
    folder.children.append(Entry(name, posixpath.join(folder.where, name)))
    return folder.children[-1]


def _open_member(archive: ZipFile, info: ZipInfo) -> IO[bytes]:
    if info.flag_bits & 1:
        raise Unreadable("The zip is protected by a password.")
    # Python puts no bound on what one read of the other methods unpacks to.
    if info.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise Unreadable("The zip uses an unusual compression method. Zip the files again.")
    return archive.open(info)


def decode(data: bytes) -> str:
    import chardet

    # chardet would try each plus sign in a picture's base64 as the start of UTF-7, which is most of its time.
    found = chardet.detect(data.replace(b"+", b"*"), max_bytes=len(data) + 1, include_encodings=ENCODINGS)
    return data.decode(found["encoding"] or "utf-8", errors="replace")


def printable(name: str) -> str:
    """Return the name with one spelling of accents, and nothing that a terminal or a UTF-8 file refuses."""
    name = unicodedata.normalize("NFC", name)
    return re.sub(r"[\0-\x1f\x7f-\x9f\ud800-\udfff]", lambda char: ascii(char[0])[1:-1], name)
