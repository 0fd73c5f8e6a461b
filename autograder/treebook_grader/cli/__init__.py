"""The `treebook` command. Each subcommand is the function `command` in the module of its name."""

import atexit
import gc
import io
import os
import pkgutil
import sys
from importlib import import_module
from typing import Any

import click

from treebook_grader.errors import UserError

# Python would otherwise spend a fifth of a short run collecting the libraries' objects, which all stay.
gc.set_threshold(50_000, 100)
atexit.register(gc.freeze)
# nbformat would load it for two seconds, through jsonschema, which does as well without. It checks only IRIs.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
# pydantic would read every installed library's metadata in search of them.
os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")


class _Commands(click.Group):
    """Imports only the command that is run, since some need libraries that take seconds to load."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(__path__) if module.name[0] != "_")

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        known = cmd_name in self.list_commands(ctx)
        return import_module(f"{__name__}.{cmd_name}").command if known else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            if error.filename is None:
                raise
            raise click.ClickException(f"{error.filename}: {error.strerror}.") from None


@click.group(cls=_Commands)
@click.version_option(package_name="treebook")
def main() -> None:
    """A course from the entropy of a coin to random forests, and its grader."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A student's name need not fit the console's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
