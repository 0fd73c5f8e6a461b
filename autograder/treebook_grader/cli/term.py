"""treebook term"""

import os
from pathlib import Path

import click

from treebook_grader.cli._options import PATH, settings_option
from treebook_grader.cli._printing import print_list
from treebook_grader.errors import UserError
from treebook_grader.reports.term import publish_term
from treebook_grader.settings import find_settings
from treebook_grader.store.folder import INDEX, Store
from treebook_grader.wording import counted, some


@click.command()
@click.argument("folders", nargs=-1, required=True, type=PATH)
@click.option("--out", type=PATH, default="term", show_default=True, help="Where the totals go.")
@settings_option
def command(folders: tuple[Path, ...], out: Path, settings_file: Path | None) -> None:
    """Add up the term, from the FOLDERS that `treebook grade` wrote.

    Late penalties and slip days are worked out again, and each folder's reports are made to agree.
    """
    if (out / INDEX).exists():
        raise UserError(f"{out} holds an assignment. Give the term a folder of its own, as in --out term.")
    weeks = {}
    for folder in {folder.resolve(): folder for folder in folders}.values():
        record = Store(folder).load_graded("Name the --out folders of `treebook grade`.")
        weeks[folder] = find_settings(settings_file or record.setup.own_settings(folder))
    used = some(dict.fromkeys(os.path.relpath(file) for file in weeks.values() if file))
    click.echo(f"Settings: {used or 'the defaults, as there is no treebook.toml here'}")
    transcripts, notes = publish_term(weeks, out)
    print_list("Late work, and the weeks' folders", notes, most=len(notes))
    click.echo(f"\n{counted(len(transcripts), 'student')}.")
    if missing := [each.student.id for each in transcripts if each.stems("missing")]:
        click.echo(f"Missing work counts as 0 for {some(missing)}.")
    if pending := [each.student.id for each in transcripts if each.total is None]:
        click.echo(f"No total yet for {some(pending)}. The notes in term.csv say why.")
    click.echo(f"Overview:         {out / 'index.html'}")
    click.echo(f"Totals:           {out / 'term.csv'}")
    click.echo(f"Students' pages:  {out / 'students'}")
