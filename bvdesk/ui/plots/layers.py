"""Drawing primitives in data coordinates. Graphics items are reused by key, and stacked in call order.

In every method, `key` identifies the item, `role` is a color role of the theme, and a non-empty `label` adds
a legend entry. A key such as "test/band" belongs to the layer "test", and is hidden with it.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush, QImage, QPainterPath, QPen, QPixmap, QTransform
from PySide6.QtWidgets import QGraphicsPathItem, QGraphicsPixmapItem

from bvdesk.project.display_options import DisplayOptions
from bvdesk.ui.plots.annotations import AROUND, Annotations, Directions, Label, TextItem, VerticalLine
from bvdesk.ui.plots.header import LegendEntry
from bvdesk.ui.plots.items import CurveItem, MarkersItem, MarkerStyle
from bvdesk.ui.plots.scale import AxisScale
from bvdesk.ui.plots.simplification import select_vertices
from bvdesk.ui.plots.zoom import AxisZoom
from bvdesk.ui.theme import get_theme
from bvdesk.utils.array_types import Floats
from bvdesk.utils.number_formatting import format_number

SOLID, DASHED, DOTTED = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine
_DASH_PATTERNS = {SOLID: None, DASHED: (5.0, 3.0), DOTTED: (1.5, 2.5)}
MAX_OVERFLOW_MARKERS = 24
DENSE_POINT_COUNT = 150  # above this count, points are drawn smaller and more transparent
DIMMED_OPACITY = 0.18
_TOP_Z_OFFSET = 1000


@dataclass(frozen=True, eq=False)
class DataSeries:
    """Plotted values, for the hover readout and the plot's table. Labels need not be unique."""

    label: str
    x: Floats
    y: Floats
    is_in_readout: bool = True


class PlotLayers:
    def __init__(self, view_box: pg.ViewBox) -> None:
        self.zooms = AxisZoom(), AxisZoom()  # of x and y
        self.legend_entries: list[LegendEntry] = []
        self.data_series: list[DataSeries] = []
        self._view_box = view_box
        self._display_options = DisplayOptions()
        self._theme = get_theme(self._display_options)
        self._pixel_ratio = self._pen_scale = 1.0
        self._items: dict[str, Any] = {}
        self._drawn_roles: dict[str, str] = {}  # by key, in stacking order
        self._emphasized_layers: set[str] = set()
        self._annotations = Annotations()
        self._curve_stage: tuple[dict[str, str], list[LegendEntry], list[DataSeries]] | None = None

    @property
    def x_scale(self) -> AxisScale:
        """The displayed scale. Assigning sets the default, to which the zoom applies."""
        return self.zooms[0].scale

    @x_scale.setter
    def x_scale(self, scale: AxisScale) -> None:
        self.zooms[0].set_default_scale(scale)

    @property
    def y_scale(self) -> AxisScale:
        return self.zooms[1].scale

    @y_scale.setter
    def y_scale(self, scale: AxisScale) -> None:
        self.zooms[1].set_default_scale(scale)

    @property
    def series(self) -> dict[str, tuple[Floats, Floats]]:
        """(x, y) of `data_series` by label."""
        return {series.label: (series.x, series.y) for series in self.data_series}

    def begin_frame(self, display_options: DisplayOptions, pixel_ratio: float) -> None:
        """Start a redraw. `pixel_ratio` is device pixels per logical pixel; pen widths are in the former."""
        self._display_options, self._theme = display_options, get_theme(display_options)
        self._pixel_ratio, self._pen_scale = pixel_ratio, pixel_ratio * self._theme.scale
        self.legend_entries, self.data_series, self._drawn_roles = [], [], {}
        self._emphasized_layers, self._annotations, self._curve_stage = {"cursor"}, Annotations(), None

    def begin_cursor_stage(self) -> None:
        """Start drawing the cursor. A further call in one frame discards what the previous one started."""
        self._curve_stage = self._curve_stage or (self._drawn_roles, self.legend_entries, self.data_series)
        roles, entries, series = self._curve_stage
        self._drawn_roles, self.legend_entries, self.data_series = {**roles}, [*entries], [*series]
        self._annotations.begin_cursor_stage()

    def end_frame(self) -> None:
        """Hide the items that this frame did not draw, and dim those that are not the highlighted term."""
        highlighted_keys = {
            key
            for key, role in self._drawn_roles.items()
            if role and self.is_highlighted(role) and not self.is_hidden(key)
        }
        for key, item in self._items.items():
            if key not in self._drawn_roles:
                item.hide()
            is_emphasized = key in highlighted_keys or key.partition("/")[0] in self._emphasized_layers
            item.setOpacity(1 if is_emphasized or not highlighted_keys else DIMMED_OPACITY)

    def arrange_annotations(self) -> None:
        """Lay out the labels and the arrows for the plot area's current size."""
        size = np.array([self._view_box.width(), self._view_box.height()])
        self._annotations.arrange(size, self._theme.scale)

    def is_hidden(self, key: str) -> bool:
        return not self._display_options.hidden_layers.isdisjoint((key, key.partition("/")[0]))

    def is_highlighted(self, role: str) -> bool:
        """Return whether `role` is the color of the highlighted term."""
        term = self._display_options.highlighted_term
        return term is not None and self._theme.get_color(role) == self._theme.get_color(term)

    def emphasize_layers(self, *keys: str) -> None:
        """Exempt the layers `keys` from dimming in this frame."""
        self._emphasized_layers.update(keys)

    def format_quantity(self, name: str, value: float, scale: float = 0.0, separator: str = " ") -> str:
        """Return "name value", or only `name` while the layer "values" is hidden. See `format_number`."""
        return name if self.is_hidden("values") else name + separator + format_number(value, scale)

    def draw_line(
        self,
        key: str,
        x: ArrayLike,
        y: ArrayLike,
        role: str,
        label: str = "",
        *,
        width: float = 2,
        style: Qt.PenStyle = SOLID,
        opacity: float = 1,
    ) -> None:
        """Draw `y`, shape (point_count,) or (curve_count, point_count). NaN interrupts a curve.

        Several curves form one item, which paints many times faster. A single labeled curve is recorded.
        """
        xs, ys = np.broadcast_arrays(self.x_scale.normalize(x), self.y_scale.normalize(y))
        is_finite = np.isfinite(xs + ys)
        is_connected = is_finite & np.roll(is_finite, -1, axis=-1)
        is_connected[..., -1:] = False
        is_kept = select_vertices(xs, ys)
        vertices = (np.where(is_finite, values, 0)[is_kept] for values in (xs, ys))
        item = self._acquire_item(key, CurveItem, role)
        item.setPen(self._create_pen(role, width, style, opacity))
        item.setPath(pg.arrayToQPath(*vertices, connect=is_connected[is_kept], finiteCheck=False))
        if width > 1 and ys.ndim == 1:
            self._add_line_obstacle(key, xs, ys)
        self.add_legend_entry(key, label, "line", role, max(opacity, 0.5), style)
        if label and ys.ndim == 1:
            self.record_series(label, x, y)

    def draw_band(
        self,
        key: str,
        x: ArrayLike,
        low: ArrayLike,
        high: ArrayLike,
        role: str,
        label: str = "",
        *,
        opacity: float,
    ) -> None:
        """Fill between `low` and `high`, which broadcast to the shape of `x`. NaN interrupts the band."""
        samples = np.stack(np.broadcast_arrays(x, low, high), axis=1).astype(float)
        bounds = np.flatnonzero(np.diff(np.isfinite(samples).all(axis=1), prepend=False, append=False))
        segments = (samples[start:stop] for start, stop in bounds.reshape(-1, 2))
        polygons = [np.vstack([segment[:, :2], segment[::-1, ::2]]) for segment in segments]
        self.draw_area(key, polygons, role, opacity=opacity)
        self.add_legend_entry(key, label, "area", role, max(opacity, 0.25))

    def draw_area(self, key: str, polygons: Iterable[Floats], role: str, *, opacity: float) -> None:
        """Fill `polygons`, each of shape (vertex_count, 2). A polygon inside another is a hole."""
        path = QPainterPath()
        for polygon in polygons:
            path.addPath(
                pg.arrayToQPath(self.x_scale.normalize(polygon[:, 0]), self.y_scale.normalize(polygon[:, 1]))
            )
        item = self._acquire_item(key, QGraphicsPathItem, role)
        item.setPen(QPen(Qt.PenStyle.NoPen))
        item.setBrush(self._theme.get_color(role, opacity))
        item.setPath(path)

    def draw_scatter(
        self,
        key: str,
        x: ArrayLike,
        y: ArrayLike,
        role: str,
        label: str = "",
        *,
        size: float = 7,
        symbol: str = "o",
        opacity: float = 1,
        on_top: bool = False,
    ) -> None:
        """Draw a marker at each finite (x, y). `symbol` is "ring" or one of pyqtgraph's symbols."""
        theme = self._theme
        points = self._normalize_points(x, y)
        points = points[np.isfinite(points).all(axis=1)]
        if symbol == "ring":
            pen = self._create_pen(role, 1.3, SOLID)
            style = MarkerStyle("o", size * theme.scale, pen, QBrush())
        else:
            pen = self._create_pen("background", 1, SOLID if size > 6 else Qt.PenStyle.NoPen)
            style = MarkerStyle(symbol, size * theme.scale, pen, QBrush(theme.get_color(role, opacity)))
        self._acquire_item(key, MarkersItem, role, on_top).set_markers(points, style)
        if len(points) <= DENSE_POINT_COUNT and opacity >= 0.5 and not self.is_hidden(key):
            self._annotations.stage.markers.append((points[:, 0], points[:, 1], 0.4 * style.size))
        self.add_legend_entry(key, label, symbol, role, max(opacity, 0.5))

    def draw_overflow_markers(self, key: str, x: ArrayLike, y: ArrayLike, role: str) -> None:
        """Draw arrowheads on the top or bottom edge where `y` is outside the vertical range."""
        xs, positions = np.asarray(x), self.y_scale.normalize(y)
        for direction, is_outside, edge, symbol in (
            ("up", positions > 1, 0.98, "t1"),
            ("down", positions < 0, 0.02, "t"),
        ):
            bins = np.round(self.x_scale.normalize(xs[is_outside]) * MAX_OVERFLOW_MARKERS)
            marker_x = xs[is_outside][np.unique(bins, return_index=True)[1]]
            if len(marker_x):
                marker_y = self.y_scale.denormalize(edge)
                self.draw_scatter(f"{key}/{direction}", marker_x, marker_y, role, size=10, symbol=symbol)

    def draw_vertical_line(
        self,
        key: str,
        x: float,
        role: str,
        label: str = "",
        *,
        width: float = 2,
        style: Qt.PenStyle = SOLID,
        y: ArrayLike | None = None,
    ) -> None:
        """Draw a line at `x` between the two `y`, by default the whole range. Labels interrupt it."""
        ends = self._normalize_points(x, [self.y_scale.start, self.y_scale.end] if y is None else y)
        if np.isfinite(ends).all():
            item = self._acquire_item(key, QGraphicsPathItem, role)
            item.setPen(QPen(Qt.PenStyle.NoPen))
            item.setBrush(self._theme.get_color(role))
            line = VerticalLine(item, ends, width * self._theme.scale, _DASH_PATTERNS[style])
            self._annotations.stage.vertical_lines.append(line)
            self._add_line_obstacle(key, *ends.T)
        self.add_legend_entry(key, label, "line", role, style=style)

    def draw_arrow(self, key: str, x: ArrayLike, y: ArrayLike, role: str) -> None:
        """Draw an arrow from (x[0], y[0]) to (x[1], y[1])."""
        ends = self._normalize_points(x, y)
        if np.isfinite(ends).all():
            item = self._acquire_item(key, QGraphicsPathItem, role, on_top=True)
            item.setPen(QPen(Qt.PenStyle.NoPen))
            item.setBrush(self._theme.get_text_color(role))  # darker than an area of the same role
            if not self.is_hidden(key):
                self._annotations.stage.arrows.append((item, ends))

    def draw_text(
        self,
        key: str,
        text: str,
        x: float,
        y: float,
        role: str,
        anchor: tuple[float, float] = (0.5, 0.5),
        relative_size: float = 1,
    ) -> None:
        """Draw plain `text`. `anchor` is the point placed at (x, y), in fractions of the text's size."""
        item = self._acquire_text_item(key, text, role, relative_size)
        direction = (1 - 2 * anchor[0], 2 * anchor[1] - 1)
        self._add_label(key, Label(item, self._normalize_points(x, y), (direction,), is_fixed=True))

    def draw_label(
        self,
        key: str,
        text: str,
        x: ArrayLike,
        y: ArrayLike,
        role: str,
        directions: Directions = AROUND,
        *,
        distance: float = 5,
        is_optional: bool = False,
        relative_size: float = 1,
    ) -> None:
        """Draw plain `text` `distance` pixels from the first of the points (x, y) where it covers nothing.

        If there is none, an optional label is omitted. Earlier labels have the first choice.
        """
        item, anchors = self._acquire_text_item(key, text, role, relative_size), self._normalize_points(x, y)
        self._add_label(key, Label(item, anchors, directions, distance * self._theme.scale, is_optional))

    def reserve_outline(self, x: ArrayLike, y: ArrayLike) -> None:
        """Make labels avoid a line through the points (x, y) that is not drawn, such as an area's edge."""
        self._add_line_obstacle("", *self._normalize_points(x, y).T)

    def draw_image(self, key: str, rgba: Any, role: str = "") -> None:
        """Stretch the bytes `rgba`, shape (width, height, 4), over the default ranges of the axes."""
        item = self._acquire_item(key, pg.ImageItem, role)
        item.setImage(rgba, autoLevels=False)
        item.setRect(self._get_default_rect())

    def draw_smooth_image(self, key: str, rgba: Any, role: str = "") -> None:
        """Interpolate the bytes `rgba` (rows, columns, 4), whose outer samples lie on the default ranges."""
        row_count, column_count, _ = rgba.shape
        item, rect = self._acquire_item(key, QGraphicsPixmapItem, role), self._get_default_rect()
        pixels = rgba.tobytes()  # QImage does not own its buffer, but the pixmap copies it
        item.setPixmap(
            QPixmap.fromImage(QImage(pixels, column_count, row_count, QImage.Format.Format_RGBA8888))
        )
        item.setTransformationMode(Qt.TransformationMode.SmoothTransformation)
        item.setShapeMode(QGraphicsPixmapItem.ShapeMode.BoundingRectShape)
        item.setOffset(-0.5, -0.5)
        x_step, y_step = rect.width() / (column_count - 1), rect.height() / (row_count - 1)
        item.setTransform(QTransform(x_step, 0, 0, y_step, rect.left(), rect.top()))

    def add_legend_entry(
        self, key: str, label: str, shape: str, role: str, opacity: float = 1, style: Qt.PenStyle = SOLID
    ) -> None:
        """Add a legend entry for the layer `key`, unless `label` is empty."""
        if label:
            color = self._theme.get_color(role, opacity) if shape else self._theme.get_text_color(role)
            self.legend_entries.append(LegendEntry(key, label, shape, color, style, self.is_hidden(key)))

    def record_series(self, label: str, x: ArrayLike, y: ArrayLike, *, is_in_readout: bool = True) -> None:
        """Append `x` and `y`, broadcast to one shape, to `data_series`, unless they are empty."""
        xs, ys = np.broadcast_arrays(np.asarray(x, dtype=float), np.asarray(y, dtype=float))
        if xs.size:
            self.data_series.append(DataSeries(label, xs, ys, is_in_readout))

    def _create_pen(self, role: str, width: float, style: Qt.PenStyle, opacity: float = 1) -> QPen:
        # Only 1-pixel pens take Qt's fast path, so their width is never scaled.
        color = self._theme.get_color(role, opacity if width > 1 else min(opacity * self._pixel_ratio, 1))
        pen = QPen(color, width * self._pen_scale if width > 1 else 1, style)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        pen.setCosmetic(True)
        return pen

    def _normalize_points(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """Return the normalized positions, shape (point_count, 2), of `x` and `y`, which broadcast."""
        xs, ys = self.x_scale.normalize(x), self.y_scale.normalize(y)
        points = np.empty((*np.broadcast(xs, ys).shape, 2))
        points[..., 0], points[..., 1] = xs, ys
        return points.reshape(-1, 2)

    def _get_default_rect(self) -> QRectF:
        (left, right), (top, bottom) = (
            zoom.scale.normalize([zoom.default_scale.start, zoom.default_scale.end]) for zoom in self.zooms
        )
        return QRectF(left, top, right - left, bottom - top)

    def _add_line_obstacle(self, key: str, xs: Floats, ys: Floats) -> None:
        if not self.is_hidden(key):
            self._annotations.stage.lines.append((xs, ys))

    def _add_label(self, key: str, label: Label) -> None:
        if label.item.text() and not self.is_hidden(key):
            self._annotations.stage.labels.append(label)
        else:
            label.item.hide()

    def _acquire_text_item(self, key: str, text: str, role: str, relative_size: float) -> TextItem:
        item: TextItem = self._acquire_item(key, TextItem, role, on_top=True)
        item.show_text(text, self._theme, role, relative_size)
        return item

    def _acquire_item(self, key: str, item_class: Any, role: str, on_top: bool = False) -> Any:
        """Return the item for `key`, created on first use and stacked above this frame's earlier items."""
        if type(self._items.get(key)) is not item_class:
            if key in self._items:  # the layer now has another form, such as shading instead of lines
                self._view_box.scene().removeItem(self._items[key])
            self._items[key] = item_class()
            self._items[key].setParentItem(self._view_box.childGroup)
        item = self._items[key]
        if key not in self._drawn_roles:
            self._drawn_roles[key] = role
            item.setZValue(len(self._drawn_roles) + (_TOP_Z_OFFSET if on_top else 0))
            item.setVisible(not self.is_hidden(key))
        return item
