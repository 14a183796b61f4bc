import numpy as np
from PySide6.QtCore import Qt

from bvdesk.ui.features.accessibility.plot_table import PlotTableDialog
from tests.ui.input_events import select_option


def read_columns(table):
    """Return (header, values) for each column."""
    return [
        (
            table.horizontalHeaderItem(column).text(),
            [table.item(row, column).value for row in range(table.rowCount())],
        )
        for column in range(table.columnCount())
    ]


def test_the_table_shows_the_focused_plot_and_follows_changes(window, qtbot, press_key):
    window.plot_area.fits.setFocus()
    press_key(Qt.Key.Key_T, Qt.KeyboardModifier.ControlModifier)
    dialog = window.findChild(PlotTableDialog)
    curves = dict(read_columns(dialog.table))
    np.testing.assert_allclose(curves["true function"], np.sin(np.pi * np.array(curves["x"])), atol=1e-12)
    select_option(dialog.group_combo_box, "Fitted curves: one training set")
    points = dict(read_columns(dialog.table))
    coefficients = np.polyfit(points["x"], points["one training set"], 3)
    np.testing.assert_allclose(curves["its fit"], np.polyval(coefficients, curves["x"]), atol=1e-9)
    window.state.update_settings(size=25)
    qtbot.waitUntil(lambda: dialog.table.rowCount() == 25, timeout=30_000)


def test_series_with_equal_labels_have_separate_columns(window):
    plot = window.plot_area.fits
    plot.layers.data_series.clear()
    plot.layers.record_series("same label", [0, 1], [2, 3])
    plot.layers.record_series("same label", [0, 1], [4, 5])
    dialog = PlotTableDialog(window.context)
    dialog.show_plot(plot)
    assert read_columns(dialog.table) == [("x", [0, 1]), ("same label", [2, 3]), ("same label", [4, 5])]
