"""treebook handout"""

from pathlib import Path

import click

from treebook_grader.cli._options import PATH, settings_option


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@settings_option
def command(folder: Path, settings_file: Path | None) -> None:
    """Write the students' folder: notebooks, kit and data, and no answers."""
    from treebook_grader.building.handout import write_handout
    from treebook_grader.course.loading import load_course

    course = load_course(settings_file)
    write_handout(folder, course)
    click.echo(f"Wrote {', '.join(course.stems)} to {folder}. Give students this whole folder.")
