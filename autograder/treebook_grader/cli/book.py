"""treebook book"""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="[DIR]", default="build/book", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """Build the worked lessons into a site that works offline, in DIR (build/book). It holds every answer."""
    from treebook_grader.building.book import write_book

    for warning in write_book(folder):
        click.echo(warning, err=True)
    click.echo(f"Built the book. Open {(folder / 'index.html').resolve().as_uri()}")
