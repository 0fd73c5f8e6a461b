"""A lesson whose folder holds an nbgrader or Otter assignment. Its notebooks stay the source."""

import math
import re
import sys
import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic import TypeAdapter

from treebook_grader.digests import repr_digest
from treebook_grader.errors import AuthorError
from treebook_grader.imported.assignment import Master, Question, cell_texts, is_master, tool_of
from treebook_grader.imported.matching import NotebookTemplate
from treebook_grader.lessons.cache import cached
from treebook_grader.lessons.folders import LessonFolder
from treebook_grader.results import LessonSheet
from treebook_grader.settings import Settings

_MASTERS = TypeAdapter(list[Master])
_IMPORT = re.compile(r"^[ \t]*(?:>>> )?(?:from +([\w.]+) +import +(\w+)|import +([\w.]+))", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class ImportedLesson:
    folder: LessonFolder
    settings: Settings

    @property
    def stem(self) -> str:
        return self.folder.stem

    @cached_property
    def masters(self) -> list[Master]:
        """What the tools make of the folder. Importing them takes seconds, and AutoTest runs the solution."""

        def convert() -> Any:
            files = self.folder.files
            masters = [self._read(name) for name in files if "/" not in name and is_master(name, files[name])]
            return _MASTERS.dump_python(masters, mode="json")

        return _MASTERS.validate_python(cached(self.folder, "masters", convert))

    @cached_property
    def templates(self) -> dict[str, NotebookTemplate]:
        return {master.name: NotebookTemplate(master.name, master.slots) for master in self.masters}

    @cached_property
    def all_questions(self) -> dict[str, tuple[Master, Question]]:
        """Each question by the tool's name for it, after its notebook's name if two notebooks use the same."""
        uses = Counter(each.name for master in self.masters for each in master.questions)
        return {
            each.name if uses[each.name] == 1 else f"{Path(master.name).stem}-{each.name}": (master, each)
            for master in self.masters
            for each in master.questions
        }

    @property
    def names(self) -> list[str]:
        return list(self.all_questions)

    @cached_property
    def sheet(self) -> LessonSheet:
        """The lesson's sheet, with the course's points. Nobody is asked to mark a question that has none."""
        points, statements, rubrics = {}, {}, dict[str, str]()
        for name, (_, question) in self.all_questions.items():
            worth = round(self.settings.points_of(self.stem, name, question.points), 4)
            counts = question.rubric is None or (worth and self.settings.written)
            if counts and not self.settings.skips(self.stem, name):
                points[name], statements[name] = worth, question.statement
                rubrics |= {} if question.rubric is None else {name: question.rubric}
        return LessonSheet(self.stem, self.stem, points, statements, rubrics)

    @cached_property
    def fingerprint(self) -> str:
        return repr_digest((self.folder.digest, self.sheet.points))

    @cached_property
    def student_files(self) -> dict[str, bytes]:
        """All that students get."""
        released = {name: text.encode() for master in self.masters for name, text in master.released.items()}
        return self.files_at(name for master in self.masters for name in master.shared) | released

    @cached_property
    def grader_files(self) -> dict[str, bytes]:
        """What lies beside a student's notebooks when they are run."""
        return self.files_at(name for master in self.masters for name in (*master.shared, *master.private))

    @property
    def student_made_files(self) -> dict[str, bytes]:
        """The author's versions of the files that a student is to write."""
        return self.files_at(name for master in self.masters for name in master.student_made)

    @property
    def solution_files(self) -> dict[str, bytes]:
        solved = {master.name: master.solution.encode() for master in self.masters}
        return self.grader_files | self.student_made_files | solved

    def files_at(self, places: Iterable[str]) -> dict[str, bytes]:
        """Give the files at or below these paths, but never a source notebook or nbgrader's settings."""
        wanted = set(places)
        if missing := [place for place in wanted if not (self.folder.path / place).exists()]:
            raise self.folder.error(min(missing), None, "The assignment's config lists this missing file.")
        return {
            name: content
            for name, content in self.folder.files.items()
            if any(PurePosixPath(name).is_relative_to(place) for place in wanted)
            and not (name.startswith("nbgrader/") or is_master(name, content))
        }

    @cached_property
    def libraries(self) -> list[str]:
        """What the author's code imports, for workers to load in advance. No student has a say in it."""
        code = [content for name, content in self.folder.files.items() if name.endswith((".py", ".ipynb"))]
        imports = _IMPORT.findall("\n".join(text for content in code for text in cell_texts(content)))
        found = {name for parent, child, plain in imports for name in (parent or plain, f"{parent}.{child}")}
        if any(master.tool == "Otter" for master in self.masters):
            # Otter's own test code needs these.
            found |= {"nbformat", "fica", "frontmatter"}
        own = {PurePosixPath(name).parts[0].removesuffix(".py") for name in self.folder.files}
        left_out = {"", "otter", *own, *sys.stdlib_module_names}
        return sorted(name for name in found if name.split(".")[0] not in left_out and "treebook" not in name)

    def _read(self, name: str) -> Master:
        from nbformat import reads
        from nbformat.reader import NotJSONError

        tool = tool_of(self.folder.files[name])
        try:
            with warnings.catch_warnings(action="ignore"):
                notebook: Any = reads(self.folder.text(name), 4)
                _require_python_source(notebook)
                if tool == "Otter":
                    from treebook_grader.imported.from_otter import read
                else:
                    from treebook_grader.imported.from_nbgrader import read
                master = read(self.folder.path / name, notebook)
            if odd := [each.name for each in master.questions if not 0 <= each.points < math.inf]:
                raise ValueError(f"the points of {odd[0]} are not a number from 0 up")
            return master
        except AuthorError:
            raise
        except Exception as error:
            # nbformat hides the line at which the file stops being JSON.
            said = f"it is damaged. {error.__cause__}" if isinstance(error, NotJSONError) else str(error)
            cause = " ".join(re.sub(r"\x1b\[[\d;]*m", "", said or type(error).__name__).split())
            problem = f"This {tool} notebook cannot be used: {cause[-400:].rstrip('.')}."
            raise self.folder.error(name, None, problem) from None


def _require_python_source(notebook: Any) -> None:
    kernel, info = (notebook.metadata.get(key, {}) for key in ("kernelspec", "language_info"))
    language = kernel.get("language") or info.get("name", "python")
    if not language.lower().startswith("python"):
        raise ValueError(f"its kernel is for {language}, and treebook runs only Python")
    for number, cell in enumerate(notebook.cells, 1):
        if cell.cell_type not in ("code", "markdown", "raw"):
            raise ValueError(f"cell {number} is damaged, and has no known type")
    answers = [cell for cell in notebook.cells if cell.metadata.get("nbgrader", {}).get("solution")]
    if answers and all(
        "checksum" in cell.metadata.nbgrader and re.search(r"YOUR \w+ HERE", cell.source) for cell in answers
    ):
        raise ValueError("it is a released copy, without solutions or hidden tests. Use the one in source/")
