"""The notice and the overlay that mark displayed results as not matching the controls."""

from PySide6.QtCore import QEvent, QObject, QRect, Qt, QTimer, Signal, Slot
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from bvdesk.state.plot_data import StaleReason

DELAY_MILLISECONDS = 700  # a normal drag gets its next result sooner, so the notice does not flicker
STALE_LABEL = "Out of date"
_REASON_LABELS = {
    StaleReason.COMPUTING: "computing…",
    StaleReason.STOPPED: "the run was stopped",
    StaleReason.FAILED: "the run failed",
}


class StaleNotice(QObject):
    """Holds the text to display. The reason `COMPUTING` is displayed only after `DELAY_MILLISECONDS`."""

    changed = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.text = ""
        self._reason: StaleReason | None = None
        self._delay_timer = QTimer(self, singleShot=True, interval=DELAY_MILLISECONDS)
        self._delay_timer.timeout.connect(self._publish_text)

    def set_reason(self, reason: StaleReason | None) -> None:
        """Set why the results are stale, or None if they are current."""
        if reason == self._reason:
            return
        self._reason = reason
        if reason is StaleReason.COMPUTING and not self.text:
            self._delay_timer.start()
        else:
            self._delay_timer.stop()
            self._publish_text()

    @Slot()
    def _publish_text(self) -> None:
        text = f"{STALE_LABEL}: {_REASON_LABELS[self._reason]}" if self._reason else ""
        if text != self.text:
            self.text = text
            self.changed.emit(text)


class StaleOverlay(QWidget):
    """Fades its parent and labels it. Mouse events pass through."""

    def __init__(self, parent: QWidget, notice: StaleNotice) -> None:
        super().__init__(parent)
        self.text = ""
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()
        parent.installEventFilter(self)
        notice.changed.connect(self._set_text)

    @Slot(str)
    def _set_text(self, text: str) -> None:
        self.text = text
        self.setAccessibleName(text)
        self.setVisible(bool(text))
        self.raise_()
        self.update()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(watched, QWidget):
            self.resize(watched.size())
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, font = self.palette(), self.font()
        font.setBold(True)
        fade_color = palette.light().color()
        fade_color.setAlphaF(0.6)
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), fade_color)
            painter.setFont(font)
            text_rect: QRect = painter.boundingRect(self.rect().adjusted(14, 0, -14, 0), flags, self.text)
            painter.setPen(palette.mid().color())
            painter.setBrush(palette.midlight())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.drawRoundedRect(text_rect.adjusted(-12, -8, 12, 8), 6, 6)
            painter.setPen(palette.text().color())
            painter.drawText(text_rect, flags, self.text)
