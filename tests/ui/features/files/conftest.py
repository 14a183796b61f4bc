import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QListView


@pytest.fixture
def dialog_responses(qapp):
    """A queue with a button or a path for each modal dialog. An unexpected dialog fails the test."""
    responses, unexpected_titles = [], []

    def respond_to_dialog():
        dialog = QApplication.activeModalWidget()
        if dialog is None:
            return
        if not responses:
            unexpected_titles.append(dialog.windowTitle())
            dialog.reject()
        elif isinstance(dialog, QFileDialog):
            dialog.findChild(QListView, "listView").clearSelection()
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(responses.pop(0)))
            QTimer.singleShot(0, dialog, dialog.accept)  # deferred, because it may open a nested dialog
        else:
            dialog.button(responses.pop(0)).click()

    timer = QTimer(interval=5)
    timer.timeout.connect(respond_to_dialog)
    timer.start()
    yield responses
    timer.stop()
    assert (responses, unexpected_titles) == ([], [])


@pytest.fixture
def save_as(window, dialog_responses, tmp_path):
    """A function that saves the project through the real dialog, and returns the document's path."""

    def save_project_as(name="mine"):
        dialog_responses.append(tmp_path / name)
        window.commands.run_command("save_as")
        return window.state.document.path

    return save_project_as


@pytest.fixture
def table_path(window, wait_until_idle, tmp_path):
    """The path of a 30-row table that is open in the window."""
    path = tmp_path / "heights.csv"
    path.write_text("age,height\n" + "".join(f"{7 * row % 31},{row * row % 17}.5\n" for row in range(30)))
    window.open_file(path)
    wait_until_idle(window)
    return path
