"""A plot's data as a table, for screen readers and for copying to a spreadsheet."""

import numpy as np
from PySide6.QtCore import QTimer, Slot
from PySide6.QtWidgets import QDialog, QVBoxLayout, QWidget

from bvdesk.ui.context import AppContext
from bvdesk.ui.plots.layers import DataSeries
from bvdesk.ui.plots.plot import Plot
from bvdesk.ui.plots.scale import AxisScale
from bvdesk.ui.widgets.inputs import ComboBox
from bvdesk.ui.widgets.labels import MUTED_ROLE, create_plain_label
from bvdesk.ui.widgets.result_table import Cell, NumberCell, ResultTable
from bvdesk.utils.number_formatting import format_trimmed

DEBOUNCE_MILLISECONDS = 200  # so that the table is not rebuilt on every frame of a drag
_GroupKey = tuple[Plot, int]  # a plot, and an index into its `group_series_by_x`


def group_series_by_x(plot: Plot) -> list[list[DataSeries]]:
    """Return the series of `plot` grouped by equal x values, the largest group first."""
    groups: dict[bytes, list[DataSeries]] = {}
    for series in plot.layers.data_series:
        groups.setdefault(series.x.tobytes(), []).append(series)
    return sorted(groups.values(), key=len, reverse=True)


def _format_group_title(plot: Plot, index: int, group: list[DataSeries]) -> str:
    return f"{plot.title}: {', '.join(series.label for series in group)}" if index else plot.title


def _create_table(plot: Plot, group: list[DataSeries]) -> tuple[list[str], list[list[Cell]]]:
    """Return the header and the rows: a column for x, and one for each series in `group`."""
    values = np.column_stack([group[0].x.ravel(), *(series.y.ravel() for series in group)])
    rows = [
        [_create_x_cell(plot.layers.x_scale, x), *map(_create_number_cell, y_values)]
        for x, *y_values in values.tolist()
    ]
    return [plot.get_x_name(), *(series.label for series in group)], rows


def _create_x_cell(scale: AxisScale, x: float) -> Cell:
    is_text = scale.kind in ("category", "date") and np.isfinite(x)
    return scale.format_value(x) if is_text else _create_number_cell(x)


def _create_number_cell(value: float) -> Cell:
    return "–" if np.isnan(value) else NumberCell(format_trimmed(value, 6), value)


class PlotTableDialog(QDialog):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context.dialog_parent)
        self._context = context
        self._selected_key: _GroupKey | None = None
        self._displayed_content: object = None
        self.setWindowTitle("Plot as a table")
        self.group_combo_box = ComboBox()
        self.group_combo_box.setAccessibleName("Plot")
        self.group_combo_box.edited.connect(self._select_group)
        self.table = ResultTable("The plot's numbers")
        layout = QVBoxLayout(self)
        layout.addWidget(self.group_combo_box)
        layout.addWidget(self.table, 1)
        layout.addWidget(create_plain_label("Select rows and copy them to get every digit.", MUTED_ROLE))
        line_height = self.fontMetrics().height()
        self.resize(56 * line_height, 28 * line_height)
        self._update_timer = QTimer(self, singleShot=True, interval=DEBOUNCE_MILLISECONDS)
        self._update_timer.timeout.connect(self._update_table)
        context.state.plot_data_changed.connect(lambda _: self._schedule_update())
        context.state.layout_changed.connect(self._schedule_update)
        context.plot_area.view_stack.job_runner.item_received.connect(self._schedule_update)

    def show_plot(self, focus_widget: QWidget | None) -> None:
        """Show the dialog, and select `focus_widget` if it is a plot."""
        if isinstance(focus_widget, Plot):
            self._selected_key = (focus_widget, 0)
        self._update_table()
        self.show()
        self.activateWindow()
        self.table.setFocus()

    @Slot()
    def _schedule_update(self) -> None:
        if self.isVisible():
            self._update_timer.start()

    @Slot(object)
    def _select_group(self, key: _GroupKey) -> None:
        self._selected_key = key
        self._update_table()

    @Slot()
    def _update_table(self) -> None:
        groups = {
            (plot, index): group
            for plot in self._context.plot_area.visible_plots
            if self._context.state.display_options.shows_readouts
            for index, group in enumerate(group_series_by_x(plot))
        }
        if self._selected_key not in groups:
            self._selected_key = next(iter(groups), None)
        titles = {
            (plot, index): _format_group_title(plot, index, group) for (plot, index), group in groups.items()
        }
        self.group_combo_box.show_value(titles, key := self._selected_key)
        header, rows = _create_table(key[0], groups[key]) if key else ([], [])
        if (header, rows) != self._displayed_content:  # rebuilding resets the selection and scroll position
            self._displayed_content, metrics = (header, rows), self.fontMetrics()
            # A minimum column width makes the table scroll instead of eliding digits.
            max_text_width = max(map(metrics.horizontalAdvance, ["-0.000123456", *header]))
            self.table.horizontalHeader().setMinimumSectionSize(max_text_width + metrics.height())
            self.table.set_rows(header, rows, wrap_column=None)
