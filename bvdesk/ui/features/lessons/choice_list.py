"""The editor's list of choices: each has a text, and either a tick or a condition for being right."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLineEdit, QPushButton, QVBoxLayout, QWidget

from bvdesk.project.lesson import MAX_ITEMS, MAX_LINE_LENGTH
from bvdesk.teaching.exercise import RIGHT, WRONG
from bvdesk.ui.theme import SPACING_SMALL
from bvdesk.ui.widgets.labels import create_flat_button

MIN_ROW_COUNT = 2


class ChoiceRow(QWidget):
    def __init__(self, text: str, right_if: str, is_computed: bool) -> None:
        super().__init__()
        self._is_computed = is_computed
        self.text_edit = QLineEdit(text, placeholderText="A choice", maxLength=MAX_LINE_LENGTH)
        self.text_edit.setAccessibleName("Choice")
        self.text_edit.setCursorPosition(0)
        self.right_check_box = QCheckBox("Right")
        self.right_check_box.setChecked(right_if == RIGHT)
        self.right_check_box.setToolTip("With no choice ticked, the question is a poll and is not marked.")
        self.condition_edit = QLineEdit(
            "" if right_if in (RIGHT, WRONG) else right_if,
            placeholderText="Right if, as in: variance > bias2",
        )
        self.condition_edit.setAccessibleName("Right if")
        self.condition_edit.setCursorPosition(0)
        self.remove_button = create_flat_button("✕", "Remove this choice")
        self.fields: list[QWidget] = [
            self.text_edit,
            self.condition_edit if is_computed else self.right_check_box,
            self.remove_button,
        ]
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for field in self.fields:
            layout.addWidget(field)

    @property
    def choice(self) -> tuple[str, str]:
        right_if = (
            self.condition_edit.text() if self._is_computed else RIGHT * self.right_check_box.isChecked()
        )
        return self.text_edit.text(), right_if


class ChoiceList(QWidget):
    edited = Signal()

    def __init__(self, previous_field: QWidget) -> None:
        """`previous_field` precedes the rows in the tab order."""
        super().__init__()
        self._previous_field = previous_field
        self.rows: list[ChoiceRow] = []
        self._is_computed = False
        self.add_button = QPushButton("Add a choice", autoDefault=False)
        self.add_button.clicked.connect(self._add_empty_row)
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.setSpacing(SPACING_SMALL)
        self._layout.addWidget(self.add_button, 0, Qt.AlignmentFlag.AlignLeft)

    @property
    def choices(self) -> list[tuple[str, str]]:
        return [row.choice for row in self.rows]

    def show_choices(self, choices: Sequence[tuple[str, str]], is_computed: bool) -> None:
        self._is_computed = is_computed
        for row in list(self.rows):
            self._discard_row(row)
        for text, right_if in (*choices, *[("", "")] * (MIN_ROW_COUNT - len(choices))):
            self._add_row(text, right_if)

    def _add_row(self, text: str, right_if: str) -> None:
        row = ChoiceRow(text, right_if, self._is_computed)
        for signal in (row.text_edit.textEdited, row.condition_edit.textEdited, row.right_check_box.toggled):
            signal.connect(self.edited)
        row.remove_button.clicked.connect(partial(self._remove_row, row))
        self._layout.insertWidget(len(self.rows), row)
        previous_field = self.rows[-1].remove_button if self.rows else self._previous_field
        self.rows.append(row)
        for first, second in pairwise((previous_field, *row.fields, self.add_button)):
            QWidget.setTabOrder(first, second)
        self.add_button.setEnabled(len(self.rows) < MAX_ITEMS)

    @Slot()
    def _add_empty_row(self) -> None:
        self._add_row("", "")
        self.rows[-1].text_edit.setFocus()

    def _discard_row(self, row: ChoiceRow) -> None:
        self.rows.remove(row)
        row.hide()
        row.deleteLater()

    def _remove_row(self, row: ChoiceRow) -> None:
        self.add_button.setEnabled(True)
        self.add_button.setFocus()
        self._discard_row(row)
        self.edited.emit()
