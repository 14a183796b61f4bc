"""The input for a prediction or an answer: radio buttons, a number field or a text box."""

from PySide6.QtCore import QEvent, Qt, Signal, Slot
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QRadioButton,
    QVBoxLayout,
    QWidget,
)

from bvdesk.project.lesson import LessonStep, validate_length
from bvdesk.project.lesson_progress import MAX_ANSWER_LENGTH
from bvdesk.ui.typesetting import format_text_html, get_palette_theme
from bvdesk.ui.widgets.labels import create_plain_label
from bvdesk.utils.errors import InputError
from bvdesk.utils.latex import format_plain_text
from bvdesk.utils.number_parsing import parse_number


class _WrappingRadioButton(QWidget):
    """A radio button with a separate label, because `QRadioButton` cannot wrap its text."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.button = QRadioButton(" ")  # the space makes it as tall as the label's first line
        self.button.setAccessibleName(format_plain_text(text))
        self._text = text
        self._label = label = create_plain_label()
        label.setTextFormat(Qt.TextFormat.RichText)
        label.setTextInteractionFlags(Qt.TextInteractionFlag.NoTextInteraction)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 2, 0, 2)
        layout.setSpacing(0)
        layout.addWidget(self.button, 0, Qt.AlignmentFlag.AlignTop)
        layout.addWidget(label, 1)
        self._render_text()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.FontChange, QEvent.Type.PaletteChange):
            self._render_text()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.button.setFocus()
        self.button.click()

    def _render_text(self) -> None:
        theme = get_palette_theme(self.palette())
        self._label.setText(format_text_html(self._text, theme, self.font(), self.devicePixelRatioF()))


class AnswerBox(QWidget):
    """Created for each prediction and each answer, so that the answer is never prefilled."""

    free_text_changed = Signal(str)

    def __init__(self, step: LessonStep, accessible_name: str, initial_text: str = "") -> None:
        super().__init__()
        self._step = step
        self.choice_group = QButtonGroup(self)
        self.number_edit: QLineEdit | None = None
        self.text_edit: QPlainTextEdit | None = None
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        field: QWidget
        if step.choices:
            for index, choice in enumerate(step.choices):
                layout.addWidget(row := _WrappingRadioButton(choice.text))
                self.choice_group.addButton(row.button, index)
            self.setFocusProxy(self.choice_group.button(0))
            return
        if step.is_numeric:
            field = self.number_edit = QLineEdit(placeholderText="A number", maxLength=40)
        else:
            field = self.text_edit = QPlainTextEdit(
                initial_text, tabChangesFocus=True, placeholderText="In your own words"
            )
            self.text_edit.setFixedHeight(6 * self.fontMetrics().height())
            self.text_edit.textChanged.connect(self._emit_free_text)
        field.setAccessibleName(accessible_name)
        field.setAcceptDrops(False)
        layout.addWidget(field)
        self.setFocusProxy(field)

    @property
    def fields(self) -> list[QWidget]:
        """The focusable widgets, in tab order."""
        return [field] if (field := self.number_edit or self.text_edit) else list(self.choice_group.buttons())

    @property
    def text(self) -> str:
        if self.text_edit:
            return self.text_edit.toPlainText()
        if self.number_edit:
            return self.number_edit.text().strip()
        return self._step.choices[index].text if (index := self.choice_group.checkedId()) >= 0 else ""

    def get_validated_text(self) -> str:
        """Return `text`. Raise `InputError` if it is empty, too long, or not the required number."""
        validate_length("Your text", self.text, MAX_ANSWER_LENGTH)
        if self.number_edit:
            parse_number(self.text)
        elif not self.text.strip():
            raise InputError("Write something first." if self.text_edit else "Choose one first.")
        return self.text

    @Slot()
    def _emit_free_text(self) -> None:
        self.free_text_changed.emit(self.text)
