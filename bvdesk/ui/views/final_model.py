"""Views of a table: the model fitted to all rows, and the rows with the largest errors."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QFrame, QHBoxLayout, QPlainTextEdit, QPushButton

from bvdesk.parallel.job import create_call_job
from bvdesk.reporting.accuracy import compute_accuracy, get_accuracy_label, get_score_names
from bvdesk.reporting.final_model import format_final_equation, save_predictions
from bvdesk.state.plot_data import PlotData
from bvdesk.tables.summary import format_cell
from bvdesk.ui.file_dialogs import TABLE_FILE_FILTER, prompt_open_path, prompt_save_path
from bvdesk.ui.file_job_runner import FileJobRunner
from bvdesk.ui.views.view import Requirement, View, ViewJob
from bvdesk.ui.widgets.labels import MUTED_ROLE, create_plain_label, truncate_text
from bvdesk.ui.widgets.result_table import ButtonCell, Cell, NumberCell, ResultTable
from bvdesk.utils.errors import InputError
from bvdesk.utils.number_formatting import format_number

_OUTPUT_FILE_FILTER = "CSV (*.csv);;Excel workbook (*.xlsx)"


class FinalModelView(View):
    name, title = "final-model", "Final model"
    help = "The current model fitted to the rows in use: its accuracy, its equation and its predictions."
    requirements = (Requirement.TABLE,)

    def create_widgets(self) -> None:
        self._plot_data: PlotData | None = None
        self.table = ResultTable("Accuracy")
        self.equation_box = QPlainTextEdit(readOnly=True)
        self.equation_box.setFrameShape(QFrame.Shape.NoFrame)
        self.equation_box.setMinimumHeight(30)
        self.equation_box.setAccessibleName("Equation")
        self.status_label = create_plain_label(role=MUTED_ROLE)
        self.status_label.hide()
        self.save_predictions_button = QPushButton("Save predictions…")
        self.save_predictions_button.clicked.connect(self._predict_main_table)
        self.predict_file_button = QPushButton("Predict another file…")
        self.predict_file_button.clicked.connect(self._predict_other_file)
        self._job_runner = FileJobRunner(self)
        self._job_runner.item_received.connect(self._show_status)
        self._job_runner.failed.connect(self._show_status)
        button_layout = QHBoxLayout()
        button_layout.addWidget(self.save_predictions_button)
        button_layout.addWidget(self.predict_file_button)
        button_layout.addStretch()
        self.main_layout.setContentsMargins(6, 0, 6, 4)
        self.main_layout.addWidget(self.table)
        self.main_layout.addWidget(self.equation_box, 1)
        self.main_layout.addWidget(self.status_label)
        self.main_layout.addLayout(button_layout)

    def create_job(self, plot_data: PlotData) -> ViewJob:
        plan = plot_data.plan
        return ViewJob((plan.experiment, plan.source.cache_key), create_call_job(format_final_equation, plan))

    def show_result(self, plot_data: PlotData) -> None:
        self._plot_data, point = plot_data, plot_data.current_point
        rows: list[list[Cell]] = [
            [
                get_accuracy_label(accuracy),
                NumberCell(format_number(accuracy.score), accuracy.score),
                NumberCell(f"{accuracy.skill:.3f}", accuracy.skill),
            ]
            for accuracy in compute_accuracy(point)
        ]
        self.table.set_rows(["", *get_score_names(point)], rows)
        self.table.setFixedHeight(
            self.table.horizontalHeader().height() + self.table.verticalHeader().length()
        )
        self.equation_box.setPlainText(plot_data.job_result or "This family has no short equation.")

    @Slot()
    def _predict_main_table(self) -> None:
        if not self.is_stale:
            self._save_predictions(None)

    @Slot()
    def _predict_other_file(self) -> None:
        if not self.is_stale and (path := prompt_open_path(self, "The rows to predict", TABLE_FILE_FILTER)):
            self._save_predictions(path)

    def _save_predictions(self, input_path: Path | None) -> None:
        assert self._plot_data is not None
        plan, tables = self._plot_data.plan, self._plot_data.tables
        if output_path := prompt_save_path(self, "Save predictions", "predictions.csv", _OUTPUT_FILE_FILTER):
            self._show_status("Fitting and predicting…")
            job = create_call_job(
                save_predictions, plan, tables, input_path, output_path, libraries=plan.family.libraries
            )
            self._job_runner.submit(job)

    @Slot(object)
    def _show_status(self, message: str | InputError) -> None:
        self.status_label.setText(str(message))
        self.status_label.show()


class LargestErrorsView(View):
    name, title = "rows", "Rows that dominate the error"
    help = "The rows with the largest share of the cross-validation error. They can be excluded and restored."
    requirements = (Requirement.TABLE,)

    def create_widgets(self) -> None:
        self.table = ResultTable("Rows")
        self.main_layout.addWidget(self.table)

    def show_result(self, plot_data: PlotData) -> None:
        plan, tables, cv = plot_data.plan, plot_data.tables, plot_data.current_point.cv
        data = plan.experiment.table_data
        assert data is not None and tables is not None
        columns = [
            tables.main.get_column(variable.name) for variable in (plan.source.target, plot_data.x_variable)
        ]

        def create_row(row_number: int, share_cell: Cell, button_text: str) -> list[Cell]:
            cells: list[Cell] = [NumberCell(str(row_number), row_number)]
            for column in columns:
                value = float(column.values[row_number - 1])
                cells.append(NumberCell(format_cell(column, value), value))
            toggle_row = partial(self._toggle_exclusion, data.excluded, row_number)
            return [*cells, share_cell, ButtonCell(button_text, toggle_row)]

        rows = [create_row(row_number, "excluded", "Restore") for row_number in data.excluded]
        for row_number, share in cv.dominant_rows if cv else ():
            rows.append(create_row(row_number, NumberCell(f"{share:.1%}", share), "Exclude"))
        header = ["Row", *(truncate_text(column.name, 16) for column in columns), "Share of error", ""]
        self.table.set_rows(header, rows, None)

    def _toggle_exclusion(self, excluded_rows: tuple[int, ...], row_number: int) -> None:
        other_rows = tuple(other for other in excluded_rows if other != row_number)
        self.settings_requested.emit(
            {"excluded": other_rows if row_number in excluded_rows else (*other_rows, row_number)}
        )
