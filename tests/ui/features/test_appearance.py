import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication, QStyle, QStyleOptionSlider

from bvdesk.ui.views.view_stack import VIEWS
from bvdesk.ui.widgets.result_table import ResultTable
from tests.ui.layout_events import wait_for_layout


def is_dark(widget):
    QApplication.processEvents()
    image = widget.grab().toImage()
    return image.pixelColor(2, image.height() - 4).lightness() < 100


def measure_handle_size(slider):
    wait_for_layout(slider.window())
    slider.initStyleOption(option := QStyleOptionSlider())
    rect = slider.style().subControlRect(
        QStyle.ComplexControl.CC_Slider, option, QStyle.SubControl.SC_SliderHandle, slider
    )
    assert rect.height() <= slider.height()
    return np.array([rect.width(), rect.height()])


def test_the_theme_follows_the_system_unless_one_is_selected(window):
    scheme_changed = QApplication.styleHints().colorSchemeChanged
    widgets = (window.sidebar, window.plot_area.fits, window.plot_area.errors, window.verdict_bar)
    scheme_changed.emit(Qt.ColorScheme.Dark)
    assert all(map(is_dark, widgets))
    window.commands.run_command("theme_light")
    scheme_changed.emit(Qt.ColorScheme.Dark)
    assert not any(map(is_dark, widgets))
    window.commands.run_command("theme_system")
    assert all(map(is_dark, widgets))


def test_every_button_receives_the_new_palette_and_font(window):
    window.commands.run_command("theme_dark")
    window.commands.run_command("presenter")
    wait_for_layout(window)
    buttons = [button for button in window.findChildren(QAbstractButton) if button.isVisible()]
    assert buttons
    for button in buttons:
        assert button.palette().color(QPalette.ColorRole.ButtonText).lightness() > 100, button.text()
        assert button.font().pointSizeF() > 11, button.text()


def test_presenter_mode_fits_a_small_window_and_scales_with_a_large_one(window, qtbot):
    state = window.state
    state.update_settings(repeats=20)
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    qtbot.keyClick(window.focusWidget(), Qt.Key.Key_F9)
    initial_scale = state.display_options.scale
    assert initial_scale > 1.2
    for name in VIEWS:
        state.open_view(name)
        wait_for_layout(window)
        assert window.size().toTuple() == (1280, 640), name
    state.open_view(None)
    window.resize(1920, 1080)
    qtbot.waitUntil(lambda: state.display_options.scale > 1.4 * initial_scale)
    window.resize(1280, 640)
    qtbot.waitUntil(lambda: state.display_options.scale == initial_scale)
    assert window.size().toTuple() == (1280, 640)
    qtbot.keyClick(window.focusWidget(), Qt.Key.Key_F9)
    assert state.display_options.scale == 1


def test_in_presenter_mode_a_view_displaces_plots_instead_of_scrolling(window, wait_until_idle):
    window.commands.run_command("presenter")
    plot_area = window.plot_area
    for name, plot_count in (("choosing", 2), ("pins", 3), ("numbers", 0), ("remedies", 0), (None, 3)):
        window.state.open_view(name)
        wait_until_idle(window)
        wait_for_layout(window)
        assert sum(plot.isVisible() for plot in plot_area.main_plots.values()) == plot_count, name
        if name:
            for table in plot_area.view_stack.current_view.findChildren(ResultTable):
                assert table.horizontalScrollBar().maximum() == 0, name


def test_in_presenter_mode_an_axis_title_is_centered_and_not_clipped(window, wait_until_idle):
    window.commands.run_command("presenter")
    window.state.update_settings(family="neighbors", repeats=10)
    wait_until_idle(window)
    wait_for_layout(window)
    plot = window.plot_area.errors
    title = plot._body._x_axis.title_item
    title_rect = title.sceneBoundingRect()
    assert title.text().endswith("→")
    assert title_rect.center().x() == pytest.approx(plot.view_box.sceneBoundingRect().center().x(), abs=2)
    assert title_rect.right() <= plot.width()


def test_slider_handles_scale_with_the_font(window):
    slider = window.sidebar.get_row("degree").control.slider
    default_size = measure_handle_size(slider)
    default_height = window.sidebar.get_row("family").height()
    window.resize(1920, 1080)
    window.commands.run_command("presenter")
    scale = window.state.display_options.scale
    assert scale > 1 and measure_handle_size(slider) == pytest.approx(default_size * scale, abs=1)
    window.commands.run_command("presenter")
    assert (measure_handle_size(slider) == default_size).all()
    assert window.sidebar.get_row("family").height() == default_height
