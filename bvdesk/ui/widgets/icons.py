"""The line icons in resources/icons, tinted with the theme's colors."""

from PySide6.QtCore import QEvent, QSize
from PySide6.QtGui import QIcon, QPainter, QPalette
from PySide6.QtWidgets import QToolButton, QWidget

from bvdesk.ui.theme import ICON_DIRECTORY

ICON_SIZE_IN_LINES = 1.25


def get_icon_size(widget: QWidget) -> QSize:
    length = round(ICON_SIZE_IN_LINES * widget.fontMetrics().height())
    return QSize(length, length)


class IconButton(QToolButton):
    """A frameless button whose icon follows its font size and text color."""

    def __init__(self, icon_name: str, description: str = "") -> None:
        super().__init__(autoRaise=True)
        self._icon_name = icon_name
        self._icon_key: object = None
        self.set_description(description)

    def set_description(self, description: str) -> None:
        self.setToolTip(description)
        self.setAccessibleName(description)

    def set_icon_name(self, icon_name: str) -> None:
        self._icon_name = icon_name
        if self.isVisible():
            self._update_icon()

    def showEvent(self, event: QEvent) -> None:
        self._update_icon()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange) and self.isVisible():
            self._update_icon()

    def _update_icon(self) -> None:
        size = get_icon_size(self)
        color = self.palette().color(QPalette.ColorGroup.Active, QPalette.ColorRole.ButtonText)
        if not self._icon_name or self._icon_key == (key := (self._icon_name, size, color)):
            return
        self._icon_key = key
        # At twice the size, so that it stays sharp when the window moves to a denser screen.
        pixmap = QIcon(str(ICON_DIRECTORY / f"{self._icon_name}.svg")).pixmap(size, 2)
        with QPainter(pixmap) as painter:
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceIn)
            painter.fillRect(pixmap.rect(), color)
        self.setIconSize(size)
        self.setIcon(QIcon(pixmap))
