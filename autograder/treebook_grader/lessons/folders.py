"""A lesson's folder: its files, and its modules, imported apart from every other folder's."""

import inspect
import mimetypes
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any, TypeVar

from treebook.exercises import DATA_FOLDERS
from treebook_grader.digests import repr_digest
from treebook_grader.errors import AuthorError

Export = TypeVar("Export")

PROSE, GLOSSARY, ANSWERS, PROBLEMS = "lesson.md", "glossary.md", "answers.py", "problems.py"
# How the name of every package that is made of a lesson's folder begins.
PACKAGE_PREFIX = "treebook_lesson_"
_OTHER_ANSWERS = "other_answers/*.py"
_FOR_STUDENTS = re.compile(r"data/.*|(exercises|plots)[^/]*\.py")
_TYPES = mimetypes.MimeTypes()
_TYPES.add_type("image/webp", ".webp")


def picture_type(name: str) -> str:
    """Return a file's media type, such as "image/png", or "" if it is no picture."""
    kind = _TYPES.guess_type(name)[0] or ""
    return kind if kind.startswith("image/") else ""


def files_below(folder: Path) -> dict[str, bytes]:
    """Give a folder's files by path, without hidden ones and Python's caches."""
    files: dict[str, bytes] = {}
    for place, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "__pycache__"]
        paths = [Path(place, name) for name in names if not name.startswith(".")]
        files |= {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths if path.is_file()}
    return dict(sorted(files.items()))


@dataclass(frozen=True, eq=False)
class LessonFolder:
    stem: str
    path: Path

    @property
    def is_imported(self) -> bool:
        """Whether it holds an nbgrader or Otter assignment, and no lesson in our format."""
        return not any((self.path / name).exists() for name in (PROSE, ANSWERS))

    @cached_property
    def files(self) -> dict[str, bytes]:
        """What the author wrote, by path within the folder."""
        if self.is_imported:
            return files_below(self.path)
        data = [path for name in DATA_FOLDERS for path in (self.path / name).rglob("*")]
        pictures = [path for path in self.path.rglob("*") if picture_type(path.name)]
        code = [*self.path.glob("*.py"), *self.path.glob(_OTHER_ANSWERS)]
        paths = {self.path / PROSE, self.path / GLOSSARY, *code, *data, *pictures}
        names = sorted(path.relative_to(self.path).as_posix() for path in paths if path.is_file())
        written = [name for name in names if not PurePosixPath(name).name.startswith("__")]
        return {name: (self.path / name).read_bytes() for name in written if "/." not in f"/{name}"}

    @property
    def student_files(self) -> dict[str, bytes]:
        """The files that are handed out as they are."""
        return {name: content for name, content in self.files.items() if _FOR_STUDENTS.fullmatch(name)}

    @property
    def other_answers(self) -> list[str]:
        """The text of each file of further right answers, from which the tutor borrows lines."""
        return [self.text(name) for name in self.files if PurePosixPath(name).match(_OTHER_ANSWERS)]

    @cached_property
    def digest(self) -> str:
        """A digest of its files, which is the same for a copy that was checked out with other line ends."""
        files = [(name, content.replace(b"\r\n", b"\n")) for name, content in self.files.items()]
        hashes = [(name, sha256(content).hexdigest()) for name, content in files]
        return repr_digest((self.stem, hashes))

    def text(self, name: str) -> str:
        if name not in self.files:
            raise self.error(name, None, f"This file is missing. Every lesson has {PROSE} and {ANSWERS}.")
        try:
            return self.files[name].decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
        except UnicodeDecodeError as error:
            line = error.object[: error.start].count(b"\n") + 1
            raise self.error(name, line, "This is not UTF-8 text. Save the file as UTF-8.") from None

    def module(self, name: str) -> ModuleType | None:
        """Import one of its files, if it is there. They import each other as `from . import answers`."""
        if f"{name}.py" not in self.files:
            return None
        package = PACKAGE_PREFIX + sha256(f"{self.path}/{self.digest}".encode()).hexdigest()[:16]
        if package not in sys.modules:
            spec = ModuleSpec(package, None, is_package=True)
            spec.submodule_search_locations = [str(self.path)]
            sys.modules[package] = module_from_spec(spec)
        with self.blaming_the_author(f"{name}.py"):
            return import_module(f"{package}.{name}")

    def export(self, name: str, kind: type[Export]) -> Export:
        """Return the object `name` of the module `name`, or an empty one if the lesson has no such module."""
        found = getattr(module, name, None) if (module := self.module(name)) else kind()
        if not isinstance(found, kind):
            raise self.error(f"{name}.py", 1, f"This file needs the line `{name} = {kind.__name__}()`.")
        return found

    def error(self, name: str, line: int | None, problem: str) -> AuthorError:
        return AuthorError.at(self.path / name, line, problem)

    def error_in(self, function: Callable[..., Any], problem: str) -> AuthorError:
        """Make an error that points at the first line of one of the author's functions."""
        code = inspect.unwrap(function).__code__
        return self.error(code.co_filename, code.co_firstlineno, problem)

    def error_about(self, word: str, prefix: str, problem: str) -> AuthorError:
        """An error at the first line that holds `word`, in the files whose names begin with `prefix`."""
        names = [name for name in self.files if name.startswith(prefix) and name.endswith((".py", PROSE))]
        word = word.replace("'", '"')
        for name in names:
            for number, line in enumerate(self.text(name).splitlines(), start=1):
                if word in line.replace("'", '"'):
                    return self.error(name, number, problem)
        return self.error(names[0] if names else f"{prefix}.py", None, problem)

    @contextmanager
    def blaming_the_author(self, name: str) -> Iterator[None]:
        """Report whatever is raised within at the last line of this folder that it passed through."""
        try:
            yield
        except AuthorError:
            raise
        except Exception as error:
            message = error.msg if isinstance(error, SyntaxError) else str(error).rstrip(".")
            advice = "Fix that line."
            if isinstance(error, ImportError) and f"{error.name}.py" in self.files:
                advice = f"Write `from .{error.name} import ...`, with the dot."
            elif isinstance(error, ModuleNotFoundError):
                advice = "Install it, or fix the name."
            raise self.blame(error, name, f"{type(error).__name__}: {message}. {advice}") from None

    def blame(self, error: Exception, name: str, problem: str) -> AuthorError:
        """An error at the last line of this folder that `error` passed through, or else at the file `name`."""
        places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        places += [(error.filename or "", error.lineno)] if isinstance(error, SyntaxError) else []
        own = [(file, line) for file, line in places if Path(file).is_relative_to(self.path)]
        return self.error(*(own[-1] if own else (name, None)), problem)
