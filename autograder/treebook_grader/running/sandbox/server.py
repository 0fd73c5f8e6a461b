"""The fork server. It loads the libraries once, and never sees a student's work, a test or an answer."""

import contextlib
import gc
import json
import os
import signal
import socket
import sys
from pathlib import Path
from typing import Any, NoReturn

# Collecting would only slow the imports down.
gc.disable()

import psutil  # noqa: E402

from treebook.checking.drawing import keep_spares  # noqa: E402
from treebook_grader.running import scratch, wire  # noqa: E402
from treebook_grader.running.sandbox import syscalls  # noqa: E402
from treebook_grader.running.sandbox.confinement import Sandbox  # noqa: E402
from treebook_grader.running.sandbox.rehearsal import load, rehearse  # noqa: E402
from treebook_grader.running.worker import pools, resource_limits, serving, statements  # noqa: E402

_PR_SET_CHILD_SUBREAPER = 36
# A rehearsal pays off over a class, but would only delay a lone notebook.
_REHEARSE_BEFORE_WORKER = 5
# Making a figure takes longer than drawing on it. So the spares grow with the class, to what a lesson draws.
_MOST_SPARE_FIGURES = 16


class Server:
    def __init__(self, control: socket.socket, settings: dict[str, Any]) -> None:
        self._control, self._settings = control, settings
        self.root = Path(settings["folder"])
        self._sandbox = Sandbox(settings["other_user"], map(Path, settings["private"]), settings["processes"])
        # Only now, since the sandbox may have raised it.
        self._most_descriptors = os.sysconf("SC_OPEN_MAX")
        self._started = 0
        self._parent: int = settings["grader"]
        self._branches: list[int] = []
        self._folder_of: dict[int, Path] = {}
        # A folder is used again, since the rules for it are slow to build.
        self._free_folders: list[Path] = []

    def warm_up(self) -> None:
        # Orphans come to this process, which can then wait until the last is gone.
        syscalls.prctl(_PR_SET_CHILD_SUBREAPER, 1)
        serving.prepare()
        pools.use_forks()
        pools.do_without_proc()
        if not self._sandbox.lets_pools_stop:
            pools.use_threads()

    def serve(self) -> None:
        # If a fork of the grader holds its end open, the grader's death shows only in our parent.
        self._control.settimeout(1)
        while os.getppid() == self._parent:
            try:
                message, descriptors, _, _ = socket.recv_fds(self._control, 1 << 16, 1)
            except TimeoutError:
                continue
            if not message:
                return
            match json.loads(message):
                case "start", modules:
                    self._reply(self._start(descriptors[0], modules))
                case "preload", modules:
                    load(modules)
                case "parse", source:
                    statements.steps_in(source)
                case ["rehearse"]:
                    rehearse()
                case "branch", folder:
                    self._branch(descriptors[0], Path(folder))
                case "end", pid, wants_status:
                    status = self._end(pid)
                    if wants_status:
                        self._reply(status)

    def close(self) -> None:
        for pid in list(self._folder_of):
            self._end(pid)
        for pid in self._branches:
            with contextlib.suppress(OSError):
                os.kill(pid, signal.SIGTERM)
                os.waitpid(pid, 0)

    def _branch(self, control: int, root: Path) -> None:
        """Fork a server for another grading process. Both return from this, and go on serving."""
        gc.freeze()
        trunk = os.getpid()
        if pid := os.fork():
            os.close(control)
            self._branches.append(pid)
            return
        self._parent, self.root = trunk, root
        self._branches, self._folder_of, self._free_folders = [], {}, []
        self._control.close()
        self._control = socket.socket(fileno=control)
        self._control.settimeout(1)
        syscalls.prctl(_PR_SET_CHILD_SUBREAPER, 1)

    def _reply(self, value: Any) -> None:
        self._control.send(json.dumps(value).encode())

    def _start(self, line: int, modules: list[str]) -> tuple[int, str]:
        load(modules)
        self._started += 1
        if self._started == _REHEARSE_BEFORE_WORKER:
            rehearse()
        if "matplotlib" in modules:
            keep_spares(min(2 * self._started, _MOST_SPARE_FIGURES))
        folder = self._free_folders.pop() if self._free_folders else self._new_folder()
        # The collector would otherwise write to every object, and so copy every page.
        gc.freeze()
        pid = os.fork()
        if pid == 0:
            self._become_worker(line, folder)
        os.close(line)
        self._folder_of[pid] = folder
        return pid, str(folder)

    def _new_folder(self) -> Path:
        folder = self.root / f"worker-{len(self._folder_of)}"
        folder.mkdir(0o700)
        self._sandbox.plan(folder)
        return folder

    def _become_worker(self, line: int, folder: Path) -> NoReturn:
        try:
            os.setsid()
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            resource_limits.impose(self._settings["memory_mb"], self._settings["disk_mb"])
            self._sandbox.enclose(folder)
            self._control.close()
            os.dup2(1, 2)
            os.closerange(3, line)
            os.closerange(line + 1, self._most_descriptors)
            # Collecting every 700 objects, as is usual, would copy page after page that the server shares.
            gc.set_threshold(10_000)
            gc.enable()
            serving.serve(line, line, str(folder))
        except Exception as error:
            os.write(line, wire.frame(wire.Tag.UNFIT, wire.encode(str(error))))
        finally:
            os._exit(1)

    def _end(self, pid: int) -> int:
        """Kill a worker and all that it started, and return its exit code."""
        os.kill(pid, signal.SIGKILL)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
        _, status = os.waitpid(pid, 0)
        with contextlib.suppress(ChildProcessError):
            while True:
                os.waitpid(-pid, 0)
        folder = self._folder_of.pop(pid)
        if not self._sandbox.holds_group_together:
            self._end_strays()
        scratch.empty(folder)
        self._free_folders.append(folder)
        return os.waitstatus_to_exitcode(status)

    def _end_strays(self) -> None:
        ours = {*self._folder_of, *self._branches}
        while strays := [one.pid for one in psutil.Process().children() if one.pid not in ours]:
            for pid in strays:
                os.kill(pid, signal.SIGKILL)
            for pid in strays:
                os.waitpid(pid, 0)


def main() -> None:
    settings = json.loads(Path(sys.argv.pop()).read_bytes())
    server = Server(socket.socket(fileno=settings["control"]), settings)
    server.warm_up()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        with contextlib.suppress(ConnectionError, SystemExit):
            server.serve()
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        server.close()
    scratch.remove(server.root)
    os._exit(0)


if __name__ == "__main__":
    main()
