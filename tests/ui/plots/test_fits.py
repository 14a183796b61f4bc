from dataclasses import replace

import numpy as np
import pytest

from bvdesk.analysis.coefficients import stream_coefficient_path
from bvdesk.analysis.comparison import collect_pinned_results, create_pinned_plan
from bvdesk.analysis.sweep import run_sweep
from bvdesk.experiment.class_generator import ClassGenerator
from bvdesk.experiment.experiment import OPENING_EXAMPLE, Experiment, Model, Sweep
from bvdesk.experiment.pinned_model import PinnedModel
from bvdesk.ui.plots.coefficients import CoefficientsPlot
from bvdesk.ui.plots.errors import ErrorsPlot
from bvdesk.ui.plots.fits import FitsPlot
from bvdesk.ui.plots.probe_arrows import TERM_ARROWS
from bvdesk.ui.plots.simplification import TOLERANCE, select_vertices
from tests.ui.input_events import get_pixels

RANDOM_INPUTS = OPENING_EXAMPLE.changed(inputs="random", size=30, degree=9, sweep=Sweep("degree", (9,)))


def test_the_average_follows_the_truth_where_bias_is_zero(show_plot):
    plot = show_plot(FitsPlot(), RANDOM_INPUTS)
    x, mean = plot.layers.series["their average"]
    assert plot.plot_data.current_point.bias.value < 1e-3
    assert mean == pytest.approx(np.sin(np.pi * x), abs=0.05)


def test_the_average_is_omitted_where_wild_fits_dominate_it(show_plot):
    plot = show_plot(FitsPlot(), RANDOM_INPUTS.changed(function="abs(x)", size=14))
    x, mean = plot.layers.series["their average, where resolved"]
    assert np.isnan(mean[[0, -1]]).any() and np.isfinite(mean[np.abs(x) < 0.2]).all()


def test_the_arrows_lead_from_the_fit_by_the_average_and_the_truth_to_a_new_point(show_plot):
    plot = FitsPlot()
    plot.shows_probe, plot.probe_arrows = True, TERM_ARROWS
    layers = show_plot(plot, OPENING_EXAMPLE.changed(degree=1, repeats=40)).layers
    dataset = plot.plot_data.plan.dataset
    x = dataset.x_axis_grid[plot.plot_data.display_options.probe_index]
    fit = np.polyval(np.polyfit(dataset.x_axis_values, dataset.y, 1), x)
    mean, truth = 3 / np.pi * x, np.sin(np.pi * x)  # the best line through sin(πx) has slope 3/π
    for key, expected, tolerance in (
        ("deviation_arrow", (fit, mean), 0.02),
        ("bias_arrow", (mean, truth), 0.02),
        ("noise_arrow", (truth, truth + 0.5), 0.25),
    ):
        rect = layers._items[key].path().boundingRect()
        ends = layers.y_scale.denormalize_all([rect.top(), rect.bottom()])
        assert ends == pytest.approx(sorted(expected), abs=tolerance)


def test_classes_have_equal_axes_and_are_pale_where_the_votes_are_split(show_plot):
    classes = Experiment(
        data=ClassGenerator(shape="gaussians"), model=Model("neighbors"), sweep=Sweep("k", (5,)), repeats=20
    )
    hidden_layers = frozenset({"points", "wrong", "truth", "mean", "fit"})
    plot = show_plot(FitsPlot(), classes, size=(700, 400), hidden_layers=hidden_layers)
    diagonal = plot.map_to_widget(0.5, 0.5) - plot.map_to_widget(-0.5, -0.5)
    assert diagonal.x() == pytest.approx(-diagonal.y(), abs=2)
    points, pixels = plot.plot_data.current_point.fit.points, get_pixels(plot.grab().toImage())
    votes = plot.plot_data.current_point.predictions.sample_curves.astype(int).mean(axis=0).reshape(49, 49)
    leads, tints = np.abs(2 * votes - 1)[1:-1, 1:-1], []
    for index in (leads.argmin(), leads.argmax()):
        row, column = 2 * (np.array(np.unravel_index(index, leads.shape)) + 1)
        position = plot.map_to_widget(points.x_axis_grid[column], points.y_axis_grid[row]).toPoint()
        tints.append(255 - pixels[position.y(), position.x()].min())
    assert tints[0] < 15 and tints[1] > 35


def test_a_pin_is_named_and_marked_at_its_own_setting(show_plot):
    plot = show_plot(ErrorsPlot())
    plan = create_pinned_plan(plot.plot_data.plan, PinnedModel(Model(degree=12)))
    plot.show_result(replace(plot.plot_data, pinned_results=collect_pinned_results([plan], run_sweep)))
    assert "A: degree 12" in [entry.label for entry in plot.layers.legend_entries]
    assert plot.layers.x_scale.denormalize(plot.layers._items["pin0/point"].x()) == pytest.approx(12)


def test_a_coefficient_keeps_its_color_when_the_largest_ones_change(show_plot, qtbot):
    qtbot.addWidget(plot := CoefficientsPlot())
    styles = []
    for degree in (4, 12):
        experiment = OPENING_EXAMPLE.changed(
            degree=degree, penalty="ridge", sweep=Sweep("strength"), repeats=4
        )
        plot_data = show_plot(FitsPlot(), experiment).plot_data
        plot.show_result(replace(plot_data, job_result=next(stream_coefficient_path(plot_data.plan))))
        styles.append({entry.label: (entry.color, entry.style) for entry in plot.layers.legend_entries})
    assert "x³" in styles[1] and "x²" not in styles[1]
    assert all(styles[1].get(label, style) == style for label, style in styles[0].items())


@pytest.mark.parametrize("vertex_count", [200, 201, 202, 203])
def test_a_simplified_curve_stays_within_the_tolerance_and_keeps_its_gaps(vertex_count):
    x = np.linspace(0, 1, vertex_count)
    y = np.sin(5 * x) / 4 + (x > 0.3) / 5
    is_kept = select_vertices(x, y)
    assert is_kept.sum() < vertex_count / 2
    assert np.interp(x, x[is_kept], y[is_kept]) == pytest.approx(y, abs=1.5 * TOLERANCE)
    y[150] = np.nan
    assert select_vertices(x, y)[149:152].all()
