from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest

from bvdesk.experiment.experiment import OPENING_EXAMPLE
from tests.state.table_files import ROWS, write_table
from tests.ui.input_events import click, drop_file, get_control, type_text


def test_undo_offers_to_skip_a_deleted_table(window, wait_until_idle, tmp_path):
    paths = [write_table(tmp_path / f"{name}.csv") for name in "abc"]
    for path in paths:
        drop_file(window, path)
        wait_until_idle(window)
    paths[0].unlink()
    for _ in range(2):
        window.commands.run_command("undo")
        wait_until_idle(window)
    buttons = window.notifications.messages["problem"].buttons
    click(next(button for button in buttons if "Skip" in button.text()))
    assert window.state.experiment == OPENING_EXAMPLE and window.state.undo_stack.get_entry(3)


def test_shortcuts_in_a_number_box_undo_typing_first_and_then_the_project(window, qtbot):
    line_edit, keys = get_control(window, "degree").line_edit, QKeySequence.StandardKey
    window.activateWindow()
    line_edit.setFocus()
    qtbot.waitUntil(line_edit.hasFocus)
    initial_degree = window.state.plan.get_value("degree")
    type_text(line_edit, "12")
    QTest.keyClicks(line_edit, "7")
    QTest.keySequence(line_edit, QKeySequence(keys.Undo))
    assert (line_edit.text(), window.state.plan.get_value("degree")) == ("12", 12)
    QTest.keySequence(line_edit, QKeySequence(keys.Undo))
    assert window.state.plan.get_value("degree") == initial_degree
    QTest.keySequence(line_edit, QKeySequence(keys.Redo))
    assert (line_edit.text(), window.state.plan.get_value("degree")) == ("12", 12)


def test_reload_reports_an_excluded_row_that_was_removed(window, wait_until_idle, tmp_path):
    drop_file(window, path := write_table(tmp_path / "t.csv"))
    wait_until_idle(window)
    window.state.update_settings(excluded=(21,))
    write_table(path, [*ROWS[:20], *ROWS[23:]])
    window.commands.run_command("reload")
    wait_until_idle(window)
    assert "21" in window.notifications.messages["excluded rows"].text
