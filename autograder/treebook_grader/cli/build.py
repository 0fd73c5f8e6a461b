"""treebook build"""

import click


@click.command()
@click.argument("stems", nargs=-1)
@click.option("--run/--no-run", default=True, help="Also run and save the worked notebooks.")
def command(stems: tuple[str, ...], run: bool) -> None:
    """For authors: regenerate the notebooks of all lessons, or of STEMS."""
    from treebook.lessons import STEMS
    from treebook_grader.building.checkout import build
    from treebook_grader.errors import UserError
    from treebook_grader.keys import key

    for stem in stems or STEMS:
        if stem not in STEMS:
            raise UserError(f"There is no lesson {stem!r}. The lessons are {', '.join(STEMS)}.")
        build(key(stem), run)
        click.echo(f"Built {stem}")
