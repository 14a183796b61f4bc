"""Job runners that write the user's files, and the dialog that waits for them before the window closes."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QMessageBox, QWidget

from bvdesk.ui.job_runner import QtJobRunner


class FileJobRunner(QtJobRunner):
    """A runner whose job writes a file, so the window waits for it before closing."""


class _PendingWritesDialog(QMessageBox):
    def __init__(self, window: QWidget, runners: list[FileJobRunner]) -> None:
        text = "An export is still being made. The window will close as soon as it is done."
        super().__init__(QMessageBox.Icon.Information, "bvdesk", text, parent=window)
        self._runners = runners
        self._close_button = self.addButton("Close without it", QMessageBox.ButtonRole.DestructiveRole)
        cancel_button = self.addButton("Keep the window open", QMessageBox.ButtonRole.RejectRole)
        self.setDefaultButton(cancel_button)
        for runner in runners:
            runner.completed.connect(self._close_if_done)
            runner.failed.connect(cancel_button.click)  # the window must stay open to show the error

    @property
    def is_close_confirmed(self) -> bool:
        return self.clickedButton() is self._close_button

    @Slot()
    def _close_if_done(self) -> None:
        if self.isVisible() and not any(runner.is_busy for runner in self._runners):
            self._close_button.click()


def wait_for_pending_writes(window: QWidget) -> bool:
    """Return whether `window` may close: every write has completed, or the user has abandoned it."""
    runners = [runner for runner in window.findChildren(FileJobRunner) if runner.is_busy]
    if not runners:
        return True
    dialog = _PendingWritesDialog(window, runners)
    dialog.exec()
    dialog.deleteLater()
    return dialog.is_close_confirmed
