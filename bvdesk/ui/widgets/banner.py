"""A strip above the plots with a title, a sentence and buttons."""

import html

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel

from bvdesk.ui.theme import SPACING, SPACING_LARGE, SPACING_SMALL
from bvdesk.ui.widgets.icons import IconButton


class Banner(QFrame):
    close_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.title = self.text = ""
        self.setProperty("variant", "information")
        self.label = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.label.setMinimumWidth(1)
        self.button_layout = QHBoxLayout()
        self.button_layout.setSpacing(SPACING_SMALL)
        self.close_button = IconButton("close", "Close")
        self.close_button.clicked.connect(self.close_requested)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(SPACING_LARGE, SPACING, SPACING, SPACING)
        layout.setSpacing(SPACING)
        layout.addWidget(self.label, 1)
        layout.addLayout(self.button_layout)
        layout.addWidget(self.close_button)
        self.hide()

    def show_text(self, title: str, text: str) -> None:
        """Show the banner with `title` and `text`, both displayed literally."""
        self.title, self.text = title, text
        self.label.setText(f"<big><b>{html.escape(title)}</b></big>&nbsp;&nbsp; {html.escape(text)}")
        self.show()
