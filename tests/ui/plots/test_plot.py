from dataclasses import replace

import pytest
from shiboken6 import delete

from bvdesk.analysis.evaluator import Evaluator
from bvdesk.analysis.planning import create_plan
from bvdesk.experiment.experiment import OPENING_EXAMPLE
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.plots.fits import FitsPlot
from bvdesk.ui.plots.plot import Plot
from bvdesk.ui.plots.scale import AxisScale


class StubPlot(Plot):
    """Draws constant lines, given as (label, y), on `y_scale`."""

    y_scale = AxisScale()
    lines = ()

    def draw(self, plot_data):
        self.set_scales(AxisScale(title="x"), self.y_scale)
        for index, (label, y) in enumerate(self.lines):
            self.layers.draw_line(f"line{index}", [0, 1], [y, y], "train", label)


@pytest.fixture(scope="module")
def plot_data():
    plan = create_plan(replace(OPENING_EXAMPLE, repeats=10))
    return PlotData(plan, Evaluator().evaluate_plan(plan))


@pytest.fixture
def plot(qapp):
    stub = StubPlot()
    yield stub
    delete(stub)


def test_the_legend_wraps_when_the_plot_is_narrowed(plot, plot_data):
    plot.lines = [(f"series {index}", 0.5) for index in range(5)]
    plot.resize(900, 400)
    plot.show()
    plot.show_result(plot_data)
    single_row_height = plot.header.maximumHeight()
    plot.resize(200, 400)
    assert plot.header.maximumHeight() > 2 * single_row_height


def test_series_with_equal_labels_are_all_in_the_readout(plot, plot_data):
    plot.lines = [("truncated…", 0.25), ("truncated…", 0.75)]
    plot.show_result(plot_data)
    assert plot.get_readout(0, 0) == [("x", "0"), ("truncated…", "0.250"), ("truncated…", "0.750")]


@pytest.mark.parametrize(("change", "expected_end"), [({"title": "other"}, 2), ({"quantity": "other"}, 9)])
def test_a_drag_keeps_the_y_range_unless_the_quantity_changes(plot, plot_data, change, expected_end):
    dragged_data = replace(plot_data, is_dragging=True)
    plot.y_scale = AxisScale(0, 2)
    plot.show_result(dragged_data)
    plot.y_scale = AxisScale(0, 9, **change)
    plot.show_result(dragged_data)
    assert plot.layers.y_scale.end == expected_end


def test_training_points_are_recorded_but_not_in_the_readout(qtbot, plot_data):
    qtbot.addWidget(plot := FitsPlot())
    plot.show_result(plot_data)
    recorded_labels = {series.label for series in plot.layers.data_series}
    assert recorded_labels - dict(plot.get_readout(0, 0)).keys() == {"one training set"}
