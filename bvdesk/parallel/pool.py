"""The worker processes that the window, the command line and Python callers share."""

import atexit
import os
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

from bvdesk.parallel.worker_process import WorkerProcess

IDLE_TIMEOUT_SECONDS = 60.0
POLL_SECONDS = 0.003


class ProcessPool:
    """Starts processes on demand and keeps idle ones for reuse. Thread-safe. `ProcessLease` runs the jobs."""

    def __init__(self, idle_timeout_seconds: float = IDLE_TIMEOUT_SECONDS) -> None:
        """Keep one idle process indefinitely, and any other for `idle_timeout_seconds`."""
        self._idle_timeout_seconds = idle_timeout_seconds
        self._idle_since: dict[WorkerProcess, float] = {}  # includes processes that are still starting
        self._busy_processes: set[WorkerProcess] = set()
        self._preloaded_libraries: frozenset[str] = frozenset()
        self._waiter_count = 0
        self._expiry_timer: threading.Timer | None = None
        self._condition = threading.Condition()

    @property
    def process_count(self) -> int:
        with self._condition:
            return len(self._idle_since) + len(self._busy_processes)

    def start_process(self) -> None:
        """Start a process unless a spare one exists. If that fails, the next job reports the error."""
        with self._condition, suppress(OSError):
            if len(self._idle_since) <= self._waiter_count:
                self._add_idle_process(WorkerProcess())

    def preload_libraries(self, libraries: Iterable[str]) -> None:
        """Import `libraries` in a new process unless one has them: an import would delay the next job."""
        required = frozenset(libraries)
        with self._condition, suppress(OSError):  # preloading is optional
            self._preloaded_libraries |= required
            processes = (*self._idle_since, *self._busy_processes)
            if required and not any(process.libraries >= required for process in processes):
                self._add_idle_process(WorkerProcess(self._preloaded_libraries))

    def acquire_process(
        self, libraries: frozenset[str], is_cancelled: Callable[[], bool], poll_seconds: float = POLL_SECONDS
    ) -> WorkerProcess | None:
        """Return the first process to be started or released, or None once `is_cancelled()` is true.

        A process that has `libraries`, or is importing them, takes precedence. Raise `OSError` if a
        process is needed and cannot start.
        """
        with self._condition:
            self._waiter_count += 1
            try:
                while not is_cancelled():
                    if process := self._find_ready_process(libraries):
                        del self._idle_since[process]
                        self._busy_processes.add(process)
                        return process
                    if len(self._idle_since) < self._waiter_count:
                        self._add_idle_process(WorkerProcess(libraries))
                    self._condition.wait(poll_seconds)
            finally:
                self._waiter_count -= 1
        return None

    def release_process(self, process: WorkerProcess) -> None:
        """Make an acquired `process` available again. Its last job must be done."""
        with self._condition:
            if process in self._busy_processes:
                self._busy_processes.remove(process)
                self._add_idle_process(process)
                return
        process.close()  # the pool was closed in the meantime

    def discard_process(self, process: WorkerProcess) -> None:
        """Kill an acquired `process`."""
        process.close()
        with self._condition:
            self._busy_processes.discard(process)

    def close(self) -> None:
        """Kill every process. The pool can be used again."""
        with self._condition:
            for process in self._busy_processes:
                process.kill()  # the thread that acquired it closes its connection
            self._busy_processes.clear()
            self._preloaded_libraries = frozenset()
            self.close_idle_processes()

    def close_idle_processes(self) -> None:
        with self._condition:
            for process in self._idle_since:
                process.close()
            self._idle_since.clear()
            self._schedule_expiry()

    def _find_ready_process(self, libraries: frozenset[str]) -> WorkerProcess | None:
        processes = self._rank_idle_processes()
        candidates = [process for process in processes if process.libraries >= libraries] or processes
        return next((process for process in candidates if process.poll_ready()), None)

    def _rank_idle_processes(self) -> list[WorkerProcess]:
        """Return the idle processes by descending count of preloaded libraries, then most recent first."""
        return sorted(
            self._idle_since,
            key=lambda process: (
                len(process.libraries & self._preloaded_libraries),
                self._idle_since[process],
            ),
            reverse=True,
        )

    def _add_idle_process(self, process: WorkerProcess) -> None:
        self._idle_since[process] = time.monotonic()
        self._schedule_expiry()
        self._condition.notify_all()

    def _schedule_expiry(self) -> None:
        if self._expiry_timer:
            self._expiry_timer.cancel()
        if surplus_processes := self._rank_idle_processes()[1:]:
            idle_since = min(self._idle_since[process] for process in surplus_processes)
            delay = idle_since + self._idle_timeout_seconds - time.monotonic()
            self._expiry_timer = threading.Timer(delay, self._close_expired_processes)
            self._expiry_timer.daemon = True
            self._expiry_timer.start()

    def _close_expired_processes(self) -> None:
        with self._condition:
            for process in self._rank_idle_processes()[1:]:
                if time.monotonic() - self._idle_since[process] >= self._idle_timeout_seconds:
                    del self._idle_since[process]
                    process.close()
            self._schedule_expiry()


def get_shared_pool() -> ProcessPool:
    """Return this process's pool, which is closed at exit."""
    # A forked child must not use its parent's connections. `setdefault` is atomic.
    return _shared_pools.setdefault(os.getpid(), ProcessPool())


_shared_pools: dict[int, ProcessPool] = {}  # by process ID
atexit.register(lambda: get_shared_pool().close())
