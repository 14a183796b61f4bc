"""Starts the window. A worker process is started first, so that its imports overlap with Qt's."""

import gc
import os
import signal
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from bvdesk.parallel.pool import get_shared_pool

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

GC_INTERVAL_MILLISECONDS = 1000
NO_DISPLAY_MESSAGE = "bvdesk: Cannot open a window on a display. Without one, use: bvdesk run FILE"


def start_application() -> QApplication:
    """Exit with status 2 if Qt cannot use a display. Qt reports that only as a fatal message, and aborts."""
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler

    from bvdesk.ui.application import get_application

    def handle_message(severity: QtMsgType, context: object, text: str) -> None:
        is_fatal = severity == QtMsgType.QtFatalMsg
        print(NO_DISPLAY_MESSAGE if is_fatal else text, file=sys.stderr, flush=True)
        if is_fatal:
            os._exit(2)  # an exception cannot pass through Qt

    previous_handler = qInstallMessageHandler(handle_message)
    try:
        return get_application()
    finally:
        qInstallMessageHandler(previous_handler)


def open_window(path: Path | None) -> int:
    """Show the main window, open `path` if given, and return the exit status of the event loop."""
    get_shared_pool().start_process()
    gc.disable()  # a collection on another thread could destroy a widget outside the GUI thread
    signal.signal(signal.SIGINT, signal.SIG_DFL)

    from PySide6.QtCore import QTimer

    from bvdesk.ui.exception_handler import ExceptionHandler

    application, exception_handler = start_application(), ExceptionHandler()
    exception_handler.install_hooks()
    try:
        from bvdesk.ui.main_window import MainWindow

        window = MainWindow()
    except Exception as error:
        exception_handler.report_startup_error(error)
        os._exit(1)  # a partly constructed window may have running threads
    exception_handler.context = window.context
    window.show()
    if path is not None:
        # In the event loop, where an exception opens a dialog instead of ending the program.
        QTimer.singleShot(0, window, partial(window.open_file, path))
    gc.freeze()  # the existing objects are long-lived, and traversing them would block the GUI thread
    gc_timer = QTimer(window, interval=GC_INTERVAL_MILLISECONDS)
    gc_timer.timeout.connect(gc.collect)
    gc_timer.start()
    return application.exec()
