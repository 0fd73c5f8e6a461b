"""Finding a course: its settings, the supplied lessons, and the instructor's own in `lessons/`."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import treebook_solutions
from treebook.exercises import topic_of
from treebook_grader.errors import AuthorError, UserError
from treebook_grader.imported.assignment import tool_of
from treebook_grader.lessons.folders import ANSWERS, PROSE, LessonFolder
from treebook_grader.settings import Settings, find_settings, read_settings, unknown

if TYPE_CHECKING:
    from treebook_grader.lessons.answer_key import AnswerKey
    from treebook_grader.lessons.imported import ImportedLesson

OWN_LESSONS = "lessons"
# Beside it: a record of each notebook that `treebook handout` wrote.
HANDED_OUT = "handed-out"
# The seed that was drawn for a course whose settings have none.
SEED_FILE = f"{HANDED_OUT}/seed.txt"


def supplied_folders() -> dict[str, Path]:
    return {
        stem: Path(treebook_solutions.__file__).parent / topic_of(stem) for stem in treebook_solutions.STEMS
    }


@dataclass(frozen=True, eq=False)
class Course:
    """The lessons and settings of a course.

    `Course()` is the supplied course under the default settings. A lesson is loaded when it is first used.
    """

    settings: Settings = field(default_factory=Settings)
    # The instructor's folder, and their own lessons in it by stem.
    root: Path | None = None
    own: dict[str, Path] = field(default_factory=dict)

    def __reduce__(self) -> tuple[Any, ...]:
        return Course, (self.settings, self.root, self.own)

    @cached_property
    def folders(self) -> dict[str, Path]:
        """The folder of every lesson that there is, whether or not the settings choose it."""
        return dict(sorted({**supplied_folders(), **self.own}.items()))

    @cached_property
    def imported(self) -> dict[str, ImportedLesson]:
        """The course's nbgrader and Otter assignments. They can only be built, handed out and graded."""
        from treebook_grader.lessons.imported import ImportedFolder, ImportedLesson

        return {
            stem: ImportedLesson(ImportedFolder(stem, path), self.settings)
            for stem, path in self.own.items()
            if not any((path / name).exists() for name in (PROSE, ANSWERS))
        }

    @property
    def chosen(self) -> tuple[str, ...]:
        """The lessons that the settings choose."""
        return tuple(stem for stem in self.folders if stem in (self.settings.lessons or self.folders))

    @property
    def stems(self) -> tuple[str, ...]:
        """The chosen lessons that are in treebook's own format."""
        return tuple(stem for stem in self.chosen if stem not in self.imported)

    def key(self, stem: str) -> AnswerKey | ImportedLesson:
        """Give a lesson of either sort."""
        return self.imported.get(stem) or self[stem]

    def exercise_names(self, stem: str) -> list[str]:
        """Name a lesson's exercises and questions from its prose, which is far quicker than loading it."""
        from treebook_grader.lessons.prose import read_parts

        if stem in self.imported:
            return list(self.imported[stem].names)
        parts = read_parts(LessonFolder(stem, self.folders[stem]))
        return [part.name or part.text for part in parts if part.role in ("exercise", "question")]

    def __getitem__(self, stem: str) -> AnswerKey:
        # Only now, so that a command can start its workers before pandas loads.
        from treebook_grader.lessons.answer_key import AnswerKey

        if stem not in self.folders:
            raise UserError(f"This course has an {unknown('lesson', stem, self.folders)}")
        if stem in self.imported:
            raise UserError(
                f"{stem} is an nbgrader or Otter assignment. It works with build, handout and grade."
            )
        if stem not in self._keys:
            places = [supplied_folders().get(stem), self.own.get(stem)]
            archives = [place / "editions" for place in places if place]
            archives += [self.root / HANDED_OUT / stem] if self.root else []
            self._keys[stem] = AnswerKey(
                LessonFolder(stem, self.folders[stem]), self.settings, tuple(archives)
            )
        return self._keys[stem]

    def __iter__(self) -> Iterator[AnswerKey]:
        return (self[stem] for stem in self.stems)

    def with_settings(self, **changes: Any) -> Course:
        return replace(self, settings=self.settings.model_copy(update=changes))

    @cached_property
    def _keys(self) -> dict[str, AnswerKey]:
        return {}


def load_course(settings_file: Path | None = None, coming: str = "") -> Course:
    """Load the course of the settings file's folder or, without a file, of the current folder.

    The settings may already name the lesson that is `coming`.
    """
    path = find_settings(settings_file)
    root = (path.parent if path else Path()).resolve()
    course = Course(read_settings(path), root, _own_folders(root / OWN_LESSONS))
    if "seed" not in course.settings.model_fields_set and (root / SEED_FILE).exists():
        course = course.with_settings(seed=_read_seed(root / SEED_FILE))
    if problem := next(_unknown_names(course, coming), ""):
        raise UserError(f"{path}: {problem}")
    return course


def stem_problem(stem: str, others: list[str]) -> str:
    """Why a lesson cannot have this name, or ""."""
    topic = topic_of(stem)
    if not re.fullmatch(r"[A-Za-z]\w{0,39}", topic, re.ASCII) or keyword.iskeyword(topic):
        return "Name a lesson with letters, digits and underscores, as in neighbours or 13_neighbours."
    twins = [other for other in others if other != stem and topic_of(other).lower() == topic.lower()]
    return (
        f"This differs from {twins[0]} only by its number. Use that name to replace it, or choose another."
        if twins
        else ""
    )


def _read_seed(path: Path) -> int:
    try:
        return abs(int(path.read_text(encoding="utf-8-sig")))
    except ValueError:
        raise UserError(f"{path} is damaged. It held the course's seed: restore it, or set `seed`.") from None


def _own_folders(lessons: Path) -> dict[str, Path]:
    found = {
        path.parent.name: path.parent for name in (PROSE, ANSWERS) for path in lessons.glob(f"[!.]*/{name}")
    }
    found |= {
        path.parent.name: path.parent
        for path in lessons.glob("[!.]*/[!.]*.ipynb")
        if tool_of(path.read_bytes())
    }
    for stem, folder in found.items():
        if problem := stem_problem(stem, [*treebook_solutions.STEMS, *found]):
            raise AuthorError.at(folder, None, problem)
    return found


def _unknown_names(course: Course, coming: str) -> Iterator[str]:
    settings = course.settings
    for name in [*settings.named_lessons, *settings.points]:
        if name in Settings.model_fields:
            yield f"{name} must stand above the first heading in square brackets."
    yield from (
        unknown("lesson", stem, course.folders)
        for stem in settings.named_lessons
        if stem not in (coming, *course.folders)
    )
    named = [*settings.points, *settings.skip]
    scored = {stem: course.exercise_names(stem) for stem in course.folders if named}
    for name in named:
        homes = [
            stem for stem, names in scored.items() if name in names or name in [f"{stem}.{n}" for n in names]
        ]
        if not homes:
            yield unknown("exercise", name, [each for names in scored.values() for each in names])
        if len(chosen := [stem for stem in homes if stem in course.chosen]) > 1:
            yield f'{" and ".join(chosen)} each have an exercise {name}. Say which, as in "{chosen[0]}.{name}".'
