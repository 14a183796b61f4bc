"""The arguments that every function shares: `n_jobs`, `progress` and boolean flags."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from bvdesk.experiment.experiment import REPEATS
from bvdesk.parallel.offloading import use_cores
from bvdesk.utils.errors import InputError, validate_type

StatusCallback = Callable[[str], None]
Progress = StatusCallback | bool | None

MAX_CORE_COUNT = 256
FIRST_STATUS_SECONDS = 2.0  # shorter work prints nothing
REDRAW_SECONDS, LOG_LINE_SECONDS = 0.25, 15.0
_N_JOBS = replace(REPEATS, name="n_jobs", limits=(-MAX_CORE_COUNT, MAX_CORE_COUNT))


@contextmanager
def configure_execution(n_jobs: int | None, progress: Progress) -> Iterator[StatusCallback | None]:
    """Use the cores of `n_jobs`, and yield the callback for status lines, if any."""
    validate_type(progress, (bool | None, Callable), "progress", "True, False or a function")
    status_line = _StatusLine()
    try:
        with use_cores(count_cores(n_jobs)):
            yield status_line.show_status if progress is True else progress or None
    finally:
        status_line.clear()


def validate_flags(**flags: object) -> None:
    for name, value in flags.items():
        validate_type(value, bool | np.bool_, name, "True or False")


def count_cores(n_jobs: int | None) -> int | None:
    """Return the core count that `n_jobs` means in scikit-learn: −1 is all, −2 all but one."""
    if n_jobs is None:
        return None
    if not (count := int(_N_JOBS.validate_value(n_jobs))):
        raise InputError("n_jobs cannot be 0. Use 1 for one core, or -1 for all.", "n_jobs")
    return count if count > 0 else max(1, (os.process_cpu_count() or 1) + 1 + count)


class _StatusLine:
    """Writes to stderr: one line that is overwritten in a terminal or a notebook, and few lines in a log."""

    def __init__(self) -> None:
        self._next_time = time.monotonic() + FIRST_STATUS_SECONDS
        self._width = 0  # of the line to overwrite

    def show_status(self, text: str) -> None:
        if time.monotonic() < self._next_time or sys.stderr is None:
            return
        can_overwrite = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._next_time = time.monotonic() + (REDRAW_SECONDS if can_overwrite else LOG_LINE_SECONDS)
        line = f"bvdesk: {text}"
        if can_overwrite:
            self._width = max(self._width, len(line))
            line = f"\r{line:<{self._width}}"
        print(line, end="" if can_overwrite else "\n", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._width:
            print(f"\r{'':<{self._width}}\r", end="", file=sys.stderr, flush=True)
