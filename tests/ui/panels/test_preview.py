from numpy.testing import assert_allclose

from bvdesk.analysis.preview import SweepPreview
from bvdesk.state.plot_data import StaleReason
from bvdesk.ui.panels.plot_area import PlotArea

SLOW_SETTINGS = {"family": "network", "epochs": 10, "repeats": 4}


def deliver_preview(runtime):
    """Deliver only the first item of the displayed sweep's job."""
    runner, items = runtime.runners[0], []
    runner.job.work(items.append)
    assert isinstance(items[0], SweepPreview)
    runner._on_item(items[0])


def test_a_slow_family_s_current_model_is_drawn_before_its_sweep(qtbot, state, runtime):
    qtbot.addWidget(area := PlotArea(state))
    old_result = state.result
    state.update_settings(**SLOW_SETTINGS)
    deliver_preview(runtime)
    state.update_display_options(show_residuals=True)
    (preview_point,) = area.fits.plot_data.result.sweep_points
    assert area.fits.plot_data.display_options.show_residuals
    assert area.errors.plot_data.result is old_result and state.stale_reason is StaleReason.COMPUTING

    runtime.run_until_idle()
    assert state.preview is None and area.fits.plot_data.result is state.result
    point = state.plot_data.current_point
    assert_allclose(preview_point.fit.curve, point.fit.curve, atol=1e-9)
    assert_allclose(preview_point.predictions.sample_curves, point.predictions.sample_curves[:2], atol=1e-9)


def test_undo_replaces_the_preview(qtbot, state, runtime):
    qtbot.addWidget(area := PlotArea(state))
    old_result = state.result
    state.update_settings(**SLOW_SETTINGS)
    deliver_preview(runtime)
    state.undo()
    assert area.fits.plot_data.result is old_result
