from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtGui import QPainter

from bvdesk.ui.plots.decomposition import DecompositionPlot
from bvdesk.ui.plots.errors import ErrorsPlot
from bvdesk.ui.plots.fits import FitsPlot
from tests.ui.input_events import get_pixels
from tests.ui.plots.conftest import SMALL_EXAMPLE


def grab_displayed_pixels(plot):
    """Read the window's backing store. `QWidget.grab` would repaint, and so conceal a missing update."""
    return get_pixels(plot.screen().grabWindow(plot.winId()).toImage())


@pytest.mark.parametrize("plot_class", [FitsPlot, DecompositionPlot, ErrorsPlot])
@pytest.mark.parametrize(
    ("settings", "options", "size", "limits"),
    [
        ({}, {"dark": True}, (520, 300), None),
        ({}, {"scale": 1.5}, (520, 300), None),
        ({"seed": 5, "noise": 0.2}, {}, (520, 300), None),
        ({}, {}, (400, 360), None),
        ({}, {}, (520, 300), (0.1, 0.6)),
    ],
    ids=["theme", "scale", "result", "size", "zoom"],
)
def test_an_updated_plot_displays_the_same_pixels_as_a_new_one(
    qapp, show_plot, plot_class, settings, options, size, limits
):
    new_plot = show_plot(plot_class(), SMALL_EXAMPLE.changed(**settings), size, **options)
    new_plot.set_limits(y=limits)
    expected = get_pixels(new_plot.grab().toImage())
    new_plot.hide()
    plot = show_plot(plot_class())
    plot.resize(*size)
    plot.show_result(new_plot.plot_data)
    if limits:
        plot.set_limits(y=limits)
    for _ in range(3):  # the scene, the layout and the widget each defer their update
        qapp.processEvents()
    np.testing.assert_array_equal(grab_displayed_pixels(plot), expected)


def test_a_moved_cursor_leaves_no_trace(qapp, show_plot):
    plot = show_plot(ErrorsPlot())
    for _ in range(3):
        qapp.processEvents()
    plot.show_result(replace(plot.plot_data, plan=plot.plot_data.plan.with_settings(degree=11)))
    for _ in range(3):
        qapp.processEvents()
    displayed = grab_displayed_pixels(plot)
    np.testing.assert_allclose(displayed.astype(int), get_pixels(plot.grab().toImage()).astype(int), atol=8)


def test_markers_are_rendered_again_for_a_denser_screen(show_plot):
    plot = show_plot(FitsPlot())
    pixmap = plot.grab().scaled(plot.size() * 2)
    pixmap.setDevicePixelRatio(2)
    item = plot.layers._items["points"]
    assert item._pixmap.devicePixelRatio() == 1
    with QPainter(pixmap) as painter:
        item.paint(painter, None)
    assert item._pixmap.devicePixelRatio() == 2
