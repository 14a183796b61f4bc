"""The self-test's report, as text, as a file and as a dialog."""

import contextlib
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QStandardPaths, QSysInfo, Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from bvdesk.selftest.check import CheckResult
from bvdesk.ui.versions import format_versions
from bvdesk.utils.atomic_write import write_atomically
from bvdesk.utils.errors import InputError

REPORT_SUFFIXES = (".txt", ".log")
DEFAULT_REPORT_NAME = "bvdesk check.txt"
MAX_DIALOG_FAILURES = 5


@dataclass(frozen=True)
class CheckReport:
    results: list[CheckResult]

    @property
    def failures(self) -> list[CheckResult]:
        return [result for result in self.results if not result.passed]

    @property
    def summary(self) -> str:
        if self.failures:
            return f"This PC is not ready: {len(self.failures)} of {len(self.results)} checks failed."
        return f"This PC is ready: all {len(self.results)} checks passed."

    def __str__(self) -> str:
        host_and_time = f"{QSysInfo.machineHostName()}, {time.strftime('%Y-%m-%d %H:%M')}"
        return "\n".join([self.summary, host_and_time, format_versions(), "", *map(str, self.results)])


def write_report(report: CheckReport, path: Path) -> None:
    write_atomically(path, f"{report}\n".encode(), REPORT_SUFFIXES)


def write_default_report(report: CheckReport) -> Path | None:
    """Write to the desktop, or else to the temporary directory. Return the path, or None if both fail."""
    desktop = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DesktopLocation)
    for directory in (desktop, tempfile.gettempdir()):
        with contextlib.suppress(InputError):
            write_report(report, path := Path(directory, DEFAULT_REPORT_NAME))
            return path
    return None


def show_report_dialog(parent: QWidget, report: CheckReport, path: Path | None) -> None:
    """Show the summary, the first failures and the report's `path`, and block until the dialog closes."""
    failure_lines = [
        f"{result.name}: {result.details.strip().splitlines()[-1]}"
        for result in report.failures[:MAX_DIALOG_FAILURES]
    ]
    location = f"The report is in {path}." if path else "The report could not be written to a file."
    icon = QMessageBox.Icon.Warning if report.failures else QMessageBox.Icon.Information
    text = "\n\n".join([report.summary, *failure_lines, location])
    dialog = QMessageBox(icon, "Check this PC", text, parent=parent)
    dialog.setTextFormat(Qt.TextFormat.PlainText)
    dialog.setDetailedText(str(report))
    dialog.setEscapeButton(dialog.addButton(QMessageBox.StandardButton.Ok))
    dialog.exec()
