import csv
import math
import os

import numpy as np
import psutil
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bvdesk.experiment.experiment import OPENING_EXAMPLE
from bvdesk.parallel.job import Job
from bvdesk.ui.features.table_import.controller import TableImportController
from bvdesk.ui.job_runner import QtJobRunner
from bvdesk.ui.views import final_model
from tests.ui.input_events import LEFT, click, drop_file, get_control, select_option


def create_rows(row_count=80):
    rng = np.random.default_rng(0)
    doses, ages = rng.uniform(0, 10, (2, row_count)).round(3)
    return [
        [dose, age, round(2 * dose + age + rng.normal(0, 3), 3)]
        for dose, age in zip(doses, ages, strict=True)
    ]


def write_csv(path, header, rows, delimiter=","):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows([header, *rows])
    return path


def click_dependence_button(window, label):
    click({button.text(): button for button in window.notifications.messages["rows"].buttons}[label])


@pytest.fixture
def table_path(tmp_path):
    rows = create_rows()
    rows[3][0] = rows[4][0] = "NA"
    rows[10][2] = 500
    return write_csv(tmp_path / "trial.csv", ["dose<b>", "age", "response"], rows)


@pytest.fixture
def table_window(window, wait_until_idle, table_path):
    """The window, predicting `response` from `dose<b>` in the table at `table_path`."""
    window.state.update_settings(repeats=10)
    drop_file(window, table_path)
    wait_until_idle(window)
    window.state.update_settings(target="response", features=("dose<b>",))
    wait_until_idle(window)
    return window


def test_a_dropped_table_reports_its_used_and_omitted_rows(table_window):
    assert "78 of 80 rows used: dose<b> is missing in 2" in table_window.verdict_bar.notes_label.text()
    labels = {
        entry.label for plot in table_window.plot_area.visible_plots for entry in plot.layers.legend_entries
    }
    assert {label for label in labels if "rows" in label} == {"all rows", "fit to all rows"}
    assert "fits to subsamples, scaled" in labels
    assert "dose<b>" in table_window.plot_area.fits._body._x_axis.title_item.text()
    assert get_control(table_window, "features").item(0).text() == "dose<b>  (2 missing)"


def test_a_checkbox_adds_a_feature_and_a_click_on_a_name_selects_only_it(table_window):
    features = get_control(table_window, "features")
    item_rect = features.visualItemRect(features.item(1))
    QTest.mouseClick(features.viewport(), LEFT, pos=QPoint(item_rect.left() + 9, item_rect.center().y()))
    assert table_window.state.experiment.data.features == ("dose<b>", "age")
    QTest.mouseClick(features.viewport(), LEFT, pos=item_rect.center())
    assert table_window.state.experiment.data.features == ("age",)
    QTest.mouseClick(features.viewport(), LEFT, pos=QPoint(item_rect.left() + 9, item_rect.center().y()))
    assert features.item(1).checkState() == Qt.CheckState.Checked  # the only feature cannot be unchecked


def test_selecting_the_feature_as_target_swaps_the_two(table_window):
    select_option(get_control(table_window, "target"), "dose<b>")
    assert table_window.state.experiment.data.features == ("response",)


def test_settings_survive_reloading_a_changed_file(table_window, wait_until_idle, table_path):
    table_window.state.update_settings(features=("age", "dose<b>"), degree=1)
    write_csv(table_path, ["dose<b>", "age", "response"], create_rows(120))
    drop_file(table_window, table_path)
    plan = wait_until_idle(table_window).plan
    assert (plan.source.usable_row_count, plan.experiment.data.features) == (120, ("age", "dose<b>"))


def test_a_dominating_row_can_be_excluded_and_restored(table_window, wait_until_idle):
    table_window.state.open_view("rows")
    result_table = table_window.plot_area.view_stack.current_view.table
    assert result_table.item(0, 0).text() == "11"
    click(result_table.cellWidget(0, 4))
    assert wait_until_idle(table_window).plan.source.usable_row_count == 77
    click(result_table.cellWidget(0, 4))
    assert wait_until_idle(table_window).plan.source.usable_row_count == 78


def test_predictions_are_saved_for_every_row(table_window, wait_until_idle, qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(final_model, "prompt_save_path", lambda *_: tmp_path / "out.csv")
    table_window.state.open_view("final-model")
    wait_until_idle(table_window)
    view = table_window.plot_area.view_stack.current_view
    assert view.equation_box.toPlainText().startswith("response = ")
    click(view.save_predictions_button)
    qtbot.waitUntil((tmp_path / "out.csv").exists, timeout=60_000)
    assert len((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()) == 81


@pytest.mark.parametrize("content", [b"", bytes(range(256)) * 8, b"a,b\n1,2\n3,5\n", b"a,b\nx,y\nz,w\n"])
def test_an_invalid_table_shows_an_error_and_keeps_the_project(window, wait_until_idle, tmp_path, content):
    plot_data = window.state.plot_data
    (tmp_path / "bad.csv").write_bytes(content)
    drop_file(window, tmp_path / "bad.csv")
    assert wait_until_idle(window) is plot_data and window.state.experiment == OPENING_EXAMPLE
    assert window.notifications.messages["problem"].isVisible()


def test_a_repeated_id_groups_the_rows_without_a_question(window, wait_until_idle, tmp_path):
    rows = [[f"S{index // 4:02}", *row] for index, row in enumerate(create_rows())]
    drop_file(window, write_csv(tmp_path / "visits.csv", ["subject_id", "dose", "age", "response"], rows))
    assert wait_until_idle(window).plan.dataset.groups.max() == 19
    assert "rows" not in window.notifications.messages


def test_a_date_column_asks_for_the_row_dependence_beside_the_first_result(window, wait_until_idle, tmp_path):
    rows = [[f"2024-03-{day + 1:02}", *row] for day, row in enumerate(create_rows(30))]
    drop_file(window, write_csv(tmp_path / "days.csv", ["when", "dose", "age", "response"], rows))
    assert wait_until_idle(window).plan.dataset.row_count == 30
    click_dependence_button(window, "Ordered by when")
    assert window.state.plan.dataset.times is not None and "rows" not in window.notifications.messages


def test_ambiguous_dates_open_the_preview_and_the_override_is_applied(window, wait_until_idle, tmp_path):
    days = [f"{day:02}/{month:02}/2024" for month in (3, 1, 7, 2, 9) for day in (4, 1, 9, 2, 11, 6)]
    rows = [[day, row[2]] for day, row in zip(days, create_rows(30), strict=True)]
    drop_file(window, write_csv(tmp_path / "days.csv", ["when", "level"], rows))
    wait_until_idle(window)
    preview = window.findChild(TableImportController).preview
    assert window.state.tables is None and preview.isVisible()
    select_option(preview.override_boxes["day_first"], "day first")
    assert wait_until_idle(window).plan.experiment.data.reading.day_first is True


def test_cells_pasted_from_a_spreadsheet_become_the_table(window, wait_until_idle):
    lines = [
        "\t".join(str(cell).replace(".", ",") for cell in row) for row in [["é", "age", "y"], *create_rows()]
    ]
    QApplication.clipboard().setText("\n".join(lines))
    window.commands.run_command("paste")
    wait_until_idle(window)
    assert window.state.tables.main.get_column("é").values == pytest.approx([row[0] for row in create_rows()])


def test_stop_cancels_reading_and_undo_returns_to_generated_data(window, wait_until_idle, table_path):
    drop_file(window, table_path)
    window.commands.run_command("stop")
    assert not any(runner.is_busy for runner in window.findChildren(QtJobRunner))  # no late result
    assert window.state.is_idle and window.state.tables is None
    drop_file(window, table_path)
    assert not wait_until_idle(window).current_point.has_ground_truth
    window.commands.run_command("undo")
    assert wait_until_idle(window).current_point.has_ground_truth


def block_in_native_call(emit):
    emit(os.getpid() / 1e9)  # the progress fraction carries the process ID
    math.factorial(10**8)


def test_stop_kills_a_read_that_is_blocked_in_a_native_call(
    window, wait_until_idle, table_path, qtbot, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr("bvdesk.state.table_loader.Job", lambda _: Job(block_in_native_call))
        drop_file(window, table_path)
    qtbot.waitUntil(
        lambda: window.state.table_loader.progress > 0 and window.verdict_bar.stop_button.isVisible(),
        timeout=60_000,
    )
    process_id = round(window.state.table_loader.progress * 1e9)
    click(window.verdict_bar.stop_button)
    assert window.state.is_idle
    qtbot.waitUntil(lambda: not psutil.pid_exists(process_id), timeout=60_000)
    drop_file(window, table_path)
    assert not wait_until_idle(window).current_point.has_ground_truth


def test_pasting_an_empty_clipboard_shows_an_error(window):
    QApplication.clipboard().clear()
    window.commands.run_command("paste")
    assert "clipboard" in window.notifications.messages["problem"].text and window.state.is_idle
