"""The part of a plot below its header: the plot area and its axes."""

import pyqtgraph as pg
from PySide6.QtCore import QSizeF
from PySide6.QtGui import QFontMetrics

from bvdesk.ui.plots.axis import Axis
from bvdesk.ui.plots.scale import AxisScale
from bvdesk.ui.theme import Theme

MAX_Y_TICK_COUNT = 10  # more would fit on a tall plot, but only add clutter
RIGHT_MARGIN = 14  # of the plot, into which the last tick label may extend


class PlotBody(pg.GraphicsLayout):  # type: ignore[misc]
    def __init__(self, view_box: pg.ViewBox, shows_axes: bool) -> None:
        super().__init__()
        self._x_axis, self._y_axis = Axis(is_vertical=False), Axis(is_vertical=True)
        self._shows_axes, self._margins = shows_axes, (0.0, 0.0, 0.0, 0.0)
        self.setContentsMargins(*self._margins)
        self.setSpacing(0)
        self.addItem(view_box, 0, 1)
        if shows_axes:
            self.addItem(self._y_axis, 0, 0)
            self.addItem(self._x_axis, 1, 1)

    def show_scales(
        self, x_scale: AxisScale, y_scale: AxisScale, theme: Theme, size: QSizeF, has_equal_axes: bool
    ) -> None:
        """Fit the axes and the plot area into `size`. With equal axes, the plot area is centered in it."""

        def fit_plot_area(max_width: float, max_height: float) -> tuple[float, float]:
            if not has_equal_axes:
                return max_width, max_height
            aspect_ratio = abs((x_scale.end - x_scale.start) / (y_scale.end - y_scale.start))
            return min(max_width, max_height * aspect_ratio), min(max_height, max_width / aspect_ratio)

        if self._shows_axes:
            line_height = QFontMetrics(theme.create_font()).height()
            # The axes' thickness depends on their ticks, so the tick counts use an estimate of it.
            x_length, y_length = fit_plot_area(
                size.width() - 3 * line_height, size.height() - 2.5 * line_height
            )
            y_tick_count = int(y_length / line_height / 1.7)
            if y_scale.kind != "category":
                y_tick_count = min(y_tick_count, MAX_Y_TICK_COUNT)
            self._y_axis.show_scale(y_scale, theme, y_tick_count, int(y_length + line_height))
            x_title_width = int(size.width() - self._y_axis.thickness + RIGHT_MARGIN)
            self._x_axis.show_scale(x_scale, theme, int(x_length / line_height / 3.2), x_title_width)
        width, height = size.width() - self._y_axis.thickness, max(size.height() - self._x_axis.thickness, 0)
        overhang = max(self._x_axis.get_overhang(width) + 3 - RIGHT_MARGIN, 0)
        width = max(width - overhang, 0)
        x_length, y_length = fit_plot_area(width, height)
        x_margin, y_margin = (width - x_length) / 2, (height - y_length) / 2
        if self._margins != (margins := (x_margin, y_margin, x_margin + overhang, y_margin)):
            self._margins = margins
            self.setContentsMargins(*margins)
