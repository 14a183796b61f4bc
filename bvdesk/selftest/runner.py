"""Runs every check in a window that has a temporary profile."""

import gc
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Slot

from bvdesk.parallel.job import create_call_job
from bvdesk.selftest.check import Check, CheckResult, assert_true, run_check
from bvdesk.selftest.engine_checks import create_engine_checks
from bvdesk.selftest.report import (
    REPORT_SUFFIXES,
    CheckReport,
    show_report_dialog,
    write_default_report,
    write_report,
)
from bvdesk.selftest.window_checks import create_window_checks, wait_until
from bvdesk.ui.application import get_application
from bvdesk.ui.job_runner import QtJobRunner
from bvdesk.ui.main_window import MainWindow
from bvdesk.ui.user_settings import PROFILE_VARIABLE, get_profile_directory, is_profile_writable
from bvdesk.utils.atomic_write import validate_output_path
from bvdesk.utils.errors import InputError

PROGRESS_TOPIC = "check"


def run_checks(thorough: bool, report_path: Path | None, show_dialog: bool) -> CheckReport:
    """Run the self-test and return its report. With `show_dialog`, `report_path` has a default."""
    if report_path:
        validate_output_path(report_path, REPORT_SUFFIXES)
    gc.disable()  # a collection on another thread could destroy a widget outside the GUI thread
    get_application()
    profile_result = _check_profile()
    with tempfile.TemporaryDirectory(prefix="bvdesk-", ignore_cleanup_errors=True) as directory:
        os.environ[PROFILE_VARIABLE] = directory  # the user's settings and recovery files must not change
        window = MainWindow()
        window.context.close_guards.clear()
        window.show()
        try:
            report = CheckReport([*_CheckRunner(window).run_all(Path(directory), thorough), profile_result])
            if report_path:
                write_report(report, report_path)
            if show_dialog and window.isVisible():
                show_report_dialog(window, report, report_path or write_default_report(report))
        finally:
            window.close()
    return report


class _CheckRunner(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._responses: list[CheckResult | InputError] = []
        self._job_runner = QtJobRunner(self)
        self._job_runner.item_received.connect(self._store_response)
        self._job_runner.failed.connect(self._store_response)

    def run_all(self, output_directory: Path, thorough: bool) -> Iterator[CheckResult]:
        """Yield the result of each check. Closing the window fails the remaining checks."""
        window = self._window
        checks = list(create_window_checks(window, thorough))
        for check in create_engine_checks(output_directory, thorough):
            checks.append(replace(check, run=partial(self._run_in_worker, check)))
        for number, check in enumerate(checks, 1):
            progress = f"Checking this PC, {number} of {len(checks)}. {check.name}…"
            window.notifications.show_message(PROGRESS_TOPIC, progress)
            yield run_check(replace(check, run=partial(_run_raising_slot_errors, check.run)))
            gc.collect()
            if not window.isVisible():
                yield CheckResult("The rest", False, "The window was closed.")
                return
        window.notifications.show_message(PROGRESS_TOPIC, "")

    def _run_in_worker(self, check: Check) -> str:
        self._job_runner.submit(create_call_job(run_check, check))
        wait_until(self._window, lambda: self._responses)
        if isinstance(response := self._responses.pop(), InputError):
            raise response
        assert_true(response.passed, response.details)
        return response.details

    @Slot(object)
    def _store_response(self, response: CheckResult | InputError) -> None:
        self._responses.append(response)


def _check_profile() -> CheckResult:
    """Always pass, because bvdesk also runs with a read-only profile."""
    status = "can be written" if is_profile_writable() else "cannot be written, so settings will not be kept"
    return CheckResult("Profile", True, f"{get_profile_directory()} {status}")


def _run_raising_slot_errors(run: Callable[[], str]) -> str:
    """Return `run()`, or raise the first exception from a slot, which Qt only passes to `sys.excepthook`."""
    errors: list[BaseException] = []
    previous_hook, sys.excepthook = sys.excepthook, lambda error_type, error, trace: errors.append(error)
    try:
        return run()
    finally:
        sys.excepthook = previous_hook
        if errors:
            raise errors[0]
