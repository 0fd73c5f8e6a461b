"""treebook build"""

import click


@click.command()
@click.argument("stems", nargs=-1)
@click.option("--run/--no-run", default=True, help="Also run and save the worked notebooks.")
def command(stems: tuple[str, ...], run: bool) -> None:
    """For authors: regenerate the notebooks of all lessons, or of STEMS."""
    from treebook_grader.building.generated import build
    from treebook_grader.course.loading import Course

    course = Course()
    for stem in stems or course.stems:
        build(course[stem], run)
        click.echo(f"Built {stem}")
