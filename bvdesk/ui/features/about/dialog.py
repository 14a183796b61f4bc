"""The About dialog: the version, and the bundled notices and licences."""

from PySide6.QtCore import Qt, Slot
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QLabel,
    QListWidget,
    QPlainTextEdit,
    QVBoxLayout,
    QWidget,
)

import bvdesk
from bvdesk.ui.theme import Theme
from bvdesk.ui.versions import format_versions
from bvdesk.ui.widgets.labels import MUTED_ROLE, create_plain_label
from bvdesk.utils.paths import RESOURCES


class AboutDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("About bvdesk")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1000, 560)
        license_paths = sorted((RESOURCES / "licences").glob("*.txt"), key=lambda path: path.name.lower())
        self._page_paths = {
            "Third-party notices": RESOURCES / "notices.txt",
            "Sample data": RESOURCES / "data" / "README.md",
            **{path.stem: path for path in license_paths},
        }
        self.page_list, self.page_text = QListWidget(), QPlainTextEdit(readOnly=True)
        self.page_list.setAccessibleName("Notices and licences")
        self.page_list.setFixedWidth(190)
        self.page_list.addItems(list(self._page_paths))
        self.page_list.currentTextChanged.connect(self._show_page)
        self.page_list.setCurrentRow(0)
        monospace_font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        monospace_font.setPointSizeF(self.font().pointSizeF())
        self.page_text.setFont(monospace_font)
        icon = QLabel(alignment=Qt.AlignmentFlag.AlignCenter)
        icon.setPixmap(QApplication.windowIcon().pixmap(80))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        grid = QGridLayout(self)
        grid.addWidget(icon, 0, 0)
        grid.addLayout(_create_heading(), 0, 1)
        grid.addWidget(self.page_list, 1, 0)
        grid.addWidget(self.page_text, 1, 1)
        grid.addWidget(buttons, 2, 1)
        grid.setRowStretch(1, 1)

    @Slot(str)
    def _show_page(self, title: str) -> None:
        self.page_text.setPlainText(self._page_paths[title].read_text(encoding="utf-8"))


def _create_heading() -> QVBoxLayout:
    title_label = create_plain_label(f"bvdesk {bvdesk.__version__}")
    title_label.setFont(Theme().create_font(1.8, bold=True))
    layout = QVBoxLayout()
    for label in (
        title_label,
        create_plain_label(f"{bvdesk.__doc__} It never uses the network."),
        create_plain_label(format_versions(), MUTED_ROLE),
    ):
        layout.addWidget(label)
    return layout
