"""Writing an nbgrader course directory, or adding the lessons to one. Nothing of the instructor's is lost."""

import re
import secrets
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import Exchange
from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from treebook_grader.building.handout import chosen_lessons, record
from treebook_grader.building.notebooks import as_text, student_notebook
from treebook_grader.errors import UserError
from treebook_grader.files import write, write_all
from treebook_grader.lessons import loading
from treebook_grader.lessons.folders import LessonFolder
from treebook_grader.lessons.loading import OWN_LESSONS, SEED_FILE, Course, load_course
from treebook_grader.marking.marks_folder import GRADEBOOK
from treebook_grader.outside.nbgrader_route import assignments
from treebook_grader.outside.nbgrader_route.assignments import CONFIG, our_assignment, source_folder
from treebook_grader.settings import find_settings, read_settings

_HOOK = f"""
# treebook (format 1) releases and grades its lessons. Other assignments are left to nbgrader.
try:
    from {assignments.HOOK_MODULE} import install as install_treebook
except ImportError as error:
    print(f"treebook's lessons cannot be graded from this Python: {{error}}")
else:
    install_treebook()
"""
_OWN_EXCHANGE = """
# For trying the course out. A real class needs a folder outside this one, which its students can write to.
c.Exchange.root = str(Path(__file__).resolve().parent / "exchange")
"""
_NO_SETTINGS = b"# This course's lessons, points and limits. Without any keys, the defaults hold.\n"
# In each copy of a lesson: the digest that it had when it was made, which shows on which side it has changed since.
_AS_COPIED = ".as-copied"


def write_course(folder: Path, settings_file: Path | None) -> Iterator[str]:
    """Write or update an nbgrader course in `folder`, and yield what is done. A refusal comes before any change."""
    # The course keeps its own settings and lessons, since nbgrader's commands cannot be told where others are.
    own_settings = assignments.settings_path(folder)
    settings = read_settings(own_settings if own_settings.exists() else settings_file)
    if settings_file and read_settings(settings_file) != settings:
        raise UserError(f"The settings are in {own_settings}. Change them there, without --settings.")
    theirs, there = load_course(settings_file), loading.copied_course(folder.resolve(), settings)
    to_copy = {stem: path for stem, path in theirs.own.items() if _needs_copy(theirs, stem, folder)}
    course = loading.with_stored_seed(replace(there, own=there.own | to_copy))
    # A course that has begun keeps its seed, even the public 0. A new one takes that of the handout, or its own.
    has_begun = own_settings.exists() or (folder / SEED_FILE).parent.exists()
    if is_seeded := not (has_begun or "seed" in settings.model_fields_set):
        course = course.with_settings(seed=theirs.settings.seed or secrets.randbelow(10**15) + 1)
    config = _config(folder)
    coursedir = CourseDirectory(config=config, root=str(folder.resolve()))
    sources = source_folder(coursedir, "*").parent
    is_new = not any(place.exists() for place in (folder / CONFIG, folder / GRADEBOOK, sources))
    found = filter(None, (our_assignment(coursedir, place.name) for place in sources.glob("*")))
    present = {each.lesson: each.name for each in found}
    keys = [key for key in chosen_lessons(course, ()) if key.stem not in present]
    wanted = {source_folder(coursedir, key.stem): key for key in keys}
    if taken := next((place for place in wanted if any(place.glob("*"))), None):
        raise UserError(f"{taken} is an assignment of your own. Rename it, or leave that lesson out.")

    if is_seeded:
        write(folder / SEED_FILE, f"{course.settings.seed}\n")
    for stem in to_copy:
        place, lesson = folder / OWN_LESSONS / stem, theirs.folder(stem)
        for name in LessonFolder(stem, place).files.keys() - lesson.files.keys():
            (place / name).unlink()
        write_all(folder, loading.own_files(theirs, [stem]))
        write(place / _AS_COPIED, lesson.digest)
        yield f"Copied the lesson {stem} to {place}."
    yield from (f"Kept the assignment {name} as it is." for name in present.values())
    if not own_settings.exists():
        write(own_settings, given.read_bytes() if (given := find_settings(settings_file)) else _NO_SETTINGS)
    for place, key in wanted.items():
        record(course, key.edition)
        write(place / f"{key.stem}.ipynb", as_text(student_notebook(key)))
        yield f"Wrote the assignment {key.stem}."
    if not assignments.is_our_course(folder):
        with (folder / CONFIG).open("a", encoding="utf-8") as file:
            file.write((_new_config(folder, config) if is_new else "\n") + _HOOK)
        yield f"{'Wrote' if is_new else 'Added a few lines to the end of'} {folder / CONFIG}."


def _needs_copy(theirs: Course, stem: str, folder: Path) -> bool:
    """Say whether the course in `folder` lacks one of the instructor's lessons, or it has changed only outside it."""
    place = folder / OWN_LESSONS / stem
    copy, stamp = LessonFolder(stem, place), place / _AS_COPIED
    as_copied = stamp.read_text(encoding="ascii") if stamp.exists() else ""
    if copy.files and theirs.folder(stem).digest in (copy.digest, as_copied):
        return False
    if copy.files and copy.digest != as_copied:
        raise UserError(f"{theirs.own[stem]} and {place} have each been changed. Keep one of them.")
    return True


def _config(folder: Path) -> Config:
    """Read nbgrader's settings on this machine, and then the course's own."""
    config = Config()
    for place in [*map(Path, reversed(jupyter_config_path())), folder]:
        loader = PyFileConfigLoader(CONFIG, str(place.resolve()))
        try:
            own = loader.load_config() if (place / CONFIG).is_file() else Config()
        except Exception as error:
            raise UserError(f"{place / CONFIG} does not run: {error!r}.") from None
        config.merge(own)
    root = own.CourseDirectory.get("root", ".")
    if (folder / Path(root).expanduser()).resolve() != folder.resolve():
        raise UserError(f"{folder / CONFIG} puts the course in {root}. Name that folder instead.")
    return config


def _new_config(folder: Path, shared: Config) -> str:
    """Write only what nbgrader is not already set up with on this machine."""
    text = "from pathlib import Path\n\nc = get_config()\n"
    text += "c.CourseDirectory.root = str(Path(__file__).resolve().parent)\n"
    if "course_id" not in shared.CourseDirectory:
        course_id = re.sub(r"[^\w-]+", "_", folder.resolve().name)
        text += f"c.CourseDirectory.course_id = {course_id!r}\n"
    if "root" not in shared.Exchange and not Path(Exchange.root.default()).exists():
        (folder / "exchange").mkdir(exist_ok=True)
        text += _OWN_EXCHANGE
    return text
