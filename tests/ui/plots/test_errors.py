from dataclasses import replace

import numpy as np

from bvdesk.analysis.estimate import Estimate
from bvdesk.analysis.planning import create_plan
from bvdesk.analysis.ranking import Ranking
from bvdesk.analysis.sweep import run_sweep
from bvdesk.data.loading import read_tables
from bvdesk.experiment.experiment import Experiment, Model, Sweep
from bvdesk.experiment.table_data import TableData
from bvdesk.state.plot_data import PlotData
from bvdesk.ui.application import get_application
from bvdesk.ui.plots.errors import ErrorsPlot
from tests.state.table_files import write_table


def test_the_zones_are_redrawn_when_the_ranking_finds_a_better_family(qtbot, tmp_path):
    rows = np.random.default_rng(0).normal(size=(200, 3))
    rows[:, 2] += 2 * rows[:, 0]
    data = TableData(str(write_table(tmp_path / "line.csv", rows.tolist())), "response", ("dose",))
    experiment = Experiment(data=data, model=Model(degree=1), sweep=Sweep("degree", (0, 1)), repeats=10)
    plan = create_plan(experiment, read_tables(data))
    plot_data = PlotData(plan, run_sweep(plan))
    get_application()
    qtbot.addWidget(plot := ErrorsPlot())

    def get_zone_width():
        return plot.layers._items["zones/0"].path().boundingRect().width()

    plot.show_result(plot_data)
    assert get_zone_width() < 0.6  # only degree 0 underfits
    cv = plot_data.current_point.cv
    lower_error = Estimate(cv.error.value / 10, cv.error.block_influences / 10)
    ranking = Ranking((), 0, lower_error, cv.baseline, plan.loss, 200, 5, is_complete=True)
    plot.show_result(replace(plot_data, ranking=ranking))
    assert get_zone_width() > 0.99
