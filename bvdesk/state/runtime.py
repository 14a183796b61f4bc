"""The event loop as the application state sees it: Qt's in the window, and a synchronous one in tests."""

from collections.abc import Callable
from typing import Any, Protocol

from bvdesk.parallel.job import Job
from bvdesk.utils.errors import InputError


class JobRunner(Protocol):
    """Runs one job at a time. Only the latest job's items and errors are delivered."""

    def submit(self, job: Job, preload_libraries: tuple[str, ...] = (), /) -> None:
        """Supersede the running job with `job`. Later jobs may need `preload_libraries`."""

    def cancel(self) -> None: ...

    def start_process(self) -> None:
        """Prepare for a job that is likely to follow."""


class Timer(Protocol):
    """A single-shot timer, with the method names of `QTimer`."""

    def start(self) -> None: ...

    def isActive(self) -> bool: ...


class Runtime(Protocol):
    """Callbacks run on the thread that owns the state, and never from inside `submit` or `start`."""

    def create_job_runner(
        self, on_item: Callable[[Any], None], on_error: Callable[[InputError], None]
    ) -> JobRunner: ...

    def create_timer(self, interval_milliseconds: int, on_timeout: Callable[[], None]) -> Timer: ...
