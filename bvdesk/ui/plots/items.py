"""The graphics items of curves and markers.

pyqtgraph's own derive their bounds from their data and the pixel size, which costs more than painting them.
A plot never adapts its range to its items, so these simply claim the whole plot area.
"""

from dataclasses import dataclass

import numpy as np
from pyqtgraph.graphicsItems.ScatterPlotItem import renderSymbol
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QBrush, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem, QWidget

from bvdesk.utils.array_types import Floats

_PLOT_AREA = QRectF(-0.5, -0.5, 2, 2)  # normalized, with a margin; the view box clips its items


class CurveItem(QGraphicsPathItem):
    def boundingRect(self) -> QRectF:
        return _PLOT_AREA


@dataclass(frozen=True)
class MarkerStyle:
    symbol: str  # one of pyqtgraph's
    size: float  # in pixels
    pen: QPen
    brush: QBrush


class MarkersItem(QGraphicsItem):
    """Equal markers, which are copied from one pixmap."""

    marker_style: MarkerStyle | None = None

    def __init__(self) -> None:
        super().__init__()
        self.offsets: Floats = np.empty((0, 2))  # normalized, from `pos()`
        self._bounds = QRectF()
        self._pixmap: QPixmap | None = None

    def set_markers(self, points: Floats, style: MarkerStyle) -> None:
        """Show a marker at each of the normalized `points`, shape (point_count, 2)."""
        # A single marker has bounds in pixels, so that moving it repaints only its surroundings.
        is_single = len(points) == 1
        origin = points[0] if is_single else np.zeros(2)
        self.setPos(*origin)
        if style == self.marker_style and np.array_equal(points - origin, self.offsets):
            return
        if style != self.marker_style:
            self.marker_style, self._pixmap = style, None
        self.prepareGeometryChange()
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIgnoresTransformations, is_single)
        radius = style.size / 2 + style.pen.widthF() + 1
        self._bounds = QRectF(-radius, -radius, 2 * radius, 2 * radius) if is_single else _PLOT_AREA
        self.offsets = points - origin
        self.update()

    def boundingRect(self) -> QRectF:
        return self._bounds

    def paint(self, painter: QPainter, _option: object, _widget: QWidget | None = None) -> None:
        style, transform = self.marker_style, painter.transform()
        pixel_ratio = painter.device().devicePixelRatioF()
        if style is None or not len(self.offsets):
            return
        if self._pixmap is None or self._pixmap.devicePixelRatio() != pixel_ratio:
            image = renderSymbol(style.symbol, style.size, style.pen, style.brush, dpr=pixel_ratio)
            self._pixmap = QPixmap.fromImage(image)
        fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
        fragments.resize(len(self.offsets))
        fields, side = fragments.ndarray(), self._pixmap.width()
        fields[:, :2] = self.offsets * (transform.m11(), transform.m22()) + (transform.dx(), transform.dy())
        fields[:, 2:6] = 0, 0, side, side  # the source rectangle
        fields[:, 6:] = 1 / pixel_ratio, 1 / pixel_ratio, 0, 1  # the scales, the rotation and the opacity
        painter.resetTransform()
        painter.drawPixmapFragments(*fragments.drawargs(), self._pixmap)  # type: ignore[call-arg]
