"""The Data panel's rows for a table."""

from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QPushButton, QSizePolicy

from bvdesk.experiment.generator import SIZE
from bvdesk.experiment.table_data import MAX_ROWS, MISSING, ROWS, TARGET_TRANSFORM, TASK, TableData
from bvdesk.tables.column_selection import suggest_task
from bvdesk.tables.table import MAX_CLASSES, Table
from bvdesk.ui.panels.feature_list import FeatureList, FeatureToolbar, list_default_features
from bvdesk.ui.panels.panel import ControlPanel
from bvdesk.ui.widgets.inputs import ParameterSlider
from bvdesk.ui.widgets.labels import format_caption


class _RowButton(QPushButton):
    """A button with the `edited` signal that `ControlPanel.add_row` connects."""

    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.clicked.connect(lambda: self.edited.emit(None))


class TableControls(QObject):
    preview_requested = Signal()
    test_table_requested = Signal()

    def __init__(self, panel: ControlPanel) -> None:
        super().__init__(panel)
        self._panel, self._state = panel, panel.state

    @property
    def _table_data(self) -> TableData:
        data = self._state.experiment.table_data
        assert data is not None
        return data

    def build_rows(self, data: TableData) -> None:
        """Declare the rows for `data` in the panel."""
        assert self._state.tables is not None
        panel, table = self._panel, self._state.tables.main
        help_text = "See how the file was read, and correct it."
        if button := panel.add_row("table", "Table", help_text, _RowButton, self._request_preview):
            button.setText(format_caption(Path(data.table).name, 22) + "…")
        self._add_column_rows(table, data)
        self._add_dependence_rows(table, data)
        panel.begin_advanced_rows()
        self._add_size_row()
        if not self._state.plan.loss.class_count:
            panel.add_choice(TARGET_TRANSFORM, data.target_transform or "none")
        panel.add_choice(MISSING, data.missing)
        if table.row_count > MAX_ROWS.grid[0]:
            panel.add_slider(MAX_ROWS, data.max_rows or self._state.plan.family.default_max_rows)
        help_text = "A second file with the same columns, on which the model fitted to all rows is tested."
        if button := panel.add_row("test_table", "Test file", help_text, _RowButton, self._toggle_test_table):
            button.setText(
                f"Remove {format_caption(Path(data.test_table).name, 14)}" if data.test_table else "Choose…"
            )

    def _add_size_row(self) -> None:
        """Declare the slider of the training size. Unless that is swept, its last stop is all rows."""
        plan = self._state.plan
        help_text = "The rows in each training set of the decomposition. The last stop is all rows."
        if plan.parameter.name == SIZE.name:
            self._panel.add_slider(SIZE)
        elif slider := self._panel.add_row(SIZE.name, SIZE.label, help_text, ParameterSlider):
            row_count = plan.dataset.row_count
            size = row_count if plan.is_full_size else plan.training_size
            slider.show_value(SIZE, (*plan.get_grid(SIZE.name), row_count), size)

    def _add_column_rows(self, table: Table, data: TableData) -> None:
        panel = self._panel
        options = {column.name: column.name for column in table.columns if column.kind != "date"}
        help_text = "The column to predict: a number, or a category whose values are the classes."
        panel.add_combo_box("target", "Predict", help_text, options, data.target, self._set_target)
        target = table.get_column(self._state.plan.source.target.name)
        if not target.labels and len(np.unique(target.values[:1000], equal_nan=True)) <= MAX_CLASSES + 1:
            panel.add_choice(TASK, data.task or "regression")
        help_text = "The columns to predict from. Tick several, Shift+click a range, or click one name."
        if feature_list := panel.add_row(
            "features", "From these features", help_text, FeatureList, self._set_features, is_wide=True
        ):
            feature_list.show_value(table, data)
            if feature_list.count() > 1:
                help_text = "Search the columns, and tick or untick all that match."
                panel.add_row(
                    "feature_toolbar", "", help_text, lambda: FeatureToolbar(feature_list), is_wide=True
                )

    def _add_dependence_rows(self, table: Table, data: TableData) -> None:
        self._panel.add_combo_box(
            ROWS.name, ROWS.label, ROWS.help, ROWS.options, data.rows or "independent", self._set_dependence
        )
        if data.rows not in ("grouped", "ordered"):
            return
        is_grouped = data.rows == "grouped"
        options: dict[str | None, str] = {None: "identical rows" if is_grouped else "the file's order"}
        options |= {column.name: column.name for column in table.columns if is_grouped or not column.labels}
        help_text = "The column that groups or orders the rows."
        self._panel.add_combo_box("rows_by", "", help_text, options, data.rows_by)

    def _request_preview(self, _: object) -> None:
        self.preview_requested.emit()

    def _toggle_test_table(self, _: object) -> None:
        if self._table_data.test_table:
            self._state.update_settings(test_table=None)
        else:
            self.test_table_requested.emit()

    def _set_target(self, target: str) -> None:
        """Predict `target`, from all usable columns if all were in use.

        Otherwise keep the features. If `target` was the only one, the previous target replaces it.
        """
        assert self._state.tables is not None
        data, table = self._table_data, self._state.tables.main
        if target == data.target:
            return
        features = tuple(name for name in data.features if name != target) or (data.target,)
        changes: dict[str, object] = {"features": features}
        if set(data.features) == set(list_default_features(table, data)):
            changes = {"features": (), "along": None, "across": None}
        task = suggest_task(table, target)
        self._state.update_settings(target=target, task=task, target_transform=None, **changes)

    def _set_features(self, features: tuple[str, ...]) -> None:
        self._state.update_settings(features=features or self._table_data.features)

    def _set_dependence(self, rows: str) -> None:
        columns = (dependence.column for dependence in self._state.row_dependences if dependence.rows == rows)
        self._state.update_settings(rows=rows, rows_by=next(columns, None))
