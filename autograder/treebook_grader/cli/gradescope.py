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
        worth = ", ".join(f"{one.points:g}" for one in key.lesson.manual.values())
        questions = (
            "a manually graded question" if len(key.lesson.manual) == 1 else "manually graded questions"
        )
        click.echo(
            f"{path}: {key.lesson.max_score:g} autograder points{worth and f', and {questions} worth {worth}'}"
        )
    click.echo(
        f"Gradescope's timeout must be at least {timeout_seconds(course.settings.limits) / 60:g} minutes."
    )
    click.echo("Each zip holds its lesson's answers. Do not give them to students.")
