"""treebook study"""

import os
from collections.abc import Sequence
from pathlib import Path

import click

DEFAULT_FOLDER = "my-course"


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", metavar="[DIR] [JUPYTERLAB OPTIONS]...", nargs=-1, type=click.UNPROCESSED)
@click.option(
    "--open/--no-open", "opens", default=True, help="Start JupyterLab, or only write the notebooks."
)
def command(arguments: tuple[str, ...], opens: bool) -> None:
    """Open your own copy of the course, in DIR (my-course). Your work is never overwritten."""
    from treebook_grader.errors import UserError
    from treebook_grader.study.folder import prepare

    # DIR cannot be an argument of its own, or it would swallow the first of JupyterLab's options.
    names_folder = bool(arguments) and not arguments[0].startswith("-")
    name, *options = arguments if names_folder else (DEFAULT_FOLDER, *arguments)
    if options and not opens:
        raise UserError(f"With --no-open, JupyterLab does not start, so {options[0]} has no use.")
    folder = Path(name).expanduser()
    written = prepare(folder)
    news = f"Wrote {', '.join(written)}" if written else "Every notebook is there already"
    click.echo(f"Your course is in {folder}. {news}.")
    if opens:
        from jupyterlab.labapp import LabApp

        LabApp.launch_instance(argv=lab_arguments(folder, options))


def lab_arguments(folder: Path, options: Sequence[str]) -> list[str]:
    """JupyterLab refuses a setting that is given twice, so ours give way to the user's."""
    from treebook_solutions import STEMS

    ours = [f"--ServerApp.root_dir={folder.resolve()}", f"--LabApp.default_url=/lab/tree/{STEMS[0]}.ipynb"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        ours.append("--allow-root")
    theirs = {option.partition("=")[0] for option in options}
    return [*(option for option in ours if option.partition("=")[0] not in theirs), *options]
