import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from bvdesk.analysis.verdict import Diagnosis
from bvdesk.state.sketch import DEFAULT_SKETCH, MAX_POINTS, Sketch, is_sketch
from bvdesk.ui.context import ERROR_TOPIC
from bvdesk.ui.features.sketch.controller import REPLACED_TOPIC
from tests.ui.fit_assertions import assert_least_squares_fit

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton


@pytest.fixture
def plot(window, wait_until_idle):
    """The fits plot, in sketch mode with a cubic fitted to DEFAULT_SKETCH."""
    window.commands.run_command("new_sketch")
    window.state.update_settings(degree=3)
    wait_until_idle(window)
    return window.plot_area.fits


def get_points(window):
    return np.column_stack([window.state.plan.dataset.x_axis_values, window.state.plan.dataset.y])


def map_to_pixel(plot, x, y):
    return plot.map_to_widget(x, y).toPoint()


def test_a_sketch_starts_from_the_training_set_and_undo_ends_sketch_mode(window, wait_until_idle):
    initial_points, initial_project = get_points(window), window.state.project
    window.commands.run_command("sketch")
    wait_until_idle(window)
    assert is_sketch(window.state.experiment.table_data)
    np.testing.assert_allclose(get_points(window), initial_points, rtol=1e-14)
    window.state.undo()
    assert window.state.project == initial_project
    assert not window.commands.actions["sketch"].isChecked()
    assert window.plot_area.is_probe_enabled and window.plot_area.fits.sketch_overlay is None


def test_a_training_set_below_the_minimum_size_is_replaced_by_the_default_sketch(window):
    window.state.update_settings(size=2)
    window.commands.run_command("sketch")
    assert np.array_equal(get_points(window), DEFAULT_SKETCH.points)


def test_a_click_adds_a_point_and_a_right_click_deletes_one(window, plot, qtbot, wait_until_idle):
    qtbot.mouseClick(plot.viewport(), LEFT, pos=map_to_pixel(plot, 0.35, -0.7))
    wait_until_idle(window)
    np.testing.assert_allclose(get_points(window)[-1], (0.35, -0.7), atol=0.02)
    assert_least_squares_fit(plot, "all rows", "fit to all rows")
    assert window.plot_area.view_stack.current_view is None
    qtbot.mouseClick(plot.viewport(), RIGHT, pos=map_to_pixel(plot, *DEFAULT_SKETCH.points[0]))
    assert len(get_points(window)) == 6 and tuple(get_points(window)[0]) == DEFAULT_SKETCH.points[1]


def test_a_resize_during_the_click_does_not_move_the_added_point(window, plot, qtbot):
    plot.pressed.connect(lambda: plot.resize(plot.width(), plot.height() - 60))
    qtbot.mouseClick(plot.viewport(), LEFT, pos=map_to_pixel(plot, 0.35, -0.7))
    np.testing.assert_allclose(get_points(window)[-1], (0.35, -0.7), atol=0.02)


def test_a_drag_refits_continuously_with_fixed_axes_as_one_undo_entry(window, plot, qtbot, wait_until_idle):
    def get_curve_end():
        return plot.layers.series["fit to all rows"][1][-1]

    initial_scales = (plot.layers.x_scale, plot.layers.y_scale)
    undo_count, start = len(window.state.undo_stack.past), map_to_pixel(plot, 0.8, 0.4)
    qtbot.mousePress(plot.viewport(), LEFT, pos=start)
    for step in range(1, 5):
        curve_end = get_curve_end()
        qtbot.mouseMove(plot.viewport(), start + QPoint(5 * step, 40 * step))
        qtbot.waitUntil(lambda previous=curve_end: bool(get_curve_end() < previous), timeout=30_000)
    qtbot.mouseRelease(plot.viewport(), LEFT, pos=start + QPoint(20, 160))
    wait_until_idle(window)
    assert (plot.layers.x_scale, plot.layers.y_scale) == initial_scales
    assert len(window.state.undo_stack.past) == undo_count + 1
    assert_least_squares_fit(plot, "all rows", "fit to all rows")
    window.state.undo()
    wait_until_idle(window)
    assert np.array_equal(get_points(window), DEFAULT_SKETCH.points)
    assert np.array_equal(plot.sketch_overlay.points.T, DEFAULT_SKETCH.points)


def test_a_click_near_a_point_selects_it_without_moving_it(window, plot, qtbot):
    initial_project = window.state.project
    qtbot.mouseClick(plot.viewport(), LEFT, pos=map_to_pixel(plot, 0.2, 0.15) + QPoint(3, 3))
    assert window.state.project is initial_project and plot.sketch_overlay.selected_index == 3


def test_the_last_five_points_cannot_be_deleted(window, plot, qtbot):
    for point in DEFAULT_SKETCH.points[:2]:
        qtbot.mouseClick(plot.viewport(), RIGHT, pos=map_to_pixel(plot, *point))
    assert len(get_points(window)) == 5
    assert "at least 5" in window.notifications.messages[ERROR_TOPIC].text


def test_keys_add_move_select_and_delete_points(window, plot, qtbot):
    for key in (Qt.Key.Key_Return, Qt.Key.Key_Up, Qt.Key.Key_Right):
        qtbot.keyClick(plot, key)
    x, y = get_points(window)[-1]
    normalized = (plot.layers.x_scale.normalize(x), plot.layers.y_scale.normalize(y))
    assert normalized == pytest.approx((0.51, 0.51), abs=1e-3)
    for key in (Qt.Key.Key_PageUp, Qt.Key.Key_Delete):
        qtbot.keyClick(plot, key)
    assert get_points(window)[:, 0].tolist() == [-0.8, -0.5, 0.2, 0.5, 0.8, x]
    assert not window.state.is_dragging


def test_a_new_sketch_starts_from_a_model_that_its_points_can_carry(window, wait_until_idle):
    window.state.update_settings(degree=12)
    window.commands.run_command("new_sketch")
    point = wait_until_idle(window).current_point
    assert window.state.verdict.diagnosis is Diagnosis.RIGHT and point.cv_error.value < point.baseline.value


def test_a_hyperparameter_that_needs_more_points_is_reduced(window, wait_until_idle):
    window.state.update_settings(family="neighbors")
    window.state.update_settings(size=6, k=6)
    window.commands.run_command("sketch")
    assert wait_until_idle(window).plan.get_value("k") <= 2 and is_sketch(window.state.experiment.table_data)


def test_collinear_points_cause_no_notification(window, wait_until_idle):
    sketch = Sketch(tuple((x / 7, 3 * x / 7) for x in range(40)))
    window.state.update_settings(data=sketch.to_table_data())
    wait_until_idle(window)
    assert len(get_points(window)) == 40 and not window.notifications.messages


def test_replacing_a_sketch_suggests_undo_and_restores_the_layers(window, plot):
    window.commands.run_command("reset")
    assert "Undo" in window.notifications.messages[REPLACED_TOPIC].text
    assert window.state.display_options.hidden_layers == frozenset()


def test_a_long_table_is_subsampled(window, wait_until_idle):
    window.commands.run_command("sample_penguins")
    wait_until_idle(window)
    table_points = set(map(tuple, get_points(window)))
    window.commands.run_command("sketch")
    assert len(get_points(window)) == MAX_POINTS and set(map(tuple, get_points(window))) <= table_points
