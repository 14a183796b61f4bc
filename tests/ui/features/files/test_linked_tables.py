import shutil
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from bvdesk.project.project_file import load_project
from bvdesk.tables.samples import SAMPLES
from bvdesk.ui.features.table_import.controller import TableImportController
from tests.ui.features.files.helpers import (
    click_notification_button,
    get_errors,
    get_recent_actions,
    save_document,
)


def delete_first_row(path):
    header, _, *rows = path.read_text().splitlines(keepends=True)
    path.write_text("".join([header, *rows]))


def test_a_moved_table_can_be_located(
    window, table_path, save_as, dialog_responses, wait_until_idle, tmp_path
):
    expected_errors, path = get_errors(wait_until_idle(window)), save_as()
    window.commands.run_command("new")
    moved_path = table_path.rename(tmp_path / "renamed.csv")
    window.open_file(path)
    assert window.state.document.path is None
    dialog_responses.append(moved_path)
    click_notification_button(window, "file", "Locate…")
    assert get_errors(wait_until_idle(window)) == pytest.approx(expected_errors, rel=1e-9)
    assert window.state.document.path == path and window.isWindowModified()
    assert "file" not in window.notifications.messages


def test_a_sample_table_from_another_installation_is_resolved(window, save_as, wait_until_idle, tmp_path):
    (installation_directory := tmp_path / "installation").mkdir()
    sample_path = shutil.copy(SAMPLES[0].path, installation_directory)
    window.findChild(TableImportController).open_sample(replace(SAMPLES[0], path=sample_path))
    wait_until_idle(window)
    path = save_as()
    shutil.rmtree(installation_directory)
    window.open_file(path)
    wait_until_idle(window)
    assert window.state.experiment.data.table == str(SAMPLES[0].path)


def test_a_changed_table_is_detected_on_activation_and_on_opening(
    window, table_path, save_as, wait_until_idle, qapp
):
    path = save_as()
    table_path.write_text(table_path.read_text() + "40,3.5\n")
    qapp.applicationStateChanged.emit(Qt.ApplicationState.ApplicationActive)
    click_notification_button(window, "table edited", "Reload")
    assert wait_until_idle(window).plan.dataset.row_count == 31
    window.open_file(path)
    wait_until_idle(window)
    assert "heights.csv has changed" in window.notifications.messages["file"].text
    save_document(window)
    window.open_file(path)
    wait_until_idle(window)
    assert "file" not in window.notifications.messages


def test_opening_clears_and_lists_excluded_rows_only_if_the_table_has_changed(
    window, table_path, save_as, wait_until_idle
):
    window.state.update_settings(excluded=(30, 4))
    path, messages = save_as(), window.notifications.messages
    window.open_file(path)
    assert wait_until_idle(window).plan.source.usable_row_count == 28
    assert "cleared exclusions" not in messages and not window.isWindowModified()

    delete_first_row(table_path)  # row 4 is now another row, and row 30 does not exist
    window.open_file(path)
    assert wait_until_idle(window).plan.source.usable_row_count == 29
    assert window.state.experiment.data.excluded == () and window.isWindowModified()
    assert messages["cleared exclusions"].text.endswith("Previously excluded: 4, 30.")

    assert save_document(window)
    window.commands.run_command("new")
    assert "cleared exclusions" not in messages


def test_the_last_unsaved_project_keeps_excluded_rows_only_for_an_unchanged_table(
    window, table_path, dialog_responses, wait_until_idle
):
    window.state.update_settings(excluded=(4,))
    window.commands.run_command("new")
    get_recent_actions(window)[-1].trigger()
    assert wait_until_idle(window).plan.experiment.data.excluded == (4,)
    window.commands.run_command("new")
    delete_first_row(table_path)
    get_recent_actions(window)[-1].trigger()
    assert wait_until_idle(window).plan.experiment.data.excluded == ()
    assert window.notifications.messages["cleared exclusions"].text.endswith("Previously excluded: 4.")


def test_the_detected_code_page_is_saved_without_modifying_the_document(
    window, table_path, save_as, wait_until_idle
):
    legacy_path = table_path.with_name("legacy.csv")
    legacy_path.write_text(table_path.read_text().replace("height", "Größe"), encoding="cp1252")
    window.open_file(legacy_path)
    wait_until_idle(window)
    assert load_project(save_as()).experiment.data.reading.encoding == "cp1252"
    assert window.state.experiment.data.reading.encoding is None and not window.isWindowModified()
