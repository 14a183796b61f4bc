"""A read-only table whose cells are text, numbers or buttons."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QApplication, QFrame, QPushButton, QTableWidget, QTableWidgetItem

from bvdesk.analysis.estimate import Estimate
from bvdesk.ui.widgets.labels import format_tooltip
from bvdesk.utils.number_formatting import format_number
from bvdesk.utils.table_writer import format_csv_cell


@dataclass(frozen=True)
class NumberCell:
    text: str
    value: float
    tooltip: str = ""


@dataclass(frozen=True)
class ButtonCell:
    text: str
    on_click: Callable[[], None]


Cell = str | NumberCell | ButtonCell


def create_estimate_cell(estimate: Estimate | None, unresolved: bool = False, scale: float = 0.0) -> Cell:
    """Return a cell for `estimate`, marked if `unresolved`. `scale` is as in `format_number`."""
    if estimate is None:
        return "–"
    warning = "Unresolved: within its own error of zero, or not settled.\n" * unresolved
    text = format_number(estimate.value, scale) + "\u2060?" * unresolved
    error_text = format_number(estimate.standard_error, scale, digits=2)
    return NumberCell(text, estimate.value, f"{warning}Standard error {error_text}")


class _CellItem(QTableWidgetItem):
    def __init__(self, cell: Cell) -> None:
        super().__init__(cell if isinstance(cell, str) else cell.text if isinstance(cell, NumberCell) else "")
        self.value = cell.value if isinstance(cell, NumberCell) else None
        self.setToolTip(format_tooltip(cell.tooltip if isinstance(cell, NumberCell) else self.text()))
        if isinstance(cell, NumberCell):
            self.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

    def __lt__(self, other: QTableWidgetItem) -> bool:
        other_value = getattr(other, "value", None)
        return (
            self.text() < other.text()
            if self.value is None or other_value is None
            else bool(self.value < other_value)
        )


class ResultTable(QTableWidget):
    def __init__(self, name: str, sortable: bool = False) -> None:
        super().__init__()
        self._is_sortable = sortable
        self._wrap_column: int | None = None
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.verticalHeader().hide()
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.horizontalHeader().setResizeContentsPrecision(50)

    def set_rows(
        self, header: Sequence[str], rows: Sequence[Sequence[Cell]], wrap_column: int | None = 0
    ) -> None:
        """Replace the contents. `wrap_column` is the index of the column whose text may wrap, if any."""
        self.setSortingEnabled(False)
        self.setRowCount(0)
        self.setColumnCount(len(header))
        self.setHorizontalHeaderLabels(list(header))
        self.setRowCount(len(rows))
        for row, cells in enumerate(rows):
            for column, cell in enumerate(cells):
                self.setItem(row, column, item := _CellItem(cell))
                if isinstance(cell, str) and column and isinstance(cells[column - 1], NumberCell):
                    item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)  # separates it from the number
                if isinstance(cell, ButtonCell):
                    button = QPushButton(cell.text)
                    button.clicked.connect(cell.on_click)
                    self.setCellWidget(row, column, button)
        for column in range(len(header)):
            has_numbers = any(isinstance(cells[column], NumberCell) for cells in rows)
            alignment = Qt.AlignmentFlag.AlignRight if has_numbers else Qt.AlignmentFlag.AlignLeft
            if header_item := self.horizontalHeaderItem(column):
                header_item.setTextAlignment(alignment | Qt.AlignmentFlag.AlignVCenter)
        self._wrap_column = wrap_column
        self._resize_sections()
        self.setSortingEnabled(self._is_sortable)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._resize_sections()

    def _resize_sections(self) -> None:
        """Distribute spare width among the columns. If there is none, wrap or scroll; never elide numbers."""
        columns, metrics = range(self.columnCount()), self.fontMetrics()
        widths = [
            max(self.sizeHintForColumn(column), self.horizontalHeader().sectionSizeHint(column))
            for column in columns
        ]
        spare_width = self.viewport().width() - sum(widths)
        if self._wrap_column is not None and widths and spare_width < 0:
            min_width = min(widths[self._wrap_column], 13 * metrics.averageCharWidth())
            widths[self._wrap_column] = max(widths[self._wrap_column] + spare_width, min_width)
        for column in columns:
            self.setColumnWidth(column, widths[column] + max(spare_width, 0) // len(columns))
        if self._wrap_column is None:  # rows are of equal height, and measuring thousands would block
            self.verticalHeader().setDefaultSectionSize(
                max(self.sizeHintForRow(0), round(1.5 * metrics.height()))
            )
        else:
            for row in range(self.rowCount()):  # padded, to separate rows of several lines
                self.setRowHeight(row, self.sizeHintForRow(row) + metrics.height() // 3)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            super().keyPressEvent(event)
            return
        columns = range(self.columnCount())
        rows = sorted({index.row() for index in self.selectedIndexes()})
        lines = [[self.horizontalHeaderItem(column) for column in columns]]
        lines += [[self.item(row, column) for column in columns] for row in rows]
        QApplication.clipboard().setText(
            "\n".join("\t".join(map(_format_for_clipboard, line)) for line in lines)
        )


def _format_for_clipboard(item: QTableWidgetItem | None) -> str:
    if (value := getattr(item, "value", None)) is not None:
        return repr(value)
    return format_csv_cell(" ".join(item.text().split())) if item else ""
