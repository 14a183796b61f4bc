"""The searchable glossary dialog."""

import html

from PySide6.QtCore import QEvent, Slot
from PySide6.QtWidgets import QDialog, QLineEdit, QTextBrowser, QVBoxLayout, QWidget

from bvdesk.teaching.glossary import load_glossary, search_glossary
from bvdesk.ui.typesetting import format_text_html, get_palette_theme


class GlossaryDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Glossary")
        self.search_edit = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search_edit.setAccessibleName("Search the glossary")
        self.entry_view = QTextBrowser()
        self.entry_view.setAccessibleName("Entries")
        self.entry_view.document().setDocumentMargin(10)
        layout = QVBoxLayout(self)
        layout.addWidget(self.search_edit)
        layout.addWidget(self.entry_view)
        line_height = self.fontMetrics().height()
        self.resize(32 * line_height, min(34 * line_height, parent.height()))
        self.search_edit.textChanged.connect(self._show_matches)
        self._show_matches("")

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.FontChange, QEvent.Type.PaletteChange):  # formulas are images
            self._show_matches(self.search_edit.text())

    @Slot(str)
    def _show_matches(self, query: str) -> None:
        theme, font = get_palette_theme(self.palette()), self.entry_view.font()
        paragraphs = []
        for term in search_glossary(query):
            text = load_glossary()[term].replace(" $$", "\n$$")
            definition = format_text_html(text, theme, font, self.devicePixelRatioF())
            paragraphs.append(f"<p><b>{html.escape(term)}</b><br>{definition}</p>")
        self.entry_view.setHtml("".join(paragraphs) or "No entry holds those words.")
