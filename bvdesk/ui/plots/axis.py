"""An axis that displays an `AxisScale`.

The scale chooses the ticks, so this only paints them, in a fraction of the time of pyqtgraph's `AxisItem`.
"""

import itertools

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPen
from PySide6.QtWidgets import QGraphicsSimpleTextItem, QWidget

from bvdesk.ui.plots.scale import AxisScale
from bvdesk.ui.theme import Theme

MAX_LABEL_OVERHANG = 100  # in pixels, beyond each end of the axis
TICK_LENGTH = 3
_X_LABEL_FLAGS = int(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextDontClip)
_Y_LABEL_FLAGS = int(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip)


class Axis(pg.GraphicsWidget):  # type: ignore[misc]
    def __init__(self, is_vertical: bool) -> None:
        self._is_vertical = is_vertical
        super().__init__()
        self.thickness = 0.0  # in pixels: the height of a horizontal axis, or the width of a vertical one
        self.title_item = QGraphicsSimpleTextItem(self)
        self.title_item.setRotation(-90 if is_vertical else 0)
        self._theme = Theme()
        self._ticks: list[tuple[float, str]] = []  # (normalized position, label)
        self._last_tick = (0.0, 0.0)  # its normalized position, and half the width of its label
        self._state: object = None

    def get_overhang(self, length: float) -> float:
        """Return how many pixels the last tick label extends beyond a horizontal axis of `length`."""
        position, half_width = self._last_tick
        return half_width - (1 - position) * length

    def show_scale(self, scale: AxisScale, theme: Theme, max_tick_count: int, max_title_width: int) -> None:
        """Set the ticks, the title and the thickness that they need."""
        if self._state == (state := (scale, theme, max_tick_count, max_title_width)):
            return
        self._state, self._theme = state, theme
        metrics = QFontMetrics(font := theme.create_font())
        for tick_count in range(max(max_tick_count, 1), 0, -1):
            self._ticks = scale.compute_ticks(tick_count)
            if self._is_vertical or not _have_overlapping_labels(self._ticks, metrics, max_title_width):
                break
        self._last_tick = max(
            ((position, metrics.horizontalAdvance(text) / 2) for position, text in self._ticks),
            default=(0, 0),
        )
        title = scale.format_title(compact=metrics.horizontalAdvance(scale.format_title()) > max_title_width)
        title = metrics.elidedText(
            title.replace("\n", " "), Qt.TextElideMode.ElideRight, max(max_title_width, 3 * metrics.height())
        )
        self.title_item.setFont(font)
        self.title_item.setBrush(theme.get_color("foreground"))
        self.title_item.setText(title)
        title_height = metrics.height() + 4 if title else 0
        if self._is_vertical:
            label_width = max(map(metrics.horizontalAdvance, ["0.00", *(label for _, label in self._ticks)]))
            self.thickness = label_width + 10 * theme.scale + title_height
            self.setFixedWidth(self.thickness)
        else:
            self.thickness = metrics.height() + 7 + title_height
            self.setFixedHeight(self.thickness)
        self.resizeEvent()
        self.update()

    def resizeEvent(self, _event: object = None) -> None:
        """Center the title along the outer edge."""
        size, title_size = self.size(), self.title_item.boundingRect().size()
        if self._is_vertical:
            self.title_item.setPos(-1, int((size.height() + title_size.width()) / 2))
        else:
            x, y = (size.width() - title_size.width()) / 2, size.height() - title_size.height() + 1
            self.title_item.setPos(int(x), int(y))

    def boundingRect(self) -> QRectF:
        x_margin, y_margin = (0, MAX_LABEL_OVERHANG) if self._is_vertical else (MAX_LABEL_OVERHANG, 0)
        return QRectF(self.rect().adjusted(-x_margin, -y_margin, x_margin, y_margin))

    def paint(self, painter: QPainter, _option: object, widget: QWidget | None = None) -> None:
        """On the screen, lines are one device pixel wide. An export, which has no `widget`, scales them."""
        width, height, color = self.width(), self.height(), self._theme.get_color("muted")
        if self._is_vertical:
            line, flags = QLineF(width - 1, -1, width - 1, height + 1), _Y_LABEL_FLAGS
            ys = [height - position * height for position, _ in self._ticks]
            ticks = [QLineF(width, y, width - TICK_LENGTH, y) for y in ys]
            anchors = [QRectF(0, y - 1, width - TICK_LENGTH - 5, 2) for y in ys]
        else:
            line, flags = QLineF(-1, 1, width + 1, 1), _X_LABEL_FLAGS
            xs = [position * width for position, _ in self._ticks]
            ticks = [QLineF(x, 0, x, TICK_LENGTH) for x in xs]
            anchors = [QRectF(x - 1, TICK_LENGTH + 2, 2, height) for x in xs]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, widget is None)
        for line_color, lines in ((self._theme.get_color("muted", 0.6), [line]), (color, ticks)):
            pen = QPen(line_color)
            pen.setCosmetic(widget is not None)
            painter.setPen(pen)
            painter.drawLines(lines)
        painter.setFont(self.title_item.font())
        for anchor, (_, label) in zip(anchors, self._ticks, strict=True):
            painter.drawText(anchor, flags, label)


def _have_overlapping_labels(ticks: list[tuple[float, str]], metrics: QFontMetrics, length: float) -> bool:
    """Return whether two neighboring labels are less than a digit apart on a horizontal axis of `length`."""
    return any(
        abs(right - left) * length < metrics.horizontalAdvance(f"{left_label}00{right_label}") / 2
        for (left, left_label), (right, right_label) in itertools.pairwise(ticks)
    )
