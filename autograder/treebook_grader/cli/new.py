"""treebook new"""

import re
import tomllib
from pathlib import Path

import click

from treebook.exercises import topic_of
from treebook_grader.cli._options import PATH, settings_option
from treebook_grader.errors import UserError
from treebook_grader.files import write
from treebook_grader.lessons.folders import LessonFolder
from treebook_grader.lessons.loading import load_course, stem_problem, supplied_folders
from treebook_grader.settings import find_settings
from treebook_grader.wording import first_few

_TEMPLATE = Path(__file__).parents[1] / "building" / "templates" / "lesson"
_LIST_OF_LESSONS = re.compile(rb"^[ \t]*lessons[ \t]*=[ \t]*\[", re.MULTILINE)


@click.command()
@click.argument("name")
@click.option(
    "--from", "source", type=PATH, help="An nbgrader source notebook or folder, or an Otter master."
)
@settings_option
def command(name: str, source: Path | None, settings_file: Path | None) -> None:
    """Start a lesson of your own in lessons/NAME."""
    course = load_course(settings_file, coming=name)
    if name in supplied_folders():
        raise UserError(f"{name} is a supplied lesson. To change it, run `treebook edit {name}`.")
    if problem := stem_problem(name, list(course.folders)):
        raise UserError(f"{name}: {problem}")
    if source:
        from treebook_grader.building.imported import assignment_files

        files = assignment_files(source, name, course)
    else:
        title = topic_of(name).replace("_", " ").capitalize().encode()
        template = LessonFolder(name, _TEMPLATE).files
        files = {path: text.replace(b"TITLE", title) for path, text in template.items()}
    folder = course.add_folder(name, files)
    click.echo(f"Wrote {folder}: {first_few(sorted(path.name for path in folder.iterdir()), 12)}.")
    if (path := find_settings(settings_file)) and name not in (course.settings.lessons or [name]):
        _add_to_list(path, name)
        click.echo(f"Added it to the lessons in {path}.")
    advice = "From now on, edit that copy. To prove it, run" if source else "Change them, and then run"
    click.echo(f"{advice}: treebook build")


def _add_to_list(settings_file: Path, stem: str) -> None:
    """Put `stem` in the file's list of lessons, and change nothing else."""
    text = settings_file.read_bytes()
    for opening in _LIST_OF_LESSONS.finditer(text):
        changed = text[: opening.end()] + f'"{stem}", '.encode() + text[opening.end() :]
        # The same words could stand in a string, such as the header.
        if stem in tomllib.loads(changed.decode("utf-8-sig")).get("lessons", ()):
            return write(settings_file, changed)
    raise UserError(f'The lesson is written. Now add "{stem}" to the lessons in {settings_file}.')
