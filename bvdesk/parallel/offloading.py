"""Sharing a list of tasks between the calling thread and worker processes."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import cast

from bvdesk.parallel.job import Job, create_batch_job, create_call_job
from bvdesk.parallel.job_server import ENGINE_MODULE, is_worker_process
from bvdesk.parallel.lease import JobRequest, ProcessLease
from bvdesk.parallel.pool import get_shared_pool

DEFAULT_CORE_COUNT = 2  # each process may use as much memory as the calling one
OFFLOAD_DELAY_SECONDS = 0.4  # faster work is over before a process could start
JOIN_POLL_SECONDS = 0.02  # on Windows, Ctrl-C does not interrupt a wait for a lock
BATCH_SECONDS = 0.4  # between two batches a worker idles for some milliseconds, until its thread has the GIL

_requested_core_count: ContextVar[int | None] = ContextVar("requested_core_count", default=None)
_enclosing_offloaders: ContextVar[Sequence[threading.Thread]] = ContextVar("enclosing_offloaders", default=())


@contextmanager
def use_cores(core_count: int | None) -> Iterator[None]:
    """Make `run_tasks` use `core_count` processes, the calling one included. None keeps the default."""
    with _requested_core_count.set(core_count or _requested_core_count.get()):
        yield


def run_tasks[Task, Result](
    tasks: Sequence[Task],
    run_task: Callable[[Task], Result],
    create_job: Callable[[Task], Job],
    report_waiting: Callable[[Task], None],
    delay_seconds: float | None = None,
    *,
    elapsed_seconds: float = 0,
    max_batch_size: int = 1,
    report_progress: Callable[[int, int], None] | None = None,
) -> list[Result]:
    """Return the result of each of `tasks`, in order.

    The calling thread applies `run_task` from the first task on. After `delay_seconds`, a worker process for
    each further core takes tasks from the other end, up to `max_batch_size` at a time: `create_job(task)`
    must emit the same result. The default delay is `OFFLOAD_DELAY_SECONDS`, or 0 within `use_cores`.
    `elapsed_seconds` of earlier work count towards it. If `run_task` calls this function, the inner call's
    workers start only as the outer call's finish, so the process count stays the same.
    A task that fails in a worker is repeated in the calling thread, which raises its exception.

    The callbacks run in the calling thread. `report_waiting` receives the task that it has to wait for, if
    any, and `report_progress` the completed and the total count of tasks.
    """
    if delay_seconds is None:
        delay_seconds = 0 if _requested_core_count.get() else OFFLOAD_DELAY_SECONDS
    worker_count = min(_count_workers(), len(tasks) - 1)
    queue = _TaskQueue(len(tasks), worker_count + 1)
    jobs = [create_job(task) for task in tasks] if worker_count > 0 else []
    enclosing_offloaders = _enclosing_offloaders.get()
    offloaders = [
        _Offloader(queue, jobs, max(0, delay_seconds - elapsed_seconds), max_batch_size, predecessor)
        for predecessor in [*enclosing_offloaders, *[None] * worker_count][: max(worker_count, 0)]
    ]
    results = cast("dict[int, Result]", queue.results)

    def update_progress() -> None:
        if report_progress:
            report_progress(len(results), len(tasks))

    def find_missing_indices() -> list[int]:
        return [index for index in range(len(tasks)) if index not in results]

    try:
        for offloader in offloaders:
            offloader.start()
        for index in queue.claim_first_indices():
            update_progress()
            with _enclosing_offloaders.set([*offloaders, *enclosing_offloaders[len(offloaders) :]]):
                results[index] = run_task(tasks[index])
        if offloaded_indices := find_missing_indices():
            report_waiting(tasks[offloaded_indices[0]])
            for offloader in offloaders:
                while offloader.is_process_ready and offloader.is_alive():
                    update_progress()
                    offloader.join(JOIN_POLL_SECONDS)
    finally:
        for offloader in offloaders:
            offloader.cancel()
    for offloader in offloaders:
        offloader.join()  # or the next call would start a process, since this one's is not yet released
    for index in find_missing_indices():
        results[index] = run_task(tasks[index])
    update_progress()
    return [results[index] for index in range(len(tasks))]


def start_worker_process(libraries: Sequence[str]) -> None:
    """Start the process that a later `run_tasks` will use, so that it imports `libraries` in the meantime."""
    if _count_workers():
        get_shared_pool().preload_libraries((ENGINE_MODULE, *libraries))


def _count_workers() -> int:
    if is_worker_process():
        return 0
    return (_requested_core_count.get() or min(os.process_cpu_count() or 1, DEFAULT_CORE_COUNT)) - 1


class _TaskQueue:
    """The indices of the unclaimed tasks, and the results of the completed ones."""

    def __init__(self, task_count: int, process_count: int) -> None:
        self.results: dict[int, object] = {}  # by task index
        self._lock = threading.Lock()
        self.pending_indices = deque(range(1, task_count))  # the first task is always the calling thread's
        self._task_count, self._process_count = task_count, process_count

    def claim_first_indices(self) -> Iterator[int]:
        """Yield the indices for the calling thread, in ascending order, until none is pending."""
        yield from range(self._task_count)[:1]
        with suppress(IndexError):
            while True:
                with self._lock:
                    index = self.pending_indices.popleft()
                yield index

    def claim_last_indices(self, max_count: int) -> list[int]:
        """Return up to `max_count` indices; fewer near the end, so that all processes finish together."""
        with self._lock:
            count = min(max_count, -(-len(self.pending_indices) // (2 * self._process_count)))
            return [self.pending_indices.pop() for _ in range(count)]


class _Offloader(threading.Thread):
    """Runs unclaimed jobs in one process."""

    def __init__(
        self,
        queue: _TaskQueue,
        jobs: Sequence[Job],
        delay_seconds: float,
        max_batch_size: int,
        predecessor: threading.Thread | None,
    ) -> None:
        """No job starts before `delay_seconds` have passed and `predecessor` has ended."""
        super().__init__(daemon=True)
        self.is_process_ready = False
        self._queue, self._jobs, self._predecessor = queue, jobs, predecessor
        self._delay_seconds, self._max_batch_size = delay_seconds, max_batch_size
        self._lease = ProcessLease(get_shared_pool(), JOIN_POLL_SECONDS)
        self._cancel_event = threading.Event()

    def cancel(self) -> None:
        self._cancel_event.set()
        self._lease.abort()

    def run(self) -> None:
        is_cancelled = self._cancel_event.wait(self._delay_seconds)
        while not is_cancelled and self._predecessor and self._predecessor.is_alive():
            is_cancelled = self._cancel_event.wait(JOIN_POLL_SECONDS)
        if is_cancelled or not self._queue.pending_indices:
            return
        libraries = create_batch_job(self._jobs[1:]).libraries
        try:
            # Claim nothing until the process is ready, so the calling thread never waits for its start-up.
            if self._run_job(create_call_job(os.getpid, libraries=libraries)):
                self.is_process_ready = True
                with suppress(Exception):  # such as a pickling error: the calling thread takes over
                    self._run_pending_jobs()
        finally:
            self._lease.release_process()

    def _run_pending_jobs(self) -> None:
        batch_size = 1
        while indices := self._queue.claim_last_indices(batch_size):
            start_time = time.monotonic()
            if not (items := self._run_job(create_batch_job([self._jobs[index] for index in indices]))):
                return
            self._queue.results.update(zip(indices, cast("list[object]", items[0]), strict=True))
            seconds_per_task = max(time.monotonic() - start_time, 1e-6) / len(indices)
            batch_size = min(self._max_batch_size, max(1, int(BATCH_SECONDS / seconds_per_task)))

    def _run_job(self, job: Job) -> list[object]:
        """Return the items of `job`, or none if it failed or was cancelled."""
        items: list[object] = []
        error = self._lease.run_job(JobRequest(job), items.append)
        return [] if error or self._cancel_event.is_set() else items
