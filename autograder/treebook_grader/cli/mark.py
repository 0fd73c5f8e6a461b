"""treebook mark"""

from pathlib import Path

import click

from treebook_grader.cli._options import PATH
from treebook_grader.errors import UserError


@click.command()
@click.argument("out", type=PATH, default="graded")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8890, show_default=True, help="The first port to try."
)
@click.option("--browser/--no-browser", default=True, help="Whether to open formgrader in a browser.")
def command(out: Path, port: int, browser: bool) -> None:
    """Mark written answers and override scores in nbgrader's formgrader.

    OUT is the folder that `treebook grade` wrote. Press Ctrl-C to finish: its reports are then written again.
    """
    from treebook_grader.batch.store import Store

    store = Store(out.resolve())
    index = store.load_index()
    if not index.entries:
        raise UserError(f"{out} holds no results. Run `treebook grade` first, and name its --out folder.")
    from treebook_grader.cli._printing import print_results
    from treebook_grader.outside.nbgrader_route.formgrader import ignore_machine_config, serve
    from treebook_grader.outside.nbgrader_route.marking import refresh_marking
    from treebook_grader.reports.publish import publish

    if index.course:
        # Its marks have one home, which is that course's own gradebook.
        course = Path(index.course)
    else:
        ignore_machine_config()
        course = refresh_marking(store, index)
    serve(course, port, browser, _announce)
    with store.opened():
        # A `treebook grade` may have finished in the meantime.
        published = publish(store, store.load_index())
    print_results(published, out)


def _announce(address: str) -> None:
    click.echo(f"Formgrader is at {address}")
    click.echo("A mark is saved when you leave its box. Press Ctrl-C here when you have finished.")
