"""Serving nbgrader's formgrader, and nothing else, to this machine until the instructor stops it."""

import secrets
import signal
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path

from jupyter_server.serverapp import ServerApp
from traitlets.config import Config

from treebook_grader.marking.server import STOPS

FIRST_PAGE = "/formgrader/gradebook"


def serve(course: Path, port: int, browser: bool, announce: Callable[[str], None]) -> None:
    token = secrets.token_hex(24)
    options = {
        "ip": "127.0.0.1",
        "port": port,
        "root_dir": str(course.resolve()),
        "default_url": FIRST_PAGE,
        "open_browser": browser,
        "allow_root": True,
        "log_level": "ERROR",
        "jpserver_extensions": {"nbgrader.server_extensions.formgrader": True},
        "reraise_server_extension_failures": True,
    }
    # nbgrader takes the current folder for the course.
    with chdir(course):
        server = ServerApp()
        server.cli_config = Config({"ServerApp": options, "IdentityProvider": {"token": token}})
        server.update_config(server.cli_config)
        server.initialize(argv=[], find_extensions=False)
        for number in STOPS:
            signal.signal(number, lambda *_: server.stop(from_signal=True))
        server.io_loop.add_callback(announce, f"http://127.0.0.1:{server.port}{FIRST_PAGE}?token={token}")
        server.start()
