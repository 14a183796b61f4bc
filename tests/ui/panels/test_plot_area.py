import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from bvdesk.experiment.experiment import OPENING_EXAMPLE
from bvdesk.ui.panels.plot_area import PlotArea
from bvdesk.ui.theme import get_theme
from tests.ui.input_events import click, drag_through, get_control, get_pixels
from tests.ui.layout_events import wait_for_layout


def assert_color_at(plot, x, y, color_role, opacity=0.85):
    """Assert that the pixel at the data coordinates (x, y) is `color_role` blended over the background."""
    theme = get_theme(plot.plot_data.display_options)
    color, background = (np.array(theme.get_color(role).getRgb()[:3]) for role in (color_role, "background"))
    position = plot.map_to_widget(x, y).toPoint()
    pixel = get_pixels(plot.grab().toImage())[position.y(), position.x()]
    assert pixel == pytest.approx(opacity * color + (1 - opacity) * background, abs=3)


def test_stacked_areas_are_painted_at_the_values_of_their_terms(window):
    plot, result = window.plot_area.decomposition, window.state.plot_data.result
    for degree, dominant_term in ((1.5, "bias2"), (12.5, "variance")):
        terms = result.get_point(degree).terms
        noise, total = terms["noise"].value, sum(term.value for term in terms.values())
        assert_color_at(plot, degree, noise / 2, "noise")
        assert_color_at(plot, degree, (noise + total) / 2, dominant_term)
        assert_color_at(plot, degree, 1.5 * total, "background")


def test_stacked_areas_follow_a_logarithmic_axis(window):
    window.commands.actions["log_errors"].trigger()
    plot = window.plot_area.decomposition
    assert plot.layers.y_scale.kind == "log"
    assert_color_at(plot, 1.5, 0.22, "noise")
    assert_color_at(plot, 1.5, 0.33, "bias2")


def test_dragging_the_cursor_updates_every_plot_and_the_slider_without_refitting(window):
    result = window.state.plot_data.result
    drag_through(window.plot_area.errors, (3, 0.5), (8, 0.5), (13.2, 0.5))
    assert window.state.is_idle and window.state.plot_data.result is result
    assert get_control(window, "degree").line_edit.text() == "13"
    assert window.plot_area.decomposition.plot_data.current_point is result.get_point(13)
    assert window.plot_area.fits.layers.series["its fit"][1] == pytest.approx(result.get_point(13).fit.curve)
    assert "Overfitting" in window.verdict_bar.verdict_label.text()
    QTest.keyClick(get_control(window, "degree").slider, Qt.Key.Key_Home)
    assert "Underfitting" in window.verdict_bar.verdict_label.text()


def test_a_cursor_drag_is_one_undo_entry(window):
    drag_through(window.plot_area.decomposition, (5, 0.5), (8, 0.5), (11, 0.5))
    window.commands.actions["undo"].trigger()
    assert window.state.experiment == OPENING_EXAMPLE
    window.commands.actions["redo"].trigger()
    assert window.state.plan.get_value("degree") == 11


def test_axes_are_frozen_until_a_slider_is_released(window, wait_until_idle):
    slider, initial_scale = get_control(window, "noise").slider, window.plot_area.errors.layers.y_scale
    slider.setSliderDown(True)
    slider.setValue(slider.maximum())
    assert wait_until_idle(window).current_point.terms["noise"].value == 4
    assert window.plot_area.errors.layers.y_scale == initial_scale
    slider.setSliderDown(False)
    assert window.plot_area.errors.layers.y_scale.end > 4


def test_the_axis_of_k_is_reversed_so_that_capacity_increases_to_the_right(window, wait_until_idle):
    window.state.update_settings(family="neighbors")
    wait_until_idle(window)
    plot = window.plot_area.errors
    assert plot.map_to_widget(1, 0).x() > plot.map_to_widget(10, 0).x()


def test_the_readout_has_the_nearest_point_with_its_standard_errors(window):
    variance = window.state.plot_data.result.get_point(7).terms["variance"]
    sweep_readout = dict(window.plot_area.decomposition.get_readout(7.3, 0.1))
    assert sweep_readout["Degree"] == "7" and sweep_readout["variance"].startswith(f"{variance.value:.3g} ± ")
    fits_readout = dict(window.plot_area.fits.get_readout(0.5, 0))
    assert float(fits_readout["true function"]) == pytest.approx(1, abs=1e-3)


def test_a_view_gets_a_whole_column_and_any_pane_can_be_maximized(qtbot, state):
    qtbot.addWidget(area := PlotArea(state))
    area.resize(1000, 500)
    area.show()
    panes = {**area.main_plots, "view": area.view_stack}

    def get_visible_sizes():
        wait_for_layout(area)
        return {name: pane.size() for name, pane in panes.items() if pane.isVisible()}

    for view_name, expected_names in (
        ("one-point", {"fits", "view"}),
        ("along-x", {"view", "decomposition", "errors"}),
        ("numbers", {"view"}),
    ):
        state.open_view(view_name)
        sizes = get_visible_sizes()
        assert sizes.keys() == expected_names and sizes["view"].height() == 500
    state.open_view("along-x")
    for name in ("view", "errors"):
        click(panes[name].maximize_button)
        assert get_visible_sizes() == {name: area.size()}
        click(panes[name].maximize_button)
        assert len(get_visible_sizes()) == 3
