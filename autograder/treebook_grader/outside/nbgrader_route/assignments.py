"""Telling our courses and assignments from nbgrader's others. Every `treebook grade` asks, so this imports little."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from treebook_grader.errors import UserError

CONFIG = "nbgrader_config.py"
HOOK_MODULE = "treebook_grader.outside.nbgrader_route.hook"


class LessonAssignment(NamedTuple):
    """An nbgrader assignment that is a lesson. Its folder and notebook may have been renamed."""

    name: str
    notebook: str
    lesson: str


def our_assignment(coursedir: Any, name: str) -> LessonAssignment | None:
    """Return the assignment if it is a lesson. The source notebook decides, never what was handed in."""
    for path in sorted(source_folder(coursedir, name).glob("*.ipynb")):
        with suppress(OSError, ValueError, LookupError, TypeError):
            return LessonAssignment(
                name, path.stem, json.loads(path.read_bytes())["metadata"]["treebook"]["lesson"]
            )
    return None


def submitted_folder(coursedir: Any, name: str, student: str) -> Path:
    return Path(coursedir.format_path(coursedir.submitted_directory, student, name))


def source_folder(coursedir: Any, name: str) -> Path:
    return Path(coursedir.format_path(coursedir.source_directory, ".", name))


def settings_path(course: Path) -> Path:
    return course / "treebook.toml"


def is_our_course(folder: Path) -> bool:
    return (folder / CONFIG).is_file() and HOOK_MODULE.encode() in (folder / CONFIG).read_bytes()


def course_among(paths: Iterable[Path]) -> Path | None:
    """Return the course that a path given to `treebook grade` is, or is the folder of submissions of."""
    places = [path.resolve() for path in paths if path.is_dir()]
    courses = {folder for place in places for folder in (place, place.parent) if is_our_course(folder)}
    if len(courses) > 1:
        raise UserError("Each nbgrader course has its own settings and marks. Grade one at a time.")
    return courses.pop() if courses else None
