"""treebook edit"""

from pathlib import Path

import click

from treebook_grader.cli._options import settings_option
from treebook_grader.lessons.loading import Course, load_course


@click.command()
@click.argument("stem")
@settings_option
def command(stem: str, settings_file: Path | None) -> None:
    """Copy a supplied lesson to lessons/STEM, where it replaces the original."""
    course = load_course(settings_file)
    key = Course(course.settings)[stem]
    # Students may have the supplied notebook already.
    edition = {"editions/supplied.json": key.edition.as_json().encode()}
    folder = course.add_folder(stem, key.folder.files | edition)
    click.echo(f"Copied {stem} to {folder}. Its prose is in lesson.md.")
    click.echo("Change it, and then run: treebook build")
