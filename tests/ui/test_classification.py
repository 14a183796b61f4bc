"""Classification in the whole window: controls, plots, views and sketches."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from bvdesk.data.class_centers import CLASS_CENTERS
from bvdesk.project.project_file import load_project, save_project
from bvdesk.ui.theme import get_theme
from bvdesk.ui.views.view_stack import VIEWS
from tests.ui.input_events import drag_through, get_control, get_pixels, select_option


@pytest.fixture
def gaussian_classes(window, wait_until_idle):
    window.state.update_settings(family="neighbors", repeats=20)
    select_option(get_control(window, "named_function"), "Classes: 2 Gaussians")
    wait_until_idle(window)


def click_at_fraction(plot, x_fraction, y_fraction):
    layers = plot.layers
    drag_through(plot, (layers.x_scale.denormalize(x_fraction), layers.y_scale.denormalize(y_fraction)))


def test_each_decision_region_has_the_color_of_its_class(window, gaussian_classes):
    window.state.update_display_options(hidden_layers=frozenset({"points", "wrong", "cloud"}))
    plot, theme = window.plot_area.fits, get_theme(window.state.display_options)
    pixels = get_pixels(plot.grab().toImage())
    for class_index, (x, y) in enumerate(2.5 * CLASS_CENTERS["gaussians"][:, 0]):
        position = plot.map_to_widget(x, y).toPoint()
        color = np.array(theme.get_color(f"class{class_index}").getRgb()[:3])
        assert pixels[position.y(), position.x()] == pytest.approx(0.13 * color + 0.87 * 255, abs=3)
        assert dict(plot.get_readout(x, y))["Bayes"] == "AB"[class_index]


def test_every_available_view_draws_classes(window, gaussian_classes, wait_until_idle):
    window.state.update_settings(family="polynomial", penalty="ridge", repeats=4)
    window.commands.actions["pin"].trigger()
    available_names = [name for name in VIEWS if window.commands.actions[name].isVisible()]
    assert "term-maps" in available_names and "one-point" not in available_names
    view_stack = window.plot_area.view_stack
    for name in available_names:
        window.state.open_view(name)
        wait_until_idle(window)
        assert view_stack.is_ready, view_stack.message_label.text()


def test_a_text_target_is_classified_and_a_numeric_one_only_on_request(window, wait_until_idle):
    window.state.update_settings(family="tree", repeats=10)
    window.commands.actions["sample_penguins"].trigger()
    wait_until_idle(window)
    select_option(get_control(window, "target"), "species")
    assert wait_until_idle(window).plan.source.target.labels == ("Adelie", "Chinstrap", "Gentoo")
    select_option(get_control(window, "target"), "year")
    assert not wait_until_idle(window).plan.loss.class_count
    select_option(get_control(window, "task"), "Classes")
    assert wait_until_idle(window).plan.source.target.labels == ("2007", "2008", "2009")


def test_classes_can_be_sketched_and_saved(window, gaussian_classes, wait_until_idle, tmp_path):
    window.commands.actions["sketch"].trigger()
    old_dataset = wait_until_idle(window).plan.dataset
    plot = window.plot_area.fits
    click_at_fraction(plot, 0.04, 0.96)
    QTest.keyClick(plot, Qt.Key.Key_3)
    dataset = wait_until_idle(window).plan.dataset
    assert (dataset.row_count, dataset.class_count, dataset.y[-1]) == (101, 3, 2)
    np.testing.assert_array_equal(dataset.y[:-1], old_dataset.y)
    save_project(window.state.project, tmp_path / "classes.bvdesk")
    assert load_project(tmp_path / "classes.bvdesk").experiment == window.state.experiment


def test_a_sketch_keeps_its_class_labels(window, gaussian_classes, wait_until_idle):
    window.commands.actions["sketch"].trigger()
    assert wait_until_idle(window).plan.source.target.labels == ("A", "B")
    plot = window.plot_area.fits
    click_at_fraction(plot, 0.1, 0.9)
    QTest.keyClick(plot, Qt.Key.Key_4)
    click_at_fraction(plot, 0.2, 0.9)
    assert wait_until_idle(window).plan.source.target.labels == ("A", "B", "D")
    assert [entry.label for entry in plot.layers.legend_entries if "points" in entry.key] == ["A", "B", "D"]


def test_decision_regions_fill_the_plot_while_sketching(window, gaussian_classes, wait_until_idle):
    window.commands.actions["sketch"].trigger()
    plot = window.plot_area.fits
    for _ in range(2):
        points = wait_until_idle(window).current_point.fit.points
        assert plot.layers.x_scale.normalize(points.x_axis_grid[[0, -1]]) == pytest.approx([0, 1])
        assert plot.layers.y_scale.normalize(points.y_axis_grid[[0, -1]]) == pytest.approx([0, 1])
        click_at_fraction(plot, 0.015, 0.985)
