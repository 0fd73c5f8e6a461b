"""Finding a course: its settings, the supplied lessons, and the instructor's own in `lessons/`."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import treebook_solutions
from treebook.exercises import topic_of
from treebook_grader.errors import AuthorError, UserError
from treebook_grader.files import write_all
from treebook_grader.imported.assignment import tool_of
from treebook_grader.lessons.folders import ANSWERS, PROSE, LessonFolder
from treebook_grader.settings import Settings, find_settings, read_settings, unknown

if TYPE_CHECKING:
    from treebook_grader.lessons.answer_key import AnswerKey
    from treebook_grader.lessons.imported import ImportedLesson

# The checkout, if treebook is run from one.
ROOT = Path(__file__).parents[3]
OWN_LESSONS = "lessons"
# Beside it: a record of each notebook that `treebook handout` wrote.
HANDED_OUT = "handed-out"
# The seed that was drawn for a course whose settings have none.
SEED_FILE = f"{HANDED_OUT}/seed.txt"


def supplied_folders() -> dict[str, Path]:
    home = Path(treebook_solutions.__file__).parent
    return {stem: home / topic_of(stem) for stem in treebook_solutions.STEMS}


@dataclass(frozen=True, eq=False)
class Course:
    """The lessons and settings of a course.

    `Course()` is the supplied course under the default settings. A lesson is loaded when it is first used.
    """

    settings: Settings = field(default_factory=Settings)
    # The instructor's folder, and their own lessons in it by stem.
    root: Path | None = None
    own: dict[str, Path] = field(default_factory=dict)
    _keys: dict[str, AnswerKey] = field(default_factory=dict, init=False, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        return Course, (self.settings, self.root, self.own)

    @cached_property
    def folders(self) -> dict[str, Path]:
        """The folder of every lesson that there is, whether or not the settings choose it."""
        return dict(sorted({**supplied_folders(), **self.own}.items()))

    @cached_property
    def imported(self) -> dict[str, ImportedLesson]:
        """The course's nbgrader and Otter assignments. They can only be built, handed out and graded."""
        from treebook_grader.lessons.imported import ImportedLesson

        own = map(self.folder, self.own)
        return {each.stem: ImportedLesson(each, self.settings) for each in own if each.is_imported}

    @property
    def chosen(self) -> tuple[str, ...]:
        """The lessons that the settings choose."""
        return tuple(stem for stem in self.folders if stem in (self.settings.lessons or self.folders))

    @property
    def stems(self) -> tuple[str, ...]:
        """The chosen lessons that are in treebook's own format."""
        return tuple(stem for stem in self.chosen if stem not in self.imported)

    def folder(self, stem: str) -> LessonFolder:
        return LessonFolder(stem, self.folders[stem])

    def key(self, stem: str) -> AnswerKey | ImportedLesson:
        """Give a lesson of either sort."""
        return self.imported.get(stem) or self[stem]

    def exercise_names(self, stem: str) -> list[str]:
        """Name a lesson's exercises and questions from its prose, which is far quicker than loading it."""
        from treebook_grader.lessons.prose import read_parts

        if stem in self.imported:
            return list(self.imported[stem].names)
        parts = read_parts(self.folder(stem))
        return [part.name or part.text for part in parts if part.role in ("exercise", "question")]

    def __getitem__(self, stem: str) -> AnswerKey:
        # Only now, so that a command can start its workers before pandas loads.
        from treebook_grader.lessons.answer_key import AnswerKey

        if stem not in self.folders:
            raise UserError(f"This course has an {unknown('lesson', stem, self.folders)}")
        if stem in self.imported:
            raise UserError(f"{stem} is an nbgrader or Otter assignment: use build, handout or grade.")
        if stem not in self._keys:
            places = [supplied_folders().get(stem), self.own.get(stem)]
            archives = [place / "editions" for place in places if place]
            archives += [self.root / HANDED_OUT / stem] if self.root else []
            self._keys[stem] = AnswerKey(self.folder(stem), self.settings, tuple(archives))
        return self._keys[stem]

    def __iter__(self) -> Iterator[AnswerKey]:
        return (self[stem] for stem in self.stems)

    def add_folder(self, stem: str, files: Mapping[str, bytes]) -> Path:
        """Write a lesson of the instructor's own, unless one is there."""
        folder = (self.root or Path()) / OWN_LESSONS / stem
        if any(folder.glob("*")):
            raise UserError(f"{folder} is there already, and was left as it is.")
        write_all(folder, files)
        return folder

    def with_settings(self, **changes: Any) -> Course:
        return replace(self, settings=self.settings.model_copy(update=changes))


def load_course(settings_file: Path | None = None, coming: str = "") -> Course:
    """Load the course of the settings file's folder or, without a file, of the current folder.

    The settings may already name the lesson that is `coming`.
    """
    path = find_settings(settings_file)
    root = (path.parent if path else Path()).resolve()
    course = with_stored_seed(Course(read_settings(path), root, _own_folders(root / OWN_LESSONS)))
    if problem := next(_unknown_names(course, coming), ""):
        raise UserError(f"{path}: {problem}")
    return course


def own_files(course: Course, stems: Iterable[str]) -> dict[str, bytes]:
    """Give what the instructor's folder adds to these lessons, by path from it, to be taken somewhere else."""
    found: dict[str, bytes] = {}
    for stem in stems:
        archives = {f"{HANDED_OUT}/{stem}": course.root / HANDED_OUT / stem} if course.root else {}
        if stem in course.own:
            place = f"{OWN_LESSONS}/{stem}"
            found |= {f"{place}/{name}": content for name, content in course.folder(stem).files.items()}
            archives[f"{place}/editions"] = course.own[stem] / "editions"
        for place, archive in archives.items():
            found |= {f"{place}/{path.name}": path.read_bytes() for path in archive.glob("[!.]*.json")}
    return found


def copied_course(root: Path, settings: Settings) -> Course:
    """Load the course whose `own_files` were written to `root`."""
    return Course(settings, root, {path.name: path for path in root.glob(f"{OWN_LESSONS}/[!.]*/")})


def staff_paths(course: Course) -> list[Path]:
    """List what students' code must not read. A lesson's folder is named too, as it may be a link to elsewhere."""
    places = [course.root / name for name in (OWN_LESSONS, HANDED_OUT)] if course.root else []
    return [place for place in [*places, *course.own.values()] if place.exists()]


def stem_problem(stem: str, others: list[str]) -> str:
    """Say why a lesson cannot have this name, or give ""."""
    topic = topic_of(stem)
    if not re.fullmatch(r"[A-Za-z]\w{0,39}", topic, re.ASCII) or keyword.iskeyword(topic):
        return "Name a lesson with letters, digits and underscores, as in neighbours or 13_neighbours."
    if twins := [other for other in others if other != stem and topic_of(other).lower() == topic.lower()]:
        return f"This differs from {twins[0]} only by its number. Use that name to replace it, or choose another."
    return ""


def with_stored_seed(course: Course) -> Course:
    """Give the course the seed that was drawn for it, unless its settings name one."""
    path = (course.root or Path()) / SEED_FILE
    if "seed" in course.settings.model_fields_set or not path.exists():
        return course
    try:
        return course.with_settings(seed=abs(int(path.read_text(encoding="utf-8-sig"))))
    except ValueError:
        raise UserError(f"{path} is damaged. It held the course's seed: restore it, or set `seed`.") from None


def _own_folders(lessons: Path) -> dict[str, Path]:
    files = [path for name in (PROSE, ANSWERS) for path in lessons.glob(f"[!.]*/{name}")]
    files += [path for path in lessons.glob("[!.]*/[!.]*.ipynb") if tool_of(path.read_bytes())]
    found = {path.parent.name: path.parent for path in files}
    for stem, folder in found.items():
        if problem := stem_problem(stem, [*treebook_solutions.STEMS, *found]):
            raise AuthorError.at(folder, None, problem)
    return found


def _unknown_names(course: Course, coming: str) -> Iterator[str]:
    settings = course.settings
    for name in [*settings.named_lessons, *settings.points]:
        if name in Settings.model_fields:
            yield f"{name} must stand above the first heading in square brackets."
    for stem in settings.named_lessons:
        if stem not in (coming, *course.folders):
            yield unknown("lesson", stem, course.folders)
    named = [*settings.points, *settings.skip]
    scored = {stem: course.exercise_names(stem) for stem in course.folders if named}
    for name in named:
        homes = [stem for stem, names in scored.items() if name.removeprefix(f"{stem}.") in names]
        if not homes:
            yield unknown("exercise", name, [each for names in scored.values() for each in names])
        if len(chosen := [stem for stem in homes if stem in course.chosen]) > 1:
            yield f'{" and ".join(chosen)} each have an exercise {name}. Say which, as in "{chosen[0]}.{name}".'
