"""treebook study"""

from pathlib import Path

import click

from treebook_grader.cli._options import settings_option

DEFAULT_FOLDER = "my-course"


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", metavar="[DIR] [JUPYTERLAB OPTIONS]...", nargs=-1, type=click.UNPROCESSED)
@click.option(
    "--open/--no-open", "opens", default=True, help="Start JupyterLab, or only write the notebooks."
)
@settings_option
def command(arguments: tuple[str, ...], opens: bool, settings_file: Path | None) -> None:
    """Open your own copy of the course, in DIR (my-course). Your work is never overwritten."""
    from treebook_grader.errors import UserError
    from treebook_grader.lessons.loading import load_course
    from treebook_grader.settings import find_settings
    from treebook_grader.study.folder import open_lab, prepare

    # DIR cannot be an argument of its own, or it would swallow the first of JupyterLab's options.
    names_folder = bool(arguments) and not arguments[0].startswith("-")
    name, *options = arguments if names_folder else (DEFAULT_FOLDER, *arguments)
    if options and not opens:
        raise UserError(f"With --no-open, JupyterLab does not start, so {options[0]} has no use.")
    folder, course = Path(name).expanduser(), load_course(settings_file)
    written = prepare(folder, course if course.own or find_settings(settings_file) else None)
    news = f"Wrote {', '.join(written)}" if written else "Every notebook is there already"
    click.echo(f"Your course is in {folder}. {news}.")
    if opens:
        open_lab(folder, options)
