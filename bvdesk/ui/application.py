"""The QApplication singleton, with the program's name, icon and style."""

import sys
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication, QToolTip

from bvdesk import __version__
from bvdesk.ui.theme import Theme
from bvdesk.utils.paths import RESOURCES


class Application(QApplication):
    file_open_requested = Signal(object)  # a Path: macOS sends an event instead of a command line argument

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_open_requested.emit(Path(event.file()))
            return True
        return super().event(event)


def get_application() -> QApplication:
    """Return the application, which is created if necessary, after applying the default theme."""
    existing = QApplication.instance()
    application = existing if isinstance(existing, QApplication) else Application(sys.argv[:1])
    application.setApplicationName("bvdesk")
    application.setApplicationVersion(__version__)
    application.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    application.setAttribute(Qt.ApplicationAttribute.AA_UseStyleSheetPropagationInWidgetStyles)
    application.setStyle("Fusion")
    _apply_palette_and_font(application, Theme())  # the main window adds the style sheet
    return application


def apply_theme(theme: Theme) -> None:
    """Set the palette, font and style sheet of every widget."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    _apply_palette_and_font(application, theme)
    application.setStyleSheet(theme.create_style_sheet())


def _apply_palette_and_font(application: QApplication, theme: Theme) -> None:
    application.setStyleSheet("")  # a styled widget would keep its previous palette and font
    for target in (QApplication, QToolTip):
        target.setPalette(theme.create_palette())
        target.setFont(theme.create_font())
