"""Painting a plot on any paint device, at any scale.

On the screen, curves have cosmetic pens and markers are copied from a bitmap. That would give 1-pixel lines
on a large image, and SVG that office programs render wrongly. This module paints in widget pixels.
"""

from collections import defaultdict
from collections.abc import Sequence

import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter, QPen, QTransform
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem, QGraphicsPixmapItem, QStyleOptionGraphicsItem

from bvdesk.ui.plots.items import MarkersItem
from bvdesk.ui.plots.plot import Plot

IMAGE_SCALE = 2  # image pixels per widget pixel; viewers would blur an image with one pixel per cell


def align_plot_areas(plots: Sequence[tuple[Plot, QRectF]]) -> None:
    """Pad the headers of `plots` whose rectangles share their top and bottom, so that their axes align."""
    rows: dict[tuple[float, float], list[Plot]] = defaultdict(list)
    for plot, rect in plots:
        _resize_plot(plot, rect.size())
        rows[rect.top(), rect.bottom()].append(plot)
    for row in rows.values():
        max_height = max(plot.header.maximumHeight() for plot in row)
        for plot in row:
            layout = plot.centralWidget.layout
            layout.setRowSpacing(0, layout.rowSpacing(0) + max_height - plot.header.maximumHeight())


def paint_plot(plot: Plot, painter: QPainter, size: QSizeF) -> None:
    """Paint `plot` at `size`, with its top left corner at the origin of `painter`."""
    _resize_plot(plot, size)
    plot.scene().prepareForPaint()
    plot_area = plot.view_box.mapRectToScene(plot.view_box.rect())
    items = [item for item in plot.scene().items(Qt.SortOrder.AscendingOrder) if item.isVisible()]
    for is_clipped in (True, False):
        painter.save()
        if is_clipped:
            painter.setClipRect(plot_area)
        for item in items:
            if plot.view_box.isAncestorOf(item) == is_clipped:
                painter.save()
                _paint_item(painter, item, item.deviceTransform(QTransform()))
                painter.restore()
        painter.restore()


def _resize_plot(plot: Plot, size: QSizeF) -> None:
    plot.resize(size.toSize())
    plot.resizeEvent(None)  # Qt defers this while a widget is hidden


def _paint_item(painter: QPainter, item: QGraphicsItem, transform: QTransform) -> None:
    if isinstance(item, QGraphicsPathItem):
        painter.setPen(_create_scalable_pen(item.pen()))
        painter.setBrush(item.brush())
        painter.drawPath(transform.map(item.path()))
    elif isinstance(item, MarkersItem):
        _paint_markers(painter, item, transform)
    elif isinstance(item, pg.ImageItem | QGraphicsPixmapItem):
        _paint_image(painter, item, transform)
    else:
        _paint_natively(painter, item, transform)


def _paint_natively(painter: QPainter, item: QGraphicsItem, transform: QTransform) -> None:
    painter.setTransform(transform, combine=True)
    option = QStyleOptionGraphicsItem()
    option.exposedRect = item.boundingRect()
    item.paint(painter, option, None)


def _paint_markers(painter: QPainter, item: MarkersItem, transform: QTransform) -> None:
    style = item.marker_style
    assert style is not None
    painter.setPen(_create_scalable_pen(style.pen))
    painter.setBrush(style.brush)
    symbol = QTransform.fromScale(style.size, style.size).map(Symbols[style.symbol])
    for x, y in item.offsets.tolist():
        painter.drawPath(symbol.translated(transform.map(QPointF(x, y))))


def _paint_image(painter: QPainter, item: QGraphicsItem, transform: QTransform) -> None:
    """Resample the visible part of `item` here, because SVG and PDF viewers differ in how they would."""
    rect = transform.mapRect(item.boundingRect()).intersected(painter.clipBoundingRect())
    image = QImage((rect.size() * IMAGE_SCALE).toSize(), QImage.Format.Format_ARGB32_Premultiplied)
    if image.isNull():  # the item is outside the axis limits
        return
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as image_painter:
        image_painter.scale(IMAGE_SCALE, IMAGE_SCALE)
        image_painter.translate(-rect.topLeft())
        _paint_natively(image_painter, item, transform)
    painter.drawImage(rect, image)


def _create_scalable_pen(pen: QPen) -> QPen:
    pen = QPen(pen)
    pen.setCosmetic(False)
    return pen
