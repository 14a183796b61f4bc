import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bvdesk.ui.plots.errors import ErrorsPlot
from bvdesk.ui.plots.scale import AxisScale
from bvdesk.ui.plots.zoom import AxisZoom
from tests.ui.input_events import click


def test_the_wheel_zooms_about_the_pointer_until_it_is_reset(show_plot):
    plot = show_plot(ErrorsPlot())
    default_scale, position = plot.layers.x_scale, plot.map_to_widget(5, 0.3)
    modifiers = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(position, position, QPoint(), QPoint(0, 360), *modifiers, False)
    QApplication.sendEvent(plot.viewport(), event)
    scale = plot.layers.x_scale
    assert (scale.end - scale.start) * 1.25**3 == pytest.approx(default_scale.end - default_scale.start)
    assert scale.normalize(5) == pytest.approx(default_scale.normalize(5), abs=0.01)
    assert plot.reset_button.isVisible()
    click(plot.reset_button)
    assert plot.layers.x_scale == default_scale and not plot.reset_button.isVisible()


def test_a_right_drag_pans_without_moving_the_cursor(show_plot):
    plot, picked_values = show_plot(ErrorsPlot()), []
    plot.value_picked.connect(lambda _, value: picked_values.append(value))
    default_start = plot.layers.x_scale.start
    start, end = (plot.map_to_widget(x, 0.3).toPoint() for x in (8, 5))
    QTest.mousePress(plot.viewport(), Qt.MouseButton.RightButton, pos=start)
    QTest.mouseMove(plot.viewport(), end)
    QTest.mouseRelease(plot.viewport(), Qt.MouseButton.RightButton, pos=end)
    assert plot.layers.x_scale.start == pytest.approx(default_start + 3, abs=0.1) and not picked_values
    QTest.keyClick(plot, Qt.Key.Key_0)
    assert plot.layers.x_scale.start == default_start


@pytest.mark.parametrize(
    ("scale", "limits", "expected"),
    [
        (AxisScale(0, 10), (None, 4), (0, 4)),
        (AxisScale(0, 10), (20, None), (20, 30)),
        (AxisScale(100, 0.01, kind="log"), (1, 10), (10, 1)),
        (AxisScale(1, 100, kind="log"), (0, 10), (1, 10)),
    ],
)
def test_limits_replace_the_default_ends_and_keep_the_direction(scale, limits, expected):
    zoom = AxisZoom()
    zoom.set_limits(limits)
    zoom.set_default_scale(scale)
    assert (zoom.scale.start, zoom.scale.end) == expected


@pytest.mark.parametrize(
    ("new_scale", "is_kept"),
    [(AxisScale(0, 11, "a"), True), (AxisScale(0, 10, "b"), False), (AxisScale(0, 1e4, "a"), False)],
)
def test_a_zoom_ends_when_the_axis_shows_something_else(new_scale, is_kept):
    zoom = AxisZoom()
    zoom.set_default_scale(AxisScale(0, 10, "a"))
    zoom.zoom(2, 0)
    zoom.set_default_scale(new_scale)
    assert zoom.scale.end == (5 if is_kept else new_scale.end)
