"""Keeping an nbgrader course's copies of the instructor's own lessons, which its commands read."""

from pathlib import Path

from treebook_grader.errors import UserError
from treebook_grader.files import write, write_all
from treebook_grader.lessons.folders import LessonFolder
from treebook_grader.lessons.loading import OWN_LESSONS, Course, own_files

# In each copy: the digest that it had when it was made, which shows on which side it has changed since.
_AS_COPIED = ".as-copied"


def lessons_to_copy(theirs: Course, folder: Path) -> list[str]:
    """List the lessons that `folder` lacks, or that have changed only outside it."""
    stems = []
    for stem, path in theirs.own.items():
        place = folder / OWN_LESSONS / stem
        copy, stamp = LessonFolder(stem, place), place / _AS_COPIED
        as_copied = stamp.read_text(encoding="ascii") if stamp.exists() else ""
        if copy.files and theirs[stem].folder.digest in (copy.digest, as_copied):
            continue
        if copy.files and copy.digest != as_copied:
            raise UserError(f"{path} and {place} have each been changed. Make them the same, or remove one.")
        stems.append(stem)
    return stems


def copy_lessons(theirs: Course, stems: list[str], folder: Path) -> None:
    for stem in stems:
        place = folder / OWN_LESSONS / stem
        for name in LessonFolder(stem, place).files.keys() - theirs[stem].folder.files.keys():
            (place / name).unlink()
        write_all(folder, own_files(theirs, [stem]))
        write(place / _AS_COPIED, theirs[stem].folder.digest)
