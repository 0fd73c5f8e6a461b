"""Serving nbgrader's formgrader, and nothing else, to this machine."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from jupyter_server.serverapp import ServerApp
from traitlets.config import Config


@contextmanager
def formgrader(course: Path, port: int) -> Iterator[tuple[str, Callable[[], None]]]:
    """Set up a server. Give its address, and a function that serves until it is interrupted."""
    token, server = secrets.token_hex(24), ServerApp()
    options = {"ip": "127.0.0.1", "port": port, "root_dir": str(course.resolve()), "log_level": "ERROR"}
    options["jpserver_extensions"] = {"nbgrader.server_extensions.formgrader": True}
    options["reraise_server_extension_failures"] = True
    server.cli_config = Config({"ServerApp": options, "IdentityProvider": {"token": token}})
    server.update_config(server.cli_config)
    # nbgrader takes the current folder for the course.
    with chdir(course):
        server.initialize(argv=[], find_extensions=False)
        yield f"http://127.0.0.1:{server.port}/formgrader/gradebook?token={token}", server.io_loop.start
