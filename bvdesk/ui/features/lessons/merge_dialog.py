"""The dialog that merges returned files, and then shows the class summary and the gradebook."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, Slot
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QGridLayout,
    QLabel,
    QLineEdit,
    QListWidget,
    QPushButton,
    QTabWidget,
    QTextBrowser,
    QWidget,
)

from bvdesk.parallel.job import create_stream_job
from bvdesk.teaching.class_summary import QuestionSummary
from bvdesk.teaching.gradebook import Sheet
from bvdesk.teaching.merge import Merged, get_output_paths, stream_merge
from bvdesk.teaching.summary_chart import DARK_COLORS, LIGHT_COLORS, format_chart_html
from bvdesk.ui.context import AppContext
from bvdesk.ui.file_dialogs import (
    LESSON_FILE_FILTER,
    Button,
    prompt_button,
    prompt_directory,
    prompt_open_paths,
    prompt_save_path,
)
from bvdesk.ui.file_job_runner import FileJobRunner
from bvdesk.ui.theme import SPACING_LARGE, get_theme
from bvdesk.ui.widgets.labels import ERROR_ROLE, MUTED_ROLE, create_plain_label, truncate_text
from bvdesk.ui.widgets.result_table import NumberCell, ResultTable
from bvdesk.utils.errors import InputError
from bvdesk.utils.table_writer import Cell

_HELP_TEXT = (
    "Every answer is marked again; marks stored in the files are ignored. An offline file cannot show who "
    "answered, or that a student did not start afresh, edit an answer or work it out outside the lesson."
)
_GRADEBOOK_COLUMNS = ("student", "student ID", "problem", "right", "out of")  # the file has the others
CHART_FONT_SCALE = 1.8  # it is projected for the class


def _create_cell(value: Cell) -> str | NumberCell:
    if value is None or isinstance(value, str):
        return value or ""
    return NumberCell(f"{value:g}", value)


class MergeDialog(QDialog):
    def __init__(self, context: AppContext) -> None:
        super().__init__(context.dialog_parent)
        self.setWindowTitle("Merge returned files")
        self.setWindowFlag(Qt.WindowType.WindowMaximizeButtonHint)
        self._state, self._main_window = context.state, context.dialog_parent
        self._master_paths: list[Path] = []
        self._summaries: Sequence[QuestionSummary] = ()
        self.directory_edit = QLineEdit(placeholderText="The folder that students handed in to")
        self.masters_edit = QLineEdit(
            placeholderText="Your own copy of each exercise. Built-in lessons need none"
        )
        self.masters_edit.setReadOnly(True)
        self.directory_button = QPushButton("Choose a &folder…", autoDefault=False)
        self.masters_button = QPushButton("Choose m&asters…", autoDefault=False)
        self.masters_button.setToolTip("Select one file or several. Cancel to use none.")
        self.merge_button = QPushButton("&Merge…", default=True)
        self.status_label = create_plain_label(_HELP_TEXT, MUTED_ROLE)
        self.tabs, self.question_list, self.chart_view = QTabWidget(), QListWidget(), QTextBrowser()
        self.question_list.setAccessibleName("Questions")
        self.question_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.question_list.setWordWrap(True)
        self.question_list.setSpacing(2)
        self.chart_view.document().setDocumentMargin(SPACING_LARGE)
        self.chart_view.setAccessibleName("Predictions against answers")
        self.answer_check_box = QCheckBox("Show the &right answer")
        self.answer_check_box.setChecked(True)
        self.gradebook_table = ResultTable("Gradebook", sortable=True)
        self._create_layout()
        self.job_runner = FileJobRunner(self)
        self.job_runner.item_received.connect(self._on_item_received)
        self.job_runner.failed.connect(self._show_error)
        self.directory_button.clicked.connect(self._choose_directory)
        self.masters_button.clicked.connect(self._choose_masters)
        self.merge_button.clicked.connect(self._start_merge)
        self.question_list.currentRowChanged.connect(self._show_chart)
        self.answer_check_box.toggled.connect(self._show_chart)
        width = min(60 * self.fontMetrics().height(), context.dialog_parent.width())
        self.resize(width, self.heightForWidth(width))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and self._summaries:
            self._show_chart()

    def _create_layout(self) -> None:
        summary_layout = QGridLayout(summary_page := QWidget())
        summary_layout.addWidget(self.question_list, 0, 0)
        summary_layout.addWidget(self.answer_check_box, 1, 0)
        summary_layout.addWidget(self.chart_view, 0, 1, 2, 1)
        summary_layout.setColumnStretch(0, 1)
        summary_layout.setColumnStretch(1, 3)
        self.tabs.addTab(summary_page, "&Class summary")
        self.tabs.addTab(self.gradebook_table, "&Gradebook")
        layout = QGridLayout(self)
        rows = (
            ("Returned files", self.directory_edit, self.directory_button),
            ("Masters", self.masters_edit, self.masters_button),
        )
        for row, (text, line_edit, button) in enumerate(rows):
            layout.addWidget(label := QLabel(text), row, 0)
            label.setBuddy(line_edit)
            layout.addWidget(line_edit, row, 1)
            layout.addWidget(button, row, 2)
        layout.addWidget(self.status_label, 2, 0, 1, 2)
        layout.addWidget(self.merge_button, 2, 2, Qt.AlignmentFlag.AlignTop)
        layout.addWidget(self.tabs, 3, 0, 1, 3)
        layout.setRowStretch(3, 1)
        self.tabs.hide()

    @Slot()
    def _choose_directory(self) -> None:
        if directory := prompt_directory(self, "Choose the folder of returned files"):
            self.directory_edit.setText(str(directory))

    @Slot()
    def _choose_masters(self) -> None:
        self._master_paths = prompt_open_paths(self, "Choose your masters", LESSON_FILE_FILTER)
        self.masters_edit.setText("; ".join(path.name for path in self._master_paths))

    @Slot()
    def _start_merge(self) -> None:
        if not (text := self.directory_edit.text().strip()):
            self._show_error(InputError("Choose the folder of returned files first."))
            return
        directory, name_filter = Path(text), "CSV (*.csv);;Excel workbook (*.xlsx)"
        path = prompt_save_path(self, "Save the answers", str(directory / "answers.csv"), name_filter)
        if path is None:
            return
        if names := [other.name for other in get_output_paths(path)[1:] if other.exists()]:
            question = f"This also replaces {', '.join(names)}. Go on?"
            if prompt_button(self, question, Button.Cancel, Button.Yes) != Button.Yes:
                return
        self._show_status("Reading the returned files…")
        self.job_runner.submit(create_stream_job(stream_merge, directory, path, self._master_paths))

    @Slot(object)
    def _on_item_received(self, item: str | Merged) -> None:
        if isinstance(item, str):
            self._show_status(item)
            return
        self._show_status(item.text)
        self._summaries = item.summaries
        self.question_list.clear()
        self.question_list.addItems([truncate_text(summary.label, 100) for summary in item.summaries])
        self.question_list.setCurrentRow(0)
        self._show_gradebook(item.gradebook)
        if self.tabs.isHidden():
            self.tabs.show()
            parent_geometry = self._main_window.geometry()
            margin = self.fontMetrics().height()
            self.setGeometry(parent_geometry.adjusted(3 * margin, margin, -3 * margin, -margin))
        self.question_list.setFocus()

    def _show_gradebook(self, gradebook: Sheet) -> None:
        indices = [gradebook.header.index(name) for name in _GRADEBOOK_COLUMNS]
        rows = [[_create_cell(row[index]) for index in indices] for row in gradebook.rows]
        self.gradebook_table.set_rows(
            _GRADEBOOK_COLUMNS, rows, wrap_column=_GRADEBOOK_COLUMNS.index("problem")
        )

    @Slot()
    def _show_chart(self) -> None:
        index, theme = self.question_list.currentRow(), get_theme(self._state.display_options)
        colors = DARK_COLORS if theme.dark else LIGHT_COLORS
        self.chart_view.setFont(theme.create_font(CHART_FONT_SCALE))
        shows_answer = self.answer_check_box.isChecked()
        self.chart_view.setHtml(
            format_chart_html(self._summaries[index], colors, shows_answer) if index >= 0 else ""
        )

    @Slot(object)
    def _show_error(self, error: InputError) -> None:
        self._show_status(str(error), ERROR_ROLE)

    def _show_status(self, text: str, role: QPalette.ColorRole = QPalette.ColorRole.WindowText) -> None:
        self.status_label.setText(text)
        self.status_label.setForegroundRole(role)
