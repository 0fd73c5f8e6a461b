"""The part of treebook that one lesson's zip needs. No other lesson's answers, tests or checks are in it."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import treebook_grader
import treebook_solutions
from treebook.exercises import topic_of
from treebook_grader.building.kit import data_files, imports_in, kit_files
from treebook_grader.lessons.folders import LessonFolder
from treebook_grader.lessons.loading import Course, own_files, supplied_folders
from treebook_grader.outside.otter_route.assignment import COURSE

_GRADER, _SOLUTIONS = Path(treebook_grader.__file__).parent, Path(treebook_solutions.__file__).parent
_NOT_FOR_GRADING = ("building", "cli", "study")


def packages(course: Course, stem: str) -> dict[str, bytes]:
    """Return our packages' files by path in the zip. Students' code can read kit/, and nothing of staff/."""
    key, supplied = course[stem], supplied_folders().get(stem)
    solutions = _supplied_modules(imported_by(key.folder.files))
    if supplied:
        editions = {f"editions/{path.name}": path.read_bytes() for path in supplied.glob("editions/*.json")}
        lesson = editions if stem in course.own else _package(supplied) | editions
        solutions |= {f"{topic_of(stem)}/{name}": content for name, content in lesson.items()}
    solutions["__init__.py"] = f"STEMS = {(stem,) if supplied else ()!r}\n".encode()
    staff_imports = [*imported_by(_grader()), *imported_by(key.folder.files), *imported_by(solutions)]
    parts = {
        "kit": kit_files([key], staff_imports) | data_files(),
        "staff/treebook_grader": _grader(),
        "staff/treebook_solutions": solutions,
        COURSE: own_files(course, [stem]),
    }
    return {f"{place}/{name}": content for place, files in parts.items() for name, content in files.items()}


def imported_by(files: dict[str, bytes]) -> set[str]:
    return {module for name, text in files.items() if name.endswith(".py") for module in imports_in(text)}


def _supplied_modules(imported: Iterable[str]) -> dict[str, bytes]:
    """What a lesson takes from beside the supplied ones, or from one of them."""
    files: dict[str, bytes] = {}
    waiting = list(imported)
    while waiting:
        package, _, rest = waiting.pop().partition(".")
        place = _SOLUTIONS / rest.partition(".")[0]
        if package != _SOLUTIONS.name or not rest:
            continue
        if place.is_dir():
            found = {f"{place.name}/{name}": content for name, content in _package(place).items()}
        else:
            found = {path.name: path.read_bytes() for path in _SOLUTIONS.glob(f"{place.name}.py")}
        if not found.keys() <= files.keys():
            files |= found
            waiting += imported_by(found)
    return files


def _package(folder: Path) -> dict[str, bytes]:
    return LessonFolder("", folder).files | {
        path.name: path.read_bytes() for path in folder.glob("__init__.py")
    }


@cache
def _grader() -> dict[str, bytes]:
    paths = [path.relative_to(_GRADER) for path in _GRADER.rglob("*.py")]
    wanted = [
        path for path in paths if path.parts[0] not in _NOT_FOR_GRADING and "/." not in f"/{path.as_posix()}"
    ]
    return {path.as_posix(): (_GRADER / path).read_bytes() for path in wanted}
