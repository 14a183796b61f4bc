"""The parent's handle on a worker process. A thread would block painting through the GIL.

It uses `subprocess`, because `multiprocessing` imports the caller's `__main__` again in each child, and
cannot start one once the working directory is deleted.
"""

import os
import subprocess
import sys
from multiprocessing.connection import Pipe
from pathlib import Path
from typing import Any

from bvdesk.parallel.job_server import WORKER_FLAG

_BOOTSTRAP_CODE = (
    "import sys; sys.path[:] = sys.argv[3:]; from bvdesk.parallel.job_server import serve_jobs; serve_jobs()"
)
_SINGLE_THREAD_ENVIRONMENT = {f"{library}_NUM_THREADS": "1" for library in ("OPENBLAS", "OMP", "MKL")}


class WorkerProcess:
    """Starts a process that imports `libraries` and serves jobs on `connection`. See `job_server`."""

    def __init__(self, libraries: frozenset[str] = frozenset()) -> None:
        self.libraries = libraries  # imported, or being imported
        self._is_ready = False
        self.connection, child_connection = Pipe()
        with child_connection:
            self.connection.send(sorted(libraries))
            self._process = _spawn_process(child_connection.fileno())

    def poll_ready(self) -> bool:
        """Return whether start-up is over. For a process that died in it, the first job then fails."""
        try:
            if not self._is_ready and self.connection.poll():
                self.connection.recv_bytes()
                self._is_ready = True
        except EOFError, OSError:
            self._is_ready = True
        return self._is_ready

    def kill(self) -> None:
        """Kill the process and wait for it. This is safe while another thread reads `connection`."""
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self.kill()
        self.connection.close()


def _spawn_process(handle: int) -> subprocess.Popen[bytes]:
    """Start a worker that inherits `handle`, in its own process group so that Ctrl-C skips it."""
    options: dict[str, Any]
    if sys.platform == "win32":
        os.set_handle_inheritable(handle, True)
        startup_info = subprocess.STARTUPINFO(
            dwFlags=subprocess.STARTF_FORCEOFFFEEDBACK, lpAttributeList={"handle_list": [handle]}
        )
        options = {
            "startupinfo": startup_info,
            "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP,
        }
    else:
        options = {"pass_fds": [handle], "process_group": 0}
    return subprocess.Popen(
        _create_command(handle),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=None if sys.__stderr__ else subprocess.DEVNULL,  # a windowed program has none to inherit
        cwd=_get_working_directory(),
        env=os.environ | _SINGLE_THREAD_ENVIRONMENT,
        **options,
    )


def _create_command(handle: int) -> list[str]:
    if getattr(sys, "frozen", False):  # packaging/entry.py recognizes the flag
        return [sys.executable, WORKER_FLAG, str(handle)]
    # `sys.path` may have found this package through a working directory that has since changed.
    import_paths = [*map(str, sys.path), str(Path(__file__).parents[2])]
    return [sys.executable, "-P", "-c", _BOOTSTRAP_CODE, WORKER_FLAG, str(handle), *import_paths]


def _get_working_directory() -> str | None:
    """Return None to inherit it, or a root directory if it is gone, as after removing a USB drive."""
    try:
        Path.cwd().stat()
    except OSError:
        return Path(sys.executable).anchor
    return None
