"""The dialog that displays a parsed table, and edits the overrides that it is read with."""

from dataclasses import replace
from typing import Any

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import Qt

from bvdesk.experiment.reading import COLUMN_KINDS, Reading
from bvdesk.tables.delimited import SEPARATORS
from bvdesk.tables.encodings import CODE_PAGES, UNICODE_ENCODINGS, decode_sample
from bvdesk.tables.read_log import format_count, with_column_override
from bvdesk.tables.summary import format_cell
from bvdesk.tables.table import Column, ReadAmbiguity, Table

_Index = QtCore.QModelIndex | QtCore.QPersistentModelIndex
_ROOT_INDEX = QtCore.QModelIndex()
_MAX_QUESTION_COUNT = 10
_MAX_NOTE_COUNT = 100
_OVERRIDE_OPTIONS: dict[str, tuple[str, dict[Any, str]]] = {
    "sheet": ("&Sheet", {}),
    "encoding": ("&Encoding", {name: name for name in (*UNICODE_ENCODINGS, *CODE_PAGES)}),
    "separator": ("Se&parator", SEPARATORS),
    "decimal": ("&Decimal mark", {".": "point: 1,234.5", ",": "comma: 1.234,5"}),
    "day_first": ("Date &order", {True: "day first", False: "month first"}),
}


class _TableModel(QtCore.QAbstractTableModel):
    """Formats a cell only when the view requests it, so the cost is independent of the table's size."""

    columns: tuple[Column, ...] = ()

    def set_columns(self, columns: tuple[Column, ...]) -> None:
        self.beginResetModel()
        self.columns = columns
        self.endResetModel()

    def rowCount(self, parent: _Index = _ROOT_INDEX) -> int:
        return len(self.columns[0].values) if self.columns and not parent.isValid() else 0

    def columnCount(self, parent: _Index = _ROOT_INDEX) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        column = self.columns[index.column()]
        if role == Qt.ItemDataRole.TextAlignmentRole and column.kind == "number":
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role == Qt.ItemDataRole.DisplayRole:
            return format_cell(column, column.values[index.row()]) or "(missing)"
        if role == Qt.ItemDataRole.ForegroundRole and not format_cell(column, column.values[index.row()]):
            return QtWidgets.QApplication.palette().brush(QtGui.QPalette.ColorRole.PlaceholderText)
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return str(section + 1) if role == Qt.ItemDataRole.DisplayRole else None
        column = self.columns[section]
        if role == Qt.ItemDataRole.DisplayRole:
            # The header would elide both lines as one, and truncate the kind.
            metrics = QtGui.QFontMetrics(QtWidgets.QApplication.font())
            title = metrics.elidedText(column.title, Qt.TextElideMode.ElideRight, _get_column_width() - 12)
            return f"{title}\n{column.kind}{', ID' if column.is_identifier else ''}"
        if role == Qt.ItemDataRole.ToolTipRole:
            return QtGui.Qt.convertFromPlainText(
                f"{column.title}\n{format_count(column.present_count, 'cell')} present"
            )
        return None


class TablePreview(QtWidgets.QDialog):
    """Reads no file: each edit emits a `Reading`, and the controller calls `show_table` or `show_error`."""

    reading_changed = QtCore.Signal(object)

    def __init__(self, parent: QtWidgets.QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("How the table is read")
        self.resize(64 * self.fontMetrics().height(), 520)
        self._overrides = Reading()
        self._sheets: tuple[str, ...] = ()
        self._encoding_sample = b""
        self._model = _TableModel(self)
        self.status_label = _create_selectable_label("")
        self.table_view = QtWidgets.QTableView(wordWrap=False)
        self.table_view.setAccessibleName("The table as read")
        self.table_view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.table_view.setModel(self._model)
        self.table_view.setTabKeyNavigation(False)
        # A selected column makes the header query each of its million cells.
        self.table_view.setSelectionMode(QtWidgets.QAbstractItemView.SelectionMode.NoSelection)
        self.table_view.horizontalHeader().setDefaultSectionSize(_get_column_width())
        self.notes_area = QtWidgets.QScrollArea(widgetResizable=True)
        self.notes_area.setAccessibleName("Notes and questions")
        self.override_boxes = {field_name: _create_combo_box() for field_name in _OVERRIDE_OPTIONS}
        self.header_row_box = QtWidgets.QComboBox(editable=True)
        self.column_box, self.kind_box = _create_combo_box(), _create_combo_box()
        self.reset_button = QtWidgets.QPushButton("&Reset to automatic", autoDefault=False)
        self._form = QtWidgets.QFormLayout()
        self._create_layout()
        for box in self.override_boxes.values():
            box.activated.connect(self._on_override_selected)
        self.header_row_box.activated.connect(self._on_header_row_selected)
        self.table_view.horizontalHeader().sectionClicked.connect(self.column_box.setCurrentIndex)
        self.table_view.clicked.connect(self._select_column)
        self.column_box.currentIndexChanged.connect(self._update_kind_box)
        self.kind_box.activated.connect(self._on_kind_selected)
        self.reset_button.clicked.connect(self._reset_overrides)

    def show_table(self, table: Table, overrides: Reading) -> None:
        """Display `table`, which was read with `overrides`."""
        self._sheets, self._encoding_sample = table.sheets, table.encoding_sample
        self.status_label.setText(
            f"{format_count(table.row_count, 'row')}, {format_count(len(table.columns), 'column')}"
        )
        self._update_controls(table.columns, overrides, table.reading)
        self._show_notes(table.questions, table.informational_notes)

    def show_error(self, message: str, overrides: Reading) -> None:
        """Display `message` instead of a table. `overrides` stay editable, since one may be the cause."""
        self._sheets = self._sheets if overrides.sheet in self._sheets else ()
        self._encoding_sample = b""
        self.status_label.setText("The table could not be read.")
        self._update_controls((), overrides, Reading())
        self._show_notes((), [message])

    def _create_layout(self) -> None:
        for field_name, (label, _) in _OVERRIDE_OPTIONS.items():
            self._form.addRow(label, self.override_boxes[field_name])
        self._form.insertRow(3, "&Header row", self.header_row_box)
        self._form.addRow("&Column", self.column_box)
        self._form.addRow("&Kind", self.kind_box)
        self._form.addRow(self.reset_button)
        close_button = QtWidgets.QPushButton("Close", autoDefault=False)
        close_button.clicked.connect(self.close)
        layout = QtWidgets.QGridLayout(self)
        layout.addWidget(self.status_label, 0, 0, 1, 2)
        layout.addWidget(self.table_view, 1, 0)
        layout.addLayout(self._form, 1, 1)
        layout.addWidget(self.notes_area, 2, 0, 1, 2)
        layout.addWidget(close_button, 3, 1, Qt.AlignmentFlag.AlignRight)
        layout.setColumnStretch(0, 1)

    def _update_controls(self, columns: tuple[Column, ...], overrides: Reading, detected: Reading) -> None:
        self._overrides = overrides
        self._model.set_columns(columns)
        for field_name, (_, options) in _OVERRIDE_OPTIONS.items():
            available_options = {name: name for name in self._sheets} if field_name == "sheet" else options
            _populate_combo_box(
                self.override_boxes[field_name],
                available_options,
                getattr(overrides, field_name),
                getattr(detected, field_name),
            )
        self._add_encoding_samples()
        row_labels = {0: "none"} | {row: str(row) for row in range(1, 100)}
        _populate_combo_box(self.header_row_box, row_labels, overrides.header_row, detected.header_row)
        self._form.setRowVisible(
            self.override_boxes["sheet"], bool(self._sheets) or overrides.sheet is not None
        )
        for field_name in ("encoding", "separator"):
            self._form.setRowVisible(self.override_boxes[field_name], not self._sheets)
        has_dates = any(column.kind == "date" for column in columns)
        self._form.setRowVisible(
            self.override_boxes["day_first"], has_dates or overrides.day_first is not None
        )
        for box in (self.column_box, self.kind_box):
            self._form.setRowVisible(box, bool(columns))
        selected_name = self.column_box.currentText()
        self.column_box.clear()
        self.column_box.addItems([column.name for column in columns])
        self.column_box.setCurrentIndex(max(0, self.column_box.findText(selected_name)))
        self.reset_button.setEnabled(overrides != Reading())

    def _add_encoding_samples(self) -> None:
        box, texts = self.override_boxes["encoding"], decode_sample(self._encoding_sample)
        for encoding, text in texts.items():
            box.setItemText(box.findData(encoding), f"{encoding}: {text}")
        box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 2 * self.fontMetrics().height())

    def _show_notes(self, questions: tuple[ReadAmbiguity, ...], notes: list[str]) -> None:
        page = QtWidgets.QWidget()
        layout = QtWidgets.QVBoxLayout(page)
        for question in questions[:_MAX_QUESTION_COUNT]:
            row_layout = QtWidgets.QHBoxLayout()
            row_layout.addWidget(
                _create_selectable_label(("Answer needed. " if question.is_blocking else "") + question.text),
                1,
            )
            for label, reading in question.answers:
                button = QtWidgets.QPushButton(label.replace("&", "&&"), autoDefault=False)
                button.clicked.connect(lambda _=False, reading=reading: self._request_reading(reading))
                row_layout.addWidget(button)
            layout.addLayout(row_layout)
        lines = notes[:_MAX_NOTE_COUNT]
        if omitted_count := len(questions[_MAX_QUESTION_COUNT:]) + len(notes[_MAX_NOTE_COUNT:]):
            lines.append(f"There are {omitted_count:,} more; “bvdesk inspect” lists them all.")
        if lines or not questions:
            layout.addWidget(_create_selectable_label("\n".join(lines) or "Every row and column was read."))
        layout.addStretch()
        if previous_page := self.notes_area.takeWidget():
            previous_page.deleteLater()  # one of its buttons may still be emitting `clicked`
        self.notes_area.setWidget(page)
        self.notes_area.setFixedHeight(self.fontMetrics().height() * (10 if lines or questions else 3))

    def _request_reading(self, reading: Reading) -> None:
        if reading == self._overrides:
            return
        self._overrides = reading
        self.status_label.setText("Reading…")
        if page := self.notes_area.widget():
            page.setEnabled(False)  # its buttons hold readings that lack this change
        self.reading_changed.emit(reading)

    def _on_override_selected(self) -> None:
        values = {field_name: box.currentData() for field_name, box in self.override_boxes.items()}
        if values["sheet"] != self._overrides.sheet:
            values["header_row"] = None
        self._request_reading(replace(self._overrides, **values))

    def _on_header_row_selected(self) -> None:
        text = self.header_row_box.currentText()
        row_number = int(text) if text.isdecimal() else self.header_row_box.currentData()
        self._request_reading(replace(self._overrides, header_row=row_number))

    def _select_column(self, index: QtCore.QModelIndex) -> None:
        self.column_box.setCurrentIndex(index.column())

    def _update_kind_box(self, index: int) -> None:
        if index >= 0:
            column = self._model.columns[index]
            override = dict(self._overrides.kinds).get(column.name)
            _populate_combo_box(self.kind_box, {kind: kind for kind in COLUMN_KINDS}, override, column.kind)

    def _on_kind_selected(self) -> None:
        self._request_reading(
            with_column_override(
                self._overrides, "kinds", self.column_box.currentText(), self.kind_box.currentData()
            )
        )

    def _reset_overrides(self) -> None:
        self._request_reading(Reading())


def _get_column_width() -> int:
    return 9 * QtGui.QFontMetrics(QtWidgets.QApplication.font()).height()


def _create_selectable_label(text: str) -> QtWidgets.QLabel:
    label = QtWidgets.QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label


def _create_combo_box() -> QtWidgets.QComboBox:
    """Return a combo box whose width does not depend on its items."""
    policy = QtWidgets.QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
    return QtWidgets.QComboBox(sizeAdjustPolicy=policy, minimumContentsLength=19)


def _populate_combo_box(
    box: QtWidgets.QComboBox, options: dict[Any, str], override: object, detected: object
) -> None:
    """Add "Automatic", labelled with the `detected` value, and then `options`. Select `override`."""
    suffix = "" if detected is None or override is not None else f" ({options.get(detected, detected)})"
    entries = {None: f"Automatic{suffix}"} | options
    entries.setdefault(override, str(override))
    box.clear()
    for value, label in entries.items():
        box.addItem(label, value)
    box.setCurrentIndex(list(entries).index(override))
