"""The queue that runs export jobs one at a time in a worker process, and reports their status."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QObject, QTimer, Slot

from bvdesk.parallel.job import Job
from bvdesk.ui.file_job_runner import FileJobRunner
from bvdesk.ui.widgets.notification_bar import NotificationAction, NotificationBar
from bvdesk.utils.errors import InputError

STATUS_TIMEOUT_MILLISECONDS = 8000
_STATUS_TOPIC, _ERROR_TOPIC = "export", "export problem"


@dataclass(frozen=True)
class ExportTask:
    job: Job
    progress_text: str  # displayed while the job runs
    handle_result: Callable[..., str] = str  # receives the job's item, and returns the text to display


class ExportQueue(QObject):
    def __init__(self, parent: QObject, notifications: NotificationBar) -> None:
        super().__init__(parent)
        self._notifications = notifications
        self._tasks: deque[ExportTask] = deque()  # the first is running
        self._job_runner = FileJobRunner(self)
        self._job_runner.item_received.connect(self._finish_task)
        self._job_runner.failed.connect(self._finish_task)
        self._status_timer = QTimer(self, singleShot=True, interval=STATUS_TIMEOUT_MILLISECONDS)
        self._status_timer.timeout.connect(self._clear_status)

    @property
    def is_busy(self) -> bool:
        return bool(self._tasks)

    def add_task(self, task: ExportTask) -> None:
        self.show_error("")
        self._tasks.append(task)
        if len(self._tasks) == 1:
            self._start_next_task()

    def show_error(self, text: str, actions: Sequence[NotificationAction] = ()) -> None:
        self._notifications.show_message(_ERROR_TOPIC, text, actions, is_error=True)

    def _start_next_task(self) -> None:
        task = self._tasks[0]
        self._status_timer.stop()
        self._job_runner.submit(task.job)
        self._notifications.show_message(_STATUS_TOPIC, task.progress_text, [("Cancel", self._cancel_tasks)])

    def _cancel_tasks(self) -> None:
        self._tasks.clear()
        self._job_runner.cancel()
        self._clear_status()

    @Slot()
    def _clear_status(self) -> None:
        self._notifications.show_message(_STATUS_TOPIC, "")

    @Slot(object)
    def _finish_task(self, result: object) -> None:
        if not self._tasks:  # the process died after it had sent the last result
            return
        task = self._tasks.popleft()
        if isinstance(result, InputError):
            self._clear_status()
            self.show_error(str(result))
        else:
            self._notifications.show_message(_STATUS_TOPIC, task.handle_result(result))
            self._status_timer.start()
        if self._tasks:
            self._start_next_task()
