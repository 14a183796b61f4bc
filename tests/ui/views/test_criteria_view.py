import numpy as np
import pytest

from bvdesk.ui.views.criteria import CriteriaView
from tests.ui.input_events import click
from tests.ui.views.view_rendering import create_plot_data, run_view_job


def test_each_plot_adds_its_penalty_to_the_training_error_and_a_button_applies_its_minimum(qtbot):
    qtbot.addWidget(view := CriteriaView())
    view.show_result(run_view_job(view, create_plot_data()))
    requests = []
    view.settings_requested.connect(requests.append)
    assert [button.text().partition(":")[0] for button in view.buttons] == [
        "Cp",
        "GCV",
        "VC bound",
        "CV",
        "Optimum",
    ]
    for plot, button in zip(view.plots, view.buttons[:3], strict=True):
        series = plot.layers.series
        degrees, sums = series["sum"]
        assert series["training"][1] + series["penalty"][1] == pytest.approx(sums, nan_ok=True)
        click(button)
        assert requests.pop() == {"degree": degrees[np.nanargmin(sums)]}
