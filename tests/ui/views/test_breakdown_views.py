"""The views of the sources of variance and of diversity."""

import numpy as np
import pytest

from bvdesk.analysis.breakdowns.evaluation import evaluate_breakdown
from bvdesk.analysis.sweep import run_sweep
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.views.breakdowns import DiversityView, VarianceSourcesView
from tests.analysis.builders import create_sweep, create_synthetic_plan


def show_forest(qtbot, view_class, tree_counts):
    """Return the drawn view, its plotted series by label, and the sweep's result."""
    plan = create_synthetic_plan(
        family="forest", trees=3, repeats=6, sweep=create_sweep("trees", *tree_counts)
    )
    view, result = view_class(), run_sweep(plan, validate=False)
    qtbot.addWidget(view)
    view.show_result(PlotData(plan, result, job_result=evaluate_breakdown(view.breakdown, plan)))
    return view, {series.label: series.y for series in view.plots[0].layers.data_series}, result


@pytest.mark.parametrize("tree_counts", [(1, 3), (3,)])
def test_the_plotted_sources_add_up_to_the_variance(qtbot, tree_counts):
    view, series, result = show_forest(qtbot, VarianceSourcesView, tree_counts)
    total = series["sampling"] + series["label noise"] + series["algorithm"]
    np.testing.assert_allclose(total, [point.variance.value for point in result.sweep_points])
    assert view.equation_label.text().count("±") == 3


def test_the_ensemble_line_is_below_the_members_stack_by_the_diversity(qtbot):
    _, series, _ = show_forest(qtbot, DiversityView, (1, 3))
    stack = series["noise"] + series["member bias²"] + series["member variance"]
    np.testing.assert_allclose(series["one member"], stack)
    np.testing.assert_allclose(stack - series["ensemble"], series["− diversity"], atol=1e-12)
    assert series["− diversity"][1] > 0


def test_an_open_view_follows_the_model_and_says_when_it_does_not_apply(window, wait_until_idle):
    view_stack = window.plot_area.view_stack
    window.state.update_settings(family="forest", trees=2, repeats=4, sweep=create_sweep("trees", 1, 2))
    window.state.open_view("diversity")
    wait_until_idle(window)
    assert "diversity" in view_stack.current_view.equation_label.text()
    window.state.update_settings(family="linear")
    wait_until_idle(window)
    assert not view_stack.is_ready
    assert "averages its members" in view_stack.message_label.text()
