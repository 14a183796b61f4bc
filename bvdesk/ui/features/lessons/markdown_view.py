"""A widget for Markdown with formulas that is as tall as its content, and loads no external resource."""

import math

from PySide6.QtCore import QEvent, Qt, QUrl, Slot
from PySide6.QtGui import (
    QImage,
    QResizeEvent,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QWheelEvent,
)
from PySide6.QtWidgets import QFrame, QTextBrowser

from bvdesk.teaching.glossary import load_glossary
from bvdesk.ui.typesetting import get_palette_theme, set_markdown
from bvdesk.ui.widgets.labels import format_tooltip
from bvdesk.utils.latex import format_plain_text, remove_formulas


class MarkdownView(QTextBrowser):
    def __init__(self, accessible_name: str) -> None:
        super().__init__()
        self._markdown = ""
        self._rendered_state: object = None
        self.setAccessibleName(accessible_name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setOpenLinks(False)
        self.setAcceptDrops(False)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.viewport().setAutoFillBackground(False)
        self.document().setDocumentMargin(0)
        self.document().documentLayout().documentSizeChanged.connect(self._update_height)

    def show_markdown(self, markdown: str) -> None:
        self.setVisible(bool(markdown.strip()))
        if markdown != self._markdown:
            self._markdown = markdown
            plain_text = format_plain_text(markdown)  # a screen reader skips the images of formulas
            self.setAccessibleDescription("" if plain_text == markdown else plain_text)
            self._render_markdown()

    def loadResource(self, resource_type: int, name: QUrl | str) -> QImage:
        """Return a transparent pixel. If this returned a null image, Qt would read the file itself."""
        blank = QImage(1, 1, QImage.Format.Format_ARGB32)
        blank.fill(Qt.GlobalColor.transparent)
        return blank

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # so that the enclosing page scrolls

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.FontChange, QEvent.Type.PaletteChange):
            self._render_markdown()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._render_markdown()

    def _render_markdown(self) -> None:
        theme = get_palette_theme(self.palette())
        max_width = self.viewport().width() if "$" in self._markdown else math.inf
        state = (self._markdown, theme, self.font(), self.devicePixelRatioF(), max_width)
        if state == self._rendered_state:
            return
        self._rendered_state, document = state, self.document()
        document.setIndentWidth(1.4 * self.fontMetrics().height())
        set_markdown(document, self._markdown, theme, self.devicePixelRatioF(), max_width)
        for term, definition in load_glossary().items():
            tooltip_format, cursor = QTextCharFormat(), QTextCursor(document)
            tooltip_format.setToolTip(format_tooltip(f"{term}: {remove_formulas(definition).strip()}"))
            while not (cursor := document.find(term, cursor, QTextDocument.FindFlag.FindWholeWords)).isNull():
                if not cursor.charFormat().toolTip() or " " in term:  # "noise floor" overrides "noise"
                    cursor.mergeCharFormat(tooltip_format)
        self._update_height()

    @Slot()
    def _update_height(self) -> None:
        self.setFixedHeight(math.ceil(self.document().size().height()))
