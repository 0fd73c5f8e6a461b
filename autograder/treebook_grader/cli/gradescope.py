"""treebook gradescope"""

from pathlib import Path

import click

from treebook_grader.cli._options import PATH, settings_option


@click.command()
@click.argument("folder", metavar="DIR", type=PATH)
@settings_option
def command(folder: Path, settings_file: Path | None) -> None:
    """Write each lesson's autograder zip, for Gradescope and for `otter run`."""
    from treebook_grader.building.handout import chosen_lessons
    from treebook_grader.lessons.loading import load_course
    from treebook_grader.outside.otter_route.packing import timeout_seconds, write_zips

    course = load_course(settings_file)
    keys = chosen_lessons(course, ())
    for key, path in zip(keys, write_zips(folder, course, keys), strict=True):
        worth = ", ".join(f"{each.points:g}" for each in key.lesson.manual.values())
        by_hand = f", and {worth} for manual grading" if worth else ""
        click.echo(f"{path}: {key.lesson.max_score:g} autograder points{by_hand}")
    minutes = timeout_seconds(course.settings.limits) / 60
    click.echo(f"Gradescope's timeout must be at least {minutes:g} minutes.")
    click.echo("Each zip holds its lesson's answers. Do not give them to students.")
