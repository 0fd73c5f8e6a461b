"""Writing an nbgrader course directory, or adding the lessons to one. Nothing of the instructor's is lost."""

import re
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
from treebook_grader.files import write
from treebook_grader.lessons.loading import OWN_LESSONS, copied_course, load_course
from treebook_grader.marking.marks_folder import GRADEBOOK
from treebook_grader.outside.nbgrader_route.assignments import (
    CONFIG,
    HOOK_MODULE,
    is_our_course,
    our_assignment,
    settings_path,
)
from treebook_grader.outside.nbgrader_route.lesson_copies import copy_lessons, lessons_to_copy
from treebook_grader.settings import DEFAULT_FILE, Settings, read_settings

HOOK = f"""
# treebook (format 1) releases and grades its lessons. Other assignments are left to nbgrader.
try:
    from {HOOK_MODULE} import install as install_treebook
except ImportError as error:
    print(f"treebook's lessons cannot be graded from this Python: {{error}}")
else:
    install_treebook()
"""
OWN_EXCHANGE = """
# For trying the course out. A real class needs a folder outside this one, which its students can write to.
c.Exchange.root = str(Path(__file__).resolve().parent / "exchange")
"""


def write_course(folder: Path, settings_file: Path | None) -> list[str]:
    """Write or update an nbgrader course in `folder`. Returns what was done, for the instructor to read."""
    settings, settings_text = _settings(folder, settings_file)
    theirs = load_course(settings_file)
    copied = lessons_to_copy(theirs, folder)
    there = copied_course(folder.resolve(), settings)
    course = replace(there, own=there.own | {stem: theirs.own[stem] for stem in copied})
    keys = {key.stem: key for key in chosen_lessons(course, ())}
    shared = _config([Path(place) for place in reversed(jupyter_config_path())])
    own = _config([folder])
    root = own.CourseDirectory.get("root", folder)
    if (folder / Path(root).expanduser()).resolve() != folder.resolve() and root != folder:
        raise UserError(f"{folder / CONFIG} puts the course in {root}. Name that folder instead.")
    shared.merge(own)
    coursedir = CourseDirectory(config=shared, root=str(folder.resolve()))
    sources = Path(coursedir.format_path(coursedir.source_directory, ".", "*")).parent
    is_new = not any(place.exists() for place in (folder / CONFIG, folder / GRADEBOOK, sources))
    present = {
        ours.lesson: ours.name
        for place in sources.glob("*")
        if (ours := our_assignment(coursedir, place.name))
    }
    wanted = {
        stem: Path(coursedir.format_path(coursedir.source_directory, ".", stem))
        for stem in keys
        if stem not in present
    }
    for place in wanted.values():
        if place.exists() and any(place.iterdir()):
            raise UserError(f"{place} is an assignment of your own. Rename it, or leave that lesson out.")

    copy_lessons(theirs, copied, folder)
    done = [f"Copied the lesson {stem} to {folder / OWN_LESSONS / stem}." for stem in copied]
    done += [f"Kept the assignment {name} as it is." for name in present.values()]
    if not settings_path(folder).exists():
        write(settings_path(folder), settings_text)
    for stem, place in wanted.items():
        record(course, keys[stem])
        write(place / f"{stem}.ipynb", as_text(student_notebook(keys[stem])))
        done.append(f"Wrote the assignment {stem}.")
    if not is_our_course(folder):
        with (folder / CONFIG).open("a", encoding="utf-8") as file:
            file.write((_new_config(folder, shared) if is_new else "\n") + HOOK)
        done.append(f"{'Wrote' if is_new else 'Added a few lines to the end of'} {folder / CONFIG}.")
    return done


def _settings(folder: Path, given: Path | None) -> tuple[Settings, bytes]:
    """The course keeps its own copy, since nbgrader's commands cannot be told where another is."""
    own = settings_path(folder)
    if own.exists():
        if given and read_settings(given) != read_settings(own):
            raise UserError(
                f"This course's settings are in {own}. Change them there, and leave out --settings."
            )
        return read_settings(own), b""
    settings, given = read_settings(given), given or DEFAULT_FILE
    empty = b"# This course's lessons, points and limits. Without any keys, the defaults hold.\n"
    return settings, given.read_bytes() if given.exists() else empty


def _config(folders: list[Path]) -> Config:
    config = Config()
    for folder in folders:
        if (folder / CONFIG).is_file():
            try:
                config.merge(PyFileConfigLoader(CONFIG, str(folder.resolve())).load_config())
            except Exception as error:
                raise UserError(f"{folder / CONFIG} does not run: {error!r}.") from None
    return config


def _new_config(folder: Path, shared: Config) -> str:
    """Only what nbgrader is not already set up with on this machine."""
    text = "from pathlib import Path\n\nc = get_config()\n"
    text += "c.CourseDirectory.root = str(Path(__file__).resolve().parent)\n"
    if "course_id" not in shared.CourseDirectory:
        course_id = re.sub(r"[^\w-]+", "_", folder.resolve().name)
        text += f"c.CourseDirectory.course_id = {course_id!r}\n"
    if "root" not in shared.Exchange and not Path(Exchange.root.default()).exists():
        (folder / "exchange").mkdir(exist_ok=True)
        text += OWN_EXCHANGE
    return text
