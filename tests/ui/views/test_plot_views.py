import numpy as np
import pytest

from bvdesk.analysis.model_selection import select_models
from bvdesk.experiment.experiment import Sweep
from tests.ui.input_events import click, drag_through
from tests.ui.plots.tick_labels import parse_label


def test_a_click_on_the_fitted_curves_opens_the_histogram_at_that_x(window):
    drag_through(window.plot_area.fits, (-0.5, 0))
    (plot,) = window.plot_area.view_stack.current_view.plots
    centers, counts = plot.layers.series["the first 50 fits"]
    assert counts.sum() == 50 and np.average(centers, weights=counts) == pytest.approx(-1, abs=0.15)


def test_each_selection_button_moves_the_cursor_to_its_model(window, open_view):
    view = open_view("choosing")
    selections = select_models(window.state.plot_data.result)
    assert len(selections) == 4
    for button, selection in zip(view.buttons, selections, strict=True):
        click(button)
        assert window.state.plot_data.current_point is selection.point


def test_compared_fits_are_ordered_by_capacity(open_view):
    underfit, good, overfit = (plot.point.value for plot in open_view("trio").plots)
    assert underfit < good < overfit


def test_a_click_on_the_error_map_applies_the_settings_of_its_cell(window, open_view, wait_until_idle):
    (plot,) = open_view("map").plots
    errors = plot.plot_data.job_result.layers["error"]
    assert np.isfinite(errors).all()
    drag_through(plot, (9, 20))
    plot_data = wait_until_idle(window)
    assert (plot_data.plan.hyperparameters.penalty, plot_data.current_point.value) == ("ridge", 9)
    assert plot_data.current_point.test_error.value == pytest.approx(errors[9, 20])


def test_the_strength_ticks_of_the_error_map_are_powers_of_ten(open_view):
    ticks = [parse_label(text) for _, text in open_view("map").plots[0].layers.y_scale.compute_ticks(6)]
    assert len(ticks) > 3 and np.log10(ticks) == pytest.approx(np.log10(ticks).round())


def test_the_objective_is_error_plus_penalty_and_strong_lasso_zeroes_every_coefficient(window, open_view):
    window.state.update_settings(degree=9, penalty="lasso", sweep=Sweep("strength"))
    series = open_view("objective").plots[0].layers.series
    assert series["training error"][1] + series["λ·C(θ)"][1] == pytest.approx(series["J"][1])
    assert not open_view("coefficients").plots[0].plot_data.job_result.coefficients[-1].any()
