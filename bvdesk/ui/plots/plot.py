"""The base class of all plots: header, axes, hover readout, and mouse events in data coordinates."""

import html
import sys
from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QSize, QSizeF, Qt, Signal, Slot
from PySide6.QtGui import (
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPalette,
    QPen,
    QResizeEvent,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QGraphicsScene, QHBoxLayout, QPushButton, QToolTip, QWidget

from bvdesk.state.plot_data import PlotData
from bvdesk.ui.plots.body import RIGHT_MARGIN, PlotBody
from bvdesk.ui.plots.buttons import MaximizeButton
from bvdesk.ui.plots.header import PlotHeader
from bvdesk.ui.plots.layers import PlotLayers
from bvdesk.ui.plots.scale import AxisScale
from bvdesk.ui.plots.zoom import Limits
from bvdesk.ui.theme import get_theme
from bvdesk.utils.number_formatting import format_number

Y_RANGE_TOLERANCE = 0.3  # in axis lengths: partial results do not rescale the axis by less than this
ZOOM_FACTOR = 1.25  # of a wheel notch or a key press
PAN_FRACTION = 0.1  # of an axis, for a key press
_LEFT_MARGIN, _TOP_MARGIN, _BOTTOM_MARGIN = 8, 6, 4
_ZOOM_EXPONENTS: dict[int, int] = {Qt.Key.Key_Plus: 1, Qt.Key.Key_Equal: 1, Qt.Key.Key_Minus: -1}
ARROW_DIRECTIONS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}


class Plot(pg.GraphicsView):  # type: ignore[misc]
    """A subclass overrides `draw`, which calls `set_scales` and then draws on `layers`."""

    pressed = Signal(float, float)
    dragged = Signal(float, float)  # also emitted on the press
    released = Signal()
    legend_clicked = Signal(str)  # the layer's key
    display_options_requested = Signal(object)  # changes to `DisplayOptions`, by field name
    maximize_requested = Signal()
    title = ""
    custom_title: str | None = None  # is displayed instead of `title`
    has_equal_axes = False  # a unit has the same length on both; `draw` may set it
    shows_axes = True

    def __init__(self) -> None:
        super().__init__(background=None)
        self.plot_data: PlotData | None = None
        self.view_box = pg.ViewBox(enableMouse=False, enableMenu=False, defaultPadding=0)
        self.view_box.setRange(xRange=(0, 1), yRange=(0, 1), padding=0)
        self.layers = PlotLayers(self.view_box)
        self.header = PlotHeader()
        self._body = PlotBody(self.view_box, self.shows_axes)
        self._is_mouse_down = False
        self._pan_position: QPointF | None = None  # normalized; None unless the mouse is panning
        self._create_scene_layout()
        self._create_buttons()
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)  # few items, which often move
        self.setCacheMode(self.CacheModeFlag.CacheNone)  # the background is one color
        self.viewport().setBackgroundRole(QPalette.ColorRole.Light)  # until the first result
        self.setAntialiasing(True)
        self.setMinimumSize(140, 130)
        self.setAccessibleName(self.title)
        self.setAcceptDrops(False)  # so that a dropped file reaches the window
        self.viewport().setAcceptDrops(False)

    def _create_scene_layout(self) -> None:
        grid = pg.GraphicsLayout()
        grid.setContentsMargins(_LEFT_MARGIN, _TOP_MARGIN, RIGHT_MARGIN, _BOTTOM_MARGIN)
        grid.setSpacing(0)
        grid.addItem(self.header, 0, 0)
        grid.addItem(self._body, 1, 0)
        grid.hide()  # until the first result, as are the buttons
        self.setCentralItem(grid)

    def _create_buttons(self) -> None:
        self._button_bar = QWidget(self)
        self._button_bar.hide()
        self.button_layout = QHBoxLayout(self._button_bar)
        self.button_layout.setSpacing(4)
        self.button_layout.setContentsMargins(0, 0, 0, 0)
        self.maximize_button = MaximizeButton()
        self.maximize_button.clicked.connect(self.maximize_requested)
        self.button_layout.addWidget(self.maximize_button)
        self.maximize_button.hide()  # until an owner that can maximize the plot shows it
        self.reset_button = QPushButton("Reset zoom", self)
        self.reset_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.reset_button.setToolTip("Show the whole plot again (0)")
        self.reset_button.clicked.connect(self.reset_limits)
        self.reset_button.hide()

    def draw(self, plot_data: PlotData) -> None:
        """Set the scales and draw `plot_data` on `layers`."""
        raise NotImplementedError

    def show_result(self, plot_data: PlotData) -> None:
        """Redraw the plot from `plot_data`."""
        self._draw_frame(plot_data)

    def _draw_frame(self, plot_data: PlotData) -> None:
        theme = get_theme(plot_data.display_options)
        if self.plot_data is None or theme != get_theme(self.plot_data.display_options):
            self.setBackground(theme.get_color("background"))
            # The top tick label extends above the plot area.
            self.centralWidget.layout.setRowSpacing(0, 5 * theme.scale)
            self.centralWidget.show()
            self._button_bar.show()
        self.plot_data = plot_data
        pixel_ratio = self.devicePixelRatioF() if self.window().isVisible() else 1  # exports are never shown
        self.layers.begin_frame(plot_data.display_options, pixel_ratio)
        self.draw(plot_data)
        self.layers.end_frame()
        self._update_layout()

    def set_limits(self, x: Limits | None = None, y: Limits | None = None) -> None:
        """Replace the default range of each axis by (low, high), or restore it for None."""
        for zoom, limits in zip(self.layers.zooms, (x, y), strict=True):
            zoom.set_limits(limits)
        self._redraw()

    @Slot()
    def reset_limits(self) -> None:
        self.set_limits()

    def set_scales(self, x_scale: AxisScale, y_scale: AxisScale) -> None:
        """Set both scales, but keep the vertical range during a drag and while partial results fluctuate."""
        assert self.plot_data is not None
        previous = self.layers.zooms[1].default_scale
        if (previous.quantity, previous.kind) == (y_scale.quantity, y_scale.kind):
            shift = np.abs(previous.normalize([y_scale.start, y_scale.end]) - [0, 1]).max()
            is_fluctuation = shift < Y_RANGE_TOLERANCE and not self.plot_data.result.is_complete
            if self.plot_data.is_dragging or is_fluctuation:
                y_scale = replace(y_scale, start=previous.start, end=previous.end)
        self.layers.x_scale, self.layers.y_scale = x_scale, y_scale

    def get_readout(self, x: float, y: float) -> list[tuple[str, str]]:
        """Return the tooltip's (label, formatted value) rows for the data coordinates (x, y)."""
        scale, rows, nearest_x = self.layers.x_scale, [], x
        for series in self.layers.data_series:
            index = scale.find_nearest_index(series.x, x)
            if series.is_in_readout and np.isfinite(series.y[index]):
                nearest_x = series.x[index]
                rows.append((series.label, format_number(series.y[index], np.nanmax(np.abs(series.y)))))
        return [(self.get_x_name(), scale.format_value(nearest_x)), *rows] if rows else []

    def get_x_name(self) -> str:
        """Return the label of the x values in the readout and the plot's table."""
        return self.layers.x_scale.title

    def map_to_widget(self, x: float, y: float) -> QPointF:
        """Return the widget position of the data coordinates (x, y)."""
        position = QPointF(float(self.layers.x_scale.normalize(x)), float(self.layers.y_scale.normalize(y)))
        return QPointF(self.mapFromScene(self.view_box.mapViewToScene(position)))

    def map_to_data(self, event: QMouseEvent) -> tuple[float, float]:
        """Return the data coordinates of `event`, clamped to the plot area."""
        position = self._map_event_to_view(event)
        return (
            self.layers.x_scale.denormalize(min(max(position.x(), 0), 1)),
            self.layers.y_scale.denormalize(min(max(position.y(), 0), 1)),
        )

    def sizeHint(self) -> QSize:
        return QSize(480, 260)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if getattr(self, "plot_data", None):  # pyqtgraph's constructor calls this before the attribute is set
            try:
                self._update_layout()
            except Exception:  # PySide crashes if an exception propagates while Qt is showing a widget
                sys.excepthook(*sys.exc_info())

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.resizeEvent(None)  # the header reserves space for the buttons only while they are visible

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.hasFocus() and self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange):
            with QPainter(self.viewport()) as painter:
                painter.setPen(QPen(self.palette().highlight(), 4))
                painter.drawRect(self.viewport().rect())

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.viewport().update()

    focusOutEvent = focusInEvent

    def handle_arrow_key(self, x_step: int, y_step: int) -> bool:
        """Respond to an arrow key, of which one step is ±1, and return whether it has an effect."""
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, direction = event.key(), ARROW_DIRECTIONS.get(event.key())
        if self.plot_data is None:
            event.ignore()
        elif key in _ZOOM_EXPONENTS:
            self._zoom(ZOOM_FACTOR ** _ZOOM_EXPONENTS[key], QPointF(0.5, 0.5))
        elif key == Qt.Key.Key_0:
            self.reset_limits()
        elif direction and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self._pan(QPointF(*direction) * PAN_FRACTION)
        else:
            event.setAccepted(direction is not None and self.handle_arrow_key(*direction))

    def wheelEvent(self, event: QWheelEvent) -> None:
        notch_count = event.angleDelta().y() / 120
        if self.plot_data and notch_count and not self._is_mouse_down:
            self._zoom(ZOOM_FACTOR**notch_count, self._map_event_to_view(event))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.plot_data is None or self._is_mouse_down:
            return
        is_left = event.button() == Qt.MouseButton.LeftButton
        if is_left and (entry := self.header.find_entry_at(self._map_event_to_scene(event))):
            self.legend_clicked.emit(entry.key)
        elif self._is_in_plot_area(event):
            QToolTip.hideText()
            if not is_left or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self._pan_position = self._map_event_to_view(event)
                return
            self._is_mouse_down = True
            x, y = self.map_to_data(event)  # only once: a slot of `pressed` may change the scales
            self.pressed.emit(x, y)
            self.dragged.emit(x, y)

    mouseDoubleClickEvent = mousePressEvent

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._is_mouse_down:
            self.dragged.emit(*self.map_to_data(event))
        elif self._pan_position is not None:
            previous, self._pan_position = self._pan_position, self._map_event_to_view(event)
            self._pan(previous - self._pan_position)
        else:
            has_readout = self.plot_data and self._is_in_plot_area(event)
            is_allowed = has_readout and not self.layers.is_hidden("readouts")
            rows = self.get_readout(*self.map_to_data(event)) if is_allowed else []
            QToolTip.showText(event.globalPosition().toPoint(), _format_readout(rows), self)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pan_position = None
        if self._is_mouse_down:
            self._is_mouse_down = False
            self.released.emit()

    def leaveEvent(self, event: QEvent) -> None:
        QToolTip.hideText()

    def _zoom(self, factor: float, center: QPointF) -> None:
        """Zoom about the normalized `center`. If that is over one axis, only that axis is zoomed."""
        positions = center.x(), center.y()
        for zoom, position, other_position in zip(self.layers.zooms, positions, positions[::-1], strict=True):
            if position >= 0 or other_position < 0 or self.has_equal_axes:
                zoom.zoom(factor, min(max(position, 0), 1))
        self._redraw()

    def _pan(self, offset: QPointF) -> None:
        for zoom, fraction in zip(self.layers.zooms, (offset.x(), offset.y()), strict=True):
            zoom.pan(fraction)
        self._redraw()

    def _redraw(self) -> None:
        if self.plot_data:
            self._draw_frame(self.plot_data)

    def _map_event_to_scene(self, event: QMouseEvent | QWheelEvent) -> QPointF:
        return QPointF(self.mapToScene(event.position().toPoint()))

    def _map_event_to_view(self, event: QMouseEvent | QWheelEvent) -> QPointF:
        return QPointF(self.view_box.mapSceneToView(self._map_event_to_scene(event)))

    def _is_in_plot_area(self, event: QMouseEvent) -> bool:
        return bool(self.view_box.sceneBoundingRect().contains(self._map_event_to_scene(event)))

    def _update_layout(self) -> None:
        assert self.plot_data is not None
        theme, width = get_theme(self.plot_data.display_options), self.width() - _LEFT_MARGIN - RIGHT_MARGIN
        self._button_bar.adjustSize()
        self._button_bar.move(self.width() - self._button_bar.width() - 6, 3)
        self.header.set_content(
            self.title if self.custom_title is None else self.custom_title,
            self.layers.legend_entries,
            theme,
            width,
            self._button_bar.width() if self.isVisible() else 0,
        )
        header_height = self.header.maximumHeight() + self.centralWidget.layout.rowSpacing(0)
        body_size = QSizeF(width, self.height() - _TOP_MARGIN - _BOTTOM_MARGIN - header_height)
        self._body.show_scales(
            self.layers.x_scale, self.layers.y_scale, theme, body_size, self.has_equal_axes
        )
        for layout in (self.centralWidget.layout, self._body.layout):
            layout.activate()
        self.layers.arrange_annotations()
        is_zoomed = any(zoom.limits for zoom in self.layers.zooms)
        self.reset_button.setVisible(is_zoomed)
        if is_zoomed:
            self.reset_button.adjustSize()
            corner = self.mapFromScene(self.view_box.sceneBoundingRect().topRight())
            self.reset_button.move(corner.x() - self.reset_button.width() - 4, corner.y() + 4)


def _format_readout(rows: list[tuple[str, str]]) -> str:
    cells = "".join(
        f"<tr><td>{html.escape(label)}&nbsp;&nbsp;<td><b>{html.escape(value)}</b>" for label, value in rows
    )
    return f"<table style='white-space:pre'>{cells}</table>" if rows else ""
