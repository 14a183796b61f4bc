"""Input widgets. Each emits `edited` for the user's edits only, never for a programmatic update."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt, Signal, Slot
from PySide6.QtGui import QKeyEvent, QKeySequence, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLineEdit,
    QSizePolicy,
    QSlider,
    QWidget,
)

from bvdesk.experiment.parameter import Parameter
from bvdesk.ui.theme import SPACING
from bvdesk.utils.errors import InputError
from bvdesk.utils.number_parsing import parse_number


class LineEdit(QLineEdit):
    """A line edit that keeps typed text until it is accepted, so that the user can correct invalid input."""

    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._value_text: str | None = None
        self.setAcceptDrops(False)
        self.editingFinished.connect(self._on_editing_finished)

    def show_value(self, text: str, keep_typed: bool = False) -> None:
        """Display `text`. If it equals the last value, keep uncommitted input, or any if `keep_typed`."""
        has_typing = self.isModified() or self.isUndoAvailable() or self.isRedoAvailable()
        if text == self._value_text == self.text() and not has_typing:
            return  # `setText` would repaint
        if text != self._value_text or not (keep_typed or self.isModified()):
            self._value_text = text
            self.setText(text)
            self.setCursorPosition(0)

    def event(self, event: QEvent) -> bool:
        """Leave the Undo and Redo shortcuts to the window unless they apply to uncommitted typing."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            can_undo = self.isUndoAvailable() and self.text() != self._value_text
            if (event.matches(QKeySequence.StandardKey.Undo) and not can_undo) or (
                event.matches(QKeySequence.StandardKey.Redo) and not self.isRedoAvailable()
            ):
                event.ignore()
                return False
        return super().event(event)

    @Slot()
    def _on_editing_finished(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.edited.emit(self.text())


class ComboBox(QComboBox):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__(maxVisibleItems=20)
        self._options: Mapping[Any, str] = {}
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.activated.connect(self._on_activated)

    def show_value(self, options: Mapping[Any, str], value: object) -> None:
        """List `options`, which maps values to labels, and select `value` if it is among them."""
        if list(options.items()) != list(self._options.items()):
            self._options = options
            self.clear()
            self.addItems(list(options.values()))
        self.setCurrentIndex(list(options).index(value) if value in options else -1)

    def minimumSizeHint(self) -> QSize:
        """Qt keeps its cached minimum from before a change of font and style sheet."""
        return self.sizeHint()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a panel must not change the combo boxes that pass under the mouse

    @Slot(int)
    def _on_activated(self, index: int) -> None:
        self.edited.emit(list(self._options)[index])


class CheckBox(QCheckBox):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.clicked.connect(self._on_clicked)

    @Slot()
    def _on_clicked(self) -> None:
        self.edited.emit(self.isChecked())


class _StepSlider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class ParameterSlider(QWidget):
    """A slider over a parameter's grid, beside a line edit that accepts any value."""

    edited = Signal(object)
    input_rejected = Signal(object)  # an InputError, for text that is not a number

    def __init__(self) -> None:
        super().__init__()
        self._grid: Sequence[float] = ()
        self._is_integer = False
        self._parameter_name: str | None = None
        self.slider = _StepSlider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(1)
        self.slider.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.line_edit = LineEdit()
        self.line_edit.setAlignment(Qt.AlignmentFlag.AlignRight)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(SPACING)
        layout.addWidget(self.slider, 1)
        layout.addWidget(self.line_edit)
        self.slider.valueChanged.connect(self._on_slider_changed)
        self.line_edit.edited.connect(self._on_text_edited)

    def show_value(self, parameter: Parameter, grid: Sequence[float], value: float) -> None:
        """Display `value` of `parameter`. The slider's positions are `grid` and `value` itself.

        As on the axis of a sweep, capacity increases to the right.
        """
        self._is_integer, self._parameter_name = parameter.is_integer, parameter.name
        self.line_edit.setFixedWidth(self.fontMetrics().horizontalAdvance("5.6×10⁻⁸00"))
        self.line_edit.show_value(parameter.format_value(value))
        self.slider.setAccessibleName(parameter.label)
        self.line_edit.setAccessibleName(f"{parameter.label}, as a number")
        if not self.slider.isSliderDown():
            self._grid = sorted({*grid, value}, reverse=parameter.capacity_sign < 0)
            with QSignalBlocker(self.slider):
                self.slider.setRange(0, len(self._grid) - 1)
                self.slider.setValue(self._grid.index(value))

    @Slot(int)
    def _on_slider_changed(self, index: int) -> None:
        self.edited.emit(self._grid[index])

    @Slot(object)
    def _on_text_edited(self, text: str) -> None:
        try:
            value = parse_number(text, integer=self._is_integer, field=self._parameter_name)
        except InputError as error:
            self.input_rejected.emit(error)
        else:
            self.edited.emit(value)
