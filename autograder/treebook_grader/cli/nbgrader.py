"""treebook nbgrader"""

from pathlib import Path

import click

from treebook_grader.cli._options import PATH, settings_option


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@settings_option
def command(folder: Path, settings_file: Path | None) -> None:
    """Write an nbgrader course with an assignment per lesson, or add them to yours."""
    from treebook_grader.outside.nbgrader_route.course import write_course

    for line in write_course(folder, settings_file):
        click.echo(line)
    click.echo(f"Next, in {folder}: nbgrader generate_assignment NAME, and on as with any assignment.")
