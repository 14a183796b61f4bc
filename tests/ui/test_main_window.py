"""The controls, the worker processes and the plots together."""

import os

import pytest

from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.sweep import run_sweep
from bvdesk.experiment.experiment import OPENING_EXAMPLE, Sweep
from bvdesk.experiment.generator import NAMED_FUNCTIONS
from bvdesk.models.registry import FAMILIES
from tests.ui.input_events import get_control, select_option, type_text


def test_the_window_opens_on_a_complete_example_and_fits_a_small_screen(window):
    assert window.state.plot_data.result.is_complete
    assert "About right" in window.verdict_bar.verdict_label.text()
    assert window.minimumSizeHint().width() <= 1280 and window.minimumSizeHint().height() <= 640
    assert not window.sidebar.verticalScrollBar().isVisible()
    assert not window.plot_area.view_stack.isVisible()


@pytest.mark.worker_processes
def test_plotted_errors_equal_a_direct_sweep_with_the_settings_of_the_controls(window, wait_until_idle):
    select_option(get_control(window, "named_function"), "Runge")
    type_text(get_control(window, "size").line_edit, "57")
    type_text(get_control(window, "noise").line_edit, "0,2")
    select_option(get_control(window, "penalty"), "Ridge")
    select_option(get_control(window, "sweep"), "Strength λ")
    changes = {"size": 57, "noise": 0.2, "penalty": "ridge", "sweep": Sweep("strength")}
    expected = run_sweep(create_plan(OPENING_EXAMPLE.changed(function=NAMED_FUNCTIONS["Runge"], **changes)))
    wait_until_idle(window)
    _, plotted_errors = window.plot_area.errors.layers.series["test"]
    assert plotted_errors == pytest.approx(
        [point.test_error.value for point in expected.sweep_points], rel=1e-9
    )


@pytest.mark.worker_processes
def test_a_superseded_run_is_never_displayed(window, qtbot, wait_until_idle):
    window.state.update_settings(repeats=100_000, noise=1.0)
    qtbot.waitUntil(lambda: window.state.plot_data.result.total_count == 100_000, timeout=60_000)
    noise_terms = set()
    window.state.plot_data_changed.connect(
        lambda plot_data: noise_terms.add(plot_data.current_point.terms["noise"].value)
    )
    for noise in (0.1, 0.2, 0.25):
        window.state.update_settings(repeats=200, noise=noise)
    wait_until_idle(window)
    assert noise_terms == {0.0625}


def test_every_regression_family_has_its_controls_and_a_verdict(window, wait_until_idle):
    window.state.update_settings(repeats=10, size=12, folds=2)
    model_panel, regularization_panel = window.sidebar.panels[1:3]
    for family in (family for family in FAMILIES.values() if family.regresses):
        select_option(get_control(window, "family"), family.label)
        assert wait_until_idle(window).plan.family is family and window.state.verdict
        for parameter in family.parameters:
            panel = regularization_panel if parameter.is_regularizer else model_panel
            assert parameter.name in panel.visible_row_names


def test_an_oversized_model_is_rejected_beside_its_control_before_a_run_starts(window, wait_until_idle):
    window.state.update_settings(irrelevant=14, repeats=10)
    plot_data = wait_until_idle(window)
    type_text(get_control(window, "degree").line_edit, "20")
    error_label = window.sidebar.get_row("degree").error_label
    assert error_label.isVisible() and "coefficients" in error_label.text()
    assert window.state.is_idle and window.state.plot_data is plot_data
    window.commands.actions["new_sample"].trigger()
    assert not error_label.isVisible()


@pytest.mark.skipif(os.cpu_count() < 2, reason="needs a second core")
@pytest.mark.worker_processes
def test_the_verdict_arrives_before_a_long_run_completes(window, qtbot):
    window.state.update_settings(repeats=100_000, size=300, degree=1)
    qtbot.waitUntil(lambda: window.state.verdict is not None, timeout=120_000)
    assert window.state.verdict.diagnosis == "underfitting" and not window.state.plot_data.result.is_complete
