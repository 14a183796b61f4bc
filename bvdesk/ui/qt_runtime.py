"""The application state's `Runtime`, on Qt's event loop."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer

from bvdesk.ui.job_runner import QtJobRunner
from bvdesk.utils.errors import InputError


class QtRuntime:
    """Its runners and timers are children of `parent`, and call back on the GUI thread."""

    def __init__(self, parent: QObject) -> None:
        self._parent = parent

    def create_job_runner(
        self, on_item: Callable[[Any], None], on_error: Callable[[InputError], None]
    ) -> QtJobRunner:
        runner = QtJobRunner(self._parent)
        runner.item_received.connect(on_item)
        runner.failed.connect(on_error)
        return runner

    def create_timer(self, interval_milliseconds: int, on_timeout: Callable[[], None]) -> QTimer:
        timer = QTimer(self._parent, singleShot=True, interval=interval_milliseconds)
        timer.timeout.connect(on_timeout)
        return timer
