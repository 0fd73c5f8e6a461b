"""treebook mark"""

import getpass
import shlex
import signal
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Thread

import click

from treebook_grader.cli._options import PATH
from treebook_grader.errors import UserError
from treebook_grader.marking import sharing
from treebook_grader.marking.marks import SubmissionsToMark
from treebook_grader.marking.server import MarkingServer
from treebook_grader.policy.keeping import with_current_policy
from treebook_grader.reports.pages import feedback_page
from treebook_grader.store.folder import Store
from treebook_grader.wording import first_few, printable

LONGEST_LIST = 20


@click.command()
@click.argument("out", type=PATH, default="graded")
@click.argument("returned", metavar="[FILES]...", type=PATH, nargs=-1)
@click.option("--split", metavar="NAMES", help="Write a page for each of these markers, as in ana,bo,cy.")
@click.option("--merge", is_flag=True, help="Take in the FILES that markers sent back.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8890, show_default=True, help="The first port to try."
)
@click.option("--browser/--no-browser", default=True, help="Whether to open the page in a browser.")
def command(
    out: Path, returned: tuple[Path, ...], split: str | None, merge: bool, port: int, browser: bool
) -> None:
    """Mark written answers, and override or comment on any exercise, one question at a time.

    OUT is the folder that `treebook grade` wrote. Press Ctrl-C to finish: its reports are then written again.
    """
    if out.is_file():
        raise UserError(f"{out} is a file. Name the folder first, as in: treebook mark week1 --merge {out}")
    store, again = Store(out.resolve()), f"treebook mark {shlex.quote(str(out))}"
    record = Store(out).load_graded("Run `treebook grade` first, and name its --out folder.")
    if merge and not returned:
        raise UserError("--merge needs the files that the markers sent back.")
    if split is not None and returned:
        raise UserError("Give --split its names with commas and no spaces, and merge files separately.")
    if record.setup.course and (split is not None or returned):
        raise UserError(f"{out} is from an nbgrader course, whose marks are given in its formgrader.")

    if split is not None:
        markers = [name.strip() for name in split.split(",") if name.strip()]
        click.echo("\n".join(sharing.split(SubmissionsToMark(store), markers, out)))
        click.echo(
            "\nSend each marker a copy of their page. It holds students' work and model answers: keep it among staff."
            '\nThey open it in a browser, mark, press "Download my marks" and send that file back. Then run:'
            f"\n  {again} --merge FILE..."
        )
        return
    notes = []
    if returned:
        work = SubmissionsToMark(store)
        notes = ["", *map(printable, sharing.merge(work, [(str(path), _read(path)) for path in returned]))]
        if found := list(map(printable, sharing.conflicts(work))):
            notes += [f"\nConflicts: {len(found)}", "  " + first_few(found, LONGEST_LIST, "\n  ")]
            notes += [f"These scores are held back. To settle them: {again}"]
    elif record.setup.course:
        from treebook_grader.outside.nbgrader_route.formgrader import formgrader

        with formgrader(Path(record.setup.course), port) as (address, serve):
            _run_until_stopped(serve, address, browser)
    else:
        with MarkingServer(store, port, _user_name(), lambda: _publish(store), feedback_page) as server:
            _run_until_stopped(server.serve_forever, server.address, browser)
    _publish(store, out)
    for note in notes:
        click.echo(note)


def _run_until_stopped(serve: Callable[[], None], address: str, browser: bool) -> None:
    # Closing the terminal is as good a way to finish as Ctrl-C.
    for name in {"SIGINT", "SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        signal.signal(signal.Signals[name], signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        click.echo(f"Mark at {address}")
        click.echo("A typed mark is saved when you leave its box. Press Ctrl-C here when you have finished.")
        if browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        serve()


def _user_name() -> str:
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return "instructor"


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(sharing.LARGEST_FILE + 1)


def _publish(store: Store, out: Path | None = None) -> None:
    """Write the reports, and sum them up if `out` is given. They are imported late, as a marker is waiting."""
    from treebook_grader.cli._printing import print_results
    from treebook_grader.reports.publish import publish

    with store.opened():
        # A `treebook grade` may have finished in the meantime.
        published = publish(store, *with_current_policy(store))
    if out:
        print_results(published, out)
