"""Logs uncaught exceptions, and reports them in a dialog that offers to save the project."""

import contextlib
import sys
import tempfile
import threading
import time
import traceback
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal, Slot
from PySide6.QtWidgets import QMessageBox

from bvdesk.ui.user_settings import get_profile_directory, is_profile_writable
from bvdesk.ui.versions import format_versions
from bvdesk.ui.widgets.labels import truncate_text

if TYPE_CHECKING:  # the handler is installed before the window's modules, to report their import errors
    from bvdesk.ui.context import AppContext

LOG_NAME = "bvdesk-errors.log"
MAX_LOG_BYTES = 200_000  # of earlier entries; the oldest are dropped


class ExceptionHandler(QObject):
    _exception_raised = Signal(str)  # the formatted traceback

    def __init__(self) -> None:
        super().__init__()
        self.context: AppContext | None = None  # None until the window exists
        self.dialog: QMessageBox | None = None
        self._reported_tracebacks: set[str] = set()
        # Queued, because the exception may be raised on another thread or during a paint event.
        self._exception_raised.connect(self._report_exception, Qt.ConnectionType.QueuedConnection)

    def install_hooks(self) -> None:
        """Handle the uncaught exceptions of every thread."""
        sys.excepthook = lambda error_type, error, trace: self._queue_exception(error)
        threading.excepthook = lambda arguments: self._queue_exception(arguments.exc_value)

    def report_startup_error(self, error: Exception) -> None:
        """Log `error`, and block until the user closes its dialog."""
        details = "".join(traceback.format_exception(error))
        self._create_dialog("bvdesk cannot start.", details, _append_to_log(details)).exec()

    def _queue_exception(self, error: BaseException | None) -> None:
        self._exception_raised.emit("".join(traceback.format_exception(error)))

    @Slot(str)
    def _report_exception(self, details: str) -> None:
        if details in self._reported_tracebacks:  # a paint event or a timer can raise many times a second
            return
        self._reported_tracebacks.add(details)
        log_path = _append_to_log(details)
        if self.dialog and self.dialog.isVisible():
            return
        advice = "Your work is still here. Save it, and restart bvdesk if anything looks wrong."
        dialog = self._create_dialog(f"bvdesk met an unexpected error.\n{advice}", details, log_path)
        save_button = dialog.addButton("&Save work as…", QMessageBox.ButtonRole.AcceptRole)
        save_button.clicked.connect(self._save_project, Qt.ConnectionType.QueuedConnection)
        dialog.setDefaultButton(save_button)
        dialog.setEscapeButton(dialog.addButton("&Continue", QMessageBox.ButtonRole.RejectRole))
        self.dialog = dialog
        dialog.open()

    def _create_dialog(self, heading: str, details: str, log_path: Path | None) -> QMessageBox:
        cause = truncate_text(details.strip().splitlines()[-1], 300)
        location = f"The details are in {log_path}." if log_path else "No log file could be written."
        text = f"{heading}\n\n{cause}\n\n{location}"
        parent = self.context.dialog_parent if self.context else None
        dialog = QMessageBox(QMessageBox.Icon.Critical, "bvdesk", text, parent=parent)
        dialog.setTextFormat(Qt.TextFormat.PlainText)
        dialog.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        dialog.setDetailedText(f"{format_versions()}\n\n{details}")
        return dialog

    @Slot()
    def _save_project(self) -> None:
        if self.context:
            self.context.commands.run_command("save_as")


def _append_to_log(details: str) -> Path | None:
    """Return the log's path, in the profile or else in a temporary directory, or None if writing fails."""
    entry = f"{time.strftime('%Y-%m-%d %H:%M:%S')}  {format_versions()}\n{details}\n"
    print(entry, file=sys.stderr)
    with contextlib.suppress(OSError):
        directory = get_profile_directory() if is_profile_writable() else tempfile.mkdtemp(prefix="bvdesk-")
        log_path = Path(directory, LOG_NAME)
        earlier_entries = log_path.read_bytes()[-MAX_LOG_BYTES:] if log_path.exists() else b""
        log_path.write_bytes(earlier_entries + entry.encode(errors="backslashreplace"))
        return log_path
    return None
