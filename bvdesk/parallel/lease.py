"""Running jobs, one at a time, in a process borrowed from a pool."""

import pickle
import time

from bvdesk.parallel.job import Emit, Job
from bvdesk.parallel.job_server import CANCEL_MESSAGE, MessageType
from bvdesk.parallel.pool import POLL_SECONDS, ProcessPool
from bvdesk.parallel.worker_process import WorkerProcess
from bvdesk.utils.errors import InputError

KILL_TIMEOUT_SECONDS = 0.5  # for a cancelled job stuck in one library call; a new process takes about as long


class JobRequest:
    """One run of `job`, which is pickled at once so that later changes to its arguments have no effect."""

    def __init__(self, job: Job) -> None:
        self.message = pickle.dumps(job, pickle.HIGHEST_PROTOCOL)
        self.libraries = frozenset(job.libraries)
        self.has_started = False
        self.is_cancelled = False

    def cancel(self) -> None:
        """Interrupt the job without waiting for it. Any thread may call this."""
        self.is_cancelled = True


class ProcessLease:
    """Holds a process of `pool` from `run_job` until `release_process`. Only `abort` is thread-safe."""

    def __init__(self, pool: ProcessPool, poll_seconds: float = POLL_SECONDS) -> None:
        """`poll_seconds` bounds the delay of a cancellation. Each poll takes the GIL from other threads."""
        self._pool, self._poll_seconds = pool, poll_seconds
        self._process: WorkerProcess | None = None
        self._is_aborted = False

    def run_job(self, request: JobRequest, emit: Emit) -> Exception | None:
        """Pass each item of the job to `emit`, until it ends or is cancelled. Return its exception, if any.

        If the process dies before the job starts, retry. A started job may have had side effects.
        """
        if self._process and not self._process.libraries >= request.libraries:
            self.release_process()  # another process may have preloaded them
        for _ in range(max(self._pool.process_count, 1) + 1):  # every existing process may be dead
            try:
                self._process = self._process or self._pool.acquire_process(
                    request.libraries, lambda: request.is_cancelled or self._is_aborted, self._poll_seconds
                )
            except OSError as error:
                return InputError(f"Cannot start a process for the computation: {error.strerror or error}.")
            if self._process is None:
                return None
            try:
                return self._relay_messages(self._process, request, emit)
            except EOFError, OSError:
                self._discard_process()
            except Exception as error:  # the job is still running, so the process cannot be reused
                self._discard_process()
                return error
            except KeyboardInterrupt:
                self._discard_process()
                raise
            if request.has_started:
                break
        return InputError("The computation ended unexpectedly, perhaps for lack of memory.")

    def release_process(self) -> None:
        process, self._process = self._process, None
        if process:
            self._pool.release_process(process)

    def abort(self) -> None:
        """Make `run_job` kill the process of a running job at once, and start no other job."""
        self._is_aborted = True

    def _relay_messages(self, process: WorkerProcess, request: JobRequest, emit: Emit) -> Exception | None:
        connection = process.connection
        process.libraries |= request.libraries
        connection.send_bytes(request.message)
        is_cancel_sent = False
        kill_deadline = 0.0
        while not self._is_aborted:
            if not (request.has_started and is_cancel_sent):  # imports do not count towards the timeout
                kill_deadline = time.monotonic() + KILL_TIMEOUT_SECONDS
            elif time.monotonic() > kill_deadline:
                break
            if request.is_cancelled and not is_cancel_sent:
                connection.send_bytes(CANCEL_MESSAGE)
                is_cancel_sent = True
            if not connection.poll(self._poll_seconds):
                continue
            message_type, payload = pickle.loads(connection.recv_bytes())
            if message_type is MessageType.DONE:
                return payload if isinstance(payload, Exception) else None
            request.has_started = True
            if message_type is MessageType.ITEM:
                emit(payload)
        self._discard_process()
        return None

    def _discard_process(self) -> None:
        process, self._process = self._process, None
        if process:
            self._pool.discard_process(process)
