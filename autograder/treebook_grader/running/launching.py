"""Starting and ending workers: as forks of a server, or as fresh processes where there is no sandbox."""

import contextlib
import json
import os
import signal
import site
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, Literal

import psutil

from treebook_grader.errors import UserError
from treebook_grader.limits import Limits
from treebook_grader.running import scratch
from treebook_grader.running.package_folders import KIT_PACKAGES, STAFF_PACKAGES, folders_of

# What Python and matplotlib need to start. Nothing else of the instructor's environment is passed on.
_INHERITED = (
    *("HOME", "XDG_CACHE_HOME", "MPLCONFIGDIR", "PYTHONHOME", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"),
    *("PATH", "SYSTEMROOT", "WINDIR", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "PYTHONUSERBASE"),
)
_FIXED = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "PYTHON_CPU_COUNT": "2",
    "TZ": "UTC",
    "MPLBACKEND": "agg",
    # Landlock binds only the threads that start after it, and threads that spin use up CPU time.
    **dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
    # Each further arena would take 64 MB of the memory limit.
    "MALLOC_ARENA_MAX": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    **dict.fromkeys(["PIP_NO_INDEX", "PIP_DRY_RUN", "UV_OFFLINE"], "1"),
}
_PATIENCE_SECONDS = 600
# Importing some modules, parsing a handed-out cell, or doing what libraries put off until their first use.
Preparation = Literal["preload", "parse", "rehearse"]


class MachineFault(Exception):
    """The fault is the machine's, not the submission's: nothing is charged or kept, and a rerun may succeed."""


class CannotStart(MachineFault):
    """No worker can be had."""


class NoRoom(UserError):
    def __str__(self) -> str:
        return (
            f"The disk that holds {self.args[0]} is full, so grading has stopped. No grade is affected. "
            "Make room, or set TMPDIR to a folder on another disk, and do the same again."
        )


def require_room() -> None:
    try:
        folder = Path(tempfile.gettempdir())
    except FileNotFoundError:
        # No folder took so much as a few bytes.
        raise NoRoom("temporary files") from None
    if not scratch.has_room(folder):
        raise NoRoom(str(folder))


@dataclass(frozen=True)
class Process:
    pid: int
    line: socket.socket
    folder: Path
    # Kills it and all that it started. Returns its exit code, if asked to wait for that.
    end: Callable[[bool], int | None]


class Launcher:
    def __init__(self, limits: Limits) -> None:
        require_room()
        self.limits = limits
        # Whether any worker has ended on a full disk.
        self.disk_filled = False
        self.folder = Path(tempfile.mkdtemp(prefix="treebook-")).resolve()

    def start(self, modules: Sequence[str]) -> Process:
        raise NotImplementedError

    def prepare(self, task: Preparation, *details: Any) -> None:
        """Begin something for all later workers, if that can be done, and return at once."""

    def close(self) -> None:
        scratch.remove(self.folder)

    def last_words(self) -> str:
        """The end of what a process that could not start wrote to its standard error."""
        with contextlib.suppress(OSError, IndexError):
            return (self.folder / "errors").read_text(errors="replace").strip().splitlines()[-1]
        return "its process ended"

    def _note_a_full_disk(self) -> None:
        """Before a worker's folder is emptied, which would hide it."""
        self.disk_filled |= not scratch.has_room(self.folder)

    def _python(self, module: str, settings: dict[str, Any], **options: Any) -> subprocess.Popen[bytes]:
        ours = [str(folder.parent) for folder in folders_of([*KIT_PACKAGES, *STAFF_PACKAGES])]
        given = [str(Path(one).resolve()) for one in os.getenv("PYTHONPATH", "").split(os.pathsep) if one]
        paths = [path for path in dict.fromkeys(given + ours) if path not in site.getsitepackages()]
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ} | _FIXED
        environment |= {"PYTHONPATH": os.pathsep.join(paths), "IPYTHONDIR": str(self.folder)}
        settings |= self.limits.model_dump(include={"memory_mb", "disk_mb", "processes"})
        # In a file, because the list of private paths can be too long for a command line.
        with tempfile.NamedTemporaryFile("w", dir=self.folder, delete=False) as file:
            json.dump(settings | {"grader": os.getpid()}, file)
        command = [sys.executable, "-P", "-m", module, file.name]
        with (self.folder / "errors").open("wb") as errors:
            # In a session of its own, it outlives a Ctrl-C for long enough to clear up.
            return subprocess.Popen(
                command, env=environment, cwd=self.folder, stderr=errors, start_new_session=True, **options
            )


class ForkServer(Launcher):
    """Starts confined workers as forks of one server.

    With a `trunk`, which has the same settings, its server begins as a fork of that one's and loads nothing.
    """

    def __init__(
        self, limits: Limits, other_user: bool, private: Sequence[Path], trunk: "ForkServer | None" = None
    ) -> None:
        super().__init__(limits)
        if other_user:
            self.folder.chmod(0o711)
        self._settings = {"other_user": other_user, "private": [str(path.resolve()) for path in private]}
        # None for a fork of the trunk's, which is no child of this process.
        self._server: subprocess.Popen[bytes] | None = None
        self._has_served = self._has_failed = False
        if trunk:
            with self._connect() as theirs:
                trunk._tell(["branch", str(self.folder)], [theirs.fileno()])
        else:
            self._launch()

    def _connect(self) -> socket.socket:
        self._control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._control.settimeout(_PATIENCE_SECONDS)
        return theirs

    def _launch(self) -> None:
        self._has_served = self._has_failed = False
        with self._connect() as theirs:
            self._server = self._python(
                "treebook_grader.running.sandbox.server",
                self._settings | {"control": theirs.fileno(), "folder": str(self.folder)},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
            )

    def start(self, modules: Sequence[str]) -> Process:
        if (self._has_served and self._server.poll() is not None) if self._server else self._has_failed:
            self._control.close()
            self.folder.mkdir(0o711, exist_ok=True)
            scratch.empty(self.folder)
            self._launch()
        ours, theirs = socket.socketpair()
        with theirs, contextlib.ExitStack() as on_failure:
            on_failure.callback(ours.close)
            pid, folder = self._ask(self._control, ["start", modules], [theirs.fileno()])
            on_failure.pop_all()
        self._has_served = True
        return Process(pid, ours, Path(folder), partial(self._end, self._control, pid))

    def prepare(self, task: Preparation, *details: Any) -> None:
        self._tell([task, *details])

    def _tell(self, request: list[Any], descriptors: Sequence[int] = ()) -> None:
        """No reply comes, so any number of processes can use the one line."""
        with contextlib.suppress(OSError):
            socket.send_fds(self._control, [json.dumps(request).encode()], descriptors)

    def _end(self, control: socket.socket, pid: int, wants_status: bool) -> int | None:
        self._note_a_full_disk()
        if wants_status:
            try:
                return self._ask(control, ["end", pid, True], [])
            except CannotStart:
                # The worker died with the server, but its children did not.
                with contextlib.suppress(OSError):
                    os.killpg(pid, signal.SIGKILL)
                raise
        with contextlib.suppress(OSError):
            control.send(json.dumps(["end", pid, False]).encode())
        return None

    def _ask(self, control: socket.socket, request: list[Any], descriptors: list[int]) -> Any:
        with contextlib.suppress(OSError):
            socket.send_fds(control, [json.dumps(request).encode()], descriptors)
            if reply := control.recv(1 << 16):
                return json.loads(reply)
        self._has_failed = True
        if self._server:
            self._server.kill()
            self._server.wait()
        raise CannotStart(self.last_words())

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._control.shutdown(socket.SHUT_WR)
            # A server hangs up once its workers are gone.
            while self._server is None and not self._has_failed and self._control.recv(1 << 16):
                pass
        self._control.close()
        if self._server:
            if not self._has_served:
                self._server.terminate()
            self._server.wait()
        super().close()


class FreshProcesses(Launcher):
    """Starts each worker as a new, unconfined process. It uses nothing that Windows or macOS lacks."""

    def __init__(self, limits: Limits) -> None:
        super().__init__(limits)
        self._running: dict[subprocess.Popen[bytes], Path] = {}

    def start(self, modules: Sequence[str]) -> Process:
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        settings = {"folder": str(folder), "preload": modules}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        child = self._python("treebook_grader.running.worker", settings, **pipes)
        self._running[child] = folder
        # Windows cannot wait on a pipe with a time limit, so threads join the pipes to a socket.
        ours, theirs = socket.socketpair()
        threading.Thread(target=_feed, args=[theirs.dup(), child.stdin], daemon=True).start()
        threading.Thread(target=_drain, args=[child.stdout, theirs], daemon=True).start()
        return Process(child.pid, ours, folder, lambda _: self._end(child))

    def _end(self, child: subprocess.Popen[bytes]) -> int | None:
        if child in self._running:
            with contextlib.suppress(psutil.Error):
                for descendant in psutil.Process(child.pid).children(recursive=True):
                    with contextlib.suppress(psutil.Error):
                        descendant.kill()
            if sys.platform != "win32":
                with contextlib.suppress(OSError):
                    os.killpg(child.pid, signal.SIGKILL)
            child.kill()
            child.wait()
            self._note_a_full_disk()
            scratch.remove(self._running.pop(child))
        return child.returncode

    def close(self) -> None:
        for child in list(self._running):
            self._end(child)
        super().close()


def _feed(source: socket.socket, pipe: IO[bytes]) -> None:
    with contextlib.suppress(OSError), source, pipe:
        while data := source.recv(1 << 16):
            while data:
                data = data[pipe.write(data) :]


def _drain(pipe: IO[bytes], target: socket.socket) -> None:
    with contextlib.suppress(OSError), pipe, target:
        while data := pipe.read(1 << 16):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)
