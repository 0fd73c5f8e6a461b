"""Tell the instructor's own things from students' work, in a folder that holds both."""

from collections.abc import Collection
from pathlib import Path

from treebook_grader.course.folders import PROSE
from treebook_grader.course.loading import HANDED_OUT
from treebook_grader.course.opening import is_opening
from treebook_grader.intake.entries import Entry, inside, is_kit, names_in
from treebook_grader.intake.student_work import Found
from treebook_grader.settings import DEFAULT_FILE

LONGEST_PLAIN_OPENING = 10_000
SCRIPTS = (".py", ".sh", ".bat", ".ps1", ".r")


def is_course_material(entry: Entry) -> bool:
    """An instructor's lessons, the record of what was handed out, and what `treebook build` writes."""
    parts = inside(entry) if entry.path else []
    return (
        (entry.name == HANDED_OUT and entry.is_folder)
        or any(PROSE in names_in(each) for each in ([entry, *parts] if entry.name == "lessons" else [entry]))
        or (entry.name == "build" and not names_in(entry).isdisjoint({"course", "solutions"}))
        or "treebook_solutions" in names_in(entry)
    )


def is_handout(found: Found) -> bool:
    """A student may hand in the same, so its name or its place must say so too."""
    entry, folder = found.handin.entry, folder_of(found)
    if not found.is_untouched or folder is None:
        return False
    if "handout" in entry.name.lower():
        return True
    if any(map(is_kit, inside(entry))):
        return _is_home(folder)
    # A standalone handout is notebooks alone, each with the kit packed in its first cell.
    cells = found.work.cells if found.work and entry.is_folder else ()
    is_standalone = any(is_opening(cell) and len(cell.source) > LONGEST_PLAIN_OPENING for cell in cells)
    return is_standalone and _has_settings(folder)


def is_belonging(found: Found, with_work: Collection[Path | None]) -> bool:
    """A script, slides or a folder of figures. `with_work` has the `folder_of` every submission.

    Where students' work lies loose beside it, a PDF may well be one more student's.
    """
    folder = folder_of(found)
    if not (found.is_unrelated and with_work and folder and _is_home(folder)):
        return False
    return found.handin.entry.suffix in SCRIPTS or folder not in with_work


def folder_of(found: Found) -> Path | None:
    """None for what lies in a zip, or is named by an LMS."""
    path = found.handin.entry.path
    return path.parent if path and not found.handin.student.lms else None


def _is_home(folder: Path) -> bool:
    return folder == Path.cwd() or _has_settings(folder)


def _has_settings(folder: Path) -> bool:
    return any((folder / name).exists() for name in (DEFAULT_FILE, HANDED_OUT))
