import sys
import tempfile
import threading

import pytest
from PySide6.QtCore import QCoreApplication, Qt, QTimer
from PySide6.QtWidgets import QFileDialog

from bvdesk import __version__, load
from bvdesk.ui.application import get_application
from bvdesk.ui.exception_handler import LOG_NAME, MAX_LOG_BYTES, ExceptionHandler
from tests.ui.input_events import click


@pytest.fixture
def handler(qtbot, monkeypatch):
    """A handler without a window. The exception hooks are restored after the test."""
    get_application()
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    exception_handler = ExceptionHandler()
    yield exception_handler
    exception_handler.dialog.close()


def raise_error(message="<b>an error</b>"):
    raise KeyError(message)


def raise_in_slots(qtbot, handler, *slots):
    """Call `slots` from the event loop, and return the dialog that opens."""
    handler.install_hooks()
    for slot in slots:
        QTimer.singleShot(0, slot)
    qtbot.waitUntil(lambda: handler.dialog is not None and handler.dialog.isVisible())
    return handler.dialog


def click_button(dialog, text):
    (button,) = [button for button in dialog.buttons() if text in button.text()]
    click(button)


def test_creating_a_window_does_not_install_the_hooks(window):
    assert getattr(sys.excepthook, "__module__", None) != ExceptionHandler.__module__


def test_exception_is_shown_as_plain_text_and_logged(qtbot, handler, profile_directory):
    dialog = raise_in_slots(qtbot, handler, raise_error)
    assert "KeyError: '<b>an error</b>'" in dialog.text()
    assert dialog.textFormat() == Qt.TextFormat.PlainText
    assert str(profile_directory / LOG_NAME) in dialog.text()
    log = (profile_directory / LOG_NAME).read_text(encoding="utf-8")
    assert "in raise_error" in log and __version__ in log


def test_project_can_be_saved_after_an_exception(qtbot, window, handler, tmp_path, monkeypatch):
    path = tmp_path / "saved.bvdesk"
    monkeypatch.setattr(QFileDialog, "exec", lambda _: True)
    monkeypatch.setattr(QFileDialog, "selectedFiles", lambda _: [str(path)])
    handler.context = window.context
    window.state.update_settings(degree=7)
    click_button(raise_in_slots(qtbot, handler, raise_error), "Save")
    qtbot.waitUntil(path.exists)
    assert dict(load(path).model.values)["degree"] == 7


def test_repeated_exception_is_reported_once_and_another_is_still_logged(qtbot, handler, profile_directory):
    call_count = 0

    def raise_and_count():
        nonlocal call_count
        call_count += 1
        raise_error()

    dialog = raise_in_slots(qtbot, handler, raise_and_count, raise_and_count, lambda: raise_error("another"))
    log_path = profile_directory / LOG_NAME
    qtbot.waitUntil(lambda: "another" in log_path.read_text(encoding="utf-8"))
    click_button(dialog, "Continue")
    QTimer.singleShot(0, raise_and_count)
    qtbot.waitUntil(lambda: call_count == 3)
    QCoreApplication.sendPostedEvents(handler)
    assert handler.dialog is dialog and not dialog.isVisible()
    assert log_path.read_text(encoding="utf-8").count("KeyError: '<b>") == 1


def test_exception_on_another_thread_opens_the_dialog(qtbot, handler):
    assert "an error" in raise_in_slots(qtbot, handler, threading.Thread(target=raise_error).start).text()


def test_oldest_log_entries_are_dropped(qtbot, handler, profile_directory):
    log_path = profile_directory / LOG_NAME
    log_path.write_text("oldest entry" + " " * MAX_LOG_BYTES + "latest entry")
    raise_in_slots(qtbot, handler, raise_error)
    log = log_path.read_text(encoding="utf-8")
    assert "oldest entry" not in log and "latest entry" in log and "KeyError" in log


def test_log_is_in_a_temporary_directory_if_the_profile_is_unwritable(qtbot, handler, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("BVDESK_PROFILE", str(tmp_path / "file" / "profile"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    dialog = raise_in_slots(qtbot, handler, raise_error)
    (log_path,) = tmp_path.glob(f"*/{LOG_NAME}")
    assert str(log_path) in dialog.text()
