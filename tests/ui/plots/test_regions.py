import numpy as np
import pytest

from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.sweep import run_sweep
from bvdesk.data.class_centers import CLASS_CENTERS
from bvdesk.data.loading import read_tables
from bvdesk.experiment.class_generator import ClassGenerator
from bvdesk.experiment.experiment import Experiment, Model
from bvdesk.experiment.table_data import TableData
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.plots.regions import TermMapPlot, compute_boundaries


@pytest.fixture(scope="module")
def point():
    plan = create_plan(
        Experiment(data=ClassGenerator(shape="gaussians"), model=Model("neighbors"), repeats=40)
    )
    return run_sweep(plan).get_point(plan.get_value(plan.parameter.name))


def test_the_bayes_boundary_of_two_gaussians_is_their_bisector(point):
    vertices = np.column_stack(compute_boundaries(point, point.predictions.true_values))
    vertices = vertices[~np.isnan(vertices[:, 0])]
    assert len(vertices) > 50 and vertices @ CLASS_CENTERS["gaussians"][0, 0] == pytest.approx(0, abs=1e-5)


def test_boundaries_traced_in_a_batch_equal_those_traced_separately(point):
    def compute_segments(decisions):
        vertices = np.column_stack(compute_boundaries(point, decisions)).round(9)
        segments = np.hstack([vertices[:-1], vertices[1:]])
        return sorted(map(tuple, segments[np.isfinite(segments).all(axis=1)]))

    fits = point.predictions.sample_curves
    expected = sorted(segment for fit in fits for segment in compute_segments(fit))
    assert len(expected) > 1000 and compute_segments(fits) == expected


def test_the_variance_map_of_a_table_shows_how_often_the_fits_disagree(qtbot, tmp_path):
    path = tmp_path / "classes.csv"
    path.write_text("u,v,kind\n" + "".join(f"{row % 7},{row % 11},{'ab'[row % 2]}\n" for row in range(60)))
    data = TableData(str(path), "kind", ("u", "v"))
    plan = create_plan(Experiment(data=data, model=Model("tree"), repeats=4), read_tables(data))
    qtbot.addWidget(plot := TermMapPlot(1))
    plot.show_result(PlotData(plan, run_sweep(plan)))
    assert 0 < plot.layers.series["Disagreement"][1].max() <= 0.5
