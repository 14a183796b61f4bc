"""A plot's title and legend, laid out above the plot area so that they never cover the data."""

from dataclasses import dataclass

import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QTransform

from bvdesk.ui.theme import Theme

TITLE_SIZE = 1.1
MIN_TITLE_RATIO = 0.78  # a long title shrinks to this before it is elided


@dataclass(frozen=True)
class LegendEntry:
    key: str  # of the layer; empty for a caption, which hides nothing
    label: str
    shape: str  # "line", "area", "ring", one of pyqtgraph's symbols, or "" for colored text alone
    color: QColor
    style: Qt.PenStyle = Qt.PenStyle.SolidLine
    is_hidden: bool = False


class PlotHeader(pg.GraphicsWidget):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.title = ""
        self.entries: list[LegendEntry] = []
        self.is_legend_below_title = False  # even if it fits beside it, so that adjacent plots align
        self.is_legend_vertical = False  # one entry in each row, for the same reason
        self._theme = Theme()
        self._title_width = 0.0
        self._state: object = None
        self._entry_rects: list[QRectF] = []

    def set_content(
        self, title: str, entries: list[LegendEntry], theme: Theme, width: float, button_width: float
    ) -> None:
        """Lay out `title` and `entries` in rows of `width` pixels, and set the header's height to fit.

        The first row leaves `button_width` pixels free.
        """
        if self._state == (state := (title, [*entries], theme, width, button_width)):
            return
        self._state, self.title, self.entries, self._theme = state, title, entries, theme
        self._title_width = width - button_width
        metrics = QFontMetricsF(theme.create_font())
        line_height = metrics.height() + 2
        entry_widths = [
            metrics.horizontalAdvance(entry.label) + (2.2 if entry.shape else 0.75) * line_height
            for entry in entries
        ]
        title_metrics = QFontMetricsF(theme.create_font(TITLE_SIZE, bold=True))
        x, y = title_metrics.horizontalAdvance(title) + line_height if title else 0, 1.0
        is_too_wide = x + sum(entry_widths) > self._title_width + line_height / 2
        if title and entries and (self.is_legend_below_title or is_too_wide):
            x, y = 0, line_height + 3
        self._entry_rects = []
        for entry_width in entry_widths:
            if x and (self.is_legend_vertical or x + entry_width > width + line_height):
                x, y = 0, y + line_height
            self._entry_rects.append(QRectF(x, y, entry_width, line_height))
            x += entry_width
        if (height := y + line_height + 3 if title or entries else 0) != self.maximumHeight():
            self.setFixedHeight(height)
        self.update()

    def find_entry_at(self, scene_position: QPointF) -> LegendEntry | None:
        """Return the legend entry at `scene_position`, if any."""
        position = self.mapFromScene(scene_position)
        entries = zip(self.entries, self._entry_rects, strict=True)
        return next((entry for entry, rect in entries if entry.key and rect.contains(position)), None)

    def paint(self, painter: QPainter, *_: object) -> None:
        theme = self._theme
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        full_width = QFontMetricsF(theme.create_font(TITLE_SIZE, bold=True)).horizontalAdvance(self.title)
        ratio = (
            1
            if full_width <= self._title_width
            else max(0.96 * self._title_width / full_width, MIN_TITLE_RATIO)
        )
        painter.setFont(theme.create_font(TITLE_SIZE * ratio, bold=True))
        painter.setPen(theme.get_color("foreground"))
        metrics = QFontMetricsF(painter.font())
        title = metrics.elidedText(self.title, Qt.TextElideMode.ElideRight, self._title_width)
        painter.drawText(QPointF(0, metrics.ascent() / ratio + 1), title)
        painter.setFont(theme.create_font())
        for entry, rect in zip(self.entries, self._entry_rects, strict=True):
            painter.setOpacity(0.35 if entry.is_hidden else 1)
            if entry.shape:
                self._paint_swatch(painter, entry, rect)
            painter.setPen(theme.get_color("foreground") if entry.shape else entry.color)
            label_rect = rect.adjusted(1.45 * rect.height() if entry.shape else 0, 0, 0, 0)
            painter.drawText(label_rect, Qt.AlignmentFlag.AlignVCenter, entry.label)

    def _paint_swatch(self, painter: QPainter, entry: LegendEntry, rect: QRectF) -> None:
        left, height, center_y = rect.left(), rect.height(), rect.center().y()
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(entry.color)
        if entry.shape == "line":
            painter.setPen(QPen(entry.color, 2 * self._theme.scale, entry.style, Qt.PenCapStyle.FlatCap))
            painter.drawLine(QPointF(left, center_y), QPointF(left + 1.2 * height, center_y))
        elif entry.shape == "area":
            painter.drawRect(QRectF(left + 0.2 * height, center_y - 0.3 * height, height, 0.6 * height))
        else:
            size = 0.55 * height
            if entry.shape == "ring":
                painter.setPen(QPen(entry.color, 1.3 * self._theme.scale))
                painter.setBrush(Qt.BrushStyle.NoBrush)
            transform = QTransform(size, 0, 0, size, left + 0.8 * height, center_y)
            painter.drawPath(transform.map(Symbols.get(entry.shape, Symbols["o"])))
