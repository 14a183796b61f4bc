"""Labels that display user text literally: Qt would parse `age<30` as markup and `R&D` as a mnemonic."""

import bisect
import html

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette, QResizeEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QToolButton

MUTED_ROLE = QPalette.ColorRole.PlaceholderText
ERROR_ROLE = QPalette.ColorRole.BrightText


def create_plain_label(text: str = "", role: QPalette.ColorRole = QPalette.ColorRole.WindowText) -> QLabel:
    """Return a wrapping, selectable label that displays `text` literally in the color `role`."""
    label = QLabel(text, wordWrap=True, textFormat=Qt.TextFormat.PlainText)
    label.setForegroundRole(role)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    label.setMinimumWidth(1)  # otherwise one long word would widen the window
    return label


class ElidedLabel(QLabel):
    """A plain-text label with a maximum line count, a fitted height, and the full text as its tooltip."""

    def __init__(self, role: QPalette.ColorRole) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.setForegroundRole(role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.full_text, self._max_line_count = "", 1
        self._layout_state: object = None

    def show_text(self, text: str, max_line_count: int = 1) -> None:
        """Display `text`, elided to `max_line_count` lines."""
        self.full_text, self._max_line_count = text, max_line_count
        self._update_elision()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._update_elision()

    def _update_elision(self) -> None:
        metrics, width = self.fontMetrics(), max(self.width(), 100)
        if self._layout_state == (state := (self.full_text, self._max_line_count, width, metrics.height())):
            return
        self._layout_state, max_height = state, self._max_line_count * metrics.lineSpacing() + 2

        def measure_height(length: int) -> int:
            return metrics.boundingRect(
                0, 0, width, 0, Qt.TextFlag.TextWordWrap, truncate_text(self.full_text, length)
            ).height()

        length = len(self.full_text)
        if measure_height(length) > max_height:
            length = bisect.bisect_right(range(1, length), max_height, key=measure_height)
        self.setText(truncate_text(self.full_text, max(length, 1)))
        self.setToolTip(format_tooltip(self.full_text))
        self.setFixedHeight(measure_height(length) if self.full_text else 0)


def create_heading(text: str, variant: str = "heading") -> QLabel:
    """Return a plain-text label in the style `variant` of resources/style.qss."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText)
    label.setProperty("variant", variant)
    return label


def create_flat_button(text: str, description: str) -> QToolButton:
    """Return a frameless button with `description` as its tooltip and accessible name."""
    button = QToolButton(autoRaise=True)
    button.setText(text)
    button.setToolTip(description)
    button.setAccessibleName(description)
    return button


def format_tooltip(text: str) -> str:
    """Return `text` escaped as rich text, which Qt also requires to wrap a tooltip."""
    return f"<p>{html.escape(text).replace(chr(10), '<br>')}</p>" if text else ""


def format_caption(text: str, max_length: int = 60) -> str:
    """Return `text` for a button or a menu item: truncated to `max_length`, with `&` escaped."""
    return truncate_text(text, max_length).replace("&", "&&")


def truncate_text(text: str, max_length: int) -> str:
    """Return at most `max_length` characters of `text`, the last an ellipsis if it was truncated."""
    return text if len(text) <= max_length else text[: max_length - 1] + "…"
