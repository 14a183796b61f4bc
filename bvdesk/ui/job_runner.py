"""The QThread that runs jobs in the shared process pool and relays their items to the GUI thread."""

import threading
from functools import partial

from PySide6.QtCore import QObject, Qt, QThread, QTimer, Signal, Slot

from bvdesk.parallel.job import Job
from bvdesk.parallel.lease import JobRequest, ProcessLease
from bvdesk.parallel.pool import get_shared_pool
from bvdesk.utils.errors import InputError

THROTTLE_MILLISECONDS = 100  # between two items of one job, so that repainting leaves time for input


class _BufferedRequest(JobRequest):
    """A request with its newest undelivered item. It is never read once it is superseded."""

    def __init__(self, job: Job, preload_libraries: tuple[str, ...]) -> None:
        super().__init__(job)
        self.preload_libraries = preload_libraries
        self.items: tuple[object, ...] = ()  # at most one
        self.is_done = False
        self.error: Exception | None = None


class QtJobRunner(QThread):
    """Runs one job at a time. Its signals are emitted on the GUI thread, and only for the latest job."""

    item_received = Signal(object)
    completed = Signal()
    failed = Signal(object)  # an InputError
    _request_updated = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._pool = get_shared_pool()
        self._lease = ProcessLease(self._pool)
        self._request: _BufferedRequest | None = None
        self._is_closed = False
        self._condition = threading.Condition()
        self._throttle_timer = QTimer(self, singleShot=True, interval=THROTTLE_MILLISECONDS)
        self._throttle_timer.timeout.connect(self._deliver_updates)
        self._request_updated.connect(self._deliver_updates, Qt.ConnectionType.QueuedConnection)

    @property
    def is_busy(self) -> bool:
        return self._request is not None

    def submit(self, job: Job, preload_libraries: tuple[str, ...] = ()) -> None:
        """Supersede the running job without waiting. Import `preload_libraries` after it, for later jobs."""
        self._replace_request(_BufferedRequest(job, preload_libraries))
        if not (self.isRunning() or self._is_closed):
            self.start()

    def start_process(self) -> None:
        """Make sure that the pool has a spare process, because a job is likely to follow."""
        if not self._is_closed:
            self._pool.start_process()

    def cancel(self) -> None:
        self._replace_request(None)

    def close(self) -> None:
        """Stop this runner's job and thread permanently. The pool's other processes keep running."""
        self._is_closed = True
        self._lease.abort()
        self.cancel()
        self.wait()

    def _replace_request(self, request: _BufferedRequest | None) -> None:
        self._throttle_timer.stop()
        with self._condition:
            if self._request:
                self._request.cancel()
            self._request = request
            self._condition.notify()

    @Slot()
    def _deliver_updates(self) -> None:
        with self._condition:
            request = self._request
            if request is None or (self._throttle_timer.isActive() and not request.is_done):
                return
            items, request.items, is_done = request.items, (), request.is_done
        for item in items:
            self._throttle_timer.start()
            self.item_received.emit(item)
        if is_done and self._request is request:
            self.cancel()
            if request.error is None:
                self.completed.emit()
            elif isinstance(request.error, InputError):
                self.failed.emit(request.error)
            else:
                self.failed.emit(InputError("This could not be computed because of a fault in the program."))
                raise request.error

    def run(self) -> None:
        while request := self._wait_for_request():
            try:
                error = self._lease.run_job(request, partial(self._buffer_item, request))
            except Exception as unexpected_error:  # if this thread ended, the request would never complete
                error = unexpected_error
            with self._condition:
                request.is_done, request.error = True, error
                # A superseding job keeps the process. Otherwise, a slot's next job must find it idle.
                if self._request is request:
                    self._lease.release_process()
            self._request_updated.emit()
            if not self._is_closed:
                self._pool.preload_libraries(request.preload_libraries)

    def _wait_for_request(self) -> _BufferedRequest | None:
        """Return the next request, or None once the runner is closed."""
        with self._condition:
            while self._is_closed or self._request is None or self._request.is_done:
                self._lease.release_process()
                if self._is_closed:
                    return None
                self._condition.wait()
            return self._request

    def _buffer_item(self, request: _BufferedRequest, item: object) -> None:
        with self._condition:
            is_update_pending, request.items = bool(request.items), (item,)
        if not is_update_pending:
            self._request_updated.emit()
