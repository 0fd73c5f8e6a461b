"""treebook choose, and what `treebook withdraw` shares with it."""

from pathlib import Path
from typing import Literal

import click

from treebook_grader.cli._options import PATH, settings_option, unconfined_option
from treebook_grader.cli.grade import command as grade
from treebook_grader.errors import UserError
from treebook_grader.wording import some


def deciding_command(action: Literal["chosen", "withdrawn"], summary: str) -> click.Command:
    """Make a command that records the decision, and brings the folder up to date as `treebook grade` does."""

    @click.command(help=f"{summary} `treebook history` lists the IDs.")
    @click.argument("ids", metavar="ID...", nargs=-1, required=True)
    @click.option(
        "--out", type=PATH, help="The assignment's folder.  [default: the one here that has the ID]"
    )
    @settings_option
    @unconfined_option
    def command(ids: tuple[str, ...], out: Path | None, settings_file: Path | None, unconfined: bool) -> None:
        from treebook_grader.store.folder import Store, output_folders

        records = {folder: Store(folder).load() for folder in ([out] if out else output_folders(Path()))}
        holders = [folder for folder, record in records.items() if record.hand_ins.keys() >= set(ids)]
        if len(holders) != 1:
            found = (
                f"in {some([*map(str, holders)])}"
                if holders
                else f"not in {out}"
                if out
                else "in no folder here"
            )
            advice = "Name the assignment's folder with --out. `treebook history` lists its ids."
            raise UserError(f"{' and '.join(ids)} is {found}. {advice}")
        out, decisions = holders[0], tuple((id, action) for id in ids)
        settings_file = settings_file or records[out].setup.own_settings(out)
        invoke = click.get_current_context().invoke
        invoke(grade, out=out, settings_file=settings_file, unconfined=unconfined, decisions=decisions)

    return command


command = deciding_command("chosen", "Make a hand-in count, until a newer one arrives.")
