"""treebook book"""

from pathlib import Path

import click

from treebook_grader.cli._options import settings_option


@click.command()
@click.argument("folder", metavar="[DIR]", default="build/book", type=click.Path(path_type=Path))
@settings_option
def command(folder: Path, settings_file: Path | None) -> None:
    """Build the worked lessons into a site that works offline, in DIR (build/book). It holds every answer."""
    from treebook_grader.building.book.site import write_book
    from treebook_grader.lessons.loading import load_course

    course = load_course(settings_file)
    for warning in write_book(folder, course, lambda stem: click.echo(f"Running {stem} ...")):
        click.echo(warning, err=True)
    click.echo(f"Built the book. Open {(folder / 'index.html').resolve().as_uri()}")
