"""Closing the window while one of the user's files is being written."""

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from bvdesk.ui.features.export import controller
from bvdesk.ui.features.export.controller import ExportController
from bvdesk.ui.views import final_model


@pytest.fixture
def start_export(window, monkeypatch):
    """A function that runs an export command with the given output path, and returns that path."""

    def run_export_command(command, output_path):
        monkeypatch.setattr(controller, "prompt_save_path", lambda *_: output_path)
        window.commands.run_command(command)
        return output_path

    return run_export_command


def schedule_button_click(window, text):
    """Click the button labelled `text` in the next modal dialog."""

    def click_button():
        next(button for button in QApplication.activeModalWidget().buttons() if button.text() == text).click()

    QTimer.singleShot(0, window, click_button)


def test_closing_waits_for_every_export(window, start_export, tmp_path):
    paths = start_export("save_report", tmp_path / "r.pdf"), start_export("save_numbers", tmp_path / "n.csv")
    assert window.close()
    assert all(path.stat().st_size for path in paths)


def test_closing_waits_for_predictions(window, wait_until_idle, monkeypatch, tmp_path):
    window.commands.run_command("sample_penguins")
    wait_until_idle(window)
    window.state.open_view("final-model")
    wait_until_idle(window)
    monkeypatch.setattr(final_model, "prompt_save_path", lambda *_: tmp_path / "p.csv")
    window.plot_area.view_stack.current_view.save_predictions_button.click()
    assert window.close() and (tmp_path / "p.csv").stat().st_size


def test_a_failed_export_keeps_the_window_open(window, start_export, tmp_path):
    start_export("save_numbers", tmp_path / "gone" / "n.csv")
    assert not window.close()
    assert "n.csv" in window.notifications.messages["export problem"].text


def test_closing_during_an_export_can_be_cancelled_or_forced(window, start_export, tmp_path):
    window.state.update_settings(repeats=100_000, size=300)
    window.state.stop()
    start_export("save_numbers", tmp_path / "n.csv")
    schedule_button_click(window, "Keep the window open")
    assert not window.close() and window.findChild(ExportController).queue.is_busy
    schedule_button_click(window, "Close without it")
    assert window.close() and not list(tmp_path.iterdir())
