"""treebook term"""

from pathlib import Path

import click

from treebook_grader.cli._options import PATH, settings_option
from treebook_grader.errors import UserError


@click.command()
@click.argument("folders", nargs=-1, required=True, type=PATH)
@click.option("--out", type=PATH, default="term", show_default=True, help="Where the totals go.")
@settings_option
def command(folders: tuple[Path, ...], out: Path, settings_file: Path | None) -> None:
    """Add up the term, from the FOLDERS that `treebook grade` wrote.

    Late penalties and slip days are worked out afresh, and each folder's reports are made to agree.
    """
    from treebook_grader.batch.store import INDEX, Store
    from treebook_grader.cli._printing import print_list
    from treebook_grader.policy.lists import stored_policy
    from treebook_grader.reports.term import publish_term
    from treebook_grader.settings import find_settings, read_settings
    from treebook_grader.wording import counted, some

    if (out / INDEX).exists():
        raise UserError(f"{out} holds an assignment. Give the term a folder of its own, as in --out term.")
    folders = tuple({folder.resolve(): folder for folder in folders}.values())
    settings_file = find_settings(settings_file)
    for folder in folders:
        index = Store(folder).load_index()
        if not index.entries:
            raise UserError(f"{folder} holds no results. Name the --out folders of `treebook grade`.")
        settings_file = settings_file or (index.settings_file and index.settings_file.find(folder))
        if index.had_settings_file and not settings_file:
            raise UserError(
                f"{folder} was graded with a settings file, and there is none here. Name it with --settings."
            )
    click.echo(f"Settings: {settings_file or 'the defaults, as there is no treebook.toml here'}")
    policy = stored_policy(read_settings(settings_file), settings_file.parent if settings_file else Path())
    published = publish_term(folders, out, policy)
    print_list("Late work, and the weeks' folders", published.notes, most=40)
    records = published.records
    click.echo(f"\n{counted(len(records), 'student')}.")
    if missing := [each.student.id for each in records if each.stems("missing")]:
        click.echo(f"Missing work counts as 0 for {some(missing)}.")
    if pending := [each.student.id for each in records if each.total is None]:
        click.echo(f"No total yet for {some(pending)}. The notes in term.csv say why.")
    click.echo(f"Totals:           {out / 'term.csv'}")
    click.echo(f"Students' pages:  {out / 'students'}")
