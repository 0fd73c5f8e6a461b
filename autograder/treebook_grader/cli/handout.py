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
    from treebook_grader.settings import read_settings

    settings = read_settings(settings_file)
    write_handout(folder, settings)
    click.echo(f"Wrote {', '.join(settings.lessons)} to {folder}. Give students this whole folder.")
